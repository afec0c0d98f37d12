"""What a row of the table of formats holds. The rest of the package asks the row, and never compares names."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, BinaryIO

from fastcoref.core.clustering import Clustering
from fastcoref.core.document import Document, Source
from fastcoref.io.blocks import is_row
from fastcoref.io.formats.columns import split_row

MAGIC_BYTES = 8  # of a file's start, which a binary format is recognised by
_LINE_START = 2000  # characters: a line may be a whole book, and its start tells as much


@dataclass(frozen=True)
class Head:
    """A file's first lines, in the forms that recognisers share."""

    lines: Sequence[str]

    @cached_property
    def text(self) -> str:
        return "".join(line[:_LINE_START] for line in self.lines)

    @cached_property
    def rows(self) -> list[list[str]]:
        """The cells of each line that is neither empty nor a comment."""
        return [split_row(line[:_LINE_START]) for line in self.lines if is_row(line)]


@dataclass(frozen=True)
class LineReader:
    """For a format that is text. It gets decoded lines, which keep their ends."""

    recognise: Callable[[Head], bool] | None  # None: never told from the content
    split: Callable[[Iterable[str], str, int], Iterator[Source]]  # from the lines, the path and the first line's number
    guesses: bool = False  # it has no sure sign, so it is asked after those that have


@dataclass(frozen=True)
class ByteReader:
    """For a binary format, whose documents are numbered from 1 in ``Source.line``."""

    recognise: Callable[[bytes], bool]  # from the first MAGIC_BYTES
    split: Callable[[BinaryIO, str], Iterator[Source]]  # from the stream and the path
    count: Callable[[BinaryIO], int]  # of documents, for progress: the place in such a file says nothing


@dataclass(frozen=True)
class Format:
    """``reader`` only cuts a file into documents. ``parse`` looks into one, perhaps in another process."""

    name: str
    suffixes: tuple[str, ...]  # a batch run's shards get the first
    reader: LineReader | ByteReader
    parse: Callable[[Source, str], Document]  # the string is the key of the text in a record
    render: Callable[[Document, Clustering | None], str] | None = None  # one document, ready to be joined to others
    _: KW_ONLY
    holds_raw_text: bool = False  # it can be written without tokens
    holds_coreference: bool = True
    whole_file: bool = False  # a file is one document, so damage anywhere spoils it all
    named_after_file: bool = False  # where files share a name, ``parse`` finds a distinct one in ``fields["id"]``
    chosen_by_suffix: bool = False  # `resolve -o NAME.SUFFIX` writes it without --to
    unmarked_may_be_empty: bool = False  # a document with no mentions looks like one that was never annotated
    word_lines: Callable[[Source], list[int]] | None = None  # each word's index in ``Source.lines``, for messages
    record_id: Callable[[Source], Any] | None = None  # of a document that may fail to parse, for the list of failures
