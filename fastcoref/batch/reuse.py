"""Carrying results over a change of the input.

A shard that holds any result that is out of date is set aside whole, before anything else is written. So no document
is ever in the folder twice. What is still good in it is copied into new shards, and it is deleted when a run ends.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from fastcoref.batch.changes import Changes
from fastcoref.batch.coverage import Position
from fastcoref.batch.folder import AFRESH, RunFolder
from fastcoref.batch.job import Style, keys_of
from fastcoref.batch.parts import Resolved
from fastcoref.batch.reading import Item, read_items
from fastcoref.batch.shard_record import KEY_BYTES, Entry, ShardRecord
from fastcoref.core.document import Source
from fastcoref.core.errors import UsageError
from fastcoref.io.formats.spreadsheet_writer import untable


def set_aside_stale(
    folder: RunFolder, shards: Sequence[ShardRecord], changes: Changes, style: Style
) -> list[ShardRecord]:
    """The shards that stay: those whose every document is what it was, and where it was."""
    altered, unread = changes.altered(), changes.unread()
    touching: dict[int, list[ShardRecord]] = {}
    for shard in shards:
        for number in shard.files() & altered:
            touching.setdefault(number, []).append(shard)
    stale: dict[Path, ShardRecord] = {}
    for number, suspects in sorted(touching.items()):
        if not (suspects := [shard for shard in suspects if shard.shard not in stale]):
            continue
        file = changes.files.get(number)
        now = _Keys(read_items(file, number, style, changes.now[number].id) if file else ())
        for shard in suspects:
            entries = [entry for entry in folder.entries(shard) if entry.stretch[0][0] == number]
            if not entries or not all(map(now.hold, entries)):
                stale[shard.shard] = shard
    for shard in stale.values():
        if (missing := shard.files() & unread) and not folder.entries(shard):
            raise UsageError(
                f"{shard.shard} is from an earlier release and has to be made again, but "
                f"{changes.now[min(missing)].path} is not there to read. "
                f"Put it back, or add --prune to delete its results. {AFRESH}"
            )
    for shard in stale.values():
        folder.set_aside(shard, {number: changes.before[number].version for number in shard.files()})
    return [shard for shard in shards if shard.shard not in stale]


class _Keys:
    """Those of one file's documents, packed: it may have a hundred million."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._keys = bytearray()
        for item in chain.from_iterable(map(Item.one_by_one, items)):
            self._keys += bytes(2 * KEY_BYTES * item.start[1] - len(self._keys))
            self._keys += bytes(2 * KEY_BYTES) if item.failure else b"".join(keys_of(item.source))

    def hold(self, entry: Entry) -> bool:
        """Whether its document is still in its place, and is the file's last only if it was."""
        (file, place), (next_file, _) = entry.stretch
        start, middle, end = (KEY_BYTES * (2 * place + step) for step in range(3))
        is_same = entry.key in (self._keys[start:middle], self._keys[middle:end])
        return is_same and (end == len(self._keys)) == (next_file > file)


class _Shard(NamedTuple):
    path: Path
    format: str
    separator: str | None
    header_size: int


class Earlier:
    """The results in the shards that are set aside."""

    def __init__(self, folder: RunFolder, changes: Changes) -> None:
        self._changes = changes
        self._by_key: dict[bytes, tuple[_Shard, Entry]] = {}
        self._unread: dict[int, dict[Position, tuple[_Shard, Entry]]] = {number: {} for number in changes.unread()}
        for path, record, entries in folder.aside():
            shard = _Shard(path, record["format"], record["separator"], entries[0].start)
            for entry in entries:
                self._by_key[entry.key] = shard, entry
                number = entry.stretch[0][0]
                if number in self._unread and record["versions"][str(number)] == changes.now[number].version:
                    self._unread[number][entry.stretch[0]] = shard, entry

    def __bool__(self) -> bool:
        return bool(self._by_key)

    def with_result(self, item: Item) -> Item:
        """The item with its result, if the same document has been resolved."""
        found = next(filter(None, map(self._by_key.get, keys_of(item.source))), None) if self._by_key else None
        return item._replace(earlier=_read(*found)) if found else item

    def items_of(self, number: int) -> Iterator[Item]:
        """What there is of a file that cannot be read any more."""
        for _, (shard, entry) in sorted(self._unread.get(number, {}).items()):
            source = Source("text", self._changes.now[number].path or "", separator=shard.separator)
            yield Item(*entry.stretch, source, None, 0, earlier=_read(shard, entry), format=shard.format)


def _read(shard: _Shard, entry: Entry) -> Resolved:
    with shard.path.open("rb") as file:
        header = file.read(shard.header_size)
        file.seek(entry.start)
        output = file.read(entry.size)
    if shard.separator:
        output = untable(header.decode(), output.decode(), shard.separator).encode()
    return Resolved(output, 0, entry.notes, entry.key)
