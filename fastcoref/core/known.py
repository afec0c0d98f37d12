"""What the user knows of one document, as the user gave it. ``facts.py`` has the same in tokens."""

import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from fastcoref.core.errors import InputError
from fastcoref.core.numbers import brief

Span = tuple[int, int]  # the end is exclusive
SpanLike = Any  # a (start, end) pair, or a Mention
Group = tuple[Span, ...]


@dataclass(frozen=True)
class Known:
    """Spans count characters; for a document of tokens, those of ``Document.with_text``."""

    mentions: Group | None = None
    must_link: tuple[Group, ...] = ()  # pairs
    cannot_link: tuple[Group, ...] = ()  # pairs
    clusters: tuple[Group, ...] = ()  # each is one entity, and no two are the same

    def spans(self) -> set[Span]:
        groups = (self.mentions or (), *self.must_link, *self.cannot_link, *self.clusters)
        return {span for group in groups for span in group}

    def converted(self, convert: Callable[[Span], Span]) -> "Known":
        groups = (self.must_link, self.cannot_link, self.clusters)
        return Known(
            self.mentions and tuple(map(convert, self.mentions)),
            *(tuple(tuple(map(convert, group)) for group in some) for some in groups),
        )


def listed(values: Any, what: str, items: str) -> list[Any]:
    if isinstance(values, (str, bytes)) or not isinstance(values, Iterable):
        raise InputError(f"{what} must be a list of {items}, not {type(values).__name__}")
    return list(values)


def read_spans(spans: Any, what: str, length: int, inclusive: bool = False) -> Group:
    """A user's spans, checked against the length of what they count in."""
    checked = []
    for span in listed(spans, what, "(start, end) pairs"):
        try:
            is_mention = hasattr(span, "head") and not isinstance(span, Iterable)
            start, end = map(operator.index, (span.start, span.end) if is_mention else span)
        except (TypeError, ValueError, AttributeError) as error:
            raise InputError(f"{what} holds {brief(span)} where a pair of integers, start and end, belongs") from error
        if not 0 <= start < end + inclusive <= length:
            rule = f"start <= end < {length}" if inclusive else f"start < end <= {length}; ends are exclusive"
            raise InputError(f"{what} holds the span {brief((start, end))}, but needs 0 <= {rule}")
        checked.append((start, end + inclusive))
    return tuple(checked)


def read_groups(groups: Any, what: str, length: int, inclusive: bool = False, pairs: bool = False) -> tuple[Group, ...]:
    """Lists of spans: clusters, or ``pairs``. None stands for no list."""
    if isinstance(groups, Mapping):
        raise InputError(f"{what} must be a list of lists of spans, not {type(groups).__name__}")
    checked = []
    for index, group in enumerate(() if groups is None else listed(groups, what, "lists of spans")):
        checked.append(read_spans(group, f"{what}[{index}]", length, inclusive))
        if pairs and len(checked[-1]) != 2:
            raise InputError(f"{what}[{index}] must be two spans, not {len(checked[-1])}")
    return tuple(checked)
