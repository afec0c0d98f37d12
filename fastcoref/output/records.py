"""Results as text, in every output format. ``resolve`` and ``batch`` both write through ``render``."""

from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING

from fastcoref import io
from fastcoref.core.document import Source
from fastcoref.output import terminal

if TYPE_CHECKING:
    from fastcoref.result import Result

# Besides the file formats there are views of a result. "text" is one of them here: the clusters, made readable.
SUFFIXES = {name: io.FORMATS[name].suffixes[0] for name in io.OUTPUT_FORMATS} | {"resolved": ".jsonl", "html": ".html"}
OUTPUT_FORMATS = tuple(SUFFIXES)


def default_format(source: Source | None) -> str:
    """Annotated input goes back in its own format; text, tables and formats that have no writer go to JSON Lines."""
    own = io.FORMATS.get(source.format) if source else None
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


def render(
    result: "Result",
    format: str | None = None,
    *,
    keep_pronouns: bool = False,
    min_probability: float = 0.0,
    colour: bool = False,
) -> str:
    """One result in one of OUTPUT_FORMATS (None: ``default_format``), ending in a line break.

    Renderings can be concatenated, except for "html", which is a whole page. "resolved" gives plain text, but for
    a text record it gives "jsonl" with "resolved_text" added. ``keep_pronouns`` and ``min_probability``
    apply to "resolved", and ``colour`` to "text".
    Write the string as UTF-8 with ``errors="backslashreplace"``: a text may hold lone surrogates.
    """
    format = format or default_format(result.document.source)
    if format == "html":
        return result.to_html()
    if format == "text":
        return terminal.render(result._sheet(), colour)
    document, source = result.document, result.document.source
    if format == "resolved":
        text = result.resolved_text(keep_pronouns=keep_pronouns, min_probability=min_probability)
        if source is None or source.text_field is None:
            return text if text.endswith(("\n", "\r")) else text + "\n"
        format = "jsonl"
        document = replace(document, source=replace(source, fields={**source.fields, "resolved_text": text}))
    singletons = result._singletons
    if singletons is None:
        singletons = not (document.came_as_text and io.format_named(format, io.OUTPUT_FORMATS).holds_raw_text)
    return io.render(document, result._clustering if singletons else result._clustering.without_singletons(), format)
