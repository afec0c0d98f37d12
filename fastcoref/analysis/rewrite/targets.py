"""The mentions of one text that are to get a name, and the phrases that may be written for each."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from fastcoref.analysis.entity_table import Entities
from fastcoref.analysis.rewrite import grammar, other_languages, speakers
from fastcoref.analysis.rewrite.candidates import Candidates, Rated, best_first
from fastcoref.analysis.rewrite.descriptions import find_descriptions, find_terms
from fastcoref.analysis.rewrite.names import pronoun_in
from fastcoref.analysis.rewrite.phrases import Phrase
from fastcoref.analysis.rewrite.risk import Asked, Risk
from fastcoref.text import english

_PHRASES_TRIED = 3


class Place(NamedTuple):
    entity: int
    mention: int  # among those of the entity
    member: int  # among all


class Targets:
    """A name must agree, and its probability reach the ``threshold``. With None, the entities are taken on trust."""

    def __init__(self, entities: Entities, replace: Collection[str], threshold: float | None) -> None:
        self.entities, self.replace, self.threshold = entities, replace, threshold
        self.laid_out = entities.participants if entities.participants and entities.participants.are_laid_out else None
        self._candidates: dict[int, Candidates] = {}
        # By first token:
        self.pronouns: dict[int, Place] = {}
        self.descriptions: dict[int, tuple[range, Place]] = {}
        for member in self._pronoun_members():
            self.pronouns.setdefault(entities.spans[member].start, self.place_of(member))
        for entity, members in enumerate(entities.members if "descriptions" in replace else ()):
            for mention, tokens in self._descriptions_of(entity) if len(members) > 1 else ():
                self.descriptions.setdefault(tokens[0], (tokens, Place(entity, mention, members[mention])))

    def _pronoun_members(self) -> list[int]:
        passage, spans = self.entities.passage, enumerate(self.entities.spans)
        if not passage.is_english:
            return [member for member, span in spans if other_languages.takes_name(passage, span)]
        has_speakers = "speakers" in self.replace or self.laid_out
        wanted = english.REPLACEABLE | speakers.PRONOUNS if has_speakers else english.REPLACEABLE
        return [
            member
            for member, span in spans
            if passage.keys[span[0]] in wanted and pronoun_in(passage, span) and grammar.stands_alone(passage, span[0])
        ]

    def _descriptions_of(self, entity: int) -> Iterator[tuple[int, range]]:
        entities, referent = self.entities, self.entities.referent(entity)
        if name := entities.given_names.get(entity):
            given = [row for row, member in enumerate(entities.members[entity]) if entities.is_given(member)]
            yield from find_terms(entities.passage, referent, given, name)
        if referent.ranked and referent.ranked[0].is_name:
            yield from find_descriptions(entities.passage, referent)

    def is_speaker(self, token: int) -> bool:
        return self.entities.passage.is_english and self.entities.passage.keys[token] in speakers.PRONOUNS

    @cached_property
    def edges(self) -> tuple[set[int], set[int]]:
        """Where the mentions that are no pronouns start, and where they end."""
        phrases = [span for span in self.entities.spans if not pronoun_in(self.entities.passage, span)]
        return {span.start for span in phrases}, {span.end for span in phrases}

    def asked(self) -> Asked:
        """The candidates for each third-person pronoun, description and member of a plural."""
        places = [place for token, place in self.pronouns.items() if not self.is_speaker(token)]
        places += [place for _, place in self.descriptions.values()]
        places += [self.place_of(member) for split in self.entities.splits.values() for member in split.members]
        owners = ((self.candidates_of(entity), mention) for entity, mention, _ in dict.fromkeys(places))
        return [(owner, each) for owner, mention in owners for each in owner.of(mention)]

    @cached_property
    def rated(self) -> dict[int, list[Rated]]:
        """By mention of the clustering, best first. They are rated all at once."""
        asked, found = self.asked(), defaultdict(list)
        for (owner, each), probability in zip(asked, Risk(self.entities).probabilities(asked), strict=True):
            found[owner.members[each.mention]].append(Rated(each, probability))
        return {mention: best_first(rated) if rated[1:] else rated for mention, rated in found.items()}

    def place_of(self, member: int) -> Place:
        entity = self.entities.labels.item(member)
        return Place(entity, bisect_left(self.entities.members[entity], member), member)

    def ranked(self, entity: int) -> list[Phrase]:
        return self.entities.referent(entity).ranked

    def candidates_of(self, entity: int) -> Candidates:
        if entity not in self._candidates:
            self._candidates[entity] = Candidates(self.entities, entity)
        return self._candidates[entity]

    def phrases_for(self, place: Place) -> list[Phrase]:
        """Those that may take a mention's place, best first."""
        is_given = place.entity in self.entities.given_names and self.entities.is_given(place.member)
        if not (ranked := self.ranked(place.entity)) or self.threshold is None or is_given:
            return ranked[:_PHRASES_TRIED]
        # A higher threshold only takes edits away, and never changes a name.
        rated = self.rated.get(place.member, [])
        is_sure = rated and rated[0].probability >= self.threshold
        return [each.candidate.phrase for each in rated if is_sure and each.probability >= self.threshold]
