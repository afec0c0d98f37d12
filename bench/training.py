"""What training on one's own corpus buys: ``python -m bench.training domain|dutch``.

The models are kept in bench/out, and a rerun uses them.
"""

import csv
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np

import fastcoref
from bench.accuracy import Answers, answers, by_head, from_tokens, percent
from bench.common import OUT, data_folder, report, table
from fastcoref import Document
from fastcoref.core.clustering import Clustering, int_array
from fastcoref.scoring.metrics import score_clusterings

DUTCH_LISTS = Path(__file__).parent.parent / "examples" / "dutch.json"
THESIS = ("closest-first", "best-first", "threshold", "affinity", "ilp", "c-log")


def trained(name: str, system: str, *corpora: Sequence[Document], **settings: Any) -> Path:
    path = OUT / f"{name}.model"
    if not path.exists():
        OUT.mkdir(exist_ok=True)
        start = time.process_time()
        fastcoref.train(system, *corpora, progress=True, **settings).save(path)
        print(f"{name}: {time.process_time() - start:.0f} s of processor time")
    return path


def exact(triples: Answers) -> str:
    return percent(score_clusterings(triples, "exact")["conll"])


@click.group()
def main() -> None:
    pass


@main.command()
@click.option("--start", help="A model that has not seen LitBank. Default: one that is trained here, on GUM alone.")
def domain(start: str | None) -> None:
    """LitBank's first fold, with ever more of its training documents."""
    folder = data_folder() / "litbank"
    with (folder / "folds.tsv").open(encoding="utf-8") as lines:
        rows = [row for row in csv.DictReader(lines, delimiter="\t") if row["fold"] == "0"]
    train, test = (
        list(fastcoref.read([folder / "conll" / f"{row['document']}.conll" for row in rows if row["part"] == part]))
        for part in ("train", "test")
    )
    gum = (list(fastcoref.read(data_folder() / "gum" / part)) for part in ("train", "dev"))
    first = start or trained("gum-alone", "default", *gum)

    def score(model: str | Path) -> str:
        return exact(from_tokens(fastcoref.load(model), test))

    figures = [[0, score(first), ""]]
    for count in (5, 20, 80):
        further = trained(f"domain-further-{count}", "default", train[:count], start=first)
        figures.append([count, score(further), score(trained(f"domain-afresh-{count}", "default", train[:count]))])
    report("domain", table(["Documents", "With `--start`", "From nothing"], figures), figures)


def equal_strings(document: Document) -> Clustering:
    """The gold mentions, each linked to all that have its words."""
    assert document.gold is not None
    mentions = document.gold.mentions
    spans = zip(mentions.starts.tolist(), mentions.ends.tolist(), strict=True)
    texts = [" ".join(document.words[start:end]).lower() for start, end in spans]
    return Clustering(mentions, int_array(np.unique(texts, return_inverse=True)[1]))


@main.command()
@click.option("--encoder", help="Also train accurate, on this multilingual encoder.")
@click.option("--epochs", type=int, help="For accurate.")
def dutch(encoder: str | None, epochs: int | None) -> None:
    """Train on five of OpenBoek's passages, and score the sixth, on which nothing is tuned."""
    train, test = (list(fastcoref.read(data_folder() / "dutch" / part)) for part in ("train", "dev"))
    neural = {
        "`default`, no word lists": trained("dutch-no-lists", "default", train),
        "`default`, with `dutch.json`": trained("dutch-default", "default", train, language=DUTCH_LISTS),
    }
    if encoder:
        neural["`accurate`"] = trained("dutch-accurate", "accurate", train, encoder=encoder, epochs=epochs)
    models = {f"`{system}`": trained(f"dutch-{system}", system, train) for system in THESIS} | neural

    def both(triples: Answers) -> list[str]:
        return [percent(by_head(triples)["conll"]), exact(triples)]

    rows = [["Linking equal strings", *both(answers(test, map(equal_strings, test))), "", ""]]
    for name, path in models.items():
        given = answers(test, (result._clustering for result in fastcoref.load(path, mentions="gold").pipe(test)))
        detected = both(from_tokens(fastcoref.load(path), test)) if name in neural else ["", ""]
        rows.append([name, *both(given), *detected])
    header = ["System", "Gold mentions", "with singletons, exact", "Detected mentions", "with singletons, exact"]
    report("dutch", table(header, rows), rows)


if __name__ == "__main__":
    main()
