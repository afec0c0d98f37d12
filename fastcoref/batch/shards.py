"""Grouping documents into tasks, which keep workers evenly busy, and tasks into shards, which become files."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from fastcoref.batch.coverage import Stretch
from fastcoref.batch.job import Resolved, Style
from fastcoref.batch.reading import Item
from fastcoref.document import Source
from fastcoref.io.places import shown

# Sizes are in characters of input. No record depends on them, so a release may change them.
_TASKS_A_RUN, _MAX_TASK = 200, 128_000  # a fraction of a second for the default model
_SHARDS_A_RUN, _MIN_SHARD, _MAX_SHARD = 500, 256_000, 16_000_000
_PER_DOCUMENT = 250  # what the shortest document costs


@dataclass
class Shard:
    """The results of some neighbouring documents, held until all are there."""

    format: str
    open_tasks: int = 1  # a task is counted before the one ahead of it is handed out, so 0 means complete
    outputs: list[tuple[Stretch, bytes]] = field(default_factory=list)
    tokens: int = 0
    notes: list[dict[str, Any]] = field(default_factory=list)

    def add(self, item: Item, resolved: Resolved) -> None:
        self.outputs.append(((item.start, item.end), resolved.output))
        self.tokens += resolved.tokens
        if resolved.notes:
            self.notes.append({"path": shown(item.source.path), "line": item.source.line, "notes": resolved.notes})


class Task(NamedTuple):
    shard: Shard
    items: list[Item]


def plan(items: Iterable[Item | None], style: Style, input_bytes: int) -> Iterator[Task]:
    """None stands for documents that are done. No shard reaches across them, so shards stay in the input's order."""
    task_limit = min(input_bytes // _TASKS_A_RUN, _MAX_TASK)
    shard_limit = min(max(input_bytes // _SHARDS_A_RUN, _MIN_SHARD), _MAX_SHARD)
    for format, run in groupby(items, lambda item: style.format_of(item.source) if item else None):
        if format is not None:  # web pages cannot be joined
            yield from _cut(filter(None, run), format, task_limit, 0 if format == "html" else shard_limit)


def _cut(items: Iterable[Item], format: str, task_limit: int, shard_limit: int) -> Iterator[Task]:
    task = Task(Shard(format), [])
    task_size = shard_size = 0
    for item in items:
        if task.items and (task_size >= task_limit or shard_size >= shard_limit):
            shard = task.shard
            if shard_size >= shard_limit:
                shard, shard_size = Shard(format), 0
            else:
                shard.open_tasks += 1
            yield task
            task, task_size = Task(shard, []), 0
        task.items.append(item)
        size = _size(item.source)
        task_size, shard_size = task_size + size, shard_size + size
    yield task


def _size(source: Source) -> int:
    return _PER_DOCUMENT + sum(map(len, source.lines or map(str, source.fields.values())))
