"""The same tasks on a dask.distributed cluster. Each Dask worker keeps a worker pool, so the model loads once."""

import hashlib
import pickle
import socket
import threading
import time
from asyncio import CancelledError
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import distributed

from fastcoref.batch.parts import Failed, Part, part_of
from fastcoref.batch.pool import PoolClosedError, WorkerPool
from fastcoref.core.errors import FastcorefError
from fastcoref.core.urls import without_secrets

if TYPE_CHECKING:
    from fastcoref.batch.work import Work

_RECOUNT_SECONDS = 2.0


class _PoolPlugin(distributed.WorkerPlugin):
    """The scheduler hands this to every worker, also to those that join later."""

    def __init__(self, packed_job: bytes, timeout: float) -> None:
        self._packed_job, self._timeout = packed_job, timeout

    def setup(self, worker: Any) -> None:
        # Machines come and go here, so the first death of a process says nothing about its document.
        self.pool = WorkerPool(self._packed_job, self._timeout, retry_crashes=True)

    def teardown(self, worker: Any) -> None:
        self.pool.close()


def _resolve(plugin: str, packed_work: bytes, documents: int) -> list[Part] | None:
    plugins: dict[str, Any] = distributed.get_worker().plugins
    try:
        return plugins[plugin].pool.resolve(packed_work, documents)
    except PoolClosedError:  # this worker is shutting down
        raise distributed.Reschedule from None


class _Client(distributed.Client):
    def __del__(self) -> None:
        """Dask's waits for ever if a bad address ended the client's start. Any other client is closed by its pool."""


class ClusterPool:
    max_task = 1_000_000  # a task costs Dask some milliseconds in three processes

    def __init__(self, packed_job: bytes, timeout: float, address: str, folder: Path) -> None:
        self._address = address
        # Named after the folder, so that a rerun clears away the plugin that a killed run left.
        owner = f"{socket.gethostname()}:{folder.resolve()}".encode(errors="replace")
        self._plugin = f"fastcoref-{hashlib.sha256(owner).hexdigest()[:16]}"
        self._size, self._counted_at = 0, -_RECOUNT_SECONDS
        with self._errors("cannot be reached; give the address that `dask scheduler` prints"):
            self._client = _Client(address, set_as_default=False)
        try:
            with self._errors("has a worker that cannot take the job; install fastcoref on every machine"):
                self._client.register_plugin(_PoolPlugin(packed_job, timeout), name=self._plugin)
        except BaseException:
            self.close()
            raise

    def size(self) -> int:
        """The threads that the cluster has by now."""
        if time.monotonic() - self._counted_at > _RECOUNT_SECONDS:
            with self._errors():
                self._size, self._counted_at = sum(self._client.nthreads().values()), time.monotonic()
        return self._size

    def submit(self, work: "Work") -> Future[list[Part] | None]:
        """A thread waits for each task. Dask's own executor never ends a future whose result it fails to fetch."""
        future: Future[list[Part] | None] = Future()

        def wait() -> None:
            try:
                future.set_result(self._run(work))
            except FastcorefError as error:
                future.set_exception(error)

        threading.Thread(target=wait, daemon=True).start()
        return future

    def _run(self, work: "Work") -> list[Part] | None:
        with self._errors():
            pickled = pickle.dumps(work)  # Dask would search a list, and all that is in it, for futures
            try:
                return self._client.submit(_resolve, self._plugin, pickled, work.documents, pure=False).result()
            except distributed.KilledWorker:
                failure = Failed("crash", "each Dask worker that was given this document died")
                return [part_of(enumerate([failure] * work.documents), work.documents)]

    def close(self) -> None:
        with suppress(Exception):  # the scheduler may be gone, and the run's own error says more
            if self._client.status == "running":
                self._client.unregister_worker_plugin(self._plugin)
        self._client.close()

    @contextmanager
    def _errors(self, problem: str = "failed; once it is back, the same command carries on") -> Iterator[None]:
        """Dask's errors have no common base."""
        try:
            yield
        except FastcorefError:
            raise
        except (Exception, CancelledError) as error:
            cause = " ".join(str(error).split()) if without_secrets(self._address) == self._address else ""
            raise FastcorefError(
                f"the Dask cluster at {without_secrets(self._address)} {problem} ({cause or type(error).__name__})"
            ) from error
