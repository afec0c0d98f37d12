"""Cutting input files into documents, which stay unparsed: parsing is the workers' share."""

from collections.abc import Generator, Iterator
from contextlib import closing
from typing import NamedTuple

from fastcoref.batch.coverage import Position
from fastcoref.batch.job import Failed, Resolved, Style
from fastcoref.batch.survey import InputFile
from fastcoref.core.document import Source
from fastcoref.core.errors import InputError, MissingDependencyError
from fastcoref.io import open_sources
from fastcoref.io.places import shown, without_secrets


class Item(NamedTuple):
    """A document to resolve, or one that has failed already."""

    start: Position
    end: Position
    source: Source
    failure: Failed | None
    share: int  # of its file's bytes, for the progress line
    earlier: Resolved | None = None  # its result, where it need not be resolved again
    format: str | None = None  # of that result, where the document is no longer there to tell


_Found = tuple[int, Source, Failed | None, int]  # its number first, and last how many of the file's bytes are read


def read_items(file: InputFile, number: int, style: Style, text_id: str | None) -> Iterator[Item]:
    """Items whose stretches run to the file's end. If reading cannot go on, the last one stands for all the rest."""
    with closing(_documents(file, style, text_id)) as documents:
        index, source, failure, reached = next(documents)
        counted = 0
        for following in documents:  # one ahead, to know the last
            file.check_unchanged()
            yield Item((number, index), (number, index + 1), source, failure, reached - counted)
            counted = reached
            index, source, failure, reached = following
    file.check_unchanged()
    yield Item((number, index), (number + 1, 0), source, failure, max(file.size - counted, 0))


def _documents(file: InputFile, style: Style, text_id: str | None) -> Generator[_Found, None, None]:
    line = count = 0
    try:
        if file.fingerprint is None:
            raise InputError(file.problem)
        with open_sources(
            file.path,
            style.input_format,
            text_field=style.text_field,
            encoding=style.encoding,
            name=text_id,
            location=file.location,
            salvage=True,
        ) as sources:
            for source in sources:
                damage, reached = sources.damage(source), sources.bytes_read(source, file.size)
                # Version 1 of the records took the lines above the first record for documents, and numbered them.
                line, count = source.line, (count or sources.passed_over) + 1
                yield count - 1, source, Failed("input", str(damage)) if damage else None, reached
        if not line:
            raise InputError.at(shown(file.path), None, "holds no documents")
    except MissingDependencyError:
        raise
    except Exception as error:  # when a connection drops, each of fsspec's back ends has errors of its own
        reason = (
            error
            if isinstance(error, InputError)
            else f"{shown(file.path)}: cannot be read ({without_secrets(repr(error))})"
        )
        rest = f"; nothing after the document at line {line} was read" if line else ""
        yield count, Source("text", without_secrets(file.path), line + 1), Failed("input", f"{reason}{rest}"), file.size
