"""Reading and writing documents in every format.

Reading runs bytes (``inputs``) → lines (``lines``) → a ``Source`` for each document (``sources``) → a ``Document``
(``parse``). A bad document thus spoils no other. ``formats.table`` says what each format does at each step.
"""

import os
from collections.abc import Iterator
from typing import Any

from fastcoref.core.clustering import Clustering
from fastcoref.core.document import Document, Source
from fastcoref.core.errors import InputError, UsageError
from fastcoref.io.decoding import check_encoding
from fastcoref.io.formats import characters, records
from fastcoref.io.formats.table import FORMATS, INPUT_FORMATS, OUTPUT_FORMATS, format_named
from fastcoref.io.inputs import Inputs, expand
from fastcoref.io.places import distinct_ids, report_empty, shown
from fastcoref.io.sources import open_sources

__all__ = [
    "FORMATS",
    "INPUT_FORMATS",
    "OUTPUT_FORMATS",
    "format_named",
    "may_be_empty",
    "open_sources",
    "parse",
    "place_of",
    "read",
    "render",
    "separator_for",
    "with_marked_mentions",
]


def read(
    path: Inputs,
    format: str | None = None,
    text_field: str = "text",
    encoding: str | None = None,
    *,
    in_place: bool = False,
) -> Iterator[Document]:
    """The documents in files, one at a time.

    ``path`` is a file, a folder, an archive, a glob, an fsspec URL, "-" for standard input, or a list of these. Each
    file's format is told from its name and content unless ``format`` names it. ``text_field`` is the key of the text
    in a record. ``encoding`` is that of files without a byte order mark; None is UTF-8, or a guess with a warning.
    ``in_place`` keeps the markup of HTML and subtitles in the text, so that resolved text is such a file again.
    """
    if format is not None:
        format_named(format)  # refused at the call, not at the first document
    check_encoding(encoding)
    files = expand(path)
    # Noted now, since a file that is empty may be about to receive the results, as with `| tee`.
    empty = {file for file in files if os.path.isfile(file) and not os.path.getsize(file)}
    return _read_files(files, empty, format, text_field, encoding=encoding, in_place=in_place)


def _read_files(
    files: list[str], empty: set[str], format: str | None, text_field: str, **options: Any
) -> Iterator[Document]:
    ids, passed = distinct_ids(files), []
    for file in files:
        if file in empty:
            passed.append(file)
            continue
        with open_sources(file, format, text_field=text_field, name=ids.get(file), **options) as sources:
            documents = (parse(source, text_field) for source in sources)
            try:
                first = next(documents, None)
            except InputError as error:
                if format in (None, sources.looks_like.name) or sources.looks_like.separators:
                    raise
                raise type(error)(f"{error}. The file looks like {sources.looks_like.name}, not {format}") from error
            if first is None:
                passed.append(file)
                empty.update([file] * sources.is_blank)
            else:
                yield first
                yield from documents
    if passed:
        report_empty(passed, len(passed) == len(files), "is empty" if passed[0] in empty else "holds no documents")


def parse(source: Source, text_field: str = "text") -> Document:
    """Look into what ``open_sources`` gave. Another process may do this."""
    return FORMATS[source.format].parse(source, text_field)


def render(document: Document, clustering: Clustering | None, format: str) -> str:
    """One document, ready to be joined to others. In the format that it came in, only the coreference changes.

    Mentions that the format cannot show are reported by a FastcorefWarning.
    """
    row = format_named(format, OUTPUT_FORMATS)
    assert row.render is not None
    if document.is_raw and not row.holds_raw_text:
        raise UsageError(f"{document.name!r} is raw text, which must be tokenised to be written as {format}")
    return row.render(document, clustering)


def separator_for(format: str, source: Source | None) -> str | None:
    """That of a table's cells, as its input had it if the format allows. None if the format is no table."""
    separators = FORMATS[format].separators if format in FORMATS else ""
    return source.separator if source and source.separator in tuple(separators) else separators[:1] or None


def with_marked_mentions(document: Document) -> Document:
    """A text record's clusters become its gold. They bring their own tokens: a model's might cut across them."""
    if document.is_raw and (given := records.character_clusters(document)):
        return characters.with_mentions(characters.tokenise(document, given[0]), *given)
    return document


def may_be_empty(document: Document) -> bool:
    """Whether a document without gold may have been annotated all the same, and have no mentions."""
    row = FORMATS.get(document.source.format) if document.source else None
    return row is not None and row.unmarked_may_be_empty


def place_of(document: Document, word: int | None = None) -> str:
    """For a message: the file and line of a document, or of one of its words."""
    source = document.source
    if source is None:
        return repr(document.name)
    index, row = 0, FORMATS.get(source.format)  # a caller's own tokens have no format
    if word is not None and row and row.word_lines and (lines := row.word_lines(source)):
        index = lines[min(word, len(lines) - 1)]
    return f"{shown(source.path)}:{source.line + index}"
