"""Results as text, in every output format. ``resolve`` and ``batch`` both write through ``render``."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from fastcoref import io
from fastcoref.analysis.rewrite.editor import apply_edits
from fastcoref.core.clustering import Clustering
from fastcoref.core.document import Document, Source
from fastcoref.io.formats import jsonl
from fastcoref.io.formats.fields import is_ours, with_fields
from fastcoref.io.formats.json_values import dumps
from fastcoref.io.formats.records import to_record
from fastcoref.output import terminal
from fastcoref.output.style import OutputStyle

if TYPE_CHECKING:
    from fastcoref.result import Result

# Besides the file formats there are views of a result. "text" is one of them here: the clusters, made readable.
_VIEWS = {"resolved": ".jsonl", "chunks": ".jsonl", "html": ".html"}
SUFFIXES = {name: io.FORMATS[name].suffixes[0] for name in io.OUTPUT_FORMATS} | _VIEWS
OUTPUT_FORMATS = tuple(SUFFIXES)
_PLAIN = OutputStyle()
_OF_WHOLE_TEXT = {"clusters", "entities", "edits", "characters", "quotations", "resolved_text", "chunk", "start", "end"}
_REPEATED_CHARACTERS = 2000  # of a record's own fields, in each of its chunks


def default_format(source: Source | None, style: OutputStyle = _PLAIN) -> str:
    """Annotated input goes back in its own format; text, tables, details and formats with no writer to JSON Lines."""
    own = io.FORMATS.get(source.format) if source and not style.details else None
    return own.name if own and own.render and own.holds_coreference and not own.separators else "jsonl"


def format_of_suffix(suffix: str) -> str | None:
    """The format that an output file's name asks for, if any."""
    if suffix == SUFFIXES["html"]:
        return "html"
    return next((row.name for row in io.FORMATS.values() if row.chosen_by_suffix and suffix in row.suffixes), None)


def as_record(result: "Result") -> "Result":
    """A plain text's result as if the text had come in a record, so that every view of it is one too."""
    document = result.document
    if document.source is None or document.source.format != "text":
        return result
    source = replace(document.source, fields={"id": document.name, "text": document.text}, text_field="text")
    result = copy(result)
    result.document = replace(document, source=source)
    return result


def render(result: "Result", format: str | None = None, style: OutputStyle = _PLAIN, *, colour: bool = False) -> str:
    """One result in one of OUTPUT_FORMATS (None: ``default_format``), each line ending in a line break.

    Renderings can be concatenated, except for "html", which is a whole page. "resolved" gives plain text, but for
    a text record, or with details, it gives "jsonl" with "resolved_text" added. ``colour`` applies to "text".
    Write the string as UTF-8 with ``errors="backslashreplace"``: a text may hold lone surrogates.
    """
    document, source = result.document, result.document.source
    format = format or default_format(source, style)
    if format == "html":
        return result.to_html()
    if format == "text":
        return terminal.render(result._sheet(with_cast=False), colour)
    if format == "chunks":
        return "".join(map(jsonl.line_of, _chunk_records(result, style)))
    if style.details:
        return jsonl.line_of(detailed_record(result, style, format == "resolved"))
    if format != "resolved":
        return io.render(document, _written(result, format), format)
    text = result.resolved_text(**style.rewriting)
    if source is None or source.text_field is None:
        return text if text.endswith(("\n", "\r")) else text + "\n"
    return jsonl.line_of(to_record(document, _written(result, "jsonl"), resolved_text=text))


def detailed_record(result: "Result", style: OutputStyle, is_resolved: bool) -> dict[str, Any]:
    added: dict[str, Any] = {"entities": [cluster.to_dict() for cluster in result.clusters]}
    if is_resolved:
        edits = result.edits(**style.rewriting)
        added = {"resolved_text": apply_edits(result.text, edits), **added, "edits": list(map(vars, edits))}
    return to_record(result.document, _written(result, "jsonl"), **added, **result._cast.details())


def _written(result: "Result", format: str) -> Clustering:
    singletons = result._singletons
    if singletons is None:
        singletons = not (result.document.came_as_text and io.format_named(format, io.OUTPUT_FORMATS).holds_raw_text)
    return result._clustering if singletons else result._clustering.without_singletons()


def _chunk_records(result: "Result", style: OutputStyle) -> Iterator[dict[str, Any]]:
    first, others = _passed_on(result.document)
    notes = {"notes": result.notes} if result.notes else {}
    for number, piece in enumerate(result._pieces(style.max_characters, **style.rewriting)):
        ours = {"chunk": number} | piece.chunk().to_dict() | (piece.details() if style.details else {}) | notes
        yield with_fields(others if number else first, ours)


def _passed_on(document: Document) -> tuple[dict[str, Any], dict[str, Any]]:
    """A text record's fields for its first chunk, and for the others, which go without the largest of them."""
    source = document.source
    fields, text_field = (source.fields, source.text_field) if source and source.text_field else ({}, None)
    kept = {"id": document.name} | {
        key: value
        for key, value in fields.items()
        if key != text_field and not (key in _OF_WHOLE_TEXT and is_ours(key, fields, text_field))
    }
    sizes = sorted((len(key) + len(dumps(value)), key) for key, value in kept.items() if key != "id")
    totals = accumulate(size for size, _ in sizes)
    large = {key for (_, key), total in zip(sizes, totals, strict=True) if total > _REPEATED_CHARACTERS}
    return kept, {key: value for key, value in kept.items() if key not in large}
