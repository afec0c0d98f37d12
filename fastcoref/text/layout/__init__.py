"""How a raw text is laid out: markup, code, pages, mail and turns. docs/layout.md has the rules.

Each module reads one kind of layout and marks it on a ``Draft``. All must stay linear, so a pattern either starts at a
line's start or has bounded repeats; and cheap on plain prose, so it starts with a rare character where it can.
"""

import re

from fastcoref.core.document import Document
from fastcoref.core.outline import Outline
from fastcoref.text.layout import addresses, code, emoji, html, mail, markdown, pages, pronouns, turns
from fastcoref.text.layout.draft import Draft

# One line with no sign of any layout, as most short texts are.
_BARE_LINE = re.compile(r"""(?=[^\s-])[A-Za-z0-9À-ɏ ,.;?!%()'"‘’“”–—…-]*""")


def read_layout(document: Document) -> Draft:
    draft = Draft(document.text or "", document.given_turns or ())
    if document.outline is not None:
        _take_outline(document.outline, draft)
    if document.given_turns is None and _BARE_LINE.fullmatch(draft.text, 1, len(draft.text) - 1):
        turns.read(draft)  # "Q." needs no colon
    else:
        _read_structure(document, draft)
    pronouns.read(draft)
    return draft


def _take_outline(outline: Outline, draft: Draft) -> None:
    spans = [(draft.position(start), draft.position(end), is_block) for start, end, is_block in outline.code]
    draft.hide((start, end) for start, end, is_block in spans if is_block)
    draft.overwrite([draft.set_aside(start, end) for start, end, is_block in spans if start < end and not is_block])
    draft.breaks += map(draft.position, outline.breaks)


def _read_structure(document: Document, draft: Draft) -> None:
    code.read(draft)  # first, since code may look like anything else
    if document.outline is None:
        pages.read(draft)
        html.read(draft)
    markdown.read_inline(draft)  # labels and headers may be bold
    if document.given_turns is not None:
        turns.take_given(draft)
    elif not mail.read(draft):
        turns.read(draft)
    markdown.read_blocks(draft)  # mail needed the marks of quotation
    pages.join_broken_words(draft)
    addresses.read(draft)
    emoji.read(draft)
    markdown.read_escapes(draft)  # last, so that nothing takes their signs for markup
