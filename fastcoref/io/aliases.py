"""The option ``aliases``: a mapping, or a file of names."""

import csv
import io
import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from fastcoref.core.errors import InputError, UsageError
from fastcoref.text.aliases import Aliases


def as_aliases(given: object) -> Aliases | None:
    if given is None or isinstance(given, Aliases):
        return given
    if isinstance(given, Mapping):
        return Aliases(("aliases", entity, names) for entity, names in given.items())
    if not isinstance(given, str | os.PathLike):
        raise UsageError(f"aliases must map each name to a list of others, or be a file's path; not {given!r:.60}")
    try:
        return Aliases(_rows(Path(given)))
    except UsageError as error:
        raise InputError(str(error)) from None


def _rows(path: Path) -> Iterator[tuple[str, object, object]]:
    """A JSON object; or a row for each entity, with tabs or, in a .csv file, commas between its names."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError.at(path, None, f"cannot read the aliases: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError.at(path, error.object[: error.start].count(b"\n") + 1, "not UTF-8; save it as that") from error
    if path.suffix.lower() == ".json" or text.lstrip().startswith("{"):
        try:
            entities = json.loads(text, object_pairs_hook=tuple)  # a dict would lose an entity's first list
        except (ValueError, RecursionError) as error:
            raise InputError.at(path, getattr(error, "lineno", None), f"not valid JSON: {error}") from error
        if not isinstance(entities, tuple):
            raise InputError.at(path, None, 'aliases in JSON are one object, as in {"Elizabeth": ["Lizzy", "Eliza"]}')
        yield from ((str(path), entity, names) for entity, names in entities)
        return
    lines = io.StringIO(text)
    is_csv = path.suffix.lower() == ".csv"
    reader = csv.reader(lines, strict=True) if is_csv else csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    try:
        for row in reader:
            if names := [cell.strip() for cell in row if cell.strip()]:
                yield f"{path}:{reader.line_num}", names[0], names[1:]
    except csv.Error as error:
        raise InputError.at(path, reader.line_num, f"not a table of names: {error}") from error
