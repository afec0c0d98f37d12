"""A pool of supervised worker processes: one that dies or sticks costs one document, and is replaced.

The standard pools cannot do this: they neither tell which item a dead process held nor stop one that is busy, and
a Dask worker may not start them. Plain subprocesses also spare users' scripts the ``__main__`` guard.
"""

import mmap
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fastcoref.batch.parts import NO_DOCUMENT, Failed, Part, part_of
from fastcoref.core.cores import usable_cores
from fastcoref.core.errors import FastcorefError

if TYPE_CHECKING:
    from fastcoref.batch.work import Work

# Ctrl-C reaches the whole process group, but is for the parent to act on. Modules are found where the parent's are:
# -c puts the working folder first, so the path is set before anything that a file there could stand in for.
_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[2:]; import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "from fastcoref.batch.worker import serve; serve(sys.argv[1])"
)
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_START_ATTEMPTS = 3
_TICKS = 20  # in a time budget
_PIPE_ERRORS = (EOFError, OSError, pickle.UnpicklingError)


class PoolClosedError(FastcorefError):
    """The pool was closed in the middle of a task."""


def _module_path() -> list[str]:
    """Ours, but with the working folder last: it may be another than when we imported, and hold a signal.py."""
    home = str(Path(__file__).parents[2])
    return sorted(map(str, sys.path), key=lambda entry: os.path.abspath(entry) == os.getcwd() != home)


def _new_slate_file(spare_folder: Path | None) -> Any:
    try:
        return tempfile.NamedTemporaryFile(buffering=0, prefix="fastcoref-")
    except OSError:  # in a container, only the output may be writable
        return tempfile.NamedTemporaryFile(buffering=0, dir=spare_folder)


class _Worker:
    def __init__(self, spare_folder: Path | None) -> None:
        # The number of the document that it is on lies in shared memory: a message for each would cost too much.
        self._slate_file = _new_slate_file(spare_folder)
        self._slate_file.write(bytes(8))
        self.slate = memoryview(mmap.mmap(self._slate_file.fileno(), 8)).cast("q")
        command = [sys.executable, "-c", _PROGRAM, self._slate_file.name, *_module_path()]
        self.popen: Any = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=_ONE_THREAD | dict(os.environ)
        )
        self._answers = 0
        self.timed_out = False

    def send(self, message: bytes) -> None:
        self.popen.stdin.write(message)
        self.popen.stdin.flush()

    def receive(self) -> Any:
        answer = pickle.load(self.popen.stdout)
        self._answers += 1
        self._slate_file.close()  # both have it mapped by the first answer, and a kill now leaves no file behind
        return answer

    @contextmanager
    def watched(self, timeout: float) -> Iterator[None]:
        """Kill the process if a document takes longer than ``timeout``."""
        finished = threading.Event()
        watch = threading.Thread(target=self._watch, args=(timeout, finished), daemon=True)
        watch.start()
        try:
            yield
        finally:
            finished.set()
            watch.join()

    def _watch(self, timeout: float, finished: threading.Event) -> None:
        """Counts ticks rather than reading a clock, so that a run suspended with Ctrl-Z loses no document."""
        seen, ticks = (self._answers, self.slate[0]), 0
        while not finished.wait(min(timeout / _TICKS, threading.TIMEOUT_MAX)):
            now = self._answers, self.slate[0]
            seen, ticks = now, ticks + 1 if now == seen else 0
            if ticks == _TICKS:
                self.timed_out = True
                self.popen.kill()

    def end(self) -> str:
        """Make sure that it is over, and say how it ended."""
        with suppress(subprocess.TimeoutExpired):
            self.popen.wait(1)  # its pipes close just before its exit status is there
        self.popen.kill()
        status = self.popen.wait()
        for pipe in (self.popen.stdin, self.popen.stdout, self._slate_file):
            with suppress(OSError):
                pipe.close()
        if status >= 0:
            return f"exit status {status}"
        hint = "; was memory short?" if -status == signal.SIGKILL else ""
        return f"signal {-status}, {signal.strsignal(-status)}{hint}"


class WorkerPool:
    """As many workers as there are threads that call ``resolve`` at once. Each loads the job when first needed."""

    def __init__(
        self, packed_job: bytes, timeout: float, retry_crashes: bool = False, folder: Path | None = None
    ) -> None:
        self._folder = folder
        self._packed_job, self._timeout, self._second_try = packed_job, timeout, retry_crashes
        self._lock = threading.Lock()
        self._all: set[_Worker] = set()
        self._idle: list[_Worker] = []
        self._closed = False

    def resolve(self, packed_work: bytes, documents: int) -> list[Part] | None:
        """None if its ranges cannot be read here. With ``retry_crashes``, a document must cost two workers to fail."""
        parts: list[Part] = []
        lost: dict[int, Failed] = {}
        suspects: set[int] = set()
        done = 0
        while (first := next((n for n in range(done, documents) if n not in lost), None)) is not None:
            process = self._acquire()
            process.slate[0] = NO_DOCUMENT
            try:
                with process.watched(self._timeout):
                    process.send(pickle.dumps((packed_work, first, set(lost) if lost or suspects else None)))
                    while done < documents and (part := process.receive()):
                        parts.append(part)
                        done = part.end
            except _PIPE_ERRORS:
                ending, number = self._reap(process), process.slate[0]
                is_unsure = number == NO_DOCUMENT or (self._second_try and not process.timed_out)
                if is_unsure and number not in suspects:
                    suspects.add(number)
                else:  # if it keeps dying outside the documents they fail in turn, so that the task ends
                    lost[max(number, first, done)] = self._failure(process, ending)
            else:
                self._release(process)
                if done < documents:
                    return None
        return [*parts, part_of(lost.items(), documents)] if lost else parts

    def _failure(self, process: _Worker, ending: str) -> Failed:
        if process.timed_out:
            return Failed("timeout", f"not done within its time budget of {self._timeout:g} s; --timeout gives it more")
        return Failed("crash", f"the worker died on this document ({ending})")

    def close(self) -> None:
        """Kill all workers. A busy one is reaped by the thread that waits for it."""
        with self._lock:
            self._closed = True
            for process in self._all:
                process.popen.kill()
            idle, self._idle = self._idle, []
        for process in idle:
            process.end()

    def _acquire(self) -> _Worker:
        with self._lock:
            process = self._idle.pop() if self._idle else None
        if process is None:
            return self._start()
        if process.timed_out or process.popen.poll() is not None:  # it ended between tasks, with no document to blame
            self._reap(process)
            return self._start()
        return process

    def _release(self, process: _Worker) -> None:
        with self._lock:
            if not self._closed:
                self._idle.append(process)
                return
        process.end()

    def _start(self) -> _Worker:
        for _ in range(_START_ATTEMPTS):
            with self._lock:
                if self._closed:
                    raise PoolClosedError
                process = _Worker(self._folder)
                self._all.add(process)
            try:
                process.send(self._packed_job)
                problem = process.receive()
            except _PIPE_ERRORS:
                problem = self._reap(process)
                continue
            if problem is None:
                return process
            self._reap(process)
            break
        raise FastcorefError(f"a worker cannot start: {problem}")

    def _reap(self, process: _Worker) -> str:
        ending = process.end()
        with self._lock:
            self._all.discard(process)
            if self._closed:
                raise PoolClosedError
        return ending


class LocalPool:
    """A worker pool on this machine, with a thread to wait for each worker."""

    max_task = 1_000_000  # the usual shard, which its worker then writes whole

    def __init__(self, packed_job: bytes, timeout: float, workers: int | None, folder: Path) -> None:
        self._workers = workers or usable_cores()
        self._pool = WorkerPool(packed_job, timeout, folder=folder)
        self._threads = ThreadPoolExecutor(self._workers)

    def size(self) -> int:
        return self._workers

    def submit(self, work: "Work") -> Future[list[Part] | None]:
        return self._threads.submit(self._pool.resolve, pickle.dumps(work), work.documents)

    def close(self) -> None:
        self._pool.close()
        self._threads.shutdown(cancel_futures=True)
