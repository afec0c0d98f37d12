"""Grouping documents into tasks, which keep workers evenly busy, and tasks into shards, which become files."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from fastcoref.batch.coverage import Stretch
from fastcoref.batch.job import Resolved, Style
from fastcoref.batch.reading import Item
from fastcoref.core.document import Source
from fastcoref.io.places import shown

# Sizes are in characters of input. No record depends on them, so a release may change them.
_MIN_TASK = 32_000
_MIN_SHARD, _USUAL_SHARD, _MAX_SHARD = 256_000, 1_000_000, 16_000_000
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


def task_size(input_bytes: int, bytes_left: int, workers: int) -> int:
    """Tasks shrink as the input runs out, so that there are few of them, and yet all workers finish together."""
    return max(bytes_left // (4 * workers), min(_MIN_TASK, input_bytes // 200))


def shard_size(input_bytes: int) -> int:
    """A small run gets enough shards that stopping it loses little, and a huge one no more than a folder can hold."""
    return min(max(_MIN_SHARD, min(input_bytes // 32, _USUAL_SHARD), input_bytes // 500), _MAX_SHARD)


def plan(items: Iterable[Item | None], style: Style, task_limit: Callable[[], int], shard_limit: int) -> Iterator[Task]:
    """None stands for documents that are done. No shard reaches across them, so shards stay in the input's order."""
    for format, run in groupby(items, lambda item: style.format_of(item.source) if item else None):
        if format is not None:  # web pages cannot be joined
            yield from _cut(filter(None, run), format, task_limit, 0 if format == "html" else shard_limit)


def _cut(items: Iterable[Item], format: str, task_limit: Callable[[], int], shard_limit: int) -> Iterator[Task]:
    task = Task(Shard(format), [])
    in_task = in_shard = 0
    for item in items:
        if task.items and (in_task >= task_limit() or in_shard >= shard_limit):
            shard = task.shard
            if in_shard >= shard_limit:
                shard, in_shard = Shard(format), 0
            else:
                shard.open_tasks += 1
            yield task
            task, in_task = Task(shard, []), 0
        task.items.append(item)
        size = _size(item.source)
        in_task, in_shard = in_task + size, in_shard + size
    yield task


def _size(source: Source) -> int:
    return _PER_DOCUMENT + sum(map(len, source.lines or map(str, source.fields.values())))
