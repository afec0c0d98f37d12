"""Following the documents of a file that is gone into the files that are new or edited, so that none is there twice."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fastcoref.batch.changes import Changes
from fastcoref.batch.folder import RunFolder
from fastcoref.batch.job import Style
from fastcoref.batch.keys import FileKeys
from fastcoref.batch.reading import read_items
from fastcoref.batch.reuse import stored_contents
from fastcoref.batch.shard_record import ShardRecord


def follow_moves(
    folder: RunFolder, shards: Sequence[ShardRecord], changes: Changes, style: Style
) -> dict[int, set[int]]:
    """Pairs the files that were renamed and edited. Of others that are gone, gives the places whose documents moved."""
    altered = changes.altered()
    suspects = [
        index
        for index, (file, _) in enumerate(changes.found)
        if file.fingerprint and (index not in changes.numbers or changes.numbers[index] in altered)
    ]
    # A log is rotated by moving its lines to another file, which leaves an empty one under the old name.
    emptied = {changes.numbers[i]: i for i in suspects if i in changes.numbers and not changes.found[i][0].size}
    if not ((gone := [*changes.gone, *emptied]) and suspects):
        return {}
    contents, owners, counts = _documents_of(changes, suspects, style)
    moved = {}
    for number, places, old in stored_contents(folder, shards, changes, gone if len(contents) else ()):
        # By distinct documents: a text such as "[deleted]" may make up most of any file.
        distinct, firsts, repeats = np.unique(old, return_index=True, return_counts=True)
        rows = np.minimum(np.searchsorted(contents, distinct), len(contents) - 1)
        is_found = contents[rows] == distinct
        heirs, shares = np.unique(owners[rows[is_found]], return_counts=True)
        free = [heir for heir in heirs[np.argsort(-shares)].tolist() if heir not in changes.numbers]
        if free and (is_found.all() or (is_found.mean() > 0.5 and (number in emptied or changes.has_vanished(number)))):
            changes.numbers[free[0]] = number
        elif len(old) and is_found.all():
            changes.absorbed.add(number)
        else:
            if (is_single := is_found & (repeats == 1) & (counts[rows] == 1)).any():
                moved[number] = set(places[firsts[is_single]].tolist())
            continue
        if number in emptied:
            del changes.numbers[emptied[number]]
    changes.settle()
    return moved


def _documents_of(
    changes: Changes, suspects: list[int], style: Style
) -> tuple[NDArray[np.uint64], NDArray[np.intp], NDArray[np.intp]]:
    """The distinct documents of these files, sorted; a file that has each; and how often each comes."""
    files = (changes.found[index] for index in suspects)
    each = [FileKeys(read_items(file, 0, style, known.id)).contents() for file, known in files]
    contents, firsts, counts = np.unique(np.concatenate(each), return_index=True, return_counts=True)
    return contents, np.repeat(suspects, list(map(len, each)))[firsts], counts
