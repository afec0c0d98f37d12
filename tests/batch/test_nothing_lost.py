"""No run deletes a result before its replacement exists, and none leaves a document in the folder twice."""

import gzip
import json
import random
import shutil
from collections import Counter

import pytest

from fastcoref import run_batch
from fastcoref.batch import driver
from fastcoref.batch import shards as sizes
from fastcoref.core.errors import FastcorefWarning, InputError, UsageError
from fastcoref.models.base import Options
from tests.batch.support import (
    ObedientModel,
    ObedientResolver,
    as_lines,
    failures,
    ids,
    joined,
    make_records,
    obedient,
    one_by_one,
    results,
)
from tests.batch.test_changes import Killed, stop_at

RECORDS = make_records(60)
NOISY = [record | {"more": random.Random(n).randbytes(999).hex()} for n, record in enumerate(make_records(200))]


@pytest.fixture(autouse=True)
def small_shards(monkeypatch, inline):
    monkeypatch.setattr(sizes, "_MIN_SHARD", 1000)


def folder_of(path, **files):
    """``a_jsonl=[...]`` is the file a.jsonl."""
    path.mkdir(exist_ok=True)
    for name, records in files.items():
        data = as_lines(records)
        (path / name.replace("_", ".")).write_bytes(gzip.compress(data) if name.endswith("gz") else data)
    return path


def edited(records, place):
    return [*records[:place], records[place] | {"text": "Bob is new."}, *records[place + 1 :]]


@pytest.mark.filterwarnings("ignore:these files are empty")
@pytest.mark.parametrize("is_deleted", [False, True])
@pytest.mark.parametrize("shared", [[], RECORDS[50:]], ids=["empty", "full"])
def test_another_month_that_shares_a_file(tmp_path, out, shared, is_deleted):
    january = folder_of(tmp_path / "jan", c_jsonl=RECORDS[:9], same_jsonl=shared)
    february = folder_of(tmp_path / "feb", c_jsonl=RECORDS[9:20], same_jsonl=shared)
    run_batch(january, out, obedient())
    before = joined(out)
    if is_deleted:
        shutil.rmtree(january)
    with pytest.raises(UsageError, match=r"other input \(.*jan.c.jsonl, and not .*feb.c.jsonl\)"):
        run_batch(february, out, obedient())
    assert joined(out) == before


@pytest.mark.parametrize("kind", ["gzip", "plain", "garbage", "other key", "one line"])
def test_a_damaged_file_keeps_its_results_and_holds_up_no_other(tmp_path, out, kind):
    name = "a_jsonl_gz" if kind == "gzip" else "a_jsonl"
    folder = folder_of(tmp_path / "in", **{name: NOISY})
    run_batch(folder, out, obedient())
    before, whole = joined(out), (file := next(folder.iterdir())).read_bytes()
    damaged = {
        "garbage": b"<html>502 Bad Gateway</html>\n",
        "other key": whole.replace(b'"text"', b'"body"'),
        "one line": whole.replace(b'{"id": "d70"', b'{id: "d70"'),
    }
    file.write_bytes(damaged.get(kind, whole[: len(whole) // 5]))
    (folder / "b.txt").write_text("Bob ran.")
    for prune in (False, True):
        summary = run_batch(folder, out, obedient(), prune=prune)
        assert (summary.documents, summary.failed) == (201, 1) and joined(out).startswith(before)
        assert "earlier results stay" in failures(out)[0]["reason"]
    folder_of(folder, **{name: edited(NOISY, 3)})
    summary = run_batch(folder, out, obedient())
    assert (summary.failed, summary.resumed, joined(out)) == (0, 200, one_by_one(folder))


def test_a_line_that_was_always_bad_does_not_hold_up_an_edit(tmp_path, out):
    for records in (RECORDS, edited(RECORDS, 9), edited(RECORDS, 10)[1:]):
        place = records.index(RECORDS[8]) + 2
        (corpus := tmp_path / "a.jsonl").write_bytes(as_lines(records[:place]) + b"{\n" + as_lines(records[place:]))
        assert run_batch(corpus, out, obedient()).failed == 1
        assert [record["text"] for record in results(out)] == [record["text"] for record in records]


def test_damage_that_follows_a_stopped_edit(tmp_path, out, monkeypatch):
    folder = folder_of(tmp_path / "in", a_jsonl_gz=NOISY)
    run_batch(folder, out, obedient())
    whole = (file := next(folder_of(folder, a_jsonl_gz=NOISY[::-1]).iterdir())).read_bytes()
    with monkeypatch.context() as patch, pytest.raises(KeyError):
        patch.setattr(driver._Run, "resolve", lambda *_: {}[0])
        run_batch(folder, out, obedient())
    file.write_bytes(whole[: len(whole) // 5])
    assert run_batch(folder, out, obedient()).failed == 1
    file.write_bytes(whole)
    assert run_batch(folder, out, obedient()).resumed == 200
    assert joined(out) == one_by_one(folder) and not (out / "_run" / "aside").exists()


def test_an_empty_file_is_no_failure_and_an_emptied_one_counts_as_gone(tmp_path, out):
    folder = folder_of(tmp_path / "in", a_jsonl=RECORDS[:2], b_jsonl=[], c_jsonl_gz=[], d_jsonl=RECORDS[2:3])
    for _ in range(2):
        with pytest.warns(FastcorefWarning, match=r"empty.*b\.jsonl.*c\.jsonl\.gz"):
            assert run_batch(folder, out, obedient()).failed == 0
    folder_of(folder, a_jsonl=[], b_jsonl=RECORDS[3:4], c_jsonl_gz=RECORDS[4:5])
    for prune, left in ((False, ["d0", "d1", "d2", "d3", "d4"]), (True, ["d2", "d3", "d4"])):
        with pytest.warns(FastcorefWarning, match=r"now empty.*a\.jsonl"):
            assert run_batch(folder, out, obedient(), prune=prune).failed == 0
        assert sorted(ids(out)) == left
    with pytest.raises(InputError, match="no documents"):
        run_batch(folder / "a.jsonl", tmp_path / "other", obedient())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("has_ids", "format"), [(True, None), (False, None), (False, "chunks")])
@pytest.mark.parametrize(
    "change",
    [
        lambda a, b: {"a_jsonl_gz": a, "b_jsonl": b},
        lambda a, b: {"a_jsonl_gz": a, "b_jsonl_gz": b},
        lambda a, b: {"x_jsonl": edited(a, 4), "b_jsonl": b},
        lambda a, b: {"x_jsonl_gz": a[2:], "y_jsonl": edited(b, 0)},
        lambda a, b: {"a1_jsonl": a[:10], "a2_jsonl": a[10:], "b_jsonl": b},
        lambda a, b: {"all_jsonl": a + b},
        lambda a, b: {"b_jsonl": b + a},
    ],
    ids=["gzip", "gzip all", "rename and edit", "rename both", "split", "join", "append"],
)
def test_documents_are_followed_into_other_files(tmp_path, out, change, has_ids, format):
    records = [record if has_ids else {"text": record["text"]} for record in RECORDS]
    folder = folder_of(tmp_path / "in", a_jsonl=records[:20], b_jsonl=records[20:30])
    run_batch(folder, out, obedient(), output_format=format)
    shutil.rmtree(folder)
    folder_of(folder, **change(records[:20], records[20:30]))
    for _ in range(2):
        summary = run_batch(folder, out, obedient(), output_format=format)
        assert sorted(joined(out).splitlines()) == sorted(one_by_one(folder, format).splitlines())
        assert summary.gone == () and (format or summary.tokens <= 4)


def test_a_file_that_is_renamed_and_cut_short_loses_nothing(tmp_path, out):
    folder = folder_of(tmp_path / "in", a_jsonl=NOISY)
    run_batch(folder, out, obedient())
    before, packed = joined(out), gzip.compress((folder / "a.jsonl").read_bytes())
    (folder / "a.jsonl").unlink()
    (folder / "b.jsonl.gz").write_bytes(packed[: len(packed) * 4 // 5])
    assert (run_batch(folder, out, obedient()).failed, joined(out)) == (1, before)


@pytest.mark.filterwarnings("ignore:gone from the input")
@pytest.mark.parametrize("kill", [*range(14), 10**6])
def test_a_gone_file_that_shares_a_few_documents_keeps_the_others(tmp_path, out, monkeypatch, kill):
    folder = folder_of(tmp_path / "in", a_jsonl=RECORDS[:12], b_jsonl=RECORDS[50:52])
    run_batch(folder, out, obedient())
    (folder / "a.jsonl").unlink()
    folder_of(folder, c_jsonl=RECORDS[9:20])
    try:
        with monkeypatch.context() as patch:
            stop_at(patch, kill)
            run_batch(folder, out, obedient())
    except Killed:
        assert max(Counter(ids(out)).values()) == 1
    run_batch(folder, out, obedient())
    assert sorted(ids(out)) == sorted(record["id"] for record in RECORDS[:20] + RECORDS[50:52])


@pytest.mark.filterwarnings("ignore:gone from the input")
def test_a_text_that_fills_every_file_does_not_make_two_files_one(tmp_path, out):
    filler = [{"text": "[deleted]"}] * 30
    folder = folder_of(tmp_path / "in", a_jsonl=filler + RECORDS[:3], b_jsonl=RECORDS[50:52])
    run_batch(folder, out, obedient())
    (folder / "a.jsonl").unlink()
    assert run_batch(folder_of(folder, c_jsonl=filler + RECORDS[3:6]), out, obedient()).documents == 68


def test_a_restart_that_fails_leaves_the_results(tmp_path, out):
    folder = folder_of(tmp_path / "in", a_jsonl=RECORDS)
    run_batch(folder, out, obedient())
    before = joined(out)
    with pytest.warns(FastcorefWarning, match="no results, so the earlier ones stay"):
        summary = run_batch(folder, out, obedient(), restart=True, prune=True, text_field="body")
    assert (summary.documents, summary.failed, joined(out)) == (60, 60, before)
    assert run_batch(folder, out, obedient()).resumed == 60 and not (out / "_run" / "next").exists()


@pytest.mark.parametrize("is_mended", [False, True])
def test_a_restart_that_falls_short_waits_for_the_rest_or_for_prune(tmp_path, out, is_mended):
    folder, other = folder_of(tmp_path / "in", a_jsonl=RECORDS[:9]), obedient(link_bias=-1)
    run_batch(folder, out, obedient())
    before = joined(out)
    folder_of(folder, a_jsonl=[*RECORDS[:8], {"body": "Ann"}], b_jsonl=RECORDS[9:])
    with pytest.warns(FastcorefWarning, match="fewer results for a.jsonl"):
        assert (run_batch(folder, out, other, restart=True).failed, joined(out)) == (1, before)
    if is_mended:
        folder_of(folder, a_jsonl=RECORDS[:9])
    assert run_batch(folder, out, other, prune=not is_mended).resumed == 59
    assert [record["clusters"] for record in results(out)] == [[]] * (59 + is_mended)


@pytest.mark.parametrize("kill", range(0, 60, 2))
def test_a_restart_that_is_killed_at_any_step(tmp_path, out, monkeypatch, kill):
    folder, other = folder_of(tmp_path / "in", a_jsonl=RECORDS[:12]), obedient(link_bias=-1)
    run_batch(folder, out, obedient())
    old, new = joined(out), one_by_one(folder, resolver=other)
    try:
        with monkeypatch.context() as patch:
            stop_at(patch, kill)
            run_batch(folder, out, other, restart=True)
    except Killed:
        assert joined(out) == old or (out / "_run" / "ready").exists()
        assert max(Counter(ids(out)).values(), default=1) == 1
    try:
        run_batch(folder, out, other)
    except UsageError:  # it was killed before its first result
        assert joined(out) == old
        run_batch(folder, out, other, restart=True)
    assert joined(out) == new
    assert json.loads((out / "_run" / "run.json").read_text())["settings"]["link_bias"] == -1


def test_a_gpu_gets_one_worker_unless_more_are_asked_for(tmp_path, monkeypatch):
    asked, pool = [], driver.open_pool
    monkeypatch.setattr(driver, "open_pool", lambda *arguments: asked.append(arguments[2]) or pool(*arguments))
    folder = folder_of(tmp_path / "in", a_jsonl=RECORDS[:1])
    for number, (device, workers) in enumerate([("cuda", None), ("cuda:1", 2), ("cpu", None)]):
        resolver = ObedientResolver(ObedientModel("default"), Options(device=device))
        run_batch(folder, tmp_path / str(number), resolver, workers=workers)
    assert asked == [1, 2, None]


@pytest.mark.filterwarnings("ignore:these files are empty", "ignore:gone from the input")
@pytest.mark.parametrize(
    "rotated",
    [
        {"old_jsonl": RECORDS[:9], "b_jsonl": RECORDS[50:]},
        {"old_jsonl_gz": RECORDS[:12], "b_jsonl": RECORDS[50:]},
        {"b_jsonl": RECORDS[50:] + RECORDS[:9]},
        {"old_jsonl": RECORDS[7:12], "b_jsonl": RECORDS[50:]},
    ],
    ids=["moved", "grown and packed", "appended", "in part"],
)
def test_a_log_that_is_rotated_leaves_no_document_twice(tmp_path, out, rotated):
    folder = folder_of(tmp_path / "in", a_jsonl=RECORDS[:9], b_jsonl=RECORDS[50:])
    run_batch(folder, out, obedient())
    expected = sorted({record["id"] for records in (RECORDS[:9], *rotated.values()) for record in records})
    for _ in range(2):
        run_batch(folder_of(folder, a_jsonl=[], **rotated), out, obedient())
        assert sorted(ids(out)) == expected
    run_batch(folder_of(folder, a_jsonl=RECORDS[20:22]), out, obedient())
    assert {"d20", "d21"} < set(ids(out)) and max(Counter(ids(out)).values()) == 1


@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.tsv", "\t")])
def test_a_table_that_is_cut_inside_a_row_keeps_its_results(tmp_path, out, name, separator):
    whole = f"id{separator}text\n" + "".join(f"d{n}{separator}Ann ran {n} miles.\n" for n in range(30))
    (table := tmp_path / name).write_text(whole)
    run_batch(table, out, obedient())
    before, cut = joined(out), whole[: whole.index(" 4 miles")]
    table.write_text(cut)
    assert (run_batch(table, out, obedient()).failed, joined(out)) == (1, before)
    assert "end it with a line break" in failures(out)[0]["reason"]
    for text in (cut + "\n", cut + " far."):
        table.write_text(text)
        assert (run_batch(table, out, obedient()).failed, joined(out)) == (0, one_by_one(table))


@pytest.mark.filterwarnings("ignore:these files are empty")
def test_a_restart_keeps_the_results_of_a_file_that_arrives_empty(tmp_path, out):
    folder = folder_of(tmp_path / "in", a_jsonl=RECORDS[:9], b_jsonl=RECORDS[9:12])
    run_batch(folder, out, obedient())
    with pytest.warns(FastcorefWarning, match="fewer results for a.jsonl"):
        assert run_batch(folder_of(folder, a_jsonl=[]), out, obedient(), restart=True).documents == len(ids(out)) == 12
    assert run_batch(folder, out, obedient(), prune=True).documents == len(ids(out)) == 3
