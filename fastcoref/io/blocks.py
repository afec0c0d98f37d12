"""Cutting a stream of lines into documents, with a bound on what is held."""

import io
import re
from collections.abc import Iterable, Iterator

from fastcoref._ext.io.lines import take_until
from fastcoref.core import limits
from fastcoref.core.document import Source
from fastcoref.core.errors import LimitError
from fastcoref.io.places import error_at, shown


def is_row(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "#")


def cut_before(
    marker: re.Pattern[str], keyword: str, lines: Iterable[str], path: str, first_line: int
) -> Iterator[tuple[int, list[str]]]:
    """Each document's first line number and lines. A document starts at a comment that ``marker`` matches.

    Every such comment holds ``keyword``, which is quicker to look for. Comments and empty lines at the top
    of the file belong to the first document.
    """
    block: list[str] = []
    lines, marked = iter(lines), False
    max_size, max_lines = limits.MAX_ANNOTATED_CHARACTERS, limits.MAX_DOCUMENT_LINES
    room = max_size
    while True:
        line, room = take_until(lines, block, keyword, room, max_lines)
        if room < 0 or len(block) > max_lines:
            problem = f"the document has more than {max_lines:,} lines or {max_size:,} characters; split it"
            raise LimitError.at(shown(path), first_line, problem)
        if line is None:
            break
        if marker.match(line):
            if marked or any(map(is_row, block)):
                yield first_line, block
                first_line += len(block)
                block, room = [], max_size
            line, marked = line.lstrip("\ufeff"), True  # files that were joined keep their byte order marks
        block.append(line)
        room -= len(line)
    if marked or any(map(is_row, block)):
        yield first_line, block


def check_row_lengths(source: Source) -> None:
    """Before rows are cut into cells, which take many times their size."""
    if max(map(len, source.lines), default=0) > limits.MAX_ROW_CHARACTERS:
        for index, line in enumerate(source.lines):
            if len(line) > limits.MAX_ROW_CHARACTERS and is_row(line):
                problem = f"the row has more than {limits.MAX_ROW_CHARACTERS:,} characters; give each word a line"
                raise error_at(source, index, problem, LimitError)


def whole_text(lines: Iterable[str], path: str, limit: int) -> str:
    """All the lines as one string, unless they hold more than ``limit`` characters."""
    text, size = io.StringIO(newline=""), 0
    for line in lines:
        size += text.write(line)
        if size > limit:
            raise LimitError.at(
                shown(path),
                None,
                f"has more than {limit:,} characters; split it, or save it as JSON Lines with a document a line",
            )
    return text.getvalue()
