"""How often the default system is right: ``python -m bench.accuracy [shipped|litbank|genres]``.

``shipped`` scores the shipped model. The other two train new models: ten folds, or three sets of genres.
"""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np

import fastcoref
from bench.common import OUT, data_folder, report, table
from bench.recipes.gap import Snippet, read_snippets
from fastcoref import Document, Resolver, Result
from fastcoref._ext.text.words import PRONOUN
from fastcoref.core.clustering import NONE, Clustering, Mentions, int_array
from fastcoref.models.neural.training.tuning import judged_links, without_layers
from fastcoref.models.neural.training.vectors import empty_lexicon
from fastcoref.scoring.metrics import Scores, score_clusterings
from fastcoref.text.language import Language

Answers = list[tuple[Document, Clustering, Clustering]]  # document, key, response
KIND_OF_GROUP = ["other nouns", *["I, we, you"] * 3, *["he, she"] * 2, "it", "they", "this, that, here"]
KINDS = ["names", *dict.fromkeys(KIND_OF_GROUP)]


def answers(documents: Iterable[Document], responses: Iterable[Clustering]) -> Answers:
    return [(d, d.gold, response) for d, response in zip(documents, responses, strict=True) if d.gold is not None]


def from_tokens(resolver: Resolver, documents: Sequence[Document]) -> Answers:
    return answers(documents, (resolver.resolve(without_layers(document))._clustering for document in documents))


def on_gold_tokens(result: Result, gold: Document) -> Clustering:
    """Moves a result for the document's raw text onto its gold tokens, by character offsets."""
    ours, clustering = result.document.offsets, result._clustering
    assert ours is not None and gold.offsets is not None

    def token_at(characters: np.ndarray) -> np.ndarray:
        return int_array(np.searchsorted(gold.offsets[:, 0], characters, side="right") - 1)

    spans = clustering.mentions
    moved = Mentions(
        token_at(ours[spans.starts, 0]), token_at(ours[spans.ends - 1, 1] - 1) + 1, token_at(ours[spans.heads, 0])
    )
    return Clustering(moved, clustering.labels)


def gap_f1(resolver: Resolver, snippets: Sequence[Snippet]) -> float:
    """A name is chosen if the pronoun's cluster has a mention whose head lies in it."""
    hits = chosen = wanted = 0
    for snippet, result in zip(snippets, resolver.pipe(snippet.text for snippet in snippets), strict=True):
        cluster = next((c for c in result.clusters if any((m.start, m.end) == snippet.pronoun for m in c)), [])
        heads = [result.document.offsets[result._clustering.mentions.heads[m._index], 0] for m in cluster]
        for (start, end), answer in zip(snippet.names, snippet.answers, strict=True):
            is_chosen = any(start <= head < end for head in heads)
            hits, chosen, wanted = hits + (is_chosen and answer), chosen + is_chosen, wanted + answer
    return 2 * hits / (chosen + wanted)


def by_head(triples: Answers) -> Scores:
    return score_clusterings(triples, "head", singletons=False)


def genre(document: Document) -> str:
    return document.name.split("_")[1]


def kinds_of_linked(document: Document, response: Clustering) -> np.ndarray:
    """One of KINDS for each mention that has a link, by its head word and that word's gold tag."""
    assert document.upos is not None and response.antecedents is not None
    heads = response.mentions.heads[response.antecedents != NONE]
    groups = empty_lexicon(Language.read()).read(document).listed(PRONOUN)[heads]
    return np.where(np.array(document.upos)[heads] == "PROPN", "names", np.array(KIND_OF_GROUP)[groups])


def percent(value: float) -> str:
    return f"{100 * value:.1f}"


def score_row(name: str, triples: Answers) -> list[str]:
    scores = by_head(triples)
    interval = scores.intervals()["conll"]
    exact = score_clusterings(triples, "exact")
    parts = (scores.f1("muc"), scores.f1("b3"), scores.f1("ceafe"), exact["conll"], exact.f1("mentions"))
    return [
        name,
        f"{percent(scores['conll'])} ({percent(interval.low)} to {percent(interval.high)})",
        *map(percent, parts),
    ]


@click.group(invoke_without_command=True)
@click.pass_context
def main(context: click.Context) -> None:
    if context.invoked_subcommand is None:
        context.invoke(shipped)


@main.command()
@click.option("--model", default="default")
@click.option("--part", default="test", help="Of GUM.")
def shipped(model: str, part: str) -> None:
    """GUM in three settings and by genre, calibration, and GAP validation."""
    documents = list(fastcoref.read(data_folder() / "gum" / part))
    resolver, given = fastcoref.load(model), fastcoref.load(model, mentions="gold")
    settings = {
        "raw text": answers(documents, (on_gold_tokens(resolver.resolve(d.text or ""), d) for d in documents)),
        "gold tokens, sentences and speakers": from_tokens(resolver, documents),
        "gold mentions and syntax": answers(documents, (given.resolve(d)._clustering for d in documents)),
    }
    raw, tokenised, _ = settings.values()
    header = [f"GUM {part}, from", "CoNLL (95% interval)", "MUC", "B³", "CEAF-e", "CoNLL, exact", "Mentions, exact"]
    text = table(header, [score_row(*setting) for setting in settings.items()])

    genres = {
        name: by_head([t for t in raw if genre(t[0]) == name])["conll"] for name in sorted(set(map(genre, documents)))
    }
    text += "\n" + table(["Genre", "CoNLL from raw text"], [(name, percent(value)) for name, value in genres.items()])

    probabilities, right = map(
        np.concatenate, zip(*(judged_links(d, response) for d, _, response in tokenised), strict=True)
    )
    fifths = np.array_split(np.argsort(probabilities), 5)
    rows = [
        [name, *(percent(values[fifth].mean()) for fifth in fifths)]
        for name, values in (("stated", probabilities), ("right", right))
    ]
    text += "\n" + table(["Links, in fifths by probability", *"12345"], rows)

    kinds = np.concatenate([kinds_of_linked(document, response) for document, _, response in tokenised])
    rows = [[kind, f"{(kinds == kind).sum():,}", percent(right[kinds == kind].mean())] for kind in KINDS]
    text += "\n" + table(["Links from", "Made", "Right"], rows)

    snippets = read_snippets(data_folder() / "gap" / "gap-validation.tsv")
    groups = [snippets, *([s for s in snippets if s.is_feminine == feminine] for feminine in (False, True))]
    overall, masculine, feminine = (gap_f1(resolver, group) for group in groups)
    row = [*map(percent, (overall, masculine, feminine)), f"{feminine / masculine:.2f}"]
    text += "\n" + table(["GAP validation F1", "masculine", "feminine", "ratio"], [row])
    figures: dict[str, Any] = {name: by_head(triples)["conll"] for name, triples in settings.items()}
    report("accuracy", text, {**figures, "genres": genres, "gap": [overall, masculine, feminine]})


@main.command()
@click.option("--epochs", default=10)
@click.argument("folds", type=int, nargs=-1)
def litbank(epochs: int, folds: Sequence[int]) -> None:
    """Train and test on the published folds, all ten by default. A rerun uses the models kept in bench/out."""
    folder = data_folder() / "litbank"
    with (folder / "folds.tsv").open(encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t"))
    triples: Answers = []
    folds = folds or range(10)
    for fold in folds:
        train, dev, test = (
            [
                folder / "conll" / f"{row['document']}.conll"
                for row in rows
                if (row["fold"], row["part"]) == (str(fold), part)
            ]
            for part in ("train", "dev", "test")
        )
        resolver = trained(OUT / f"litbank-{fold}-{epochs}.model", fastcoref.read(train), fastcoref.read(dev), epochs)
        triples += from_tokens(resolver, list(fastcoref.read(test)))
    scores = score_clusterings(triples, "exact")
    metrics = ("conll", "muc", "b3", "ceafe", "mentions")
    row = [f"{len(folds)} folds, {epochs} epochs", *(percent(scores.f1(metric)) for metric in metrics)]
    report("litbank", table(["LitBank", "CoNLL", "MUC", "B³", "CEAF-e", "Mentions"], [row]), dict(scores))


@main.command()
@click.option("--epochs", default=6)
def genres(epochs: int) -> None:
    """Leave a third of GUM's genres out of training and tuning, in turn, and test on them."""
    train, dev, test = (list(fastcoref.read(data_folder() / "gum" / part)) for part in ("train", "dev", "test"))
    names = sorted(set(map(genre, test)))
    unseen: Answers = []
    seen: list[Answers] = [[], []]
    for turn in range(3):
        kept = ([d for d in part if genre(d) not in names[turn::3]] for part in (train, dev))
        resolver = trained(OUT / f"genres-{turn}-{epochs}.model", *kept, epochs)
        # Two of the three models have seen each genre, and have had as much training as the one that has not.
        for offset, collected in enumerate([unseen, *seen]):
            collected += from_tokens(resolver, [d for d in test if genre(d) in names[(turn + offset) % 3 :: 3]])
    figures = {
        "genre seen in training": by_head(seen[0] + seen[1])["conll"],
        "genre left out": by_head(unseen)["conll"],
    }
    report(
        "genres", table(["GUM test, from gold tokens", "CoNLL"], [(k, percent(v)) for k, v in figures.items()]), figures
    )


def trained(path: Path, train: Iterable[Document], dev: Iterable[Document], epochs: int) -> Resolver:
    if not path.exists():
        OUT.mkdir(exist_ok=True)
        fastcoref.train("default", list(train), list(dev), epochs=epochs, progress=True).save(path)
    return fastcoref.load(path)


if __name__ == "__main__":
    main()
