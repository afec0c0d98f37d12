"""Annotation layers that several column formats share."""

import re
from collections.abc import Sequence

import numpy as np

from fastcoref._ext.text import trees
from fastcoref.core.clustering import NONE, IntArray, int_array
from fastcoref.core.document import Document, Source
from fastcoref.io.places import error_at

NO_HEAD, BAD_HEAD = -1, -2  # in a HEAD column: an empty cell, and one that is no number
_WHITE_SPACE = re.compile(r"\s")


def cells(values: Sequence[str] | None, count: int, empty: str = "_", spaces: bool = False) -> list[str]:
    """A layer as a column. White space, which would split a cell, becomes "_", or one space where those may stay."""
    if values is None:
        return [empty] * count
    values = values[:]  # a text's words are cut out each time that they are asked for
    if not _WHITE_SPACE.search("".join(values)):
        return [value or empty for value in values]
    return [(" " if spaces else "_").join(value.split()) or empty for value in values]


def word_numbers(document: Document, first: int) -> list[str]:
    """Each word's number in its sentence."""
    positions = np.arange(len(document.words)) - document.sentence_starts[document.sentence_of_tokens()]
    return list(map(str, (positions + first).tolist()))


def layer(values: list[str]) -> list[str] | None:
    return values if any(values) else None


def read_parents(heads: IntArray, sentence_starts: IntArray, lines: IntArray, source: Source) -> IntArray | None:
    """Parents from a HEAD column, checked to form trees. None if no word has one. ``lines`` locates each word."""
    lengths = np.diff(sentence_starts)
    outside = (heads == BAD_HEAD) | (heads > np.repeat(lengths, lengths))
    if outside.any():
        raise error_at(source, lines[outside.argmax()], "HEAD must be 0, _ or the ID of a word in the sentence")
    if not (heads > 0).any():
        return None
    parents = int_array(np.where(heads > 0, np.repeat(sentence_starts[:-1], lengths) + heads - 1, NONE))
    cyclic = trees.depths(parents) < 0
    if cyclic.any():
        token, seen = int(cyclic.argmax()), set()
        while token not in seen:
            seen.add(token)
            token = int(parents[token])
        raise error_at(source, lines[token], "the tree is cyclic: following HEAD from this word leads back to it")
    return parents


def head_column(document: Document) -> list[str] | None:
    """The HEAD of each word, or None unless the parents form trees: a tagger's guesses need not."""
    if document.parents is None:
        return None
    parents, sentences = int_array(document.parents), document.sentence_of_tokens()
    if (trees.depths(parents) < 0).any() or ((parents != NONE) & (sentences[parents] != sentences)).any():
        return None
    return list(map(str, np.where(parents == NONE, 0, parents - document.sentence_starts[sentences] + 1).tolist()))
