"""The compiled features and the left-to-right loop, against plain Python and the slides' worked examples."""

import itertools

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

import fastcoref
from fastcoref._ext.classic.arcs import Arcs, Candidate, Choice, Sample
from fastcoref.core.clustering import NONE, int_array, number_by_appearance
from fastcoref.models.classic.features import FEATURE_SETS, FeatureSet
from tests.models.classic import twin
from tests.models.classic.support import parse, random_document, table_of

SETS = pytest.mark.parametrize("features", FEATURE_SETS.values(), ids=FEATURE_SETS)
FULL = FEATURE_SETS["full"]


def twins_of(document, table):
    return [twin.Twin(document, table, index) for index in range(len(table.rows))]


def named_instances(features, table, labels, candidate, sample):
    arcs, columns, ends = features.arcs(table).instances(int_array(labels), candidate, sample)
    for (mention, latest), first, last in zip(arcs.tolist(), ends[:-1], ends[1:], strict=True):
        names = [features.columns[column] for column in columns[first:last]]
        assert len(names) == len(set(names))
        yield mention, latest, set(names)


def random_weights(features, seed):
    """Multiples of 1/64 sum exactly, so both sides must make the same choices."""
    return (np.random.default_rng(seed).integers(-64, 65, len(features.columns)) / 64).astype(np.float32)


def assert_every_pair_agrees(features, document):
    table = table_of(document)
    twins, weights = twins_of(document, table), random_weights(features, 0)
    by_name, scores = dict(zip(features.columns, weights.tolist(), strict=True)), features.arcs(table).matrix(weights)
    pairs = list(named_instances(features, table, document.gold.labels, Candidate.MENTIONS, Sample.COMPLETE))
    assert len(pairs) == len(twins) * (len(twins) - 1) // 2
    for k, j, names in pairs:
        expected = twin.columns(features, [twins[j]], twins[k])
        assert names == expected, (twins[j].words, twins[k].words)
        assert scores[k, j] == scores[j, k] == sum(by_name[name] for name in expected)
    return set().union(*(names for _, _, names in pairs))


def test_the_sets_have_the_papers_features():
    assert {f.source for f in FEATURE_SETS["soon"].features} == {f"S{group}" for group in range(1, 12)}
    assert sorted(int(f.source[1:]) for f in FEATURE_SETS["rahman-ng"].features) == list(range(1, 40))
    assert len(set(FULL.columns)) == len(FULL.columns)


@SETS
def test_every_pair_agrees_with_the_twin(features):
    rare = parse("[ she/PRP/3/nsubj ] is/VBZ/3/cop [ men/NNS ]")
    documents = [rare, *(random_document(seed, 22) for seed in range(4))]
    seen = set().union(*(assert_every_pair_agrees(features, document) for document in documents))
    flags = [feature for feature in features.features if len(feature.values) <= 3]
    assert {f"{feature.name}={value}:ALL" for feature in flags for value in feature.values} <= seen


def test_every_pair_of_a_real_document_agrees_with_the_twin(data):
    assert_every_pair_agrees(FULL, next(fastcoref.read(data / "gum/dev/GUM_bio_byron.conllu")))


@SETS
def test_cluster_features_agree_with_the_twin(features):
    document = random_document(7, 20)
    table, labels = table_of(document), document.gold.labels
    twins = twins_of(document, table)
    arcs = list(named_instances(features, table, labels, Candidate.CLUSTERS, Sample.COMPLETE))
    assert len(arcs) == sum(len(set(labels[:k])) for k in range(len(labels)))
    for k, latest, names in arcs:
        members = [twins[j] for j in range(k) if labels[j] == labels[latest]]
        assert members[-1].index == latest
        assert names == twin.columns(features, members, twins[k])


def test_the_anaphoricity_classifier_sees_all_earlier_mentions_as_one_cluster():
    document = random_document(3, 8)
    table, weights = table_of(document), random_weights(FULL, 1)
    twins, by_name = twins_of(document, table), dict(zip(FULL.columns, weights.tolist(), strict=True))
    scores = FULL.arcs(table).link(weights, Candidate.HISTORY, Choice.BEST, np.full(len(twins), -np.inf))[2]
    instances = list(named_instances(FULL, table, document.gold.labels, Candidate.HISTORY, Sample.COMPLETE))
    assert [k for k, _, _ in instances] == list(range(1, len(twins)))
    for k, _, names in instances[:20]:  # past these, placement counts only the nearest
        assert names == twin.columns(FULL, twins[:k], twins[k])
    assert scores[1:].tolist() == [sum(by_name[name] for name in names) for _, _, names in instances]


@pytest.mark.parametrize("candidate", [Candidate.MENTIONS, Candidate.CLUSTERS])
@pytest.mark.parametrize("choice", [Choice.CLOSEST, Choice.BEST])
@pytest.mark.parametrize("seed", range(3))
def test_decoding_agrees_with_a_plain_loop(candidate, choice, seed):
    document = random_document(seed, 16)
    table, weights = table_of(document), random_weights(FULL, seed)
    twins, by_name = twins_of(document, table), dict(zip(FULL.columns, weights.tolist(), strict=True))
    floor = float(np.quantile(FULL.arcs(table).matrix(weights), 0.8))
    labels, antecedents = [], []
    for k, mention in enumerate(twins):
        groups = [[j] for j in range(k)]
        if candidate == Candidate.CLUSTERS:
            groups = [[j for j in range(k) if labels[j] == label] for label in set(labels)]
        scored = [
            (sum(by_name[name] for name in twin.columns(FULL, [twins[j] for j in group], mention)), group[-1])
            for group in groups
        ]
        above = [(score if choice == Choice.BEST else 0, latest) for score, latest in scored if score > floor]
        antecedents.append(max(above)[1] if above else NONE)
        labels.append(labels[antecedents[k]] if above else k)
    found = FULL.arcs(table).link(weights, candidate, choice, np.full(len(twins), floor))
    assert (found[0].tolist(), found[1].tolist()) == (number_by_appearance(labels).tolist(), antecedents)
    assert 1 < len(set(labels)) < len(labels)


@pytest.mark.parametrize("seed", range(5))
def test_threshold_takes_the_closure_of_all_links(seed):
    table, weights = table_of(random_document(seed, 20)), random_weights(FULL, seed)
    scores = FULL.arcs(table).matrix(weights)
    floor = np.quantile(scores, 0.98)
    labels = FULL.arcs(table).link(weights, Candidate.MENTIONS, Choice.EVERY, np.full(len(scores), floor))[0]
    assert labels.tolist() == connected_components(scores > floor)[1].tolist()


def test_slides_the_gender_of_him():
    document = parse("[ Hillary/NNP/0/root Clinton/NNP/1/flat ]", "[ whose/WP$ ]", "[ she/PRP ]", "[ him/PRP ]")
    features = FEATURE_SETS["rahman-ng"]
    names = [features.columns[column] for column in features.arcs(table_of(document)).describe(np.arange(3), 3)]
    # "compatible" has no column: it is NONE.
    assert {name for name in names if name.startswith("gender=")} == {
        "gender=incompatible:MOST-TRUE",
        "gender=not applicable:MOST-FALSE",
    }


def test_slides_the_instances_of_m6():
    table = table_of(parse(*(f"[ m{number}/NN ]" for number in range(1, 7))))
    labels = [0, 1, 2, 1, 0, 1]  # {m1, m5}, {m2, m4, m6}, {m3}

    def candidates(candidate, sample, mention):
        instances = named_instances(FULL, table, labels, candidate, sample)
        return [f"m{latest + 1}" for k, latest, _ in instances if k + 1 == mention]

    assert candidates(Candidate.CLUSTERS, Sample.ANAPHORS, 6) == ["m5", "m4"]  # by last mention; none for {m3}
    assert candidates(Candidate.MENTIONS, Sample.ANAPHORS, 5) == ["m4", "m3", "m2", "m1"]
    assert candidates(Candidate.CLUSTERS, Sample.ANAPHORS, 5) == ["m4", "m3", "m1"]
    assert candidates(Candidate.CLUSTERS, Sample.ANAPHORS, 3) == []  # a non-anaphor has instances only in a joint model
    assert candidates(Candidate.CLUSTERS, Sample.JOINT, 3) == ["m2", "m1"]


def test_past_the_reach_only_mentions_with_the_same_head_are_candidates():
    table = table_of(
        parse("[ Ann/NNP ]", "[ it/PRP ]", *(f"[ x{n}/NN ]" for n in range(5)), "[ Ann/NNP ]", "[ it/PRP ]")
    )
    arcs = Arcs(table.rows, table.word_ids, 1, 3).instances(int_array(range(9)), Candidate.MENTIONS, Sample.COMPLETE)[0]
    assert arcs[arcs[:, 0] == 7, 1].tolist() == [6, 5, 4, 0]
    assert arcs[arcs[:, 0] == 8, 1].tolist() == [7, 6, 5]


def test_the_kernel_refuses_what_would_take_it_out_of_bounds():
    table = table_of(random_document(0))
    size, weights = len(table.rows), random_weights(FULL, 0)
    for column, value in itertools.product(("kind", "form", "semantic_class", "role", "start", "end"), (-1, 10**6)):
        rows = table.rows.copy()
        rows[column][2] = value
        with pytest.raises(ValueError, match="out of range"):
            Arcs(rows, table.word_ids, 7, 10)
    arcs = FULL.arcs(table)
    for call in (
        lambda: arcs.matrix(weights[:-1]),
        lambda: FeatureSet("none", "").arcs(table).matrix(weights[:0]),
        lambda: arcs.link(weights, Candidate.MENTIONS, Choice.BEST, np.zeros(size - 1)),
        lambda: arcs.link(weights, Candidate.CLUSTERS, Choice.EVERY, np.zeros(size)),
        lambda: arcs.instances(int_array([size] * size), Candidate.CLUSTERS, Sample.JOINT),
        lambda: arcs.best_within(weights, int_array([-1] * size)),
        lambda: arcs.describe(np.array([3]), 3),
        lambda: arcs.describe(np.array([0]), size),
    ):
        with pytest.raises(ValueError, match=r"fit|threshold|no such"):
            call()
