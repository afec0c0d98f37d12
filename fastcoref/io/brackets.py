"""The bracket notation of all CoNLL layouts: ``(1`` opens a span, ``1)`` closes it and ``(1)`` does both."""

import re
from collections.abc import Iterable, Sequence

from fastcoref import limits
from fastcoref.document import Source
from fastcoref.errors import LimitError
from fastcoref.io.places import error_at, quoted

Cell = tuple[int, int, str]  # row, index of its line in the source, text
Bracketed = tuple[int, int, str]  # first row, last row, label

_BRACKET = re.compile(r"(\(?)([^()|]*)(\)?)\|?")


def parse(cells: Iterable[Cell], source: Source, id_field: int | None = None) -> list[Bracketed]:
    """The spans of a column, in the order in which they open.

    With ``id_field``, cells are CorefUD's: read from left to right, and closed by that field of the label alone.
    Without it they are read as the reference scorer reads them: single words, then openings, then closings.
    """
    spans: list[Bracketed] = []
    unclosed: dict[str, list[tuple[int, int]]] = {}
    depth = 0
    for row, line, cell in cells:
        brackets = _BRACKET.findall(cell)[:-1]
        if id_field is None and len(brackets) > 1:
            brackets.sort(key=lambda bracket: (not bracket[0], not bracket[2]))
        for opens, label, closes in brackets:
            if not label or not (opens or closes):
                raise error_at(source, line, f"{quoted(cell)} is not made of brackets such as '(1', '1)' and '(1)'")
            key = label
            if id_field is not None and not (opens and closes):
                key = label.split("-", id_field + 1)[: id_field + 1][-1]
            if not closes:
                unclosed.setdefault(key, []).append((len(spans), line))
                depth += 1
                if depth > limits.MAX_OPEN_BRACKETS:
                    problem = f"more than {limits.MAX_OPEN_BRACKETS:,} brackets are open; look for unclosed ones"
                    raise error_at(source, line, problem, LimitError)
            if opens:
                spans.append((row, row, label))
            elif unclosed.get(key):
                span, _ = unclosed[key].pop()
                spans[span] = (spans[span][0], row, spans[span][2])
                depth -= 1
            else:
                raise error_at(source, line, f"{quoted(label + ')')} closes a bracket that was never opened")
    if depth:
        line, key = min((stack[0][1], key) for key, stack in unclosed.items() if stack)
        raise error_at(source, line, f"the bracket {quoted('(' + key)} is never closed; add {quoted(key + ')')}")
    return spans


def unwritable(spans: Sequence[Bracketed], may_touch: bool = False) -> set[int]:
    """Spans to leave out so that the rest reads back as written: each crosses an earlier one with the same label.

    Where cells are read from left to right, one span ``may_touch`` the next: end on the row where that starts.
    """
    crossing = set()
    enclosing: dict[str, list[int]] = {}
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
