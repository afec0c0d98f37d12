"""How far resolved text can be trusted: ``python -m bench.resolved [--part dev|test] [MODEL...]``.

Each model resolves the raw text of GUM. A name is right if it holds the head word of a noun phrase, or a word of a
proper name, in the gold entity of the word that it replaces.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any

import click

import fastcoref
from bench.common import data_folder, report, table
from fastcoref import Document, Edit, Result
from fastcoref.io import with_marked_mentions
from fastcoref.models.neural.training.naming import key_of, spans_of
from fastcoref.text import english
from fastcoref.text.heads import fill_heads

LEVELS = (0, 0.5, 0.6, 0.7, 0.8, 0.9)
_BANDS = (0.5, 0.7, 0.8, 0.9, 1)
_LONG = "wikipedia/coref-dev.jsonl.gz"
_NOMINAL = ("NOUN", "PROPN", "NUM", "ADJ", "X", "SYM")

Key = dict[int, set[str]]  # where a word starts -> the words that would name what it stands for


def entities(document: Document) -> list[set[int]]:
    """The head tokens of each gold entity."""
    assert document.gold is not None
    mentions = document.gold.mentions
    heads = fill_heads(document, mentions.starts, mentions.ends, mentions.heads)
    return [set(heads[members].tolist()) for members in document.gold.clusters()]


def names_by_head(document: Document) -> dict[int, set[str]]:
    assert document.upos and document.deprels and document.parents is not None
    parts = defaultdict(list)
    for token, (parent, relation) in enumerate(zip(document.parents.tolist(), document.deprels, strict=True)):
        if relation.startswith("flat"):
            parts[parent].append(token)
    found = {}
    for heads in entities(document):
        nouns = [token for head in heads if document.upos[head] in _NOMINAL for token in (head, *parts[head])]
        if words := {word for token in nouns for word in re.findall(r"\w+", document.words[token].lower())}:
            found |= dict.fromkeys(heads, words)
    return found


def pronoun_key(document: Document) -> Key:
    """The third-person pronouns whose entity has a noun phrase."""
    assert document.offsets is not None
    return {
        int(document.offsets[head, 0]): words
        for head, words in names_by_head(document).items()
        if document.words[head].lower() in english.REPLACEABLE
    }


def is_right(edit: Edit, names: set[str]) -> bool:
    """Neither "Ann" in "Ann's dog" nor "Leeds" in "the mayor of Leeds" counts."""
    main_part = re.split(r"['’]s? (?=\w)", edit.new.lower())[-1].split(" of ")[0]
    return not names.isdisjoint(re.findall(r"\w+", main_part))


def pronouns(results: Sequence[Result], keys: Sequence[Key], level: float | None) -> tuple[float, float]:
    """The share of the key's pronouns that get their name, and the share of the edits that are wrong."""
    verdicts = [
        is_right(edit, key.get(edit.start, set()))
        for result, key in zip(results, keys, strict=True)
        for edit in result.edits(min_probability=level)
    ]
    return sum(verdicts) / sum(map(len, keys)), verdicts.count(False) / max(len(verdicts), 1)


def by_band(resolver: fastcoref.Resolver, documents: Sequence[Document]) -> list[str]:
    """For each band of stated probabilities: the share of its names that are right, where the key has the pronoun."""
    verdicts: list[list[bool]] = [[] for _ in _BANDS[1:]]
    for document in documents:
        assert document.gold is not None and document.text is not None
        key, result = key_of(document.text, spans_of(document, document.gold)), resolver.resolve(document.text)
        edits = [{edit.start: edit.new for edit in result.edits(min_probability=level)} for level in _BANDS]
        for own, (low, high) in zip(verdicts, pairwise(edits), strict=True):
            own += [key[start].allow(low[start]) for start in low.keys() - high.keys() if start in key]
    return [f"{sum(own) / max(len(own), 1):.0%} of {len(own)}" for own in verdicts]


def descriptions(result: Result, document: Document) -> Iterator[bool]:
    assert document.offsets is not None
    names, ends = names_by_head(document), document.offsets[:, 1]
    for edit in result.edits(replace=["descriptions"]):
        last = int(ends.searchsorted(edit.end))
        yield is_right(edit, names.get(last) or names.get(last - 1) or set())  # or the last word is an owner's mark


def speakers(resolver: fastcoref.Resolver, document: Document) -> Iterator[tuple[str, bool]]:
    """Talk typed as "Name: words" lines. A name is right if its bearer says most of the gold entity's "I"s."""
    assert document.speakers and document.offsets is not None and document.text
    voices = [document.speakers[sentence] for sentence in document.sentence_of_tokens()]
    words, starts = [word.lower() for word in document.words], document.offsets[:, 0].tolist()
    owners = {}
    for heads in entities(document):
        if own := sorted(voices[head] for head in heads if words[head] in english.FIRST_PERSON):
            owners |= dict.fromkeys(heads, max(own, key=own.count))
    text, token_at = "", {}
    for voice, run in groupby(range(len(words)), voices.__getitem__):
        tokens = list(run)
        text += f"{voice}: " if voice else ""
        token_at |= {len(text) + starts[token] - starts[tokens[0]]: token for token in tokens}
        text += document.text[starts[tokens[0]] : document.offsets[tokens[-1], 1]].replace("\n", " ") + "\n"
    for edit in resolver.resolve(text).edits(replace=["speakers"]):
        token = token_at.get(edit.start)
        if token is not None and words[token] in english.SPEAKER_PRONOUNS:
            person = "I" if words[token] in english.FIRST_PERSON else "you"
            yield person, bool(owners.get(token)) and edit.new.lower().startswith(owners[token].lower())


def measure(model: str, documents: Sequence[Document]) -> dict[str, Any]:
    resolver, keys = fastcoref.load(model), list(map(pronoun_key, documents))
    results = list(resolver.pipe(document.text or "" for document in documents))
    articles = list(map(with_marked_mentions, fastcoref.read(data_folder() / _LONG)))
    verdicts = defaultdict(list)
    for result, document in zip(results, documents, strict=True):
        verdicts["descriptions"] += descriptions(result, document)
        if len(set(document.speakers or ()) - {""}) > 1 and "fiction" not in document.name:
            for person, verdict in speakers(resolver, document):
                verdicts[f"speakers, {person}"].append(verdict)
    return {
        "level": results[0]._level(None),
        "pronouns": {str(level): pronouns(results, keys, level) for level in (None, *LEVELS)},
        "bands": {"GUM": by_band(resolver, documents), "WikiCoref": by_band(resolver, articles)},
        "others": {kind: (len(each), each.count(False) / max(len(each), 1)) for kind, each in sorted(verdicts.items())},
    }


@click.command()
@click.option("--part", default="dev", help="Of GUM.")
@click.argument("models", nargs=-1)
def main(part: str, models: Sequence[str]) -> None:
    documents = [document.with_text() for document in fastcoref.read(data_folder() / "gum" / part)]
    figures = {model: measure(model, documents) for model in models or ["default"]}
    own = ", ".join(f"{each['level']:g}" for each in figures.values())
    rows = [
        [f"`None` ({own})" if level is None else level]
        + [f"{share:.1%}" for each in figures.values() for share in each["pronouns"][str(level)]]
        for level in (None, *LEVELS)
    ]
    text = table(["`min_probability`", *(f"`{m}`: {word}" for m in figures for word in ("named", "wrong"))], rows)
    others = [
        [f"`{model}`", kind, count, f"{wrong:.1%}"]
        for model, each in figures.items()
        for kind, (count, wrong) in each["others"].items()
    ]
    bands = [[f"`{model}`", name, *row] for model, each in figures.items() for name, row in each["bands"].items()]
    text += "\n" + table(["Model", "Corpus", *(f"{low} to {high}" for low, high in pairwise(_BANDS))], bands)
    report("resolved", text + "\n" + table(["Model", "Kind", "Edits", "Wrong"], others), figures)


if __name__ == "__main__":
    main()
