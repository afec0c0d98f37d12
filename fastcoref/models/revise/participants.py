"""What a text's layout says of a model's answer, whatever the model.

A label is a mention of its speaker, and so are "I" and the speaker's name; "you" is the addressee. Code, addresses and
false pronouns are no mentions. Every other mention follows the link that the model gave it.
"""

from typing import NamedTuple

import numpy as np

from fastcoref._ext.text.quotations import DEPTH, find_quotations
from fastcoref.core.clustering import NONE, Clustering, Mentions, int_array
from fastcoref.core.document import Document, Layout, TextWords
from fastcoref.core.editor import Editor
from fastcoref.text import english
from fastcoref.text.participants import Directory

_LONGEST_NAME = 5  # tokens


class Rule(NamedTuple):
    reason: str
    probability: float


_NO_RULE = Rule("", np.nan)
_LABEL = Rule("the text's layout names the same speaker, sender or recipient", 0.99)
_SPEAKER = Rule("the speaker of this turn or message", 0.97)
_ADDRESSEE = Rule("the one to whom this turn or message is addressed", 0.75)
_ADDRESSEE_OR_ANYONE = Rule('the one to whom this long turn is addressed, though its "you" may mean anyone', 0.25)
_NAME = Rule("the name of a speaker, sender or recipient", 0.95)
_DESCRIPTION = Rule("the model linked it with the name of a speaker, sender or recipient", 0.75)


def apply_layout(editor: Editor) -> None:
    document, layout, mentions = editor.document, editor.document.layout, editor.clustering.mentions
    if layout is None:
        return
    # "The `parse` function" is a mention, and so is a title that has a pronoun for its head.
    is_inert = np.isin(mentions.starts, layout.inert) & (mentions.ends - mentions.starts == 1)
    editor.keep(np.flatnonzero(~is_inert & ~np.isin(mentions.starts, list(layout.labels))))
    if document.speakers:
        names = int_array(sorted({*layout.labels, *_greeted(document, editor.clustering)}))
        editor.add(Mentions(names, names + 1, names), "person" * ("person" in (editor.clustering.types or ())))
        _gather(editor, _Conversation(document, layout, editor.clustering))


def _greeted(document: Document, clustering: Clustering) -> list[int]:
    """The name in "Hi Ben,", where the model saw no mention."""
    words, starts, seen = document.words, document.sentence_starts[:-1].tolist(), set(clustering.mentions.ends.tolist())
    return [
        start + 1
        for start in starts
        if words[start].lower() in english.GREETINGS and start + 2 not in seen and start + 2 < len(words)
        if words[start + 2] in ",!:" and words[start + 1].istitle() and english.is_first_name(words[start + 1].lower())
    ]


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
        quotations = find_quotations(layout.reading, document.offsets, document.sentence_of_tokens())
        self._is_quoted = quotations[DEPTH, mentions.starts].tolist()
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


def _gather(editor: Editor, conversation: _Conversation) -> None:
    """One entity for each participant."""
    labels, links = editor.clustering.labels.tolist(), editor.clustering.antecedents
    antecedents = [NONE] * len(labels) if links is None else links.tolist()
    ruled = list(map(conversation.participant, range(len(labels))))
    # What comes before a participant's name in its entity is the participant too: "our guest" ... "Dana Lee".
    first_ruled = {label: each for label, each in zip(labels[::-1], ruled[::-1], strict=True) if each[1]}
    entities: list[str | int] = []  # a participant, or a number for any other
    rules = []
    for mention, (label, (participant, rule)) in enumerate(zip(labels, ruled, strict=True)):
        entity: str | int = participant
        if rule is None:
            entity = label if antecedents[mention] == NONE else entities[antecedents[mention]]
            if antecedents[mention] == NONE and first_ruled.get(label, ("", None))[1] is _NAME:
                entity, rule = first_ruled[label][0], _DESCRIPTION
            if isinstance(entity, str) and not conversation.may_be(mention, entity):
                entity, rule = len(labels) + mention, None
        entities.append(entity)
        rules.append(rule or _NO_RULE)
    numbers = {entity: number for number, entity in enumerate(dict.fromkeys(entities))}
    moves = int_array([numbers[entity] for entity in entities])
    editor.move(moves, [rule.probability for rule in rules], [rule.reason for rule in rules])
