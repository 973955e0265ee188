"""The peer in training: LeNet-5 at its own size, with the changes that let it reach 99.3%."""

from torch import nn

from kb.baselines.lenet import ModernLeNet


class ReluLeNet5(ModernLeNet):
    def _layers(self, labels: int) -> list[nn.Module]:
        return [
            *(
                nn.Conv2d(1, 6, 5),
                nn.MaxPool2d(2),
                nn.ReLU(),
                nn.Conv2d(6, 16, 5),
                nn.MaxPool2d(2),
                nn.ReLU(),
            ),
            *(
                nn.Flatten(),
                nn.Linear(400, 120),
                nn.ReLU(),
                nn.Linear(120, 84),
                nn.ReLU(),
                nn.Linear(84, labels),
            ),
        ]
