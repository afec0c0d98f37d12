"""Clusters as HTML: a self-contained page, or a plain fragment for notebooks."""

import base64
import hashlib
import re
from collections.abc import Iterable, Iterator
from html import escape
from itertools import chain
from pathlib import Path
from string import Template

from fastcoref.output.key import unmatched_links
from fastcoref.output.marks import Mark, Offsets, Sheet, Step, marks_of, walk

Faults = dict[str, dict[Offsets, Offsets]]  # "wrong" or "missed" -> a mention -> the one before it

_HUES = (210, 25, 140, 320, 50, 265, 175, 0, 90, 235, 295)
_BLOCK_CHARACTERS = 3_000  # the browser lays out only the blocks in sight, which keeps a novel quick
_BLOCK_BUTTONS = 100
_FRAGMENT_CHARACTERS = 10_000  # a notebook stores its outputs
_FRAGMENT_ENTITIES = 30
_LONGEST_QUOTE = 60
_NOT_IN_HTML = re.compile("[\x00\ud800-\udfff]")
_CONTROLS = re.compile("[\x01-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def page(sheets: Iterable[Sheet]) -> Iterator[str]:
    """One page for all the documents, in pieces, so that it can be written as they are resolved."""
    template, style, script = (
        Path(__file__).with_name(f"page.{kind}").read_text(encoding="utf-8") for kind in ("html", "css", "js")
    )
    head, foot = template.split("$documents")
    remaining = iter(sheets)
    first = [sheet] if (sheet := next(remaining, None)) else []
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    yield Template(head).substitute(title=_as_text(first[0].title if first else ""), style=style, hash=script_hash)
    yield from map(_section, chain(first, remaining))
    yield Template(foot).substitute(script=script)


def fragment(sheet: Sheet) -> str:
    """The start of a document, with inline styles and no script, as notebooks allow."""

    def highlight(entity: int) -> str:
        return f'<span style="background:hsla({_hue(entity)},80%,55%,.3);border-radius:3px;padding:0 2px"'

    pieces = []
    marks = [mark for mark in marks_of(sheet) if mark.end <= _FRAGMENT_CHARACTERS]
    for piece in walk(sheet.text[:_FRAGMENT_CHARACTERS], marks):
        if isinstance(piece, str):
            pieces.append(_as_text(piece))
            continue
        step, mark = piece
        assert mark.entity is not None
        if step in (Step.OPEN, Step.RESUME):
            pieces.append(f'{highlight(mark.entity)} title="{_as_text(sheet.entities[mark.entity].name)}">')
        else:
            pieces.append(f"<sub>{mark.entity + 1}</sub>" * (step is Step.CLOSE) + "</span>")
    legend = [
        f"{highlight(number)}>{_as_text(entity.name)}<sub>{number + 1}</sub></span>"
        for number, entity in enumerate(sheet.entities[:_FRAGMENT_ENTITIES])
    ]
    if len(sheet.text) > _FRAGMENT_CHARACTERS or len(sheet.entities) > _FRAGMENT_ENTITIES:
        legend.append("… <code>to_html()</code> shows all")
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="line-height:1.9">'  # or "$5 and $6" turns into a formula
        f'<div style="white-space:pre-wrap">{"".join(pieces)}</div><p>{" ".join(legend) or "No clusters."}</p></div>'
    )


def _as_text(text: str) -> str:
    """Escaped for content and attributes. A parser drops a bare carriage return, and a terminal obeys controls."""
    return _CONTROLS.sub(lambda found: f"&#{ord(found[0])};", _NOT_IN_HTML.sub("\ufffd", escape(text)))


def _hue(entity: int) -> int:
    return _HUES[entity % len(_HUES)]


def _section(sheet: Sheet) -> str:
    # Largest first, in the list and in the choice of colours.
    sheet = sheet._replace(entities=sorted(sheet.entities, key=lambda entity: -len(entity.mentions)))
    marks = marks_of(sheet)
    faults: Faults = {}
    if sheet.key is not None:
        clusters = [[mention[:2] for mention in entity.mentions] for entity in sheet.entities]
        faults = {"wrong": unmatched_links(clusters, sheet.key), "missed": unmatched_links(sheet.key, clusters)}
        marks += [Mark(*span, None) for span in faults["missed"].keys() - {mark[:2] for mark in marks}]
    return (
        f"<section><h2>{_as_text(sheet.title)}</h2>"
        f'<nav aria-label="Entities">{_buttons(sheet, faults) or "<p>No clusters.</p>"}</nav>'
        f'<article><div dir="auto">{"".join(_marked_text(sheet.text, marks, faults))}</div></article></section>\n'
    )


def _buttons(sheet: Sheet, faults: Faults) -> str:
    buttons = [
        f'<button data-follow=".{kind}">'
        f'<span class="name"><span class="sample-{kind}">{kind.title()} links</span></span>'
        f'<span class="count">{len(links):,}</span></button>'
        for kind, links in faults.items()
    ]
    buttons += [
        f'<button data-entity="{number}" style="--hue:{_hue(number)}"><span class="name">{_as_text(entity.name)}</span>'
        f'<span class="type">{_as_text(entity.type or "")}</span><span class="count">{len(entity.mentions):,}</span>'
        "</button>"
        for number, entity in enumerate(sheet.entities)
    ]
    blocks = (buttons[start : start + _BLOCK_BUTTONS] for start in range(0, len(buttons), _BLOCK_BUTTONS))
    return "".join(f"<div>{''.join(block)}</div>" for block in blocks)


def _marked_text(text: str, marks: list[Mark], faults: Faults) -> Iterator[str]:
    depth = block_length = 0
    for piece in walk(text, marks):
        if isinstance(piece, str):
            block_length += len(piece)
            cut = _block_end(piece, block_length) if depth == 0 else 0
            if cut:
                yield _as_text(piece[:cut]) + '</div><div dir="auto">'
                block_length = len(piece) - cut
            yield _as_text(piece[cut:])
        elif piece[0] in (Step.OPEN, Step.RESUME):
            depth += 1
            yield _opening_tag(text, piece[1], faults if piece[0] is Step.OPEN else None)
        else:
            depth -= 1
            yield "</mark>"


def _block_end(piece: str, block_length: int) -> int:
    """Where in this piece a full block ends, or 0: at a line break, or in a text with none, after a sentence."""
    if block_length < _BLOCK_CHARACTERS:
        return 0
    return piece.rfind("\n") + 1 or (
        piece.rfind(". ") + 2 if block_length > 5 * _BLOCK_CHARACTERS and ". " in piece else 0
    )


def _opening_tag(text: str, mark: Mark, faults: Faults | None) -> str:
    """``faults`` is None for the rest of an interrupted mention."""
    attributes = "" if mark.entity is None else f' data-entity="{mark.entity}" style="--hue:{_hue(mark.entity)}"'
    if faults is None:
        return f'<mark{attributes} class="rest">'
    remarks = [] if mark.probability is None else [f"probability {mark.probability:.2f}"]
    kinds = [kind for kind, links in faults.items() if mark[:2] in links]
    for kind in kinds:
        start, end = faults[kind][mark[:2]]
        remarks.append(f"{kind} link to “{text[start : min(end, start + _LONGEST_QUOTE)]}”")
    if kinds:
        attributes += f' class="{" ".join(kinds)}"'
    if remarks:
        attributes += f' title="{_as_text("; ".join(remarks))}"'
    return f"<mark{attributes}>"
