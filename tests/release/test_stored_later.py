"""What users stored with releases be46cba, 3a21b9c and ce1c4ff still opens, whole."""

import csv
import json
import pickle
import shutil

import pytest
import spacy
from click.testing import CliRunner

from fastcoref.cli import cli
from tests.release.be46cba import observe
from tests.release.support import RELEASE as FIRST
from tests.release.support import (
    assert_as_released,
    assert_model_as_released,
    assert_pickle_as_released,
)

RELEASES = [FIRST.with_name(name) for name in ("be46cba", "3a21b9c", "ce1c4ff")]
MODELS, PICKLES = (
    [path for each in RELEASES for path in sorted((each / kind).iterdir())] for kind in ("models", "pickles")
)
BATCHES = json.loads((RELEASES[0] / "batches" / "options.json").read_text())
in_each = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def named(path):
    return f"{path.parent.parent.name}-{path.stem}"


def expected(release, name):
    return json.loads((release / "expected" / name).read_text(encoding="utf-8"))


def test_no_fixture_is_lost():
    assert (len(MODELS), len(PICKLES), len(BATCHES)) == (9, 105, 6)


@pytest.mark.parametrize("path", MODELS, ids=named)
def test_a_model_file_gives_the_same_clusters(path):
    assert_model_as_released(path, observe.first.model(path), expected(path.parent.parent, f"models/{path.stem}.json"))


@pytest.mark.parametrize("path", PICKLES, ids=named)
def test_a_pickle_holds_what_it_held_and_pickles_again(path):
    released, stored = expected(path.parent.parent, f"pickles/{path.stem}.json"), path.read_bytes()
    assert_pickle_as_released(path, observe.pickled(path, pickle.loads(stored)), released)
    assert_pickle_as_released(path, observe.pickled(path, pickle.loads(pickle.dumps(pickle.loads(stored)))), released)


def records(shard):
    with shard.open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines) if shard.suffix == ".csv" else map(json.loads, lines))


@in_each
@pytest.mark.parametrize("name", BATCHES)
def test_an_unfinished_batch_keeps_its_results_and_gains_the_others(release, name, tmp_path, monkeypatch):
    for folder in ("inputs", "models", "batches"):
        shutil.copytree(release / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "batches" / name
    stored = [
        record for shard in [*folder.glob("part-*"), *folder.glob("_run/aside/*.shard")] for record in records(shard)
    ]
    done = CliRunner().invoke(cli, ["batch", "inputs/texts.jsonl", "-o", str(folder), "--workers", "1", *BATCHES[name]])
    assert done.exit_code == 0, done.output
    finished = [record for shard in sorted(folder.glob("part-*")) for record in records(shard)]
    assert [(int(record["id"]), record["text"]) for record in finished] == list(enumerate(observe.first.TEXTS))
    assert len(stored) >= 2 and all(record in finished for record in stored)
    assert f"({len({record['id'] for record in stored})} from earlier runs)" in done.output


@in_each
def test_a_saved_spacy_pipeline_and_doc(release):
    nlp, released = spacy.load(release / "spacy" / "default"), expected(release, "spacy.json")
    (doc,) = spacy.tokens.DocBin(store_user_data=True).from_disk(release / "spacy" / "doc.spacy").get_docs(nlp.vocab)
    assert_as_released(observe.first.doc(nlp(observe.ALIASED)), released["default"])
    assert_as_released(observe.first.doc(doc), released["doc"])
