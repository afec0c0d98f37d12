"""Plain text: a file is one document, with every character as it was saved."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from fastcoref.core import limits
from fastcoref.core.clustering import Clustering
from fastcoref.core.document import Document, Source
from fastcoref.io.blocks import whole_text
from fastcoref.io.places import fallback_name


def split(
    lines: Iterable[str], path: str, first_line: int, format: str = "text", limit: int | None = None
) -> Iterator[Source]:
    text = whole_text(lines, path, limit or limits.MAX_DOCUMENT_CHARACTERS)
    if text.strip():
        yield Source(format, path, first_line, [text], named=False)


def parse(source: Source, text_field: str) -> Document:
    name = source.fields.get("id") or fallback_name(source.path)
    return Document(name, text=source.lines[0], source=replace(source, fields={}) if source.fields else source)


def render(document: Document, clustering: Clustering | None) -> str:
    """The text alone. An empty line follows one that was not a file of its own."""
    text = document.with_text().text or ""
    if document.source is not None and document.source.format == "text":
        return text if text.endswith(("\n", "\r")) else text + "\n"
    return text + "\n\n"
