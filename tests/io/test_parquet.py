"""Parquet's page checksums, and the columns in Hive's folders."""

import os
import shutil

import fsspec
import pyarrow.dataset
import pyarrow.parquet
import pytest

from fastcoref import io
from fastcoref.core.errors import InputError
from fastcoref.io.formats.parquet import partition_columns

ROWS = [
    {"id": 0, "text": "Ann left.", "home town": "São Paulo/SP", "year": 2020},
    {"id": 1, "text": "Bo left.", "home town": "a=b+c 100%41", "year": -44},
    {"id": 2, "text": "Cy left.", "home town": None, "year": None},
]


def records(path):
    return sorted((document.source.fields for document in io.read(path)), key=lambda record: record["id"])


def written(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pyarrow.parquet.write_table(pyarrow.table({"id": [0], "text": ["Ann left."], **columns}), path)
    return path


@pytest.fixture
def dataset(tmp_path):
    root = tmp_path / "run=7" / "corpus"
    pyarrow.parquet.write_to_dataset(pyarrow.Table.from_pylist(ROWS), root, partition_cols=["home town", "year"])
    assert pyarrow.dataset.dataset(root, partitioning="hive").to_table().sort_by("id").to_pylist() == ROWS
    return root


def test_a_page_that_fails_its_checksum(tmp_path):
    options = {"compression": "none", "write_statistics": False, "write_page_checksum": True}
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(ROWS), path := tmp_path / "rows.parquet", **options)
    assert records(path) == ROWS
    path.write_bytes(path.read_bytes().replace(b"Bo left", b"Jo left"))
    with pytest.raises(InputError, match=r"rows.parquet: .*checksum.*fetch it again"):
        records(path)


def test_folders_are_columns(dataset):
    assert records(dataset) == ROWS
    assert records(list(dataset.rglob("*.parquet"))) == ROWS


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_folders_in_an_archive_are_columns(dataset, kind):
    assert records(shutil.make_archive(str(dataset), kind, dataset)) == ROWS


def test_folders_at_a_url_are_columns(dataset):
    fsspec.filesystem("memory").put(str(dataset), "/hive", recursive=True)
    assert records("memory://hive") == ROWS
    assert records(f"zip://**/*.parquet::file://{shutil.make_archive(str(dataset), 'zip', dataset)}") == ROWS


def test_a_column_in_the_file_wins(tmp_path):
    path = written(tmp_path / "lang=en" / "year=2020" / "a.parquet", lang=[None])
    assert records(path) == [{"id": 0, "text": "Ann left.", "lang": None, "year": 2020}]


@pytest.mark.parametrize(
    ("path", "columns"),
    [
        ("/data/a=b.parquet", {}),
        ("/data/=x/a.parquet", {}),
        ("/month=01/v=1.10/day=2020-01-02/note=/a", {"month": 1, "v": "1.10", "day": "2020-01-02", "note": ""}),
        ("/key=12345678901234567890/a", {"key": "12345678901234567890"}),
        ("/run=7/data/lang=en/out.parquet/part-0.parquet", {"lang": "en"}),
        ("/lang=en/../a.parquet", {}),
        ("s3://bucket/city=New%20York/a.parquet", {"city": "New York"}),
        ("https://example.org/city%3DNew%2520York/a.parquet?key=a/b=c/d", {"city": "New York"}),
        ("https://example.org/a.parquet?key=a/b=c/d", {}),
    ],
)
def test_the_columns_of_a_path(path, columns):
    assert partition_columns(path) == columns


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_every_spelling_of_a_file_has_the_same_columns(tmp_path, monkeypatch):
    path = written(tmp_path / "lang=en" / "year=2020" / "a.parquet")
    (tmp_path / "latest").symlink_to(tmp_path / "lang=en")
    monkeypatch.chdir(tmp_path / "latest" / "year=2020")
    spellings = [
        str(path),
        "a.parquet",
        "./a.parquet",
        "../year=2020/a.parquet",
        f"{tmp_path}/latest/year=2020/a.parquet",
    ]
    assert list(map(partition_columns, spellings)) == [{"lang": "en", "year": 2020}] * len(spellings)
    assert partition_columns("-") == {}


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_a_partition_or_its_file_may_be_a_link(tmp_path):
    stored = written(tmp_path / "store" / "blob")
    (tmp_path / "lang=en").symlink_to(stored.parent)
    (tmp_path / "lang=fr").mkdir()
    (tmp_path / "lang=fr" / "a").symlink_to(stored)
    assert [record["lang"] for record in records([tmp_path / "lang=en", tmp_path / "lang=fr"])] == ["en", "fr"]
