"""Deciding, for each pronoun or description of a text, what takes its place."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from fastcoref.analysis.entity_table import Entities
from fastcoref.analysis.rewrite import grammar, speakers
from fastcoref.analysis.rewrite.candidates import Candidate, Candidates
from fastcoref.analysis.rewrite.descriptions import find_descriptions
from fastcoref.analysis.rewrite.grammar import Name
from fastcoref.analysis.rewrite.names import pronoun_in
from fastcoref.analysis.rewrite.phrases import Phrase
from fastcoref.analysis.rewrite.speakers import Change
from fastcoref.core.errors import UsageError
from fastcoref.core.numbers import as_float, brief
from fastcoref.stored import Stored
from fastcoref.text import english

KINDS = ("pronouns", "descriptions", "speakers")  # of what can be replaced

Turn = tuple[str, str] | None  # speaker and addressee, where the layout has turns

_DEEPEST_NAME = 3  # "Tomas's aunt's dog"; it also bounds the work on a chain of names
_PHRASES_TRIED = 3


@dataclass(frozen=True)
class Edit(Stored):
    """One change: ``text[start:end]``, which is ``old``, became ``resolved[new_start:new_end]``, which is ``new``."""

    start: int
    end: int
    new_start: int
    new_end: int
    old: str
    new: str


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    pieces, position = [], 0
    for edit in edits:
        pieces += [text[position : edit.start], edit.new]
        position = edit.end
    return "".join([*pieces, text[position:]])


def moved(edits: Sequence[Edit], start: int) -> list[Edit]:
    """Those of a part of a text, with offsets that count from its start."""
    new = start + (edits[0].new_start - edits[0].start if edits else 0)
    return [Edit(e.start - start, e.end - start, e.new_start - new, e.new_end - new, e.old, e.new) for e in edits]


def kinds_to_replace(replace: object) -> tuple[str, ...]:
    """A user's choice, checked and in one order. A string lists them with commas, as the command line does."""
    chosen = [kind.strip() for kind in replace.split(",")] if isinstance(replace, str) else replace
    listed = list(chosen) if isinstance(chosen, Iterable) else [chosen]
    if unknown := [kind for kind in listed if kind not in KINDS]:
        raise UsageError(f"replace takes any of {', '.join(KINDS)}; not {unknown[0]!r}")
    return tuple(kind for kind in KINDS if kind in listed)


def check_level(min_probability: object) -> None:
    if min_probability is not None and not 0 <= as_float(min_probability) <= 1:
        raise UsageError(f"min_probability must be a number from 0 to 1, or None, not {brief(min_probability)}")


class _Unsayable(Exception):
    """As when "her husband" is named after "his wife", who is named after him; or "our plan" is another speaker's."""


class _Place(NamedTuple):
    entity: int
    mention: int  # among those of the entity


class Editor:
    """The mentions of one text that ``replace`` asks for, and the names of its entities.

    A name must agree, and its probability reach the ``threshold``. With None, the entities are taken on trust.
    """

    def __init__(self, entities: Entities, replace: Collection[str], threshold: float | None) -> None:
        self._entities, self._passage, self._replace, self._threshold = entities, entities.passage, replace, threshold
        self._laid_out = entities.participants if entities.participants and entities.participants.are_laid_out else None
        self._candidates: dict[int, Candidates] = {}
        self._names: dict[tuple[tuple[int, ...], Turn], Name | None] = {}
        # By first token:
        self._pronouns: dict[int, _Place] = {}
        self._descriptions: dict[int, tuple[range, _Place]] = {}
        passage, spans = self._passage, entities.spans
        wanted = (
            english.REPLACEABLE | speakers.PRONOUNS if "speakers" in replace or self._laid_out else english.REPLACEABLE
        )
        for entity, members in enumerate(entities.members):
            for mention, member in enumerate(members):
                token = spans[member][0]
                is_wanted = passage.keys[token] in wanted and token not in self._pronouns
                if is_wanted and pronoun_in(passage, spans[member]) and grammar.stands_alone(passage, token):
                    self._pronouns[token] = _Place(entity, mention)
            if (
                "descriptions" in replace
                and len(members) > 1
                and any(best.is_name for best in self._ranked(entity)[:1])
            ):
                for mention, tokens in find_descriptions(passage, entities.referent(entity)):
                    self._descriptions.setdefault(tokens[0], (tokens, _Place(entity, mention)))

    @cached_property
    def _edges(self) -> tuple[set[int], set[int]]:
        """Where the mentions that are no pronouns start, and where they end."""
        phrases = [span for span in self._entities.spans if not pronoun_in(self._passage, span)]
        return {span.start for span in phrases}, {span.end for span in phrases}

    def candidates(self) -> Iterator[tuple[int, bool, list[Candidate]]]:
        """For each third-person pronoun and description: its number, whether it is a pronoun, and its names."""
        pronouns = [
            place for token, place in self._pronouns.items() if self._passage.keys[token] in english.REPLACEABLE
        ]
        for is_pronoun, places in ((True, pronouns), (False, [place for _, place in self._descriptions.values()])):
            for entity, mention in places:
                yield self._entities.members[entity][mention], is_pronoun, self._candidates_of(entity).ranked(mention)

    def edits(self, keep_pronouns: bool) -> list[Edit]:
        """All that is written passes here, and is made fit for the text's markup."""
        passage, markup, text, shift, position = self._passage, self._passage.markup, self._passage.source, 0, 0
        groups = filter(None, self._groups(keep_pronouns))
        fit = (group for group in groups if not any(markup.is_label(passage.starts[first]) for first, *_ in group))
        edits = []
        for first, last, new in sorted(change for group in fit for change in group):
            start, end = passage.starts[first], passage.ends[last]
            if keep_pronouns:
                new = f"{text[start:end]} {markup.note(new, end)}"
            else:  # the stop of "Acme Inc." also ends a sentence
                new = markup.written(new.removesuffix("." * passage.text.startswith(".", end)), start, end)
            if start >= position and new != text[start:end]:
                edits.append(Edit(start, end, start + shift, start + shift + len(new), text[start:end], new))
                shift, position = shift + len(new) - (end - start), end
        return edits

    def _groups(self, keep: bool) -> Iterator[list[Change]]:
        """The changes for each mention, in plain words. With ``keep`` they are the names that follow."""
        for token, place in self._pronouns.items():
            if self._passage.keys[token] in speakers.PRONOUNS:
                if "speakers" in self._replace:
                    yield self._for_speaker(token, place, keep)
            elif "pronouns" in self._replace:
                yield self._for_pronoun(token, place, keep)
        for tokens, place in self._descriptions.values():
            yield self._for_description(tokens, place, keep)

    def _for_pronoun(self, token: int, place: _Place, keep: bool) -> list[Change]:
        passage, name = self._passage, self._name(place, token)
        if name is None or self._is_introduction(token, place.entity):
            return []
        last = grammar.last_token(passage, token)
        if keep or not grammar.admits_name(passage, token, name):
            return [(token, last, name.text)] * keep
        new, verb = self._inflected(token, name), last > token and grammar.spelled_out(passage, last, name)
        return [(token, last if verb else token, grammar.in_case_of(passage, token, f"{new} {verb}" if verb else new))]

    def _for_speaker(self, token: int, place: _Place, keep: bool) -> list[Change]:
        if not (name := self._trusted_speaker(place)):
            return []
        span, reflexive = (
            self._entities.referent(place.entity).mentions[place.mention],
            self._entities.reflexive(place.entity),
        )
        changes = speakers.changes(self._passage, span, name, reflexive, token + 1 in self._edges[1])
        return [(token, grammar.last_token(self._passage, token), name.text)] if keep and changes else changes

    def _for_description(self, tokens: range, place: _Place, keep: bool) -> list[Change]:
        passage, first, last = self._passage, tokens[0], tokens[-1]
        if not (name := self._name(place, first)):
            return []
        mark = passage.after(last, 1)[0]
        if keep:
            return [(first, last + (mark == "'s"), name.text)]
        if passage.has_markup(passage.starts[first], passage.ends[last]):  # half of a link or a tag would be lost
            return []
        is_owner = mark == "'" and passage.keys[last].endswith("s")
        new = grammar.possessive(name, passage.apostrophe) if is_owner else name.text
        return [(first, last + is_owner, grammar.in_case_of(passage, first, new))]

    def _inflected(self, token: int, name: Name) -> str:
        is_owner = self._passage.keys[token] in (*english.POSSESSIVES, *speakers.POSSESSIVES)
        if self._passage.keys[token] == "her":
            (entity, mention), starts = self._pronouns[token], self._edges[0]
            spans = self._entities.referent(entity).mentions
            earlier = spans[max(mention - 1, 0)]
            is_owner = grammar.is_owner(self._passage, spans[mention], earlier, token in starts, token + 1 in starts)
        return grammar.possessive(name, self._passage.apostrophe) if is_owner else name.text

    def _is_introduction(self, token: int, entity: int) -> bool:
        """True in "She is Anna", which must not become "Anna is Anna"."""
        name = self._ranked(entity)[0].keys
        verb, *rest = self._passage.after(token, len(name) + 2)
        return verb in english.COPULAS and tuple(rest[:-1]) == name and rest[-1] != "'s"

    def _ranked(self, entity: int) -> list[Phrase]:
        return self._entities.referent(entity).ranked

    def _candidates_of(self, entity: int) -> Candidates:
        if entity not in self._candidates:
            self._candidates[entity] = Candidates(self._entities, entity)
        return self._candidates[entity]

    def _phrases_for(self, place: _Place) -> list[Phrase]:
        """Those that may take a mention's place, best first."""
        if not (ranked := self._ranked(place.entity)) or self._threshold is None:
            return ranked[:_PHRASES_TRIED]
        return self._candidates_of(place.entity).best(place.mention, self._threshold)

    def _turn_at(self, token: int) -> Turn:
        return self._laid_out.turn_at(token) if self._laid_out else None

    def _name(self, place: _Place, token: int) -> Name | None:
        """What the mention's entity is called by whoever speaks at that token."""
        phrases, turn = self._phrases_for(place), self._turn_at(token)
        key = tuple(map(id, phrases)), turn
        if key not in self._names:
            try:
                self._names[key] = self._build_name(place.entity, phrases, turn, ())
            except _Unsayable:
                self._names[key] = None
        return self._names[key]

    def _trusted_speaker(self, place: _Place) -> Name | None:
        """Its label, or else its proper name, as for one who is quoted."""
        if self._threshold and self._candidates_of(place.entity).weakest_link(place.mention) < self._threshold:
            return None
        participants, phrase = self._entities.participants, next(iter(self._ranked(place.entity)), None)
        if given := self._entities.given_name(place.entity) or (participants and participants.names.get(place.entity)):
            return Name(given, False)
        if not (phrase and phrase.is_name) or phrase.is_plural or phrase.keys[0] in english.GREETINGS:
            return None
        is_nameless = " ".join(phrase.keys) in english.NAMELESS
        return None if is_nameless else Name(self._passage.join(phrase.tokens, self._spellings(phrase)), False)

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
            elif place := self._pronouns.get(token):
                if inner := self._build_name(place.entity, self._phrases_for(place), turn, outer):
                    spellings[index] = self._inflected(token, inner)
            elif token in self._descriptions and self._descriptions[token][0][-1] < tokens[-1]:  # "the firm's chief"
                described, place = self._descriptions[token]
                if inner := self._build_name(place.entity, self._phrases_for(place), turn, outer):
                    spellings[index : index + len(described)] = [inner.text, *[""] * (len(described) - 1)]
        return Name(self._passage.join(tokens, spellings), phrase.is_plural)

    def _spell_for(self, token: int, turn: Turn) -> str | None:
        """The "my" of "my sister" as a name, if it needs one: in another's turn it would mean another's sister."""
        person, own = int(self._passage.keys[token] in english.SECOND_PERSON), self._turn_at(token)
        is_foreign = own is not None and turn is not None and own[person] != turn[person]
        place = self._pronouns.get(token) if is_foreign or "speakers" in self._replace else None
        if place and (name := self._trusted_speaker(place)):
            return self._inflected(token, name)
        if is_foreign:
            raise _Unsayable
        return None
