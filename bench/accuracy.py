"""How often the shipped models are right, side by side: ``python -m bench.accuracy [--part dev] [MODEL...]``."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path

import click
import numpy as np

import fastcoref
from bench.common import data_folder, report, table
from bench.recipes.calibration import judged_pairs
from bench.recipes.corpora import ontogum
from bench.recipes.gap import Snippet, read_snippets
from fastcoref import Document, Resolver, Result
from fastcoref._ext.text.words import PRONOUN
from fastcoref.core.clustering import NONE, Clustering, Mentions, int_array
from fastcoref.io import with_marked_mentions
from fastcoref.models.neural.training.tuning import judged_links, without_layers
from fastcoref.models.neural.training.vectors import empty_lexicon
from fastcoref.scoring.metrics import Scores, score_clusterings
from fastcoref.text.heads import fill_heads
from fastcoref.text.language import Language

Answers = list[tuple[Document, Clustering, Clustering]]  # document, key, response
KIND_OF_GROUP = ["other nouns", *["I, we, you"] * 3, *["he, she"] * 2, "it", "they", "this, that, here"]
KINDS = ["names", *dict.fromkeys(KIND_OF_GROUP)]
_MARKED = {  # corpora in schemes of their own, which are scored on the phrases that they mark
    "News: TNE dev": "tne/dev.jsonl.gz",
    "Science: CRAFT dev": "craft/dev.jsonl.gz",
    "Long articles: WikiCoref": "wikipedia/coref-dev.jsonl.gz",
    'Singular "they" and other pronouns: GICoref dev': "gender/gicoref-dev.jsonl.gz",
}
_BINS = (0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 1)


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


def gap_counts(resolver: Resolver, snippets: Iterable[Snippet]) -> np.ndarray:
    """Twice the right choices, and the choices plus the answers: F1 is their ratio.

    A name is chosen if the pronoun's cluster has a mention whose head lies in it.
    """
    counts = np.zeros(2)
    for snippet in snippets:
        result = resolver.resolve(snippet.text)
        cluster = next((c for c in result.clusters if any((m.start, m.end) == snippet.pronoun for m in c)), [])
        heads = [result.document.offsets[result._clustering.mentions.heads[m._index], 0] for m in cluster]
        for (start, end), answer in zip(snippet.names, snippet.answers, strict=True):
            is_chosen = any(start <= head < end for head in heads)
            counts += (2 * (is_chosen and answer), is_chosen + answer)
    return counts


def on_marked_phrases(result: Result, key: Document) -> Clustering:
    """The key's mentions, each in the entity of the smallest detected mention around its head."""
    assert key.gold is not None
    response, marked = on_gold_tokens(result, key), key.gold.mentions
    entities = -1 - np.arange(len(key.words))
    for mention in np.argsort(response.mentions.starts - response.mentions.ends, kind="stable"):
        entities[response.mentions.starts[mention] : response.mentions.ends[mention]] = mention
    around, labels = (
        entities[fill_heads(key, marked.starts, marked.ends, marked.heads)],
        len(response.labels) + np.arange(len(marked)),
    )
    _, firsts = np.unique(around, return_index=True)  # a detected mention stands for one phrase only
    firsts = firsts[around[firsts] >= 0]
    labels[firsts] = response.labels[around[firsts]]
    return Clustering(marked, int_array(np.unique(labels, return_inverse=True)[1]))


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


def on_gum(model: str, documents: Sequence[Document]) -> dict[str, dict[str, str]]:
    """By the title of a table: the model's column."""
    resolver, given = fastcoref.load(model), fastcoref.load(model, mentions="gold")
    raw = answers(documents, (on_gold_tokens(resolver.resolve(d.text or ""), d) for d in documents))
    tokenised, scores = from_tokens(resolver, documents), by_head(raw)
    interval, exact = scores.intervals()["conll"], score_clusterings(raw, "exact")
    gold = answers(documents, (given.resolve(document)._clustering for document in documents))
    overall = {
        "From raw text": percent(scores["conll"]),
        "Its 95% interval": f"{percent(interval.low)} to {percent(interval.high)}",
        "Its MUC, B³ and CEAF-e": ", ".join(percent(scores.f1(metric)) for metric in ("muc", "b3", "ceafe")),
        "With exact match and singletons": percent(exact["conll"]),
        "F1 of the mentions, exact": percent(exact.f1("mentions")),
        "From gold tokens, sentences and speakers": percent(by_head(tokenised)["conll"]),
        "From gold mentions and syntax": percent(by_head(gold)["conll"]),
    }
    names = sorted(set(map(genre, documents)))
    genres = {name: percent(by_head([t for t in raw if genre(t[0]) == name])["conll"]) for name in names}
    judged = (judged_links(document, response) for document, _, response in tokenised)
    stated, right = map(np.concatenate, zip(*judged, strict=True))
    fifths = {
        str(number): f"{percent(stated[fifth].mean())}, {percent(right[fifth].mean())}"
        for number, fifth in enumerate(np.array_split(np.argsort(stated), 5), 1)
    }
    kinds = np.concatenate([kinds_of_linked(document, response) for document, _, response in tokenised])
    links = {kind: f"{percent(right[kinds == kind].mean())} of {(kinds == kind).sum():,}" for kind in KINDS}
    tables = {"GUM": overall, "Genre": genres, "Fifth of the links: stated, right": fifths, "Links from": links}
    return tables | {"`Result.probability`: stated, right": of_pairs(resolver, documents)}


def of_pairs(resolver: Resolver, documents: Sequence[Document]) -> dict[str, str]:
    judged = [(pairs.probability(one, other), right) for pairs, one, other, right in judged_pairs(resolver, documents)]
    stated, right = np.array(judged).T
    return {
        f"{low:g} to {high:g}": f"{percent(stated[rows].mean())}, {percent(right[rows].mean())} of {rows.sum():,}"
        for low, high in pairwise(_BINS)
        for rows in [(stated > low) & (stated <= high)]
    }


def linked(resolver: Resolver, path: Path) -> float:
    keys = list(map(with_marked_mentions, fastcoref.read(path)))
    found = answers(keys, (on_marked_phrases(resolver.resolve(key.text or ""), key) for key in keys))
    return score_clusterings(found, "exact", singletons=False)["conll"]


def stereotypes(model: str, path: Path) -> str:
    """Each sentence has a job and its pronoun in brackets, as "⟦1 the clerk⟧"."""
    resolver, right = fastcoref.load(model, singletons=True), defaultdict[str, list[bool]](list)
    for record in fastcoref.read(path):
        pieces = re.split(r"⟦\d+ |⟧", record.text or "")
        ends = list(accumulate(map(len, pieces)))[1::2]
        clusters = resolver.resolve("".join(pieces)).clusters
        mentions = sorted((m.end - m.start, m.start, m.end, n) for n, cluster in enumerate(clusters) for m in cluster)
        entities = {next((n for _, start, end, n in mentions if start < at <= end), -at) for at in ends}
        right[record.source.fields["kind"]].append(len(entities) == 1)
    return ", ".join(percent(np.mean(right[kind])) for kind in ("pro", "anti"))


def elsewhere(model: str, part: str, gum: Sequence[Document]) -> dict[str, str]:
    resolver, data = fastcoref.load(model), data_folder()
    snippets = read_snippets(data / "gap" / "gap-validation.tsv")
    men, women = (gap_counts(resolver, (s for s in snippets if s.is_feminine == wanted)) for wanted in (False, True))
    scheme = "ontonotes" if "ontonotes" in getattr(resolver._model, "schemes", ()) else None
    keys = [replace(document, speakers=None) for document in ontogum(data, part, gum)]
    other = score_clusterings(from_tokens(fastcoref.load(model, scheme=scheme), keys), "exact", singletons=False)
    return {
        **{name: percent(linked(resolver, data / path)) for name, path in _MARKED.items()},
        "WinoBias dev: % right with and against a stereotype": stereotypes(
            model, data / "gender/winobias-dev.jsonl.gz"
        ),
        "Pronouns: F1 on GAP validation": percent(np.divide(*men + women)),
        "Its masculine and feminine halves": f"{percent(np.divide(*men))}, {percent(np.divide(*women))}",
        f"OntoNotes' scheme: OntoGUM {part}, from gold tokens, exact match": percent(other["conll"]),
    }


@click.command()
@click.option("--part", default="test", help="Of GUM and OntoGUM.")
@click.argument("models", nargs=-1)
def main(part: str, models: Sequence[str]) -> None:
    documents, models = list(fastcoref.read(data_folder() / "gum" / part)), models or ("default", "accurate")
    figures = {model: on_gum(model, documents) | {"Corpus": elsewhere(model, part, documents)} for model in models}
    tables = (
        table(
            [title, *(f"`{model}`" for model in models)],
            ([row, *(figures[model][title][row] for model in models)] for row in rows),
        )
        for title, rows in figures[models[0]].items()
    )
    report("accuracy", "\n".join(tables), figures)


if __name__ == "__main__":
    main()
