"""Deciding, for each pronoun or description of a text, what takes its place."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from fastcoref.analysis.participants import Participants
from fastcoref.analysis.rewrite import grammar, speakers
from fastcoref.analysis.rewrite.chains import Links
from fastcoref.analysis.rewrite.descriptions import find_descriptions
from fastcoref.analysis.rewrite.grammar import Name, Pronoun
from fastcoref.analysis.rewrite.names import Referent, join
from fastcoref.analysis.rewrite.offers import Offer, Offers
from fastcoref.analysis.rewrite.passage import Passage, Word
from fastcoref.analysis.rewrite.phrases import Phrase, Span
from fastcoref.analysis.rewrite.speakers import Change
from fastcoref.core.clustering import Clustering
from fastcoref.core.errors import UsageError
from fastcoref.core.numbers import as_float, brief
from fastcoref.stored import Stored
from fastcoref.text import english

KINDS = ("pronouns", "descriptions", "speakers")  # of what can be replaced

Voice = tuple[str, str] | None  # speaker and addressee, where the layout has turns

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


def _without_italics(text: str, span: Span) -> Span:
    """Plain text writes them as _she_. The underscores stay where they are."""
    start, end, *_ = span
    if end - start > 2 and text[start] == "_" == text[end - 1]:
        return span._replace(start=start + 1, end=end - 1)
    return span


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

    With a model's ``clustering``, whose clusters are the ``entities``, a name must agree and reach the ``level``.
    Without one, the entities are taken on trust.
    """

    def __init__(
        self,
        passage: Passage,
        entities: Sequence[Sequence[Span]],
        replace: Collection[str] = ("pronouns",),
        turns: Participants | None = None,
        clustering: Clustering | None = None,
        level: float = 0.0,
    ) -> None:
        self._passage, self._replace, self._turns = passage, replace, turns
        self._clustering, self._level = clustering, level
        self._links = Links(clustering) if clustering else None
        self._given_names = clustering.given_names() if clustering else {}
        self._laid_out = turns if turns and turns.are_laid_out else None
        self._entities = entities
        if "_" in passage.text:
            self._entities = [[_without_italics(passage.text, span) for span in mentions] for mentions in entities]
        self._referents: dict[int, Referent] = {}
        self._offers: dict[int, Offers] = {}
        self._names: dict[tuple[tuple[int, ...], Voice], Name | None] = {}
        self._reflexives: dict[int, str] = {}
        # By start:
        self._pronouns: dict[int, tuple[Pronoun, _Place]] = {}
        self._descriptions: dict[int, tuple[list[Word], _Place]] = {}
        self._pronoun_spans: set[Span] = set()
        wanted = (
            english.REPLACEABLE | speakers.PRONOUNS if "speakers" in replace or self._laid_out else english.REPLACEABLE
        )
        for entity, mention, pronoun in grammar.find_pronouns(passage, self._entities, wanted):
            self._pronoun_spans.add(self._entities[entity][mention])
            self._pronouns.setdefault(pronoun.word.start, (pronoun, _Place(entity, mention)))
        for entity, mentions in enumerate(self._entities if "descriptions" in replace else ()):
            if len(mentions) > 1:
                self._add_descriptions(entity)

    @cached_property
    def _edges(self) -> tuple[set[int], set[int]]:
        """Where the mentions that are no pronouns start, and where they end."""
        phrases = set(chain.from_iterable(self._entities)) - self._pronoun_spans
        return {span[0] for span in phrases}, {span[1] for span in phrases}

    def _add_descriptions(self, entity: int) -> None:
        phrases = self._referent(entity).ranked
        if phrases and phrases[0].is_name:
            for mention, words in find_descriptions(self._passage, self._entities[entity], phrases[0]):
                self._descriptions.setdefault(words[0].start, (words, _Place(entity, mention)))

    def offers(self) -> Iterator[tuple[int, bool, list[Offer]]]:
        """For each third-person pronoun and description: its number, whether it is a pronoun, and its names."""
        pronouns = [place for pronoun, place in self._pronouns.values() if pronoun.word.key in english.REPLACEABLE]
        for is_pronoun, places in ((True, pronouns), (False, [place for _, place in self._descriptions.values()])):
            for entity, mention in places:
                offers = self._offers_of(entity)
                yield offers.members[mention], is_pronoun, offers.ranked(mention)

    def edits(self, keep_pronouns: bool) -> list[Edit]:
        text, shift, position = self._passage.source, 0, 0
        edits = []
        for start, end, new in sorted(self._changes(keep_pronouns)):
            if start >= position and new != text[start:end]:
                edits.append(Edit(start, end, start + shift, start + shift + len(new), text[start:end], new))
                shift, position = shift + len(new) - (end - start), end
        return edits

    def _changes(self, keep: bool) -> Iterator[Change]:
        """All that is written passes here, and is made fit for the text's markup."""
        source, markup = self._passage.source, self._passage.markup
        for group in filter(None, map(list, self._groups(keep))):
            if not any(markup.is_label(change.start) for change in group):
                for start, end, new in group:
                    written = (
                        f"{source[start:end]} {markup.note(new, end)}" if keep else markup.written(new, start, end)
                    )
                    yield Change(start, end, written)

    def _groups(self, keep: bool) -> Iterator[Iterator[Change]]:
        """The changes for each mention, in plain words. With ``keep`` they are the names that follow."""
        for pronoun, place in self._pronouns.values():
            if pronoun.word.key in speakers.PRONOUNS:
                if "speakers" in self._replace:
                    yield self._for_speaker(pronoun, place, keep)
            elif "pronouns" in self._replace:
                yield self._for_pronoun(pronoun, place, keep)
        for words, place in self._descriptions.values():
            yield self._for_description(words, place, keep)

    def _for_pronoun(self, pronoun: Pronoun, place: _Place, keep: bool) -> Iterator[Change]:
        word = pronoun.word
        name = self._name(place, word.start)
        if name is None or self._is_introduction(pronoun, place.entity, name):
            return
        if keep:
            yield Change(word.start, pronoun.end, name.text)
        elif grammar.admits_name(self._passage, pronoun, name):
            end, new = word.end, self._inflected(word, name)
            if pronoun.clitic and (verb := grammar.spelled_out(self._passage, pronoun.clitic, name)):
                end, new = pronoun.end, f"{new} {verb}"
            yield self._replacement(word, end, new)

    def _for_speaker(self, pronoun: Pronoun, place: _Place, keep: bool) -> Iterator[Change]:
        if name := self._trusted_speaker(place):
            word = pronoun.word
            reflexive = self._reflexive(place.entity) if word.key in english.REFLEXIVES else ""
            changes = speakers.changes(self._passage, pronoun, name, reflexive, word.end in self._edges[1])
            yield from [Change(word.start, pronoun.end, name.text)] if keep and changes else changes

    def _for_description(self, words: list[Word], place: _Place, keep: bool) -> Iterator[Change]:
        start, end = words[0].start, words[-1].end
        if not (name := self._name(place, start)):
            return
        if keep:
            mark = self._passage.words(end, end + 2, 1)
            yield Change(start, mark[0].end if mark and mark[0].key == "'s" else end, name.text)
        elif not self._passage.has_markup(start, end):  # half of a link or a tag would be lost
            if words[-1].key.endswith("s") and self._passage.text.startswith(("' ", "’ "), end):
                yield self._replacement(words[0], end + 1, grammar.possessive(name, self._passage.apostrophe))
            else:
                yield self._replacement(words[0], end, name.text)

    def _replacement(self, first: Word, end: int, new: str) -> Change:
        if self._passage.text.startswith(".", end):
            new = new.removesuffix(".")  # "Acme Inc." at the end of a sentence
        return Change(first.start, end, grammar.in_case_of(self._passage, first, new))

    def _inflected(self, word: Word, name: Name) -> str:
        is_owner = word.key in english.POSSESSIVES
        if word.key == "her":
            entity, mention = self._pronouns[word.start][1]
            opens, precedes = word.start in self._edges[0], word.end + 1 in self._edges[0]
            spans = self._entities[entity][max(mention - 1, 0) : mention + 1]
            is_owner = grammar.is_owner(self._passage, word, spans, opens, precedes)
        return grammar.possessive(name, self._passage.apostrophe) if is_owner else name.text

    def _is_introduction(self, pronoun: Pronoun, entity: int, spelt: Name) -> bool:
        """True in "She is Anna", which must not become "Anna is Anna"."""
        if pronoun.word.key not in english.SUBJECTS:
            return False
        phrases = self._referent(entity).ranked
        name = phrases[0].keys if phrases else tuple(spelt.text.lower().split())
        verb, *rest = self._passage.after(pronoun.word.end, len(name) + 2)
        return verb in english.COPULAS and tuple(rest[:-1]) == name and rest[-1] != "'s"

    def _referent(self, entity: int) -> Referent:
        if entity not in self._referents:
            self._referents[entity] = Referent(self._passage, self._entities[entity])
        return self._referents[entity]

    def _offers_of(self, entity: int) -> Offers:
        assert self._clustering is not None and self._links is not None
        if entity not in self._offers:
            self._offers[entity] = Offers(self._referent(entity), self._clustering, *self._links.of(entity))
        return self._offers[entity]

    def _phrases_for(self, place: _Place) -> list[Phrase]:
        """Those that may take a mention's place, best first."""
        ranked = self._referent(place.entity).ranked
        if self._clustering is None or not ranked:
            return ranked[:_PHRASES_TRIED]
        return self._offers_of(place.entity).best(place.mention, self._level)

    def _voice_at(self, position: int) -> Voice:
        return self._laid_out.voice_at(position) if self._laid_out else None

    def _name(self, place: _Place, position: int) -> Name | None:
        """What the mention's entity is called by whoever speaks at that position."""
        phrases, voice = self._phrases_for(place), self._voice_at(position)
        key = tuple(map(id, phrases)), voice
        if key not in self._names:
            try:
                self._names[key] = self._build_name(place.entity, phrases, voice, ())
            except _Unsayable:
                self._names[key] = None
        return self._names[key]

    def _trusted_speaker(self, place: _Place) -> Name | None:
        if self._level and self._offers_of(place.entity).weakest_link(place.mention) < self._level:
            return None
        return self._speaker_name(place.entity)

    def _speaker_name(self, entity: int) -> Name | None:
        """Its label, or else its proper name, as for one who is quoted."""
        if entity in self._given_names:
            return Name(self._given_names[entity], False)
        if self._turns and entity in self._turns.names:
            return Name(self._turns.names[entity], False)
        phrase = next(iter(self._referent(entity).ranked), None)
        if phrase is None or not phrase.is_name or phrase.is_plural or phrase.keys[0] in english.GREETINGS:
            return None
        if " ".join(phrase.keys) in english.NAMELESS:
            return None
        return Name(join(self._passage, phrase.words, self._spellings(phrase)), False)

    def _reflexive(self, entity: int) -> str:
        if entity not in self._reflexives:
            words = {
                self._passage.text[start : min(end, start + 5)].lower() for start, end, *_ in self._entities[entity]
            }
            fits = [form for form, own in english.REFLEXIVE_OF.items() if words & own]
            self._reflexives[entity] = fits[0] if len(fits) == 1 else "themself"
        return self._reflexives[entity]

    def _build_name(self, entity: int, phrases: list[Phrase], voice: Voice, outer: tuple[int, ...]) -> Name | None:
        """The first of the phrases whose own pronouns can be replaced. ``outer`` are the entities that wait for it."""
        if entity in outer:
            raise _Unsayable
        if not phrases or len(outer) == _DEEPEST_NAME:
            return None
        if entity in self._given_names:
            return Name(self._given_names[entity], phrases[0].is_plural)
        if self._laid_out and entity in self._laid_out.names and phrases[0] is self._referent(entity).ranked[0]:
            return self._speaker_name(entity)
        for phrase in phrases:
            try:
                return self._spell(self._without_own_pronoun(phrase, entity), voice, (*outer, entity))
            except _Unsayable:
                continue
        raise _Unsayable

    def _inner_name(self, place: _Place, voice: Voice, outer: tuple[int, ...]) -> Name | None:
        return self._build_name(place.entity, self._phrases_for(place), voice, outer)

    def _without_own_pronoun(self, phrase: Phrase, entity: int) -> Phrase:
        """Make "the master" of "the master of his fate": a name cannot hold itself."""
        for index, word in enumerate(phrase.words):
            if (
                word.start in self._pronouns
                and self._pronouns[word.start][1].entity == entity
                and word.key in english.REPLACEABLE
                and "of" in phrase.keys[1:index]
            ):
                end = phrase.keys.index("of", 1)
                return phrase._replace(words=phrase.words[:end], keys=phrase.keys[:end])
        return phrase

    def _spellings(self, phrase: Phrase) -> list[str]:
        words, keys = phrase.words, phrase.keys
        spellings = [word.text for word in words]
        if not phrase.keeps_capital:
            is_shouted = len(words) > 1 and "".join(spellings).isupper()
            spellings = [each.lower() if is_shouted or not index else each for index, each in enumerate(spellings)]
        is_article = keys[0] in ("a", "an", "some") and self._passage.text[words[0].end : words[0].end + 1].isspace()
        if is_article and spellings[0].islower() and english.AMOUNTS.isdisjoint(keys[1:2]):
            spellings[0] = "the"  # a second "a kite" would be another kite
        return spellings

    def _spell(self, phrase: Phrase, voice: Voice, outer: tuple[int, ...]) -> Name:
        words, spellings = list(phrase.words), self._spellings(phrase)
        for index, word in reversed(list(enumerate(words))):
            if word.key in english.SPEAKER_PRONOUNS and not (word.text.isupper() and phrase.is_name):
                spellings[index] = self._spell_for(word, voice) or spellings[index]
            elif word.start in self._pronouns:
                if inner := self._inner_name(self._pronouns[word.start][1], voice, outer):
                    spellings[index] = self._inflected(word, inner)
            elif word.start in self._descriptions:  # "the company's chief"
                described, own = self._descriptions[word.start]
                if len(described) < len(words) - index and (inner := self._inner_name(own, voice, outer)):
                    place = slice(index, index + len(described))
                    words[place], spellings[place] = [word._replace(end=described[-1].end)], [inner.text]
        return Name(join(self._passage, words, spellings), phrase.is_plural)

    def _spell_for(self, word: Word, voice: Voice) -> str | None:
        """The "my" of "my sister" as a name, if it needs one: in another's turn it would mean another's sister."""
        person = int(word.key in english.SECOND_PERSON)
        own = self._voice_at(word.start)
        is_foreign = own is not None and voice is not None and own[person] != voice[person]
        if not (is_foreign or "speakers" in self._replace):
            return None
        if word.start in self._pronouns and (name := self._trusted_speaker(self._pronouns[word.start][1])):
            return grammar.possessive(name, self._passage.apostrophe) if word.key in speakers.POSSESSIVES else name.text
        if is_foreign:
            raise _Unsayable
        return None
