"""A corpus that changes between runs. The folder must then hold what a fresh run would give."""

import csv
import os
import random
import shutil
from collections import Counter
from pathlib import Path

import pytest

from fastcoref import run_batch
from fastcoref.batch import shards as sizes
from fastcoref.core.errors import FastcorefWarning
from tests.batch.support import as_lines, ids, joined, make_records, obedient, one_by_one, results, shards, write_corpus
from tests.io.samples import packed

TOKENS = 7  # in each record of ``make_records``


@pytest.fixture(autouse=True)
def small_shards(monkeypatch, inline):
    monkeypatch.setattr(sizes, "_MIN_SHARD", 1000)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    for name in "bd":
        (tmp_path / "in" / f"{name}.txt").write_text(f"Ann{name} oiled her bicycle.")
    return tmp_path / "in"


def test_a_new_file_alone_is_resolved(folder, out):
    run_batch(folder, out, obedient())
    before = {shard: shard.stat().st_mtime_ns for shard in shards(out)}
    (folder / "a.txt").write_text("Bob ran.")
    summary = run_batch(folder, out, obedient())
    assert (summary.new, summary.resumed, summary.tokens, ids(out)) == ((str(folder / "a.txt"),), 2, 3, ["b", "d", "a"])
    assert "files: 1 new" in str(summary)
    assert all(shard.stat().st_mtime_ns == time for shard, time in before.items())


@pytest.mark.parametrize("has_ids", [True, False])
@pytest.mark.parametrize(
    ("edit", "fresh"),
    [
        (lambda old, new: [*old, new], 1),
        (lambda old, new: [new, *old], 1),
        (lambda old, new: [*old[:9], new, *old[10:]], 1),
        (lambda old, new: old[:5] + old[6:], 0),
        (lambda old, new: old[:-1], 0),
        (lambda old, new: old[::-1], 0),
    ],
    ids=["append", "prepend", "replace", "delete", "shorten", "reverse"],
)
def test_of_an_edited_file_only_what_differs_is_resolved(tmp_path, out, edit, fresh, has_ids):
    *old, new = (record if has_ids else {"text": record["text"]} for record in make_records(21))
    (corpus := tmp_path / "corpus.jsonl").write_bytes(as_lines(old))
    run_batch(corpus, out, obedient())
    status = corpus.stat()
    corpus.write_bytes(as_lines(edit(old, new)))
    os.utime(corpus, ns=(status.st_atime_ns, status.st_mtime_ns))
    summary = run_batch(corpus, out, obedient())
    assert (summary.changed, summary.tokens, summary.documents) == ((str(corpus),), fresh * TOKENS, len(edit(old, new)))
    assert joined(out) == one_by_one(corpus)
    assert not (out / "_run" / "aside").exists()


def test_a_result_that_names_its_line_follows_that_line(tmp_path, out):
    (corpus := tmp_path / "corpus.jsonl").write_bytes(as_lines([{"text": "Ann ran."}]))
    run_batch(corpus, out, obedient(), output_format="chunks")
    corpus.write_bytes(as_lines([{"text": "Bob ran."}, {"text": "Ann ran."}]))
    run_batch(corpus, out, obedient(), output_format="chunks")
    assert [chunk["id"] for chunk in results(out)] == ["corpus:1", "corpus:2"]


def test_a_file_that_is_gone_is_named_and_stays_until_it_is_pruned(folder, out):
    run_batch(folder, out, obedient())
    (folder / "b.txt").unlink()
    (folder / "d.txt").write_text("It shares its shard with b.")
    for prune, fate, left in ((False, "kept", ["b", "d"]), (False, "kept", ["b", "d"]), (True, "deleted", ["d"])):
        with pytest.warns(FastcorefWarning, match=f"gone from the input: .*b.txt; their results are {fate}"):
            summary = run_batch(folder, out, obedient(), prune=prune)
        assert (summary.gone, ids(out), summary.documents) == ((str(folder / "b.txt"),), left, len(left))
    assert run_batch(folder, out, obedient()).gone == ()


def test_a_corpus_that_moves_while_a_file_is_edited_and_one_renamed(folder, out, tmp_path):
    write_corpus(folder / "c.jsonl", 2)
    run_batch(folder, out, obedient())
    moved = folder.rename(tmp_path / "moved")
    write_corpus(moved / "c.jsonl", 3)
    (moved / "d.txt").rename(moved / "e.txt")
    summary = run_batch(moved, out, obedient())
    assert (summary.gone, summary.resumed, ids(out)) == ((), 3, ["b", "d0", "d1", "d2", "e"])


@pytest.mark.parametrize("name", ["corpus.zip", "corpus.tar.gz"])
def test_an_archive_that_is_packed_anew(tmp_path, out, name):
    run_batch(packed(tmp_path / name, {"a.txt": "Ann ran.", "b.txt": "Bob ran."}), out, obedient())
    summary = run_batch(packed(tmp_path / name, {"a.txt": "Ann ran.", "b.txt": "Bob sat."}), out, obedient())
    assert (summary.resumed, [record["text"] for record in results(out)]) == (1, ["Ann ran.", "Bob sat."])


def test_a_table_that_gains_a_row(tmp_path, out):
    rows = ["id;Text", '1;"=Zoë met\nher friend."', "2;Bob ran."]
    for count in (2, 3):
        (corpus := tmp_path / "a.csv").write_text("\n".join(rows[:count]), encoding="utf-8")
        summary = run_batch(corpus, out, obedient(), output_format="csv")
    (shard,) = shards(out)
    with shard.open(encoding="utf-8-sig", newline="") as file:
        written = [row[:2] for row in csv.reader(file, delimiter=";")]
    assert (summary.resumed, written) == (1, [["id", "Text"], ["1", "'=Zoë met\nher friend."], ["2", "Bob ran."]])


def test_a_folder_of_version_1_follows_changes_too(tmp_path):
    run = shutil.copytree(Path(__file__).parent / "run-version-1", tmp_path / "run")
    first = min((run / "in").iterdir())
    first.write_bytes(first.read_bytes().replace(b'"d0"', b'"edited"'))
    (run / "in" / "z.txt").write_text("Ann is new.")
    run_batch(run / "in", run / "out", obedient(singletons=True))
    assert ids(run / "out") == ["edited", "d1", "d2", "d3", "d4", "z"]


class Killed(BaseException):
    pass


def stop_at(patch, step):
    """From that renaming or deletion on, none takes place: the folder stays as a kill would leave it."""
    steps = iter(range(step))

    def guarded(real):
        def call(*arguments, **options):
            if next(steps, None) is None:
                raise Killed
            return real(*arguments, **options)

        return call

    for name in ("replace", "unlink"):
        patch.setattr(os, name, guarded(getattr(os, name)))


@pytest.mark.filterwarnings("ignore:gone from the input")
@pytest.mark.parametrize("seed", range(8))
def test_each_document_is_there_once_through_any_edits_and_kills(tmp_path, out, monkeypatch, seed):
    chance, unused = random.Random(seed), iter(make_records(500))
    files = {f"{name}.jsonl": [next(unused) for _ in range(6)] for name in "abc"}
    (folder := tmp_path / "in").mkdir()
    for turn in range(12):
        records = files[name := chance.choice(list(files))]
        place, edit = chance.randrange(len(records)), chance.choice(["insert", "edit", "delete", "move", "add", "drop"])
        if edit == "add":
            files[f"{chance.choice('abc')}{turn}.jsonl"] = [next(unused)]
        elif edit == "edit":
            records[place] = records[place] | {"text": f"Ann saw her dog {turn} times."}
        elif edit == "drop" and len(files) > 1:
            (folder / name).unlink(missing_ok=True)
            del files[name]
        elif edit in ("delete", "move") and len(records) > 1:
            chance.choice(list(files.values()) if edit == "move" else [[]]).append(records.pop(place))
        else:
            records.insert(place, next(unused))
        for name, records in files.items():
            (folder / name).write_bytes(as_lines(records))
        try:
            with monkeypatch.context() as patch:
                stop_at(patch, chance.randrange(12) if turn % 4 < 3 else 10**6)
                run_batch(folder, out, obedient(), prune=True)
        except Killed:
            assert max(Counter(ids(out)).values(), default=1) == 1
        else:
            assert sorted(joined(out).splitlines()) == sorted(one_by_one(folder).splitlines())
