"""What print leaves in a text: page numbers, running heads, numbered lines, and words broken at a line's end."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, pairwise

from fastcoref.core.document import FILLER
from fastcoref.text import english
from fastcoref.text.layout.draft import Draft, blanked

_NUMBER = r"(?:[Pp]age |PAGE |p\. ?|[-–—\[] ?)?\d{1,4}(?: ?(?:of|/) ?\d{1,4})?(?: ?[-–—\]])?"
_PAGE_NUMBER = re.compile(_NUMBER)
_NUMBERED_HEAD = re.compile(rf"{_NUMBER}(?:\s\s+| [|•·] )\w.*|\w.*(?:\s\s| [|•·] ){_NUMBER}|.*\bPage \d+(?: of \d+)?")
# A number alone, or a line with one that stands apart inside a sentence. "(?=(x))\1" matches x with no second try.
_PAGE_SIGN = re.compile(rf"\n[ \t]*(?![a-oq-z])(?:{_NUMBER} *\n|\n(?=(.{{1,200}}))(?=\1\n\s{{1,200}}[a-z]).*\d)")
_DIGITS = re.compile(r"\d+")
_LONGEST_HEAD = 100  # characters, with runs of blanks counted as one
_MOST_HEADS = 3  # lines on each side of a page's edge
_SHORTEST_FULL_LINE = 30

_LINE_NUMBER = re.compile(r"\n[ \t\f]*(\d{1,2})(?=[ \t\n])")
_FEWEST_NUMBERED = 8

_BREAK = re.compile(r"[-‐\xad](?<=[^\W\d_]{2}.)[ \t]*\n[ \t]*(?=([a-z][^\W\d_]{1,30})(\S{0,30}))")
_HYPHEN_AT_END = re.compile(r"-[ \t]*\n")  # a quicker sieve, since it starts with one character
_LAST_WORD = re.compile(r"(?<![^\W\d_])[^\W\d_]+$")
_WORD_OR_COMPOUND = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")


def read(draft: Draft) -> None:
    _hide_line_numbers(draft)
    if "\f" in draft.text or _PAGE_SIGN.search(draft.text):
        draft.overwrite(list(_Pages(draft.text).changes()))


def _hide_line_numbers(draft: Draft) -> None:
    """Courts number each line of a transcript, and often leave an empty one between two."""
    text = draft.text
    runs: list[list[re.Match[str]]] = []
    for number in _LINE_NUMBER.finditer(text):
        last = runs[-1][-1] if runs else None
        if last and int(number[1]) == int(last[1]) + 1 and "\n" not in text[last.end() : number.start()].rstrip():
            runs[-1].append(number)
        else:
            runs.append([number])
    if not any(len(run) >= _FEWEST_NUMBERED for run in runs) or not re.search(r"\s[QA]\.?\s|[A-Z]{3}: ", text):
        return
    changes = []
    for run in (run for run in runs if len(run) > 1):
        changes += [(number.start(1), " " * len(number[1])) for number in run]
        for last, number in pairwise(run):
            line = text[last.end() : number.start()]
            changes.append((last.end(), line.replace("\n", " ")))
    draft.overwrite(changes)


class _Pages:
    """The lines of a text that are not empty, some of which belong to the edge of a page."""

    def __init__(self, text: str) -> None:
        self._text = text
        lines = text.replace("\f", "\n").split("\n")
        starts = accumulate((len(line) + 1 for line in lines), initial=0)
        kept = [(start, line.rstrip()) for start, line in zip(starts, lines, strict=False) if line.strip()]
        self._lines = [line.lstrip() for _, line in kept]
        self._ends = [start + len(line) for start, line in kept]
        self._starts = [end - len(line) for end, line in zip(self._ends, self._lines, strict=True)]
        # The white space before each line, and after the last.
        self._gaps = [text[end:start] for end, start in zip([0, *self._ends], [*self._starts, len(text)], strict=True)]
        edges = [row for row, gap in enumerate(self._gaps) if "\f" in gap]
        edges += [row for row, line in enumerate(self._lines) if _PAGE_NUMBER.fullmatch(line)]
        self._near_edge = {row for edge in edges for row in range(edge - _MOST_HEADS, edge + _MOST_HEADS)}
        self._forms = Counter(_form(line) for row, line in enumerate(self._lines) if row in self._near_edge)

    def changes(self) -> Iterator[tuple[int, str]]:
        """Hides the lines at each edge, and closes the gap if a sentence runs across it."""
        first = 0
        while first <= len(self._lines):
            end = first
            while end < len(self._lines) and self._may_be_head(end):
                end += 1
            turns_page = any("\f" in gap for gap in self._gaps[first : end + 1])
            if turns_page or self._has_page_number(first, end):
                yield from self._edge(first, end, turns_page)
            first = end + 1

    def _edge(self, first: int, end: int, turns_page: bool) -> Iterator[tuple[int, str]]:
        start = self._ends[first - 1] if first else 0
        stop = self._starts[end] if end < len(self._lines) else len(self._text)
        if first and end < len(self._lines) and runs_on(self._lines[first - 1], self._lines[end], turns_page):
            yield start, "\n".ljust(stop - start)
        elif end > first and (turns_page or any(self._recurs(row) for row in range(first, end))):
            yield start, blanked(self._text[start:stop])

    def _may_be_head(self, row: int) -> bool:
        line, before, after = self._lines[row], self._gaps[row], self._gaps[row + 1]
        if len(line) > 3 * _LONGEST_HEAD or len(" ".join(line.split())) > _LONGEST_HEAD:
            return False
        if _PAGE_NUMBER.fullmatch(line) or self._recurs(row):
            return True
        if "\f" in before + after and _NUMBERED_HEAD.fullmatch(line):
            return True
        if not all("\f" in gap or gap.count("\n") > 1 for gap in (before, after)):
            return False
        is_intruder = 0 < row < len(self._lines) - 1 and runs_on(self._lines[row - 1], self._lines[row + 1], False)
        is_title = not line[0].islower() and line[-1] not in '.?!:,;"”'
        return bool(_NUMBERED_HEAD.fullmatch(line)) or (
            is_title
            and row in self._near_edge
            and (is_intruder or self._lines[(row + 1) % len(self._lines)][0].islower())
        )

    def _recurs(self, row: int) -> bool:
        line = self._lines[row]
        if row not in self._near_edge or line[0].islower() or line[-1] in '.?!:"”' or ": " in line:
            return False
        return self._forms[_form(line)] > 2 - ("\f" in self._gaps[row]) and not line.isdigit()

    def _has_page_number(self, first: int, end: int) -> bool:
        """Without a form feed, only a number between empty lines or beside a running head shows an edge."""
        lines = self._lines[first:end]
        is_apart = all(gap.count("\n") > 1 for gap in (self._gaps[first], self._gaps[end]))
        return (
            len(lines) <= 2 * _MOST_HEADS
            and (is_apart or len(lines) > 1 or any("age" in line for line in lines))
            and any(_PAGE_NUMBER.fullmatch(line) or _NUMBERED_HEAD.fullmatch(line) for line in lines)
        )


def _form(line: str) -> str:
    return _DIGITS.sub("0", " ".join(line.split()))


def runs_on(before: str, after: str, turns_page: bool) -> bool:
    """Whether a sentence that is open at the end of one line goes on in another."""
    if not (before[-1].isalnum() or before[-1] in ",;-‐—)"):
        return False
    last = before.rsplit(None, 1)[-1]
    wants_more = last in english.DETERMINERS or last in english.PREPOSITIONS or last.endswith(",")
    return after[0].islower() or wants_more or (turns_page and len(before) >= _SHORTEST_FULL_LINE and last.islower())


def join_broken_words(draft: Draft) -> None:
    text, changes = draft.text, []
    spellings: set[str] | None = None
    is_unbroken = not draft.has("‐", "\xad") and not _HYPHEN_AT_END.search(text)
    for broken in () if is_unbroken else _BREAK.finditer(text):
        first = _LAST_WORD.search(text[max(broken.start() - 30, 0) : broken.start()])
        if not first or broken[1] in ("and", "or", "nor"):  # "pre- and post-war"
            continue
        if spellings is None:
            spellings = spellings_in(text)
        hyphen = "-" if is_compound(first[0].lower(), broken[1], spellings) else ""
        changes.append((broken.start(), hyphen.ljust(len(broken[0]), FILLER)))
        if text[broken.end(2)] == " ":  # the break moves, for the tokeniser tells wrapped text by its short lines
            changes.append((broken.end(2), "\n"))
    draft.overwrite(changes)


def spellings_in(text: str) -> set[str]:
    return set(_WORD_OR_COMPOUND.findall(text.lower()))


def is_compound(first: str, second: str, spellings: set[str]) -> bool:
    """Whether the hyphen is the word's own. The text's other spellings say so best."""
    if f"{first}-{second}" in spellings:
        return True
    if first + second in spellings or english.is_noun(first + second):
        return False
    are_words = all(len(part) > 3 and english.is_noun(part) for part in (first, second))
    return first in english.HYPHENATED_PREFIXES or (are_words and not second.endswith(english.COMMON_SUFFIXES))
