"""The scorer against the reference scorers' recorded results, slow plain definitions, and SciPy."""

import csv
import json
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from fastcoref import io
from fastcoref._ext.scoring.matching import heaviest
from fastcoref.cli import cli
from fastcoref.core.clustering import int_array, number_by_appearance
from fastcoref.core.document import Document
from fastcoref.core.errors import FastcorefWarning, InputError, UsageError
from fastcoref.scoring.metrics import METRICS, bootstrap, score_clusterings
from fastcoref.scoring.pairing import score
from fastcoref.text.heads import find_heads
from tests.io import samples
from tests.io.samples import parsed, saved


@pytest.mark.parametrize(("suite", "tolerance"), [("conll", 1e-6), ("corefud", 0.51e-4)])
def test_recorded_results_of_the_reference_scorers(data, suite, tolerance):
    folder = data / "scorer-cases" / suite
    scores = cache(lambda key, response, match, singletons: score(folder / key, folder / response, match, singletons))
    rows = list(csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t"))
    assert rows
    for row in rows:
        found = scores(row["key"], row["response"], row.get("match", "exact"), row.get("singletons") != "no")
        for measure, value in found[row["metric"]].items():
            cut = (row["metric"], measure) == ("blanc", "f1")  # the reference prints four digits of it
            assert value == pytest.approx(float(row[measure]), abs=1.01e-4 if cut else tolerance), row


def annotated(labels, name="document"):
    """A document whose mentions are the words that have a label."""
    words = sorted(labels)
    document = Document.from_tokens([list("abcdefghijkl")], name, [(word, word + 1) for word in words])
    return replace(document, gold=replace(document.gold, labels=number_by_appearance([labels[w] for w in words])))


def plain_recalls(key, response):
    """By the definitions, from lists of sets."""

    def ratio(numerator, denominator):
        return numerator / denominator if denominator else 0

    def links(entities):
        return {pair for entity in entities for pair in combinations(sorted(entity), 2)}

    def best(similarity):
        table = np.array([[similarity(k, r) for r in response] for k in key]).reshape(len(key), len(response))
        return table[linear_sum_assignment(table, maximize=True)].sum()

    def resolved(entity):
        return len(links([entity]) & links(response)) / len(links([entity])) if len(entity) > 1 else entity in response

    mentions, found = set().union(*key), set().union(*response)
    parts = sum(sum(bool(k & r) for r in response) + len(k - found) for k in key)
    non_links = links([mentions]) - links(key)
    return {
        "muc": ratio(len(mentions) - parts, len(mentions) - len(key)),
        "b3": ratio(sum(len(k & r) ** 2 / len(k) for k in key for r in response), len(mentions)),
        "ceafm": ratio(best(lambda k, r: len(k & r)), len(mentions)),
        "ceafe": ratio(best(lambda k, r: 2 * len(k & r) / (len(k) + len(r))), len(key)),
        "lea": ratio(sum(len(k) * resolved(k) for k in key), len(mentions)),
        "mentions": ratio(len(mentions & found), len(mentions)),
        "blanc": ratio(
            ratio(len(links(key) & links(response)), len(links(key)))
            + ratio(len(non_links & (links([found]) - links(response))), len(non_links)),
            bool(links(key)) + bool(non_links),
        ),
    }


labellings = st.dictionaries(st.integers(0, 11), st.integers(0, 4))


@given(labellings, labellings, st.booleans())
def test_against_the_definitions(key, response, singletons):
    def sets(labels):
        entities = [{word for word in labels if labels[word] == label} for label in set(labels.values())]
        return [entity for entity in entities if singletons or len(entity) > 1]

    scores = score(annotated(key), annotated(response), singletons=singletons)
    recalls, precisions = plain_recalls(sets(key), sets(response)), plain_recalls(sets(response), sets(key))
    for metric in METRICS:
        assert scores[metric]["recall"] == pytest.approx(recalls[metric]), metric
        if metric != "blanc":  # whose average depends on the key alone
            assert scores[metric]["precision"] == pytest.approx(precisions[metric]), metric


@pytest.mark.parametrize("ties", [False, True])
def test_matching_agrees_with_scipy(ties):
    random = np.random.default_rng(0)
    for _ in range(300):
        shape = random.integers(1, 40, 2)
        table = (random.integers(1, 4, shape) if ties else random.random(shape)) * (
            random.random(shape) < random.random() ** 2
        )
        rows, columns = map(int_array, np.nonzero(table))
        chosen = heaviest(rows, columns, table[rows, columns].astype(float))
        assert len(set(rows[chosen])) == len(set(columns[chosen])) == len(chosen)
        expected = table[linear_sum_assignment(table, maximize=True)].sum()
        assert table[rows[chosen], columns[chosen]].sum() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("rows", "columns", "weights"), [([1, 0], [0, 0], [1, 1]), ([0], [-1], [1]), ([0], [0], [np.nan]), ([0], [], [1])]
)
def test_matching_checks_its_input(rows, columns, weights):
    with pytest.raises(ValueError, match=r"edge|length"):
        heaviest(int_array(rows), int_array(columns), np.array(weights, dtype=float))


@pytest.mark.parametrize(
    ("phrase", "head"),
    [
        ("the old house on the hill", "house"),
        ("Emma , who was clever", "Emma"),
        ("Ann 's", "Ann"),
        ("that man", "man"),
        ("?", "?"),
    ],
)
def test_heads_by_rule(phrase, head):
    words = phrase.split()
    assert words[find_heads(Document.from_tokens([words]), int_array([0]), int_array([len(words)]))[0]] == head


def test_a_key_without_heads_or_syntax_has_the_rule_applied_to_both_sides():
    key = Document.from_tokens([["the", "house", "on", "it"]], mentions=[(0, 4)])
    shorter = Document.from_tokens([key.words], mentions=[(0, 2)]).gold
    other_head = replace(key.gold, mentions=replace(key.gold.mentions, heads=int_array([3])))
    triples = [(key, key.gold, shorter), (key, key.gold, other_head)]
    assert [score_clusterings(triples, match)["mentions"]["f1"] for match in ("exact", "head")] == [0.5, 1]


def test_a_response_without_heads_takes_the_keys_for_equal_extents():
    response = Document.from_tokens([["President", "Lee"]], mentions=[(0, 2)])
    key = replace(response.gold, mentions=replace(response.gold.mentions, heads=int_array([0])))
    assert score_clusterings([(response, key, response.gold)], "head")["mentions"]["f1"] == 1


def test_irregular_mentions_count_with_their_true_extent():
    key = parsed(samples.IRREGULAR, "conllu")
    stand_ins = replace(key, gold=key.gold.take(np.arange(3)))
    assert [score(key, stand_ins, match)["mentions"]["recall"] for match in ("exact", "head")] == [2 / 4, 3 / 4]


@pytest.mark.parametrize("name", samples.ANNOTATED)
def test_any_format_scores_against_any_other(tmp_path, name):
    response = saved(tmp_path, samples.ANNOTATED[name][1].replace("ë", "e\u0308"))
    assert score(parsed(samples.CONLLU, "conllu"), response)["conll"] == 1


def test_a_semeval_response_may_have_only_two_columns(tmp_path):
    rows = [line.split("\t") for line in samples.SEMEVAL.splitlines(True)]
    response = saved(tmp_path, "".join(f"{row[0]}\t{row[-1]}" if len(row) > 1 else row[0] for row in rows))
    assert score(parsed(samples.SEMEVAL, "semeval"), response, "head")["conll"] == 1


def test_text_records_are_scored_by_their_characters(tmp_path):
    key, response = (
        saved(tmp_path, samples.RECORD),
        saved(tmp_path, samples.RECORD.replace("[0, 10]", "[0, 9]"), "other"),
    )
    assert score(key, response)["mentions"]["f1"] == pytest.approx(4 / 5)
    assert score(parsed(samples.CONLLU, "conllu"), key, "head")["conll"] == 1
    with pytest.raises(InputError, match="differ at character 11"):
        score(key, saved(tmp_path, samples.RECORD.replace("oiled", "piled"), "other"))


def test_documents_are_paired_by_name_and_those_on_one_side_are_reported():
    linked = {0: 0, 1: 0}
    keys = [annotated(linked, "a"), annotated({0: 0, 1: 0, 2: 0}, "b"), annotated(linked, "missed")]
    with pytest.warns(FastcorefWarning) as caught:
        scores = score(keys, [annotated(linked, "b_0"), annotated(linked, "extra"), keys[0]])
    assert [str(warning.message).rpartition(": ")[2] for warning in caught] == ["'missed'", "'extra'"]
    assert scores["muc"] == {"recall": 2 / 4, "precision": 1, "f1": pytest.approx(2 / 3)}
    assert [(name, one["muc"]["recall"]) for name, one in scores.per_document()] == [
        ("a", 1),
        ("b", 0.5),
        ("missed", 0),
    ]


def test_documents_without_names_are_paired_by_their_words(tmp_path):
    one = samples.GUM_COLUMNS.replace(" story", "")
    two = one.replace("oiled", "sold").replace("(object-4)", "_")
    keys = [saved(tmp_path, one, "one"), saved(tmp_path, two, "two")]
    assert score(keys, saved(tmp_path, two + one, "one.out"))["conll"] == 1


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (samples.CONLL2012.replace("story", "tale"), "share no document"),
        (
            samples.CONLL2012.replace("ride", "rode"),
            r"response:12: .* word 4 of sentence 2: .*'rode' .*'ride' .*key:20",
        ),
        (samples.CONLLU.partition("# sent_id = story-2")[0], "the response has no more where the key has 'She'"),
        (samples.TEXT, "the response has no coreference"),
    ],
)
def test_a_response_that_does_not_fit_its_key_is_refused(tmp_path, response, message):
    with pytest.raises(InputError, match=message):
        score(saved(tmp_path, samples.CONLLU, "key"), saved(tmp_path, response, "response"))


def test_bad_arguments():
    with pytest.raises(UsageError, match="exact, head"):
        score(annotated({}), annotated({}), match="partial")
    with pytest.raises(InputError, match="not int"):
        score(annotated({}), 3)


def test_intervals_agree_with_resampling_the_documents_themselves():
    random = np.random.default_rng(1)
    keys = [annotated(dict(enumerate(random.integers(0, 3, 12)))) for _ in range(12)]
    ours, theirs = (
        [(key, key.gold, annotated(dict(enumerate(random.integers(0, n, 12)))).gold) for key in keys] for n in (3, 6)
    )
    scores, baseline = score_clusterings(ours), score_clusterings(theirs)
    gains = [
        score_clusterings([ours[i] for i in sample])["conll"] - score_clusterings([theirs[i] for i in sample])["conll"]
        for sample in random.integers(0, 12, (120, 12))
    ]
    gain = bootstrap(scores, baseline)["conll"]
    assert gain.value == pytest.approx(scores["conll"] - baseline["conll"])
    assert [gain.low, gain.high] == pytest.approx(np.percentile(gains, [2.5, 97.5]), abs=0.15 * (gain.high - gain.low))
    assert bootstrap(scores, scores)["b3"] == (0, 0, 0)  # only pairing cancels the noise
    with pytest.raises(InputError, match="at least two"):
        bootstrap(score_clusterings(ours[:1]))


def test_the_command(tmp_path):
    keys = [annotated({0: 0, 1: 0, 2: 1}, name) for name in "ab"]
    responses = [keys[0], annotated({0: 0, 1: 1, 2: 1}, "b")]
    key, response = (
        str(saved(tmp_path, "".join(io.render(d, d.gold, "conll2012") for d in side), name))
        for name, side in (("key", keys), ("response", responses))
    )
    plain = CliRunner().invoke(cli, ["score", key, response, "--json"])
    assert json.loads(plain.stdout) == dict(score(keys, responses))
    assert list(json.loads(plain.stdout)) == ["muc", "b3", "ceafm", "ceafe", "blanc", "lea", "mentions", "conll"]
    assert "exact match, with singletons, 2 documents" in plain.stderr

    options = [
        "score",
        key,
        response,
        "--match",
        "head",
        "--no-singletons",
        "--per-document",
        "--bootstrap",
        "--against",
        key,
    ]
    table, figures = (
        CliRunner().invoke(cli, options).stdout,
        json.loads(CliRunner().invoke(cli, [*options, "--json"]).stdout),
    )
    assert table.startswith("head match, without singletons")
    assert "MUC         -50.00   [-100.00, +0.00]" in table
    assert figures["intervals"]["muc"] == {"value": 0.5, "low": 0, "high": 1}
    assert [(one["name"], one["muc"]["f1"]) for one in figures["documents"]] == [("a", 1), ("b", 0)]
