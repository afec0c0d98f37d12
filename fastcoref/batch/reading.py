"""Cutting input files into documents, which stay unparsed: parsing is the workers' share."""

from collections.abc import Generator, Iterator
from contextlib import closing
from typing import NamedTuple

from fastcoref.batch.coverage import Position
from fastcoref.batch.job import Failed
from fastcoref.batch.survey import InputFile
from fastcoref.core.document import Source
from fastcoref.core.errors import InputError, MissingDependencyError
from fastcoref.io import open_sources
from fastcoref.io.places import shown


class Item(NamedTuple):
    """A document to resolve, or one that has failed already."""

    start: Position
    end: Position
    source: Source
    failure: Failed | None
    share: int  # of its file's bytes, for the progress line


_Found = tuple[Source, Failed | None, int]  # and how many of the file's bytes are read by then


def read_items(file: InputFile, number: int, format: str | None, text_id: str | None) -> Iterator[Item]:
    """Items whose stretches fill the file's. If reading cannot go on, the last one stands for all the rest."""
    with closing(_documents(file, format, text_id)) as documents:
        source, failure, reached = next(documents)
        index = counted = 0
        for following in documents:  # one ahead, to know the last
            file.check_unchanged()
            yield Item((number, index), (number, index + 1), source, failure, reached - counted)
            index, counted = index + 1, reached
            source, failure, reached = following
    file.check_unchanged()
    yield Item((number, index), (number + 1, 0), source, failure, max(file.size - counted, 0))


def _documents(file: InputFile, format: str | None, text_id: str | None) -> Generator[_Found, None, None]:
    line = 0
    try:
        if file.fingerprint is None:
            raise InputError(file.problem)
        with open_sources(file.path, format, name=text_id, location=file.location, salvage=True) as sources:
            for source in sources:
                damage, reached = sources.damage(source), sources.bytes_read(source, file.size)
                line = source.line
                yield source, Failed("input", str(damage)) if damage else None, reached
        if not line:
            raise InputError.at(shown(file.path), None, "holds no documents")
    except MissingDependencyError:
        raise
    except Exception as error:  # when a connection drops, each of fsspec's back ends has errors of its own
        reason = error if isinstance(error, InputError) else f"{shown(file.path)}: cannot be read ({error!r})"
        rest = f"; nothing after the document at line {line} was read" if line else ""
        yield Source("text", file.path, line + 1), Failed("input", f"{reason}{rest}"), file.size
