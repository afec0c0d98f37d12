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

pytest.importorskip("torch")

STORY = "Maria oiled her bicycle. Her brother Tom said that he would ride it to the harbour."


def conll(resolver, path):
    return fastcoref.score(path, list(resolver.pipe(fastcoref.read(path))), singletons=False)["conll"]


def texts_of(result):
    return [[mention.text for mention in cluster] for cluster in result.clusters]


@pytest.mark.parametrize("name", ["english-1", "default"])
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


def test_a_model_that_got_worse_comes_with_a_warning(tmp_path):
    def write(name, count, clusters):
        record = {"text": "Maria met Tom. She thanked him. He smiled at her.", "clusters": clusters}
        (tmp_path / name).write_text("".join(json.dumps({"id": n, **record}) + "\n" for n in range(count)))
        return tmp_path / name

    her, him = [[15, 18], [45, 48]], [[27, 30], [32, 34]]
    wrong = write("wrong.jsonl", 30, [[[0, 5], *him], [[10, 13], *her]])
    right = write("right.jsonl", 30, [[[0, 5], *her], [[10, 13], *him]])
    with pytest.warns(fastcoref.FastcorefWarning, match="no better than default"):
        fastcoref.train("default", wrong, right, start="default", epochs=3)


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
