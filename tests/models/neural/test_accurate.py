"""The shipped transformer. Its encoder is downloaded, so these run only where the corpora are given, as in CI."""

import json
import pickle

import pytest

import fastcoref

pytestmark = pytest.mark.usefixtures("data")
TEXT = "Shares in Honda rose after the carmaker lifted its forecast. Ida Berg is an analyst. She was surprised."


def clusters(result):
    return [[mention.text for mention in cluster] for cluster in result.clusters]


def test_it_knows_what_kind_of_thing_a_name_is_in_both_schemes():
    firm = ["Honda", "the carmaker", "its"]
    assert clusters(fastcoref.load("accurate").resolve(TEXT)) == [firm, ["Ida Berg", "an analyst", "She"]]
    assert clusters(fastcoref.load("accurate", scheme="ontonotes").resolve(TEXT)) == [firm, ["Ida Berg", "She"]]


def test_it_pickles_by_name_and_serves_a_batch_run(tmp_path):
    resolver = fastcoref.load("accurate")
    assert b"accurate-3" in pickle.dumps(resolver) and len(pickle.dumps(resolver)) < 1000
    (tmp_path / "in.jsonl").write_text(json.dumps({"text": TEXT}))
    assert fastcoref.run_batch(tmp_path / "in.jsonl", tmp_path / "out", resolver, workers=1).failed == 0
    (record,) = (json.loads(path.read_text()) for path in (tmp_path / "out").glob("*.jsonl"))
    written = [[TEXT[start:end] for start, end in cluster] for cluster in record["clusters"]]
    assert written == clusters(resolver.resolve(TEXT))


def test_it_serves_the_spacy_component():
    nlp = pytest.importorskip("spacy").blank("en")
    nlp.add_pipe("fastcoref", config={"model": "accurate"})
    assert "lifted Honda's forecast" in nlp(TEXT)._.resolved_text
