"""A list of entities with their names, and where a text uses them. Finding costs the same for any length of list."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from fastcoref.core.document import FILLER, Document, TextWords
from fastcoref.core.errors import UsageError
from fastcoref.core.facts import Grade, Name
from fastcoref.text import english

_PIECE = re.compile(r"[^\W_]+|[^\w\s]")
_NO_NAME = english.PRONOUNS | english.ARTICLES
_DETAILS = {"names", "type", "different_from"}
_LONGEST = 20  # pieces of a name
_LONGEST_ACRONYM = 3  # a longer word in capitals may be a name in a heading


def _key(name: str) -> str:
    """The same however a tokeniser cuts the name, or a line's end breaks it."""
    if name.replace(" ", "").isalnum():
        return " ".join(name.split())
    return " ".join(_PIECE.findall(unicodedata.normalize("NFC", name.replace(FILLER, "").replace("’", "'"))))


class Aliases:
    """Immutable once built."""

    def __init__(self, rows: Iterable[tuple[str, object, object]]) -> None:
        """Each row has its place for a message, what to call the entity, and its other names or its details."""
        self._entities: dict[str, str] = {}  # by key
        self._longest: dict[str, int] = {}  # by first piece: how many pieces its names have at most
        self.types: dict[str, str] = {}  # by entity
        different: list[tuple[str, object, str]] = []
        for place, entity, others in rows:
            if isinstance(others, Mapping):
                others, kind, unlike = _details(place, entity, others)
                self.types |= {str(entity): kind} if kind else {}
                different += [(place, name, str(entity)) for name in unlike]
            if isinstance(others, str | bytes) or not isinstance(others, Iterable):
                raise UsageError(f"{place}: {entity!r:.80} needs a list of names, not {others!r:.80}")
            for name in (entity, *others):
                is_we = isinstance(name, str) and name.lower() == "we"
                for form in sorted(english.FIRST_PERSON_PLURAL) if is_we else [name]:
                    self._add(place, form, str(entity))
        for place, name, entity in different:  # each is an entity of its own, unless it is listed as another's name
            if self.entity_of(str(name)) == entity:
                raise UsageError(f"{place}: {name!r:.80} is both a name of {entity!r:.80} and different from it")
            self._add(place, name, self.entity_of(str(name)) or str(name))

    def entity_of(self, name: str) -> str | None:
        return self._entity(_key(name), False)

    def _add(self, place: str, name: object, entity: str) -> None:
        pieces = (key := _key(name)).split(" ") if isinstance(name, str) and name.strip(" _") else []
        if not 0 < len(pieces) <= _LONGEST or not key:
            raise UsageError(f"{place}: a name is a string of 1 to {_LONGEST} words and signs, not {name!r:.80}")
        if (owner := self._entities.setdefault(key, entity)) != entity:
            raise UsageError(
                f"{place}: {name!r:.80} is a name of both {owner!r:.80} and {entity!r:.80}; "
                "leave it out of both, and the model will decide each time"
            )
        if len(pieces) > self._longest.get(pieces[0], 0):
            self._longest[pieces[0]] = len(pieces)

    def __repr__(self) -> str:
        return f"<{len(self._entities):,} names>"

    def __deepcopy__(self, memo: object) -> "Aliases":
        return self

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(
            json.dumps([self._entities, self.types] if self.types else self._entities, sort_keys=True).encode()
        ).hexdigest()

    def to_dict(self) -> dict[str, Any]:
        """A mapping from which the same list is built again."""
        names: dict[str, list[str]] = {}
        for key, entity in self._entities.items():
            names.setdefault(entity, []).append(key)
        return names | {entity: {"names": names[entity], "type": kind} for entity, kind in self.types.items()}

    def find(self, document: Document) -> list[Name]:
        """In a tokenised document, in the order of mentions."""
        layout, offsets = document.layout, document.offsets
        words = list(TextWords(layout.shown, offsets) if layout and offsets is not None else document.words)
        keys = {word: word if word.isalnum() else _key(word) for word in set(words)}
        reaches = {word: reach for word, key in keys.items() if (reach := self._reach(key.partition(" ")[0]))}
        firsts = [token for token, word in enumerate(words) if word in reaches]
        if not firsts:
            return []
        sentences = document.sentence_of_tokens().tolist()
        inert = set(layout.inert.tolist()) if layout else ()
        names: list[Name] = []
        covered = 0
        for start in firsts:
            if start in inert:
                continue
            opens = _opens(words, sentences, start)
            stretch = [keys[word] for word in words[start : start + reaches[words[start]]]]
            for end in range(start + len(stretch), start, -1):
                if entity := self._entity(" ".join(stretch[: end - start]), opens):
                    grade = _grade(words, sentences, start, end)
                    if grade is not None and (end > covered or not words[start - 1][:1].isupper()):
                        grade = Grade.DOUBTFUL if start < covered else grade
                        names.append(Name(start, end, grade, entity, self.types.get(entity, "")))
                        covered = max(covered, end)
                    break
        return names

    def _reach(self, piece: str) -> int:
        if not piece[:1].isupper():
            return self._longest.get(piece, 0)
        return max(self._longest.get(spelling, 0) for spelling in (piece, piece.lower(), piece.title()))

    def _entity(self, key: str, opens: bool) -> str | None:
        return next(filter(None, map(self._entities.get, _spellings(key, opens))), None)


def _details(place: str, entity: object, given: Mapping[Any, Any]) -> tuple[object, str, list[object]]:
    kind, unlike = given.get("type", ""), given.get("different_from", [])
    if not _DETAILS.issuperset(given) or not isinstance(kind, str) or not isinstance(unlike, list | tuple):
        raise UsageError(f'{place}: {entity!r:.80} takes lists as "names" and "different_from", and a string as "type"')
    return given.get("names", []), kind, list(unlike)


def _spellings(key: str, opens: bool) -> Iterator[str]:
    yield key
    if opens:
        yield key[:1].lower() + key[1:]
    if len(key) > _LONGEST_ACRONYM and key.isupper():
        yield key.title()


def _opens(words: list[str], sentences: list[int], token: int) -> bool:
    """Whether a capital here could be due to the place alone."""
    return not token or sentences[token - 1] != sentences[token] or words[token - 1] in ('"', "“", "‘", "``")


def _grade(words: list[str], sentences: list[int], start: int, end: int) -> Grade | None:
    """None for a part of a longer name: "York" in "New York", "Bennet" in "Mrs. Bennet", "Bank" in "Bank of Chile"."""

    def is_name_word(token: int) -> bool:
        word = words[token] if 0 <= token < len(words) and sentences[token] == sentences[start] else ""
        return word[:1].isupper() and word.lower() not in _NO_NAME

    is_single = end - start == 1
    if is_name_word(end) or (is_single and is_name_word(end + 1) and words[end] in ("of", "&")):
        return None
    if is_name_word(start - 1):  # "Then Ida", "President Ida Lund": the detector knows where the mention starts
        return Grade.DOUBTFUL
    is_plain = all(word.islower() for word in words[start:end]) or (is_single and _opens(words, sentences, start))
    return Grade.DOUBTFUL if is_plain else Grade.NAME
