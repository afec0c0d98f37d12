"""Code. A block makes no tokens, and code inside a sentence makes one."""

import re
from collections.abc import Iterator

from fastcoref.text.layout import fences, html
from fastcoref.text.layout.draft import Draft, blanked

_HTML = re.compile(r"<(?:(pre|script|style|textarea|svg|code|kbd|samp|tt|var)(?=[\s>])|!--|!\[CDATA\[|\?php)", re.I)
_HTML_INLINE = ("code", "kbd", "samp", "tt", "var")
_CLOSERS = {"<!--": "-->", "<![cdata[": "]]>", "<?php": "?>"}
_FRONT_MATTER = re.compile(r"\n(---|\+\+\+) *\n(?=[a-z][\w-]* *[:=]|(?<=\+\n))(?:.*\n){1,60}?\1 *(?=\n)")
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
_ASSIGNMENT = re.compile(
    r"""\n[ \t]*(?:(?:let|const|var|export) )?[A-Za-z_$][\w.-]{0,60} {0,40}[:+]?= ?[bfr]{0,2}"""
    r"""(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')[;,]? *(?:(?:#|//).*)?(?=\n)"""
)
# Inside a sentence: a formula, a template's field or a JSON object. Prices are written $$ too, with prose between.
_FORMULA = re.compile(
    r"\$\$(?:(?<=\n\$\$) *\n[^$]{1,2000}\n *|[^$\s]{1,200}|(?=[^$]{0,1000}[\\=^_{])(?:[^$\n]|\n(?!\n)){1,1000})\$\$"
    r"|\$(?=[A-Za-z\\])(?=[^$\n]{0,200}?[\\=^_])[^$\n]{1,200}(?<!\s)\$(?!\d)"
)
_FIELD = re.compile(r"\{(?:\{[^{}\n]{1,200}\}|%[^{}\n]{1,200}%|\s{0,20}[\"'][\w -]{1,60}[\"']:[^{}]{1,1000})\}")


def read(draft: Draft) -> None:
    if front_matter := _FRONT_MATTER.match(draft.text, 0, draft.end_of_turn(1)):
        draft.hide([front_matter.span()])
    if draft.has("`", "~"):
        draft.hide(list(fences.blocks(draft, _is_code)))
    if draft.has(">", "$"):
        draft.hide_matches(_SESSION)
    draft.substitute(_INDENTED, lambda block: blanked(block[0]) if _is_code(block[0]) else block[0])
    if draft.has("`"):  # before HTML, since Markdown writes of `<script>` thus
        draft.overwrite(list(_spans(draft)))
    if draft.has("<"):
        draft.overwrite(list(_in_html(draft)))
    if draft.has("="):
        draft.hide_matches(_ASSIGNMENT)
    if draft.has("::"):
        draft.hide_matches(_LITERAL_BLOCK)
    if draft.has("{") or (draft.has(":") and _OPENS_BLOCK.search(draft.text)):
        draft.substitute(_BARE_BLOCK, lambda block: blanked(block[0]) if _is_program(block[0]) else block[0])
    if draft.has("$"):
        draft.set_matches_aside(_FORMULA)
    if draft.has("{"):
        draft.set_matches_aside(_FIELD)


def _spans(draft: Draft) -> Iterator[tuple[int, str]]:
    for start, end, run in fences.spans(draft):
        yield draft.set_aside(start, end, " " * run + draft.text[start + run : end - run] + " " * run)


def _in_html(draft: Draft) -> Iterator[tuple[int, str]]:
    text, position, never_closed = draft.text, 0, set()
    while opening := _HTML.search(text, position):
        name = (opening[1] or "").lower()
        position, closer = opening.end(), f"</{name}" if name else _CLOSERS[opening[0].lower()]
        if closer in never_closed:
            continue
        if closing := re.compile(re.escape(closer) + r"\s{0,99}>" * bool(name), re.IGNORECASE).search(text, position):
            position = min(closing.end(), draft.end_of_turn(position))
            code = text[opening.start() : position]
            is_inline = name in _HTML_INLINE and "\n\n" not in code
            yield (
                draft.set_aside(opening.start(), position, html.shown(code))
                if is_inline
                else (opening.start(), blanked(code))
            )
        else:
            never_closed.add(closer)


def _is_program(block: str) -> bool:
    """Wrapped prose may have a line that starts with "if" and ends with a colon, too."""
    return bool(_LOOP.match(block)) or any(_LINE_OF_CODE.search(line[:200]) for line in block.split("\n"))


def _is_code(block: str) -> bool:
    lines = [line[:200] for line in block.split("\n") if line.strip()]
    is_list = any(line.lstrip().startswith(("- ", "* ", "+ ")) or "`" in line for line in lines)
    return not is_list and 3 * sum(bool(_LINE_OF_CODE.search(line)) for line in lines) >= max(len(lines), 1)
