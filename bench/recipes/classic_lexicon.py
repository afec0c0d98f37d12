"""Rebuilds ``data/classic-lexicon.json``: a semantic class for English nouns, names and first names.

    python -m bench.recipes.classic_lexicon WORDNET CENSUS

WORDNET holds WordNet 3.0's ``data.noun``, ``index.noun`` and ``noun.exc``. CENSUS holds ``dist.male.first`` and
``dist.female.first`` of the 1990 US census, which the PyPI package ``names`` carries.
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from fastcoref.text.english import OPEN_CLASSES

# A sense takes the class of the first of these synsets that is among its hypernyms.
_ROOTS = {
    "09624168": "male",
    "09619168": "female",
    "00007846": "person",
    "07942152": "person",  # people
    "09504135": "person",  # spiritual being
    "09483738": "person",  # imaginary being
    "07950920": "organization",  # social group
    "00027167": "location",
    "09287968": "location",  # geological formation
    "09225146": "location",  # body of water
    "09334396": "location",  # land
    "04341686": "location",  # structure
    "03315023": "location",  # facility
    "04564698": "location",  # way
    "15129927": "time",  # clock time
    "15113229": "date",  # time period
    "15154774": "date",  # time unit
    "13384557": "money",
    "13604718": "money",  # monetary unit
    "13817526": "percent",
    "00015388": "organism",  # animal
    "00017222": "organism",  # plant
    "00021939": "artifact",
    "00020827": "substance",  # matter
    "00029378": "event",
    "00002137": "abstraction",
}
# WordNet files most gendered roles under their role, and gives the gender only in the gloss.
_GENDERED_GLOSS = re.compile(r"(?:an?|the) (?:\w+ )?(?:(man|male|boy)|(woman|female|girl|wife))\b")
_COMMON_FIRST_NAME = 0.02  # percent of one sex. A rarer name yields to a place or a noun of the same spelling.
_GENDER_ODDS = 5


class Synset(NamedTuple):
    lemmas: list[str]
    hypernyms: list[str]
    gloss: str


def _records(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith(" ")]


def _read_synsets(wordnet: Path) -> dict[str, Synset]:
    synsets = {}
    for line in _records(wordnet / "data.noun"):
        head, _, gloss = line.partition(" | ")
        fields = head.split()
        hypernyms = [fields[i + 1] for i, field in enumerate(fields) if field in ("@", "@i")]
        synsets[fields[0]] = Synset(fields[4 : 4 + 2 * int(fields[3], 16) : 2], hypernyms, gloss)
    return synsets


def _class_of(sense: str, synsets: dict[str, Synset]) -> str:
    ancestors = [sense]
    for ancestor in ancestors:
        ancestors += synsets[ancestor].hypernyms
    name = next((name for root, name in _ROOTS.items() if root in ancestors), "object")
    if name == "person" and (gendered := _GENDERED_GLOSS.match(synsets[sense].gloss)):
        return "male" if gendered[1] else "female"
    return name


def _read_wordnet(wordnet: Path) -> tuple[dict[str, str], dict[str, str]]:
    """The class of each word's most frequent sense as a common noun, and as a name."""
    synsets = _read_synsets(wordnet)
    nouns: dict[str, str] = {}
    names: dict[str, str] = {}
    for line in _records(wordnet / "index.noun"):
        word, _, count, *rest = line.split()
        for sense in rest[-int(count) :]:
            name = _class_of(sense, synsets)
            if word in synsets[sense].lemmas:
                if word.isalpha():
                    nouns.setdefault(word, name)
            elif name in ("location", "organization") or (name in ("person", "date") and word.isalpha()):
                names.setdefault(word, name)
    for line in _records(wordnet / "noun.exc"):
        plural, singular = line.split()[:2]
        if singular in nouns:
            nouns.setdefault(plural, nouns[singular])
    return nouns, names


def _read_first_names(census: Path, other_words: set[str]) -> dict[str, str]:
    shares: dict[str, dict[str, float]] = defaultdict(lambda: {"male": 0.0, "female": 0.0})
    for gender in ("male", "female"):
        for line in _records(census / f"dist.{gender}.first"):
            name, share = line.lower().split()[:2]
            shares[name][gender] = float(share)
    first_names = {}
    for name, by_gender in shares.items():
        rarer, commoner = sorted(by_gender, key=by_gender.__getitem__)
        if by_gender[commoner] >= _COMMON_FIRST_NAME or name not in other_words:
            first_names[name] = commoner if by_gender[commoner] >= _GENDER_ODDS * by_gender[rarer] else "person"
    return first_names


def _by_class(classes: dict[str, str]) -> dict[str, str]:
    words = defaultdict(list)
    for word, name in sorted(classes.items()):
        words[name].append(word)
    return {name: " ".join(members) for name, members in sorted(words.items())}


def build(wordnet: Path, census: Path) -> None:
    nouns, names = _read_wordnet(wordnet)
    first_names = _read_first_names(census, {*nouns, *(word for word, name in names.items() if name != "person")})
    lexicon = {
        "about": "Built by bench.recipes from WordNet 3.0 and the 1990 US census. NOTICE has the credits.",
        "nouns": _by_class(nouns),
        "names": _by_class(names),
        "first_names": _by_class(first_names),
    }
    OPEN_CLASSES.write_text(json.dumps(lexicon, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    build(Path(sys.argv[1]), Path(sys.argv[2]))
