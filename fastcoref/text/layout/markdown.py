"""Markdown, other than code."""

import re

from fastcoref.text.layout.draft import Draft, blanked

# Stars that touch a word on one side only: not a bullet, nor 2*3.
_EMPHASIS = re.compile(r"\*(?:(?<![\w*]\*)\*{0,2}(?=[^\s*])|(?<=[^\s*]\*)\*{0,2}(?![\w*]))")
_DOUBLED = re.compile(r"(__|~~)(?<![\w~]..)([^\s_~][^\n_~]{0,300})(?<!\s)\1(?![\w~])")
_TARGET = r"""\((?:[^\s()]|\([^\s()]{0,100}\)){1,2000}(?: "[^"\n]{0,200}")?\)"""
_IMAGE = re.compile(rf"!\[[^\[\]]{{0,300}}\](?:{_TARGET}|\[[\w -]{{0,60}}\])")
_LINK = re.compile(rf"\[([^\[\]]{{0,300}})\](?:{_TARGET}|\[(?:[^\W\d][\w -]{{0,60}})?\]|(?<=\D\])\[\d{{1,3}}\])")
_FOOTNOTE = re.compile(r"\[\^[\w-]{1,30}\]:?")
_DEFINITION = re.compile(r"\n {0,3}\[[^\[\]\n]{1,100}\]: +<?[^\s/.#]*[/.#]\S*(?: +[\"'(].*)? *(?=\n)")

_QUOTE_MARKS = re.compile(r"\n[ \t]*>[> \t]*(?![\d=])")
_HEADING = re.compile(r"\n *(#{1,6})[ \t](.*)")
_UNDERLINE = re.compile(r"\n(?:={3,}|-{3,}) *(?=\n)")
_CHECKBOX = re.compile(r"\[(?<=[-*+] \[)[ xX]\](?= )")
_TABLE = re.compile(r"\n(?=.*\|).*\n(?=.*\|)(?=.*--)[-:| ]+(?=\n)(?:\n(?=.*\|).*)*")
_TABLE_RULE = re.compile(r"\n[-:| ]+(?=\n|$)")


def read_inline(draft: Draft) -> None:
    if draft.has("["):
        draft.hide_matches(_DEFINITION)
        draft.hide_matches(_IMAGE)
        draft.hide_matches(_FOOTNOTE)
        draft.substitute(_LINK, lambda link: " " + link[1])
        draft.hide_matches(_CHECKBOX)
    if draft.has("*"):
        draft.hide_matches(_EMPHASIS)
    if draft.has("__", "~~"):
        draft.substitute(_DOUBLED, lambda marked: "  " + marked[2])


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
    draft.breaks += [table.start() + place for place, sign in enumerate(table[0]) if sign in "|\n"] + [table.end()]
    return _TABLE_RULE.sub(lambda rule: blanked(rule[0]), table[0]).replace("|", " ")
