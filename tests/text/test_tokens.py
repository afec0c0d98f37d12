import unicodedata
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastcoref
from fastcoref._ext.text.quotations import EDGES, find_quotations
from fastcoref._ext.text.words import hash_words
from fastcoref.core.document import Document
from fastcoref.core.errors import InputError
from fastcoref.text.language import Language

ENGLISH = Language.read()


def tokenise(text, language=ENGLISH):
    return language.tokenise(Document("test", text=text))


def sentences(text):
    document = tokenise(text)
    return [" ".join(document.words[start:end]) for start, end in pairwise(document.sentence_starts)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Ida's dog can't swim.", "Ida 's dog ca n't swim ."),
        ("THEY’RE here, O'Neill", "THEY ’RE here , O'Neill"),
        ("Menem 's plan cannot fail", "Menem 's plan can not fail"),
        ("a well-known non-profit co-op", "a well - known non-profit co-op"),
        ("Dr. J. Ames of the U.S. paid $1,250.50 at 9:30.", "Dr. J. Ames of the U.S. paid $ 1,250.50 at 9:30 ."),
        (
            "(see https://example.org/a?b=1), or ida@example.org.",
            "( see https://example.org/a?b=1 ) , or ida@example.org .",
        ),
        ("Wait... no--yes!!", "Wait ... no -- yes !!"),
        ("\ufeffa\u00a0b\tc\x00d\u200be", "a b c d e"),
        ("🎉🎉Mira", "🎉🎉 Mira"),
        ("**Ida**'s *old* (***red***) van", "Ida 's old ( red ) van"),
        ("* 2*3 * 4 f**k ****", "* 2 * 3 * 4 f ** k ****"),
        ("<B>Ida</B> is <a href=\"x y\" rel='z'>here</a>, too", "Ida is here , too"),
        ("if a <b and c> d <name>", "if a < b and c > d < name >"),
    ],
)
def test_tokens(text, words):
    assert list(tokenise(text).words) == words.split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mr. Ames left. He ran.", ["Mr. Ames left .", "He ran ."]),
        ("She saw the U.S. Army in the U.S. It was big.", ["She saw the U.S. Army in the U.S.", "It was big ."]),
        ("Anna\nMarsh sold it because\r\nshe was tired.", ["Anna Marsh sold it because she was tired ."]),
        ("Early life\r\n\r\nHe was born.", ["Early life", "He was born ."]),
        ("<h1>Plans</h1><p>We left.<br />They ran.</p>", ["Plans", "We left .", "They ran ."]),
        ("# Plans\nWe left.", ["Plans", "We left ."]),
        ("CHAPTER ONE\nWe left.", ["CHAPTER ONE", "We left ."]),
        ("Bring:\n- a map\n- two ropes\n  of hemp\nThen go.", ["Bring :", "- a map", "- two ropes of hemp Then go ."]),
        ("1. Boil it.\n2. Stir it.", ["1 . Boil it .", "2 . Stir it ."]),
        ("“Go!” she said. “Now.” He went.", ["“ Go ! ” she said .", "“ Now . ”", "He went ."]),
        ("He won.[7] She lost. [8] [9] They left.", ["He won . [ 7 ]", "She lost . [ 8 ] [ 9 ]", "They left ."]),
        ("Career\nShe " + "ran and " * 20 + "won.", ["Career", "She " + "ran and " * 20 + "won ."]),
    ],
)
def test_sentences(text, expected):
    assert sentences(text) == expected


@given(st.text(st.sampled_from("aB1 .,'’\"-\n\r:/@[]_#*é\u0301\ud800🎉。n't") | st.characters(), max_size=60))
def test_tokens_are_in_order_and_skip_only_blanks_and_markup(text):
    document = tokenise(text)
    bounds = [0, *document.offsets.ravel().tolist(), len(text)]
    assert bounds == sorted(bounds)
    assert all(document.words)
    reading = document.layout.reading if document.layout else text
    skipped = "".join(reading[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True))
    assert all(c.isspace() or unicodedata.category(c) in ("Cc", "Cf") for c in skipped)
    assert document.sentence_starts[0] == 0 and document.sentence_starts[-1] == len(document.words)
    assert (np.diff(document.sentence_starts) > 0).all()


@pytest.mark.parametrize("marked", ["**{}**", "*{}*", "<b>{}</b>", "<p>{}"])
def test_markup_changes_no_link_and_stays_in_the_text(marked):
    result = fastcoref.resolve(marked.format("Maria") + " oiled her bicycle. Then " + marked.format("she") + " left.")
    assert [[mention.text for mention in cluster] for cluster in result.clusters] == [["Maria", "her", "she"]]
    assert result.resolved_text() == result.text.replace("her", "Maria's").replace("she", "Maria")


def test_agrees_with_gum_on_its_own_text(data):
    same = np.zeros((2, 2))
    for gold in fastcoref.read(data / "gum" / "dev"):
        ours = tokenise(gold.text)
        for row, spans in enumerate((lambda d: d.offsets, lambda d: d.offsets[d.sentence_starts[:-1]])):
            wanted, found = (set(map(tuple, spans(document).tolist())) for document in (gold, ours))
            same[row] += 2 * len(wanted & found), len(wanted) + len(found)
    assert (same[:, 0] / same[:, 1] > [0.99, 0.95]).all()


def test_hashes_ignore_case_accents_and_quote_style_and_never_change():
    assert len(set(hash_words(["Zoë’s", "ZOE'S", "zoe\u0308's", "_Zoe_'s"]))) == 1
    assert hash_words(["she", "he"]).tolist() == [15269939984736938351, 17160337912596635091]  # model files hold these


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ('Al said, "I can\'t." Bo left.', "I ca n't ."),
        ("‘It’s mine,’ said Al, ‘all mine.’", "It ’s mine , all mine ."),
        ("“He said ‘no’ twice.” The boys’ dog left.", "He said ‘ no ’ twice ."),
        ('"Never closed\n\nA new paragraph.', "Never closed"),
    ],
)
def test_quotations(text, quoted):
    document = tokenise(text)
    turns = find_quotations(text, document.offsets, document.sentence_of_tokens())[EDGES]
    inside = [
        word
        for word, turn, before in zip(document.words, turns, [0, *turns], strict=False)
        if turn % 2 and turn == before
    ]
    assert inside == quoted.split()


def test_word_lists_are_data():
    german = Language({"abbreviations": ["bzw."]})
    assert list(tokenise("Ida's bzw. Mr. X", german).words) == ["Ida's", "bzw.", "Mr", ".", "X"]


@pytest.mark.parametrize("content", ["{", "[]", '{"pronuns": {}}', '{"clitics": "s"}', '{"titles": {"x": ["a"]}}'])
def test_bad_word_lists_name_the_file(tmp_path, content):
    (tmp_path / "lists.json").write_text(content)
    with pytest.raises(InputError, match=r"lists\.json.*lay it out like"):
        Language.read(tmp_path / "lists.json")
