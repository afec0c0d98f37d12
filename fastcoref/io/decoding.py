"""From bytes to text: in the encoding that a file declares or the user names, else UTF-8, else a library's guess."""

import codecs
import io
import math
import re
from collections.abc import Iterator
from typing import BinaryIO

from fastcoref.core.errors import InputError, UsageError
from fastcoref.io.places import shown, warn_at
from fastcoref.io.streams import read_some

DAMAGE = "\udc80"  # stands for bytes that the encoding does not have; no decoder gives a lone surrogate
_MARK_DAMAGE = "fastcoref.mark-damage"
codecs.register_error(_MARK_DAMAGE, lambda error: (DAMAGE, error.end))

_CHUNK = 1 << 16
_MARKS = {  # UTF-32's starts with UTF-16's
    codecs.BOM_UTF32_LE: "UTF-32-LE",
    codecs.BOM_UTF32_BE: "UTF-32-BE",
    codecs.BOM_UTF16_LE: "UTF-16-LE",
    codecs.BOM_UTF16_BE: "UTF-16-BE",
    codecs.BOM_UTF8: "UTF-8",
}
_GUESSES = {"utf_8": "UTF-8", "utf_16_le": "UTF-16-LE", "utf_16_be": "UTF-16-BE", "cp1252": "Windows-1252"}
_BINARY = {
    rb"PK\x03\x04": "is a zip archive or an Office document; name it NAME.zip, or save it as text or CSV",
    rb"(?s).{257}ustar ? ?\0": "is a tar archive; give it as a file whose name ends in .tar or .tar.gz",
    rb"\xd0\xcf\x11\xe0": "is an Office document; save it as plain text or CSV",
    rb"%PDF-": "is a PDF; extract its text first",
    rb"\{\\rtf": "is Rich Text; save it as plain text",
}


def check_encoding(name: object) -> None:
    try:
        if name is not None:
            io.TextIOWrapper(io.BytesIO(b"    "), name, _MARK_DAMAGE).read(0)  # type: ignore[arg-type]
    except (LookupError, TypeError, ValueError) as error:
        raise UsageError(f"the encoding must be a name such as utf-8, cp1252 or utf-16-le, not {name!r}") from error


class Decoder:
    """The text of a stream, in pieces, with DAMAGE for bad bytes. ``encoding`` is the one in use by then."""

    def __init__(self, stream: BinaryIO, path: str, encoding: str | None) -> None:
        self._stream, self._path = stream, path
        self._is_settled = encoding is not None
        self._use(encoding or "UTF-8")
        self._lead: int | None = None  # while Windows-1252 is a guess: how far the signs of that outnumber UTF-8's
        self.mark_size = 0
        self.is_mixed = False  # it was taken for Windows-1252, and has turned out to be UTF-8

    def __iter__(self) -> Iterator[str]:
        data = self._stream.read(4)
        data += read_some(self._stream, _CHUNK) if data else b""
        for magic, problem in _BINARY.items():
            if re.match(magic, data):
                raise InputError.at(shown(self._path), None, problem)
        if mark := next(filter(data.startswith, _MARKS), b""):
            self._use(_MARKS[mark])
            self._is_settled, self.mark_size = True, len(mark)
        elif not self._is_settled and 50 * data.count(0) > len(data):  # more zeros than a stray one
            # Read in the wrong order, a short text is fair Chinese, so the library is not left to choose the order.
            self._guess(data, ["utf_8", "utf_16_le" if data[1::2].count(0) > data[::2].count(0) else "utf_16_be"])
        try:
            yield self._decode(data[len(mark) :], final=False)
            while data:
                data = read_some(self._stream, _CHUNK)
                yield self._decode(data, final=not data)
        except UnicodeError as error:  # as for "utf-16" with no mark
            raise InputError.at(shown(self._path), None, f"is not {self.encoding} ({error})") from error

    def _use(self, encoding: str) -> None:
        self.encoding = encoding
        self._decoder = codecs.getincrementaldecoder(encoding)(_MARK_DAMAGE)

    def _decode(self, data: bytes, final: bool) -> str:
        if self._lead is not None:
            self._lead += _lead_of_damage(data.decode("utf-8", _MARK_DAMAGE))
            if self._lead <= 0:
                self._lead, self.is_mixed = None, True
                self._use("UTF-8")
        pending = self._decoder.getstate()[0]
        text = self._decoder.decode(data, final)
        if self._is_settled or text.isascii():  # ASCII leaves the choice open
            return text
        self._is_settled = True
        # The library rules UTF-8 out for a single stray byte, so it is asked only where those are the majority.
        if (lead := _lead_of_damage(text)) > 0 and self._guess(pending + data, ["cp1252"]):
            self._lead = lead
            return self._decoder.decode(pending + data, final)
        return text

    def _guess(self, data: bytes, candidates: list[str]) -> bool:
        from charset_normalizer import from_bytes  # takes longer to import than a short text to resolve

        # Its default threshold refuses tables and French, which have many signs and accents.
        best = from_bytes(data, cp_isolation=candidates, threshold=math.inf, preemptive_behaviour=False).best()
        if best is None or (encoding := _GUESSES[best.encoding]) == self.encoding:
            return False
        self._use(encoding)
        self._is_settled = True
        warn_at(self._path, None, f"is not UTF-8, and is read as {encoding}; --encoding confirms that or names another")
        return True


def _lead_of_damage(as_utf8: str) -> int:
    """The bad bytes, less the sound characters that are not ASCII."""
    return 2 * as_utf8.count(DAMAGE) - (len(as_utf8) - len(as_utf8.encode("ascii", "ignore")))
