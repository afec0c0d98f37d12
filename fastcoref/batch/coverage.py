"""Which documents of the input are done."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

Position = tuple[int, int]  # the number of an input file, and of a document in it, both from 0
Stretch = tuple[Position, Position]  # end exclusive; after a file's last document comes the next file's first


def merged(stretches: Iterable[Stretch]) -> list[Stretch]:
    """In order, with neighbours joined."""
    joined: list[Stretch] = []
    for start, end in sorted(stretches):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


class Coverage:
    def __init__(self, stretches: Iterable[Stretch]) -> None:
        self._stretches = merged(stretches)
        self._starts = [start for start, _ in self._stretches]

    def covers(self, start: Position, end: Position) -> bool:
        index = bisect_right(self._starts, start) - 1
        return index >= 0 and end <= self._stretches[index][1]

    def touches(self, start: Position, end: Position) -> bool:
        index = bisect_left(self._starts, end) - 1
        return index >= 0 and start < self._stretches[index][1]
