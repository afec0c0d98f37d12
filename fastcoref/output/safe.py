"""Keeping a user's text as text: nothing in it may steer a terminal."""

import re

# Control characters but tab and line breaks, overrides of the writing direction, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]|\r(?!\n)")


def printable(text: str) -> str:
    """The text with each control character written as its escape."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    return printable(re.sub(r"\s+", lambda gap: gap[0] if gap[0].strip(" ") == "" else " ", text))
