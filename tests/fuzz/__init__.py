"""A bounded mutation fuzzer: ``python -m tests.fuzz --seconds 60``.

A target takes bytes and must either succeed or raise a FastcorefError, in linear time. To add one,
add a row to ``targets.TARGETS``.
Each finding belongs in the tests as a small case.
"""

import random
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from fastcoref.core.errors import FastcorefError, FastcorefWarning


@dataclass(frozen=True)
class Target:
    seeds: Callable[[], Sequence[bytes]]
    run: Callable[[bytes, Path], object]  # gets the input and a scratch folder
    is_text: bool = True  # so that repeating a piece of it means something


_PIECES = [
    *(bytes([byte]) for byte in b"()[]{}|-_*#=/.,:;<>&%\"'\\ \t\r\n0129"),
    *(text.encode() for text in ["\ufeff", "\xa0", "\u2028", "\x85", "²", "٣", "é", "e\u0301", "😀", "\n\n", "\x0c"]),
    *(b"\x00", b"\xff", b"\xe9", b"\\ud800", b"-1", b"99999999999", b"null", b"[]", b"{}", b"1e999", b'""', b"true"),
    *(
        b"(1",
        b"1)",
        b"(1)",
        b"[1/2]",
        b"[2/2]",
        b"0.1",
        b"1.1",
        b"1-2",
        b"Entity=",
        b"\n# newdoc\n",
        b"\n#end document\n",
    ),
]
_FIELD = re.compile(rb"[^\s|()\[\],:=-]+")


def mutate(data: bytes, seeds: Sequence[bytes], rng: random.Random) -> bytes:
    """A few small changes. Most keep the shape of fields and lines, so that they get past the first checks."""
    for _ in range(rng.choice([1, 1, 1, 2, 2, 3, 6])):
        at, kind = rng.randrange(len(data) + 1), rng.randrange(9)
        if kind == 0:
            data = data[:at] + bytes([rng.randrange(256)]) + data[at + 1 :]
        elif kind == 1:
            data = data[:at] + rng.choice(_PIECES) + data[at:]
        elif kind == 2:
            data = data[:at] + data[at + rng.choice([1, 1, 2, 8, 40, len(data)]) :]
        elif kind <= 5 and (field := _FIELD.search(data, at)):
            others = _PIECES if kind == 3 else _FIELD.findall(rng.choice(seeds)[:10_000]) or _PIECES
            data = data[: field.start()] + rng.choice(others) + data[field.end() :]
        else:
            lines = data.split(b"\n")
            line = rng.choice(rng.choice(seeds).split(b"\n")) if kind == 6 else lines.pop(rng.randrange(len(lines)))
            if kind != 8:
                lines.insert(rng.randrange(len(lines) + 1), line)
            data = b"\n".join(lines)
    return data


def attempt(target: Target, data: bytes, folder: Path) -> bool:
    """Whether the input was accepted. Any exception that comes out of here is a finding."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", FastcorefWarning)
        try:
            target.run(data, folder)
        except FastcorefError:
            return False
    return True
