"""Where text is cut into tokens. No other module does it.

Models read the tokens of ``tokenise``. Two patterns beside it need no model, and each keeps a convention that users see
in their output, so neither can give way to it unnoticed.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from fastcoref._ext.text.tokens import Tokeniser
from fastcoref.core.clustering import IntArray, int_array
from fastcoref.core.document import Document, TextWords
from fastcoref.text import english
from fastcoref.text.markup import blank_markup

_ACCENTS = r"\u0300-\u036f"  # they may be characters of their own
_CLITIC = rf"['’](?:{'|'.join(english.CLITIC_ENDINGS)})\b"
_NEGATION = r"n['’]t\b"
_LETTERS = rf"(?:[^\W_]|[{_ACCENTS}])+"

# The words that resolved text is made of, as a writer counts them: "well-known", "s/he" and "didn't" are one each.
WRITTEN_WORD = re.compile(
    rf"{_LETTERS}(?:(?:[-.&/]|,(?=\d)|(?!{_CLITIC})['’]){_LETTERS})*|{_CLITIC}|--+|\S", re.IGNORECASE
)
# The tokens that `convert` and the ACE reader give a text.
_FILE_TOKEN = re.compile(
    rf"""(?:[A-Z]\.){{2,}} | (?:{"|".join(sorted(english.SHORT_TITLES))}|[A-HJ-Z])\.
    | \d+(?:[.,:]\d+)+ | &\w{{2,6}}; | {_NEGATION} | {_CLITIC}
    | (?:(?!{_NEGATION})[\w{_ACCENTS}])+ | \.{{2,}} | -{{2,}} | \S""",
    re.VERBOSE,
)


def tokenise(document: Document, tokeniser: Tokeniser) -> Document:
    """A raw document with its words, offsets and sentences."""
    text = document.text or ""
    offsets, sentence_starts = tokeniser(blank_markup(text))
    return replace(document, words=TextWords(text, offsets), offsets=offsets, sentence_starts=sentence_starts)


def file_tokens(text: str, edges: Iterable[int]) -> IntArray:
    """The offsets of tokens that cover all but the blanks of a text, and cross none of the ``edges``."""
    pieces = pairwise(sorted({0, len(text), *edges}))
    found = [token.span() for start, end in pieces for token in _FILE_TOKEN.finditer(text, start, end)]
    return int_array(found).reshape(-1, 2)
