"""Which results a change of the input has put out of date. Damage to a file puts none out of date.

A shard that holds any such result is set aside whole, before anything else is written. So no document is ever in the
folder twice. ``reuse`` then copies what is still good in it.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, groupby
from pathlib import Path

import numpy as np

from fastcoref import io
from fastcoref.batch.changes import Changes
from fastcoref.batch.coverage import Coverage
from fastcoref.batch.folder import AFRESH, RunFolder
from fastcoref.batch.job import Style
from fastcoref.batch.keys import FileKeys
from fastcoref.batch.reading import Item, read_items
from fastcoref.batch.reuse import stored_contents
from fastcoref.batch.shard_record import Entry, ShardRecord
from fastcoref.core.errors import InputError, UsageError
from fastcoref.io.places import error_at


def set_aside_stale(
    folder: RunFolder, shards: Sequence[ShardRecord], changes: Changes, moved: dict[int, set[int]], style: Style
) -> list[ShardRecord]:
    """The shards that stay: those whose every document is what it was, and where it was."""
    stale = _stale_by_edits(folder, shards, changes, style)
    changes.settle()
    dropped = changes.altered() - changes.files.keys()
    for shard in shards:
        places = (entry.stretch[0] for entry in (folder.entries(shard) if shard.files() & moved.keys() else ()))
        if shard.files() & dropped or any(place in moved.get(file, ()) for file, place in places):
            stale.append(shard)
    unread, leaving = changes.unread(), {shard.shard: shard for shard in stale}
    for shard in leaving.values():
        if (missing := shard.files() & unread) and not folder.entries(shard):
            raise UsageError(
                f"{shard.shard} is from an earlier release and has to be made again, but "
                f"{changes.now[min(missing)].path} is not there to read. "
                f"Put it back, or add --prune to delete its results. {AFRESH}"
            )
    for shard in leaving.values():
        folder.set_aside(shard, {number: changes.before[number].version for number in shard.files()})
    folder.mark_moved(moved)
    return [shard for shard in shards if shard.shard not in leaving]


def _stale_by_edits(
    folder: RunFolder, shards: Sequence[ShardRecord], changes: Changes, style: Style
) -> list[ShardRecord]:
    """Also notes in ``changes`` the files that were emptied or damaged, and not edited."""
    touching: dict[int, list[ShardRecord]] = {number: [] for number in sorted(changes.altered() & changes.files.keys())}
    for shard in shards:
        for number in shard.files() & touching.keys():
            touching[number].append(shard)
    stale: list[ShardRecord] = []
    by_path = {shard.shard: shard for shard in shards}

    @lru_cache(maxsize=4)  # a shard may hold thousands of small files
    def entries_by_file(path: Path) -> dict[int, list[Entry]]:
        return {
            file: list(run) for file, run in groupby(folder.entries(by_path[path]), lambda each: each.stretch[0][0])
        }

    for number, places, old in stored_contents(folder, shards, changes, touching):
        own, file, text_id = touching[number], changes.files[number], changes.now[number].id
        now = FileKeys(read_items(file, number, style, text_id))
        new, is_indexed = now.contents(), not own or len(old) > 0
        lost = set(places[~np.isin(old, new)].tolist())
        if lost or not is_indexed:
            if not len(now):
                changes.emptied.add(number)
                continue
            if not is_indexed:  # by version 1 of the records, which tells only which places had results
                done = Coverage(stretch for shard in own for stretch in shard.stretches)
                lost = {place for place in range(len(now)) if done.touches((number, place), (number, place + 1))}
            suspects = _in_place_of(lost, new.tolist(), dict(zip(old.tolist(), places.tolist(), strict=True)))
            items = read_items(file, number, style, text_id)
            if damage := now.cut_short or _damage(items, suspects, style, is_shorter=len(new) < len(old)):
                changes.held[number] = f"{damage}. The file's earlier results stay as they are until that is mended"
                continue
        for shard in own:
            entries = entries_by_file(shard.shard).get(number)
            if not entries or not all(map(now.hold, entries)):
                stale.append(shard)
    return stale


def _in_place_of(lost: set[int], new: list[int], old_places: dict[int, int]) -> set[int]:
    """The places of the documents that now follow what one of the lost ones followed."""
    suspects, old_place = set(), -1
    for place, content in enumerate(new):
        if content in old_places:
            old_place = old_places[content]
        elif (old_place := old_place + 1) in lost:
            suspects.add(place)
    return suspects


def _damage(items: Iterable[Item], places: set[int], style: Style, is_shorter: bool) -> str:
    """What is wrong with the first of these documents that cannot be parsed, if any."""
    for item in chain.from_iterable(map(Item.one_by_one, items if places else ())):
        if item.start[1] in places:
            if item.failure:
                return item.failure.reason
            if is_shorter and item.source.separator and not item.source.lines[-1].endswith(("\n", "\r")):
                problem = "the table seems cut short inside this row; if it is whole, end it with a line break"
                return str(error_at(item.source, 0, problem))  # half a row parses as well as a whole one
            try:
                io.parse(item.source, style.text_field)
            except InputError as error:
                return str(error)
    return ""
