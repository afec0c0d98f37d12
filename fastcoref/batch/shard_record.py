"""What the run's records say of one shard: which documents it holds, and where each lies in it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fastcoref.batch.coverage import Stretch, merged

KEY_BYTES = 12


class Entry(NamedTuple):
    """One document's result."""

    stretch: Stretch
    key: bytes  # a digest of all in the document that the result depends on
    start: int  # in the shard
    size: int
    notes: tuple[str, ...]


class ShardRecord(NamedTuple):
    """The part that is held for every shard of a run."""

    shard: Path
    stretches: list[Stretch]
    documents: int
    noted: int

    def files(self) -> set[int]:
        return {file for (first, _), (last, rest) in self.stretches for file in range(first, last + bool(rest))}


def stretches_in(record: dict[str, Any]) -> list[Stretch]:
    return [((int(a), int(b)), (int(c), int(d))) for (a, b), (c, d) in record["stretches"]]


def index_of(runs: Sequence[tuple[Stretch, int]], keys: bytes, sizes: Sequence[int]) -> dict[str, Any]:
    """From stretches within one file, each with its count of documents. Columns are quick to write and to parse."""
    files: list[int] = []
    places: list[int] = []
    for ((file, first), _), count in runs:
        files += [file] * count
        places += range(first, first + count)
    index = {"files": files, "places": places, "sizes": sizes, "keys": keys.hex()}
    return {"stretches": merged(stretch for stretch, _ in runs), "index": index}


def entries_in(record: dict[str, Any]) -> Iterator[Entry]:
    """There are none in a record of version 1."""
    if "index" not in record:
        return
    index, runs = record["index"], iter(stretches_in(record))
    keys, run_end = bytes.fromhex(index["keys"]), (0, 0)
    starts = [(int(file), int(place)) for file, place in zip(index["files"], index["places"], strict=True)]
    notes = {note["document"]: tuple(note["notes"]) for note in record["notes"]}
    offset = record["bytes"] - sum(index["sizes"])  # a table starts with its header
    for number, (start, size) in enumerate(zip(starts, index["sizes"], strict=True)):
        if start >= run_end:
            run_end = next(runs, (start, start))[1]
        end = min([*starts[number + 1 : number + 2], run_end])
        yield Entry(
            (start, end), keys[number * KEY_BYTES : (number + 1) * KEY_BYTES], offset, size, notes.get(number, ())
        )
        offset += size
