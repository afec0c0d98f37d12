"""The quotations and characters that users hold."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastcoref.analysis.cast import body_of, find_cast
from fastcoref.analysis.entities import Cluster, MentionTable
from fastcoref.core.clustering import NONE, int_array
from fastcoref.core.dialogue import Dialogue
from fastcoref.core.facts import Grade, find
from fastcoref.stored import Stored

_SHOWN_IN_REPR = 60  # characters


@dataclass(frozen=True, repr=False)
class Quotation(Stored):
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
class Character(Stored):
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
    """A text's quotations and characters. The clusters that ``clusters`` lacks, having one mention, are made here."""

    def __init__(self, table: MentionTable, dialogue: Dialogue | None, clusters: Sequence[Cluster]) -> None:
        self._table, entities = table, table.entities
        self._clusters = {cluster[0]._entity: cluster for cluster in clusters}
        dialogue, body = dialogue or entities.late_dialogue, body_of(table.text, table.offsets)
        self.quotations = self._quotations(dialogue, body) if dialogue else []
        spoken = defaultdict(list)
        for quotation in self.quotations:
            spoken[id(quotation.speaker)].append(quotation)
        speakers = int_array([one.speaker[0]._entity for one in self.quotations if one.speaker])
        found = []
        for part in dialogue.cast if dialogue and dialogue.cast is not None else find_cast(entities, body, speakers):
            cluster = self._cluster(part.mention)
            assert cluster is not None
            name = entities.given_names.get(cluster[0]._entity) or part.name or cluster.name
            lines = tuple(spoken[id(cluster)])
            found.append(Character(name, part.aliases, part.pronouns, cluster, lines, part.is_narrator))
        self.characters = sorted(found, key=lambda one: (-len(one.cluster), one.cluster[0].start))

    def _quotations(self, dialogue: Dialogue, body: range) -> list[Quotation]:
        table, rows = self._table, (dialogue.spans[:, 0] >= body.start) & (dialogue.spans[:, 0] < body.stop)
        starts, ends = table.offsets[dialogue.spans[rows, 0], 0], table.offsets[dialogue.spans[rows, 1] - 1, 1]
        speakers, addressees = (
            find(np.pad(spans[rows], ((0, 0), (0, 1)), constant_values=Grade.EXACT), table.clustering.mentions)
            for spans in (dialogue.speakers, dialogue.addressees)
        )
        columns = (column.tolist() for column in (starts, ends, speakers, dialogue.probabilities[rows], addressees))
        return [
            Quotation(start, end, table.text[start:end], self._cluster(speaker), probability, self._cluster(addressee))
            for start, end, speaker, probability, addressee in zip(*columns, strict=True)
        ]

    def _cluster(self, mention: int) -> Cluster | None:
        if mention == NONE:
            return None
        label = self._table.clustering.labels.item(mention)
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
