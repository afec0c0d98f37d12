"""Markdown, other than code."""

import re
from collections.abc import Iterator

from fastcoref.core.document import FILLER
from fastcoref.text.layout.draft import Draft, blanked

# Stars that touch a word on one side only: not a bullet, nor 2*3. And the end of a paragraph, which no pair crosses.
_STARS = re.compile(r"\*(?:(?<![\w*\\]\*)\*{0,2}(?=[^\s*])|(?<=[^\s*\\]\*)\*{0,2}(?![\w*]))|\n[ \t]*\n")
_TIGHT_BULLET = re.compile(r"\n[ \t]*\*{1,4}(?=[^\s*])")  # as wikis write them
_ESCAPE = re.compile(r"\\([\\*_|\[\]`<>#~])")
_DOUBLED = re.compile(r"(__|~~)(?<![\w~]..)([^\s_~][^\n_~]{0,300})(?<!\s)\1(?![\w~])")
_TITLE = r"""(?:"(?:[^"\\]|\\.){0,300}"|'[^']{0,300}'|\([^()]{0,300}\))"""
_PLACE = r"(?:<[^<>\n]{0,2000}>|(?:[^\s()]|\([^\s()]{0,100}\)){1,2000})"
_TARGET = rf"\( ?{_PLACE}(?:\s{{1,9}}{_TITLE})? ?\)"
_WORDS = r"(?:[^\[\]]|\[[^\[\]]{0,100}\]){0,300}"
_IMAGE = re.compile(rf"!\[{_WORDS}\](?:{_TARGET}|\[[^\[\]]{{0,100}}\])")
_LINK = re.compile(rf"\[({_WORDS})\](?:{_TARGET}|\[(?:[^\W\d][^\[\]]{{0,100}})?\]|(?<=\D\])\[\d{{1,3}}\])")
_FOOTNOTE = re.compile(r"\[\^[\w-]{1,30}\]:?")
_DEFINITION = re.compile(
    rf"\n[ >]{{0,9}}\[[^\[\]\n]{{1,100}}\]:\s{{1,9}}(?=<|[^\s/.#]{{0,300}}[/.#]\S|[/#])"
    rf"{_PLACE}(?:\s{{1,9}}{_TITLE})? *(?=\n)"
)

_QUOTE_MARKS = re.compile(r"\n[ \t]*>[> \t]*(?![\d=])")
_HEADING = re.compile(r"\n *(#{1,6})[ \t](.*)")
_UNDERLINE = re.compile(r"\n(?:={3,}|-{3,}) *(?=\n)")
_CHECKBOX = re.compile(r"\[(?<=[-*+] \[)[ xX]\](?= )")
_TABLE = re.compile(r"\n(?=.*\|).*\n(?=.*\|)(?=.*-)[-:| ]+(?=\n)(?:\n(?=.*\|).*)*")
_CELL_EDGE = re.compile(r"\n|(?<!\\)\|")
_TABLE_RULE = re.compile(r"\n[-:| ]+(?=\n|$)")


def read_inline(draft: Draft) -> None:
    if draft.has("["):
        draft.hide_matches(_DEFINITION)
        draft.hide_matches(_IMAGE)
        draft.hide_matches(_FOOTNOTE)
        draft.substitute(_LINK, lambda link: " " + link[1])
        draft.hide_matches(_CHECKBOX)
    if draft.has("*"):
        draft.hide(list(_emphasis(draft.text)))
        draft.hide_matches(_TIGHT_BULLET)
    if draft.has("__", "~~"):
        draft.substitute(_DOUBLED, lambda marked: "  " + marked[2])


def _emphasis(text: str) -> Iterator[tuple[int, int]]:
    """The stars that have a partner. That of "A*" is part of the name."""
    opened: list[tuple[int, int]] = []
    for stars in _STARS.finditer(text):
        (start, end), before = stars.span(), text[stars.start() - 1]
        if stars[0][0] == "\n":
            opened.clear()
        elif opened and not before.isspace() and not text[end].isalnum():
            while opened and start < end:
                first, last = opened.pop()
                count = min(last - first, end - start)
                yield from ((last - count, last), (start, start + count))
                opened += [(first, last - count)] * (first < last - count)
                start += count
        elif not before.isalnum() and not text[end].isspace():
            opened.append((start, end))


def read_escapes(draft: Draft) -> None:
    if draft.has("\\"):
        draft.substitute(_ESCAPE, lambda escaped: escaped[1] + FILLER)


def read_blocks(draft: Draft) -> None:
    """Headings and the cells of tables stand alone. The tokeniser itself knows list items."""
    if draft.has(">"):
        draft.hide_matches(_QUOTE_MARKS)
    if draft.has("#"):
        draft.substitute(_HEADING, lambda heading: _heading(draft, heading))
    if draft.has("|"):
        draft.substitute(_TABLE, lambda table: _table(draft, table))
    draft.hide_matches(_UNDERLINE)


def _heading(draft: Draft, heading: re.Match[str]) -> str:
    draft.breaks += heading.span()
    words = heading[2].rstrip()
    if (bare := words.rstrip("#")).endswith(" "):  # but not "C#"
        words = bare
    return blanked(heading[0][: heading.start(2) - heading.start()]) + words


def _table(draft: Draft, table: re.Match[str]) -> str:
    draft.breaks += [table.start() + edge.start() for edge in _CELL_EDGE.finditer(table[0])] + [table.end()]
    return _CELL_EDGE.sub(lambda edge: blanked(edge[0]), _TABLE_RULE.sub(lambda rule: blanked(rule[0]), table[0]))
