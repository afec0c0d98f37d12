"""What a worker is given and what it gives back. Both hold many documents in few objects, which spares the driver."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from fastcoref.batch.job import Failed, Job, Outcome, Resolved
from fastcoref.core.document import Source
from fastcoref.io.ranges import Block, Range

NO_DOCUMENT = -1
_PART_SECONDS = 10.0  # the most work that a worker's death can undo


class Work(NamedTuple):
    """A task's documents. They are numbered from 0, through all its pieces."""

    pieces: list[Source | Block | Range]
    documents: int
    scratch: str  # the folder for the parts. It has a random name, so only a worker that shares the disk finds it
    first: int = 0  # after a worker has died: where the next goes on, and what it leaves out
    skip: frozenset[int] = frozenset()


class Part(NamedTuple):
    """What came of a task's documents, from the part before it up to ``end``."""

    end: int
    output: bytes | str  # or the path of the file that holds it
    sizes: list[int]  # of each result in the output
    keys: bytes  # likewise
    tokens: int
    notes: dict[int, tuple[str, ...]]
    failures: dict[int, Failed]


def part_of(outcomes: Iterable[tuple[int, Outcome]], end: int) -> Part:
    numbered = dict(outcomes)
    results = {number: outcome for number, outcome in numbered.items() if isinstance(outcome, Resolved)}
    return Part(
        end,
        b"".join(result.output for result in results.values()),
        [len(result.output) for result in results.values()],
        b"".join(result.key for result in results.values()),
        sum(result.tokens for result in results.values()),
        {number: result.notes for number, result in results.items() if result.notes},
        {number: outcome for number, outcome in numbered.items() if isinstance(outcome, Failed)},
    )


def carry_out(job: Job, work: Work, announce: Callable[[int], None]) -> Iterator[Part | None]:
    """The parts, or None alone if a range is not to be had here. ``announce`` gets each document's number first."""
    sources: list[Source] = []
    for given in work.pieces:
        piece = given.read() if isinstance(given, Range) else given
        if piece is None:
            yield None
            return
        sources += piece.sources() if isinstance(piece, Block) else [piece]
    outcomes: list[tuple[int, Outcome]] = []
    due = time.monotonic() + _PART_SECONDS
    for number in range(work.first, work.documents):
        if number not in work.skip:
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
