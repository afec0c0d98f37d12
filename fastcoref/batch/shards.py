"""Grouping documents into tasks, which keep workers evenly busy, and tasks into shards, which become files."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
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
    open_tasks: int = 0
    complete: bool = False  # no more tasks will be added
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


def plan(items: Iterable[Item], style: Style, input_bytes: int) -> Iterator[Task]:
    """A shard is marked complete before its last task is handed out."""
    task_limit = min(input_bytes // _TASKS_A_RUN, _MAX_TASK)
    shard_limit = min(max(input_bytes // _SHARDS_A_RUN, _MIN_SHARD), _MAX_SHARD)
    task: Task | None = None
    task_size = shard_size = 0
    for item in items:
        format = style.format_of(item.source)
        # Web pages cannot be joined, and neither can two formats.
        new_shard = task is None or shard_size >= shard_limit or format == "html" or format != task.shard.format
        if task is None or new_shard or task_size >= task_limit:
            if task is not None:
                task.shard.complete = new_shard
                yield task
            task = Task(Shard(format) if task is None or new_shard else task.shard, [])
            task.shard.open_tasks += 1
            task_size, shard_size = 0, 0 if new_shard else shard_size
        task.items.append(item)
        size = _size(item.source)
        task_size, shard_size = task_size + size, shard_size + size
    if task is not None:
        task.shard.complete = True
        yield task


def _size(source: Source) -> int:
    return _PER_DOCUMENT + sum(map(len, source.lines or map(str, source.fields.values())))
