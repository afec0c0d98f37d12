"""Characters that a reader does not see: colour codes, marks of byte order and direction, and accents that stand apart.

Layout is read without them, so that no pattern has to allow for them. Then they are put back, so that offsets hold.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right

from fastcoref.core.document import FILLER

_SPACES = "\xa0\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000"
_INVISIBLE = "\ufeff\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069"
_ESCAPE = r"\x1b(?:\[[0-?]{0,40}[ -/]?[@-~]|\([AB0]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\))"
_UNSEEN = re.compile(rf"(?:{_ESCAPE}|[{_INVISIBLE}])+")
_UNSEEN_OR_ACCENTED = re.compile(rf"{_UNSEEN.pattern}|(?P<accented>[^\W\d_][\u0300-\u036f]{{1,4}})")


class Cleaned:
    """``text`` has plain spaces, composed accents, and nothing unseen."""

    def __init__(self, source: str) -> None:
        self.text = source
        self._places: list[int] = []  # in ``text``, where characters were taken out
        self._counts: list[int] = []
        self._accented: dict[int, str] = {}  # by row of those: the letter before the place, as it was written
        if source.isascii() and "\x1b" not in source:
            return
        for space in filter(source.__contains__, _SPACES):
            self.text = self.text.replace(space, " ")
        if not unicodedata.is_normalized("NFC", source):
            self.text = _UNSEEN_OR_ACCENTED.sub(self._take_out, self.text)
        elif any(map(source.__contains__, "\x1b" + _INVISIBLE)):
            self.text = _UNSEEN.sub(self._take_out, self.text)

    @property
    def is_shorter(self) -> bool:
        return bool(self._places)

    def _take_out(self, found: re.Match[str]) -> str:
        kept = unicodedata.normalize("NFC", found[0]) if found.lastgroup else ""
        if len(kept) > 1:
            return found[0]
        place = found.start() + len(kept) - (self._counts[-1] if self._counts else 0)
        self._places.append(place)
        self._counts.append(found.end() - place)  # in all, so far
        if kept:
            self._accented[len(self._places) - 1] = found[0]
        return kept

    def from_source(self, position: int) -> int:
        row = bisect_left(range(len(self._places)), position, key=lambda row: self._places[row] + self._before(row))
        return max(position - self._before(row), self._places[row - 1] if row else 0)

    def to_source(self, position: int) -> int:
        return position + self._before(bisect_right(self._places, position))

    def _before(self, row: int) -> int:
        return self._counts[row - 1] if row else 0

    def restored(self, text: str, accents: bool = False) -> str:
        """A text with the offsets of ``self.text``, padded to those of the source; ``accents`` puts those back."""
        pieces, position = [], 0
        for row, place in enumerate(self._places):
            count, before, after = (
                self._counts[row] - self._before(row),
                text[place - 1 : place],
                text[place : place + 1],
            )
            if accents and row in self._accented and before == self.text[place - 1]:
                pieces += [text[position : place - 1], self._accented[row]]
            else:
                is_in_word = before.strip() if row in self._accented else _is_letter(before) and _is_letter(after)
                pieces += [text[position:place], (FILLER if is_in_word else " ") * count]
            position = place
        return "".join([*pieces, text[position:]])

    def spellings(self) -> dict[int, str]:
        """For ``str.translate``: the composed letters, as the source writes them."""
        return {ord(self.text[self._places[row] - 1]): letter for row, letter in self._accented.items()}


def _is_letter(character: str) -> bool:
    return character.isalnum() or character == FILLER
