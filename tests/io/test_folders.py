"""Folders and archives: what is read, and what is said of the rest."""

import gzip
import io as streams
import os
import random
import tarfile
import zipfile

import pytest

from fastcoref import io
from fastcoref.core import limits
from fastcoref.core.errors import FastcorefWarning, InputError, LimitError
from fastcoref.io import inputs
from tests.io import samples
from tests.io.samples import packed, saved

ARCHIVES = ["c.zip", "c.tar", "c.tar.gz", "c.tgz", "c.tar.bz2", "c.tar.xz"]
FILES = {
    "a.txt": "Zoë left.",
    "b.jsonl.gz": gzip.compress(2 * samples.RECORD.encode()),
    "ace/story.apf.xml": samples.APF,
    "ace/story.sgm": samples.SGM,
    "more/a.txt": "Ann left.".encode("utf-16"),
    "more/c.conllu": samples.CONLLU,
    "__MACOSX/._a.txt": b"\0\5",
}


def unpacked(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        saved(folder, content, name)
    return folder


def gist(path):
    return [(document.name, document.text, document.words) for document in io.read(path)]


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_what_a_folder_leaves_out_is_named(tmp_path):
    folder = unpacked(tmp_path / "in", {"a.txt": "A.", "Notice.txt": "N.", ".old/b.txt": "B.", ".DS_Store": b"\0"})
    (folder / "linked").symlink_to(unpacked(tmp_path / "elsewhere", {"c.txt": "C."}))
    os.mkfifo(folder / "queue")
    with pytest.warns(FastcorefWarning, match=r"out .old, linked \(a link\), Notice.txt, queue \(a pipe or device\);"):
        assert [document.text for document in io.read(folder)] == ["A."]
    assert [document.text for document in io.read([folder / "Notice.txt", folder / "linked"])] == ["N.", "C."]


def test_an_empty_file_does_not_stop_a_folder(tmp_path):
    unpacked(tmp_path, {"a.txt": "", "b.txt": "B.", "c.jsonl": " \n", "d.csv": "id,text\n", "e.txt": "E."})
    with pytest.warns(FastcorefWarning, match=r"empty.*a\.txt.*c\.jsonl.*d\.csv"):
        assert [document.name for document in io.read(tmp_path)] == ["b", "e"]
    with pytest.raises(InputError, match=r"a\.txt: is empty"):
        gist(tmp_path / "a.txt")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archive_reads_as_the_folder_would(tmp_path, name):
    expected = gist(unpacked(tmp_path / "folder", FILES))
    assert len(expected) == 6
    assert gist(packed(tmp_path / name, FILES)) == expected


@pytest.mark.parametrize("name", ["c.zip", "c.tar.gz"])
def test_an_error_names_the_member(tmp_path, name):
    with pytest.raises(InputError, match=f"{name}/in/b.jsonl:2: not valid JSON"):
        gist(packed(tmp_path / name, {"in/b.jsonl": samples.RECORD + "{"}))


@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archive_that_is_cut_short(tmp_path, name):
    path = packed(tmp_path / name, {f"{n}.txt": random.Random(n).randbytes(5000).hex() for n in range(4)})
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match="damaged or cut short"):
        gist(path)


def test_links_and_inner_archives_are_left_out_and_nothing_is_written(tmp_path):
    secret = saved(tmp_path, "Not in the archive.", "other.txt")
    with tarfile.open(tmp_path / "c.tar", "w") as tar:
        link = tarfile.TarInfo("link.txt")
        link.type, link.linkname = tarfile.SYMTYPE, str(secret)
        tar.addfile(link)
        for name in ("../up.txt", "inner.zip"):
            member = tarfile.TarInfo(name)
            member.size = 3
            tar.addfile(member, streams.BytesIO(b"Up."))
    with pytest.warns(FastcorefWarning, match=r"link.txt \(a link or device\), inner.zip \(an archive\)"):
        assert [document.text for document in io.read(tmp_path / "c.tar")] == ["Up."]
    assert sorted(os.listdir(tmp_path)) == ["c.tar", "other.txt"]


@pytest.mark.parametrize("name", ["c.zip", "c.tar.gz", "c.tar.xz"])
def test_the_limits_on_an_archive(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "EXPANSION_GRACE_BYTES", 100_000)
    monkeypatch.setattr(limits, "MAX_ARCHIVE_MEMBERS", 5)
    with pytest.raises(LimitError, match="expands more than"):
        gist(packed(tmp_path / name, {"a.txt": "a" * 5_000_000}))
    with pytest.raises(LimitError, match="more than 5 files"):
        gist(packed(tmp_path / name, {f"{n}.txt": "A." for n in range(6)}))


@pytest.mark.parametrize("step", [1, -1])
def test_a_tar_is_decompressed_only_a_few_times_in_any_order(tmp_path, monkeypatch, step):
    openings, open_binary = [], inputs.open_binary
    monkeypatch.setattr(inputs, "open_binary", lambda path: openings.append(path) or open_binary(path))
    members = inputs.expand(packed(tmp_path / "c.tar.gz", {f"{n}.txt": f"Text {n}." for n in range(50)}))
    assert [document.text for document in io.read(members[::step])] == [f"Text {n}." for n in range(50)][::step]
    assert len(openings) <= (2 if step == 1 else 6)


def test_an_office_document_is_no_archive_of_texts(tmp_path):
    with zipfile.ZipFile(tmp_path / "sums.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "<w/>")
    with pytest.raises(InputError, match="Office document"):
        gist(tmp_path / "sums.xlsx")


@pytest.mark.filterwarnings("error")
def test_a_site_keeps_its_posts_under_an_underscore(tmp_path):
    unpacked(tmp_path, {"_index.md": "I.", "_posts/a.md": "A.", "_SUCCESS": "", "_temporary/0/a.txt": "T."})
    assert [document.text for document in io.read(tmp_path)] == ["I.", "A."]
