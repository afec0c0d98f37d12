"""Plain text for a teacher to label, cut into passages of the lengths that users bring."""

import json
import random
import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from bench.recipes import gap, patterns
from bench.recipes.patterns.slots import read_lists
from fastcoref.core.document import Document
from fastcoref.io import read
from fastcoref.text.english import OPEN_CLASSES
from fastcoref.text.language import Language

SHARDS = 80
# A passage's length in sentences, and how often it is drawn. Long ones hold most of the words.
_LENGTHS = {1: 1.5, 2: 2, 3: 2, 5: 1.5, 12: 2, 25: 2.5, 45: 1.5}
_LONGEST = 1300  # tokens
# Thousands of words from each source. The teacher's time is the limit, so the large sources are sampled.
_QUOTAS = {
    "slate": 520,
    "wikinews": 200,
    "travel-and-essays": 200,
    "science": 110,
    "reports": 110,
    "meetings": 70,
    "novels": 220,
    "tne": 120,
    "gap": 110,
    "rivals": 260,
}
_MIRRORED = 0.45  # of the passages that speak of men alone: these texts have four times as many "he" as "she"
_OF_MAN, _OF_WOMAN = re.compile(r"\b[Hh](?:e|is|im)\b"), re.compile(r"\b(?:[Ss]he|[Hh]er)\b")


class Sample(NamedTuple):
    shards: int = 0  # of SHARDS, each of about 28,000 tokens
    seed: int = 0
    generated: int = 0  # thousands of words. The patterns teach only links; the teacher adds mentions and tags


def passages(data: Path, sample: Sample) -> list[str]:
    """Those of all the shards, shuffled, so that the first so many are a fair sample."""
    rng, language = random.Random(sample.seed), Language.read()
    sources = {
        name: [passage for text in texts for passage in _cut(text, language, rng)]
        for name, texts in _long_texts(data).items()
    }
    sources["tne"] = [document.text or "" for document in read(data / "tne" / "train.jsonl.gz")]
    sources["gap"] = [snippet.text for snippet in gap.read_snippets(data / "gap" / "gap-development.tsv")]
    chosen = [text for name, texts in sources.items() for text in _taken(texts, _QUOTAS[name], rng)]
    rest = (text for name in ("slate", "travel-and-essays", "novels") for text in sources[name])
    chosen += _taken([piece for text in rest for piece in _with_rivals(text, language)], _QUOTAS["rivals"], rng)
    mirror = _mirror(rng)
    chosen = [
        mirror(text) if _OF_MAN.search(text) and not _OF_WOMAN.search(text) and rng.random() < _MIRRORED else text
        for text in chosen
    ]
    if sample.generated:
        chosen += _taken([text for text, _ in generated(data, sample)], sample.generated, rng)
    rng.shuffle(chosen)
    return chosen


def generated(data: Path, sample: Sample) -> Iterator[tuple[str, list[tuple[int, int, int]]]]:
    """The texts that the sample draws on, with their marked mentions."""
    return patterns.texts(100 * sample.generated, sample.seed, data / "nicknames.csv")


def _long_texts(data: Path) -> dict[str, list[str]]:
    texts = {
        path.name.partition(".")[0]: [re.sub(r"(?<=[a-z,])\n\n(?=[a-z])", " ", each.text or "") for each in read(path)]
        for path in sorted((data / "text").glob("*.jsonl.gz"))
    }
    novels = (path.read_text(encoding="utf-8").replace("_", "") for path in sorted((data / "novels").glob("*.txt")))
    texts["novels"] = ["\n\n".join(" ".join(part.split()) for part in novel.split("\n\n")) for novel in novels]
    return texts


def _taken(texts: list[str], thousands: int, rng: random.Random) -> Iterator[str]:
    """Takes them out of the list."""
    rng.shuffle(texts)
    room = 1000 * thousands
    while texts and room > 0:
        room -= len(texts[-1].split())
        yield texts.pop()


def _with_rivals(text: str, language: Language) -> Iterator[str]:
    """Runs of three sentences in which "he" or "she" follows two people's names. A small model errs most there."""
    document = language.tokenise(Document("text", text=text))
    assert document.offsets is not None
    for start, end in pairwise(document.sentence_starts[::3].tolist()):
        piece = text[document.offsets[start, 0] : document.offsets[end - 1, 1]]
        last = max((found.start() for kind in (_OF_MAN, _OF_WOMAN) for found in kind.finditer(piece)), default=0)
        names = set(re.findall(r"\b([A-Z][a-z]+) [A-Z][a-z]", piece[:last]))
        if end - start < 130 and len(names & _first_names()) > 1:
            yield piece


@cache
def _first_names(*genders: str) -> set[str]:
    lists = json.loads(OPEN_CLASSES.read_text(encoding="utf-8"))["first_names"]
    return {name.title() for gender in genders or ("male", "female") for name in lists[gender].split()}


def _cut(text: str, language: Language, rng: random.Random) -> Iterator[str]:
    document = language.tokenise(Document("text", text=text))
    assert document.offsets is not None
    starts, first = document.sentence_starts, 0
    while first < len(starts) - 1:
        last = min(first + rng.choices(list(_LENGTHS), list(_LENGTHS.values()))[0], len(starts) - 1)
        if starts[last] - starts[first] > _LONGEST:
            last = first + (last - first + 1) // 2
        if 3 < starts[last] - starts[first] <= _LONGEST:  # a table may have no sentence ends
            yield text[document.offsets[starts[first], 0] : document.offsets[starts[last] - 1, 1]]
        first = last


def _mirror(rng: random.Random) -> Callable[[str], str]:
    """Makes the men of a text women. The teacher labels what comes out, so a slip costs little."""
    lists = read_lists()
    words = {man: row["woman"][0] for row in lists["gendered"] for man in row["man"] if man not in row["woman"]}
    words |= {word.title(): other.title() for word, other in words.items()}
    women, men = [row[""][0] for row in lists["woman"]], _first_names("male")

    def mirror(text: str) -> str:
        renamed = {name: rng.choice(women) for name in re.findall(r"\b(\w+) (?=[A-Z])", text) if name in men}
        return re.sub(r"\w+", lambda word: words.get(word[0]) or renamed.get(word[0], word[0]), text)

    return mirror
