"""Whole documents of several genres, short texts and conversations, with no annotation."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from bench.recipes import gap, sources
from bench.recipes.sources import licensed
from fastcoref.io import read

# Thousands of words from each source.
_QUOTAS = {
    "travel-and-essays": 220,
    "slate": 180,
    "wikinews": 70,
    "reports": 70,
    "science": 50,
    "meetings": 40,
    "novels": 90,
}
_OPENINGS = {"slate": 900, "wikinews": 290, "tne": 1200}  # short texts, in which a pronoun has few rivals
_SHORTEST_PARAGRAPH = 120
_LONGEST = 40_000  # characters


def documents(data: Path) -> Iterator[tuple[str, str]]:
    """Each with the name of its source."""
    for name, thousands in _QUOTAS.items():
        texts, room = texts_of(data, name), 1000 * thousands
        random.Random(0).shuffle(texts)
        while texts and room > 0:
            text = texts.pop()[: _LONGEST // (3 if name in ("meetings", "novels") else 1)]
            room -= len(text.split())
            yield name, text
    for name, count in _OPENINGS.items():
        texts = texts_of(data, name)[::-1][:count]
        yield from ((name, _opening(text, 1 + number % 3)) for number, text in enumerate(texts))
    for line in Path(__file__).with_name("conversations.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            yield "conversations", "User: " + line.replace(" | ", "\nUser: ").replace(" > ", "\nAssistant: ")


def _opening(text: str, sentences: int) -> str:
    """Of the first long paragraph."""
    paragraph = next((part for part in re.split(r"\n\s*\n", text) if len(part) > _SHORTEST_PARAGRAPH), text)
    return " ".join(re.split(r"(?<=[a-z]{3}[.?!])\s+", " ".join(paragraph.split()))[:sentences])[:600]


def texts_of(data: Path, name: str) -> list[str]:
    if name == "gap":
        return [each.text for each in gap.read_snippets(licensed(data, "gap") / "gap-development.tsv")]
    if name == "tne":
        return [each.text or "" for each in read(licensed(data, "tne") / "train.jsonl.gz")]
    if name != "novels":
        return [each.text or "" for each in read(licensed(data, f"text/{name}.jsonl.gz"))]
    novels = (path.read_text(encoding="utf-8").replace("_", "") for path in sources.novels(data))
    unwrapped = ("\n\n".join(" ".join(part.split()) for part in novel.split("\n\n")) for novel in novels)
    return [
        novel[start:].partition("\n\n")[2]
        for novel in unwrapped
        for start in range(0, len(novel) - _LONGEST, 5 * _LONGEST)
    ]
