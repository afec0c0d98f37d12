"""What a document's file states about its text: the title, headings, pages, times and code."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import TypeVar

Heading = tuple[int, int, int, str]  # start, end, level (a higher one lies within a lower), words
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Outline:
    """Places are characters of the text, in order."""

    title: str = ""
    headings: Sequence[Heading] = ()
    pages: Sequence[tuple[int, int]] = ()  # where each starts, and its number from 1
    times: Sequence[tuple[int, float]] = ()  # where each cue starts, and its seconds
    breaks: Sequence[int] = ()  # where a sentence starts, whatever the signs before it
    code: Sequence[tuple[int, int, bool]] = ()  # start, end, and whether it is a block


def in_force(marks: Sequence[tuple[int, _Value]], place: int) -> _Value | None:
    """The page or time at a place."""
    row = bisect_right(marks, place, key=itemgetter(0))
    return marks[row - 1][1] if row else None
