"""The characters of some books as rows: for reading, for a spreadsheet, or as JSON Lines."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from fastcoref.io.formats import jsonl
from fastcoref.output.safe import one_line

if TYPE_CHECKING:
    from fastcoref.result import Result

CAST_FORMATS = ("text", "csv", "jsonl")
_COLUMNS = ("book", "name", "aliases", "pronouns", "mentions", "quotations", "narrator")
_FORMULA = re.compile(r"\s*[-=+@]|[\t\r]")
_WIDEST_NAME = 40  # characters, on a terminal


def cast_table(results: Iterable["Result"], format: str) -> Iterator[str]:
    """In pieces, so that each book can be written as soon as it is resolved."""
    for number, result in enumerate(results):
        rows = [{"book": result.document.name} | character.to_dict() for character in result.characters]
        if format == "jsonl":
            yield "".join(map(jsonl.line_of, rows))
        elif format == "csv":
            yield _csv([_COLUMNS] * (number == 0) + [_cells(row) for row in rows])
        else:
            yield "\n" * (number > 0) + f"# {one_line(result.document.name)}\n" + _aligned(rows)


def _cells(row: dict[str, Any]) -> list[str]:
    flat = row | {"aliases": "; ".join(row["aliases"]), "pronouns": "/".join(row["pronouns"])}
    return [str(flat[column]).lower() if column == "narrator" else str(flat[column]) for column in _COLUMNS]


def _csv(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO(newline="")
    csv.writer(text).writerows(["'" * bool(_FORMULA.match(cell)) + cell for cell in row] for row in rows)
    return text.getvalue()


def _aligned(rows: list[dict[str, Any]]) -> str:
    lines = [("Name", "Pronouns", "Mentions", "Quotations", "Aliases")]
    for row in rows:
        name = row["name"] + " (narrator)" * (row["narrator"] and bool(row["aliases"]))
        others = ", ".join(alias for alias in row["aliases"] if alias != row["name"])
        counts = (f"{row[column]:,}" for column in ("mentions", "quotations"))
        lines.append((one_line(name), "/".join(row["pronouns"]), next(counts), next(counts), one_line(others)))
    width = min(max(len(line[0]) for line in lines), _WIDEST_NAME)
    return "".join(f"{a:<{width}}  {b:<8}  {c:>8}  {d:>10}  {e}".rstrip() + "\n" for a, b, c, d, e in lines)
