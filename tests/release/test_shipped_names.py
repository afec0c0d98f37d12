"""What is stored knows a shipped model by its name, and so outlasts its weights."""

import json
import pickle
import shutil
from dataclasses import replace

import numpy as np
import pytest
import spacy

import fastcoref
from fastcoref.batch.job import Job, Style
from fastcoref.integrations.resolver_json import describe, from_description
from fastcoref.models import registry
from tests.paths import EARLY_MODEL
from tests.release.support import RELEASE as FIRST

RELEASE = FIRST.with_name("be46cba")
DIGESTS = {name: digest for digest, name in registry._RELEASED_DIGESTS.items()}
RETIRED = [
    *((f"english-{number}", "default", "english-4") for number in (1, 2, 3)),
    *((f"accurate-{number}", "accurate", "accurate-3") for number in (1, 2)),
]


@pytest.mark.parametrize(("old", "line", "new"), RETIRED)
def test_retired_weights_give_way_to_the_newest_of_their_line(old, line, new):
    with pytest.raises(fastcoref.ModelError, match=f"no longer shipped; give '{line}'"):
        fastcoref.load(old)
    assert registry.successor(DIGESTS[old]) == from_description({"model": old})._shipped_as == new


def test_only_the_current_weights_are_shipped():
    assert {path.stem for path in registry.DATA.glob("*.model")} == set(registry.SHIPPED.values())


def test_a_pickle_and_a_spacy_pipeline_that_name_retired_weights(tmp_path):
    pickled = (RELEASE / "pickles/resolver-default.pickle").read_bytes()
    assert b"english-3" in pickled and pickle.loads(pickled)._shipped_as == "english-4"
    config = shutil.copytree(RELEASE / "spacy/default", tmp_path / "nlp") / "config.cfg"
    config.write_text(config.read_text().replace('model = "default"', 'model = "english-2"'))
    assert "english-2" in config.read_text()
    assert spacy.load(tmp_path / "nlp")("Ida ran. She won.")._.coref_clusters


def run(folder, model="default"):
    return fastcoref.run_batch(RELEASE / "inputs/texts.jsonl", folder, fastcoref.load(model), workers=1)


def models_in(folder):
    return [json.loads(path.read_text())["models"] for path in sorted(folder.glob("_run/shards/*.json"))]


def test_a_folder_of_retired_weights_keeps_its_results_and_says_which_made_each(tmp_path):
    folder = shutil.copytree(RELEASE / "batches/default", tmp_path / "out")
    shards = {shard: shard.read_bytes() for shard in folder.glob("part-*")}
    with pytest.raises(fastcoref.UsageError, match="another model"):
        run(folder, EARLY_MODEL)
    assert (run(folder).resumed, run(folder).resumed) == (2, 6)
    assert all(shard.read_bytes() == content for shard, content in shards.items())
    assert json.loads((folder / "_run/run.json").read_text())["settings"] == {"model": "english-4"}
    models = models_in(folder)
    assert (
        models == [["english-3"]] * len(shards) + [["english-4"]] * (len(models) - len(shards)) != [["english-3"]] * 2
    )


def test_results_that_move_to_another_shard_keep_their_model(tmp_path):
    folder = shutil.copytree(RELEASE / "batches/default", tmp_path / "out")
    texts = tmp_path / "texts.jsonl"
    texts.write_bytes(b'{"id": "new", "text": "Ida ran."}\n' + (RELEASE / "inputs/texts.jsonl").read_bytes())
    assert fastcoref.run_batch(texts, folder, workers=1).resumed == 2
    assert {model for models in models_in(folder) for model in models} == {"english-3", "english-4"}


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
