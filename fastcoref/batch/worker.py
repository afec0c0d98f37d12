"""The worker process. Over the pipes that it is started with it gets a job, then tasks, and answers each with parts.

The messages are pickles, between a process and its own child.
"""

import mmap
import os
import pickle
import threading
from functools import partial
from operator import setitem
from queue import SimpleQueue
from typing import Any, BinaryIO

from fastcoref._version import __version__
from fastcoref.batch.job import Job
from fastcoref.batch.work import carry_out
from fastcoref.core.errors import FastcorefError, ModelError


def pack(job: Job, settings: dict[str, Any]) -> bytes:
    """The first message. The job is pickled apart, so that the version is checked before it is opened."""
    return pickle.dumps((__version__, settings, pickle.dumps(job)))


def _unpack(version: str, settings: dict[str, Any], pickled: bytes) -> Job:
    if version != __version__:
        raise ModelError(f"it has fastcoref {__version__}, not {version}; install the same release on every machine")
    job: Job = pickle.loads(pickled)
    if job.settings() != settings:  # a shipped model travels by name
        raise ModelError("its model differs from the run's; install the same release on every machine")
    return job


def serve(slate_path: str) -> None:
    """The file holds one number, which tells the parent what document this process is on."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not mix with the answers
    # On Windows, loading a compiled module hangs while a thread waits on standard input (numpy issue 24290).
    messages = os.fdopen(os.dup(0), "rb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    inbox: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(messages, inbox), daemon=True).start()
    try:
        job = _unpack(*inbox.get())
    except FastcorefError as error:
        _answer(answers, str(error))
        os._exit(1)
    with open(os.open(slate_path, os.O_RDWR | getattr(os, "O_TEMPORARY", 0)), "r+b") as file:  # as Windows demands
        slate: Any = memoryview(mmap.mmap(file.fileno(), 8)).cast("q")
    _answer(answers, None)
    while True:
        packed_work, first, skip = inbox.get()
        for part in carry_out(job, pickle.loads(packed_work), partial(setitem, slate, 0), first, skip):
            _answer(answers, part)


def _listen(messages: BinaryIO, inbox: SimpleQueue[Any]) -> None:
    """In a thread of its own, so that the worker ends with its parent even in the middle of a document."""
    try:
        while True:
            inbox.put(pickle.load(messages))
    finally:
        os._exit(1)


def _answer(answers: BinaryIO, message: object) -> None:
    try:
        answers.write(pickle.dumps(message))
        answers.flush()
    except OSError:  # the parent is gone
        os._exit(1)
