"""Pairing quotation marks. Each paragraph is read afresh, so a missing mark spoils no other."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fastcoref.books.prose import Mask, Prose, runs, shifted
from fastcoref.core.clustering import NONE, IntArray, int_array
from fastcoref.text.story_words import ELISIONS

_DOUBLE = ('"', "“", "”", "„", "«", "»", "``", "''")
_SINGLE = ("'", "‘", "`", "‹", "›")  # Prose reads ’ as '
MARKS = _DOUBLE + _SINGLE
_OPENING, _CLOSING = "„«‘`‹", "”»’›"
_PUNCTUATION = ".,;:!?-—–…"
_LONGEST_UNCLOSED = 2000  # tokens; a longer "paragraph" is a text that has none, and the sentence's end must serve


@dataclass(frozen=True, eq=False)
class Quotes:
    """The outermost quotations in order, as tokens with their marks. A speech has one for each paragraph."""

    starts: IntArray
    ends: IntArray
    is_closed: Mask
    of_token: IntArray  # the quotation in which each token stands, or NONE
    is_nested: Mask  # for each token: whether it stands in a quotation within that

    def __len__(self) -> int:
        return len(self.starts)


class _Mark(NamedTuple):
    token: int
    is_double: bool
    opens: bool
    closes: bool
    is_sure: bool  # not so where it may be an apostrophe: 'em, the boys'


def find_quotes(prose: Prose) -> Quotes:
    tokens = np.flatnonzero(prose.among(MARKS))
    tokens = tokens[(tokens >= prose.body.start) & (tokens < prose.body.stop)]
    marks = _read_marks(prose, tokens)
    leading = [mark.is_double for mark in marks if mark.opens and mark.is_sure]
    singles_lead = 2 * sum(leading) < len(leading)
    outer: list[tuple[int, int, bool]] = []
    is_nested = np.zeros(len(prose), dtype=np.bool_)
    paragraphs = prose.paragraphs[tokens]
    for low, high in runs(paragraphs):
        first, last = prose.paragraph_starts[paragraphs[low] : paragraphs[low] + 2].tolist()
        for start, end, is_closed in _pair(marks[low:high], first, last, singles_lead):
            if not is_closed and last - first > _LONGEST_UNCLOSED:
                end = min(end, int(np.searchsorted(prose.sentences, prose.sentences[start], "right")))
            if outer and start < outer[-1][1]:
                is_nested[start:end] = True
            elif end - start > 1 + is_closed:
                outer.append((start, end, is_closed))
    starts, ends, closed = int_array(outer).reshape(-1, 3).T
    of_token = np.full(len(prose), NONE, dtype=np.int32)
    for number, (start, end, _) in enumerate(outer):
        of_token[start:end] = number
    return Quotes(int_array(starts), int_array(ends), closed > 0, of_token, is_nested)


def _read_marks(prose: Prose, tokens: np.ndarray) -> list[_Mark]:
    """A straight mark opens or closes by the side on which it touches a word."""
    text, marks = prose.text, []
    before_elision = shifted(prose.among(ELISIONS), 1)[tokens].tolist()
    for token, (start, end), elides in zip(
        tokens.tolist(), prose.offsets[tokens].tolist(), before_elision, strict=True
    ):
        sign, left, right = text[start:end], text[start - 1 : start] or " ", text[end : end + 1] or " "
        is_double = sign in _DOUBLE
        if sign[0] in _OPENING or (sign == "“" and not (right.isspace() and not left.isspace())):
            opens, closes = True, False
        elif sign in _CLOSING or sign == "''":
            opens, closes = False, is_double or not right.isalnum()
        elif left.isspace() or left in "([":
            opens, closes = True, right.isspace()
        elif right.isalnum() or right == "_":
            opens = not left.isalnum() and left not in ".,!?"
            closes = not opens and (is_double or not left.isalnum())
        else:  # after a dash or another mark, it may do either
            opens, closes = not right.isspace() and left in "-—:\"'“‘" and right not in ",;:?!)", True
        if is_double:
            is_sure = not left.isdigit()  # inches
        else:
            is_sure = (sign == "‘" or not elides) if opens and not closes else left in _PUNCTUATION + "\"”'’"
        marks.append(_Mark(token, is_double, opens, closes, is_sure))
    return marks


def _pair(marks: list[_Mark], first: int, last: int, singles_lead: bool) -> list[tuple[int, int, bool]]:
    """One paragraph's quotations at any depth, outer before inner: start, end, and whether a mark closes it."""
    pairs = list(zip(marks[::2], marks[1::2], strict=False))
    is_plain = (one[1:] == (two.is_double, True, False, True) and two[2:] == (False, True, True) for one, two in pairs)
    if len(marks) % 2 == 0 and all(is_plain):  # as in nine paragraphs of ten
        return [(one.token, two.token + 1, True) for one, two in pairs]
    found: list[tuple[int, int, bool]] = []
    pending: list[_Mark] = []
    doubles = [mark for mark in marks if mark.is_double]
    is_balanced = sum(mark.opens - mark.closes for mark in doubles) == 0
    next_sure = _next_sure_singles(marks)

    def abandon(depth: int, end: int) -> None:
        """An open double mark starts a quotation all the same. A single one must, by the book's habit."""
        while len(pending) > depth:
            if (mark := pending.pop()).is_double or (singles_lead and mark.is_sure):
                found.append((mark.token, end, False))

    for mark, following in zip(marks, next_sure, strict=True):
        depth = next((d for d in range(len(pending) - 1, -1, -1) if pending[d].is_double == mark.is_double), None)
        if mark.closes and depth is not None:
            if mark.is_sure or mark.is_double or (pending[depth].is_sure and not (following and following.closes)):
                abandon(depth + 1, mark.token)
                found.append((pending.pop().token, mark.token + 1, True))
        elif mark.opens and (mark.is_sure or (depth is None and not pending and following and following.closes)):
            if depth is not None and not (mark.is_double and is_balanced and len(pending) < 3):
                if not mark.is_double and depth < len(pending) - 1 and len(pending) < 3:  # ‘a “b ‘c’”’
                    pending.append(mark)
                    continue
                abandon(depth, mark.token)
            pending.append(mark)
        elif mark.closes and mark.is_sure and mark.is_double != singles_lead:  # its opening mark is missing
            start = max((end for _, end, _ in found[-2:]), default=first)
            if mark.token - start < _LONGEST_UNCLOSED and not pending:
                found.append((start, mark.token + 1, True))
    abandon(0, last)
    return sorted(found, key=lambda quote: (quote[0], -quote[1]))


def _next_sure_singles(marks: list[_Mark]) -> list[_Mark | None]:
    """For each mark, the next single one that is no apostrophe."""
    following: list[_Mark | None] = [None] * len(marks)
    for place in range(len(marks) - 2, -1, -1):
        mark = marks[place + 1]
        following[place] = mark if mark.is_sure and not mark.is_double else following[place + 1]
    return following
