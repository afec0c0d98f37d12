"""Plain text for the teacher to label, cut into passages of the lengths that users bring."""

import random
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from bench.recipes import gap, patterns, sources
from bench.recipes.sources import licensed
from bench.recipes.swaps import Swapper
from fastcoref.core.document import Document
from fastcoref.io import read
from fastcoref.text.english import is_first_name
from fastcoref.text.language import Language
from fastcoref.text.lexicon import Lexicon

SHARDS = 200  # each of about 30,000 tokens
# A passage's length in sentences, and how often it is drawn. A third of the words are in the two longest kinds.
_LENGTHS = {1: 1.5, 2: 2, 3: 2, 5: 1.5, 12: 2, 25: 2.5, 50: 1.5, 130: 0.3, 400: 0.15}
_LONGEST = 10_000  # tokens
_LONGEST_SENTENCE = 150  # on average; a table may have no sentence ends
# Thousands of words from each source. The teacher's time is the limit, so the large sources are sampled.
_QUOTAS = {
    "slate": 1200,
    "wikinews": 550,
    "travel-and-essays": 650,
    "science": 500,
    "reports": 350,
    "meetings": 200,
    "novels": 600,
    "tne": 250,
    "gap": 250,
    "two people": 400,
    "generated": 250,
}
_GENERATED = 25_000  # texts. The patterns teach links; the teacher adds the other mentions, and tags
_HE_OR_SHE = re.compile(r"\b(?:[Ss]?[Hh]e|[Hh](?:is|im|er))\b")


def passages(data: Path, lexicon: Lexicon) -> list[Document]:
    """Those of all the shards, shuffled, so that the first so many are a fair sample."""
    rng, language, swap = random.Random(0), lexicon.language, Swapper(lexicon, 1)
    texts = {name: [part for text in long for part in _cut(text, language, rng)] for name, long in _long_texts(data)}
    texts["tne"] = [document.text or "" for document in read(licensed(data, "tne") / "train.jsonl.gz")]
    texts["gap"] = [each.text for each in gap.read_snippets(licensed(data, "gap") / "gap-development.tsv")] * 2
    texts["generated"] = [text for text, _ in patterns.texts(_GENERATED, 1, licensed(data, "nicknames.csv"))]
    chosen = [text for name, some in texts.items() for text in _taken(some, _QUOTAS[name], rng)]
    rest = (text for name in ("slate", "travel-and-essays", "wikinews", "novels") for text in texts[name])
    chosen += _taken([part for text in rest for part in _with_two_people(text, language)], _QUOTAS["two people"], rng)
    rng.shuffle(chosen)
    # These texts have four times as many "he" as "she". The teacher labels what comes out, so a slip costs little.
    documents = (language.tokenise(Document("passage", text=text)) for text in chosen)
    return [each if each.layout else swap(each, mirrored=0.4, renamed=0.15, they=0.04) for each in documents]


def _long_texts(data: Path) -> Iterator[tuple[str, list[str]]]:
    for path in sorted((data / "text").iterdir()):
        texts = (each.text or "" for each in read(licensed(data, f"text/{path.name}")))
        yield path.name.partition(".")[0], [re.sub(r"(?<=[a-z,])\n\n(?=[a-z])", " ", text) for text in texts]
    novels = (path.read_text(encoding="utf-8").replace("_", "") for path in sources.novels(data))
    yield "novels", ["\n\n".join(" ".join(part.split()) for part in novel.split("\n\n")) for novel in novels]


def _taken(texts: list[str], thousands: int, rng: random.Random) -> Iterator[str]:
    """Takes them out of the list."""
    rng.shuffle(texts)
    room = 1000 * thousands
    while texts and room > 0:
        room -= len(texts[-1].split())
        yield texts.pop()


def _with_two_people(text: str, language: Language) -> Iterator[str]:
    """Runs of three sentences in which "he" or "she" follows two full names. A small model errs most there."""
    document = language.tokenise(Document("text", text=text))
    assert document.offsets is not None
    for start, end in pairwise(document.sentence_starts[::3].tolist()):
        piece = text[document.offsets[start, 0] : document.offsets[end - 1, 1]]
        last = max((found.start() for found in _HE_OR_SHE.finditer(piece)), default=0)
        names = set(re.findall(r"\b([A-Z][a-z]+)\.? [A-Z][a-z]", piece[:last]))
        if end - start < 130 and sum(map(is_first_name, map(str.lower, names))) > 1:
            yield piece


def _cut(text: str, language: Language, rng: random.Random) -> Iterator[str]:
    document = language.tokenise(Document("text", text=text))
    assert document.offsets is not None
    starts, first = document.sentence_starts, 0
    while first < len(starts) - 1:
        last = min(first + rng.choices(list(_LENGTHS), list(_LENGTHS.values()))[0], len(starts) - 1)
        while starts[last] - starts[first] > _LONGEST and last > first + 1:
            last = first + (last - first + 1) // 2
        if 3 < starts[last] - starts[first] <= _LONGEST_SENTENCE * (last - first):
            yield text[document.offsets[starts[first], 0] : document.offsets[starts[last] - 1, 1]]
        first = last
