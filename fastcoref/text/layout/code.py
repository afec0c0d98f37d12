"""Code. A block makes no tokens, and code inside a sentence makes one."""

import re
from collections.abc import Iterator

from fastcoref.text.layout.draft import Draft, blanked

_FENCE = re.compile(r"```+|~~~+")
_LANGUAGE = re.compile(r"[ \t]?[\w{.][^\n`~]{0,80}\n")
_HTML_BLOCK = re.compile(r"<(?:(pre|script|style|textarea|svg)(?=[\s>])|!--)", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"\n\ufeff?(---|\+\+\+) *\n(?=[a-z][\w-]* ?[:=])(?:.*\n){1,60}?\1 *(?=\n)")
_SESSION = re.compile(r"\n[ \t]*(?:>>> (?:[\w.]+(?:[(\[]| = )|(?:import|from|for|def) \w).*(?:\n *\S.*)*|\$ [a-z./].*)")
_INDENTED = re.compile(r"\n *(?:\n(?: {4}|\t).*)+")
# Verse, letters and the further paragraphs of a list item are indented too.
_LINE_OF_CODE = re.compile(
    r"\w\([^\s()]*[),]|\w\(['\"]|[\w\])] [-+:=!]?= \S|[{}] *$|\); *$"
    r"|^\s*(?:\$ |#include|//|import [\w.]+ *$|for \w+ in [\w.]+:|SELECT .* FROM )| --?[a-z]+\b(?![-'])"
)
# Code that nothing marks: a statement that opens a block, or what follows reStructuredText's "::".
_STATEMENT = r"(?:for|while|if|def|class|with|try|async|function|func|fn|public|private|static|int|void)\b"
_BODY = r"(?:\n[ \t]+\S.*)+"
_BARE_BLOCK = re.compile(
    rf"\n[ \t]*{_STATEMENT}.{{0,200}}[:{{] *{_BODY}(?:\n(?:else|elif|except|\}}).{{0,200}}|{_BODY})*"
)
_LOOP = re.compile(r"\s*(?:for \w+(?:, \w+)? in [\w.]+|(?:if|while|class) [\w.]+):")
_OPENS_BLOCK = re.compile(r": *\n[ \t]")  # a quicker sieve
_LITERAL_BLOCK = re.compile(r"::(?:(?<=code-block::)|(?<=code::)|(?= *\n)).*(?:\n+[ \t].*)+")
# Inside a sentence: a formula, a template's field or a JSON object.
_FORMULA = re.compile(r"\$\$[^$]{1,1000}\$\$|\$(?=[A-Za-z\\])(?=[^$\n]{0,200}?[\\=^_])[^$\n]{1,200}(?<!\s)\$(?!\d)")
_FIELD = re.compile(r"\{(?:\{[^{}\n]{1,200}\}|%[^{}\n]{1,200}%|\s{0,20}[\"'][\w -]{1,60}[\"']:[^{}]{1,1000})\}")
# A quotation in old plain text opens with a backtick too, but the next one follows a blank.
_INLINE = re.compile(r"`(?<![\w`]`)(?:`(?!`)[^\n]{1,300}?(?<![\s`])``|[^`\n]{1,300}(?:\n[^`\n]{1,100})?(?<!\s)`)(?!`)")
_HTML_INLINE = re.compile(r"<(code|kbd|samp|tt|var)(?:\s[^<>]{0,300})?>[^<]{1,500}</\1>", re.IGNORECASE)


def read(draft: Draft) -> None:
    if front_matter := _FRONT_MATTER.match(draft.text, 0, draft.end_of_turn(1)):
        draft.hide([front_matter.span()])
    if draft.has("`", "~"):
        draft.hide(list(_fenced(draft)))
    if draft.has("<"):
        draft.hide(list(_html_blocks(draft)))
        draft.substitute(_HTML_INLINE, draft.set_aside)
    if draft.has(">", "$"):
        draft.hide_matches(_SESSION)
    draft.substitute(_INDENTED, lambda block: blanked(block[0]) if _is_code(block[0]) else block[0])
    if draft.has("`"):
        draft.substitute(_INLINE, draft.set_aside)
    if draft.has("::"):
        draft.hide_matches(_LITERAL_BLOCK)
    if draft.has("{") or (draft.has(":") and _OPENS_BLOCK.search(draft.text)):
        draft.substitute(_BARE_BLOCK, lambda block: blanked(block[0]) if _is_program(block[0]) else block[0])
    if draft.has("$"):
        draft.substitute(_FORMULA, draft.set_aside)
    if draft.has("{"):
        draft.substitute(_FIELD, draft.set_aside)


def _fenced(draft: Draft) -> Iterator[tuple[int, int]]:
    """Chat programs let a fence of backticks open and close anywhere in a line."""
    text, opening = draft.text, None
    for fence in _FENCE.finditer(text):
        if opening and fence.start() >= draft.end_of_turn(opening.start()):
            yield _unclosed(draft, opening)
            opening = None
        if opening is None:
            is_rule = len(fence[0]) > 3 or text[fence.start() - 1] != "\n" or text.startswith("\n\n", fence.end())
            opening = None if fence[0][0] == "~" and is_rule else fence
        elif fence[0].startswith(opening[0]):
            yield opening.start(), fence.end()
            opening = None
    if opening:
        yield _unclosed(draft, opening)


def _unclosed(draft: Draft, fence: re.Match[str]) -> tuple[int, int]:
    """In a text that was cut out of a longer one, a bare fence may as well be the end of a block."""
    names_language = _LANGUAGE.match(draft.text, fence.end()) and draft.text[fence.start() - 1].isspace()
    return fence.start(), draft.end_of_turn(fence.start()) if names_language and fence[0][0] == "`" else fence.end()


def _html_blocks(draft: Draft) -> Iterator[tuple[int, int]]:
    position, never_closed = 0, set()
    while opening := _HTML_BLOCK.search(draft.text, position):
        position, closer = opening.end(), f"</{opening[1].lower()}>" if opening[1] else "-->"
        if closer in never_closed:
            continue
        if closing := re.compile(closer, re.IGNORECASE).search(draft.text, position):
            position = min(closing.end(), draft.end_of_turn(position))
            yield opening.start(), position
        else:
            never_closed.add(closer)


def _is_program(block: str) -> bool:
    """Wrapped prose may have a line that starts with "if" and ends with a colon, too."""
    return bool(_LOOP.match(block)) or any(_LINE_OF_CODE.search(line[:200]) for line in block.split("\n"))


def _is_code(block: str) -> bool:
    lines = [line[:200] for line in block.split("\n") if line.strip()]
    is_list = any(line.lstrip().startswith(("- ", "* ", "+ ")) or "`" in line for line in lines)
    return not is_list and 3 * sum(bool(_LINE_OF_CODE.search(line)) for line in lines) >= max(len(lines), 1)
