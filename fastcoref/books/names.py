"""Where names stand in a text, and in which forms."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum, auto
from itertools import count
from typing import NamedTuple

import numpy as np

from fastcoref.books.marks import MARKS
from fastcoref.books.prose import CAPITALISED, DERIVED, INITIAL, SHOUTED, Mask, Prose, shifted
from fastcoref.core.clustering import NONE, IntArray, int_array
from fastcoref.text import english, story_words

_LONGEST = 7  # tokens
_BEFORE_A_CAPITAL = (*MARKS, ".", "!", "?", ":", "(", "[", "--", "—", "")
_ALSO_NAMES = ("will", "may")
_NO_NAMES = (english.FUNCTION_WORDS | english.NUMBERS | story_words.NO_NAMES | story_words.SUFFIXES).difference(
    _ALSO_NAMES
)


class Kind(IntEnum):
    NAME = auto()
    NARRATOR = auto()
    KIN = auto()  # the narrator's: "my aunt"
    EPITHET = auto()  # "the doctor"


class Form(NamedTuple):
    """A name as it is written, in lower case."""

    titles: tuple[story_words.Title, ...]
    words: tuple[str, ...]
    kind: Kind = Kind.NAME


NARRATOR = Form((), ("i",), Kind.NARRATOR)


@dataclass(frozen=True, eq=False)
class Names:
    """Each place where a name stands, in order."""

    starts: IntArray
    ends: IntArray
    forms: IntArray  # rows of the table
    table: list[Form]

    def __len__(self) -> int:
        return len(self.starts)

    def of_tokens(self, tokens: np.ndarray) -> IntArray:
        """The name in which each token stands, or NONE."""
        rows = np.searchsorted(self.starts, tokens, "right") - 1
        return int_array(np.where(tokens < np.append(self.ends, 0)[rows], rows, NONE))

    def covered(self, length: int) -> Mask:
        """For each token, whether it stands in a name."""
        edges = np.zeros(length + 1, dtype=np.int8)
        edges[self.starts] += 1
        edges[self.ends] -= 1
        return np.cumsum(edges[:-1], dtype=np.int8).view(np.bool_)

    def of_kind(self, *kinds: Kind) -> Mask:
        """For each name, whether it is of one of these kinds."""
        return np.array([form.kind in kinds for form in self.table], dtype=np.bool_)[self.forms]

    def with_forms(self, places: Mapping[Form, list[int]]) -> "Names":
        """With more forms of one word, each at its tokens."""
        tokens = int_array([token for each in places.values() for token in each])
        numbers = len(self.table) + np.repeat(np.arange(len(places)), int_array(list(map(len, places.values()))))
        order = np.argsort(np.append(self.starts, tokens), kind="stable")
        columns = zip(
            (self.starts, self.ends, self.forms), (tokens, int_array(tokens + 1), int_array(numbers)), strict=True
        )
        starts, ends, forms = (int_array(np.append(old, new)[order]) for old, new in columns)
        return Names(starts, ends, forms, [*self.table, *places])


def find_names(prose: Prose) -> Names:
    is_title = prose.among(story_words.TITLES)
    is_part = _name_parts(prose, is_title)
    continues = is_part & shifted(is_part, -1) & (prose.paragraphs == shifted(prose.paragraphs, -1))
    continues &= (prose.sentences == shifted(prose.sentences, -1)) | shifted(is_title, -1)
    continues &= ~(is_title & ~shifted(is_title, -1) & shifted(is_part, 1))  # "told Emma Mr. Elton had come"
    starts, ends = np.flatnonzero(is_part & ~continues), np.flatnonzero(is_part & ~shifted(continues, 1)) + 1
    kept = (ends - starts <= _LONGEST) & (starts >= prose.body.start) & (ends <= prose.body.stop)
    starts, ends = starts[kept], ends[kept]

    table: dict[Form, int] = {}
    by_spelling: dict[bytes, int] = {}
    forms = []
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        words = prose.index[start:end]
        if (spelling := words.tobytes()) not in by_spelling:
            form = _read_form([prose.keys[word] for word in words.tolist()])
            by_spelling[spelling] = NONE if form is None else table.setdefault(form, len(table))
        forms.append(by_spelling[spelling])
    kept = int_array(forms) != NONE
    return Names(int_array(starts[kept]), int_array(ends[kept]), int_array(forms)[kept], list(table))


def _name_parts(prose: Prose, is_title: Mask) -> Mask:
    """A capital shows a name, but not where any word would have one: there the rest of the text decides."""
    has_capital = prose.spelt(CAPITALISED)
    is_forced = shifted(prose.among(_BEFORE_A_CAPITAL), -1) | (prose.sentences != shifted(prose.sentences, -1))
    is_forced |= prose.spelt(SHOUTED)
    is_forced[:1] = True
    numbers = dict(zip(prose.keys, count()))
    keys = int_array(list(map(numbers.__getitem__, prose.keys))).take(prose.index)
    lower, free = (
        np.bincount(keys[where], minlength=len(prose.keys)) for where in (~has_capital, has_capital & ~is_forced)
    )
    is_common = prose.among(_NO_NAMES)
    is_doubtful = prose.among(_ALSO_NAMES) | prose.spelt(DERIVED)
    is_usual = np.where(is_doubtful, (free > lower / 4)[keys], (2 * free >= lower)[keys])
    is_part = has_capital & ~is_common & (~is_forced | is_usual)
    is_part |= prose.spelt(INITIAL)
    is_part |= has_capital & shifted(is_title & has_capital, -1) & prose.among(["little", "young", "good", "may"])
    is_part |= is_title & (has_capital | prose.among(story_words.TITLES_IN_LOWER_CASE)) & shifted(is_part, 1)
    is_joined = shifted(prose.offsets[:, 0], 1) - shifted(prose.offsets[:, 1], -1) == 1
    is_link = prose.among(story_words.PARTICLES) | (prose.among("-") & is_joined)
    return is_part | (is_link & shifted(is_part, -1) & shifted(is_part, 1))


def _read_form(keys: list[str]) -> Form | None:
    """None for a title on its own. After another title, the last word is a name: "Mrs. King"."""
    titles: list[story_words.Title] = []
    while keys and keys[0] in story_words.TITLES and (len(keys) > 1 or not titles):
        titles.append(story_words.TITLES[keys.pop(0)])
    words = " ".join(key for key in keys if key not in story_words.PARTICLES).replace(" - ", "-").split()
    return Form(tuple(titles), tuple(words)) if words and (titles or max(map(len, words)) > 1) else None
