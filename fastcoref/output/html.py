"""Clusters as HTML: a self-contained page, or a plain fragment for notebooks."""

import base64
import hashlib
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from string import Template

from fastcoref.output.cast_panel import cast_panel
from fastcoref.output.key import unmatched_links
from fastcoref.output.marks import Line, Mark, Offsets, Sheet, Step, marks_of, walk
from fastcoref.output.markup import as_text, hue

Faults = dict[str, dict[Offsets, Offsets]]  # "wrong" or "missed" -> a mention -> the one before it

_BLOCK_CHARACTERS = 3_000  # the browser lays out only the blocks in sight, which keeps a novel quick
_BLOCK_BUTTONS = 100
_FRAGMENT_CHARACTERS = 10_000  # a notebook stores its outputs
_FRAGMENT_ENTITIES = 30
_LONGEST_QUOTE = 60


def page(sheets: Iterable[Sheet]) -> Iterator[str]:
    """One page for all the documents, in pieces, so that it can be written as they are resolved."""
    template, style, script = map(part, ("html", "css", "js"))
    head, foot = template.split("$documents")
    remaining = iter(sheets)
    first = [sheet] if (sheet := next(remaining, None)) else []
    title = as_text(first[0].title if first else "")
    yield Template(head).substitute(title=title, style=style, hash=script_hash(script))
    yield from map(_section, chain(first, remaining))
    yield Template(foot).substitute(script=script)


def part(kind: str) -> str:
    return Path(__file__).with_name(f"page.{kind}").read_text(encoding="utf-8")


def script_hash(script: str) -> str:
    """By which a page's policy allows it, and no other."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def fragment(sheet: Sheet) -> str:
    """The start of a document, with inline styles and no script, as notebooks allow."""

    def highlight(entity: int) -> str:
        return f'<span style="background:hsla({hue(entity)},80%,55%,.3);border-radius:3px;padding:0 2px"'

    pieces = []
    marks = [mark for mark in marks_of(sheet) if mark.end <= _FRAGMENT_CHARACTERS]
    for piece in walk(sheet.text[:_FRAGMENT_CHARACTERS], marks):
        if isinstance(piece, str):
            pieces.append(as_text(piece))
            continue
        step, mark = piece
        assert mark.entity is not None
        if step in (Step.OPEN, Step.RESUME):
            pieces.append(f'{highlight(mark.entity)} title="{as_text(sheet.entities[mark.entity].name)}">')
        else:
            pieces.append(f"<sub>{mark.entity + 1}</sub>" * (step is Step.CLOSE) + "</span>")
    legend = [
        f"{highlight(number)}>{as_text(entity.name)}<sub>{number + 1}</sub></span>"
        for number, entity in enumerate(sheet.entities[:_FRAGMENT_ENTITIES])
    ]
    if len(sheet.text) > _FRAGMENT_CHARACTERS or len(sheet.entities) > _FRAGMENT_ENTITIES:
        legend.append("… <code>to_html()</code> shows all")
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="line-height:1.9">'  # or "$5 and $6" turns into a formula
        f'<div style="white-space:pre-wrap">{"".join(pieces)}</div><p>{" ".join(legend) or "No clusters."}</p></div>'
    )


def _section(sheet: Sheet) -> str:
    sheet = sheet.largest_first()  # in the list and in the choice of colours
    marks = [*(Mark(line.start, line.end, None, line=line) for line in sheet.lines), *marks_of(sheet)]
    faults: Faults = {}
    if sheet.key is not None:
        clusters = [[mention[:2] for mention in entity.mentions] for entity in sheet.entities]
        faults = {"wrong": unmatched_links(clusters, sheet.key), "missed": unmatched_links(sheet.key, clusters)}
        marks += [Mark(*span, None) for span in faults["missed"].keys() - {mark[:2] for mark in marks if not mark.line}]
    return (
        f"<section><h2>{as_text(sheet.title)}</h2>{cast_panel(sheet)}"
        f'<nav aria-label="Entities">{_buttons(sheet, faults) or "<p>No clusters.</p>"}</nav>'
        f'<article><div dir="auto">{"".join(_marked_text(sheet, marks, faults))}</div></article></section>\n'
    )


def _buttons(sheet: Sheet, faults: Faults) -> str:
    buttons = [
        f'<button data-follow=".{kind}">'
        f'<span class="name"><span class="sample-{kind}">{kind.title()} links</span></span>'
        f'<span class="count">{len(links):,}</span></button>'
        for kind, links in faults.items()
    ]
    buttons += [
        f'<button data-entity="{number}" style="--hue:{hue(number)}"><span class="name">{as_text(entity.name)}</span>'
        f'<span class="type">{as_text(entity.type or "")}</span><span class="count">{len(entity.mentions):,}</span>'
        "</button>"
        for number, entity in enumerate(sheet.entities)
    ]
    blocks = (buttons[start : start + _BLOCK_BUTTONS] for start in range(0, len(buttons), _BLOCK_BUTTONS))
    return "".join(f"<div>{''.join(block)}</div>" for block in blocks)


def _marked_text(sheet: Sheet, marks: list[Mark], faults: Faults) -> Iterator[str]:
    depth = block_length = position = 0
    for piece in walk(sheet.text, marks):
        if isinstance(piece, str):
            block_length += len(piece)
            cut = _block_end(piece, block_length) if depth == 0 else 0
            if cut:
                yield as_text(piece[:cut]) + f'</div><div dir="auto" data-start="{position + cut}">'
                block_length = len(piece) - cut
            yield as_text(piece[cut:])
            position += len(piece)
        elif piece[0] in (Step.OPEN, Step.RESUME):
            depth += 1
            step, mark = piece
            if mark.line:
                yield _line_tag(sheet, mark.line, step is Step.RESUME)
            else:
                yield _opening_tag(sheet.text, mark, faults if step is Step.OPEN else None)
        else:
            depth -= 1
            yield "</q>" if piece[1].line else "</mark>"


def _block_end(piece: str, block_length: int) -> int:
    """Where in this piece a full block ends, or 0: at a line break, or in a text with none, after a sentence."""
    if block_length < _BLOCK_CHARACTERS:
        return 0
    return piece.rfind("\n") + 1 or (
        piece.rfind(". ") + 2 if block_length > 5 * _BLOCK_CHARACTERS and ". " in piece else 0
    )


def _line_tag(sheet: Sheet, line: Line, is_rest: bool) -> str:
    attributes = ' class="rest"' * is_rest
    if line.speaker is not None:
        name = as_text(sheet.entities[line.speaker].name)
        attributes += f' data-speaker="{line.speaker}" style="--hue:{hue(line.speaker)}"'
        attributes += f' title="{name} speaks, probability {line.probability:.2f}"'
    if line.addressee is not None:
        attributes += f' data-to="{line.addressee}"'
    return f"<q{attributes}>"


def _opening_tag(text: str, mark: Mark, faults: Faults | None) -> str:
    """``faults`` is None for the rest of an interrupted mention."""
    attributes = "" if mark.entity is None else f' data-entity="{mark.entity}" style="--hue:{hue(mark.entity)}"'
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
        attributes += f' title="{as_text("; ".join(remarks))}"'
    return f"<mark{attributes}>"
