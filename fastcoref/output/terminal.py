"""Clusters on a terminal: the text with numbered brackets, then a line for each entity."""

import os
from collections import Counter
from typing import TextIO

from fastcoref.output.marks import Entity, Sheet, Step, marks_of, walk
from fastcoref.output.safe import one_line, printable

_COLOURS = (36, 35, 32, 33, 34, 31, 96, 95, 92, 94, 91)  # ANSI codes that can be read on light and on dark
_RESET = "\x1b[0m"
_SHOWN_FORMS = 6
_LONGEST_FORM = 40


def wants_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (stream.isatty() and os.environ.get("TERM") != "dumb")


def render(sheet: Sheet, colour: bool) -> str:
    def paint(entity: int | None) -> str:
        if not colour:
            return ""
        return _RESET if entity is None else f"\x1b[{_COLOURS[entity % len(_COLOURS)]}m"

    pieces = []
    inside: list[int | None] = [None]
    for piece in walk(sheet.text, marks_of(sheet)):
        if isinstance(piece, str):
            pieces.append(printable(piece))
            continue
        step, mark = piece
        assert mark.entity is not None
        if step in (Step.OPEN, Step.RESUME):
            inside.append(mark.entity)
            pieces.append(paint(mark.entity) + "[" * (step is Step.OPEN))
        else:
            inside.pop()
            pieces.append(f"]{mark.entity + 1}" * (step is Step.CLOSE) + paint(inside[-1]))
    width = len(str(len(sheet.entities)))
    listing = [
        f"{paint(number)}{number + 1:>{width}} {one_line(entity.name)}{paint(None)}{_details(sheet.text, entity)}"
        for number, entity in enumerate(sheet.entities)
    ]
    return "\n".join(["".join(pieces).strip("\r\n"), "", *(listing or ["No clusters."]), ""])


def _details(text: str, entity: Entity) -> str:
    forms = Counter(" ".join(text[start:end].split()) for start, end, _ in entity.mentions)
    shown = [
        (form if len(form) <= _LONGEST_FORM else form[: _LONGEST_FORM - 1] + "…") + f" ×{count}" * (count > 1)
        for form, count in forms.most_common(_SHOWN_FORMS)
    ]
    kind = f" ({entity.type})" if entity.type else ""
    return one_line(f"{kind}: {' | '.join(shown)}{' | …' * (len(forms) > _SHOWN_FORMS)}")
