"""Cutting the raw text of the languages that `multilingual` reads."""

from itertools import pairwise

import pytest

from fastcoref import Document
from fastcoref.models import registry
from fastcoref.text.language import Language


def sentences(text):
    language = Language(registry.shipped_record(registry.SHIPPED["multilingual"]).settings["language"])
    document = language.tokenise(Document.from_text(text))
    starts = document.sentence_starts.tolist()
    return [" ".join(document.words[start:end]) for start, end in pairwise(starts)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("L'homme dit qu'il l’aime aujourd'hui.", ["L' homme dit qu' il l’ aime aujourd'hui ."]),
        ("« Viens ! » dit M. Roux. Elle vint.", ["« Viens ! » dit M. Roux .", "Elle vint ."]),
        ("¿Viene del mar? ¡Sí, Sra. Ruiz!", ["¿ Viene del mar ?", "¡ Sí , Sra. Ruiz !"]),
        ("Am 3. Mai ging Dr. Roth zum Amt. Es war zu.", ["Am 3. Mai ging Dr. Roth zum Amt .", "Es war zu ."]),
        ("Er rief: „Komm.“ Sie kam, z.B. heute.", ["Er rief : „ Komm . “", "Sie kam , z.B. heute ."]),
        ("Hun kom 17. mai, bl.a. med tog.", ["Hun kom 17. mai , bl.a. med tog ."]),
    ],
)
def test_words_and_sentences(text, expected):
    assert sentences(text) == expected
