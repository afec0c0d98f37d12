"""Training, resolving and storing the published systems, as a user does."""

import pickle
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from click.testing import CliRunner

import fastcoref
from fastcoref.cli import cli
from fastcoref.core.clustering import NONE, int_array
from fastcoref.core.errors import FastcorefWarning, InputError, ModelError, UsageError
from fastcoref.core.notes import TIME_RAN_OUT
from fastcoref.io import render
from fastcoref.models.base import Options
from fastcoref.models.classic import model as linear
from fastcoref.models.classic.dense import PREFERENCES, PRONOUN_FLOOR, disagreements, preferences
from fastcoref.models.classic.design import DECODERS
from fastcoref.models.classic.features import WHOLE_DOCUMENT
from fastcoref.models.classic.mentions.schema import Kind
from fastcoref.models.classic.systems import PUBLISHED
from fastcoref.models.file import write_record
from fastcoref.models.registry import load_model
from fastcoref.scoring.metrics import score_clusterings
from fastcoref.solvers.windows import partition_in_windows
from tests.models.classic.support import parse, random_document, story, table_of
from tests.paths import CASES

TRAIN, DEV, TEST = ([story(seed) for seed in seeds] for seeds in (range(25), range(25, 30), range(30, 36)))


@cache
def trained(system, **settings):
    return fastcoref.train(system, TRAIN, DEV, **settings)._model


def cluster(model, document, **options):
    model.check(Options(**options))
    return model.cluster(document, document.gold.mentions, Options(**options))


def conll(model, documents=TEST, **options):
    return score_clusterings((d, d.gold, cluster(model, d, **options)) for d in documents)["conll"]


@pytest.mark.parametrize(
    ("system", "settings"),
    [
        *((system, {}) for system in PUBLISHED),
        ("mention-ranking", {"anaphoricity": "pipeline"}),
        ("cluster-ranking", {"anaphoricity": "pipeline"}),
        ("cluster-ranking", {"features": "soon"}),
        ("affinity", {"preference": "anaphoricity", "features": "rahman-ng"}),
        ("ilp", {"features": "full"}),
    ],
)
def test_every_system_learns_and_survives_its_file(system, settings, tmp_path, monkeypatch):
    monkeypatch.setattr(linear, "load_model", None)  # documents with syntax and mentions need no tagger
    model = trained(system, **settings)
    assert conll(model) > 0.75
    write_record(model.to_record(), tmp_path / "model")
    resolver = pickle.loads(pickle.dumps(fastcoref.load(tmp_path / "model", mentions="gold")))
    clustering = resolver.resolve(TEST[0])._clustering
    assert clustering.labels.tolist() == cluster(model, TEST[0]).labels.tolist()
    first = np.isin(np.arange(len(clustering.labels)), np.unique(clustering.labels, return_index=True)[1])
    assert ((clustering.antecedents == NONE) == first).all()
    assert (clustering.labels[clustering.antecedents] == clustering.labels)[~first].all()
    if model.design.gives_probabilities:
        assert (np.isnan(clustering.probabilities) == first).all()
    else:
        assert clustering.probabilities is None
    for few in parse("nothing/NN"), parse("[ it/PRP ]"):
        assert cluster(model, few).labels.tolist() == few.gold.labels.tolist()


def test_the_thesis_systems_are_one_model_with_five_decoders():
    for decoder in DECODERS:
        assert conll(trained("ilp"), decoder=decoder) == conll(trained(decoder))


@pytest.mark.parametrize("system", ["best-first", "affinity", "ilp", "cluster-ranking"])
def test_link_bias_trades_precision_for_recall(system):
    counts = [len(cluster(trained(system), TEST[0], link_bias=bias).clusters()) for bias in (-1e30, 0.0, 1e30)]
    assert len(TEST[0].gold.labels) == counts[0] > counts[1] > counts[2] == 1


@pytest.mark.parametrize("system", ["affinity", "ilp"])
def test_agreement_keeps_clashing_mentions_apart(system):
    first, second = disagreements(table_of(TEST[0]).rows).T
    free, bound = (cluster(trained(system), TEST[0], link_bias=1e3, agreement=on).labels for on in (False, True))
    assert (free[first] == free[second]).any()
    assert not (bound[first] == bound[second]).any()


@pytest.mark.parametrize(
    ("system", "options", "reason"),
    [
        ("cluster-ranking", {"decoder": "ilp"}, "only order"),
        ("entity-mention", {"decoder": "threshold"}, "against a cluster"),
        ("mention-pair", {"decoder": "affinity"}, "log probabilities"),
        ("ilp", {"decoder": "greedy"}, "no decoder 'greedy'"),
        ("best-first", {"agreement": True}, "whole partition"),
        ("best-first", {"solver": "highs"}, "solves no ILP"),
        ("affinity", {"time_limit": 1.0}, "solves no ILP"),
    ],
)
def test_options_without_a_meaning_are_refused(system, options, reason):
    with pytest.raises(UsageError, match=reason):
        trained(system).check(Options(**options))


@pytest.mark.parametrize(
    ("system", "settings", "reason"),
    [
        ("soon", {}, "no system 'soon'"),
        ("ilp", {"anaphoricity": "joint"}, "no anaphoricity step"),
        ("ilp", {"preference": "gamma"}, "self-similarity"),
        ("ilp", {"features": "all"}, "features must be one of"),
        ("ilp", {"tune": "accuracy"}, "tune must be one of"),
        ("ilp", {"epochs": 3}, "for the system default"),
        ("default", {"features": "soon"}, "for the published systems"),
        ("default", {"tune": "none"}, "always tuned"),
    ],
)
def test_settings_without_a_meaning_are_refused_before_reading(system, settings, reason):
    with pytest.raises(UsageError, match=reason):
        fastcoref.train(system, "no such folder", **settings)


def test_corpora_that_cannot_teach_are_refused():
    with pytest.raises(InputError, match="no documents"):
        fastcoref.train("ilp", [])
    with pytest.raises(InputError, match="cannot train on int"):
        fastcoref.train("ilp", 3)
    with pytest.raises(InputError, match="no coreference is marked"):
        fastcoref.train("ilp", parse("[ Ann/NNP ] [ Bob/NNP ]"))
    with pytest.raises(InputError, match="too little"):
        fastcoref.train("ilp", parse("[1 Ann/NNP ] [1 she/PRP ]"))
    with pytest.warns(FastcorefWarning, match="1 of 4 documents"):
        fastcoref.train("mention-pair", [*TRAIN[:3], replace(TRAIN[3], gold=None)], tune="none")


def test_without_dev_it_tunes_on_train_and_none_tunes_nothing():
    assert conll(fastcoref.train("c-log", TRAIN)._model) > 0.75
    assert trained("c-log", tune="none").thresholds == {}


def test_preferences_follow_the_thesis():
    rows = table_of(parse("[ Ann/NNP ] [ she/PRP ] [ dog/NN ]")).rows
    similarity, anaphoricity = (
        np.array([[0, -1, -5], [-1, 0, -3], [-5, -3, 0]], np.float32),
        np.float32([-np.inf, 0, 0]),
    )
    found = {name: preferences(name, similarity, 2.0, rows, anaphoricity).tolist() for name in PREFERENCES}
    assert rows["kind"][1] == Kind.pronoun
    assert found == {
        "global-mean": [-3, -3, -3],
        "column-mean": [-3, -2, -4],
        "gamma": [-1.5, -1, -2],
        "pronoun-floor": [-1.5, PRONOUN_FLOOR, -2],
        "anaphoricity": pytest.approx([0, np.log(0.5) / 2, np.log(0.5) / 2]),
    }


def test_a_budget_that_runs_out_is_noted():
    model, document = trained("ilp"), random_document(0, 80)
    noise = np.random.default_rng(0).normal(size=len(model.weights)).astype(np.float32)
    middle = float(np.median(model.features.arcs(table_of(document)).matrix(noise)))
    clustering = cluster(replace(model, weights=noise, thresholds={"ilp": middle}), document, time_limit=0.001)
    assert [TIME_RAN_OUT in note for note in clustering.notes] == [True]
    assert cluster(model, TEST[0]).notes == ()


@pytest.mark.parametrize("system", ["best-first", "affinity", "ilp", "cluster-ranking"])
def test_a_long_document_goes_by_windows_and_a_name_returns(system):
    filler = [f"[ a/DT/2/det thing{number}/NN ]" for number in range(WHOLE_DOCUMENT)]
    mary = "[0 Mary/NNP/2/nsubj ] ran/VBD"
    model = trained(system)
    # The stories never have twenty sentences between two mentions, so the distance must count for nothing.
    weights = np.where(model.features.columns_where(lambda feature: feature.is_distance), 0, model.weights)
    clustering = cluster(replace(model, weights=weights), parse(mary, *filler, mary))
    assert "windows" in clustering.notes[0]
    assert clustering.labels[0] == clustering.labels[-1]
    assert clustering.antecedents[-1] != NONE


def test_windows_continue_entities_and_never_fuse_them():
    truth = np.random.default_rng(0).integers(0, 6, 50)
    antecedents = int_array([max([j for j in range(k) if truth[j] == truth[k]], default=NONE) for k in range(50)])
    labels = partition_in_windows(antecedents, np.ones(50), 7, lambda some: np.unique(truth[some], False, True)[1])
    assert ((labels[:, None] == labels) == (truth[:, None] == truth)).all()

    def all_together_after_the_first(some):
        return np.arange(2) if len(some) == 2 else np.zeros(len(some), dtype=int)

    labels = partition_in_windows(
        int_array([NONE, NONE, 0, 1]), np.array([0, 0, 1, 5]), 2, all_together_after_the_first
    )
    assert labels.tolist() == [0, 1, 1, 1]


def test_evidence_names_what_spoke_for_a_link():
    document = parse("[0 Mary/NNP/2/nsubj ] saw/VBD [1 a/DT/4/det car/NN/2/obj ]", "[1 the/DT/2/det car/NN ]")
    arguments = document, document.gold.mentions, Options()
    assert "same words but for articles" in trained("best-first").evidence(*arguments, 2)
    assert "head match" in trained("cluster-ranking").evidence(*arguments, 2)
    assert trained("best-first").evidence(*arguments, 0) == []


@pytest.mark.parametrize(
    "damage",
    [
        {"version": 2},
        {"weights": {"a later feature=yes:ALL": 1.0}},
        {"weights": {"same number=yes:ALL": float("nan")}},
        {"weights": {"same number=yes:ALL": "heavy"}},
        {"thresholds": {"ilp": float("inf")}},
        {"gamma": 0},
        {"design": {"features": "soon", "learner": "ranking-svm", "decoder": "ilp"}},
        {"design": {"features": "soon", "learner": "ranking-svm", "decoder": "best-first", "anaphoricity": "pipeline"}},
        {"design": {"features": "later", "learner": "svm", "decoder": "ilp"}},
        {"detector": {"kind": "tagger", "settings": {}}},
    ],
)
def test_a_damaged_model_is_refused(damage, tmp_path):
    record = trained("ilp").to_record()
    write_record(replace(record, settings=record.settings | damage), tmp_path / "model")
    with pytest.raises(ModelError, match="damaged"):
        fastcoref.load(tmp_path / "model")


@pytest.mark.parametrize(("name", "floor"), [("ilp-0.1.model", 0.74), ("cluster-ranking-full-0.1.model", 0.79)])
def test_models_of_the_first_release_still_work(name, floor, data):
    """Never regenerate these files: they fail if a feature loses its name or its meaning."""
    assert conll(load_model(CASES / name), list(fastcoref.read(data / "gum/dev"))) > floor


def test_the_shipped_tagger_fills_in_and_a_detector_travels_with_the_model(tmp_path, monkeypatch):
    text = "Mary saw a table. Mary saw a car."
    assert ["Mary", "Mary"] in [[m.text for m in c] for c in fastcoref.train("ilp", TRAIN).resolve(text).clusters]
    bare = [replace(document, xpos=None, parents=None, deprels=None) for document in TRAIN]
    fastcoref.train("best-first", bare, detector="default").save(tmp_path / "model")
    monkeypatch.setattr(linear, "load_model", None)
    assert ["Mary", "Mary"] in [[m.text for m in c] for c in fastcoref.load(tmp_path / "model").resolve(text).clusters]


def test_the_train_command(tmp_path):
    corpus, model = tmp_path / "train.conllu", tmp_path / "model"
    corpus.write_text("".join(render(document, document.gold, "conllu") for document in TRAIN), encoding="utf-8")

    def train(*arguments, system="mention-pair"):
        return CliRunner().invoke(cli, ["train", system, "--train", str(corpus), *map(str, arguments)])

    assert train("--dev", corpus, "--tune", "muc", "--features", "soon", "-o", model).exit_code == 0
    assert load_model(model).describe()["features"].startswith("soon")
    for arguments, status, message in [
        (["-o", tmp_path / "missing" / "model"], 1, "cannot be written"),
        (["-o", tmp_path], 1, "is a folder"),
        (["-o", corpus], 2, "both an input and the output"),
        (["-o", model, "--anaphoricity", "joint"], 2, "no anaphoricity step"),
        (["-o", tmp_path / "other", "--detector", model], 2, "train default"),
    ]:
        outcome = train(*arguments)
        assert (outcome.exit_code, message in outcome.stderr) == (status, True), outcome.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "train.conllu"]
