"""Stopping a run in every way, and what the next run then does."""

import errno
import json
import os
import shutil
import signal
from pathlib import Path

import pytest

from fastcoref import FastcorefError, run_batch
from fastcoref.batch import folder
from fastcoref.core.errors import InputError, UsageError
from tests.batch.support import (
    Gate,
    command,
    finish,
    ids,
    joined,
    obedient,
    one_by_one,
    shards,
    until,
    write_corpus,
)

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and process groups")
VERSION_1 = Path(__file__).parent / "run-version-1"


@pytest.fixture
def corpus(tmp_path):
    """Three shards."""
    return write_corpus(tmp_path / "corpus.jsonl", 15, 60_000)


def snapshot(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@posix_only
@pytest.mark.parametrize("how", ["Ctrl-C", "kill -9", "kill -9 of the driver alone"])
def test_the_same_command_carries_on(tmp_path, out, how):
    gate = Gate(tmp_path / "gate")
    corpus = write_corpus(tmp_path / "corpus.jsonl", 20, 60_000, d7=gate.text)
    with command(corpus, "-o", out, "--workers", 2) as process:
        gate.visitor()
        until(lambda: len(shards(out)) == 3)  # the waiting document holds up its own shard only
        before = {shard: shard.stat().st_mtime_ns for shard in shards(out)}
        with pytest.raises(UsageError, match="in use by another run"):
            run_batch(corpus, out, obedient(), restart=True)
        stop = os.kill if "alone" in how else os.killpg
        stop(process.pid, signal.SIGINT if how == "Ctrl-C" else signal.SIGKILL)
        status, messages = finish(process)  # its stderr closes only when the waiting worker has ended too
    assert status == (130 if how == "Ctrl-C" else -signal.SIGKILL)
    assert ("carries on" in messages) == (how == "Ctrl-C")

    gate.open()
    summary = run_batch(corpus, out, obedient(), workers=1)
    assert (summary.documents, summary.resumed, summary.failed) == (20, 15, 0)
    assert joined(out) == one_by_one(corpus)
    assert all(shard.stat().st_mtime_ns == time for shard, time in before.items())


@posix_only
def test_an_orphan_that_lives_on_spoils_nothing(tmp_path, out):
    gate = Gate(tmp_path / "gate")
    corpus = write_corpus(tmp_path / "corpus.jsonl", 10, 60_000, d7=gate.text)
    with command(corpus, "-o", out, "--workers", 1) as process:
        orphan = gate.visitor()
        os.kill(orphan, signal.SIGSTOP)
        try:
            process.kill()
            process.wait()
            gate.open()
            run_batch(corpus, out, obedient(), workers=1)
            finished = snapshot(out)
        finally:
            os.kill(orphan, signal.SIGCONT)
        finish(process)  # its stderr closes when the orphan ends
    assert snapshot(out) == finished
    assert joined(out) == one_by_one(corpus)


@pytest.mark.parametrize("writes", range(7))  # the manifest, then a record and a shard three times
def test_a_disk_that_is_full_at_any_write(corpus, out, inline, monkeypatch, writes):
    room = iter(range(writes))

    def fsync(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(FastcorefError, match=r"No space left.*the same command carries on"):
            run_batch(corpus, out, obedient())
    assert run_batch(corpus, out, obedient()).resumed == 5 * (max(writes - 1, 0) // 2)
    assert joined(out) == one_by_one(corpus)


@posix_only
def test_a_write_that_the_system_cuts_short(tmp_path, out):
    import resource

    corpus = write_corpus(tmp_path / "corpus.jsonl", 10, 60_000, d9="x" * 200_000)
    limit = (resource.RLIMIT_FSIZE, (400_000, 400_000))
    with command(corpus, "-o", out, "--workers", 1, preexec_fn=lambda: resource.setrlimit(*limit)) as process:
        status, messages = finish(process)
    assert status == 1
    assert "cannot be written" in messages
    assert not list(out.rglob("*.partial"))
    run_batch(corpus, out, obedient(), workers=1)
    assert joined(out) == one_by_one(corpus)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda corpus: {"resolver": obedient("other")}, "another model"),
        (lambda corpus: {"resolver": obedient(link_bias=-1)}, "--link-bias then: not given; now: -1"),
        (lambda corpus: {"output_format": "resolved"}, "--to then: not given"),
        (lambda corpus: {"inputs": write_corpus(corpus.with_name("other"), 1)}, "other input"),
    ],
)
def test_another_run_is_refused_until_restart(corpus, out, inline, change, reason):
    run_batch(corpus, out, obedient())
    (out / "my notes.md").write_text("mine")
    before = snapshot(out)
    arguments = {"inputs": corpus, "output": out, "resolver": obedient(), **change(corpus)}
    with pytest.raises(UsageError, match=f"{reason}.*--restart"):
        run_batch(**arguments)
    assert snapshot(out) == before
    assert run_batch(**arguments, restart=True).resumed == 0
    assert joined(out) == one_by_one(arguments["inputs"], arguments.get("output_format"), arguments["resolver"])
    assert (out / "my notes.md").read_text() == "mine"


def test_a_copy_of_the_input_and_other_means_are_the_same_run(corpus, out, inline):
    run_batch(corpus, out, obedient())
    (elsewhere := corpus.with_name("elsewhere")).mkdir()
    summary = run_batch(shutil.copy(corpus, elsewhere), out, obedient(), workers=3, timeout=5)
    assert (summary.resumed, summary.tokens) == (15, 0)


def test_input_that_changes_during_the_run_stops_it(tmp_path, out):
    gate = Gate(tmp_path / "gate")
    corpus = write_corpus(tmp_path / "corpus.jsonl", 20, 60_000, d0=gate.text)
    with command(corpus, "-o", out, "--workers", 1) as process:
        gate.visitor()
        write_corpus(corpus, 21, 60_000)
        gate.open()
        status, messages = finish(process)
    assert status == 1
    assert "changed during the run" in messages


def test_a_shard_that_was_deleted_or_changed(corpus, out, inline):
    run_batch(corpus, out, obedient())
    middle = shards(out)[1]
    middle.write_bytes(middle.read_bytes()[:100])
    with pytest.raises(InputError, match=f"{middle.name}: was changed.*delete it"):
        run_batch(corpus, out, obedient())
    middle.unlink()
    (leftover := out / ".0123456789abcdef.partial").write_text("half")
    assert run_batch(corpus, out, obedient()).resumed == 10
    assert joined(out) == one_by_one(corpus)
    assert not leftover.exists()


@pytest.mark.parametrize("record", ["run.json", "shards/part-0000000-0000000005.jsonl.json"])
@pytest.mark.parametrize("content", [None, "", "[]", '{"format": "fastcoref-run", "version": 1}'])
def test_damaged_records_are_refused_with_a_remedy(corpus, out, inline, record, content):
    run_batch(corpus, out, obedient())
    path = out / "_run" / record
    path.unlink() if content is None else path.write_text(content)
    with pytest.raises(FastcorefError, match=r"--restart|made again"):
        run_batch(corpus, out, obedient())
    assert run_batch(corpus, out, obedient(), restart=True).documents == len(ids(out)) == 15


def test_a_folder_with_other_data_is_left_alone(corpus, tmp_path, out):
    out.mkdir()
    mine = write_corpus(out / "mine.jsonl", 1)
    for inputs, output in ((corpus, out), (mine, out), (tmp_path, out), (corpus, mine)):
        with pytest.raises(UsageError, match="folder"):
            run_batch(inputs, output, obedient(), restart=True)
    assert list(out.iterdir()) == [mine]


def test_records_of_version_1_carry_on(tmp_path, inline):
    """The fixture is frozen. It was stopped with d1 failed, and between d4's record and its shard."""
    run = shutil.copytree(VERSION_1, tmp_path / "run")
    summary = run_batch(run / "in", run / "out", obedient(singletons=True))
    assert (summary.resumed, summary.documents, summary.noted, summary.failed) == (3, 5, 1, 0)
    assert ids(run / "out") == ["d0", "d1", "d2", "d3", "d4"]


def test_records_of_a_later_version_are_refused(tmp_path):
    run = shutil.copytree(VERSION_1, tmp_path / "run")
    (run / "out" / "_run" / "run.json").write_text(
        json.dumps({"format": "fastcoref-run", "version": folder.VERSION + 1})
    )
    with pytest.raises(FastcorefError, match="upgrade"):
        run_batch(run / "in", run / "out", obedient(singletons=True))


def test_a_run_without_results_gives_way_to_other_options(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"body": "Peter left."}')
    assert run_batch(tmp_path / "a.jsonl", tmp_path / "out", workers=1).failed == 1
    summary = run_batch(tmp_path / "a.jsonl", tmp_path / "out", workers=1, text_field="body")
    assert (summary.documents, summary.failed) == (1, 0)
