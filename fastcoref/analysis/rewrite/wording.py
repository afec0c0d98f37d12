"""The words of a name as it is written out, with any pronouns in it replaced in their turn."""

import math
from contextlib import suppress

from fastcoref.analysis.rewrite import grammar, speakers
from fastcoref.analysis.rewrite.grammar import Name
from fastcoref.analysis.rewrite.phrases import Phrase
from fastcoref.analysis.rewrite.targets import Place, Targets
from fastcoref.text import english

Turn = tuple[str, str] | None  # speaker and addressee, where the layout has turns

_DEEPEST_NAME = 3  # "Tomas's aunt's dog"; it also bounds the work on a chain of names


class _Unsayable(Exception):
    """As when "her husband" is named after "his wife", who is named after him; or "our plan" is another speaker's."""


class Wording:
    def __init__(self, targets: Targets) -> None:
        self._targets, self._entities, self._passage = targets, targets.entities, targets.entities.passage
        self._laid_out = targets.laid_out
        self._names: dict[tuple[tuple[int, ...], Turn], Name | None] = {}

    def name(self, place: Place, token: int) -> Name | None:
        """What the mention's entity is called by whoever speaks at that token."""
        phrases, turn = self._targets.phrases_for(place), self._turn_at(token)
        key = tuple(map(id, phrases)), turn
        if key not in self._names:
            try:
                self._names[key] = self._build_name(place.entity, phrases, turn, ())
            except _Unsayable:
                self._names[key] = None
        return self._names[key]

    def names_of_members(self, place: Place, token: int) -> Name | None:
        """For a "they" that has members: "Marie and Pierre". The probability covers both names."""
        if not (split := self._entities.splits.get(place.entity)):
            return None
        chain = self._targets.candidates_of(place.entity).to_first.get(place.mention)
        members = math.prod(
            self._targets.rated[member][0].probability if member in self._targets.rated else 0
            for member in split.members
        )
        names = [self.name(self._targets.place_of(member), token) for member in split.members]
        if not chain or split.probability * math.exp(-chain.cost) * members < (self._targets.threshold or 0):
            return None
        texts = list(dict.fromkeys(name.text for name in names if name))
        return Name(english.listing(texts), True) if len(texts) == len(names) else None

    def trusted_speaker(self, place: Place) -> Name | None:
        """Its label, or else its proper name, as for one who is quoted. "We" has only a name that is given for it."""
        span = self._entities.spans[place.member]
        if self._passage.keys[span.start] in english.FIRST_PERSON_PLURAL:
            firm = self._entities.is_given(place.member) and self._entities.given_names.get(place.entity)
            return Name(firm, False) if firm and not self._passage.is_quoted(span.start) else None
        if (
            self._targets.threshold
            and self._targets.candidates_of(place.entity).weakest_link(place.mention) < self._targets.threshold
        ):
            return None
        participants, phrase = self._entities.participants, next(iter(self._targets.ranked(place.entity)), None)
        if given := self._entities.given_name(place.entity) or (participants and participants.names.get(place.entity)):
            return Name(given, False)
        if not (phrase and phrase.is_name) or phrase.is_plural:
            return None
        is_nameless = " ".join(phrase.keys) in english.NAMELESS
        return None if is_nameless else Name(self._passage.join(phrase.tokens, self._spellings(phrase)), False)

    def inflected(self, token: int, name: Name) -> str:
        is_owner = self._passage.keys[token] in (*english.POSSESSIVES, *speakers.POSSESSIVES)
        if self._passage.keys[token] == "her":
            (entity, mention, _), starts = self._targets.pronouns[token], self._targets.edges[0]
            spans = self._entities.referent(entity).mentions
            earlier = spans[max(mention - 1, 0)]
            is_owner = grammar.is_owner(self._passage, spans[mention], earlier, token in starts, token + 1 in starts)
        return grammar.possessive(name, self._passage.apostrophe) if is_owner else name.text

    def _turn_at(self, token: int) -> Turn:
        return self._laid_out.turn_at(token) if self._laid_out else None

    def _build_name(self, entity: int, phrases: list[Phrase], turn: Turn, outer: tuple[int, ...]) -> Name | None:
        """The first of the phrases whose own pronouns can be replaced, if need be without what follows its "of".

        ``outer`` are the entities that wait for it.
        """
        if entity in outer:
            raise _Unsayable
        if not phrases or len(outer) == _DEEPEST_NAME:
            return None
        if given := self._entities.given_name(entity):
            return Name(given, phrases[0].is_plural and entity in self._entities.given_names)
        if not self._passage.is_english:
            return Name(self._entities.written(phrases[0].tokens), False)
        for phrase in phrases:
            for length in (len(phrase.keys), *[phrase.keys.index("of") for key in phrase.keys[1:] if key == "of"][:1]):
                with suppress(_Unsayable):
                    return self._spell(phrase._replace(tokens=phrase.tokens[:length]), turn, (*outer, entity))
        raise _Unsayable

    def _spellings(self, phrase: Phrase) -> list[str]:
        spellings = [self._passage.words[token] for token in phrase.tokens]
        if not phrase.keeps_capital:
            is_shouted = len(spellings) > 1 and "".join(spellings).isupper()
            spellings = [each.lower() if is_shouted or not index else each for index, each in enumerate(spellings)]
        end = self._passage.ends[phrase.tokens[0]]
        is_article = spellings[0] in ("a", "an", "some") and self._passage.text[end : end + 1].isspace()
        if is_article and {*english.QUANTITIES, "of"}.isdisjoint(phrase.keys[1:2]):
            spellings[0] = "the"  # a second "a kite" would be another kite
        return spellings

    def _spell(self, phrase: Phrase, turn: Turn, outer: tuple[int, ...]) -> Name:
        tokens, spellings = phrase.tokens, self._spellings(phrase)
        for index, token in reversed(list(enumerate(tokens))):
            if self._passage.keys[token] in english.SPEAKER_PRONOUNS and not (
                spellings[index].isupper() and phrase.is_name
            ):
                spellings[index] = self._spell_for(token, turn) or spellings[index]
            elif place := self._targets.pronouns.get(token):
                if inner := self._build_name(place.entity, self._targets.phrases_for(place), turn, outer):
                    spellings[index] = self.inflected(token, inner)
            elif (
                token in self._targets.descriptions and self._targets.descriptions[token][0][-1] < tokens[-1]
            ):  # "the firm's chief"
                described, place = self._targets.descriptions[token]
                if inner := self._build_name(place.entity, self._targets.phrases_for(place), turn, outer):
                    spellings[index : index + len(described)] = [inner.text, *[""] * (len(described) - 1)]
        return Name(self._passage.join(tokens, spellings), phrase.is_plural)

    def _spell_for(self, token: int, turn: Turn) -> str | None:
        """The "my" of "my sister" as a name, if it needs one: in another's turn it would mean another's sister."""
        person, own = int(self._passage.keys[token] in english.SECOND_PERSON), self._turn_at(token)
        is_foreign = own is not None and turn is not None and own[person] != turn[person]
        place = self._targets.pronouns.get(token) if is_foreign or "speakers" in self._targets.replace else None
        if place and (name := self.trusted_speaker(place)):
            return self.inflected(token, name)
        if is_foreign:
            raise _Unsayable
        return None
