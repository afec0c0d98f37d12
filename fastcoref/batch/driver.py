"""The loop that feeds tasks to a pool and puts what comes back into the folder."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Protocol

from fastcoref import io
from fastcoref.analysis.rewrite.editor import kinds_to_replace
from fastcoref.batch import worker
from fastcoref.batch.coverage import Coverage
from fastcoref.batch.folder import RunFolder
from fastcoref.batch.job import Failed, Job, Outcome, Style, as_begun
from fastcoref.batch.pool import LocalPool
from fastcoref.batch.progress import Progress, Summary
from fastcoref.batch.reading import Item, read_items
from fastcoref.batch.shards import Task, plan, shard_size, task_size
from fastcoref.batch.survey import InputFile, list_inputs, survey
from fastcoref.core.document import Source
from fastcoref.core.errors import UsageError, require
from fastcoref.core.files import PathLike
from fastcoref.io.inputs import Inputs, is_url
from fastcoref.io.places import STDIN, distinct_ids, shown
from fastcoref.output.records import OUTPUT_FORMATS
from fastcoref.resolver import Resolver, load

DEFAULT_TIMEOUT = 300.0
_TASKS_PER_WORKER = 3  # handed out ahead, so that no worker waits while the driver writes; this bounds memory
_WAKE_SECONDS = 0.5


class Pool(Protocol):
    max_task: int  # characters

    def size(self) -> int: ...
    def submit(self, sources: Sequence[Source]) -> Future[list[Outcome]]: ...
    def close(self) -> None: ...


def run_batch(
    inputs: Inputs,
    output: PathLike,
    resolver: Resolver | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    restart: bool = False,
    progress: bool = False,
    input_format: str | None = None,
    output_format: str | None = None,
    text_field: str = "text",
    keep_pronouns: bool = False,
    min_probability: float | None = None,
    replace: Iterable[str] = Style.replace,
    max_characters: int = Style.max_characters,
    details: bool = False,
) -> Summary:
    """Resolve every document of ``inputs`` into shards in the folder ``output``, as ``fastcoref batch`` does.

    ``resolver`` comes from ``fastcoref.load``, with its options; None is the default model. The work is spread over
    ``workers`` processes (None: one a core) or over the Dask cluster at ``scheduler``. ``timeout`` is each document's
    time budget in seconds. The same call carries on where an earlier one stopped, unless ``restart`` deletes that
    one's results. Failed documents raise nothing: see the summary's ``failed`` and ``failures_path``.
    """
    style = Style(
        input_format,
        output_format,
        text_field,
        replace=kinds_to_replace(replace),
        keep_pronouns=keep_pronouns,
        min_probability=min_probability,
        max_characters=max_characters,
        details=details,
    )
    _check_style(style)
    _check_run(output, resolver, workers, scheduler, timeout)
    counts = Progress(progress)
    folder = RunFolder(Path(output))
    paths = list_inputs(inputs, folder.path)
    job = Job(as_begun(resolver or load(), None if restart else folder.model_digest()), style)
    settings = job.settings()
    with folder.held(), closing(_pool(worker.pack(job, settings), timeout, workers, scheduler, folder.path)) as pool:
        try:
            files = []
            counts.start_survey(len(paths))
            for path in paths:
                files.append(survey(path, folder.scratch_file))
                counts.show_survey(len(files))
            if restart:
                folder.clear()
            done = folder.begin(settings, [{"path": file.path, "fingerprint": file.fingerprint} for file in files])
            counts.resumed, counts.noted = done.documents, done.noted
            counts.input_bytes = sum(file.size for file in files)
            counts.start_work()
            _Run(pool, folder, counts).resolve(files, Coverage(done.stretches), style)
        finally:
            counts.close()
    return counts.summary(folder.failures)


def _check_style(style: Style) -> None:
    for name, known in (("input_format", io.INPUT_FORMATS), ("output_format", OUTPUT_FORMATS)):
        if getattr(style, name) not in (None, *known):
            raise UsageError(f"{name} must be one of {', '.join(known)}, not {getattr(style, name)!r}")
    if not isinstance(style.text_field, str):
        raise UsageError(f"text_field must be a record's key, not {style.text_field!r}")
    style.check_for(style.output_format)


def _check_run(output: Any, resolver: Any, workers: Any, scheduler: Any, timeout: Any) -> None:
    if not isinstance(output, str | os.PathLike) or output in ("", STDIN) or is_url(os.fspath(output)):
        raise UsageError(f"the output must be a folder on this machine, not {output!r}")
    if resolver is not None and not isinstance(resolver, Resolver):
        raise UsageError(f"resolver must come from fastcoref.load, and not be {type(resolver).__name__}")
    if workers is not None and (not isinstance(workers, Integral) or int(workers) < 1):
        raise UsageError(f"workers must be a whole number from 1, not {workers!r}")
    if scheduler is not None and not (isinstance(scheduler, str) and scheduler):
        raise UsageError(f"scheduler must be an address such as tcp://127.0.0.1:8786, not {scheduler!r}")
    if workers is not None and scheduler is not None:
        raise UsageError("a cluster has its own workers: give --workers or --scheduler, not both")
    if not isinstance(timeout, Real) or not float(timeout) > 0:
        raise UsageError(f"timeout must be a number of seconds above 0, not {timeout!r}")


def _pool(packed_job: bytes, timeout: float, workers: int | None, scheduler: str | None, folder: Path) -> Pool:
    if scheduler is None:
        return LocalPool(packed_job, timeout, workers)
    require("distributed", "Running on a Dask cluster")
    from fastcoref.batch.cluster import ClusterPool

    return ClusterPool(packed_job, timeout, scheduler, folder)


class _Run:
    def __init__(self, pool: Pool, folder: RunFolder, counts: Progress) -> None:
        self._pool, self._folder, self._counts = pool, folder, counts
        self._pending: dict[Future[list[Outcome]], Task] = {}
        self._submitted_bytes = 0

    def resolve(self, files: Sequence[InputFile], done: Coverage, style: Style) -> None:
        items = self._left_to_do(files, done, style.input_format)
        for task in plan(items, style, self._task_limit, shard_size(self._counts.input_bytes)):
            while len(self._pending) >= _TASKS_PER_WORKER * max(self._pool.size(), 1):
                self._collect()
            self._pending[self._pool.submit([item.source for item in task.items])] = task
            self._submitted_bytes += sum(item.share for item in task.items)
        while self._pending:
            self._collect()

    def _task_limit(self) -> int:
        left = self._counts.input_bytes - self._counts.skipped_bytes - self._submitted_bytes
        return min(task_size(self._counts.input_bytes, left, max(self._pool.size(), 1)), self._pool.max_task)

    def _left_to_do(self, files: Sequence[InputFile], done: Coverage, format: str | None) -> Iterator[Item | None]:
        """None stands for what is done already."""
        ids = distinct_ids([file.path for file in files])
        for number, file in enumerate(files):
            if done.covers((number, 0), (number + 1, 0)):
                self._counts.skipped_bytes += file.size
                yield None
                continue
            for item in read_items(file, number, format, ids.get(file.path)):
                if done.covers(item.start, item.end):
                    self._counts.skipped_bytes += item.share
                    yield None
                elif item.failure:
                    self._counts.skipped_bytes += item.share
                    self._fail(item.source, item.failure)
                else:
                    yield item

    def _collect(self) -> None:
        for future in wait(self._pending, _WAKE_SECONDS, FIRST_COMPLETED).done:
            shard, items = self._pending.pop(future)
            for item, outcome in zip(items, future.result(), strict=True):
                self._counts.handled_bytes += item.share
                if isinstance(outcome, Failed):
                    self._fail(item.source, outcome)
                else:
                    shard.add(item, outcome)
                    self._counts.documents += 1
                    self._counts.tokens += outcome.tokens
                    self._counts.noted += bool(outcome.notes)
            shard.open_tasks -= 1
            if not shard.open_tasks and shard.outputs:
                self._folder.commit(shard.format, shard.outputs, shard.tokens, shard.notes)
        self._counts.show_work(self._pool.size())

    def _fail(self, source: Source, failure: Failed) -> None:
        path = shown(source.path)
        self._folder.record_failure({"path": path, "line": source.line, "id": _record_id(source), **failure._asdict()})
        has_place = failure.reason.startswith(path)
        self._counts.count_failure(failure.reason if has_place else f"{path}:{source.line}: {failure.reason}")


def _record_id(source: Source) -> Any:
    record_id = io.FORMATS[source.format].record_id
    return record_id(source) if record_id else None
