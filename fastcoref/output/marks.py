"""What a view shows, and the walk through a text whose mentions nest and cross."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

Offsets = tuple[int, int]


class Entity(NamedTuple):
    name: str
    type: str | None
    mentions: Sequence[tuple[int, int, float | None]]  # start, end, probability of the link
    aliases: Sequence[str] | None = None  # only a character has them


class Line(NamedTuple):
    """A quotation. Its people are places in the sheet's entities."""

    start: int
    end: int
    speaker: int | None
    addressee: int | None
    probability: float


class Sheet(NamedTuple):
    """One document to show."""

    title: str
    text: str
    entities: Sequence[Entity]
    key: Sequence[Sequence[Offsets]] | None = None  # the right clusters
    lines: Sequence[Line] = ()

    def largest_first(self) -> "Sheet":
        order = sorted(range(len(self.entities)), key=lambda number: -len(self.entities[number].mentions))
        places: dict[int | None, int] = {old: new for new, old in enumerate(order)}
        lines = [
            one._replace(speaker=places.get(one.speaker), addressee=places.get(one.addressee)) for one in self.lines
        ]
        return self._replace(entities=[self.entities[number] for number in order], lines=lines)


class Mark(NamedTuple):
    start: int
    end: int
    entity: int | None  # None for a mention that only the key has
    probability: float | None = None
    line: Line | None = None  # for a quotation, which is no mention


class Step(Enum):
    OPEN = auto()
    CLOSE = auto()
    # Markup must nest, so a mention that crosses the end of another is interrupted there.
    SUSPEND = auto()
    RESUME = auto()


def marks_of(sheet: Sheet) -> list[Mark]:
    return [
        Mark(start, end, number, probability)
        for number, entity in enumerate(sheet.entities)
        for start, end, probability in entity.mentions
    ]


def walk(text: str, marks: Sequence[Mark]) -> Iterator[str | tuple[Step, Mark]]:
    """The whole text in pieces, with properly nested steps between them."""
    pending = sorted(marks, key=lambda mark: (mark.start, -mark.end), reverse=True)
    stack: list[Mark] = []
    position = 0
    for boundary in sorted({place for mark in marks for place in (mark.start, mark.end)}):
        yield text[position:boundary]
        position = boundary
        outermost = next((depth for depth, mark in enumerate(stack) if mark.end == boundary), len(stack))
        closed, stack = stack[outermost:], stack[:outermost]
        for mark in reversed(closed):
            yield Step.CLOSE if mark.end == boundary else Step.SUSPEND, mark
        for mark in closed:
            if mark.end > boundary:
                stack.append(mark)
                yield Step.RESUME, mark
        while pending and pending[-1].start == boundary:
            stack.append(pending.pop())
            yield Step.OPEN, stack[-1]
    yield text[position:]
