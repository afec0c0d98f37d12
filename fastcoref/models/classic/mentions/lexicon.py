"""The English word lists. All words are in lower case."""

import json
from enum import IntEnum
from functools import cache

from fastcoref.models.classic.mentions.schema import Form, Gender, Number, SemanticClass
from fastcoref.text.english import CLOSED_CLASSES, OPEN_CLASSES

# What a function word does. The first five are those of ``Determiner``.
Use = IntEnum(
    "Use", "none definite indefinite demonstrative quantifier possessive_marker conjunction copula comma", start=0
)


def _class_of_words(words_by_class: dict[str, str]) -> dict[str, int]:
    classes: dict[str, int] = {}
    for name, words in words_by_class.items():
        classes.update(dict.fromkeys(words.split(), int(SemanticClass[name])))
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
        self.plural_endings = tuple(map(tuple, closed["plural_endings"]))  # each with its singular ending
        self.titles = _class_of_words(closed["titles"])
        self.first_names = _class_of_words(built["first_names"])
        self.names = _class_of_words(built["names"])  # the words of a name are joined by "_"
        self.nouns = _class_of_words(built["nouns"]) | _class_of_words(closed["nouns"])


@cache
def lexicon() -> Lexicon:
    return Lexicon()
