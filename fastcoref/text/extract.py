"""A text and its outline, as they are taken out of a file piece by piece."""

from dataclasses import replace

from fastcoref.core import limits
from fastcoref.core.document import FILLER, Document, GivenTurn
from fastcoref.core.errors import LimitError
from fastcoref.core.outline import Heading, Outline

SPACE, CELL, LINE, PARAGRAPH = " ", "\t", "\n", "\n\n"
_GAPS = ("", SPACE, CELL, LINE, PARAGRAPH)  # narrowest first
_LONGEST_HEADING = 200  # characters; every chunk below it repeats it


class Extract:
    def __init__(self) -> None:
        self.title, self.length = "", 0
        self.pages: list[tuple[int, int]] = []
        self.times: list[tuple[int, float]] = []
        self.code: list[tuple[int, int, bool]] = []
        self.headings: list[tuple[int, int, int]] = []  # start, end, level
        self._turns: list[GivenTurn] = []
        self._breaks: list[int] = []
        self._pieces: list[str] = []
        self._gap = self._firm_gap = ""

    def leave(self, gap: str, is_firm: bool = False) -> None:
        """Before the next words. The widest counts, but a firm one, as between cells, overrules and ends a sentence."""
        if is_firm:
            self._firm_gap = max(self._firm_gap, gap, key=_GAPS.index)
        else:
            self._gap = max(self._gap, gap, key=_GAPS.index)

    def write(self, words: str) -> int:
        """Gives where they start."""
        gap = (self._firm_gap or self._gap) if self.length else ""
        start = self.length + len(gap)
        if self._firm_gap:
            self._breaks.append(start)
        self._pieces += gap, words
        self.length, self._gap, self._firm_gap = start + len(words), "", ""
        check_length(self.length)
        return start

    def begin_turn(self, speaker: str) -> int:
        """With a label, as ``Document.from_turns`` writes it. The speaker is "" where unknown."""
        self.leave(LINE)
        start = self.write(f"{speaker}: " if speaker else "")
        self._turns.append(GivenTurn(start, start + len(speaker), speaker))
        return start

    def document(self, name: str = "") -> Document:
        text = "".join(self._pieces)
        headings = [heading(start, end, level, text) for start, end, level in self.headings]
        outline = Outline(shortened(self.title), headings, self.pages, self.times, self._breaks, self.code)
        document = Document(name, text=text, outline=outline)
        return replace(document, given_turns=self._turns) if any(turn.speaker for turn in self._turns) else document


def check_length(characters: int) -> None:
    if characters > limits.MAX_DOCUMENT_CHARACTERS:
        raise LimitError(f"holds more than {limits.MAX_DOCUMENT_CHARACTERS:,} characters; split it")


def heading(start: int, end: int, level: int, shown: str) -> Heading:
    return start, end, level, shortened(shown[start:end])


def shortened(words: str) -> str:
    words = " ".join(words.replace(FILLER, "").split()).rstrip("¶")  # which marks a link to the heading
    return words if len(words) <= _LONGEST_HEADING else words[: _LONGEST_HEADING - 1] + "…"
