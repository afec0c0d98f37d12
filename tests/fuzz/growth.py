"""Looking for input whose time grows faster than its size: a piece of a sound input, repeated many times."""

import re
import signal
import time
from contextlib import suppress

from tests.fuzz import attempt

SIZE = 16_000  # bytes
_SIGNS = [bytes([byte]) for byte in b" \t\n\"',.:;-_*#=|/\\<>()[]{}&$`~@a1A"]
_PIECE = re.compile(rb"\w+|\W")
_SUSPECT, _HANG = 0.1, 10.0  # seconds; prose of that size takes a thirtieth
_GROWTH = 8  # for four times the size, where a square has 16


class _Hang(BaseException):
    pass


def pump(seed, rng):
    """A start, a piece to repeat, and an end."""
    edges = [piece.start() for piece in _PIECE.finditer(seed)] + [len(seed)]
    first = rng.randrange(len(edges))
    start, end = edges[first], edges[min(first + rng.choice([1, 1, 2, 2, 3, 5, 8, 20]), len(edges) - 1)]
    piece = rng.choice([seed[start:end], seed[start:end], b"", seed[start:end]]) + b"".join(
        rng.choices(_SIGNS, k=rng.choice([0, 0, 1, 2]))
    )
    return (
        rng.choice([seed[:start], seed[:start], b""]),
        piece or b" ",
        rng.choice([seed[start:], b"x" + seed[end:], b"!\n"]),
    )


def pumped(parts, size=SIZE):
    start, piece, end = parts
    return start + piece * (size // len(piece) + 1) + end


def seconds(target, data, folder):
    """Of processor time, which a busy machine does not stretch. A pattern that never ends is stopped."""

    def stop(*_):
        raise _Hang

    signal.signal(signal.SIGVTALRM, stop)
    started = time.process_time()
    with suppress(_Hang):
        signal.setitimer(signal.ITIMER_VIRTUAL, _HANG)
        try:
            attempt(target, data, folder)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.process_time() - started


def slowness(target, parts, folder):
    """What is wrong with its time, if anything."""
    if seconds(target, pumped(parts), folder) < _SUSPECT:
        return None
    small, large = (seconds(target, pumped(parts, size), folder) for size in (SIZE, 4 * SIZE))  # with all imports done
    return (
        f"{small:.2f} s, and {large:.2f} s for four times as much"
        if large > min(_GROWTH * small, 0.9 * _HANG)
        else None
    )
