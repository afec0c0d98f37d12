"""How a run begins and ends in a folder that holds earlier results. None is deleted before its replacement exists."""

import warnings
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from fastcoref.batch.changes import Changes, compare, known_inputs
from fastcoref.batch.edits import set_aside_stale
from fastcoref.batch.folder import AFRESH, RunFolder
from fastcoref.batch.job import Style
from fastcoref.batch.moves import follow_moves
from fastcoref.batch.shard_record import ShardRecord
from fastcoref.batch.survey import InputFile
from fastcoref.core.errors import FastcorefWarning, UsageError
from fastcoref.io.places import file_name, listed, shown


class Start(NamedTuple):
    folder: RunFolder  # to write into
    changes: Changes
    shards: list[ShardRecord]  # those in it that still hold


def begin(
    folder: RunFolder, settings: dict[str, Any], files: Sequence[InputFile], style: Style, restart: bool, prune: bool
) -> Start:
    if restart:
        folder.drop_next()
        if folder.has_results():
            return _carry_on(folder.next, settings, files, style, prune)
        folder.clear()
    elif folder.next.has_results():  # a restart that has not ended, if this is its command
        with suppress(UsageError):
            return _carry_on(folder.next, settings, files, style, prune)
    start = _carry_on(folder, settings, files, style, prune)
    folder.drop_next()
    return start


def _carry_on(
    folder: RunFolder, settings: dict[str, Any], files: Sequence[InputFile], style: Style, prune: bool
) -> Start:
    """Bring the folder's records up to date with the input."""
    before = folder.earlier_inputs(settings, known_inputs)
    shards, changes = folder.shards(len(before)), compare(before, files, prune)
    moved = follow_moves(folder, shards, changes, style)
    if not (changes.is_related or prune):
        new = [shown(file.path) for index, file in enumerate(files) if index not in changes.numbers]
        raise UsageError(
            f"{folder.path} holds a run with other input ({listed(changes.paths()[2])}, and not {listed(new)}). "
            f"To add to it, name that input too; to replace it, add --prune. {AFRESH}"
        )
    shards = set_aside_stale(folder, shards, changes, moved, style)
    folder.begin(settings, [known._asdict() for known in changes.now])
    if gone := listed(changes.paths()[2]):
        fate = "their results are deleted" if prune else "their results are kept, and --prune deletes them"
        empty = " (or now empty)" if changes.emptied else ""
        warnings.warn(f"gone from the input{empty}: {gone}; {fate}", FastcorefWarning, stacklevel=4)
    return Start(folder, changes, shards)


def end(folder: RunFolder, start: Start, failed: Collection[str]) -> int | None:
    """A restart now replaces the earlier results, unless a file that has ``failed``, or is empty, is short of them.

    Then it gives the count of those, which stay.
    """
    if start.folder is folder:
        return None
    old, new = folder.count_results(), start.folder.count_results()
    short = sorted({name for name in map(file_name, failed) if new[name] < old[name]})
    if new and (not short or start.changes.prune):
        folder.replace_by_next()
        return None
    problem = f"fewer results for {listed(short)}" if new else "no results"
    remedy = "Without --restart the same command tries the failures again, and with --prune it gives them up"
    warnings.warn(
        f"the restart has made {problem}, so the earlier ones stay in {folder.path}. "
        + (remedy if new else "Mend the cause, and restart again"),
        FastcorefWarning,
        stacklevel=3,
    )
    return old.total()
