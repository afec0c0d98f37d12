"""The bracket notation of all CoNLL layouts: ``(1`` opens a span, ``1)`` closes it and ``(1)`` does both."""

import re
from collections.abc import Hashable, Iterable, Sequence

from fastcoref._ext.io import brackets as kernel
from fastcoref.core import limits
from fastcoref.core.document import Source
from fastcoref.core.errors import InputError, LimitError
from fastcoref.io.places import error_at, quoted, warn_at

Cell = tuple[int, int, str]  # row, index of its line in the source, text
_NUMBERED = re.compile(r"\([0-9]+\)?|(?<![0-9])[0-9]+\)")


def parse(cells: Iterable[Cell], source: Source, id_field: int | None = None) -> tuple[list[int], list[int], list[str]]:
    """The first rows, last rows and labels of a column's spans, in the order in which they open.

    With ``id_field``, cells are CorefUD's: read from left to right, and closed by that field of the label alone.
    Without it they are read as the reference scorer reads them: single words, then openings, then closings.
    """
    try:
        return kernel.match(cells, id_field, limits.MAX_OPEN_BRACKETS)
    except kernel.BracketError as error:
        fault, line, text = error.args
    if fault == "deep":
        raise too_deep(source, line)
    problems = {
        "malformed": f"{quoted(text)} is not made of brackets such as '(1', '1)' and '(1)'",
        "unopened": f"{quoted(text + ')')} closes a bracket that was never opened",
        "unclosed": f"the bracket {quoted('(' + text)} is never closed; add {quoted(text + ')')} where it ends",
    }
    raise error_at(source, line, problems[fault])


def parse_among_strays(cells: Sequence[Cell], source: Source) -> tuple[list[int], list[int], list[str]]:
    """As the reference scorer does: it takes the numbered brackets that it finds, and passes over all else."""
    try:
        return parse(cells, source)
    except InputError:
        found = [(row, line, _NUMBERED.findall(cell)) for row, line, cell in cells]
        strays = [(line, cell) for _, line, cell in cells if _NUMBERED.sub("", cell).strip("|")]
        column = " ".join(cell for *_, cell in cells)
        if not strays or len(re.findall(r"\([0-9]", column)) < len(re.findall(r"\([^\W\d]", column)):  # as (person-3)
            raise
    spans = parse([(row, line, "|".join(marks)) for row, line, marks in found if marks], source)
    if odd := [(line, cell) for line, cell in strays if _NUMBERED.sub("", cell).strip("|_-")]:  # not just placeholders
        problem = f"{quoted(odd[0][1])} is not made of brackets; in {len(odd):,} of this document's cells"
        warn_at(source.path, source.line + odd[0][0], f"{problem}, what is no bracket is passed over")
    return spans


def too_deep(source: Source, line: int) -> InputError:
    problem = f"more than {limits.MAX_OPEN_BRACKETS:,} spans are open at one word; look for unclosed ones"
    return error_at(source, line, problem, LimitError)


def unwritable(spans: Sequence[tuple[int, int, Hashable]], may_touch: bool = False) -> set[int]:
    """Which spans (first row, last row, label) cross an earlier one with the same label, and so would be misread.

    Where cells are read from left to right, one span ``may_touch`` the next: end on the row where that starts.
    """
    crossing = set()
    enclosing: dict[Hashable, list[int]] = {}
    for index in sorted(range(len(spans)), key=lambda index: (spans[index][0], -spans[index][1])):
        first, last, label = spans[index]
        lasts = enclosing.setdefault(label, [])
        while lasts and lasts[-1] < first + (may_touch and first < last):
            lasts.pop()
        if lasts and lasts[-1] < last:
            crossing.add(index)
        else:
            lasts.append(last)
    return crossing


def write(spans: Iterable[tuple[int, int, str, str]], separator: str) -> dict[int, str]:
    """The cells, by row, of spans given as first row, last row, opening label and closing label."""
    openings: dict[int, list[str]] = {}
    singles: dict[int, list[str]] = {}
    closings: dict[int, list[str]] = {}
    for first, last, opening, closing in sorted(spans, key=lambda span: (span[0], -span[1])):
        if first == last:
            singles.setdefault(first, []).append(f"({opening})")
        else:
            openings.setdefault(first, []).append(f"({opening}")
            closings.setdefault(last, []).append(f"{closing})")
    cells = {}
    for row in {*openings, *singles, *closings}:
        opened, single, closed = openings.get(row, []), singles.get(row, []), closings.get(row, [])[::-1]
        # Without a separator, a closing that followed an opening would run into it.
        cells[row] = separator.join(closed + opened + single if opened and not separator else opened + single + closed)
    return cells
