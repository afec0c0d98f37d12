"""A conversation that is resolved turn by turn, in time and memory that do not grow with it.

A new turn is read below the last few, as they were resolved: so a name that was written for "he" is handed on.
Above those go the sentences that introduced any name which the talk has come back to.
"""

import re
from collections import OrderedDict, deque
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from fastcoref.analysis.rewrite.editor import Edit, apply_edits, moved
from fastcoref.core.clustering import NONE
from fastcoref.core.document import Document
from fastcoref.core.messages import speaker_of, text_of
from fastcoref.output.style import OutputStyle
from fastcoref.result import Result
from fastcoref.stored import Stored
from fastcoref.text import english

if TYPE_CHECKING:
    from fastcoref.resolver import Resolver

_WINDOW, _TURNS = 800, 12  # characters and turns that are read again, at most
_OPENING, _ENDING, _INTRODUCTION = 280, 120, 240  # characters that are kept of a long turn, and for a name
_MOST_WORDS, _MOST_RECALLED = 10_000, 2  # words of names that are remembered; names that are recalled at once
_WORD = re.compile(r"[^\W\d_]{3,30}")
_SENTENCE_START = re.compile(r"(?<=[.?!])(?<!\b[A-Z]\.)(?<!\b[DM]r\.)\s+(?=[A-Z\"“])|\n+")

Said = tuple[str, str]  # speaker, text


@dataclass(frozen=True)
class Turn(Stored):
    """One message. The offsets of its ``edits`` count in its ``text`` and its ``resolved_text``."""

    role: str
    text: str
    resolved_text: str
    edits: list[Edit]


class Conversation(Stored):
    """Get one from ``Resolver.conversation``. Use it in one thread at a time."""

    def __init__(self, resolver: "Resolver", options: dict[str, Any]) -> None:
        self._resolver, self._options = resolver, OutputStyle(**options).rewriting
        self._recent = deque[Said](maxlen=_TURNS)
        self._subject = ""  # the name that a pronoun last stood for, however doubtfully
        self._introductions = OrderedDict[str, tuple[str, Said]]()  # by a word of the name, last used last

    def __copy__(self) -> "Conversation":
        """A branch, as for a turn that is typed anew."""
        branch = Conversation(self._resolver, self._options)
        branch._recent, branch._introductions = self._recent.copy(), self._introductions.copy()
        branch._subject = self._subject
        return branch

    def add(self, role: str, content: Any) -> Turn:
        """Resolve the next turn. ``role`` and ``content`` are those of a message in ``Document.from_messages``."""
        speaker, text = speaker_of(role), text_of(content)
        if not text.strip():
            return Turn(role, text, text, [])
        result = self._resolver.resolve(Document.from_turns([*self._recalled(text), *self._recent, (speaker, text)]))
        start = len(result.text) - len(text)
        edits = _edits_from(start, result, self._options)
        is_plain = self._options["replace"] == ("pronouns",) and not self._options["keep_pronouns"]
        for_model = edits if is_plain else _edits_from(start, result, {})
        self._remember_names(result, start, speaker)
        self._recent.append((speaker, _abridged(apply_edits(text, for_model))))
        while sum(len(said) for _, said in self._recent) > _WINDOW:
            self._recent.popleft()
        return Turn(role, text, apply_edits(text, edits), edits)

    def _recalled(self, text: str) -> list[Said]:
        """For the subject, and names in the last three turns, unless they stand in full in the window."""
        window, found = "\n".join([*(said for _, said in self._recent), text]), dict[Said, None]()
        latest = [text, *(said for _, said in list(self._recent)[:-3:-1]), self._subject]
        for word in _WORD.findall("\n".join(latest)):
            if known := self._introductions.get(key := word.lower()):
                self._introductions.move_to_end(key)
                if known[0] not in window and not (word.islower() and english.is_noun(key)):
                    found[known[1]] = None
        return list(found)[:_MOST_RECALLED][::-1]

    def _remember_names(self, result: Result, start: int, speaker: str) -> None:
        entities = result._table.entities
        passage = entities.passage
        for span, entity in zip(entities.spans, entities.labels.tolist(), strict=True):
            if passage.starts[span.start] < start:
                continue
            if passage.keys[span.start] in english.REPLACEABLE and span.end - span.start == 1:
                is_named = any(phrase.is_name for phrase in entities.referent(entity).ranked[:1])
                self._subject = entities.name(entity) if is_named else self._subject
            if span.name_start == NONE:
                continue
            first, last = passage.starts[span.name_start], passage.ends[span.name_end - 1]
            sentence = passage.sentence(span.name_start)
            left = passage.starts[sentence.start]
            left = max(left, start) if last - left <= _INTRODUCTION else first
            said = result.text[left : min(passage.ends[sentence.stop - 1], left + _INTRODUCTION)]
            for key in map(str.lower, _WORD.findall(name := result.text[first : min(last, first + _INTRODUCTION)])):
                known = self._introductions.get(key)
                if key not in english.FUNCTION_WORDS and not (known and name in known[0]):
                    self._introductions[key] = name, (speaker, said)
        while len(self._introductions) > _MOST_WORDS:
            self._introductions.popitem(last=False)


def _edits_from(start: int, result: Result, options: dict[str, Any]) -> list[Edit]:
    return moved([edit for edit in result.edits(**options) if edit.start >= start], start)


def _abridged(text: str) -> str:
    """A long answer says at its start what it is about, and at its end what it offers next."""
    if len(text) <= _OPENING + _ENDING:
        return text
    cuts = [each.start() for each in _SENTENCE_START.finditer(text, 0, _OPENING)]
    ending = _SENTENCE_START.search(text, len(text) - _ENDING)
    return text[: cuts[-1] if cuts and cuts[-1] > _OPENING // 4 else _OPENING] + (
        text[ending.start() :] if ending else ""
    )
