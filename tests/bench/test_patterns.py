"""The generated training texts are well formed."""

import re

import pytest

from bench.recipes.patterns import patterns, texts


@pytest.fixture
def nicknames(tmp_path):
    path = tmp_path / "nicknames.csv"
    path.write_text("name1,relationship,name2\nwilliam,has_nickname,will\n", encoding="utf-8")
    return path


def test_every_pattern_gives_clean_text_and_nested_mentions(nicknames):
    for text, mentions in texts(5 * len(patterns()), 0, nicknames):
        assert not re.search(r"[\[\]{}<>|^]|  |\.\.|\b[Aa] (a|i)[a-z]{2}", text), text
        assert text[0].isupper() or not text[0].isalpha() or text == text.lower(), text
        assert mentions
        assert len({mention[:2] for mention in mentions}) == len(mentions), text
        for start, end, entity in mentions:
            assert text[start:end] == text[start:end].strip() != "", text
            assert entity or text[start:end].lower() == "it", text
            assert not any(start < other < end < stop for other, stop, _ in mentions), text


def test_every_pronoun_is_marked_and_keeps_its_gender(nicknames):
    for text, mentions in texts(5 * len(patterns()), 1, nicknames):
        entities = {(start, end): entity for start, end, entity in mentions}
        genders = {}
        for word in re.finditer(
            r"\b(?:(he|him|his|himself)|(she|her|herself)|its?|them|their|my|me|you)\b", text, re.I
        ):
            assert word.span() in entities, text
            if word.lastindex:
                assert genders.setdefault(entities[word.span()], word.lastindex) == word.lastindex, text


def test_a_seed_fixes_the_texts(nicknames):
    assert list(texts(50, 3, nicknames)) == list(texts(50, 3, nicknames)) != list(texts(50, 4, nicknames))
