"""Pairs of sentences from the model-labelled text, put together to teach what GUM has too little of: a name that is
taken up by its kind, as in "Siemens ... The firm"."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from fastcoref.core.clustering import NONE, Clustering, Mentions, int_array
from fastcoref.core.document import Document
from fastcoref.text.lexicon import Lexicon

# spaCy's types of name, and the nouns that stand for such a name.
_KINDS = {
    "ORG": "company firm group band club team party bank university school newspaper",
    "GPE": "city town village country state county island",
    "WORK_OF_ART": "film movie novel book album song series show play",
}
_KIND_OF_NOUN = {noun: kind for kind, nouns in _KINDS.items() for noun in nouns.split()}
_LONGEST_SENTENCE = 40
_PAIRS = 18  # in a document
_NAMES_TRIED = 12  # the one whose vector is most like the noun's is taken, so that a band is not called a bank


@dataclass(frozen=True)
class _Marked:
    """A sentence, and one mention in it."""

    words: list[str]
    start: int
    end: int


def _collect(documents: Iterable[Document]) -> tuple[dict[str, list[_Marked]], dict[str, list[_Marked]]]:
    """By kind, sentences with just one such name. By noun, sentences with "the" and that noun, and no such name."""
    names, nouns = defaultdict(list), defaultdict(list)
    for document in documents:
        gold = document.gold
        assert gold is not None and gold.types is not None
        for first, last in pairwise(document.sentence_starts.tolist()):
            words = list(document.words[first:last])
            if not 3 <= len(words) <= _LONGEST_SENTENCE or {'"', "“", "”"} & set(words):
                continue
            rows = range(*np.searchsorted(gold.mentions.starts, [first, last]))
            kinds = [gold.types[row] for row in rows]
            for row, kind in zip(rows, kinds, strict=True):
                start, end, head = (int(column[row]) for column in vars(gold.mentions).values())
                marked = _Marked(words, start - first, end - first)
                *before, noun = (word.lower() for word in document.words[start:end])
                if kind in _KINDS and kinds.count(kind) == 1 and end == head + 1 and end - start <= 5:
                    names[kind].append(marked)
                elif before == ["the"] and noun in _KIND_OF_NOUN and _KIND_OF_NOUN[noun] not in kinds:
                    nouns[noun].append(marked)
    return names, nouns


def compose(
    factual: Iterable[Document], everything: Iterable[Document], lexicon: Lexicon, count: int
) -> Iterator[Document]:
    """Partly annotated documents. Each uses a noun once, or it would teach that a repeated noun is a new entity.

    Names come from the factual text alone: in novels, spaCy takes many a person for an organisation.
    """
    names, nouns = _collect(factual)[0], _collect(everything)[1]
    random = np.random.default_rng(0)

    def drawn(sentences: list[_Marked], size: int = 1) -> list[_Marked]:
        return [sentences[index] for index in random.integers(len(sentences), size=size)]

    def name_for(noun: str) -> _Marked:
        tried = drawn(names[_KIND_OF_NOUN[noun]], _NAMES_TRIED)
        tokens = lexicon.read(Document.from_tokens([[noun, *(name.words[name.end - 1] for name in tried)]]))
        vectors = lexicon.vectors_of(tokens.words[tokens.index])
        return tried[np.argmax(vectors[1:] @ vectors[0])]

    for _ in range(count):
        chosen = random.permutation(sorted(nouns))[:_PAIRS].tolist()
        sentences = [marked for noun in chosen for marked in (name_for(noun), *drawn(nouns[noun]))]
        document = Document.from_tokens([marked.words for marked in sentences])
        starts, ends = int_array([(m.start, m.end) for m in sentences]).T + document.sentence_starts[:-1]
        mentions = Mentions(int_array(starts), int_array(ends), np.full(len(starts), NONE, dtype=np.int32))
        yield replace(document, gold=Clustering(mentions, int_array(np.arange(len(sentences)) // 2)))
