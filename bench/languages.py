"""Scores in other languages than English: ``python -m bench.languages [MODEL...]``.

Each model resolves the raw text of the dev parts. A corpus without trees is scored on the phrases that it marks.
"""

from collections.abc import Sequence

import click

import fastcoref
from bench.accuracy import answers, by_head, from_tokens, on_gold_tokens, on_marked_phrases, percent
from bench.common import data_folder, report, table
from bench.recipes.corpora import text_records
from bench.recipes.multilingual.corpora import WORDS
from bench.recipes.multilingual.treebanks import as_written
from fastcoref import Document, Result
from fastcoref.models.neural.training.naming import key_of, spans_of
from fastcoref.text.language import Language

_TREEBANKS = {"Norwegian": "languages/no/dev.conllu.gz", "Spanish": "languages/es/dev.conllu.gz", "English": "gum/dev"}
_RECORDS = {"French": "languages/fr/dev.jsonl.gz", "German": "languages/de/dev.jsonl.gz"}


def names(results: Sequence[Result], documents: Sequence[Document]) -> list[str]:
    """How many pronouns of the key get a name at the model's level, and the share of those names that are wrong."""
    verdicts = []
    for result, document in zip(results, documents, strict=True):
        assert document.gold is not None
        key = key_of(result.text, spans_of(document, document.gold))
        verdicts += [key[edit.start].allow(edit.new.rpartition("[")[2]) for edit in result.edits() if edit.start in key]
    return [str(len(verdicts)), f"{verdicts.count(False) / max(len(verdicts), 1):.1%}"]


def dev_parts() -> dict[str, list[Document]]:
    data, language = data_folder(), Language.read(WORDS)
    return {
        name: [as_written(document, language) for document in fastcoref.read(data / path)]
        for name, path in _TREEBANKS.items()
    } | {name: list(text_records(data / path, language)) for name, path in _RECORDS.items()}


def measured(resolver: fastcoref.Resolver, language: str, documents: Sequence[Document]) -> list[str]:
    results = [resolver.resolve(document.text or "") for document in documents]
    placed = on_gold_tokens if language in _TREEBANKS else on_marked_phrases
    return [percent(by_head(answers(documents, map(placed, results, documents)))["conll"]), *names(results, documents)]


@click.command()
@click.argument("models", nargs=-1)
def main(models: Sequence[str]) -> None:
    corpora, rows = dev_parts(), []
    for model in models or ["multilingual"]:
        resolver = fastcoref.load(model)
        rows += [[f"`{model}`", name, *measured(resolver, name, documents)] for name, documents in corpora.items()]
        dutch = by_head(from_tokens(resolver, list(fastcoref.read(data_folder() / "dutch" / "dev"))))
        rows.append([f"`{model}`", "Dutch, from tokens", percent(dutch["conll"]), "", ""])
    report("languages", table(["Model", "Language", "CoNLL F1", "Names", "Wrong"], rows), rows)


if __name__ == "__main__":
    main()
