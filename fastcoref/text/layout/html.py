"""HTML's tags and character references."""

import re
from html import unescape

from fastcoref.core.document import FILLER
from fastcoref.text.layout.draft import Draft

_BLOCKS = """address|article|aside|blockquote|body|br|button|caption|center|dd|details|div|dl|dt|figcaption|figure
    |footer|form|h[1-6]|head|header|hr|html|li|main|nav|ol|option|p|section|summary
    |table|tbody|td|tfoot|th|thead|title|tr|ul"""
_INLINE = "a|abbr|b|big|cite|code|del|em|font|i|img|ins|mark|q|s|small|span|strong|sub|sup|time|u|wbr"
_BLOCK = re.compile(_BLOCKS, re.IGNORECASE | re.VERBOSE)
_KNOWN = re.compile(f"{_BLOCKS}|{_INLINE}", re.IGNORECASE | re.VERBOSE)
_VALUE = r"""(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]{1,500})"""
_TAG = re.compile(rf"<(/?)([A-Za-z][\w:-]{{0,40}})((?:\s+[\w:.@-]{{1,60}}(?:={_VALUE})?){{0,40}})\s*(/?)>")
_DECLARATION = re.compile(r"<(?:!DOCTYPE|\?xml)[^<>]{0,300}>", re.IGNORECASE)
_REFERENCE = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,9}|#[0-9]{1,6}|#[xX][0-9A-Fa-f]{1,5});")


def read(draft: Draft) -> None:
    if draft.has("<"):
        closed = {tag[2] for tag in _TAG.finditer(draft.text) if tag[1]}
        draft.hide_matches(_DECLARATION)
        draft.substitute(_TAG, lambda tag: _without_tag(tag, closed))
    if draft.has("&"):
        draft.substitute(_REFERENCE, _character)


def _without_tag(tag: re.Match[str], closed: set[str]) -> str:
    """Neither "<dana>" in a chat nor "a <b and c> d" is a tag."""
    _, name, attributes, is_empty = tag.groups()
    is_known = name in closed or is_empty or _KNOWN.fullmatch(name)
    if not ("=" in attributes or name in closed or (is_known and not attributes)):
        return tag[0]
    return "\n\n" if _BLOCK.fullmatch(name) else ""


def _character(reference: re.Match[str]) -> str:
    character, width = unescape(reference[0]), len(reference[0])
    if len(character) != 1:
        return reference[0]
    if character.isspace():
        return ""
    if character in "\"'“”‘’«»…":  # the tokeniser tells these by what they touch
        return character.ljust(width) if reference.string[reference.start() - 1].isspace() else character.rjust(width)
    return character.ljust(width, FILLER)
