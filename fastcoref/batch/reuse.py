"""The results of earlier runs. What is good in the shards that were set aside is copied into new ones."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastcoref.batch.changes import Changes, Known
from fastcoref.batch.coverage import Position
from fastcoref.batch.folder import RunFolder
from fastcoref.batch.keys import contents_of, keys_of
from fastcoref.batch.parts import Resolved
from fastcoref.batch.reading import Item
from fastcoref.batch.shard_record import Entry, ShardRecord
from fastcoref.core.document import Source
from fastcoref.io.formats.spreadsheet_writer import untable


def stored_contents(
    folder: RunFolder, shards: Sequence[ShardRecord], changes: Changes, numbers: Collection[int]
) -> Iterator[tuple[int, NDArray[np.int64], NDArray[np.uint64]]]:
    """For each of these earlier files: its number, and the place and content of each document that has a result."""
    wanted = set(numbers)
    found: dict[int, tuple[list[int], bytearray]] = {number: ([], bytearray()) for number in numbers}
    in_shards = (folder.entries(shard) for shard in shards if shard.files() & wanted)
    aside = (_current(record, entries, changes.before) for _, record, entries in (folder.aside() if wanted else ()))
    for entry in chain.from_iterable(chain(in_shards, aside)):
        if columns := found.get(entry.stretch[0][0]):
            columns[0].append(entry.stretch[0][1])
            columns[1].extend(entry.key)
    for number, (places, keys) in found.items():
        distinct, firsts = np.unique(np.array(places, dtype=np.int64), return_index=True)  # a copy may be in both
        yield number, distinct, contents_of(keys)[firsts]


def _current(record: dict[str, Any], entries: list[Entry], files: Sequence[Known]) -> list[Entry]:
    """Those of a shard that was set aside which are of their file as it is known, and have not moved to another."""
    numbers = {int(number) for number, version in record["versions"].items() if version == files[int(number)].version}
    moved = {tuple(position) for position in record.get("moved", ())}
    return [entry for entry in entries if entry.stretch[0][0] in numbers and entry.stretch[0] not in moved]


class _Shard(NamedTuple):
    path: Path
    format: str
    separator: str | None
    header_size: int
    models: tuple[str, ...]


class Earlier:
    """The results in the shards that are set aside."""

    def __init__(self, folder: RunFolder, changes: Changes) -> None:
        self._changes = changes
        self._by_key: dict[bytes, tuple[_Shard, Entry]] = {}
        self._unread: dict[int, dict[Position, tuple[_Shard, Entry]]] = {number: {} for number in changes.unread()}
        self._versions: dict[Path, dict[str, str]] = {}
        for path, record, entries in folder.aside():
            self._versions[path] = record["versions"]
            shard = _Shard(path, record["format"], record["separator"], entries[0].start, tuple(record["models"]))
            self._by_key |= {entry.key: (shard, entry) for entry in entries}
            for entry in _current(record, entries, changes.now):
                self._unread.get(entry.stretch[0][0], {})[entry.stretch[0]] = shard, entry

    def __bool__(self) -> bool:
        return bool(self._by_key)

    def still_needed(self, damaged: Collection[int]) -> list[Path]:
        """The shards that may hold the results of what could not be read of these files."""
        return [
            path
            for path, versions in self._versions.items()
            if any(
                int(n) in damaged and version != self._changes.now[int(n)].version for n, version in versions.items()
            )
        ]

    def with_result(self, item: Item) -> Item:
        """The item with its result, if the same document has been resolved."""
        found = next(filter(None, map(self._by_key.get, keys_of(item.source))), None) if self._by_key else None
        return item._replace(earlier=_read(*found), models=found[0].models) if found else item

    def items_of(self, number: int) -> Iterator[Item]:
        """What there is of a file that cannot be read any more."""
        for _, (shard, entry) in sorted(self._unread.get(number, {}).items()):
            source = Source("text", self._changes.now[number].path or "", separator=shard.separator)
            yield Item(
                *entry.stretch, source, None, 0, earlier=_read(shard, entry), format=shard.format, models=shard.models
            )


def _read(shard: _Shard, entry: Entry) -> Resolved:
    with shard.path.open("rb") as file:
        header = file.read(shard.header_size)
        file.seek(entry.start)
        output = file.read(entry.size)
    if shard.separator:
        output = untable(header.decode(), output.decode(), shard.separator).encode()
    return Resolved(output, 0, entry.notes, entry.key)
