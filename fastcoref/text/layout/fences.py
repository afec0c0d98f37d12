"""Code between backticks or tildes, as CommonMark has it, and as chat programs allow it.

Plain text uses the same signs for rules, underlines and quotations. Those are left alone.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from fastcoref.text.layout.draft import Draft

_RUN = re.compile(r"```+|~~~+")
_MARGIN = re.compile(r"(?:[ \t>]|[-*+][ \t]|\d{1,9}[.)][ \t])*")  # of a list item or a quotation
_LINE = re.compile(r"\n([ \t>]*)([^\n]*)")
_LANGUAGE = re.compile(r"[ \t]*[\w{.][^\s`~]{0,80}[ \t]*")
_BACKTICKS = re.compile(r"`+")
_NEW_BLOCK = re.compile(r"\n[ \t>]*(?:\n|[-*+] |\d{1,9}[.)] |#{1,6} |\|)")
_END_OF_PROSE = re.compile(r"[^\s']'(?!\w)|[.!?]\s+[A-Z]")  # of a quotation or a sentence
_WIDEST_MARGIN = 200
_LONGEST_FENCE = 10  # of tildes with no language; a longer line of them is a rule
_LONGEST_SPAN = 2000


class _Opening(NamedTuple):
    start: int
    run: str
    info: str
    line_end: int
    depth: int  # of quotation
    column: int
    is_in_item: bool


def blocks(draft: Draft, is_code: Callable[[str], bool]) -> Iterator[tuple[int, int]]:
    text, position, line_end = draft.text, 0, 0
    unclosed: dict[tuple[str, int], int] = {}  # by sign and end of turn: the shortest run that nothing closes
    while run := _RUN.search(text, position):
        position, line_end = run.end(), line_end if run.end() <= line_end else text.index("\n", run.end())
        lead = text[max(run.start() - _WIDEST_MARGIN, 0) : run.start()].rpartition("\n")[2]
        if line_end - position > _WIDEST_MARGIN or run[0][0] * (1 + (run[0][0] == "~")) in text[position:line_end]:
            continue  # a span, or an ornament
        limit, is_margin = draft.end_of_turn(position), bool(_MARGIN.fullmatch(lead))
        margin = lead if is_margin else ""
        fence = _Opening(
            run.start(), run[0], text[position:line_end].strip(), line_end, margin.count(">"),
            len(margin.expandtabs(4)), bool(margin.strip(" \t>")),
        )  # fmt: skip
        if not is_margin:
            end = _end_in_chat(text, fence, lead, limit)
        elif _is_underline(text, fence):
            end = None
        else:
            key = run[0][0], limit
            end = _end(text, fence, limit) if len(run[0]) < unclosed.get(key, len(text)) else None
            if end is None:
                unclosed[key] = min(len(run[0]), unclosed.get(key, len(text)))
                end = _end_of_unclosed(text, fence, limit, is_code)
            elif _is_rule(text, fence, end) and not is_code(text[line_end:end][:_LONGEST_SPAN].rstrip("~ \t")):
                end = None
        if end:
            yield fence.start, end
            position = max(end, position)


def _end(text: str, fence: _Opening, limit: int) -> int | None:
    """After the closing fence, or at the end of the quotation or list item that holds the block."""
    for line in _LINE.finditer(text, fence.line_end, limit):
        margin, words = line[1], line[2].rstrip()
        depth, column = margin.count(">"), len(margin.expandtabs(4))
        is_fence = words.startswith(fence.run) and not words.strip(fence.run[0])
        if is_fence and depth == fence.depth and column < fence.column + 4:
            return line.end()
        if depth < fence.depth or (fence.is_in_item and words and column < fence.column and not is_fence):
            return line.start()
    return None


def _end_in_chat(text: str, fence: _Opening, lead: str, limit: int) -> int | None:
    """After a label or "Try this:", a fence may open in mid-line. Then the next must end its line, and open nothing."""
    if fence.run[0] != "`" or (":" not in lead and ">" not in lead):
        return None
    closing = text.find(fence.run, fence.line_end, limit)
    if closing < 0:
        return limit if _LANGUAGE.fullmatch(fence.info) and lead.rstrip().endswith(":") else None
    ends_line = not text[closing : closing + _WIDEST_MARGIN].partition("\n")[0].strip("` \t")
    follows_code = bool(text[max(closing - _WIDEST_MARGIN, 0) : closing].removesuffix("\n").rpartition("\n")[2].strip())
    is_opening = lead.rstrip().endswith((":", ">")) or _LANGUAGE.fullmatch(fence.info)
    return closing + len(fence.run) if ends_line and follows_code and is_opening else None


def _end_of_unclosed(text: str, fence: _Opening, limit: int, is_code: Callable[[str], bool]) -> int | None:
    """In a text that was cut out of a longer one, a bare fence may as well be the end of a block."""
    following = text[fence.line_end : min(fence.line_end + _LONGEST_SPAN, limit)].partition("\n\n")[0]
    if fence.run[0] == "~":
        names_language = fence.info.islower() and _LANGUAGE.fullmatch(fence.info)
        return limit if names_language or (following.strip() and is_code(following)) else None
    if (closing := following.find(fence.run)) >= 0:  # chat programs let it close anywhere in a line
        return fence.line_end + closing + len(fence.run)
    is_opening = _LANGUAGE.fullmatch(fence.info) or (following.strip() and not (fence.info or _line_above(text, fence)))
    return limit if is_opening else fence.start + len(fence.run)


def _line_above(text: str, fence: _Opening) -> str:
    lines = text[max(fence.start - 2 * _WIDEST_MARGIN, 0) : fence.start].split("\n")
    return lines[-2].strip(" \t>") if len(lines) > 1 else ""


def _is_underline(text: str, fence: _Opening) -> bool:
    """Of a heading in reStructuredText."""
    title = _line_above(text, fence)
    is_apart = not text[fence.line_end + 1 : fence.line_end + _WIDEST_MARGIN].partition("\n")[0].strip()
    is_as_long = len(title) <= len(fence.run) if is_apart else 5 < len(title) == len(fence.run)
    return fence.run[0] == "~" and not fence.info and title[-1:].isalnum() and is_as_long


def _is_rule(text: str, fence: _Opening, end: int) -> bool:
    """Between the scenes of a story, or above a signature."""
    if fence.run[0] != "~" or fence.info:
        return False
    inside = text[fence.line_end + 1 : end].split("\n")
    return len(fence.run) > _LONGEST_FENCE or (len(inside) > 2 and not inside[0].strip() and not inside[-2].strip())


def spans(draft: Draft) -> Iterator[tuple[int, int, int]]:
    """Code inside a paragraph: its start and end, and the length of the runs of backticks at either."""
    text, covered = draft.text, 0
    runs = [run.span() for run in _BACKTICKS.finditer(text)]
    following: dict[int, int] = {}  # by length
    closers: list[int] = []
    for start, end in reversed(runs):
        closers.append(following.get(end - start, 0))
        following[end - start] = start
    for (start, end), closer in zip(runs, reversed(closers), strict=True):
        if start < covered or not 0 < closer - end < _LONGEST_SPAN or closer >= draft.end_of_turn(start):
            continue
        is_quotation = _opens_quotation(text[end:closer], end - start)
        is_apostrophe = text[start - 1].isalnum() and text[closer + end - start].isalnum()
        if not (is_quotation or is_apostrophe or text[start - 1] == "\\" or _NEW_BLOCK.search(text, end, closer)):
            covered = closer + end - start
            yield start, covered, end - start


def _opens_quotation(inside: str, run: int) -> bool:
    """Old plain text opens quotations with backticks. Then the next one follows a blank, as code's end seldom does."""
    is_loose = inside[-1].isspace() and (not inside[0].isspace() or (run < 3 and bool(_END_OF_PROSE.search(inside))))
    return is_loose or (run == 2 and "''" in inside)
