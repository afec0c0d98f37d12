"""Files as people save and keep them, and the limits on their size."""

import bz2
import datetime
import gzip
import io as streams
import json
import lzma
import os
import random
import re
import subprocess
import sys
import zipfile
from dataclasses import replace

import fsspec
import pyarrow.parquet
import pytest
import zstandard

from fastcoref import io
from fastcoref.core import limits
from fastcoref.core.errors import FastcorefWarning, InputError
from fastcoref.io import decoding
from fastcoref.io.lines import Lines
from tests.fuzz import Target, attempt, growth, mutate
from tests.fuzz.targets import TARGETS
from tests.io import samples
from tests.io.samples import entities, saved
from tests.paths import CASES

SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "cr": lambda text: text.replace("\n", "\r"),
    "spaces for tabs": lambda text: text.expandtabs(4),
    "one space for a tab": lambda text: text.replace("\t", " "),
    "no-break spaces for tabs": lambda text: text.replace("\t", "\xa0"),
    "trailing blanks": lambda text: text.replace("\n", " \t\n"),
    "trimmed": lambda text: re.sub(r"[ \t]+\n", "\n", text).rstrip(),
    "indented": lambda text: re.sub("(?m)^", "  ", text),
    "double spaced": lambda text: "\n\n" + text.replace("\n", "\n\n"),
    "no empty lines": lambda text: text.replace("\n\n", "\n"),
    "gzip": lambda text: gzip.compress(text[:99].encode()) + gzip.compress(text[99:].encode()),
    "bzip2": lambda text: bz2.compress(text[:99].encode()) + bz2.compress(text[99:].encode()),
    "xz": lambda text: lzma.compress(text[:99].encode()) + lzma.compress(text[99:].encode()),
    "zstd": lambda text: zstandard.compress(text[:99].encode()) + zstandard.compress(text[99:].encode()),
}


def gist(path):
    return [
        (d.source.format, d.name, d.words, d.sentence_starts.tolist(), d.speakers, d.xpos, entities(d.gold))
        for d in io.read(path)
    ]


@pytest.mark.filterwarnings("ignore:.*is not UTF-8")
@pytest.mark.parametrize("change", SAVED_AS)
@pytest.mark.parametrize("name", samples.ANNOTATED)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, name, change):
    format, content = samples.ANNOTATED[name]
    path, expected = saved(tmp_path, SAVED_AS[change](2 * content), "odd [1] näme"), gist(saved(tmp_path, 2 * content))
    assert gist(path) == expected
    written = "".join(io.render(document, replace(document.gold), format) for document in io.read(path))
    assert gist(saved(tmp_path, written)) == expected


@pytest.mark.parametrize("name", samples.ANNOTATED)
def test_joined_files_may_each_have_a_byte_order_mark(tmp_path, name):
    content = samples.ANNOTATED[name][1]
    assert gist(saved(tmp_path, 2 * ("\ufeff" + content))) == gist(saved(tmp_path, 2 * content))


@pytest.mark.parametrize(
    "layout",
    [
        lambda records: json.dumps(records),
        lambda records: json.dumps(records, indent=2),
        lambda records: "\n".join(json.dumps(record, indent=1) for record in records),
        lambda records: re.sub(r"(\d+)([],])", r"\1.0\2", "\n".join(map(json.dumps, records))),
    ],
)
def test_json_in_other_layouts(tmp_path, layout):
    records = [json.loads(samples.TOKENS)] * 2
    assert gist(saved(tmp_path, layout(records))) == gist(saved(tmp_path, 2 * samples.TOKENS))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("chunk", [1, 2, 3, 7])
def test_lines_do_not_depend_on_where_chunks_end(monkeypatch, encoding, chunk):
    monkeypatch.setattr(decoding, "_CHUNK", chunk)
    lines = ["plain start\r\n", "café “x”\r", "\r\n", "\n", "end"]
    assert list(Lines(streams.BytesIO("".join(lines).encode(encoding)), "sample", encoding)) == lines


def test_mixed_encodings_are_refused_at_their_line(tmp_path):
    with pytest.raises(InputError, match=r":3: .*save it as UTF-8"):
        list(io.read(saved(tmp_path, "Zoë\nsaid\n".encode() + "café\n".encode("cp1252"))))


@pytest.mark.parametrize("compress", [gzip.compress, zstandard.compress, bz2.compress, lzma.compress])
def test_a_compressed_file_that_is_cut_short(tmp_path, compress):
    with pytest.raises(InputError, match="damaged or cut short"):
        list(io.read(saved(tmp_path, compress(samples.RECORD.encode())[:-3])))


def test_folders_globs_and_standard_input(tmp_path, monkeypatch):
    for name in ["b.txt", "a.txt", "sub/c.txt", ".hidden", "README.md", "_run/state"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        saved(tmp_path, "Words.", name)
    monkeypatch.setattr(sys, "stdin", streams.TextIOWrapper(streams.BytesIO(gzip.compress(b"Piped."))))
    with pytest.warns(FastcorefWarning, match="left out .hidden, README.md;"):
        names = [document.name for document in io.read([tmp_path, "-", str(tmp_path / "**" / "[ac].txt")])]
    assert names == ["a", "b", "c", "stdin", "a", "c"]


def test_a_record_from_a_pipe_comes_before_the_next_is_sent(monkeypatch):
    reading, writing = os.pipe()
    with open(reading) as stdin, open(writing, "wb", buffering=0) as sender:
        monkeypatch.setattr(sys, "stdin", stdin)
        sender.write(samples.RECORD.encode())
        assert next(io.read("-")).text == samples.TEXT


def test_urls(tmp_path):
    memory = fsspec.filesystem("memory")
    memory.pipe({"/formats/a.gz": gzip.compress(samples.CONLLU.encode()), "/formats/b": samples.TOKENS.encode()})
    with zipfile.ZipFile(tmp_path / "corpus.zip", "w") as archive:
        archive.writestr("inside/a.conllu", samples.CONLLU)
    urls = ["memory://formats", "memory://formats/*.gz", f"zip://inside/*::{(tmp_path / 'corpus.zip').as_uri()}"]
    assert [document.words for document in io.read(urls)] == [samples.WORDS] * 4
    for url in ("memory://formats/missing", "no-such-protocol://x"):
        with pytest.raises(InputError, match=url):
            io.read(url)


def test_parquet_rows_are_records(tmp_path):
    rows = [{"id": n, "text": f"Text {n}.", "day": datetime.date(2020, 1, 2), "x": float("nan")} for n in range(5)]
    path = tmp_path / "rows"
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path, row_group_size=2)
    documents = list(io.read(path))
    assert [(document.name, document.source.line) for document in documents] == [(str(n), n + 1) for n in range(5)]
    assert json.loads(io.render(documents[4], None, "jsonl")) == rows[4] | {"day": "2020-01-02", "x": None}
    with pytest.raises(InputError, match="not readable Parquet"):
        list(io.read(saved(tmp_path, path.read_bytes()[:-20])))


def test_parquet_with_text_as_bytes_and_times_in_nanoseconds(tmp_path):
    moment = pyarrow.array([1_600_000_000_123_456_789] * 2, pyarrow.timestamp("ns"))
    columns = {"Text": ["Zoë left.".encode(), "Zoë".encode("cp1252")], "at": moment, "blob": [b"\xff", b""]}
    pyarrow.parquet.write_table(pyarrow.table(columns), path := tmp_path / "rows")
    documents = io.read(path)
    assert next(documents).source.fields == {"Text": "Zoë left.", "at": "2020-09-13T12:26:40.123456789", "blob": "/w=="}
    with pytest.raises(InputError, match=r"rows:2: .*--encoding"):
        next(documents)
    assert list(io.read(path, encoding="cp1252"))[1].text == "Zoë"


@pytest.mark.parametrize("indent", [None, 1])
def test_a_json_array_may_be_longer_than_any_line(tmp_path, monkeypatch, indent):
    monkeypatch.setattr(limits, "MAX_LINE_CHARACTERS", 1_500_000)
    records = [{"id": n, "text": f'"Zoë" [{n}], {{' + "\\é " * (n % 500), "n": -1.5e-7 * n} for n in range(2500)]
    path = saved(tmp_path, json.dumps(records, indent=indent))
    assert path.stat().st_size > 3 * limits.MAX_LINE_CHARACTERS
    assert [document.source.fields for document in io.read(path)] == records


def repeated(start, piece, times):
    """A large file that stays small on disk, though not so small that its expansion is refused."""
    noise = random.Random(0).randbytes(4096).hex().encode()
    padding = b"\x50\x2a\x4d\x18" + len(noise).to_bytes(4, "little") + noise  # a frame that zstd skips
    copies = 1_000_000 // len(piece)
    return zstandard.compress(start) + (zstandard.compress(piece * copies) + padding) * (times // copies + 1)


ROW = b"1\tword\t_\t_\t_\t_\t0\t_\t_\t"
PAST_THE_LIMITS = {
    "the line has more": lambda: repeated(b'{"text": "', b"a", 2_000_000_000),
    "has more than 20,000,000 characters": lambda: repeated(b"", b"Some words on a line.\n", 100_000_000),
    "the document has more than 3,000,000 lines": lambda: repeated(b"# newdoc\n", ROW + b"_\n", 100_000_000),
    "the row has more": lambda: repeated(ROW + b"Entity=", b"(1", 10_000_000),
    "expands more": lambda: zstandard.compress(b'{"text": "a"}\n') + zstandard.compress(b" " * 999_999 + b"\n") * 9999,
    "spans are open": lambda: (ROW + b"Entity=(e1\n") * 5000,
    "more than 1,000 spans": lambda: json.dumps({"sentences": [["a"]], "clusters": [[[0, 0]] * 5000]}),
    "are open at one word": lambda: "#begin document\nd 0 0 a NN " + "(NP" * 5000 + "* - - - - * -\n#end document",
    "the record nests": lambda: '{"text": "a", "x": ' + "[" * 1_000_000,
    "nests more than 100 deep": lambda: '{"text": "a", "x": ' + "[" * 200 + "]" * 200 + "}",
    "elements nest": lambda: "<source_file>" + "<a>" * 1_000_000,
}
UNDER_A_CAP = """
import resource, sys
from fastcoref import io
from fastcoref.core.errors import LimitError
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 500_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for path in sys.argv[1:]:
    try:
        print(sum(1 for _ in io.read(path)), "documents")
    except LimitError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux" or "asan" in os.environ.get("LD_PRELOAD", ""), reason="needs RLIMIT_AS")
def test_input_past_each_limit_is_refused_within_500_megabytes(tmp_path):
    paths = [saved(tmp_path, make(), str(index)) for index, make in enumerate(PAST_THE_LIMITS.values())]
    run = subprocess.run([sys.executable, "-c", UNDER_A_CAP, *paths], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    for expected, message in zip(PAST_THE_LIMITS, run.stdout.splitlines(), strict=True):
        assert expected in message


def test_nesting_up_to_the_limit_is_read(tmp_path):
    depth = limits.MAX_OPEN_BRACKETS
    rows = "".join(f"d 0 {row} w {'(1' if row < depth else '1)'}\n" for row in range(2 * depth))
    assert len(next(io.read(saved(tmp_path, rows), "conll2012")).gold.labels) == depth


@pytest.mark.parametrize("name", TARGETS)
def test_a_short_run_of_the_fuzzer(tmp_path, name):
    target, rng = TARGETS[name], random.Random(0)
    seeds = target.seeds()
    assert all(attempt(target, seed, tmp_path) for seed in seeds)
    for _ in range(30):
        attempt(target, mutate(rng.choice(seeds), seeds, rng), tmp_path)


@pytest.mark.skipif(os.name != "posix", reason="needs a timer's signal")
def test_the_fuzzer_stops_and_reports_an_input_that_never_ends(tmp_path, monkeypatch):
    monkeypatch.setattr(growth, "_HANG", 0.3)
    target = Target(list, lambda data, _: re.fullmatch(rb"(a+)+", data))
    assert "four times" in growth.slowness(target, (b"", b"a", b"!"), tmp_path)


def test_parquet_with_damaged_statistics_does_not_end_the_process():
    command = [sys.executable, "-m", "fastcoref", "convert", CASES / "damaged-statistics.parquet", "--to", "jsonl"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0 or "not readable Parquet" in done.stderr, done.stderr
