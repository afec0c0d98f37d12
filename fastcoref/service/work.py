"""Resolving. Requests that come meanwhile go through the model together, as in ``pipe``."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from fastcoref.core.document import Document
from fastcoref.resolver import Resolver
from fastcoref.result import Result

_BATCH_CHARACTERS = 20_000  # every answer of a batch waits for its last


class _Job(NamedTuple):
    document: Document
    render: Callable[[Result], str]
    answer: asyncio.Future[str]


class Worker:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver, self._thread = resolver, ThreadPoolExecutor(1, "fastcoref")
        self._waiting = deque[_Job]()
        self._running: asyncio.Task[None] | None = None

    def answer(self, document: Document, render: Callable[[Result], str]) -> asyncio.Future[str]:
        job = _Job(document, render, asyncio.get_running_loop().create_future())
        self._waiting.append(job)
        if self._running is None or self._running.done():
            self._running = asyncio.create_task(self._run())
        return job.answer

    async def _run(self) -> None:
        while self._waiting:
            jobs, room = [], _BATCH_CHARACTERS
            while self._waiting and room > 0:
                jobs.append(self._waiting.popleft())
                room -= len(jobs[-1].document.text or "")
            if room > -_BATCH_CHARACTERS and self._resolver._model.system == "default":
                outcomes = self._outcomes(jobs)  # too brief to be worth passing the GIL to and fro
            else:
                outcomes = await asyncio.get_running_loop().run_in_executor(self._thread, self._outcomes, jobs)
            for job, outcome in zip(jobs, outcomes, strict=True):
                if job.answer.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    job.answer.set_exception(outcome)
                else:
                    job.answer.set_result(outcome)
            await asyncio.sleep(0)

    def _outcomes(self, jobs: list[_Job]) -> list[str | Exception]:
        try:
            results = self._resolver.pipe([job.document for job in jobs])
            return [job.render(result) for job, result in zip(jobs, results, strict=True)]
        except Exception as error:  # it must reach the request that caused it, and no other
            return [error] if len(jobs) == 1 else [self._outcomes([job])[0] for job in jobs]
