"""Markup that was left in a text. The model has seen none, and takes "**" or "<b>" for part of a name."""

import re

_BLOCKS = "p|div|br|hr|li|ul|ol|h[1-6]|blockquote|table|tr|td|th"
_INLINE = "a|b|i|u|em|strong|span|mark|code|small|sub|sup|img"
_ATTRIBUTES = r"""(?:\s[\w-]{1,40}=(?:"[^"<>]{0,500}"|'[^'<>]{0,500}')){0,10}\s?"""
_TAG = re.compile(rf"</?(?:({_BLOCKS})|{_INLINE}){_ATTRIBUTES}/?>", re.IGNORECASE)
# Stars that touch a word on one side only: not a bullet, nor 2*3.
_EMPHASIS = re.compile(r"\*(?:(?<![\w*]\*)\*{0,2}(?=[^\s*])|(?<=[^\s*]\*)\*{0,2}(?![\w*]))")


def blank_markup(text: str) -> str:
    """Blanks in place of Markdown's emphasis and common HTML tags, so that all offsets still hold."""
    for sign, pattern in (("<", _TAG), ("*", _EMPHASIS)):
        if sign in text:
            text = pattern.sub(_blanks, text)
    return text


def _blanks(markup: re.Match[str]) -> str:
    """A block's tag ends the sentence, as a form feed does."""
    return ("\f" if markup.lastindex else "").ljust(len(markup[0]))
