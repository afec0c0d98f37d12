"""The option ``aliases``: a mapping, or a file of names."""

import json
import os
import re
from collections.abc import Iterator, Mapping

from fastcoref.core.errors import InputError, UsageError
from fastcoref.io.formats.rows import SEPARATORS, Rows, as_typed, cells_of, cells_of_line, is_padded
from fastcoref.io.inputs import open_binary
from fastcoref.io.lines import Lines
from fastcoref.io.places import file_name, shown
from fastcoref.text.aliases import Aliases

_Row = tuple[str, object, object]
_HEADING = re.compile(
    r"(?:(?:canonical|other|full|short)[ _]?)?(?:names?|entity|key|alias(?:es)?|variants?|synonyms?|canonical)[ _]?\d*",
    re.IGNORECASE,
)
_ROWS_TO_SEE = 1000


def as_aliases(given: object) -> Aliases | None:
    if given is None or isinstance(given, Aliases):
        return given
    if isinstance(given, Mapping):
        return Aliases(("aliases", entity, names) for entity, names in given.items())
    if not isinstance(given, str | os.PathLike):
        raise UsageError(f"aliases must map each name to a list of others, or be a file's path; not {given!r:.60}")
    path = os.fspath(given)
    with open_binary(path) as stream:
        lines = list(Lines(stream, path))
    is_json = file_name(path).lower().endswith(".json") or next(filter(str.strip, lines), "").lstrip().startswith("{")
    try:
        return Aliases(_from_json("".join(lines), shown(path)) if is_json else _from_table(lines, shown(path)))
    except UsageError as error:
        raise InputError(str(error)) from None


def _from_json(text: str, path: str) -> Iterator[_Row]:
    try:
        entities = json.loads(text, object_pairs_hook=tuple)  # a dict would lose an entity's first list
    except (ValueError, RecursionError) as error:
        raise InputError.at(path, getattr(error, "lineno", None), f"not valid JSON: {error}") from error
    if not isinstance(entities, tuple):
        raise InputError.at(path, None, 'aliases in JSON are one object, as in {"Elizabeth": ["Lizzy", "Eliza"]}')
    return ((path, entity, dict(names) if isinstance(names, tuple) else names) for entity, names in entities)


def _from_table(lines: list[str], path: str) -> Iterator[_Row]:
    """A row for each entity."""
    hints = int(bool(lines) and lines[0].startswith("sep="))  # Excel's
    for row in Rows(iter(lines[hints:]), _separator(lines[:_ROWS_TO_SEE], path), path, 1 + hints, padded=True):
        names = list(filter(None, (as_typed(cell).strip("\ufeff").strip() for cell in cells_of(row))))
        if names and not (len(names) > 1 and all(map(_HEADING.fullmatch, names))):
            yield f"{path}:{row.line}", names[0], names[1:]


def _separator(lines: list[str], path: str) -> str:
    """With no header to show it: a tab if there is one, or else what cuts most rows. Names hold commas most often."""
    cut = {sign: [n for n, line in enumerate(lines) if len(cells_of_line(line, sign)) > 1] for sign in SEPARATORS}
    separator = "\t" if cut["\t"] else max(";|,", key=lambda sign: len(cut[sign]))
    if separator == "," and not file_name(path).lower().endswith(".csv"):
        for number in (number for number in cut[","] if is_padded(lines[number], ",")):
            problem = "the comma may be part of a name or stand between two; put tabs between names, or name it .csv"
            raise InputError.at(path, number + 1, f"{problem} and put quotation marks around a name that holds one")
    return separator if cut[separator] else ","
