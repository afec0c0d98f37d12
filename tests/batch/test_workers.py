"""Workers that die or stick, here and on a real Dask cluster."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from fastcoref import FastcorefError, run_batch
from fastcoref.batch.progress import Progress
from tests.batch.support import (
    ROOT,
    Gate,
    command,
    failures,
    finish,
    ids,
    joined,
    obedient,
    one_by_one,
    shards,
    until,
    write_corpus,
)

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and process groups")


def write_hostile_corpus(path):
    """The padding of the last record makes tasks large enough for the others to share one."""
    write_corpus(path, 8, d1="DIE now", d2="PRINT this", d3="STICK here", d5="RAISE it")
    with path.open("a") as file:
        file.write('{"id": "last", "text": "Ann", "more": "%s"}\n' % ("x" * 1_000_000))
    return path


def check_hostile_run(corpus, out):
    assert ids(out) == ["d0", "d2", "d4", "d6", "d7", "last"]
    assert [(each["path"], each["line"], each["id"], each["kind"]) for each in failures(out)] == [
        (str(corpus), 2, "d1", "crash"),
        (str(corpus), 4, "d3", "timeout"),
        (str(corpus), 6, "d5", "error"),
    ]


@pytest.mark.parametrize("system", ["fake", "default"])  # the second takes short texts together
def test_death_and_time_budget_cost_one_document_each(tmp_path, out, monkeypatch, system):
    monkeypatch.setenv("OBEDIENT_SYSTEM", system)
    corpus = write_hostile_corpus(tmp_path / "corpus.jsonl")
    with command(corpus, "-o", out, "--workers", 1, "--timeout", 2) as process:
        status, messages = finish(process)
    assert status == 1
    check_hostile_run(corpus, out)
    assert f"{corpus}:2: the worker died on this document (exit status 70)" in messages
    assert f"{corpus}:4: not done within its time budget of 2 s" in messages
    assert re.search("6 documents .* 3 failed", messages)


def test_the_document_of_a_killed_worker_is_tried_again_by_the_next_run(tmp_path, out):
    gate = Gate(tmp_path / "gate")
    corpus = write_corpus(tmp_path / "corpus.jsonl", 4, d0=gate.text)
    with command(corpus, "-o", out, "--workers", 1) as process:
        os.kill(gate.visitor(), signal.SIGKILL)
        assert finish(process)[0] == 1
    (failure,) = failures(out)
    assert (failure["id"], ids(out)) == ("d0", ["d1", "d2", "d3"])
    assert "signal 9" in failure["reason"]
    gate.open()
    assert run_batch(corpus, out, obedient(), workers=1).resumed == 3
    assert (joined(out), failures(out)) == (one_by_one(corpus), [])


def test_time_spent_suspended_is_not_charged(tmp_path, out):
    gate = Gate(tmp_path / "gate")
    corpus = write_corpus(tmp_path / "corpus.jsonl", 1, d0=gate.text)
    with command(corpus, "-o", out, "--timeout", 2) as process:
        gate.visitor()
        os.killpg(process.pid, signal.SIGSTOP)
        time.sleep(2.1)
        gate.open()
        os.killpg(process.pid, signal.SIGCONT)
        assert finish(process)[0] == 0


def test_a_worker_with_another_model_ends_the_run(tmp_path, out, monkeypatch):
    monkeypatch.setenv("OTHER_MODEL", "!")
    with pytest.raises(FastcorefError, match="a worker cannot start: its model differs"):
        run_batch(write_corpus(tmp_path / "corpus.jsonl", 1), out, obedient())
    assert not shards(out)


def test_files_in_the_working_folder_do_not_stand_in_for_modules(tmp_path, out, monkeypatch):
    for name in ("signal", "random", "numpy"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('imported')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", ["", str(ROOT), *sys.path])  # as in an interactive session
    assert run_batch(write_corpus(tmp_path / "corpus.jsonl", 1), out, obedient(), workers=1).documents == 1


def test_a_workers_standard_input_is_not_its_pipe(tmp_path, out):
    corpus = write_corpus(tmp_path / "corpus.jsonl", 2, d0="READ it all")
    assert run_batch(corpus, out, obedient(), workers=1, timeout=20).documents == 2


@pytest.fixture
def clock(monkeypatch):
    """Set ``clock.now`` to move both ours and tqdm's."""
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(time, "perf_counter", lambda: clock.now)
    monkeypatch.setattr("tqdm.std.time", lambda: clock.now)
    return clock


@pytest.mark.parametrize(("terminal", "line"), [(False, "fastcoref: 30%, {}\n"), (True, r"\r 30%\|.{{10}}\| {}\r +\r")])
def test_the_progress_line(monkeypatch, capsys, clock, terminal, line):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    progress = Progress(visible=True)
    progress.input_bytes, progress.resumed = 1000, 2000
    progress.start_work()
    progress.skipped_bytes, progress.handled_bytes, progress.documents, progress.tokens = 200, 100, 1000, 50_000
    clock.now = 10
    progress.show_work(workers=2)
    progress.close()
    assert re.fullmatch(line.format("3,000 documents, 5,000 tokens/s, 01:10 left"), capsys.readouterr().err)


def test_a_log_gets_ever_fewer_lines(capsys, clock):
    progress = Progress(visible=True)
    progress.start_survey(200)
    for clock.now in range(200):
        progress.show_survey(clock.now)
    progress.close()
    shown = re.findall(r"fastcoref: checking the input: (\d+) of 200 files\n", capsys.readouterr().err)
    assert list(map(int, shown)) == [1, 3, 7, 15, 31, 63, 123, 183]


class Cluster:
    """`dask scheduler` and two of `dask worker`, which listen on loopback only."""

    def __init__(self, folder, stack):
        distributed = pytest.importorskip("distributed")
        self._folder, self._stack = folder, stack
        self.loads = folder / "loads"
        file = ("--scheduler-file", str(folder / "scheduler.json"))
        self.scheduler = self._start("scheduler", "--port", "0", *file)
        workers = [self._start("worker", "--nthreads", "1", "--no-nanny", *file) for _ in range(2)]
        self.workers = {worker.pid: worker for worker in workers}
        until((folder / "scheduler.json").exists)
        self.client = stack.enter_context(distributed.Client(scheduler_file=file[1], set_as_default=False))
        self.client.wait_for_workers(2, timeout=120)
        self.address = self.client.scheduler.address

    def _start(self, *arguments):
        loopback = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        settings = {"PYTHONPATH": ROOT, "LOG_OF_LOADS": self.loads, "DASK_TEMPORARY_DIRECTORY": self._folder}
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *loopback],
            env=os.environ | {name: str(value) for name, value in settings.items()},
            stderr=subprocess.DEVNULL,
        )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:
        yield Cluster(tmp_path, stack)


def test_dask_gives_the_local_results_though_a_worker_is_killed(cluster, tmp_path, out):
    psutil = pytest.importorskip("psutil")
    gate = Gate(tmp_path / "gate")
    corpus = write_corpus(tmp_path / "corpus.jsonl", 60, 60_000, d30=gate.text)
    with command(corpus, "-o", out, "--scheduler", cluster.address) as process:
        victim = cluster.workers[psutil.Process(gate.visitor()).ppid()]
        until(lambda: shards(out) and len(cluster.loads.read_text().split()) == 2)
        victim.kill()
        victim.wait()
        gate.open()
        assert finish(process)[0] == 0
    assert sorted(map(int, cluster.loads.read_text().split())) == sorted(cluster.workers)  # one load each
    run_batch(corpus, tmp_path / "local", obedient(), workers=1)
    assert {s.name: s.read_bytes() for s in shards(out)} == {s.name: s.read_bytes() for s in shards(tmp_path / "local")}

    (survivor,) = set(cluster.workers) - {victim.pid}
    assert not psutil.Process(survivor).children()  # the run has left nothing behind

    corpus = write_hostile_corpus(tmp_path / "hostile.jsonl")
    run_batch(corpus, out, obedient(), scheduler=cluster.address, timeout=2, restart=True)
    check_hostile_run(corpus, out)


def test_dasks_own_processes_load_no_reader_and_no_model():
    pytest.importorskip("distributed")
    program = "import sys, fastcoref.batch.cluster; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True).stdout.split()
    assert "fastcoref.batch.pool" in loaded and not {"fastcoref.io", "fastcoref.resolver"} & set(loaded)


def test_an_address_that_is_none(tmp_path, out):
    pytest.importorskip("distributed")
    with command(write_corpus(tmp_path / "corpus.jsonl", 1), "-o", out, "--scheduler", "nonsense://") as process:
        status, messages = finish(process)
    assert status == 1
    assert "cannot be reached" in messages


def test_a_lost_scheduler_ends_the_run_and_a_local_one_carries_on(cluster, tmp_path, out):
    gate = Gate(tmp_path / "gate")
    corpus = write_corpus(tmp_path / "corpus.jsonl", 20, 60_000, d12=gate.text)
    impatient = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "2s"}
    with command(corpus, "-o", out, "--scheduler", cluster.address, env=impatient) as process:
        gate.visitor()
        until(lambda: shards(out))
        cluster.client.close()
        cluster.scheduler.kill()
        status, messages = finish(process)
    assert status == 1
    assert f"error: the Dask cluster at {cluster.address} failed" in messages
    gate.open()
    assert run_batch(corpus, out, obedient(), workers=1).resumed > 0
    assert joined(out) == one_by_one(corpus)
