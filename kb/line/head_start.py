"""Compiling on other cores the kernels that a page needs last, while this process compiles the first."""

import subprocess
import sys
import threading

import numpy as np

from kb.features.feature_class import FeatureClass, Part
from kb.features.matcher import MemoryEngine
from kb.features.model import CONTEXTS, DIRT, KINDS_OF_SYMBOL, OTHER, SPACE
from kb.line.automata import Alphabet
from kb.line.lattice import lattice_of
from kb.line.strip import HEIGHT, Setting, Strip
from kb.line.words import likeliest
from kb.page.pieces import RIM, Piece
from kb.page.writing import WrittenLine
from kb.runtime.compiled import is_first_use
from kb.runtime.parallel import core_count
from kb.shape.describe import graphs_on, room_for
from kb.shape.graphs import Graphs, SimplifiedGraphs
from kb.shape.measurements import Kind
from kb.shape.settings import ShapeSettings


def give_head_start() -> None:
    if is_first_use("pages") and core_count() > 1:
        quiet = subprocess.DEVNULL
        for part in PARTS:
            command = [sys.executable, "-P", "-m", __name__, part]
            process = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)
            threading.Thread(target=process.wait, daemon=True).start()


def _describing() -> None:
    graphs_on(
        np.zeros((1, HEIGHT, HEIGHT), np.uint8), np.zeros((1, 2, 3)), ShapeSettings(), np.ones(1), np.ones(1)
    )


def _reading() -> None:
    no_graphs = Graphs(ShapeSettings(), room_for(1), SimplifiedGraphs(*[np.zeros(2)] * 5))
    MemoryEngine([FeatureClass((Part(Kind.LINE),))]).match(no_graphs)
    square = Piece(
        (0, 0, HEIGHT, HEIGHT), np.pad(np.full((HEIGHT, HEIGHT), 255, np.uint8), RIM), HEIGHT, HEIGHT
    )
    strip = Strip(WrittenLine([square], HEIGHT), Setting((HEIGHT, HEIGHT), (), HEIGHT))
    follows, whole = np.zeros((CONTEXTS, len(KINDS_OF_SYMBOL))), lattice_of(strip)
    likeliest(whole.span, np.zeros((1, 4)), Alphabet(["0", OTHER, DIRT, SPACE]), follows)
    lattice_of(strip, np.zeros(1, bool))


PARTS = {"describing": _describing, "reading": _reading}

if __name__ == "__main__":
    PARTS[sys.argv[1]]()
