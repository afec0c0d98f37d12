"""Grouping documents into tasks, which keep workers evenly busy, and tasks into shards, which become files."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, NamedTuple

from fastcoref.batch.coverage import Stretch
from fastcoref.batch.job import Resolved, Style
from fastcoref.batch.reading import Item
from fastcoref.batch.shard_record import index_of
from fastcoref.core.document import Source
from fastcoref.io import separator_for
from fastcoref.io.formats.spreadsheet_writer import table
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
    results: list[tuple[Stretch, Resolved, Source]] = field(default_factory=list)

    def add(self, item: Item, resolved: Resolved) -> None:
        place = replace(item.source, lines=(), fields={})
        self.results.append(((item.start, item.end), resolved, place))

    def laid_out(self) -> tuple[dict[str, Any], list[bytes]]:
        """Its record, and its bytes."""
        stretches, results, sources = zip(*sorted(self.results, key=lambda result: result[0]), strict=True)
        header, outputs = b"", [result.output for result in results]
        if separator := separator_for(self.format, sources[0]):
            pieces = table(map(bytes.decode, outputs), separator)
            header, *outputs = (piece.encode(errors="backslashreplace") for piece in pieces)
        sizes = list(map(len, outputs))
        record = {
            "bytes": len(header) + sum(sizes),
            "documents": len(results),
            "tokens": sum(result.tokens for result in results),
            "notes": [
                {"path": shown(source.path), "line": source.line, "document": number, "notes": result.notes}
                for number, (result, source) in enumerate(zip(results, sources, strict=True))
                if result.notes
            ],
            "format": self.format,
            "separator": separator,
            **index_of(stretches, [result.key for result in results], sizes),
        }
        return record, [header, *outputs]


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
    for format, run in groupby(items, lambda item: item.format or style.format_of(item.source) if item else None):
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
        size = _size(item.source) + (len(item.earlier.output) if item.format and item.earlier else 0)
        in_task, in_shard = in_task + size, in_shard + size
    yield task


def _size(source: Source) -> int:
    return _PER_DOCUMENT + sum(map(len, source.lines or map(str, source.fields.values())))
