"""A text while its layout is read. Characters are overwritten, never added or removed, so offsets hold."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from fastcoref.core.document import FILLER, GivenTurn
from fastcoref.text.layout.characters import Cleaned

_NOT_IN_WORD = re.compile(r"[\W_]")


class Voice(NamedTuple):
    """Who speaks from ``start`` on, and to whom."""

    start: int
    speaker: str = ""  # "" if unknown
    addressee: str | None = None  # "" for a group; None to have it guessed from the turns around


class Draft:
    """``text`` has a line break added at each end, so that a pattern finds a line's start by a plain "\\n", which is
    many times faster than by "^". It lacks what ``characters`` takes out, so ``places`` must turn a position here into
    one in the document.
    """

    def __init__(self, text: str, given_turns: Sequence[GivenTurn] = ()) -> None:
        if "\r" in text:
            text = text.replace("\r\n", " \n").replace("\r", "\n")
        self._cleaned = Cleaned(text)
        self.text = self._original = f"\n{self._cleaned.text}\n"
        self.given_turns = [GivenTurn(self.position(start), self.position(end), who) for start, end, who in given_turns]
        self.stand_ins: list[tuple[int, str]] = []  # what only the model reads in place of the text
        self.verbatim: list[tuple[int, str]] = []  # what a reader sees where ``text`` is masked from later patterns
        self.breaks: list[int] = []  # a sentence starts with the next token
        self.voices: list[Voice] = []
        self.labels: dict[int, str] = {}  # by start: the participant whom a label names
        self.false_pronouns: list[int] = []
        self.inert: list[int] = []  # the token here is no mention

    @property
    def is_plain(self) -> bool:
        marks = self.stand_ins or self.breaks or self.voices or self.false_pronouns or self.inert
        return not marks and self.text == self._original and not self._cleaned.is_shorter

    def has(self, *signs: str) -> bool:
        """A sieve for plain prose: looking for one character is many times faster than any pattern."""
        text = self.text
        for sign in signs:  # noqa: SIM110 (a generator would cost more than the search in a short text)
            if sign[0] in text and sign in text:
                return True
        return False

    def overwrite(self, changes: Iterable[tuple[int, str]]) -> None:
        """Each call copies the text, so give all of a kind at once."""
        self.text = overwritten(self.text, changes)

    def hide(self, spans: Iterable[tuple[int, int]]) -> None:
        self.overwrite((start, blanked(self.text[start:end])) for start, end in spans)

    def substitute(self, pattern: re.Pattern[str], change: Callable[[re.Match[str]], str]) -> None:
        """``change`` gives a match's new characters, which are padded with blanks."""
        self.text = pattern.sub(lambda match: change(match).ljust(len(match[0])), self.text)

    def hide_matches(self, pattern: re.Pattern[str]) -> None:
        self.substitute(pattern, lambda match: blanked(match[0]))

    def add_label(self, start: int, end: int, participant: str, has_colon: bool = False) -> None:
        """The model reads a label as a dash. As a name, it would be the likeliest antecedent of every "she"."""
        self.stand_ins.append((start, "-".ljust(end - start, FILLER) + " " * has_colon))
        self.labels[start] = participant

    def set_aside(self, start: int, end: int, shown: str | None = None) -> tuple[int, str]:
        """The change that makes code or an address in a sentence one token, an unknown word and no mention."""
        self.inert.append(start)
        self.verbatim.append((start, self._original[start:end] if shown is None else shown))
        return start, "X" + _NOT_IN_WORD.sub(FILLER, self.text[start + 1 : end])

    def set_matches_aside(self, pattern: re.Pattern[str]) -> None:
        self.overwrite([self.set_aside(*match.span()) for match in pattern.finditer(self.text)])

    def shown(self) -> str:
        """The text without its markup, in the document's positions."""
        return self._cleaned.restored(overwritten(self.text, self.verbatim)[1:-1], accents=True)

    def reading(self) -> str:
        """The text for the tokeniser and the model, in the document's positions."""
        return self._cleaned.restored(overwritten(self.text, self.stand_ins)[1:-1])

    def code(self) -> list[tuple[int, int]]:
        """The spans that were set aside, in the document and in order."""
        edges = self.places(edge for start, shown in sorted(self.verbatim) for edge in (start, start + len(shown)))
        return list(zip(edges[::2], edges[1::2], strict=True))

    def position(self, place: int) -> int:
        """Here, of a place in the document."""
        return self._cleaned.from_source(place) + 1

    def places(self, positions: Iterable[int]) -> list[int]:
        """In the document."""
        return [self._cleaned.to_source(position - 1) for position in positions]

    def as_spelt(self, names: Iterable[str | None]) -> list[Any]:
        """Participants' names, with their accents as the document has them."""
        spellings = {} if self.given_turns else self._cleaned.spellings()
        return [name and name.translate(spellings) for name in names] if spellings else list(names)

    def end_of_turn(self, position: int) -> int:
        """Markup that is never closed stops here."""
        following = bisect_right(self.given_turns, position, key=lambda turn: turn.start)
        return self.given_turns[following].start if following < len(self.given_turns) else len(self.text)


def blanked(stretch: str) -> str:
    """Blanks, with the line breaks kept."""
    return "\n".join(" " * len(line) for line in stretch.split("\n"))


def overwritten(text: str, changes: Iterable[tuple[int, str]]) -> str:
    """Of two changes that overlap, the one that starts first is made."""
    pieces, position = [], 0
    for start, new in sorted(changes):
        if start >= position:
            pieces += [text[position:start], new]
            position = start + len(new)
    return "".join([*pieces, text[position:]])
