"""Workers that read their own ranges and write their own parts, and workers that cannot."""

import gzip
import json
import os
import pickle
import random
import tempfile

import pytest

from fastcoref import io, run_batch
from fastcoref.batch import shards as sizes
from fastcoref.batch import work as tasks
from fastcoref.batch.job import Job, Style
from fastcoref.batch.pool import WorkerPool
from fastcoref.batch.worker import pack
from fastcoref.io import sources
from fastcoref.io.ranges import Block, Range
from tests.batch.conftest import InlinePool
from tests.batch.support import (
    as_lines,
    failures,
    ids,
    joined,
    make_records,
    obedient,
    one_by_one,
    shards,
    write_corpus,
)


@pytest.fixture
def sent(monkeypatch, inline):
    """Each task that is handed out. Set ``sent.change`` to alter what its worker sees."""

    class Sent(list):
        change = staticmethod(lambda work: work)

    log, submit = Sent(), InlinePool.submit
    monkeypatch.setattr(InlinePool, "submit", lambda pool, work: log.append(work) or submit(pool, log.change(work)))
    monkeypatch.setattr(sizes, "_MIN_SHARD", 20_000)
    return log


def kinds(works):
    return {type(piece) for work in works for piece in work.pieces}


@pytest.mark.parametrize(
    ("save", "kind"),
    [
        (bytes, Range),
        (lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n").rstrip(), Range),
        (lambda data: "Export für Zoë\n".encode() + data, Range),
        (gzip.compress, Block),
        (lambda data: data.decode().encode("utf-16"), Block),
    ],
    ids=["plain", "windows", "title", "gzip", "utf-16"],
)
@pytest.mark.filterwarnings("ignore:.*the records start here")
def test_a_plain_file_is_read_by_the_workers(tmp_path, out, sent, save, kind):
    (corpus := tmp_path / "corpus.jsonl").write_bytes(save(as_lines(make_records(300))))
    run_batch(corpus, out, obedient())
    assert joined(out) == one_by_one(corpus)
    assert (kinds(sent), sum(work.documents for work in sent)) == ({kind}, 300)
    assert sorted(file.name for file in (out / "_run").iterdir()) == ["failures.jsonl", "lock", "run.json", "shards"]


def test_a_part_that_is_a_whole_shard_is_not_copied(tmp_path, out, sent, monkeypatch):
    written, stored = set(), tasks._stored

    def noted(*arguments):
        written.add(os.stat((part := stored(*arguments)).output).st_ino)
        return part

    monkeypatch.setattr(tasks, "_stored", noted)
    run_batch(write_corpus(tmp_path / "corpus.jsonl", 3, 30_000), out, obedient())
    assert {shard.stat().st_ino for shard in shards(out)} == written and len(written) == 3


@pytest.mark.parametrize("content", [None, b"another file at that path\n" * 9000], ids=["missing", "different"])
def test_workers_without_the_drivers_disk_are_sent_the_lines(tmp_path, out, sent, content):
    corpus = write_corpus(tmp_path / "corpus.jsonl", 600)
    run_batch(corpus, tmp_path / "shared", obedient())
    if content:
        (tmp_path / "there").write_bytes(content)

    def elsewhere(work):
        pieces = [p._replace(location=str(tmp_path / "there")) if isinstance(p, Range) else p for p in work.pieces]
        return work._replace(pieces=pieces, scratch=str(tmp_path / "no folder"))

    sent.change = elsewhere
    run_batch(corpus, out, obedient())
    assert [(s.name, s.read_bytes()) for s in shards(out)] == [
        (s.name, s.read_bytes()) for s in shards(tmp_path / "shared")
    ]
    assert kinds(sent[-20:]) == {Block}


@pytest.mark.parametrize("seed", range(20))
def test_blocks_hold_the_documents_that_reading_one_by_one_finds(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(sources, "_BLOCK_CHARACTERS", 100)
    chance = random.Random(seed)
    odd = [b"", b"  ", b'\xef\xbb\xbf{"text": "joined"}', b'{"text": "\0"}', b'{"text": "\x81"}', b"[", b"\xc2\xa0"]
    lines = as_lines(make_records(60)).splitlines()
    for _ in range(seed % 5):
        lines.insert(chance.randrange(1, 60), chance.choice(odd))
    (path := tmp_path / "a.jsonl").write_bytes(
        b"".join(line + chance.choice([b"\n", b"\r\n", b"\r"]) for line in lines)
    )
    with io.open_sources(str(path), salvage=True) as opened:
        expected = [(source.line, source.lines) for source in opened]
    with io.open_sources(str(path), salvage=True) as opened:
        pieces = list(opened.in_blocks())
    found = []
    for piece in pieces:
        for block in piece.cut(1) if isinstance(piece, Block) else ():
            given = block.as_range(str(path))
            found += (given.read() if isinstance(given, Range) else given).sources()
        found += [] if isinstance(piece, Block) else [piece]
    assert [(source.line, source.lines) for source in found] == expected
    assert len(pieces) < len(expected)


def test_failures_and_notes_inside_a_block_keep_their_lines(tmp_path, out, sent, monkeypatch):
    monkeypatch.setattr(tasks, "_PART_SECONDS", 0)  # a part for each document
    corpus = write_corpus(tmp_path / "corpus.jsonl", 70, d30="RAISE it", d31="A slow one.", d69="RAISE it")
    for _ in range(2):
        run_batch(corpus, out, obedient())
        assert [(failure["line"], failure["id"]) for failure in failures(out)] == [(31, "d30"), (70, "d69")]
        assert ids(out) == [f"d{n}" for n in range(69) if n != 30]
    notes = [note for file in (out / "_run" / "shards").iterdir() for note in json.loads(file.read_text())["notes"]]
    assert [(note["line"], note["document"]) for note in notes] == [(32, 30)]


def test_deaths_in_one_task_cost_only_their_documents_though_there_is_no_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    lines = as_lines(make_records(5, d1="DIE now", d4="DIE now")).decode().splitlines()
    job = Job(obedient(), Style())
    pool = WorkerPool(pack(job, job.settings()), 60, folder=tmp_path)
    parts = pool.resolve(
        pickle.dumps(tasks.Work([Block("jsonl", "a.jsonl", 1, lines)], 5, str(tmp_path / "missing"))), 5
    )
    pool.close()
    assert [json.loads(line)["id"] for part in parts for line in part.output.splitlines()] == ["d0", "d2", "d3"]
    assert {n: failure.kind for part in parts for n, failure in part.failures.items()} == {1: "crash", 4: "crash"}
    assert not list(tmp_path.iterdir())
