import pickle
import random
from concurrent.futures import Future

import pytest

from fastcoref.batch import driver
from fastcoref.batch.work import carry_out


class InlinePool:
    """Works in this process, and only when the driver waits, on a task drawn at random."""

    max_task = 8_000

    def __init__(self, packed_job):
        self.job = pickle.loads(pickle.loads(packed_job)[-1])
        self.waiting, self.most_waiting = {}, 0
        self.random = random.Random(0)

    def size(self):
        return 4

    def submit(self, work):
        self.waiting[future := Future()] = work
        self.most_waiting = max(self.most_waiting, sum(work.documents for work in self.waiting.values()))
        return future

    def work(self):
        future = self.random.choice(list(self.waiting))
        parts = list(carry_out(self.job, self.waiting.pop(future), lambda _: None))
        future.set_result(parts if all(parts) else None)

    def close(self):
        pass


@pytest.fixture
def inline(monkeypatch):
    """The pools that runs have used. Spares the start of processes where they are not the subject."""
    pools, wait = [], driver.wait
    monkeypatch.setattr(driver, "open_pool", lambda packed_job, *_: pools.append(InlinePool(packed_job)) or pools[-1])
    monkeypatch.setattr(driver, "wait", lambda *arguments: pools[-1].work() or wait(*arguments))
    return pools


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"
