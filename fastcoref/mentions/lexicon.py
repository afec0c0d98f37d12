"""The English word lists. All words are in lower case."""

import json
from enum import IntEnum
from functools import cache
from pathlib import Path

from fastcoref.mentions.schema import Form, Gender, Number, SemanticClass

_DATA = Path(__file__).parent.parent / "data"
CLOSED_CLASSES = _DATA / "classic-words.json"
OPEN_CLASSES = _DATA / "classic-lexicon.json"
_PLURAL_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("men", "man"))

# What a function word does. The first five are those of ``Determiner``.
Use = IntEnum(
    "Use", "none definite indefinite demonstrative quantifier possessive_marker conjunction copula comma", start=0
)


def _class_of_words(words_by_class: dict[str, str]) -> dict[str, SemanticClass]:
    classes: dict[str, SemanticClass] = {}
    for name, words in words_by_class.items():
        classes.update(dict.fromkeys(words.split(), SemanticClass[name]))
    return classes


class Lexicon:
    def __init__(self) -> None:
        closed = json.loads(CLOSED_CLASSES.read_text(encoding="utf-8"))
        built = json.loads(OPEN_CLASSES.read_text(encoding="utf-8"))
        self.pronouns = {
            word: (Form[form], Number[number], Gender[gender], SemanticClass[semantic_class])
            for form, number, gender, semantic_class, words in closed["pronouns"]
            for word in words.split()
        }
        self.uses = {word: int(Use[use]) for use, words in closed["uses"].items() for word in words.split()}
        self.reflexives = frozenset(closed["reflexives"].split())
        self.indefinite_pronouns = frozenset(closed["indefinite_pronouns"].split())
        self.name_joiners = frozenset(closed["name_joiners"].split())
        self.name_suffixes = frozenset(closed["name_suffixes"].split())
        self.company_suffixes = frozenset(closed["company_suffixes"].split())
        self.months = {word: month for month, words in enumerate(closed["months"], 1) for word in words.split()}
        self.titles = _class_of_words(closed["titles"])
        self.first_names = _class_of_words(built["first_names"])
        self.names = _class_of_words(built["names"])  # the words of a name are joined by "_"
        self._nouns = _class_of_words(built["nouns"]) | _class_of_words(closed["nouns"])

    def noun_class(self, word: str, plural: bool = False) -> SemanticClass:
        """The class of a common noun; entity if it is not listed."""
        if plural:  # first, since some plurals are entries of their own with a rare sense ("years": old age)
            for ending, singular_ending in _PLURAL_ENDINGS:
                if word.endswith(ending) and (singular := word[: -len(ending)] + singular_ending) in self._nouns:
                    return self._nouns[singular]
        return self._nouns.get(word, SemanticClass.entity)


@cache
def lexicon() -> Lexicon:
    return Lexicon()
