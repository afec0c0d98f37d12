"""Deciding, for each pronoun of a text, what takes its place."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from fastcoref.analysis.rewrite import grammar
from fastcoref.analysis.rewrite.grammar import Name, Pronoun
from fastcoref.analysis.rewrite.names import best_phrases, join
from fastcoref.analysis.rewrite.passage import Passage, Word
from fastcoref.analysis.rewrite.phrases import Phrase, Span
from fastcoref.text import english

_DEEPEST_NAME = 3  # "Tomas's aunt's dog"; it also bounds the work on a chain of names
_PHRASES_TRIED = 3


@dataclass(frozen=True)
class Edit:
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
    start, end, _ = span
    if end - start > 2 and text[start] == "_" == text[end - 1]:
        return span._replace(start=start + 1, end=end - 1)
    return span


class _CircularName(Exception):
    """As when "her husband" is named after "his wife", who is named after him."""


class Editor:
    """The pronouns of one text and the names of its entities. Mentions that start in ``skipped`` stay as they are."""

    def __init__(self, passage: Passage, entities: Sequence[Sequence[Span]], skipped: Collection[int] = ()) -> None:
        self._passage = passage
        self._entities = [[_without_italics(passage.text, span) for span in mentions] for mentions in entities]
        self._pronouns: dict[int, tuple[Pronoun, int]] = {}  # by start, with its entity
        self._phrase_starts: set[int] = set()
        for entity, (given, mentions) in enumerate(zip(entities, self._entities, strict=True)):
            for whole, (start, end, _) in zip(given, mentions, strict=True):
                pronoun = grammar.find_pronoun(passage, start, end)
                if pronoun is None:
                    self._phrase_starts.add(start)
                elif whole.start not in skipped:
                    self._pronouns.setdefault(pronoun.word.start, (pronoun, entity))
        self._phrases: dict[int, list[Phrase]] = {}
        self._names: dict[int, Name | None] = {}

    def edits(self, keep_pronouns: bool) -> list[Edit]:
        text, shift = self._passage.text, 0
        edits = []
        for start in sorted(self._pronouns):
            pronoun, entity = self._pronouns[start]
            name = self._name(entity)
            if name is None or self._is_introduction(pronoun, entity):
                continue
            if keep_pronouns:
                end, new = pronoun.end, f"{text[start : pronoun.end]} [{name.text}]"
            elif grammar.admits_name(self._passage, pronoun, name):
                end, new = self._replacement(pronoun, name)
            else:
                continue
            edits.append(Edit(start, end, start + shift, start + shift + len(new), text[start:end], new))
            shift += len(new) - (end - start)
        return edits

    def _replacement(self, pronoun: Pronoun, name: Name) -> tuple[int, str]:
        """Where the replaced stretch ends, and what replaces it."""
        end, new = pronoun.word.end, self._inflected(pronoun.word, name)
        if pronoun.clitic and (verb := grammar.spelled_out(self._passage, pronoun.clitic, name)):
            end, new = pronoun.end, f"{new} {verb}"
        if self._passage.text.startswith(".", end):
            new = new.removesuffix(".")  # "Acme Inc." at the end of a sentence
        return end, grammar.in_case_of(self._passage, pronoun.word, new)

    def _inflected(self, word: Word, name: Name) -> str:
        opens, precedes = word.start in self._phrase_starts, word.end + 1 in self._phrase_starts
        if grammar.is_possessive(self._passage, word, opens, precedes):
            return grammar.possessive(name, self._passage.apostrophe)
        return name.text

    def _is_introduction(self, pronoun: Pronoun, entity: int) -> bool:
        """True in "She is Anna", which must not become "Anna is Anna"."""
        if pronoun.word.key not in english.SUBJECTS:
            return False
        name = self._phrases_of(entity)[0].keys
        verb, *rest = self._passage.after(pronoun.word.end, len(name) + 2)
        return verb in english.COPULAS and tuple(rest[:-1]) == name and rest[-1] != "'s"

    def _phrases_of(self, entity: int) -> list[Phrase]:
        if entity not in self._phrases:
            self._phrases[entity] = best_phrases(self._passage, self._entities[entity])[:_PHRASES_TRIED]
        return self._phrases[entity]

    def _name(self, entity: int) -> Name | None:
        if entity not in self._names:
            try:
                self._names[entity] = self._build_name(entity, ())
            except _CircularName:
                self._names[entity] = None
        return self._names[entity]

    def _build_name(self, entity: int, outer: tuple[int, ...]) -> Name | None:
        """The entity's name with the pronouns in it replaced. ``outer`` are the entities whose names wait for it."""
        if entity in outer:
            raise _CircularName
        phrases = self._phrases_of(entity)
        if not phrases or len(outer) == _DEEPEST_NAME:
            return None
        for phrase in phrases:
            try:
                return self._spell(self._without_own_pronoun(phrase, entity), (*outer, entity))
            except _CircularName:
                continue
        raise _CircularName

    def _without_own_pronoun(self, phrase: Phrase, entity: int) -> Phrase:
        """Make "the master" of "the master of his fate": a name cannot hold itself."""
        for index, word in enumerate(phrase.words):
            if (
                word.start in self._pronouns
                and self._pronouns[word.start][1] == entity
                and "of" in phrase.keys[1:index]
            ):
                return phrase._replace(words=phrase.words[: phrase.keys.index("of", 1)])
        return phrase

    def _spell(self, phrase: Phrase, outer: tuple[int, ...]) -> Name:
        words, keys = phrase.words, phrase.keys
        spellings = [word.text for word in words]
        if not phrase.keeps_capital:
            is_shouted = len(words) > 1 and "".join(spellings).isupper()
            spellings = [word.text.lower() if is_shouted or word is words[0] else word.text for word in words]
        if keys[0] in ("a", "an", "some") and spellings[0].islower() and english.AMOUNTS.isdisjoint(keys[1:2]):
            spellings[0] = "the"  # a second "a kite" would be another kite
        for index, word in enumerate(words):
            if word.start in self._pronouns and (inner := self._build_name(self._pronouns[word.start][1], outer)):
                spellings[index] = self._inflected(word, inner)
        return Name(join(words, spellings), phrase.is_plural)
