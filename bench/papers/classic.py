"""Accuracy, speed and training cost of the published systems on GUM: ``python -m bench.papers.classic [SYSTEM...]``.

Each is trained as ``fastcoref train`` does it, tuning included, and then run once on the test set with gold mentions
and syntax. Both happen in fresh processes on one core, so no cache is warm.
"""

import argparse
import multiprocessing
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

import fastcoref
from bench.common import best_time, data_folder, peak_megabytes, report, table
from bench.papers.reports import percent
from fastcoref._ext.classic.arcs import Candidate, Choice
from fastcoref.models.classic.features import FEATURE_SETS
from fastcoref.models.classic.systems import PUBLISHED, design_of
from fastcoref.models.classic.training.published import examples, fit

T = TypeVar("T")

VARIANTS: dict[str, tuple[str, dict[str, Any]]] = {name: (name, {}) for name in PUBLISHED} | {
    "mention-ranking, pipeline": ("mention-ranking", {"anaphoricity": "pipeline"}),
    "cluster-ranking, pipeline": ("cluster-ranking", {"anaphoricity": "pipeline"}),
    "best-first, full features": ("best-first", {"features": "full"}),
    "cluster-ranking, full features": ("cluster-ranking", {"features": "full"}),
}


def in_fresh_process(work: Callable[..., T], *arguments: object) -> T:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def train(variant: str, gum: Path, path: Path) -> dict[str, float]:
    system, settings = VARIANTS[variant]
    start = time.perf_counter()
    with threadpool_limits(1):
        fastcoref.train(system, gum / "train", gum / "dev", **settings).save(path)
    return {"train_seconds": time.perf_counter() - start, "train_bytes": peak_megabytes() * 2**20}


def resolve(gum: Path, path: Path) -> dict[str, float]:
    resolver, documents = fastcoref.load(path, mentions="gold"), list(fastcoref.read(gum / "test"))
    start = time.perf_counter()
    results = list(resolver.pipe(documents))
    seconds = time.perf_counter() - start
    return {
        "conll": fastcoref.score(documents, results)["conll"],
        "conll_without_singletons": fastcoref.score(documents, results, singletons=False)["conll"],
        "mentions_per_second": sum(len(document.gold.labels) for document in documents if document.gold) / seconds,
    }


def pairs_per_second(gum: Path, features: str) -> float:
    """Features and scores of every pair of the test set, as best-first computes them from the mentions' rows."""
    model = fit("best-first", design_of("best-first", features, None, None), examples(fastcoref.read(gum / "dev")))
    tables = [example.table for example in examples(fastcoref.read(gum / "test"))]

    def work() -> None:
        for mentions in tables:
            model.features.arcs(mentions).link(
                model.weights, Candidate.MENTIONS, Choice.BEST, np.zeros(len(mentions.rows))
            )

    return sum(len(t.rows) * (len(t.rows) - 1) // 2 for t in tables) / best_time(work, 5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="*", metavar="SYSTEM", help=f"default: all of {'; '.join(VARIANTS)}")
    variants = parser.parse_args().systems or list(VARIANTS)
    if unknown := set(variants) - set(VARIANTS):
        parser.error(f"no such system: {unknown.pop()}")
    gum = data_folder() / "gum"
    figures = {}
    with tempfile.TemporaryDirectory() as folder:
        for variant in variants:
            path = Path(folder, "model")
            figures[variant] = in_fresh_process(train, variant, gum, path) | in_fresh_process(resolve, gum, path)
    speeds = {features: pairs_per_second(gum, features) for features in FEATURE_SETS}
    rows = [
        [
            variant,
            percent(row["conll"]),
            percent(row["conll_without_singletons"]),
            f"{row['mentions_per_second']:,.0f}",
            f"{row['train_seconds']:.0f}",
            f"{row['train_bytes'] / 1e9:.2f}",
        ]
        for variant, row in figures.items()
    ]
    markdown = "\n".join(
        [
            "GUM test, gold mentions and syntax, one core. Mentions a second count all that follows reading the file, "
            "with any first import of a solver.\n",
            table(["System", "CoNLL", "Without singletons", "Mentions/s", "Training, s", "Training, GB"], rows),
            table(["Features", "Million pairs/s"], [[name, f"{speed / 1e6:.0f}"] for name, speed in speeds.items()]),
        ]
    )
    report("classic", markdown, {"systems": figures, "pairs_per_second": speeds})


if __name__ == "__main__":
    main()
