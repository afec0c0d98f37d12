"""Reading and writing documents in every format.

Reading runs bytes (``inputs``) → lines (``decoding``) → a ``Source`` for each document (a format's ``split``) →
a ``Document`` (its ``parse``). A bad document thus spoils no other.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import BinaryIO, NamedTuple

from fastcoref.core.clustering import Clustering
from fastcoref.core.document import Document, Source
from fastcoref.core.errors import InputError, UsageError
from fastcoref.io import detection
from fastcoref.io.blocks import is_row
from fastcoref.io.decoding import decode_lines
from fastcoref.io.formats import (
    ace,
    characters,
    columns,
    conll2012,
    conllu,
    conllu_writer,
    jsonl,
    parquet,
    records,
    semeval,
    text,
)
from fastcoref.io.inputs import Inputs, expand, open_binary, peek
from fastcoref.io.places import distinct_ids, shown

__all__ = [
    "INPUT_FORMATS",
    "OUTPUT_FORMATS",
    "parse",
    "place_of",
    "read",
    "read_lines",
    "render",
    "split",
    "with_marked_mentions",
]

ErrorHandler = Callable[[InputError, int], None]


class _Format(NamedTuple):
    split: Callable[[Iterable[str], str, int], Iterator[Source]]
    parse: Callable[..., Document]
    render: Callable[[Document, Clustering | None], str] | None


_FORMATS = {
    "conllu": _Format(conllu.split, conllu.parse, conllu_writer.render),
    "conll2012": _Format(partial(columns.split, "conll2012"), conll2012.parse, conll2012.render),
    "semeval": _Format(partial(columns.split, "semeval"), semeval.parse, semeval.render),
    "jsonl": _Format(jsonl.split, jsonl.parse, jsonl.render),
    "text": _Format(text.split, text.parse, text.render),
    "ace": _Format(ace.split, ace.parse, None),
}
INPUT_FORMATS = (*_FORMATS, "parquet")
OUTPUT_FORMATS = tuple(name for name, format in _FORMATS.items() if format.render)


def read(path: Inputs, format: str | None = None, text_field: str = "text") -> Iterator[Document]:
    """The documents in files, one at a time.

    ``path`` is a file, a folder, a glob, an fsspec URL, "-" for standard input, or a list of these. Each file's
    format is told from its content unless ``format`` names it. ``text_field`` is the key of the text in a record.
    """
    if format is not None:
        _check_format(format, INPUT_FORMATS)
    files = expand(path)
    ids = distinct_ids(files)
    return (_named(document, ids.get(file)) for file in files for document in _read_file(file, format, text_field))


def _named(document: Document, text_id: str | None) -> Document:
    is_text = document.source is not None and document.source.format == "text"
    return replace(document, name=text_id) if text_id and is_text else document


def with_marked_mentions(document: Document) -> Document:
    """A text record's clusters become its gold. They bring their own tokens: a model's might cut across them."""
    if document.is_raw and (given := records.character_clusters(document)):
        return characters.with_mentions(characters.tokenise(document, given[0]), *given)
    return document


def _read_file(path: str, format: str | None, text_field: str) -> Iterator[Document]:
    with _opened(path, format) as (stream, lines, found):
        documents: Iterator[Document]
        if "parquet" in (format, found):
            if format not in (None, found):
                raise InputError.at(shown(path), None, f"is not {format}; leave out --from")
            documents = (parse(source, text_field) for source in parquet.split(stream, path))
        else:
            documents = read_lines(lines, path, format or found, text_field=text_field)
        try:
            first = next(documents, None)
        except InputError as error:
            if format in (None, found):
                raise
            raise type(error)(f"{error}. The file looks like {found}, not {format}") from error
        if first is None:
            raise InputError.at(shown(path), None, "holds no documents")
        yield first
        yield from documents


@contextmanager
def _opened(path: str, format: str | None) -> Iterator[tuple[BinaryIO, Iterator[str], str]]:
    """A file's bytes, its lines, and the format that they seem to have."""
    with open_binary(path) as opened:
        start, stream = peek(opened, len(parquet.MAGIC) + 1)
        if start[:-1] == parquet.MAGIC and start[-1] < ord(" "):
            yield stream, iter(()), "parquet"
            return
        lines = decode_lines(stream, path)
        head = detection.first_lines(lines)
        if not any(map(str.strip, head)) and len(head) < detection.LINES_TO_SEE:
            raise InputError.at(shown(path), None, "is empty")
        if format is None:
            detection.refuse_rows_of_texts(path, head)
        yield stream, chain(head, lines), detection.detect(head)


def read_lines(
    lines: Iterable[str],
    path: str,
    format: str,
    first_line: int = 1,
    text_field: str = "text",
    on_error: ErrorHandler | None = None,
) -> Iterator[Document]:
    """The documents in decoded lines, which keep their line ends.

    With ``on_error``, each bad document is passed to it with its first line's number, and reading goes on. An error
    after which the next document cannot be found, such as a limit on size, is still raised.
    """
    for source in split(lines, path, format, first_line):
        try:
            document = parse(source, text_field)
        except InputError as error:
            if on_error is None:
                raise
            on_error(error, source.line)
        else:
            yield document


def split(lines: Iterable[str], path: str, format: str, first_line: int = 1) -> Iterator[Source]:
    """The first half of ``read_lines``: each document's lines, not yet looked into."""
    _check_format(format, _FORMATS)
    return _FORMATS[format].split(lines, path, first_line)


def parse(source: Source, text_field: str = "text") -> Document:
    """The second half, which another process may do."""
    if source.format != "jsonl":
        return _FORMATS[source.format].parse(source)
    return (jsonl.parse if source.lines else records.parse)(source, text_field)  # a row of Parquet comes decoded


def render(document: Document, clustering: Clustering | None, format: str) -> str:
    """One document, ready to be joined to others. In the format that it came in, only the coreference changes.

    Mentions that the format cannot show are reported by a FastcorefWarning.
    """
    _check_format(format, OUTPUT_FORMATS)
    write = _FORMATS[format].render
    assert write is not None
    if document.is_raw and format not in ("jsonl", "text"):
        raise UsageError(f"{document.name!r} is raw text, which must be tokenised to be written as {format}")
    return write(document, clustering)


def place_of(document: Document, word: int | None = None) -> str:
    """For a message: the file and line of a document, or of one of its words."""
    source = document.source
    if source is None:
        return repr(document.name)
    index = 0
    if word is not None and source.format in ("conllu", "conll2012", "semeval"):
        rows = [index for index, line in enumerate(source.lines) if is_row(line)]
        if source.format == "conllu":
            rows = [index for index in rows if source.lines[index].split()[0].isdecimal()]
        index = rows[min(word, len(rows) - 1)] if rows else 0
    return f"{shown(source.path)}:{source.line + index}"


def _check_format(format: str, known: Iterable[str]) -> None:
    if format not in known:
        raise UsageError(f"the format must be one of {', '.join(known)}, not {format!r}")
