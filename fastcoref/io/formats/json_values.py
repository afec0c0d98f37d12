"""JSON in and out, such that a field which passes through keeps its value."""

import json
import os
import re
from dataclasses import dataclass
from typing import Any

_UNSAFE = re.compile("[\x85\u2028\u2029\ud800-\udfff]")  # other programs end a line here, or UTF-8 cannot hold it
_MARK = os.urandom(16).hex()  # json can write no number as it is told, so one goes as a string that starts thus
_MARKED = re.compile(f'"{_MARK}([^"]+)"')
_EXACT_DIGITS = 15


@dataclass(frozen=True, repr=False)
class Numeral:
    """A number that a float might change, such as 1e999 or an amount with twenty digits, as it was written."""

    text: str

    def __repr__(self) -> str:
        return self.text


def whole_number(value: Any) -> int:
    """Negative if it is none. Data frames and spreadsheets turn 12 into 12.0 or "12"."""
    value = float(value.text) if isinstance(value, Numeral) else value
    if isinstance(value, str):
        return int(value) if value.isdecimal() and len(value) < 10 else -1
    return int(value) if type(value) is int or (type(value) is float and value.is_integer()) else -1


def _fraction(text: str) -> float | Numeral:
    value = float(text)
    is_exact = (len(text) <= _EXACT_DIGITS and "e" not in text and "E" not in text) or repr(value) == text
    return value if is_exact else Numeral(text)


DECODER = json.JSONDecoder(parse_float=_fraction, strict=False)  # a tab in a string means a tab
_ENCODER = json.JSONEncoder(ensure_ascii=False, default=lambda numeral: _MARK + numeral.text)


def dumps(value: Any) -> str:
    line = _ENCODER.encode(value)
    if _MARK in line:
        line = _MARKED.sub(r"\1", line)
    return line if line.isascii() else _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", line)
