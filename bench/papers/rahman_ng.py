"""The table of Rahman and Ng (2009), on GUM and on one LitBank fold: ``python -m bench.papers.rahman_ng``.

Each model learns from gold mentions, has its link threshold tuned for CoNLL F1 on dev, and is then run on the gold
and on the detected mentions of the test set. As in the paper, a detected mention that is not in the key and that a
system leaves alone is dropped before scoring.
"""

import argparse
import csv
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import fastcoref
from bench.common import OUT, data_folder, report, table
from bench.papers.reports import Claim, evaluate, judge, percent, score_cells, score_header
from fastcoref.core.clustering import Clustering
from fastcoref.core.document import Document
from fastcoref.models.base import Options
from fastcoref.models.classic.model import mention_table, tagger_of
from fastcoref.models.classic.systems import design_of
from fastcoref.models.classic.training.published import examples, fit
from fastcoref.models.classic.training.tuning import tune
from fastcoref.models.neural.tagger import Tagger
from fastcoref.scoring.metrics import Scores, score_clusterings

METRICS = ("muc", "ceafm", "b3")
PARTS = ("train", "dev", "test")
Corpus = dict[str, list[Document]]

# system and anaphoricity -> CEAF (R, P, F1) and B3 (R, P, F1) on ACE 2005 with system mentions, from the slides
ROWS = {
    ("mention-pair", None): "56.1 51.0 53.4 57.9 50.8 54.1",
    ("entity-mention", None): "56.3 50.2 53.1 57.8 51.2 54.3",
    ("mention-ranking", "pipeline"): "51.6 56.7 54.1 61.8 52.3 56.6",
    ("mention-ranking", "joint"): "53.0 58.5 55.6 65.5 50.4 56.9",
    ("cluster-ranking", "pipeline"): "54.1 59.3 56.6 63.7 55.3 59.2",
    ("cluster-ranking", "joint"): "56.7 62.6 59.5 70.5 54.4 61.4",
}
CLAIMS = (
    ("Ranking beats classifying", "mention-ranking, pipeline", "mention-pair"),
    ("Ranking beats classifying", "mention-ranking, joint", "mention-pair"),
    ("Ranking beats classifying", "cluster-ranking, joint", "entity-mention"),
    ("Joint beats pipeline", "mention-ranking, joint", "mention-ranking, pipeline"),
    ("Joint beats pipeline", "cluster-ranking, joint", "cluster-ranking, pipeline"),
    ("Clusters beat mentions", "entity-mention", "mention-pair"),
    ("Clusters beat mentions", "cluster-ranking, pipeline", "mention-ranking, pipeline"),
    ("Clusters beat mentions", "cluster-ranking, joint", "mention-ranking, joint"),
)


def name_of(system: str, anaphoricity: str | None) -> str:
    return system if anaphoricity is None else f"{system}, {anaphoricity}"


def without_unmatched_singletons(response: Clustering, key: Clustering) -> Clustering:
    def spans(clustering: Clustering) -> np.ndarray:
        return clustering.mentions.starts.astype(np.int64) << 32 | clustering.mentions.ends

    linked = np.bincount(response.labels)[response.labels] > 1
    return response.take(np.flatnonzero(linked | np.isin(spans(response), spans(key))))


def run(title: str, corpus: Corpus, detector: Tagger) -> tuple[str, dict[str, Any]]:
    train, dev, test = (examples(corpus[part], detector) for part in PARTS)
    detected = [mention_table(example.document, None, detector) for example in test]
    scores: dict[str, dict[str, Scores]] = {"gold": {}, "system": {}}
    untuned: dict[str, dict[str, float]] = {"gold": {}, "system": {}}
    for system, anaphoricity in ROWS:
        name, design = name_of(system, anaphoricity), design_of(system, None, anaphoricity, None)
        tuned = tune(fit(system, design, train), dev, "conll", design.decoder)
        for model in replace(tuned, thresholds={}), tuned:
            scores["gold"][name] = evaluate(model, test)
            scores["system"][name] = score_clusterings(
                (e.document, e.gold, without_unmatched_singletons(model.decode(mentions, Options()), e.gold))
                for e, mentions in zip(test, detected, strict=True)
            )
            for setting, by_name in scores.items():
                untuned[setting].setdefault(name, by_name[name]["conll"])

    sections, figures = [], {}
    for setting, by_name in scores.items():
        rows = [
            [name, *score_cells(row, METRICS), percent(row["conll"]), percent(untuned[setting][name])]
            for name, row in by_name.items()
        ]
        claims = (Claim(f"{text}: {a} − {b}", by_name[a], by_name[b], METRICS) for text, a, b in CLAIMS)
        verdicts, claim_figures = judge(claims, METRICS)
        header = ["Model", *score_header(METRICS), "CoNLL", "CoNLL untuned"]
        sections.append(f"### {title}, {setting} mentions\n\n{table(header, rows)}\n{verdicts}")
        figures[setting] = {
            "scores": {name: dict(row) for name, row in by_name.items()},
            "untuned_conll": untuned[setting],
            "claims": claim_figures,
        }
    return "\n".join(sections), figures


def litbank_fold(fold: int) -> Corpus:
    folder = data_folder() / "litbank"
    with (folder / "folds.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if int(row["fold"]) == fold]
    paths = {part: [folder / "conll" / f"{r['document']}.conll" for r in rows if r["part"] == part] for part in PARTS}
    return {part: list(fastcoref.read(paths[part])) for part in PARTS}


def detector_for(corpus: Corpus, given: str | None, name: str) -> Tagger:
    """The given model's, or that of a new one. The shipped model has seen all of LitBank, so it will not do."""
    if given is None:
        OUT.mkdir(exist_ok=True)
        given = str(OUT / f"{name}.model")
        fastcoref.train("default", corpus["train"], corpus["dev"], progress=True).save(given)
    return tagger_of(given)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("gum", "litbank"))
    parser.add_argument("--fold", type=int, default=0, choices=range(10))
    parser.add_argument("--litbank-detector", metavar="MODEL", help="from `train default` on that fold; else trained")
    parser.add_argument(
        "--corpus",
        nargs=3,
        type=Path,
        metavar=("TRAIN", "DEV", "TEST"),
        help="another corpus instead, such as ACE 2005",
    )
    parser.add_argument("--detector", metavar="MODEL", help="for --corpus: from `train default` on it; else trained")
    args = parser.parse_args(arguments)
    if args.litbank_detector == "default":
        parser.error("the shipped model has seen LitBank's test documents")

    runs = {}
    if args.corpus:
        corpus = {part: list(fastcoref.read(path)) for part, path in zip(PARTS, args.corpus, strict=True)}
        runs["corpus"] = run("The given corpus", corpus, detector_for(corpus, args.detector, "corpus"))
    else:
        if args.only != "litbank":
            corpus = {part: list(fastcoref.read(data_folder() / "gum" / part)) for part in PARTS}
            runs["gum"] = run("GUM", corpus, tagger_of("default"))
        if args.only != "gum":
            corpus = litbank_fold(args.fold)
            detector = detector_for(corpus, args.litbank_detector, f"litbank{args.fold}")
            runs["litbank"] = run(f"LitBank fold {args.fold}", corpus, detector)
    published = table(["Model", *score_header(METRICS[1:])], [[name_of(*row), *c.split()] for row, c in ROWS.items()])
    markdown = "\n".join(
        [f"### ACE 2005, system mentions, as published\n\n{published}", *(r[0] for r in runs.values())]
    )
    report("talk", markdown, {name: figures for name, (_, figures) in runs.items()})


if __name__ == "__main__":
    try:
        main()
    except fastcoref.FastcorefError as error:
        raise SystemExit(str(error)) from error
