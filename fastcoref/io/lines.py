"""A file's lines, with their ends. A damaged one ends the reading, or in a batch run costs only its document."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

from fastcoref._ext.io.lines import split
from fastcoref.core import limits
from fastcoref.core.document import Source
from fastcoref.core.errors import InputError, LimitError
from fastcoref.io.decoding import DAMAGE, Decoder
from fastcoref.io.places import shown

_TOO_LONG = "\udc00"  # stands for the rest of a line
_FAULT = re.compile(f"[\0{DAMAGE}{_TOO_LONG}]")
_ARRAY = re.compile(r'\s*\[\s*\{\s*"')
_ARRAY_PIECE = 1 << 20


class Lines:
    """Lines end in LF, CRLF or CR. A JSON array is often one line of any length, so that alone comes in pieces.

    With ``salvage`` the lines go on past damage, which is left in them for ``damage`` to find.
    """

    def __init__(
        self, stream: BinaryIO, path: str, encoding: str | None = None, salvage: bool = False, is_live: bool = False
    ) -> None:
        self._decoder, self._path, self._salvage = Decoder(stream, path, encoding, is_live), shown(path), salvage
        self.is_live = is_live  # it comes through a pipe, so nothing may wait for more than it needs
        self.error: InputError | None = None  # the first that would have ended the reading

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self._checked())

    def start_as_utf_8(self) -> int | None:
        """Where the first line starts in the stream, if all lines so far are its bytes as plain UTF-8."""
        return self._decoder.mark_size if self._decoder.encoding.upper() == "UTF-8" and not self.error else None

    def are_sound(self, lines: list[str]) -> bool:
        return not (self.error and _FAULT.search("".join(lines)))

    def damage(self, source: Source) -> InputError | None:
        faults = (self._fault(line, source.line + index) for index, line in enumerate(source.lines))
        return next(filter(None, faults), None) if self.error else None

    def _checked(self) -> Iterator[list[str]]:
        number = 1
        for lines, is_suspect in self._batches():
            for index, line in enumerate(lines if is_suspect and not self.error else ()):
                if fault := self._fault(line, number + index):
                    self.error = fault
                    if not self._salvage:
                        yield lines[:index]
                        raise fault
                    break
            yield lines
            number += len(lines) - (not lines[-1].endswith(("\n", "\r")))

    def _batches(self) -> Iterator[tuple[list[str], bool]]:
        """Lines, and whether any may be damaged."""
        pending: list[str] = []  # the pieces of a line whose end has not come yet
        size, is_suspect, is_array = 0, False, None
        for text in self._texts():
            is_array = bool(_ARRAY.match(text)) if is_array is None else is_array
            has_fault = "\0" in text or DAMAGE in text
            is_suspect |= has_fault
            lines = split(text)
            if size < 0:  # in the rest of a line that was too long
                if not lines.pop(0).endswith(("\n", "\r")):
                    continue
                size = 0
            elif size + len(lines[0]) > limits.MAX_LINE_CHARACTERS:
                yield [f"{''.join([*pending[:2], lines[0]])[:100]}{_TOO_LONG}\n"], True
                pending, size = [], 0 if lines.pop(0).endswith(("\n", "\r")) else -1
            if not lines:
                continue
            is_whole = lines[-1].endswith(("\n", "\r")) or (is_array and size > _ARRAY_PIECE)
            unfinished = "" if is_whole else lines.pop()
            if lines:
                lines[0] = "".join([*pending, lines[0]])
                yield lines, is_suspect
                pending, size, is_suspect = [], 0, has_fault
            pending.append(unfinished)
            size += len(unfinished)
        if size > 0:
            yield ["".join(pending)], is_suspect

    def _texts(self) -> Iterator[str]:
        """None is empty or ends between CR and LF."""
        held = ""
        for text in self._decoder:
            text = held + text
            held = "\r" if text.endswith("\r") else ""
            if text := text.removesuffix(held):
                yield text
        if held:
            yield held

    def _fault(self, line: str, number: int) -> InputError | None:
        found = _FAULT.search(line)
        if found is None:
            return None
        if found[0] == _TOO_LONG:
            problem = f"the line has more than {limits.MAX_LINE_CHARACTERS:,} characters; give each record its own"
            return LimitError.at(self._path, number, problem)
        if found[0] == "\0":
            return InputError.at(self._path, number, "holds a zero byte, so it is no text file; save it as UTF-8")
        remedy = "mend the line and save it as UTF-8, or name the file's encoding with --encoding"
        return InputError.at(self._path, number, f"the line is not valid {self._decoder.encoding}; {remedy}")
