"""Sound archives, and programs that end while one is open."""

import gc
import io as streams
import json
import subprocess
import sys
import tarfile
import weakref

import psutil
import pyarrow.parquet
import pytest
import zstandard

from fastcoref import io
from fastcoref.io import inputs
from tests.io.samples import json_line, packed, saved

TEXTS = {"a.txt": "Ann left. She ran.", "b.txt": "Bo stayed."}
HALF_READ = """
import sys, fastcoref
documents = fastcoref.read(sys.argv[1])
print(fastcoref.resolve(next(documents).text).text)
"""


def run(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)


@pytest.mark.parametrize("name", ["c.tgz", "c.tar.bz2", "c.tar.xz"])
def test_a_command_ends_without_a_word(tmp_path, name):
    done = run("-m", "fastcoref", "resolve", packed(tmp_path / name, TEXTS))
    assert (done.returncode, done.stderr) == (0, "")
    assert [json.loads(line)["text"] for line in done.stdout.splitlines()] == list(TEXTS.values())


def test_a_program_may_end_in_the_middle_of_a_member(tmp_path):
    rows = streams.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table({"text": list(TEXTS.values())}), rows)
    done = run("-c", HALF_READ, packed(tmp_path / "c.tgz", {"a.parquet": rows.getvalue(), **TEXTS}))
    assert (done.returncode, done.stdout, done.stderr) == (0, TEXTS["a.txt"] + "\n", "")


@pytest.mark.parametrize("name", ["c.zip", "c.tgz"])
def test_an_archive_is_closed_with_its_last_member(tmp_path, name):
    path = packed(tmp_path / name, TEXTS)
    members = inputs.expand(path)
    assert members[0].open().read() == TEXTS["a.txt"].encode()
    del members
    gc.collect()
    assert str(path) not in [file.path for file in psutil.Process().open_files()]


def test_only_the_last_archive_keeps_its_decoder(tmp_path, monkeypatch):
    opened, decompressed = weakref.WeakSet(), inputs.decompressed

    def noted(*arguments):
        opened.add(stream := decompressed(*arguments))
        return stream

    monkeypatch.setattr(inputs, "decompressed", noted)
    members = inputs.expand([packed(tmp_path / f"{number}.tar.xz", TEXTS) for number in range(5)])
    assert len(list(io.read(members))) == 10
    gc.collect()
    assert len(opened) == 1


def test_members_of_a_tar_may_be_read_by_turns(tmp_path):
    files = {name: "".join(json_line(text=f"{name} {n} " * 200) for n in range(300)) for name in ("a.jsonl", "b.jsonl")}
    first, second = map(io.read, inputs.expand(packed(tmp_path / "c.tgz", files)))
    assert [(a.text, b.text) for a, b in zip(first, second, strict=True)] == [
        (f"a.jsonl {n} " * 200, f"b.jsonl {n} " * 200) for n in range(300)
    ]


@pytest.mark.filterwarnings("error")
def test_a_file_with_two_names_is_read_under_each(tmp_path):
    with tarfile.open(tmp_path / "c.tgz", "w:gz") as tar:
        tar.add(saved(tmp_path, "Ann left."), "./a.txt")
        link = tarfile.TarInfo("./b.txt")
        link.type, link.linkname = tarfile.LNKTYPE, "./a.txt"
        tar.addfile(link)
    assert [(d.name, d.text) for d in io.read(tmp_path / "c.tgz")] == [("a", "Ann left."), ("b", "Ann left.")]


def test_the_short_suffixes_of_other_compressions(tmp_path):
    paths = [
        packed(tmp_path / "c.tar.bz2", TEXTS).rename(tmp_path / "c.tbz"),
        saved(tmp_path, zstandard.compress(packed(tmp_path / "c.tar", TEXTS).read_bytes()), "c.tzst"),
    ]
    assert [document.text for document in io.read(paths)] == 2 * list(TEXTS.values())
