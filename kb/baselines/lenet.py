"""LeNet-5 as the lecture describes it, and a modern version. They need the `baselines` extra."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from kb.baselines.classifier import ScoringClassifier
from kb.baselines.pixels import SIDE, squares
from kb.runtime.compiled import Array
from kb.runtime.progress import progress

C3_TABLE = (
    "X...XXX..XXXX.XX",
    "XX...XXX..XXXX.X",
    "XXX...XXX..X.XXX",
    ".XXX..XXXX..X.XX",
    "..XXX..XXXX.XX.X",
    "...XXX..XXXX.XXX",
)
"""A row for each map of S2, and a column for each map of C3 that may read it."""
PAPER, INK = -0.1, 1.175
"""Input levels that give a mean near 0 and a variance near 1."""
BATCH = 64
PEAK_RATE = 0.005
WEIGHT_DECAY = 0.05
AFFINE_SPREAD = 0.09
"""Standard deviation of each entry of a distortion's matrix: about 5 degrees, or 9% of stretch."""
SHIFT_SPREAD = 0.06
ELASTIC_SPREAD = 0.05
"""Both are standard deviations, in half sides of the image: about a pixel."""
ELASTIC_KNOTS = 5


class Squash(nn.Module):  # type: ignore[misc]
    """LeCun's sigmoid, which maps 1 to 1."""

    def forward(self, maps: Tensor) -> Tensor:
        return 1.7159 * torch.tanh(2 / 3 * maps)


class Subsampling(nn.Module):  # type: ignore[misc]
    """The sum of each 2 x 2 block, with one trained coefficient and bias for each map."""

    def __init__(self, maps: int) -> None:
        super().__init__()
        self.coefficient = nn.Parameter(torch.full((maps, 1, 1), 0.25))
        self.bias = nn.Parameter(torch.zeros(maps, 1, 1))

    def forward(self, maps: Tensor) -> Tensor:
        return functional.avg_pool2d(maps, 2, divisor_override=1) * self.coefficient + self.bias


class C3(nn.Conv2d):  # type: ignore[misc]
    """A convolution with only the table's connections."""

    connected: Tensor

    def __init__(self) -> None:
        super().__init__(len(C3_TABLE), len(C3_TABLE[0]), 5)
        table = torch.tensor([[mark == "X" for mark in row] for row in C3_TABLE])
        self.register_buffer("connected", table.T[:, :, None, None].float())

    def forward(self, input: Tensor) -> Tensor:
        return functional.conv2d(input, self.weight * self.connected, self.bias)


def distorted(images: Tensor) -> Tensor:
    """Each image under its own random affine map and smooth elastic warp."""
    count, _, side, _ = images.shape
    spreads = torch.tensor([AFFINE_SPREAD, AFFINE_SPREAD, SHIFT_SPREAD])
    grid = functional.affine_grid(
        torch.eye(2, 3) + spreads * torch.randn(count, 2, 3), list(images.shape), align_corners=False
    )
    knots = ELASTIC_SPREAD * torch.randn(count, 2, ELASTIC_KNOTS, ELASTIC_KNOTS)
    warp = functional.interpolate(knots, side, mode="bilinear", align_corners=True)
    return functional.grid_sample(images, grid + warp.permute(0, 2, 3, 1), align_corners=False)


class LeNet5(ScoringClassifier):
    """Seven layers with sigmoids, trained subsampling and the table of C3 connections.

    The output layer is linear, and training is AdamW with a one-cycle schedule. Few examples are
    passed over more often than `epochs` says, until there have been `least_steps` batches.
    """

    def __init__(self, epochs: int = 15, least_steps: int = 1000, random_state: int = 0) -> None:
        self.epochs, self.least_steps, self.random_state = epochs, least_steps, random_state

    def _layers(self, labels: int) -> list[nn.Module]:
        convolutions = [nn.Conv2d(1, 6, 5), Subsampling(6), C3(), Subsampling(16)]
        squashed = [*convolutions, nn.Sequential(nn.Flatten(), nn.Linear(400, 120)), nn.Linear(120, 84)]
        return [*(step for layer in squashed for step in (layer, Squash())), nn.Linear(84, labels)]

    def _for_training(self, images: Tensor) -> Tensor:
        return images

    def _fit(self, rows: Array, labels: Array) -> None:
        images, targets = _padded(rows), torch.from_numpy(labels)
        steps = max(self.least_steps, math.ceil(self.epochs * len(rows) / BATCH))
        with torch.random.fork_rng(devices=[]), progress("Training the network", steps) as advance:
            torch.manual_seed(self.random_state)
            self.network_ = nn.Sequential(*self._layers(len(self.classes_)))
            self.network_.to(memory_format=torch.channels_last)
            optimizer = torch.optim.AdamW(self.network_.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
            schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, PEAK_RATE, total_steps=steps)
            order = torch.cat([torch.randperm(len(rows)) for _ in range(steps * BATCH // len(rows) + 1)])
            for batch in order[: steps * BATCH].split(BATCH):
                optimizer.zero_grad()
                outputs = self._outputs(self._for_training(images[batch]))
                functional.cross_entropy(outputs, targets[batch]).backward()
                optimizer.step()
                schedule.step()
                advance(1)
        self.network_.zero_grad()
        self.network_.eval()

    def _outputs(self, images: Tensor) -> Tensor:
        return self.network_(PAPER + (INK - PAPER) * images)

    def _scores(self, rows: Array) -> Array:
        with torch.inference_mode():
            outputs = torch.cat([self._outputs(batch) for batch in _padded(rows).split(BATCH)])
            return outputs.double().log_softmax(dim=1).numpy()


class ModernLeNet(LeNet5):
    """The same plan with ReLU, max pooling, batch normalisation and more maps, trained on distortions."""

    def _layers(self, labels: int) -> list[nn.Module]:
        return [
            *(nn.Conv2d(1, 16, 5), nn.MaxPool2d(2), nn.BatchNorm2d(16), nn.ReLU()),
            *(nn.Conv2d(16, 32, 5), nn.MaxPool2d(2), nn.BatchNorm2d(32), nn.ReLU()),
            *(nn.Flatten(), nn.Linear(800, 120), nn.BatchNorm1d(120), nn.ReLU()),
            *(nn.Linear(120, 84), nn.ReLU(), nn.Linear(84, labels)),
        ]

    def _for_training(self, images: Tensor) -> Tensor:
        return distorted(images)


def _padded(rows: Array) -> Tensor:
    """32 x 32, so that a stroke's end can lie in the centre of the top layer's fields."""
    if rows.shape[1] != SIDE * SIDE:
        raise ValueError(f"LeNet-5 reads images of {SIDE} x {SIDE} pixels; got rows of {rows.shape[1]}")
    return torch.from_numpy(np.pad(squares(rows), ((0, 0), (2, 2), (2, 2))))[:, None]
