"""Who speaks where, and which entity each speaker is."""

from collections import Counter, defaultdict
from functools import cached_property

import numpy as np

from fastcoref.core.clustering import Clustering
from fastcoref.core.document import Document
from fastcoref.text import english


class Participants:
    """The speakers of a document that has some, from its layout or from its file."""

    def __init__(self, document: Document, clustering: Clustering) -> None:
        self._document, self._clustering = document, clustering
        self.are_laid_out = document.layout is not None
        self._sentences: list[int] = document.sentence_of_tokens().tolist()

    def turn_at(self, token: int) -> tuple[str, str]:
        """The speaker and the addressee there, "" where unknown."""
        sentence, addressees = self._sentences[token], self._document.addressees
        return (self._document.speakers or [])[sentence], addressees[sentence] if addressees else ""

    @cached_property
    def names(self) -> dict[int, str]:
        """By entity. "Q" and "Me" are labels, but cannot stand in a sentence."""
        labels = self._document.layout.labels if self._document.layout else {}
        mentions, words = self._clustering.mentions, self._document.words
        votes: defaultdict[str, Counter[int]] = defaultdict(Counter)
        called: dict[int, str] = {}
        single = np.flatnonzero(mentions.ends - mentions.starts == 1)
        for token, entity in zip(
            mentions.starts[single].tolist(), self._clustering.labels[single].tolist(), strict=True
        ):
            word, (speaker, addressee) = words[token].lower(), self.turn_at(token)
            if token in labels:
                votes[labels[token]][entity] += len(words)  # an "I" may be quoted, but a label is sure
            elif word in english.FIRST_PERSON:
                votes[speaker][entity] += 1
            elif word in english.SECOND_PERSON and self.are_laid_out:
                votes[addressee][entity] += 1
            elif words[token].istitle() and word not in english.PRONOUNS:
                called.setdefault(entity, words[token])
        by_weight = sorted(((*each.most_common(1)[0], name) for name, each in votes.items()), key=lambda row: row[1])
        return {
            entity: called.get(entity, name) if "@" in name else name  # "Raj" is better than raj@example.com
            for entity, _, name in by_weight
            if any(map(str.isalpha, name)) and name.lower() not in english.NAMELESS
        }
