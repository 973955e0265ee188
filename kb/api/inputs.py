"""The files that a call reads, which its outputs must never replace."""

from pathlib import Path

from kb.api.references import ModelReference
from kb.datasets.sources import split_part
from kb.image.stacks import is_stack_file, labels_beside
from kb.runtime.folders import PACKAGE_DATA
from kb.runtime.outputs import input_paths


def inputs_of(model: ModelReference, *sources: object) -> tuple[Path, ...]:
    """The model's file and the sources, with the files that are read along with them."""
    named = [split_part(source)[0] if isinstance(source, str | Path) else source for source in sources]
    paths = [PACKAGE_DATA, *input_paths(model, *named)]
    for path in input_paths(*named):
        if path.name.lower() == "labels.csv":
            paths.append(path.parent)
        elif path.is_file() and is_stack_file(path):
            paths += input_paths(labels_beside(path))
    return tuple(paths)
