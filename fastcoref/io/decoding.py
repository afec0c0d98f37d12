"""From bytes to lines, in whichever encoding a file was saved."""

import codecs
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

from fastcoref._ext.io.lines import split
from fastcoref.core import limits
from fastcoref.core.errors import InputError, LimitError
from fastcoref.io.places import shown

ENCODING_BYTES = 400  # of a file's start, in which UTF-16 without a mark shows
_CHUNK = 1 << 16
_BOMS = {  # UTF-32's starts with UTF-16's
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_BINARY = {
    b"PK\x03\x04": "is a zip archive or an Office document; unpack it, or save it as plain text",
    b"%PDF-": "is a PDF; extract its text first",
    b"\xfd7zXZ": "is compressed with xz; decompress it, or use gzip or zstd",
    b"BZh91AY": "is compressed with bzip2; decompress it, or use gzip or zstd",
    b"{\\rtf": "is Rich Text; save it as plain text",
}


class _ZeroByteError(Exception):
    """Raised where the line is not known."""


def declared_encoding(head: bytes) -> str | None:
    """The encoding that a byte order mark shows, or else the zero bytes of UTF-16."""
    for mark, encoding in _BOMS.items():
        if head.startswith(mark):
            return encoding
    head = head[:ENCODING_BYTES]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 and min(even, odd) * 8 < max(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def decode_lines(stream: BinaryIO, path: str) -> Iterator[str]:
    """The lines of a stream, with their endings: LF, CRLF or CR."""
    return chain.from_iterable(_line_batches(stream, shown(path)))


def _line_batches(stream: BinaryIO, path: str) -> Iterator[list[str]]:
    number = 1
    pending: list[str] = []  # the pieces of a line whose end has not come yet
    size = 0
    try:
        for text in _decode(stream, path):
            lines = split(text)
            if not lines:
                continue
            if size + len(lines[0]) > limits.MAX_LINE_CHARACTERS:
                problem = f"the line has more than {limits.MAX_LINE_CHARACTERS:,} characters; give each record its own"
                raise LimitError.at(path, number, problem)
            unfinished = "" if lines[-1].endswith(("\n", "\r")) else lines.pop()
            if lines:
                lines[0] = "".join([*pending, lines[0]])
                pending, size = [], 0
                number += len(lines)
                yield lines
            pending.append(unfinished)
            size += len(unfinished)
    except _ZeroByteError as error:
        raise InputError.at(path, number, "holds a zero byte, so it is no text file; save it as UTF-8") from error
    except UnicodeError as error:
        problem = "the line is not in UTF-8, UTF-16 or Windows-1252, or the file mixes them; save it as UTF-8"
        raise InputError.at(path, number, problem) from error
    if size:
        yield ["".join(pending)]


def _decode(stream: BinaryIO, path: str) -> Iterator[str]:
    """Pieces of text, none of which ends between CR and LF. All that precedes a bad byte comes before its error."""
    read = getattr(stream, "read1", stream.read)  # a pipe's lines are passed on as they come
    data = stream.read(4)
    data += read(_CHUNK) if data else b""
    for magic, problem in _BINARY.items():
        if data.startswith(magic):
            raise InputError.at(path, None, problem)
    declared = declared_encoding(data)
    decoder = codecs.getincrementaldecoder(declared or "utf-8")()
    undecided = declared is None  # ASCII so far, which UTF-8 and Windows-1252 share
    held = ""
    while True:
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeDecodeError as error:
            if not (undecided and _is_windows_1252(error.object)):
                yield held + error.object[: error.start].decode(error.encoding, "ignore")
                raise
            decoder = codecs.getincrementaldecoder("cp1252")()
            text = decoder.decode(error.object)
        if b"\0" in data and "\0" in text:  # the bytes are quicker to search
            yield held + text.partition("\0")[0]
            raise _ZeroByteError
        undecided = undecided and text.isascii()
        text = held + text
        held = "\r" if data and text.endswith("\r") else ""
        yield text.removesuffix(held)
        if not data:
            return
        data = read(_CHUNK)


def _is_windows_1252(data: bytes) -> bool:
    """Whether bytes that are not UTF-8 are Windows-1252, rather than UTF-8 with some damage."""
    as_utf8 = data.decode("utf-8", "ignore")
    damaged = len(data) - len(as_utf8.encode())
    sound = len(as_utf8) - len(as_utf8.encode("ascii", "ignore"))
    return sound * 10 <= damaged and "\ufffd" not in data.decode("cp1252", "replace")
