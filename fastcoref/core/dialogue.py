"""A text's quotations, with who speaks each and to whom."""

from dataclasses import dataclass
from typing import NamedTuple

from fastcoref.core.clustering import FloatArray, IntArray


class Part(NamedTuple):
    """A character's row in the cast."""

    mention: int  # any one of theirs
    name: str  # "" for that of their cluster
    aliases: tuple[str, ...]
    pronouns: tuple[str, ...]
    is_narrator: bool


@dataclass(frozen=True, eq=False)
class Dialogue:
    """A row for each quotation. A person is the start and end of any mention of theirs, or NONE twice, since spans
    outlast a renumbering of the mentions."""

    spans: IntArray
    speakers: IntArray
    probabilities: FloatArray
    addressees: IntArray
    cast: list[Part] | None = None  # where it was stored; otherwise the table of entities gives it
