"""The files that a call reads, which its outputs must never replace."""

from pathlib import Path

from kb.api.references import ModelReference
from kb.image.stacks import _labels_beside, is_stack_file
from kb.runtime.folders import PACKAGE_DATA
from kb.runtime.outputs import input_paths


def inputs_of(model: ModelReference, *sources: object) -> tuple[Path, ...]:
    """The model's file and the sources, with the files that are read along with them."""
    paths = [PACKAGE_DATA, *input_paths(model, *sources)]
    for path in input_paths(*sources):
        if path.name.lower() == "labels.csv":
            paths.append(path.parent)
        elif path.is_file() and is_stack_file(path):
            paths += input_paths(_labels_beside(path))
    return tuple(paths)
