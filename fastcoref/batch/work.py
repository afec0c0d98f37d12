"""What a worker is given, and how it goes through that. Many documents travel in few objects, to spare the driver."""

import os
import time
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from typing import NamedTuple

from fastcoref.batch.job import Job
from fastcoref.batch.parts import NO_DOCUMENT, Outcome, Part, part_of
from fastcoref.core.document import Source
from fastcoref.io.ranges import Block, Range

_TOGETHER = 64  # short texts that go through the model at once
_PART_SECONDS = 10.0  # the most work that a worker's death can undo


class Work(NamedTuple):
    """A task's documents. They are numbered from 0, through all its pieces."""

    pieces: list[Source | Block | Range]
    documents: int
    scratch: str  # the folder for the parts. It has a random name, so only a worker that shares the disk finds it


def carry_out(
    job: Job, work: Work, announce: Callable[[int], None], first: int = 0, skip: Container[int] | None = None
) -> Iterator[Part | None]:
    """The parts, or None alone if a range is not to be had here. ``announce`` gets each document's number first.

    After a worker has died, the next goes on from ``first`` and leaves out those in ``skip``. It takes each document
    alone, so that the one to blame can be told.
    """
    sources: list[Source] = []
    for given in work.pieces:
        piece = given.read() if isinstance(given, Range) else given
        if piece is None:
            yield None
            return
        sources += piece.sources() if isinstance(piece, Block) else [piece]
    outcomes: list[tuple[int, Outcome]] = []
    due = time.monotonic() + _PART_SECONDS
    ready: dict[int, Outcome] = {}
    for number in range(first, work.documents):
        if number % _TOGETHER == 0 and skip is None:
            quick = [n for n in range(number, min(number + _TOGETHER, work.documents)) if job.is_quick(sources[n])]
            if len(quick) > 1:
                announce(NO_DOCUMENT)
                ready = dict(zip(quick, job.do_together([sources[n] for n in quick]) or (), strict=False))
        if number in ready:
            outcomes.append((number, ready.pop(number)))
        elif number not in (skip or ()):
            announce(number)
            outcomes.append((number, job.do(sources[number])))
        if number + 1 == work.documents or time.monotonic() > due:
            announce(NO_DOCUMENT)
            yield _stored(part_of(outcomes, number + 1), work.scratch)
            outcomes, due = [], time.monotonic() + _PART_SECONDS


def _stored(part: Part, scratch: str) -> Part:
    """If it cannot be written it travels back whole, and a full disk is then for the driver to report."""
    assert isinstance(part.output, bytes)
    path = os.path.join(scratch, os.urandom(8).hex())
    with suppress(OSError):
        with open(path, "xb") as file:
            file.write(part.output)
        return part._replace(output=path)
    return part
