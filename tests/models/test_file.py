import json
import zipfile

import numpy as np
import pytest

import fastcoref
from fastcoref.core.errors import ModelError
from fastcoref.models import file
from fastcoref.models.base import ModelRecord
from tests.paths import CASES

RECORD = ModelRecord("kind", {"a": [1, "é"]}, {"x": np.arange(6, dtype=np.int8).reshape(2, 3), "y": np.zeros(0)})


@pytest.fixture
def path(tmp_path):
    file.write_record(RECORD, tmp_path / "the.model")
    return tmp_path / "the.model"


def with_manifest(path, **changes):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["model.json"] = json.dumps(json.loads(members["model.json"]) | changes)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_a_record_comes_back_as_written(path):
    record = file.read_record(path)
    assert (record.kind, record.settings) == (RECORD.kind, RECORD.settings)
    np.testing.assert_equal(record.arrays, RECORD.arrays)


def test_a_later_format_asks_for_an_upgrade(path):
    with pytest.raises(ModelError, match=r"the\.model.*upgrade fastcoref-core"):
        file.read_record(with_manifest(path, version=file.VERSION + 1))


@pytest.mark.parametrize("layout", [{"dtype": "object", "shape": [6]}, {"dtype": "int8", "shape": [10**12]}, 7])
def test_arrays_must_be_plain_numbers_of_the_stated_size(path, layout):
    with pytest.raises(ModelError, match="damaged"):
        file.read_record(with_manifest(path, arrays={"x": layout}))


def test_a_cut_file_and_a_missing_one_are_told_apart(path):
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(ModelError, match="damaged"):
        fastcoref.load(path)
    with pytest.raises(ModelError, match="cannot open"):
        fastcoref.load(path.with_name("other"))


def test_an_archive_past_the_limit_is_refused(path, monkeypatch):
    monkeypatch.setattr(file, "MAX_MODEL_BYTES", 10)
    with pytest.raises(ModelError, match="unpacks to more than"):
        file.read_record(path)


def test_a_default_model_of_the_first_release_scores_as_it_did(data):
    """Never regenerate this small model: it fails if a hash, a trait or a feature changes its meaning."""
    resolver = fastcoref.load(CASES / "default-0.1.model")
    documents = list(fastcoref.read(data / "gum" / "dev"))
    assert fastcoref.score(documents, resolver.pipe(documents))["conll"] == pytest.approx(0.437, abs=0.003)
