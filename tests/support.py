"""Texts with their clusters written in, and a model simple enough to predict, for tests of what users hold."""

import re
from dataclasses import replace

import numpy as np

from fastcoref.core.clustering import NONE, Clustering, Mentions, int_array, number_by_appearance
from fastcoref.core.document import Document
from fastcoref.core.errors import UsageError
from fastcoref.models import registry
from fastcoref.models.base import ModelRecord
from fastcoref.result import Result


def parse(marked):
    """ "{1 Ann} saw {2 {1 her} dog}" -> the text, and its clusters in character offsets."""
    text, clusters, opened = "", {}, []
    for piece in re.split(r"(\{\d+ |\})", marked):
        if piece == "}":
            entity, start = opened.pop()
            clusters.setdefault(entity, []).append((start, len(text)))
        elif re.fullmatch(r"\{\d+ ", piece):
            opened.append((piece, len(text)))
        else:
            text += piece
    return text, sorted(sorted(cluster) for cluster in clusters.values())


def tokenise(document):
    tokens = list(re.finditer(r"\w+|['’]s\b|\S", document.text))
    ends = [index + 1 for index, token in enumerate(tokens) if token[0] == "."]
    return replace(
        document,
        words=[token[0] for token in tokens],
        offsets=int_array([token.span() for token in tokens]).reshape(-1, 2),
        sentence_starts=int_array(sorted({0, *ends, len(tokens)})),
    )


def chain_clustering(spans, labels, probabilities=None):
    """Token spans in order. Each links to the last with its label, and its head is its last token."""
    last, antecedents = {}, []
    for index, label in enumerate(labels):
        antecedents.append(last.get(label, NONE))
        last[label] = index
    starts, ends = int_array(spans).reshape(-1, 2).T
    linked = np.array(antecedents) != NONE
    return Clustering(
        Mentions(int_array(starts), int_array(ends), int_array(ends - 1)),
        number_by_appearance(np.unique(labels, return_inverse=True)[1]),
        int_array(antecedents),
        np.where(linked, 0.75 if probabilities is None else probabilities, np.nan).astype(np.float32),
        ["person"] * len(labels),
    )


def result_from(text, clusters, probabilities=None, **options):
    document = tokenise(Document("sample", text=text))
    starts, ends = document.offsets.T.tolist()
    found = sorted(
        (
            (starts.index(start), ends.index(end) + 1, label)
            for label, each in enumerate(clusters)
            for start, end in each
        ),
        key=lambda mention: (mention[0], -mention[1]),
    )
    clustering = chain_clustering([mention[:2] for mention in found], [mention[2] for mention in found], probabilities)
    return Result(document, clustering, **options)


def result_of(marked, probabilities=None, **options):
    return result_from(*parse(marked), probabilities, **options)


def key_of(marked):
    result = result_of(marked)
    return replace(result.document, gold=result._clustering)


class FakeModel:
    """A name is a capitalised word, and a pronoun refers to the last name. The word "slow" causes a note."""

    system = "fake"
    PRONOUNS = ("he", "him", "his", "she", "her")

    def check(self, options):
        if options.decoder is not None:
            raise UsageError("the fake model has no other decoder")

    def tokenise(self, document):
        return tokenise(document)

    def cluster(self, document, mentions, options):
        words = list(document.words)
        if mentions is None:
            spans = [(i, i + 1) for i, word in enumerate(words) if word.istitle() or word in self.PRONOUNS]
        else:
            spans = list(zip(mentions.starts.tolist(), mentions.ends.tolist(), strict=True))
        labels = []
        for start, end in spans:
            is_pronoun = words[start].lower() in self.PRONOUNS and labels and options.link_bias >= 0
            labels.append(labels[-1] if is_pronoun else " ".join(words[start:end]))
        return replace(chain_clustering(spans, labels), notes=("time ran out",) * ("slow" in words))

    def evidence(self, document, mentions, options, mention):
        return [f"mention {mention} follows a name"]

    def describe(self):
        return {"language": "en"}

    def to_record(self):
        return ModelRecord("fake", {}, {})

    @classmethod
    def from_record(cls, record):
        return cls()


def register_fake_model(monkeypatch):
    monkeypatch.setitem(registry._KINDS, "fake", (__name__, "FakeModel"))
