"""The parts of the experiment commands that decide what a reader is told."""

import json

import pytest

from bench import common
from bench.papers import rahman_ng, venkateshan
from bench.papers.reports import Claim, judge
from fastcoref.io import render
from fastcoref.scoring.metrics import score_clusterings
from tests.models.classic.support import annotated, story


def test_the_thesis_command_takes_a_semeval_folder(tmp_path, monkeypatch):
    for name, seeds in {"training": range(10), "devel": range(10, 13), "test": range(13, 16)}.items():
        text = "".join(render(document, document.gold, "semeval") for document in map(story, seeds))
        (tmp_path / f"en.{name}.txt").write_text(text, encoding="utf-8")
    for module in common, venkateshan:
        monkeypatch.setattr(module, "OUT", tmp_path / "out")
    venkateshan.main([str(tmp_path), "--all-triangles", "1", "8"])
    figures = json.loads((tmp_path / "out/thesis.json").read_text(encoding="utf-8"))
    assert figures["ilp, tuned"]["conll"] > 0.75
    assert figures["solve times"]["ilp"]["all triangles, HiGHS"]["subset"]["constraints"] == 8 * 7 * 6 // 2
    assert "10 train, 3 dev, 3 test" in (tmp_path / "out/thesis.md").read_text(encoding="utf-8")
    assert len(list((tmp_path / "out").glob("*.png"))) == 3
    with pytest.raises(SystemExit, match="nothing named train"):
        venkateshan.main([str(tmp_path / "out")])


def test_verdicts_follow_the_intervals():
    documents = [story(seed) for seed in range(6)]
    right = score_clusterings((d, d.gold, d.gold) for d in documents)
    wrong = score_clusterings((d, d.gold, d.gold.without_singletons()) for d in documents)
    claims = [
        Claim("holds", right, wrong, ["b3"]),
        Claim("holds in part", right, wrong, ["b3", "muc"]),  # MUC ignores singletons
        Claim("reversed", wrong, right, ["b3"]),
        Claim("no clear difference", right, right, ["b3"]),
    ]
    assert [row["verdict"] for row in judge(claims, ["b3", "muc"])[1].values()] == [claim.text for claim in claims]


def test_the_talk_drops_only_singletons_that_the_key_lacks():
    key = annotated([(0, 1), (1, 2)], [0, 1]).gold
    response = annotated([(0, 1), (1, 2), (2, 3), (3, 4)], [0, 1, 1, 2]).gold
    assert rahman_ng.without_unmatched_singletons(response, key).mentions.starts.tolist() == [0, 1, 2]
