"""The head word of a span, from the best layer that a document has."""

from collections.abc import Sequence

from fastcoref._ext.text import trees
from fastcoref.core.clustering import NONE, IntArray, int_array
from fastcoref.core.document import Document, LabelledSpan
from fastcoref.text import english

_NOUN_TAGS = ("NN", "PRP", "NX", "JJR")


def has_syntax(document: Document) -> bool:
    return document.parents is not None or document.constituents is not None


def find_heads(document: Document, starts: IntArray, ends: IntArray) -> IntArray:
    """A head for each span: from the dependency tree, else from the constituents, else from the words alone."""
    if document.parents is not None:
        return trees.lowest_in_spans(tree_ranks(document), int_array(starts), int_array(ends))
    spans = zip(starts.tolist(), ends.tolist(), strict=True)
    if document.constituents is None:
        return int_array([_head_of_words(document.words, start, end) for start, end in spans])
    phrases: dict[int, list[LabelledSpan]] = {}
    for phrase in document.constituents:
        phrases.setdefault(phrase[0], []).append(phrase)
    return int_array([_head_of_phrase(document, phrases, start, end) for start, end in spans])


def fill_heads(document: Document, starts: IntArray, ends: IntArray, heads: IntArray) -> IntArray:
    """``heads``, with one found wherever it is NONE."""
    unknown = heads == NONE
    if not unknown.any():
        return heads
    heads = heads.copy()
    heads[unknown] = find_heads(document, starts[unknown], ends[unknown])
    return heads


def tree_ranks(document: Document) -> IntArray:
    """Low for a good head: a token's depth in the tree, with punctuation after every word."""
    assert document.parents is not None
    ranks = trees.depths(int_array(document.parents))
    if document.deprels is not None:
        ranks[trees.places_of(document.deprels, "punct")] += len(ranks)
    return ranks


def _head_of_words(words: Sequence[str], start: int, end: int) -> int:
    """The last word before the first preposition, conjunction, relative word or comma that follows a word."""
    head = NONE
    for token in range(start, end):
        word = words[token].lower()
        if head != NONE and word in english.AFTER_HEAD:
            break
        if word not in english.POSSESSIVE_CLITICS and any(map(str.isalnum, word)):
            head = token
    return start if head == NONE else head


def _head_of_phrase(document: Document, phrases: dict[int, list[LabelledSpan]], start: int, end: int) -> int:
    """After Collins's rules for noun phrases: the last noun among the children, else the head of the first NP."""
    while True:
        noun, noun_phrase, token = NONE, None, start
        while token < end:
            inside = [child for child in phrases.get(token, ()) if child[1] <= end and child[:2] != (start, end)]
            child = max(inside, key=lambda phrase: phrase[1], default=None)
            if child is None and document.xpos is not None and document.xpos[token].startswith(_NOUN_TAGS):
                noun = token
            elif child is not None and noun_phrase is None and child[2].startswith(("NP", "NML", "NX")):
                noun_phrase = child
            token = token + 1 if child is None else child[1]
        if noun != NONE:
            return noun
        if noun_phrase is None:
            return _head_of_words(document.words, start, end)
        start, end, _ = noun_phrase
