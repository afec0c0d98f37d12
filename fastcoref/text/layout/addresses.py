"""Addresses and paths, which are no mentions, and handles such as maria_lopez, which are names."""

import re
from collections.abc import Iterator

from fastcoref.text import english
from fastcoref.text.layout.draft import Draft

EMAIL = r"\w[\w.+'’%=-]{0,63}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}"

_SIGN = re.compile(r"[/\\@_][\w/.~][^\s<>\"“”]*")  # only words with one of these are looked at
_REST = r"[^\s<>\"“”]*(?<![.,;:!?)\]'’])"
_ADDRESS = re.compile(
    rf"""(?<![\w./\\-])(?:(?:mailto:)?{EMAIL}
    | (?:[a-z][a-z+]{{1,15}}:// | (?:[\w-]{{1,63}}\.){{1,8}}[a-z]{{2,10}}/
       | (?:~|\.\.?)/ | /[\w.-]{{1,60}}/ | [A-Z]:\\){_REST}
    | (?:[\w.-]{{1,60}}[/\\]){{1,12}}[\w-]{{1,60}}\.[a-z]{{1,5}}\b)""",
    re.VERBOSE,
)
_HANDLE = re.compile(r"(?<![\w.])([^\W\d_]{2,20})_([^\W\d_]{2,20}\d{0,4})(?![\w(]|\.\w)")
_LONGEST_LEAD = 200  # characters of a word before its first sign


def read(draft: Draft) -> None:
    text, changes = draft.text, []
    if not draft.has("/", "\\", "@", "_"):
        return
    for start, end in _words_with_signs(text):
        if address := _ADDRESS.search(text, start, end):
            changes.append(draft.set_aside(*address.span()))
        elif (handle := _HANDLE.search(text, start, end)) and english.is_handle(handle[1].lower(), handle[2].lower()):
            spelling = " ".join(part[0].upper()[0] + part[1:] for part in handle.groups())
            draft.stand_ins.append((handle.start(), spelling))
    draft.overwrite(changes)


def _words_with_signs(text: str) -> Iterator[tuple[int, int]]:
    end = 0
    while sign := _SIGN.search(text, end):
        earliest = max(end, sign.start() - _LONGEST_LEAD)
        start = max(earliest, *(text.rfind(blank, earliest, sign.start()) + 1 for blank in " \n"))
        end = sign.end()
        yield start, end
