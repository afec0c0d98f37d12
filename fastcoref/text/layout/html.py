"""HTML's tags and character references."""

import re
from html import unescape

from fastcoref.core.document import FILLER
from fastcoref.text import english
from fastcoref.text.layout.draft import Draft, blanked

_BLOCKS = """address|article|aside|blockquote|body|br|button|caption|center|dd|details|div|dl|dt|figcaption|figure
    |footer|form|h[1-6]|head|header|hr|html|li|main|nav|ol|option|p|section|summary
    |table|tbody|td|tfoot|th|thead|title|tr|ul"""
_INLINE = "a|abbr|b|big|cite|code|del|em|font|i|img|ins|mark|q|s|small|span|strong|sub|sup|time|u|wbr|kbd|samp|tt|var"
BLOCK = re.compile(_BLOCKS, re.IGNORECASE | re.VERBOSE)
_KNOWN = re.compile(f"{_BLOCKS}|{_INLINE}", re.IGNORECASE | re.VERBOSE)
# As browsers read them: a quoted value needs no blank after it, and a bare one may hold quotation marks.
_VALUE = r""""[^"]*"|'[^']*'|[^\s"'<>][^\s<>]{0,2000}(?![^\s<>])"""
_ATTRIBUTE = rf"""(?:\s{{1,200}}|(?<=["']))[^\s"'<>/=]{{1,100}}(?:\s{{0,200}}=\s{{0,200}}(?:{_VALUE}))?"""
_TAG = re.compile(rf"<(/?)([A-Za-z][\w:-]{{0,40}})((?:{_ATTRIBUTE}){{0,100}})\s{{0,200}}(/?)>")
_DECLARATION = re.compile(r"<(?:!DOCTYPE|\?xml)[^<>]{0,300}>", re.IGNORECASE)
_FIRST_TAG = re.compile(r"[\s\ufeff]*<(?:[!?]|([A-Za-z]\w*)[\s/>])")
_MARKDOWN = re.compile(r"\n(?:#{1,6} |```)")
_REFERENCE = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,31}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});")
_CLITIC = re.compile(rf"(?:{'|'.join(english.CLITIC_ENDINGS)})\b", re.IGNORECASE)


def read(draft: Draft) -> None:
    if draft.has("<", "&"):
        draft.text = shown(draft.text)


def shown(text: str) -> str:
    """Without tags, and with a character for each reference, at the same offsets."""
    if "<" in text:
        closed = _closed(text)
        text = _DECLARATION.sub(lambda found: blanked(found[0]), text)
        text = _TAG.sub(lambda tag: _without_tag(tag, closed).ljust(len(tag[0])), text)
    return _REFERENCE.sub(lambda reference: _character(reference).ljust(len(reference[0])), text)


def has_tags(text: str) -> bool:
    closed = _closed(text)
    return "<!--" in text or any(_without_tag(tag, closed) != tag[0] for tag in _TAG.finditer(text))


def is_page(text: str) -> bool:
    """HTML from end to end, and not prose or Markdown that has some tags."""
    first = _FIRST_TAG.match(text)
    return bool(
        first and _KNOWN.fullmatch(first[1] or "p") and text.rstrip().endswith(">") and not _MARKDOWN.search(text)
    )


def references(source: str, shown: str) -> dict[str, str]:
    """The characters that a reader sees in place of references, and how each is written."""
    found = (each for each in _REFERENCE.finditer(source) if shown[each.start() : each.end()] != each[0])
    signs = ((unescape(each[0]), each) for each in found)
    return {
        sign: each[0]
        for sign, each in signs
        if len(sign) == 1 and (sign.isspace() or sign in shown[each.start() : each.end()])
    }


def _closed(text: str) -> set[str]:
    return {tag[2] for tag in _TAG.finditer(text) if tag[1]}


def _without_tag(tag: re.Match[str], closed: set[str]) -> str:
    """Neither "<dana>" in a chat nor "a <b and c> d" is a tag."""
    _, name, attributes, is_empty = tag.groups()
    is_known = name in closed or is_empty or _KNOWN.fullmatch(name)
    if not ("=" in attributes or name in closed or (is_known and not attributes)):
        return tag[0]
    return "\n\n" if BLOCK.fullmatch(name) else ""


def _character(reference: re.Match[str]) -> str:
    character, width = unescape(reference[0]), len(reference[0])
    if len(character) != 1:
        return reference[0]
    if character.isspace():
        return ""
    text, (start, end) = reference.string, reference.span()
    is_in_word = text[start - 1 : start].isalpha() and text[end : end + 1].isalpha() and not _CLITIC.match(text, end)
    if character in "\"'“”‘’«»…" and not (is_in_word and character in "'’"):  # these are told by what they touch
        opens = not text[start - 1 : start].strip() or (text[end : end + 1].isalnum() and not text[start - 1].isalnum())
        return character.ljust(width) if opens else character.rjust(width)
    return character.ljust(width, FILLER)
