"""From bytes to text: in the encoding that is declared or named, else UTF-8, else charset-normalizer's guess."""

import codecs
import io
import math
import re
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

from fastcoref.core.errors import InputError, UsageError
from fastcoref.io.places import shown, warn_at
from fastcoref.io.streams import read_some

DAMAGE = "\udc80"  # stands for bytes that the encoding does not have; no decoder gives a lone surrogate
_MARK_DAMAGE = "fastcoref.mark-damage"
codecs.register_error(_MARK_DAMAGE, lambda error: (DAMAGE, error.end))

_CHUNK = 1 << 16
_SAMPLE = 1 << 20  # bytes at a file's start, from which its encoding is told
_MARK_BYTES = 9  # more than were peeked at for signs of compression
_MARKS = {  # UTF-32's starts with UTF-16's
    codecs.BOM_UTF32_LE: "UTF-32-LE",
    codecs.BOM_UTF32_BE: "UTF-32-BE",
    codecs.BOM_UTF16_LE: "UTF-16-LE",
    codecs.BOM_UTF16_BE: "UTF-16-BE",
    codecs.BOM_UTF8: "UTF-8",
}
_GUESSES = {"utf_8": "UTF-8", "utf_16_le": "UTF-16-LE", "utf_16_be": "UTF-16-BE", "cp1252": "Windows-1252"}
_BINARY = {
    rb"PK\x03\x04": "is a zip archive or an Office document; name the one NAME.zip, save the other as .docx or .csv",
    rb"(?s).{257}ustar ? ?\0": "is a tar archive; give it as a file whose name ends in .tar or .tar.gz",
    rb"\xd0\xcf\x11\xe0": "is a locked or older Office document; save it as .docx or .csv, without a password",
    rb"\{\\rtf": "is Rich Text; save it as .docx or plain text",
}


def check_encoding(name: object) -> None:
    try:
        if name is not None:
            io.TextIOWrapper(io.BytesIO(b"    "), name, _MARK_DAMAGE).read(0)  # type: ignore[arg-type]
    except (LookupError, TypeError, ValueError) as error:
        raise UsageError(f"the encoding must be a name such as utf-8, cp1252 or utf-16-le, not {name!r}") from error


def declared_encoding(charset: str | None) -> str | None:
    """What a server's word for it means. As browsers know, Latin-1 and ASCII are said of Windows-1252."""
    try:
        check_encoding(charset)
    except UsageError:
        return None
    return charset and ("Windows-1252" if codecs.lookup(charset).name in ("iso8859-1", "ascii") else charset)


class Decoder:
    """The text of a stream, in pieces, with DAMAGE for bad bytes. ``encoding`` is settled with the first."""

    def __init__(self, stream: BinaryIO, path: str, encoding: str | None, is_live: bool = False) -> None:
        self._stream, self._path, self._named, self._is_live = stream, path, encoding, is_live
        self.encoding, self.mark_size = encoding or "UTF-8", 0

    def __iter__(self) -> Iterator[str]:
        data, failure = self._sample()
        for magic, problem in _BINARY.items():
            if re.match(magic, data):
                raise InputError.at(shown(self._path), None, problem)
        mark = next(filter(data.startswith, _MARKS), b"")
        self.encoding, self.mark_size = _MARKS.get(mark) or self._named or _guess(data, self._path), len(mark)
        decoder = codecs.getincrementaldecoder(self.encoding)(_MARK_DAMAGE)
        sample = io.BytesIO(data[len(mark) :])
        try:
            yield from map(decoder.decode, iter(partial(sample.read, _CHUNK), b""))
            if failure:
                raise failure
            yield from map(decoder.decode, iter(partial(read_some, self._stream, _CHUNK), b"") if data else ())
            yield decoder.decode(b"", True)
        except UnicodeError as error:  # as for "utf-16" with no mark
            raise InputError.at(shown(self._path), None, f"is not {self.encoding} ({error})") from error

    def _sample(self) -> tuple[bytes, InputError | None]:
        """With any failure to read on, which must not cost the lines before it. A pipe's next line may be slow."""
        sample = bytearray()
        try:
            while len(sample) < (_MARK_BYTES if self._is_live else _SAMPLE) and (
                data := read_some(self._stream, _CHUNK)
            ):
                sample += data
        except InputError as error:
            return bytes(sample), error
        return bytes(sample), None


def _guess(sample: bytes, path: str) -> str:
    """The library rules UTF-8 out for one stray byte, and finds Chinese in any short text: it needs a short list."""
    text = codecs.utf_8_decode(sample, _MARK_DAMAGE, len(sample) < _CHUNK)[0]  # a long one may end in mid-character
    if 50 * sample.count(0) > len(sample):
        candidates = ["utf_8", "utf_16_le" if sample[1::2].count(0) > sample[::2].count(0) else "utf_16_be"]
    elif 2 * text.count(DAMAGE) > len(text) - len(text.encode("ascii", "ignore")):
        candidates = ["cp1252"]
    else:
        return "UTF-8"
    from charset_normalizer import from_bytes  # takes longer to import than a short text to resolve

    best = from_bytes(sample, cp_isolation=candidates, threshold=math.inf, preemptive_behaviour=False).best()
    if (encoding := _GUESSES[best.encoding] if best else "UTF-8") != "UTF-8":
        warn_at(path, None, f"is not UTF-8, and is read as {encoding}; --encoding confirms that or names another")
    return encoding
