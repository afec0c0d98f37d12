"""Batch runs on every kind of input, against a plain loop over ``pipe``."""

import gzip
import json
import os
import pickle
import random
import re
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

import fastcoref
from fastcoref import run_batch
from fastcoref.batch.job import Job, Style
from fastcoref.batch.parts import NO_DOCUMENT
from fastcoref.batch.reading import read_items
from fastcoref.batch.survey import survey
from fastcoref.batch.work import Work, carry_out
from fastcoref.cli import cli
from fastcoref.core import limits
from fastcoref.core.document import Source
from fastcoref.core.errors import UsageError
from tests.batch.support import (
    ROOT,
    as_lines,
    command,
    failures,
    finish,
    ids,
    joined,
    make_records,
    obedient,
    one_by_one,
    results,
    shards,
    write_corpus,
)


def zstd(data):
    return pytest.importorskip("zstandard").compress(data)


def parquet(data):
    arrow, files = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    sink = arrow.BufferOutputStream()
    files.write_table(arrow.Table.from_pylist([json.loads(line) for line in data.splitlines()]), sink, 70)
    return sink.getvalue().to_pybytes()


STORAGE = {
    "plain": bytes,
    "gzip": gzip.compress,
    "zstd": zstd,
    "parquet": parquet,
    "utf-16": lambda data: data.decode().encode("utf-16"),
    "windows": lambda data: data.decode().replace("\n", "\r\n").encode("cp1252"),
    "array": lambda data: b"[" + b",".join(data.splitlines()) + b"]",
}


@pytest.mark.filterwarnings("ignore:.*is not UTF-8")
@pytest.mark.parametrize("storage", STORAGE)
def test_one_file_is_split_and_its_fields_pass_through(tmp_path, out, inline, storage):
    records = [record | {"more": {"n": n, "pad": "x" * 4000}} for n, record in enumerate(make_records(200))]
    (corpus := tmp_path / "corpus").write_bytes(STORAGE[storage](as_lines(records)))
    summary = run_batch(corpus, out, obedient())
    assert results(out) == [record | {"clusters": [[[0, 3], [8, 11]]]} for record in records]
    assert (summary.documents, summary.tokens, summary.failed) == (200, 1400, 0)
    assert len(shards(out)) > 1
    assert 1 < inline[0].most_waiting < 30  # many tasks at once, but never the whole file


@pytest.mark.parametrize("storage", ["plain", "gzip", "zstd", "parquet"])
def test_progress_follows_the_stored_bytes(tmp_path, storage):
    noise = random.Random(0)
    records = [{"text": noise.randbytes(5000).hex()} for _ in range(400)]
    (corpus := tmp_path / "corpus").write_bytes(STORAGE[storage](as_lines(records)))
    items = read_items(survey(str(corpus), Path), 0, Style(), None)
    shares = [single.share for item in items for single in item.one_by_one()]
    assert sum(shares) == corpus.stat().st_size
    assert sum(shares[:200]) / sum(shares) == pytest.approx(0.5, abs=0.15)


def test_the_default_model_on_two_workers_gives_what_resolve_gives(tmp_path, out):
    corpus = write_corpus(tmp_path / "corpus.jsonl", 40)
    ran = CliRunner().invoke(cli, ["batch", str(corpus), "-o", str(out), "--workers", "2", "--singletons"])
    assert (ran.exit_code, ran.stdout) == (0, "")
    assert re.search(r"40 documents in .*; 280 tokens in .* tokens/s; 0 failed", ran.stderr)
    assert joined(out) == one_by_one(corpus, resolver=fastcoref.load(singletons=True))
    assert sorted(file.suffix for file in out.iterdir()) == ["", ".jsonl"]


def test_folders_and_globs_give_each_file_once(tmp_path, inline):
    for name in ("a/1.txt", "b/1.txt", "b/2.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("Ann oiled her bicycle.")
    out = tmp_path / "results"
    for _ in range(2):  # the second time, shards lie in the input folder
        run_batch([tmp_path, tmp_path / "*" / "1.txt", os.path.join(tmp_path, ".", "b")], out, obedient())
        assert ids(out) == ["a/1.txt", "b/1.txt", "2"]


def test_urls(tmp_path, out, inline):
    fsspec = pytest.importorskip("fsspec")
    first, second = as_lines(make_records(6)[:3]), as_lines(make_records(6)[3:])
    with zipfile.ZipFile(tmp_path / "corpus.zip", "w") as archive:
        archive.writestr("b.jsonl", second)
    memory = fsspec.filesystem("memory")
    memory.pipe(f"/{tmp_path.name}/a.jsonl.gz", gzip.compress(first))
    urls = [f"memory://{tmp_path.name}", f"zip://*.jsonl::{tmp_path / 'corpus.zip'}"]
    run_batch(urls, out, obedient())
    assert ids(out) == [f"d{n}" for n in range(6)]
    assert run_batch(urls, out, obedient()).resumed == 6
    memory.pipe(f"/{tmp_path.name}/a.jsonl.gz", gzip.compress(second))
    assert len(run_batch(urls, out, obedient()).changed) == 1
    assert ids(out) == ["d3", "d4", "d5"] * 2
    memory.rm(f"/{tmp_path.name}", recursive=True)


def test_a_pipe_can_be_resumed_too(out):
    for expected in ("3 documents", "3 from earlier runs"):
        with command("-", "-o", out, "--workers", 1, stdin=-1, encoding="utf-8") as process:
            status, messages = finish(process, as_lines(make_records(3)).decode())
        assert (status, ids(out)) == (0, ["d0", "d1", "d2"])
        assert expected in messages
    assert not list(out.rglob("*.partial"))


@pytest.mark.parametrize("format", ["conllu", "conll2012", "semeval", "jsonl"])
def test_annotated_input_comes_back_in_its_format(tmp_path, out, inline, format):
    documents = [fastcoref.Document.from_tokens([["Ann", "saw", "her", "dog"]], f"d{n}") for n in range(5)]
    text = "".join(fastcoref.io.render(document, None, format) for document in documents)
    (corpus := tmp_path / "corpus.gz").write_bytes(gzip.compress(text.encode()))
    run_batch(corpus, out, obedient())
    assert joined(out) == one_by_one(corpus)
    assert [document.gold.labels.tolist() for document in fastcoref.read(out)] == [[0, 0]] * 5


def test_real_corpora_in_mixed_formats(data, out, inline):
    inputs = [*sorted((data / "gum" / "dev").iterdir())[:2], *sorted((data / "litbank").rglob("*.conll"))[:2]]
    assert run_batch(inputs, out, obedient(mentions="gold")).documents == 4
    assert joined(out) == one_by_one(inputs, resolver=obedient(mentions="gold"))
    assert {shard.suffix for shard in shards(out)} == {".conllu", ".conll"}


def test_the_text_of_an_ace_document_counts_as_input(tmp_path, out, inline):
    (text := tmp_path / "a.sgm").write_text("<DOC><DOCID>a</DOCID> Ann saw her dog.</DOC>")
    (annotation := tmp_path / "a.apf.xml").write_text('<source_file><document DOCID="a"/></source_file>')
    assert run_batch([annotation, text], out, obedient()).documents == 1
    assert joined(out) == one_by_one(annotation)
    text.write_text(text.read_text().replace("dog", "cat"))
    assert run_batch([annotation, text], out, obedient()).changed == (str(annotation),)
    assert joined(out) == one_by_one(annotation)


def test_other_outputs_keep_documents_apart(tmp_path, inline):
    (story := tmp_path / "story.txt").write_text("Ann oiled her bicycle.")
    (records := tmp_path / "records.jsonl").write_text('{"key": 7, "body": "Bob sold his car."}')
    for format in ("resolved", "text", "html"):
        run_batch([story, records], tmp_path / format, obedient(), output_format=format, text_field="body")
    first, second = results(tmp_path / "resolved")
    assert first == {"id": "story", "resolved_text": "Ann oiled Ann's bicycle."}
    assert (second["key"], second["resolved_text"]) == (7, "Bob sold Bob's car.")
    assert re.findall("^# (.*)", joined(tmp_path / "text").decode(), re.MULTILINE) == ["story", "records:1"]
    assert [page.read_text("utf-8").count("</html>") for page in shards(tmp_path / "html")] == [1, 1]


def test_notes_are_counted_and_kept(tmp_path, out, inline):
    corpus = write_corpus(tmp_path / "corpus.jsonl", 3, d1="A slow one.")
    assert [run_batch(corpus, out, obedient()).noted for _ in range(2)] == [1, 1]
    (record,) = (out / "_run" / "shards").iterdir()
    assert json.loads(record.read_text())["notes"] == [
        {"path": str(corpus), "line": 2, "document": 1, "notes": ["time ran out"]}
    ]


@pytest.mark.parametrize("storage", ["plain", "gzip"])
@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b'{"id": "bad", "text": "cut sho', "not valid JSON"),
        (b'{"id": "bad", "text": null}', "must be a string"),
        (b"[" * 5000, "deep"),
        (b'{"id": "bad", "text": "\xff\xfe\x81"}', "not valid UTF-8"),
        (b'{"id": "bad", "text": "\0"}', "zero byte"),
        (b'{"id": "bad", "text": "' + b"long " * 200_000 + b'"}', "more than 400,000 characters"),
        (b'{"id": "bad", "text": "RAISE it"}', "ZeroDivisionError: as ordered"),
    ],
    ids=["json", "null", "deep", "bytes", "zero", "long", "exception"],
)
def test_a_bad_line_costs_only_itself(tmp_path, out, inline, monkeypatch, storage, line, reason):
    monkeypatch.setattr(limits, "MAX_LINE_CHARACTERS", 400_000)
    good = make_records(9)
    data = (line + b"\n").join([as_lines(good[:3]), as_lines(good[3:6]), as_lines(good[6:])])
    (corpus := tmp_path / "corpus").write_bytes(STORAGE[storage](data))
    for _ in range(2):
        summary = run_batch(corpus, out, obedient())
        assert (summary.documents, summary.failed) == (9, 2)
        assert [record["text"] for record in results(out)] == [record["text"] for record in good]
        assert [(failure["path"], failure["line"]) for failure in failures(out)] == [(str(corpus), 4), (str(corpus), 8)]
        assert all(reason in failure["reason"] for failure in failures(out))


def test_a_bad_annotated_document_costs_only_itself(tmp_path, out, inline):
    row = "1\tZoë\t_\t_\t_\t_\t0\troot\t_\t_\n\n".encode()
    bodies = [row, b"1\tshort\n\n", row, row.replace(b"Z", b"\x81"), row]
    (corpus := tmp_path / "a.conllu").write_bytes(
        b"".join(b"# newdoc id = d%d\n%s" % each for each in enumerate(bodies))
    )
    run_batch(corpus, out, obedient())
    assert [document.name for document in fastcoref.read(out)] == ["d0", "d2", "d4"]
    assert [failure["line"] for failure in failures(out)] == [4, 10]


def test_a_bad_file_costs_only_what_cannot_be_read(tmp_path, out, inline):
    (folder := tmp_path / "in").mkdir()
    noise = random.Random(0)
    whole = gzip.compress(as_lines({"id": n, "text": "Ann", "more": noise.randbytes(999).hex()} for n in range(100)))
    (folder / "a.gz").write_bytes(whole[: len(whole) // 2])
    (folder / "c.pdf").write_bytes(b"%PDF-1.7\n")
    (folder / "d.parquet").write_bytes(b"PAR1\x15 and no more")
    (folder / "e.txt").write_text("Ann is fine.")
    run_batch(folder, out, obedient())
    *saved, last = ids(out)
    assert (saved, last) == (list(range(len(saved))), "e")
    assert len(saved) > 40
    reasons = sorted(failure["reason"] for failure in failures(out))
    expected = [f"cut short.*after the document at line {len(saved)} ", "is not a PDF", "Parquet"]
    assert all(re.search(*pair) for pair in zip(expected, reasons, strict=True))


@pytest.mark.skipif(os.name != "posix", reason="needs a symbolic link")
def test_a_file_that_could_not_be_read_is_taken_up_later(tmp_path, out, inline):
    (folder := tmp_path / "in").mkdir()
    (folder / "a.txt").symlink_to(tmp_path / "late.txt")
    (folder / "b.txt").write_text("Bob is here.")
    assert run_batch(folder, out, obedient()).failed == 1
    (tmp_path / "late.txt").write_text("Ann is late.")
    assert run_batch(folder, out, obedient()).failed == 0
    assert ids(out) == ["a", "b"]


@pytest.mark.parametrize(
    "arguments",
    [
        {"workers": 0},
        {"workers": "2"},
        {"workers": 2, "scheduler": "tcp://127.0.0.1:8786"},
        {"timeout": float("nan")},
        {"output_format": "xml"},
        {"keep_pronouns": True},
        {"resolver": "default"},
        {"output": "memory://results"},
        {"inputs": []},
    ],
    ids=str,
)
def test_bad_usage_is_refused_before_anything_is_written(tmp_path, out, arguments):
    corpus = write_corpus(tmp_path / "corpus.jsonl", 1)
    with pytest.raises(UsageError):
        run_batch(**{"inputs": corpus, "output": out, "resolver": obedient(), **arguments})
    assert not out.exists()


def test_the_lines_for_partitions_in_the_docs():
    bag = pytest.importorskip("dask.bag")
    page = (ROOT / "docs" / "batch.md").read_text(encoding="utf-8")
    (code,) = [block for block in re.findall("```python\n(.*?)```", page, re.DOTALL) if "map_partitions" in block]
    texts = ["Oona oiled her bicycle.", "Tom said that he was late.", "It rains."]
    scope = {"records": bag.from_sequence([{"id": n, "text": text} for n, text in enumerate(texts)], npartitions=2)}
    exec(code, scope)
    travelled = pickle.loads(pytest.importorskip("cloudpickle").dumps(scope["resolved"]))
    assert travelled.compute(scheduler="synchronous") == [
        {"id": n, "text": text, "clusters": [[[m.start, m.end] for m in c] for c in fastcoref.resolve(text).clusters]}
        for n, text in enumerate(texts)
    ]


@pytest.mark.parametrize("sentences", [1, 500])
def test_a_row_of_tokens_is_measured_by_its_tokens(sentences):
    row = Source("jsonl", "in.parquet", fields={"doc_key": "a", "sentences": [["Ann", "left", "."]] * sentences})
    assert Job(fastcoref.load(), Style()).is_quick(row) == (sentences == 1)


@pytest.mark.parametrize("name", ["in.jsonl", "in.csv"])
def test_short_records_go_through_the_model_together(tmp_path, name):
    texts = [f"Ann met her friend {n} times." for n in range(20)]
    texts[7] *= 100
    lines = ["text", *texts] if name.endswith("csv") else [json.dumps({"text": text}) for text in texts]
    (tmp_path / name).write_text("\n".join(lines))
    with fastcoref.io.open_sources(str(tmp_path / name)) as sources:
        work, watched = Work(list(sources), len(texts), str(tmp_path)), []
    list(carry_out(Job(fastcoref.load(), Style()), work, watched.append))
    assert [number for number in watched if number != NO_DOCUMENT] == [7]
