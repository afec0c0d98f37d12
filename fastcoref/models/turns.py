"""What a text's layout says of a model's answer, whatever the model.

A label is a mention of its speaker, and so are "I" and the speaker's name; "you" is the addressee. Code, addresses and
false pronouns are no mentions. Every other mention follows the link that the model gave it.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.text.tokens import quotations
from fastcoref.core.clustering import NONE, Clustering, Mentions, int_array, number_by_appearance
from fastcoref.core.document import Document, Layout, TextWords
from fastcoref.models.base import Evidence
from fastcoref.text import english
from fastcoref.text.participants import Directory

Indices = NDArray[np.intp]

_LONGEST_NAME = 5  # tokens


class Rule(NamedTuple):
    reason: str
    probability: float


_LABEL = Rule("the text's layout names the same speaker, sender or recipient", 0.99)
_SPEAKER = Rule("the speaker of this turn or message", 0.97)
_ADDRESSEE = Rule("the one to whom this turn or message is addressed", 0.75)
_ADDRESSEE_OR_ANYONE = Rule('the one to whom this long turn is addressed, though its "you" may mean anyone', 0.25)
_NAME = Rule("the name of a speaker, sender or recipient", 0.95)
_DESCRIPTION = Rule("the model linked it with the name of a speaker, sender or recipient", 0.75)


def apply_layout(document: Document, answer: Clustering, evidence: Evidence) -> tuple[Clustering, Evidence]:
    """The model's answer as the layout corrects it, and the evidence for the links of that."""
    layout = document.layout
    if layout is None:
        return answer, evidence
    mentions = answer.mentions
    # "The `parse` function" is a mention, and so is a title that has a pronoun for its head.
    is_inert = np.isin(mentions.starts, layout.inert) & (mentions.ends - mentions.starts == 1)
    origins = np.flatnonzero(~is_inert & ~np.isin(mentions.starts, list(layout.labels)))
    if len(origins) == len(mentions) and not document.speakers:
        return answer, evidence
    clustering = _without_gaps(answer, origins)
    rules: dict[int, Rule] = {}
    if document.speakers:
        clustering, origins = _with_names(clustering, origins, [*layout.labels, *_greeted(document, clustering)])
        clustering, rules = _relinked(clustering, _Conversation(document, layout, clustering))
    return clustering, partial(_evidence, evidence, origins, rules)


def _evidence(of_model: Evidence, origins: Indices, rules: dict[int, Rule], mention: int) -> list[str]:
    return [rules[mention].reason] if mention in rules else of_model(int(origins[mention]))


def _without_gaps(answer: Clustering, kept: Indices) -> Clustering:
    """Some of the mentions. One that has lost its antecedent starts an entity, so "it" after code stays as it is."""
    clustering = answer.take(kept)
    if answer.antecedents is None or clustering.antecedents is None:
        return clustering
    is_orphan = (clustering.antecedents == NONE) & (answer.antecedents[kept] != NONE)
    if not is_orphan.any():
        return clustering
    labels = np.where(is_orphan, len(kept) + np.arange(len(kept)), clustering.labels).tolist()
    for mention, antecedent in enumerate(clustering.antecedents.tolist()):
        if antecedent != NONE:
            labels[mention] = labels[antecedent]
    probabilities = clustering.probabilities
    if probabilities is not None:
        probabilities = np.where(is_orphan, np.float32(np.nan), probabilities)
    return replace(clustering, labels=number_by_appearance(labels), probabilities=probabilities)


def _greeted(document: Document, clustering: Clustering) -> list[int]:
    """The name in "Hi Ben,", where the model saw no mention."""
    words, starts, seen = document.words, document.sentence_starts[:-1].tolist(), set(clustering.mentions.ends.tolist())
    return [
        start + 1
        for start in starts
        if words[start].lower() in english.GREETINGS and start + 2 not in seen and start + 2 < len(words)
        if words[start + 2] in ",!:" and words[start + 1].istitle() and english.is_first_name(words[start + 1].lower())
    ]


def _with_names(clustering: Clustering, origins: Indices, names: list[int]) -> tuple[Clustering, Indices]:
    """With each of these tokens as a mention of its own; and each mention's index in the model's answer."""
    tokens = int_array(sorted(set(names)))
    kind = "person" * ("person" in (clustering.types or ()))
    clustering, old = clustering.with_mentions(Mentions(tokens, tokens + 1, tokens), kind)
    return clustering, np.append(origins, NONE)[old]


class _Conversation:
    """What the layout says of each mention."""

    def __init__(self, document: Document, layout: Layout, clustering: Clustering) -> None:
        assert document.speakers and document.addressees and document.offsets is not None
        mentions = clustering.mentions
        sentences = document.sentence_of_tokens()[mentions.starts].tolist()
        self._labels = layout.labels
        self._directory = Directory(filter(None, [*layout.labels.values(), *document.speakers, *document.addressees]))
        self._words = TextWords(layout.reading, document.offsets)
        self._spans = list(zip(mentions.starts.tolist(), mentions.ends.tolist(), strict=True))
        self._is_quoted = (quotations(layout.reading, document.offsets)[0][mentions.starts] % 2).tolist()
        self._speakers = [document.speakers[sentence] for sentence in sentences]
        self._addressees = [document.addressees[sentence] for sentence in sentences]
        self._is_doubtful = [sentence in layout.doubtful_addressees for sentence in sentences]

    def _pronoun(self, mention: int) -> str:
        """The word of a mention that has only one, outside any quotation."""
        start, end = self._spans[mention]
        return self._words[start].strip("_").lower() if end - start == 1 and not self._is_quoted[mention] else ""

    def participant(self, mention: int) -> tuple[str, Rule | None]:
        """Whom it stands for by rule, if anyone."""
        start, end = self._spans[mention]
        if start in self._labels:
            return self._labels[start], _LABEL
        word = self._pronoun(mention)
        if word in english.FIRST_PERSON and self._speakers[mention]:
            return self._speakers[mention], _SPEAKER
        if word in english.SECOND_PERSON and self._addressees[mention]:
            return self._addressees[mention], _ADDRESSEE_OR_ANYONE if self._is_doubtful[mention] else _ADDRESSEE
        words = [
            word
            for word in self._words[start : min(end, start + _LONGEST_NAME + 1)]
            if word not in english.POSSESSIVE_CLITICS and word.lower() not in english.GREETINGS
        ]
        if end - start > _LONGEST_NAME or not words or words[0].lower() in english.PRONOUNS | english.ARTICLES:
            return "", None
        named = self._directory.find(" ".join(words))
        is_name = words[-1][0].isupper() or (named.islower() and not english.is_noun(named))
        return (named, _NAME) if named and is_name else ("", None)

    def may_be(self, mention: int, participant: str) -> bool:
        """People do not call themselves "she" or "it"; nor is a group's "you" one of them."""
        word = self._pronoun(mention)
        if word in english.SECOND_PERSON and self._speakers[mention]:
            return False
        if word in english.THING_PRONOUNS or word in english.FIRST_PERSON_PLURAL:
            return False
        return word not in english.REPLACEABLE or participant != self._speakers[mention]


def _relinked(clustering: Clustering, conversation: _Conversation) -> tuple[Clustering, dict[int, Rule]]:
    """One entity for each participant; and the rule behind each link that is not the model's."""
    assert clustering.antecedents is not None
    antecedents = clustering.antecedents.tolist()
    ruled = [conversation.participant(mention) for mention in range(len(antecedents))]
    # What comes before a participant's name in its entity is the participant too: "our guest" ... "Dana Lee".
    first_ruled: dict[int, tuple[str, Rule]] = {}
    for label, (participant, rule) in zip(clustering.labels.tolist(), ruled, strict=True):
        if rule:
            first_ruled.setdefault(label, (participant, rule))

    entities: list[str | int] = []  # a participant, or a number for any other
    anchors: dict[str, int] = {}  # the mention of each participant that a rule links back to
    rules: dict[int, Rule] = {}
    cut = []
    for mention, (label, (participant, rule)) in enumerate(zip(clustering.labels.tolist(), ruled, strict=True)):
        entity: str | int = participant
        if rule is None:
            entity = label if antecedents[mention] == NONE else entities[antecedents[mention]]
            if entity == label and antecedents[mention] == NONE and first_ruled.get(label, ("", None))[1] is _NAME:
                entity, rule = first_ruled[label][0], _DESCRIPTION
            if isinstance(entity, str) and not conversation.may_be(mention, entity):
                entity, rule = len(ruled) + mention, None
                cut.append(mention)
        entities.append(entity)
        if rule and isinstance(entity, str):
            if entity in anchors:
                antecedents[mention], rules[mention] = anchors[entity], rule
            else:
                cut.append(mention)
            if rule is _LABEL or entity not in anchors:
                anchors[entity] = mention

    links, probabilities = int_array(antecedents), clustering.probabilities
    links[cut] = NONE
    if probabilities is not None:
        probabilities = probabilities.copy()
        probabilities[cut] = np.nan
        probabilities[list(rules)] = [rule.probability for rule in rules.values()]
    numbers = {entity: number for number, entity in enumerate(dict.fromkeys(entities))}
    labels = int_array([numbers[entity] for entity in entities])
    return replace(clustering, labels=labels, antecedents=links, probabilities=probabilities), rules
