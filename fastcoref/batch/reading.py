"""Cutting input files into documents, which stay unparsed: parsing is the workers' share."""

from collections.abc import Generator, Iterator
from contextlib import closing
from typing import NamedTuple

from fastcoref.batch.coverage import Position
from fastcoref.batch.job import Style
from fastcoref.batch.parts import Failed, Resolved
from fastcoref.batch.survey import InputFile
from fastcoref.core.document import Source
from fastcoref.core.errors import InputError, MissingDependencyError
from fastcoref.core.urls import cause_of, without_secrets
from fastcoref.io import open_sources
from fastcoref.io.places import shown
from fastcoref.io.ranges import Block


class Item(NamedTuple):
    """A document to resolve, one that has failed already, or a block of documents."""

    start: Position
    end: Position
    source: Source  # of a block, the first
    failure: Failed | None
    share: int  # of its file's bytes, for the progress line
    block: Block | None = None
    earlier: Resolved | None = None  # its result, where it need not be resolved again
    format: str | None = None  # of that result, where the document is no longer there to tell
    models: tuple[str, ...] = ()  # those of the shard that the result comes from

    @property
    def documents(self) -> int:
        return len(self.block.lines) if self.block else 1

    @property
    def is_rest(self) -> bool:
        """Whether it stands for all of its file that could not be read."""
        return bool(self.failure) and not (self.source.lines or self.source.fields)

    def cut(self, count: int) -> tuple["Item", "Item"]:
        """A block's first so many documents, and the others."""
        assert self.block
        head, rest = self.block.cut(count)
        middle, share = (self.start[0], self.start[1] + count), self.share * count // self.documents
        return (
            Item(self.start, middle, self.source, None, share, head),
            Item(middle, self.end, next(rest.sources()), None, self.share - share, rest),
        )

    def one_by_one(self) -> Iterator["Item"]:
        if not self.block:
            yield self
            return
        (file, first), count = self.start, self.documents
        for index, source in enumerate(self.block.sources()):
            end = self.end if index + 1 == count else (file, first + index + 1)
            share = self.share * (index + 1) // count - self.share * index // count
            yield Item((file, first + index), end, source, None, share)


# Its number first, and last how many of the file's bytes are read.
_Found = tuple[int, Source, Block | None, Failed | None, int]


def read_items(file: InputFile, number: int, style: Style, text_id: str | None) -> Iterator[Item]:
    """Items whose stretches run to the file's end. If reading cannot go on, the last one stands for all the rest.

    The file is checked for changes at its end. Whoever acts on an item before that must check it first.
    """
    with closing(_documents(file, style, text_id)) as documents:
        if (first := next(documents, None)) is None:
            return
        index, source, block, failure, reached = first
        counted = 0
        for following in documents:  # one ahead, to know the last
            yield Item((number, index), (number, following[0]), source, failure, reached - counted, block)
            counted = reached
            index, source, block, failure, reached = following
    file.check_unchanged()
    yield Item((number, index), (number + 1, 0), source, failure, max(file.size - counted, 0), block)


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
            in_place=style.output_format == "resolved",
        ) as sources:
            for found in sources.in_blocks():
                block, source = (found, next(found.sources())) if isinstance(found, Block) else (None, found)
                damage, reached = sources.damage(source), sources.bytes_read(source, file.size)
                # Version 1 of the records took the lines above the first record for documents, and numbered them.
                index, more = count or sources.passed_over, len(block.lines) - 1 if block else 0
                line, count = source.line + more, index + more + 1
                yield index, source, block, Failed("input", str(damage)) if damage else None, reached
    except MissingDependencyError:
        raise
    except Exception as error:  # when a connection drops, each of fsspec's back ends has errors of its own
        is_ours = isinstance(error, InputError)
        reason = error if is_ours else f"{shown(file.path)}: cannot be read ({cause_of(error, file.path)})"
        rest = f"; nothing after the document at line {line} was read" if line else ""
        place = Source("text", without_secrets(file.path), line + 1)
        yield count, place, None, Failed("input", f"{reason}{rest}"), file.size
