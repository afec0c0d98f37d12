"""The quotations and characters that users hold."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastcoref.analysis.entities import Cluster, MentionTable
from fastcoref.books.story import Story
from fastcoref.core.clustering import NONE

_SHOWN_IN_REPR = 60  # characters


@dataclass(frozen=True, repr=False)
class Quotation:
    """What someone says: ``result.text[start:end]``, marks included."""

    start: int
    end: int
    text: str
    speaker: Cluster | None
    probability: float  # that the speaker is right; or, for None, that the text around it does not mention them
    addressee: Cluster | None

    def __repr__(self) -> str:
        shown = self.text if len(self.text) <= _SHOWN_IN_REPR else self.text[: _SHOWN_IN_REPR - 1] + "…"
        return f"<Quotation {shown!r} by {self.speaker.name if self.speaker else None!r}>"


@dataclass(frozen=True, repr=False)
class Character:
    """One person in a text."""

    name: str
    aliases: tuple[str, ...]  # every name that the text gives them, commonest first
    pronouns: tuple[str, ...]  # ("she", "her"), ("he", "him"), or () where the text does not tell
    cluster: Cluster
    quotations: tuple[Quotation, ...]
    is_narrator: bool

    def __repr__(self) -> str:
        return f"<Character {self.name!r}: {len(self.cluster):,} mentions, {len(self.quotations):,} quotations>"

    def to_dict(self) -> dict[str, Any]:
        """A row of a table: mentions and quotations are counted."""
        return {
            "name": self.name,
            "aliases": list(self.aliases),
            "pronouns": list(self.pronouns),
            "mentions": len(self.cluster),
            "quotations": len(self.quotations),
            "narrator": self.is_narrator,
        }


class Cast:
    """A story in characters and clusters. Those that ``clusters`` lacks, having one mention, are made here."""

    def __init__(self, table: MentionTable, story: Story, clusters: Sequence[Cluster]) -> None:
        self._table = table
        self._labels = table.clustering.labels
        self._clusters = {int(self._labels[cluster[0]._index]): cluster for cluster in clusters}
        starts, ends = table.offsets[story.starts, 0].tolist(), table.offsets[story.ends - 1, 1].tolist()
        columns = (story.speakers.tolist(), story.probabilities.tolist(), story.addressees.tolist())
        self.quotations = [
            Quotation(start, end, table.text[start:end], self._cluster(speaker), probability, self._cluster(addressee))
            for start, end, speaker, probability, addressee in zip(starts, ends, *columns, strict=True)
        ]
        spoken = defaultdict(list)
        for quotation in self.quotations:
            spoken[id(quotation.speaker)].append(quotation)
        found: dict[int, Character] = {}
        for member in sorted(story.cast, key=lambda member: not member.name):
            cluster = self._cluster(member.mention)
            assert cluster is not None
            name, lines = member.name or cluster.name, tuple(spoken[id(cluster)])
            found.setdefault(
                id(cluster), Character(name, member.aliases, member.pronouns, cluster, lines, member.is_narrator)
            )
        self.characters = sorted(found.values(), key=lambda one: (-len(one.cluster), one.cluster[0].start))

    def _cluster(self, mention: int) -> Cluster | None:
        if mention == NONE:
            return None
        label = int(self._labels[mention])
        if label not in self._clusters:
            self._clusters[label] = Cluster(self._table.mentions(np.array([mention])))
        return self._clusters[label]

    def details(self) -> dict[str, Any]:
        """For a JSON record. A character is given by name and by their place in "characters", since names repeat."""
        places = {id(character.cluster): place for place, character in enumerate(self.characters)}

        def person(role: str, cluster: Cluster | None) -> dict[str, Any]:
            place = places.get(id(cluster))
            name = self.characters[place].name if place is not None else cluster.name if cluster else None
            return {role: name, f"{role}_index": place}

        quotations = [
            {"start": one.start, "end": one.end, "text": one.text, **person("speaker", one.speaker)}
            | {"probability": one.probability, **person("addressee", one.addressee)}
            for one in self.quotations
        ]
        return {"characters": [character.to_dict() for character in self.characters], "quotations": quotations}
