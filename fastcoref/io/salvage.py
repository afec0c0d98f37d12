"""Reading on past a damaged line, so that in a batch run it costs one document and not the rest of its file."""

import re
from collections.abc import Iterator
from io import TextIOWrapper
from itertools import islice
from typing import BinaryIO

from fastcoref.core import limits
from fastcoref.core.document import Source
from fastcoref.core.errors import InputError
from fastcoref.io.decoding import ENCODING_BYTES, declared_encoding, decode_lines
from fastcoref.io.inputs import open_binary, peek
from fastcoref.io.places import error_at

_TOO_LONG = "\udc00"  # stands in for a line; bytes that are not UTF-8 become the surrogates from \udc80 on
_DAMAGE = re.compile("[\0\udc00\udc80-\udcff]")


class Lines:
    """A file's lines. With ``salvage``, they go on past a damaged one as UTF-8, with the damage left in."""

    def __init__(self, stream: BinaryIO, opened: BinaryIO, path: str, location: str, salvage: bool) -> None:
        self.opened = opened  # from ``open_binary``; salvaging opens the file again
        self.error: InputError | None = None  # what would have ended the reading
        self._location = location
        self._lines = decode_lines(stream, path)
        self._salvage = salvage

    def __iter__(self) -> Iterator[str]:
        return self._salvaged() if self._salvage else self._lines

    def _salvaged(self) -> Iterator[str]:
        count = 0
        try:
            for line in self._lines:
                yield line
                count += 1
        except InputError as error:
            self.error = error
            with open_binary(self._location) as self.opened:
                start, stream = peek(self.opened, ENCODING_BYTES)
                if declared_encoding(start) not in (None, "utf-8-sig"):
                    raise
                yield from islice(_lenient_lines(stream), count, None)


def _lenient_lines(stream: BinaryIO) -> Iterator[str]:
    limit = limits.MAX_LINE_CHARACTERS
    with TextIOWrapper(stream, "utf-8-sig", "surrogateescape", newline="") as text:
        while line := text.readline(limit + 1):
            if len(line) <= limit:
                yield line
                continue
            yield f"{line[:100]}{_TOO_LONG}\n"
            while line and not line.endswith(("\n", "\r")):
                line = text.readline(limit)


def find_damage(source: Source) -> InputError | None:
    for index, line in enumerate(source.lines):
        if found := _DAMAGE.search(line):
            problem = {
                "\0": "holds a zero byte",
                _TOO_LONG: f"has more than {limits.MAX_LINE_CHARACTERS:,} characters",
            }.get(found[0], "is not valid UTF-8")
            return error_at(source, index, f"the line {problem}")
    return None
