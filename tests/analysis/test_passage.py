"""The compiled cutting of written words, against the pattern that defines them."""

import re

from hypothesis import given
from hypothesis import strategies as st

from fastcoref._ext.text.written import opening_with
from fastcoref.analysis.rewrite.passage import Passage
from fastcoref.core.document import FILLER
from fastcoref.text.tokeniser import WRITTEN_WORD

PIECES = [
    "he",
    "It",
    "U.S",
    "İ",
    "é",
    "e\u0301",
    "3",
    "²",
    "٣",
    "'s",
    "’t",
    "𝒳",
    "\ud800",
    FILLER,
    " ",
    " ",
    " ",
    "\xa0",
]
TEXTS = st.lists(st.sampled_from([*PIECES, *"\n.,;:!?()[]\"“”'-&/_*"]), max_size=18).map("".join)
PLACES = st.integers(0, 40)


def key(text):
    return text.lower().replace("’", "'")


def keys(text):
    return [word for word in WRITTEN_WORD.findall(key(text).replace(FILLER, "")) if word not in "_*"]


@given(TEXTS, PLACES, PLACES, st.integers(0, 20))
def test_words_are_those_of_the_pattern(text, start, end, limit):
    found = [
        (*match.span(), match[0].replace(FILLER, "") or match[0]) for match in WRITTEN_WORD.finditer(text, start, end)
    ]
    assert Passage(text).words(start, end, limit) == [(*word, key(word[2])) for word in found[:limit]]


@given(TEXTS, PLACES, st.integers(1, 5))
def test_so_are_the_keys_on_either_side(text, place, count):
    passage, padding = Passage(text), [""] * count
    assert passage.before(place, count) == (keys(text[:place])[::-1] + padding)[:count]
    assert passage.after(place, count) == (keys(re.split(r"\n\s*\n", text[place:])[0]) + padding)[:count]


@given(TEXTS)
def test_spellings_inside_sentences(text):
    assert Passage(text).spellings == set(re.findall(r" (?<=[^\W\d_] |, )([^\W\d_]+)", text))


@given(TEXTS, st.lists(st.tuples(st.integers(-3, 50), st.integers(-3, 50))))
def test_spans_that_open_with_a_word(text, spans):
    firsts = [re.match(r"\s*(\w*)", text[max(start, 0) : max(end, 0)])[1].lower() for start, end in spans]
    expected = [(1, place) for place, first in enumerate(firsts) if first in ("he", "it")]
    assert opening_with(text, [[], spans], {"he", "it"}, 2) == expected
