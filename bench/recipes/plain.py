"""Plain text for a teacher to label, cut into passages of the lengths that users bring."""

import json
import random
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.recipes import gap, patterns
from bench.recipes.patterns.slots import read_lists
from fastcoref.core.document import Document
from fastcoref.io import read
from fastcoref.text.english import OPEN_CLASSES
from fastcoref.text.language import Language

# A passage's length in sentences, and how often it is drawn. Long ones hold most of the words.
_LENGTHS = {1: 2, 2: 3, 3: 2, 5: 2, 10: 1.5, 25: 1.5, 50: 2}
_LONGEST = 1600  # tokens
_GENERATED = 20_000
_MIRRORED = 0.35  # of the passages that speak of men alone: these texts have four times as many "he" as "she"


def passages(data: Path) -> list[str]:
    """In an order that is shuffled, but always the same."""
    rng, language = random.Random(0), Language.read()
    found = [passage for text in _long_texts(data) for passage in _cut(text, language, rng)]
    found += [document.text or "" for document in read(data / "tne" / "train.jsonl.gz")]
    found += [snippet.text for snippet in gap.read_snippets(data / "gap" / "gap-development.tsv")]
    mirror = _mirror(rng)
    of_men = [text for text in found if len(re.findall(r"\b[Hh](e|is)\b", text)) > 1 + len(text) // 1000]
    found += [
        mirror(text) for text in of_men if not re.search(r"\b([Ss]he|[Hh]er)\b", text) and rng.random() < _MIRRORED
    ]
    found += [text for text, _ in patterns.texts(_GENERATED, 1, data / "nicknames.csv")]
    rng.shuffle(found)
    return found


def _long_texts(data: Path) -> Iterator[str]:
    yield from (document.text or "" for document in read(data / "text"))
    for path in sorted((data / "novels").glob("*.txt")):
        paragraphs = path.read_text(encoding="utf-8").replace("_", "").split("\n\n")
        yield "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)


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
    lists, names = read_lists(), json.loads(OPEN_CLASSES.read_text(encoding="utf-8"))["first_names"]["male"].split()
    words = {man: row["woman"][0] for row in lists["gendered"] for man in row["man"] if man not in row["woman"]}
    words |= {word.title(): other.title() for word, other in words.items()}
    women, men = [row[""][0] for row in lists["woman"]], {name.title() for name in names}

    def mirror(text: str) -> str:
        renamed = {name: rng.choice(women) for name in re.findall(r"\b(\w+) (?=[A-Z])", text) if name in men}
        return re.sub(r"\w+", lambda word: words.get(word[0]) or renamed.get(word[0], word[0]), text)

    return mirror
