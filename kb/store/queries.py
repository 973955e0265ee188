"""The files in `cypher/`: one query each, headed by what it answers and its parameters.

// The glyphs of a label.
// $label: string - the label
// $limit: integer = 20 - the most rows to return
"""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import takewhile
from pathlib import Path
from typing import Any

from kb.features.cypher import measured_values, pair_map
from kb.runtime.errors import KbError, UsageError
from kb.shape.measurements import ON_PAIR, ON_PRIMITIVE

LIBRARY_FOLDERS = ("explore", "reuse")
DECLARATION = re.compile(r"\$(?P<name>\w+): (?P<type>\w+)(?: = (?P<default>\S+))? - (?P<meaning>.+)")
TOKEN = re.compile(
    r"""\$(?P<name>\w+|`[^`]+`)
      | //[^\n]*\n? | /\*.*?\*/ | '(?:\\.|[^'\\])*' | "(?:\\.|[^"\\])*" | `[^`]*`""",
    re.VERBOSE | re.DOTALL,
)
"""A parameter, or else a comment, string or quoted name, in which a dollar sign is only text."""
ALWAYS_STRINGS = ("label", "other", "dataset", "model", "glyph", "class")
"""In a query with no header, these stay text even if they look like numbers."""


def _labels(text: str) -> list[str]:
    """A JSON list, or labels between commas."""
    return [str(label).strip() for label in (json.loads(text) if text.startswith("[") else text.split(","))]


CONVERTERS: dict[str, Callable[[str], Any]] = {
    "string": str,
    "integer": int,
    "float": float,
    "labels": _labels,
}


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    default: str | None
    meaning: str

    def convert(self, value: Any) -> Any:
        try:
            text = json.dumps(value) if isinstance(value, list | tuple | dict | bool) else str(value)
            return CONVERTERS.get(self.type, json.loads)(text)
        except ValueError as error:
            raise UsageError(
                f"the parameter {self.name} must be of type {self.type}; got {value!r}"
            ) from error


@dataclass(frozen=True)
class Query:
    name: str
    text: str

    @property
    def _header(self) -> list[str]:
        lines = takewhile(lambda line: line.startswith("//"), self.text.splitlines())
        return [line.removeprefix("//").strip() for line in lines]

    @property
    def summary(self) -> str:
        return " ".join(line for line in self._header if not line.startswith("$"))

    @property
    def parameters(self) -> dict[str, Parameter]:
        declared = filter(None, map(DECLARATION.fullmatch, self._header))
        return {match["name"]: Parameter(**match.groupdict()) for match in declared}

    def uses(self, parameter: str) -> bool:
        return re.search(rf"\${parameter}\b", self.text) is not None

    def arguments(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The given values in their declared types, and the defaults of the rest."""
        declared = self.parameters
        if unknown := [name for name in given if not self.uses(re.escape(name))]:
            raise UsageError(f"{self.name} has no parameter {unknown[0]!r}")
        values = {name: _guess_type(name, value) for name, value in given.items()}
        for name, parameter in declared.items():
            if (value := given.get(name, parameter.default)) is None:
                raise UsageError(f"{self.name} needs the parameter {name}: {parameter.meaning}")
            values[name] = parameter.convert(value)
        return values

    def script(self, given: Mapping[str, Any]) -> str:
        """The query with its parameters' values written in, for Neo4j Browser or cypher-shell.

        It is one statement, because Browser shows no rows for a script of several.
        """
        values = self.arguments(given)

        def filled(token: re.Match[str]) -> str:
            if token["name"] is None:
                return "" if DECLARATION.fullmatch(token[0].strip("/ \n")) else token[0]
            if (name := token["name"].strip("`")) not in values:
                raise UsageError(f"{self.name} needs the parameter {name}")
            return _literal(values[name])

        text = TOKEN.sub(filled, self.text).rstrip().removesuffix(";")
        return text + ("\n;" if "//" in text.rpartition("\n")[2] else ";")


def _literal(value: Any) -> str:
    """JSON is Cypher, but for the keys of a map."""
    if isinstance(value, dict):
        return (
            "{"
            + ", ".join(f"`{key.replace('`', '``')}`: {_literal(item)}" for key, item in value.items())
            + "}"
        )
    return f"[{', '.join(map(_literal, value))}]" if isinstance(value, list | tuple) else json.dumps(value)


def _guess_type(name: str, value: Any) -> Any:
    if name in ALWAYS_STRINGS:
        return str(value)
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        return value


def _root() -> Path:
    return Path(str(files("kb.cypher")))


@cache
def cypher(name: str) -> str:
    """The text of one of our own files, such as `load/glyphs`."""
    return (_root() / f"{name}.cypher").read_text(encoding="utf-8")


def read_query(path: Path) -> Query:
    try:
        return Query(path.stem, path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise KbError(f"{path} is not UTF-8 text; save it as UTF-8") from error


def queries_in(folder: Path) -> list[Query]:
    """A folder's queries, in file-name order."""
    paths = sorted(folder.iterdir())
    return [
        read_query(path)
        for path in paths
        if path.suffix.lower() == ".cypher" and not path.name.startswith(".")
    ]


def own_queries(folder: str) -> list[Query]:
    return queries_in(_root() / folder)


def _completed(query: Query) -> Query:
    """With the measurements that are not stored worked out, where it asks for those of `a` or of `r`."""
    text = query.text.replace("/* the pair from a to b */", pair_map("a", "b.index"))
    for variable, measurements in (("a", ON_PRIMITIVE), ("r", ON_PAIR)):
        extremes = (
            f",\n  {each.name}: {measured_values(variable, [each])}" for each in measurements if each.sources
        )
        text = text.replace(f" /* and what is not stored on {variable} */", "".join(extremes))
    return Query(query.name, text)


def library() -> dict[str, Query]:
    return {query.name: _completed(query) for folder in LIBRARY_FOLDERS for query in own_queries(folder)}


def find_query(name_or_cypher: str) -> Query:
    """A library query by name, a `.cypher` file by path, or else the Cypher itself."""
    known = library()
    if name_or_cypher in known:
        return known[name_or_cypher]
    if name_or_cypher.lower().endswith(".cypher") and "\n" not in name_or_cypher:
        return read_query(Path(name_or_cypher))
    if re.fullmatch(r"[\w-]+", name_or_cypher):
        raise UsageError(f"there is no query named {name_or_cypher!r}; choose from {', '.join(known)}")
    return Query("the query", name_or_cypher)
