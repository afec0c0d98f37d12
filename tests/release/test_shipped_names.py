"""What is stored knows a shipped model by its name, and so outlasts its weights."""

import json
import pickle
import shutil
from dataclasses import replace

import numpy as np
import pytest
import spacy

import fastcoref
from fastcoref.batch.job import Job, Style, as_begun
from fastcoref.integrations.resolver_json import describe, from_description
from fastcoref.models import registry
from tests.release.support import RELEASE as FIRST

RELEASE = FIRST.with_name("be46cba")
DIGESTS = {name: digest for digest, name in registry._RELEASED_DIGESTS.items()}
RETIRED = [("english-2", "default", "english-3"), ("accurate-1", "accurate", "accurate-2")]


@pytest.mark.parametrize(("old", "line", "new"), RETIRED)
def test_retired_weights_give_way_to_the_newest_of_their_line(old, line, new):
    with pytest.raises(fastcoref.ModelError, match=f"no longer shipped; give '{line}'"):
        fastcoref.load(old)
    assert as_begun(fastcoref.load(line), DIGESTS[old])._shipped_as == new
    assert from_description({"model": old})._shipped_as == new


def test_a_pickle_and_a_spacy_pipeline_that_name_retired_weights(tmp_path):
    pickled = (RELEASE / "pickles/resolver-default.pickle").read_bytes().replace(b"english-3", b"english-2")
    assert b"english-2" in pickled and pickle.loads(pickled)._shipped_as == "english-3"
    config = shutil.copytree(RELEASE / "spacy/default", tmp_path / "nlp") / "config.cfg"
    config.write_text(config.read_text().replace('model = "default"', 'model = "english-2"'))
    assert "english-2" in config.read_text()
    assert spacy.load(tmp_path / "nlp")("Ida ran. She won.")._.coref_clusters


def run(folder, model="default"):
    return fastcoref.run_batch(RELEASE / "inputs/texts.jsonl", folder, fastcoref.load(model), workers=1)


def test_a_folder_of_retired_weights_keeps_its_results(tmp_path):
    folder = shutil.copytree(RELEASE / "batches/default", tmp_path / "out")
    manifest = folder / "_run/run.json"
    manifest.write_text(manifest.read_text().replace(DIGESTS["english-3"], DIGESTS["english-2"]))
    shards = {shard: shard.read_bytes() for shard in folder.glob("part-*")}
    with pytest.raises(fastcoref.UsageError, match="another model"):
        run(folder, "english-1")
    assert (run(folder).resumed, run(folder).resumed) == (2, 6)
    assert all(shard.read_bytes() == content for shard, content in shards.items())
    assert json.loads(manifest.read_text())["settings"] == {"model": "english-3"}


def grown(record):
    return replace(record, settings=record.settings | {"more": 1}, arrays=record.arrays | {"more": np.ones(2, "f4")})


def test_a_shipped_model_may_grow_but_a_file_is_checked(tmp_path, monkeypatch):
    shipped = fastcoref.load()
    shipped.save(tmp_path / "own")
    own = fastcoref.load(tmp_path / "own")
    run(tmp_path / "named"), run(tmp_path / "by digest", tmp_path / "own")
    shutil.copytree(RELEASE / "batches/default", tmp_path / "released")
    descriptions, settings = [describe(shipped), describe(own)], Job(shipped, Style()).settings()

    to_record = type(own._model).to_record
    monkeypatch.setattr(type(own._model), "to_record", lambda model: grown(to_record(model)))
    assert Job(shipped, Style()).settings() == settings
    assert (run(tmp_path / "named").resumed, run(tmp_path / "released").resumed) == (6, 2)
    assert describe(from_description(descriptions[0])) == descriptions[0]
    with pytest.raises(fastcoref.UsageError, match="another model"):
        run(tmp_path / "by digest", tmp_path / "own")
    with pytest.raises(fastcoref.ModelError, match="not the model"):
        from_description(descriptions[1])
