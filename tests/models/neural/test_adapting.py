"""Training that starts from a stored model, or from a teacher's labels."""

import json
import warnings

import numpy as np
import pytest

import fastcoref
from fastcoref.models.neural import NeuralModel
from fastcoref.models.neural.training.examples import Dataset
from fastcoref.models.neural.training.teaching import taught
from fastcoref.models.registry import load_model
from tests.models.neural.test_training import write_german
from tests.paths import EARLY_MODEL

pytest.importorskip("torch")

STORY = "Maria oiled her bicycle. Her brother Tom said that he would ride it to the harbour."


def conll(resolver, path):
    return fastcoref.score(path, list(resolver.pipe(fastcoref.read(path))), singletons=False)["conll"]


def texts_of(result):
    return [[mention.text for mention in cluster] for cluster in result.clusters]


@pytest.mark.parametrize("name", [EARLY_MODEL, "default"], ids=["early", "default"])
def test_a_stored_model_becomes_a_network_and_comes_back_the_same(name):
    from fastcoref.models.neural.training.network import Network

    model = load_model(name)
    stored, again = model.to_record().arrays, Network.of(model).to_record({}).arrays
    assert {name for name in stored if ".schemes." not in name} <= set(again)
    for array in set(stored) & set(again):
        np.testing.assert_allclose(again[array], stored[array], atol=1e-6, err_msg=array)


def test_a_few_documents_teach_a_new_domain_and_the_old_one_stays(tmp_path):
    train, test = write_german(tmp_path / "train.jsonl", 30, 0), write_german(tmp_path / "test.jsonl", 12, 1)
    with warnings.catch_warnings():
        warnings.simplefilter("error", fastcoref.FastcorefWarning)
        resolver = fastcoref.train("default", train, test, start="default", partial=False, epochs=4)
    assert conll(resolver, test) > 0.8 > 2 * conll(fastcoref.load(), test)
    assert ["Maria", "her"] in texts_of(resolver.resolve("Maria oiled her bicycle."))


HER, HIM = [[15, 18], [45, 48]], [[27, 30], [32, 34]]
RIGHT, WRONG = [[[0, 5], *HER], [[10, 13], *HIM]], [[[0, 5], *HIM], [[10, 13], *HER]]


def write(path, count, clusters, text="Maria met Tom. She thanked him. He smiled at her."):
    path.write_text("".join(json.dumps({"id": n, "text": text, "clusters": clusters}) + "\n" for n in range(count)))
    return path


def has_weights_of(resolver, model):
    own, other = resolver._model.to_record(), model.to_record()
    tuning = ("mention_threshold", "link_bias", "calibration", "naming", "scheme")
    return all(own.settings[name] == other.settings[name] for name in tuning) and all(
        np.array_equal(array, other.arrays[name]) for name, array in own.arrays.items()
    )


@pytest.mark.parametrize("held_out", [30, 2])
def test_training_that_does_harm_gives_the_start_back(tmp_path, held_out):
    wrong, right = write(tmp_path / "wrong.jsonl", 30, WRONG), write(tmp_path / "right.jsonl", held_out, RIGHT)
    with pytest.warns(fastcoref.FastcorefWarning, match="no better than default.*you get default back") as caught:
        fastcoref.train("default", wrong, right, start="default", epochs=3).save(tmp_path / "model")
    assert ("too little is held out" in str(caught[-1].message)) == (held_out == 2)
    assert caught[-1].filename == __file__
    resolver = fastcoref.load(tmp_path / "model")
    assert conll(resolver, right) == 1 and has_weights_of(resolver, load_model("default"))
    about = resolver._model.describe()
    assert about["weights"].startswith("those of default") and about["held-out conll"] == "100.0, from 100.0"


def test_the_start_comes_back_in_the_scheme_that_scores_best(tmp_path):
    text, ida, she = "Ida Berg is an analyst. She was surprised.", [0, 8], [24, 27]
    train = write(tmp_path / "train.jsonl", 10, [[ida, [12, 22], she]], text)
    dev = write(tmp_path / "dev.jsonl", 100, [[ida, she]], text)
    with pytest.warns(fastcoref.FastcorefWarning, match="no better than default"):
        fastcoref.train("default", train, dev, start="default", epochs=1).save(tmp_path / "model")
    resolver = fastcoref.load(tmp_path / "model")
    assert texts_of(resolver.resolve(text)) == [["Ida Berg", "She"]]
    assert has_weights_of(resolver, load_model("default").in_scheme("ontonotes"))


def test_with_nothing_held_out_a_ruined_network_is_still_noticed(tmp_path, monkeypatch):
    def ruin(network, *arguments):
        for weight in network.parameters():
            weight.data.zero_()

    monkeypatch.setattr("fastcoref.models.neural.training.adapting.fit", ruin)
    train = write(tmp_path / "train.jsonl", 3, RIGHT)
    with pytest.warns(fastcoref.FastcorefWarning, match="no better than default on training documents"):
        assert has_weights_of(fastcoref.train("default", train, start="default"), load_model("default"))


@pytest.mark.parametrize(("bias", "is_kept"), [(0.125, True), (-100.0, False)])
def test_tuning_is_kept_unless_it_undoes_the_gain(tmp_path, monkeypatch, bias, is_kept):
    def tuned(model, *arguments):
        biases = {"detected": bias, "given": bias}
        settings = {"link_bias": biases, "mention_threshold": -1 - min(bias, 0)}  # no bias keeps names apart
        return model.changed(**settings)

    monkeypatch.setattr("fastcoref.models.neural.training.adapting.tuned", tuned)
    train, dev = write_german(tmp_path / "train.jsonl", 15, 0), write_german(tmp_path / "dev.jsonl", 100, 1)
    resolver = fastcoref.train("default", train, dev, start="default", partial=False, epochs=3)
    assert (resolver._model.to_record().settings["link_bias"]["detected"] == bias) == is_kept
    assert conll(resolver, dev) > conll(fastcoref.load(), dev)


def test_text_records_that_mark_one_link_leave_the_others_alone(tmp_path):
    records = (json.dumps({"id": n, "text": STORY, "clusters": [[[0, 5], [12, 15]]]}) for n in range(20))
    (tmp_path / "train.jsonl").write_text("\n".join(records))
    with pytest.warns(fastcoref.FastcorefWarning) as caught:
        resolver = fastcoref.train("default", tmp_path / "train.jsonl", start="default", epochs=3)
    assert "marks few mentions" in str(caught[0].message)
    assert any(cluster[-1] == "he" for cluster in texts_of(resolver.resolve(STORY)))


@pytest.mark.parametrize("setting", [{"start": "default", "vectors": "x"}, {"partial": True}, {"encoder": "x"}])
def test_settings_that_do_not_go_together_are_named(tmp_path, setting):
    with pytest.raises(fastcoref.UsageError, match=f"the setting {[*setting][-1]} is for"):
        fastcoref.train("default", write_german(tmp_path / "train.jsonl", 2, 0), **setting)


def test_a_student_learns_the_clusters_of_its_teacher():
    from fastcoref.models.neural.training.fitting import Schedule, fit, repeatable
    from fastcoref.models.neural.training.network import Design, Network

    teacher = load_model("default")
    tokens = teacher.tagger.lexicon.read(teacher.tokenise(fastcoref.Document("story", text=STORY)))
    example = taught(teacher, tokens, teacher.tagger.encode(tokens, None))
    with repeatable(0):
        network = Network(Design(), teacher.tagger.lexicon, teacher.tagger.labels)
        fit(network, [Dataset([example])], Schedule(120, dropout=0, ranker_dropout=0))
    student = fastcoref.Resolver(NeuralModel(network.to_record({})))
    assert texts_of(student.resolve(STORY)) == texts_of(fastcoref.resolve(STORY))
