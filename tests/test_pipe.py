"""Short texts go through the model together, and nothing but the speed shows it."""

import json
import random
from itertools import pairwise

import pytest

import fastcoref
from fastcoref.models.neural import model
from tests.paths import ROOT

STORY = (ROOT / "examples" / "story.txt").read_text(encoding="utf-8")
TEXTS = [*STORY.split(". "), "", STORY * 8, " ", "word " * 200, STORY, "Ann: I left.\nBob: I saw you.\nAnn: I know."]


def described(result):
    return result.to_dict(), result.resolved_text()


@pytest.mark.parametrize("batch_size", [None, 2, 1000])
def test_together_gives_what_alone_does(batch_size):
    resolver = fastcoref.load(singletons=True)
    items = [*TEXTS, fastcoref.Document.from_tokens([["Peter", "left", "."], ["He", "ran", "."]])]
    alone = [described(resolver.resolve(item)) for item in items]
    assert list(map(described, resolver.pipe(items, batch_size=batch_size))) == alone
    pairs = resolver.pipe(zip(items, range(99), strict=False), as_tuples=True, batch_size=batch_size)
    assert [(number, described(result)) for result, number in pairs] == list(enumerate(alone))


def test_no_text_changes_its_neighbour(data):
    """Cut at random words, the pieces begin and end in the middle of names and phrases."""
    words = (data / "novels" / "766_david_copperfield.txt").read_text(encoding="utf-8").split()[20_000:32_000]
    cuts = sorted(random.Random(0).sample(range(len(words)), 900))
    texts = [" ".join(words[start:end]) for start, end in pairwise(cuts)]
    texts += ["Ask Mr", "Mr. and Miss Murdstone had gone out"]
    resolver = fastcoref.load(singletons=True)
    assert [each.to_dict() for each in resolver.pipe(texts)] == [resolver.resolve(text).to_dict() for text in texts]


@pytest.mark.parametrize(("batch_size", "taken"), [(None, 1), (3, 3)])
def test_a_stream_is_read_ahead_only_on_request(batch_size, taken):
    stream = iter(["Ann left."] * 10)
    next(fastcoref.load().pipe(stream, batch_size=batch_size))
    assert len(list(stream)) == 10 - taken


def test_the_results_before_a_bad_item_come_first():
    results = fastcoref.load().pipe(["Ann left.", "Bob ran.", None, "Cy sang."])
    assert [next(results).text, next(results).text] == ["Ann left.", "Bob ran."]
    with pytest.raises(fastcoref.InputError, match="position 2"):
        next(results)


@pytest.mark.parametrize("batch_size", [0, 1.5, "2"])
def test_bad_batch_sizes(batch_size):
    with pytest.raises(fastcoref.UsageError, match="batch_size"):
        fastcoref.load().pipe([], batch_size=batch_size)


@pytest.mark.parametrize("bad", [[], [{"text": "Ann left.", "must_link": [[[0, 2], [4, 8]]]}]])
def test_a_batch_run_of_short_records_gives_what_alone_does(tmp_path, bad):
    records = [{"text": text} for text in TEXTS]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, records[:2] + bad + records[2:])))
    assert fastcoref.run_batch(tmp_path / "in.jsonl", tmp_path / "out", workers=1).failed == len(bad)
    lines = [line for part in sorted((tmp_path / "out").glob("part-*")) for line in part.read_bytes().splitlines()]
    alone = [[[[m.start, m.end] for m in cluster] for cluster in fastcoref.resolve(text).clusters] for text in TEXTS]
    assert [json.loads(line)["clusters"] for line in lines] == alone


def test_kept_grounds_explain_as_a_second_pass_does(monkeypatch):
    def explanations(result):
        return [str(result.explain(cluster[0], cluster[-1])) for cluster in result.clusters]

    by_second_pass = explanations(fastcoref.resolve(STORY))
    monkeypatch.setattr(model, "_QUICK_TO_REPEAT", 0)
    result = fastcoref.resolve(STORY)
    monkeypatch.delattr(model.NeuralModel, "prepare")
    assert explanations(result) == by_second_pass and "(+" in "".join(by_second_pass)
