"""The characters of some books as rows: for reading, for a spreadsheet, or as JSON Lines."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from fastcoref.io.formats import jsonl
from fastcoref.io.formats.spreadsheet_writer import table
from fastcoref.output.safe import one_line

if TYPE_CHECKING:
    from fastcoref.result import Result

CAST_FORMATS = ("text", "csv", "jsonl")
_COLUMNS = ("book", "name", "aliases", "pronouns", "mentions", "quotations", "narrator")
_WIDEST_NAME = 40  # characters, on a terminal


def cast_table(results: Iterable["Result"], format: str) -> Iterator[str]:
    """In pieces. But for CSV, each book can be written as soon as it is resolved."""
    casts = (
        (result.document.name, [{"book": result.document.name} | one.to_dict() for one in result.characters])
        for result in results
    )
    if format == "text":
        return ("\n" * (n > 0) + f"# {one_line(book)}\n" + _aligned(rows) for n, (book, rows) in enumerate(casts))
    if format == "jsonl":
        return ("".join(map(jsonl.line_of, rows)) for _, rows in casts)
    return table((jsonl.line_of(_flat(row)) for _, rows in casts for row in rows), ",", _COLUMNS)


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    return row | {"aliases": "; ".join(row["aliases"]), "pronouns": "/".join(row["pronouns"])}


def _aligned(rows: list[dict[str, Any]]) -> str:
    lines = [("Name", "Pronouns", "Mentions", "Quotations", "Aliases")]
    for row in rows:
        name = row["name"] + " (narrator)" * (row["narrator"] and bool(row["aliases"]))
        others = ", ".join(alias for alias in row["aliases"] if alias != row["name"])
        counts = (f"{row[column]:,}" for column in ("mentions", "quotations"))
        lines.append((one_line(name), "/".join(row["pronouns"]), next(counts), next(counts), one_line(others)))
    width = min(max(len(line[0]) for line in lines), _WIDEST_NAME)
    return "".join(f"{a:<{width}}  {b:<8}  {c:>8}  {d:>10}  {e}".rstrip() + "\n" for a, b, c, d, e in lines)
