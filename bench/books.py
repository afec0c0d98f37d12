"""Who is who and who says what in whole novels: ``python -m bench.books [accuracy|speed] [--model NAME]``."""

import json
import re
import sys
import time
from collections import Counter, defaultdict
from gzip import decompress
from typing import Any

import click
import numpy as np

import fastcoref
from bench.common import data_folder, in_new_process, peak_megabytes, report, table, time_ratio
from fastcoref import Cluster, Result

_KINDS = ("Explicit", "Anaphoric", "Implicit")
_BINS = (0.0, 0.4, 0.6, 0.8, 0.95, 1.0)
_NOVEL = "766_david_copperfield.txt"


def named_places(novel: dict[str, Any]) -> dict[int, str]:
    """By the last character of each whole name that only one character bears: that character."""
    bearers = defaultdict(set)
    for character in novel["characters"]:
        for alias in character["aliases"]:
            if alias[:1].isupper() and alias.split()[0] not in ("The", "A", "An", "Narr"):
                bearers[alias].add(character["name"])
    aliases = "|".join(re.escape(alias).replace(r"\ ", r"\s+") for alias in sorted(bearers, key=len, reverse=True))
    places = {}
    for found in re.finditer(rf"(\b[A-Z]\w+\.?\s)??\b({aliases})\b(?=(\s[A-Z]\w)?)", novel["text"]):
        if not found[1] and not found[3] and len(who := bearers[" ".join(found[2].split())]) == 1:
            places[found.end() - 1] = min(who)
    return places


def clusters_at(result: Result, places: list[int]) -> list[Cluster | None]:
    """That of the shortest mention around each place."""
    clusters = [*result._table.clusters(True), None]
    innermost = np.full(len(result.text), -1)
    spans = [(mention.start, mention.end, row) for row, cluster in enumerate(clusters) for mention in cluster or ()]
    for start, end, row in sorted(spans, key=lambda span: span[0] - span[1]):
        innermost[start:end] = row
    return [clusters[row] for row in innermost[places].tolist()]


def judge(result: Result, novel: dict[str, Any]) -> tuple[float, list[tuple[str, bool, float]]]:
    """B³ over the names; and for each quotation its kind, whether it got its speaker, and with what probability.

    A cluster stands for the character whom most of its names belong to. The probability is NaN where it has none.
    """
    places = named_places(novel)
    found = [
        cluster[0] if cluster else place
        for place, cluster in zip(places, clusters_at(result, list(places)), strict=True)
    ]
    shared, sizes, counts = Counter(zip(found, places.values(), strict=True)), Counter(found), Counter(places.values())
    precision = sum(count**2 / sizes[first] for (first, _), count in shared.items()) / len(places)
    recall = sum(count**2 / counts[name] for (_, name), count in shared.items()) / len(places)
    meant = {first: name for (first, name), _ in reversed(shared.most_common())}
    starts, rows = np.array([quotation.start for quotation in result.quotations]), []
    for quote in novel["quotes"]:
        middle = sum(quote["spans"][0]) // 2
        quotation = result.quotations[np.searchsorted(starts, middle, "right") - 1]
        name = (
            meant.get(quotation.speaker[0]) if quotation.speaker and quotation.start <= middle < quotation.end else None
        )
        rows.append((quote["kind"], name == quote["speaker"], quotation.probability if name else np.nan))
    return 200 * precision * recall / (precision + recall), rows


def accuracy(model: str) -> None:
    novels = list(map(json.loads, decompress((data_folder() / "books" / "dev.jsonl.gz").read_bytes()).splitlines()))
    resolver = fastcoref.load(model)
    names, each = zip(*(judge(resolver.resolve(novel["text"]), novel) for novel in novels), strict=True)
    kinds, right, probabilities = map(np.array, zip(*(row for rows in each for row in rows), strict=True))
    shares = [right.mean(), *(right[kinds == kind].mean() for kind in _KINDS)]
    lines = [[f"`{model}`", f"{np.mean(names):.1f}", *(f"{100 * share:.1f}" for share in shares)]]
    bins = np.digitize(probabilities, _BINS[1:-1]) + 99 * np.isnan(probabilities)
    calibration = [
        [
            f"{_BINS[row]} to {_BINS[row + 1]}",
            (bins == row).sum(),
            *(f"{values[bins == row].mean():.2f}" for values in (probabilities, right)),
        ]
        for row in range(len(_BINS) - 1)
    ]
    markdown = table(["Model", "Names, B³", "Speakers, %", *_KINDS], lines)
    report("books", markdown + "\n" + table(["Probability", "Quotations", "Mean", "Right"], calibration), lines)


def speed(model: str) -> None:
    resolver, text = fastcoref.load(model), (data_folder() / "novels" / _NOVEL).read_text(encoding="utf-8")
    figures = {
        "The novel with its cast, against its clusters alone": time_ratio(
            lambda: resolver.resolve(text).characters, lambda: resolver.resolve(text).clusters, 3, time.process_time
        ),
        "The novel with its cast, MB": in_new_process("bench.books", "memory", "--model", model),
    }
    report("books-speed", table(["Measure", ""], [(name, f"{value:.2f}") for name, value in figures.items()]), figures)


@click.command()
@click.argument("part", type=click.Choice(["accuracy", "speed", "memory"]), default="accuracy")
@click.option("--model", default="default")
def main(part: str, model: str) -> None:
    if part == "memory":
        text = (data_folder() / "novels" / _NOVEL).read_text(encoding="utf-8")
        assert fastcoref.load(model).resolve(text).characters
        json.dump(peak_megabytes(), sys.stdout)
    else:
        {"accuracy": accuracy, "speed": speed}[part](model)


if __name__ == "__main__":
    main()
