"""A language's word lists: all that the tokeniser and the default model know about particular words."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from fastcoref._ext.text import words as columns
from fastcoref._ext.text.tokens import Tokeniser
from fastcoref._ext.text.words import WordTable, hash_words
from fastcoref.core.document import Document
from fastcoref.core.errors import InputError
from fastcoref.core.files import PathLike
from fastcoref.text import english
from fastcoref.text.tokeniser import tokenise

ENGLISH = english.MODEL_LISTS

# In the order of profiles.Group, after COMMON.
_PRONOUN_GROUPS = ("speaker", "speakers", "addressee", "masculine", "feminine", "neuter", "plural", "demonstrative")
_TITLE_GENDERS = {"masculine": 4, "feminine": 5, "either": 0}
_MOST_CONNECTORS = 15
_PLAIN_LISTS = {
    "abbreviations": columns.ABBREVIATION,
    "prefixes": columns.PREFIX,
    "clitics": columns.CLITIC,
    "function_words": columns.FUNCTION_WORD,
    "coordinators": columns.COORDINATOR,
    "speech_verbs": columns.SPEECH_VERB,
    "noun_group_ends": columns.ENDS_NOUN_GROUP,
    "weather": columns.WEATHER,
    "reflexives": columns.REFLEXIVE,
}


class Language:
    """Built from a mapping laid out as data/english.json. Every list may be left out."""

    def __init__(self, lists: dict[str, Any]) -> None:
        self.lists = lists
        rows: defaultdict[int, list[int]] = defaultdict(lambda: [0] * columns.LISTED_COLUMNS)
        for words, column, value in _entries(lists):
            if not isinstance(words, list):
                raise TypeError(f"{words!r} is not a list of words")
            for key in hash_words(words).tolist():
                rows[key][column] = value
        hashes = np.array(list(rows), dtype=np.uint64)
        self.table = WordTable(hashes)
        self.rows = np.array([[0] * columns.LISTED_COLUMNS, *rows.values()], dtype=np.uint8)
        self._tokeniser = Tokeniser(hashes, self.rows)

    @classmethod
    def read(cls, path: PathLike = ENGLISH) -> "Language":
        try:
            return cls(json.loads(Path(path).read_bytes()))
        except (OSError, ValueError, TypeError, KeyError, AttributeError, OverflowError) as error:
            raise InputError.at(
                path,
                getattr(error, "lineno", None),
                f"not a file of word lists ({type(error).__name__}: {error}); lay it out like {ENGLISH}",
            ) from error

    def tokenise(self, document: Document) -> Document:
        return tokenise(document, self._tokeniser)


def _entries(lists: dict[str, Any]) -> list[tuple[list[str], int, int]]:
    """Each list as (words, column, value)."""
    unknown = set(lists) - {"name", "pronouns", "titles", "connectors", "contractions", *_PLAIN_LISTS}
    if unknown:
        raise KeyError(min(unknown))
    if len(lists.get("connectors", [])) > _MOST_CONNECTORS:
        raise ValueError(f"more than {_MOST_CONNECTORS} groups of connectors")
    entries = [(lists.get(name, []), column, 1) for name, column in _PLAIN_LISTS.items()]
    for group, words in lists.get("pronouns", {}).items():
        entries.append((words, columns.PRONOUN, _PRONOUN_GROUPS.index(group) + 1))
    for gender, words in lists.get("titles", {}).items():
        entries += [(words, columns.TITLE, 1), (words, columns.TITLE_GENDER, _TITLE_GENDERS[gender])]
    entries += [(words, columns.CONNECTOR, group) for group, words in enumerate(lists.get("connectors", []), 1)]
    entries += [([first + rest], columns.SPLIT_AT, len(first)) for first, rest in lists.get("contractions", [])]
    return entries
