"""Quotations as turns: “Come,” said Ida, “and see.” is two quotations and one turn."""

from dataclasses import dataclass

import numpy as np

from fastcoref.books.cues import Cues
from fastcoref.books.marks import Quotes
from fastcoref.books.prose import Prose
from fastcoref.core.clustering import NONE, IntArray, int_array

_SHORT = 25  # tokens


@dataclass(frozen=True, eq=False)
class Turns:
    of_quote: IntArray
    # For each turn:
    starts: IntArray  # tokens
    ends: IntArray
    last_quotes: IntArray
    # and the token that names someone in each of the parts of ``Cues``, or NONE:
    tags: IntArray
    subject_after: IntArray
    subject_before: IntArray
    opening_subject: IntArray
    addressed: IntArray

    def __len__(self) -> int:
        return len(self.starts)


def find_turns(prose: Prose, quotes: Quotes, cues: Cues, letters: str) -> Turns:
    starts, ends, tags = quotes.starts, quotes.ends, cues.tags
    stops = np.append(0, np.cumsum(np.frombuffer(letters.encode("ascii"), dtype=np.uint8) == ord(".")))
    # Where paragraphs part the speakers, the tag between two quotations may end in a stop.
    between = stops[np.maximum(starts[1:] - prose.has_paragraphs, ends[:-1])] - stops[ends[:-1]]
    goes_on = (
        (between == 0) & (starts[1:] > ends[:-1]) & (prose.paragraphs[starts[1:]] == prose.paragraphs[starts[:-1]])
    )
    goes_on &= (tags[1:] == NONE) & (cues.subject_after[:-1] == NONE)
    # A speech that runs over paragraphs closes only the last. A short line without its mark is likelier a slip.
    goes_on |= ~quotes.is_closed[:-1] & (starts[1:] == ends[:-1]) & (ends - starts > _SHORT)[:-1] & (tags[1:] == NONE)
    is_first = np.append(True, ~goes_on)[: len(starts)]
    firsts = np.flatnonzero(is_first)
    lasts = np.append(firsts[1:], len(starts))[: len(firsts)] - 1
    return Turns(
        int_array(np.cumsum(is_first) - 1),
        starts[firsts],
        ends[lasts],
        int_array(lasts),
        tags[firsts],
        cues.subject_after[lasts],
        cues.subject_before[firsts],
        cues.opening_subject[firsts],
        cues.addressed[firsts],
    )
