"""What a row of the table of formats holds. The rest of the package asks the row, and never compares names."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

from fastcoref.core.clustering import Clustering
from fastcoref.core.document import Document, Source
from fastcoref.io.blocks import is_row
from fastcoref.io.formats.columns import split_row

MAGIC_BYTES, MAGIC_BYTES_OF_PIPE = 4096, 8  # of its start, by which a binary format is recognised. A pipe may be slow
_LINE_START = 2000  # characters: a line may be a whole book, and its start tells as much
_ROWS = 5


@dataclass(frozen=True)
class Head:
    """A file's first lines, in the forms that recognisers share."""

    lines: Sequence[str]

    @cached_property
    def text(self) -> str:
        return "".join(line[:_LINE_START] for line in self.top)

    @cached_property
    def top(self) -> Sequence[str]:
        """Up to the first few that are neither empty nor comments."""
        rows = [index for index, line in enumerate(self.lines) if is_row(line)]
        return self.lines[: rows[_ROWS - 1] + 1] if len(rows) >= _ROWS else self.lines

    @cached_property
    def rows(self) -> list[list[str]]:
        """The cells of those."""
        return [split_row(line[:_LINE_START]) for line in self.top if is_row(line)]


@dataclass(frozen=True)
class LineReader:
    """For a format that is text. It gets decoded lines, which keep their ends."""

    recognise: Callable[[Head], bool] | None  # None: never told from the content
    split: Callable[..., Iterator[Source]]  # from the lines, the path and the first line's number
    guesses: bool = False  # it has no sure sign, so it is asked after those that have
    is_sure: Callable[[Head], bool] | None = None  # enough to overrule another format's suffix; None: ``recognise`` is
    preamble: Callable[[Head], int] | None = None  # how many lines at the top are no part of the data
    one_a_line: Callable[[Head], bool] | None = None  # whether ``split`` may start at any line, each being a document
    takes: tuple[str, ...] = ()  # the keywords that ``split`` gets too: text_field, encoding, read_beside


@dataclass(frozen=True)
class ByteReader:
    """For a binary format, whose documents are numbered from 1 in ``Source.line``."""

    recognise: Callable[[bytes], bool]  # from the first MAGIC_BYTES
    # From a stream that can seek, and the path. It counts the documents too: the place in such a file says nothing.
    split: Callable[..., tuple[int, Iterator[Source]]]
    takes: tuple[str, ...] = ()
    is_legible: bool = False  # it may be read as text too, so a name or a format that says so is believed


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
    is_markup: bool = False  # around a text, and resolved text keeps it. So that reads the file as plain text
    chosen_by_suffix: bool = False  # `resolve -o NAME.SUFFIX` writes it without --to
    separators: str = ""  # a table's, the usual one first. Its ``render`` gives JSON Lines, which ``table`` lays out
    unmarked_may_be_empty: bool = False  # a document with no mentions looks like one that was never annotated
    word_lines: Callable[[Source], list[int]] | None = None  # each word's index in ``Source.lines``, for messages
    record_id: Callable[[Source], Any] | None = None  # of a document that may fail to parse, for the list of failures
