"""Judging the names of resolved text against annotation, and scaling their probabilities to a model."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from fastcoref.analysis.entities import MentionTable
from fastcoref.analysis.rewrite.risk import Risk, shared_log_odds
from fastcoref.analysis.rewrite.targets import Targets
from fastcoref.core.calibration import LEVEL
from fastcoref.core.clustering import Clustering, FloatArray
from fastcoref.core.document import Document
from fastcoref.text import english

_FEWEST = 30  # right names, and wrong ones, to learn from
_WORD = re.compile(r"\w+")
_AFTER_HEAD = re.compile(rf"\s(?:{'|'.join(sorted(filter(str.isalpha, english.AFTER_HEAD - {'and', 'or'})))})\s|[,;:(]")

Span = tuple[int, int]  # characters


class Words(NamedTuple):
    """Those of an annotated entity's phrases."""

    main: set[str]  # that could end a name of it: not the "Ann" of "Ann's dog", nor the "Leeds" of "a son of Leeds"
    every: set[str]

    def allow(self, name: str) -> bool:
        own = _main_words(name)
        return bool(own) and own[-1] in self.main and self.every.issuperset(own)


def _main_words(phrase: str) -> list[str]:
    main = re.split(r"['’]s? (?=\w)", _AFTER_HEAD.split(phrase.lower())[0])[-1]
    return [word for word in _WORD.findall(re.sub(r"['’]s?$", "", main)) if word not in english.DETERMINERS]


def key_of(text: str, clusters: Iterable[Sequence[Span]]) -> dict[int, Words]:
    """By the start of each mention; of nested ones, the shortest."""
    found = []
    for cluster in clusters:
        words = Words(set(), set())
        for phrase in {text[start:end] for start, end in cluster if text[start:end].lower() not in english.PRONOUNS}:
            main = _main_words(phrase)
            words.main.update(main if phrase.istitle() or len(main) > 2 else main[-1:])
            words.every.update(_WORD.findall(phrase.lower()))
        found += [(start - end, start, words) for start, end in cluster]
    return {start: words for _, start, words in sorted(found, key=lambda row: row[0])}


def spans_of(document: Document, clustering: Clustering) -> list[list[Span]]:
    offsets, mentions = document.with_text().offsets, clustering.mentions
    assert offsets is not None
    spans = list(zip(offsets[mentions.starts, 0].tolist(), offsets[mentions.ends - 1, 1].tolist(), strict=True))
    return [[spans[mention] for mention in members] for members in clustering.clusters()]


class Judged(NamedTuple):
    """The candidate names of one text."""

    features: FloatArray
    right: NDArray[np.bool_]
    starts: list[int]  # of the mentions that they are for


def judged(table: MentionTable, key: Mapping[int, Words]) -> Iterator[Judged]:
    """Nothing if the text has none."""
    passage = table.entities.passage
    if asked := Targets(table.entities, ("pronouns", "descriptions")[: 1 + passage.is_english], 0).asked():
        key = defaultdict(lambda: Words(set(), set()), key)
        starts = [passage.starts[owner.referent.mentions[each.mention].start] for owner, each in asked]
        names = (passage.join(each.phrase.tokens, each.phrase.keys) for _, each in asked)
        right = [key[start].allow(name) for start, name in zip(starts, names, strict=True)]
        yield Judged(Risk(table.entities).features(asked), np.array(right), starts)


def fit_naming(dev: Sequence[Document], answers: Sequence[Clustering]) -> dict[str, Any] | None:
    """A model's setting "naming", from its answers for annotated documents. None if they have too few pronouns."""
    found: list[Judged] = []
    for document, answer in zip(dev, answers, strict=True):
        assert document.gold is not None
        table = MentionTable(document, answer)
        found += judged(table, key_of(table.text, spans_of(document, document.gold)))
    return scaled(found)


def scaled(found: Sequence[Judged]) -> dict[str, Any] | None:
    right = np.concatenate([np.zeros(0, bool), *(each.right for each in found)])
    if min(right.sum(), (~right).sum()) < _FEWEST:
        return None
    line = LogisticRegression().fit(shared_log_odds(np.vstack([each.features for each in found]))[:, None], right)
    return {"scaling": np.append(line.coef_, line.intercept_).astype(float).round(4).tolist(), "level": LEVEL}
