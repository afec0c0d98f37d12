import pickle
import re
import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastcoref
from tests.paths import ROOT

FERRY = (ROOT / "examples" / "ferry.txt").read_text(encoding="utf-8")
ELIZABETH, THORNE = "Elizabeth Marlow", "Mr. Thorne"
SPEAKERS = [THORNE, ELIZABETH, ELIZABETH, THORNE, ELIZABETH, "Tom", ELIZABETH, ELIZABETH, "Mrs. Thorne"]


def speakers(result):
    names = {character.cluster: character.name for character in result.characters}
    return [names.get(quotation.speaker) for quotation in result.quotations]


def with_marks(text, marks):
    return re.sub(r'"([^"]*)"', rf"{marks[0]}\1{marks[1]}", text)


@pytest.mark.parametrize("marks", ['""', "“”", "''", "‘’", "«»"])
@pytest.mark.parametrize(
    "layout",
    [
        str,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: "\n\n".join(textwrap.fill(part, 40) for part in text.split("\n\n")),
    ],
)
def test_speakers_by_tag_pronoun_action_and_turn(reader, marks, layout):
    result = reader.resolve(layout(with_marks(FERRY, marks)))
    assert speakers(result) == SPEAKERS
    for quotation in result.quotations:
        assert result.text[quotation.start : quotation.end] == quotation.text
        assert quotation.text[0] + quotation.text[-1] == marks and 0.5 < quotation.probability <= 1


@pytest.mark.parametrize(
    "marked",
    [
        "Ida said, ⟦\"He told me 'go home,' so I went.\"⟧",
        "⟦‘He said “not the boys’ room,” and left,’⟧ said Ida.",
        "⟦'I don't like 'em,'⟧ said Ida. The girls' coats were wet.",
        "It was the boys' turn, and 'twas late in the '90s.",
        'They dined at the "Red Lion" that night. The shelf was 12" wide.',
        'Ida began: ⟦"It was dark.⟧\n\n⟦"Then it was light."⟧',
        '⟦"Wait--"⟧ she began. ⟦"No!"⟧',
        '⟦He is gone,"⟧ said Ida.\n\n⟦"Where?"⟧ asked Tom.',
    ],
)
def test_marks_are_paired(reader, marked):
    result = reader.resolve(re.sub("[⟦⟧]", "", marked))
    assert [quotation.text for quotation in result.quotations] == re.findall("⟦(.*?)⟧", marked)


@pytest.mark.parametrize("with_speakers", [False, True])
@pytest.mark.parametrize("marks", ['""', "“”"])
def test_a_missing_mark_spoils_only_its_paragraph(reader, marks, with_speakers):
    text = with_marks(FERRY, marks)
    whole = reader.resolve(text)
    for place in (index for index, sign in enumerate(text) if sign in marks):
        start, end = text.rfind("\n", 0, place), text.find("\n", place)
        found = []
        for result in (whole, reader.resolve(text[:place] + " " + text[place + 1 :])):
            rows = zip(result.quotations, speakers(result), strict=True)
            found.append([(one.text, with_speakers and name) for one, name in rows if not start < one.start < end])
        assert found[0] == found[1], text[start:end]


def test_a_speech_goes_on_over_paragraphs(reader):
    text = 'Ida looked at Tom.\n\n"I went to town," she said. "It was cold.\n\n"Then I came home."\n\n"Good," said Tom.'
    assert speakers(reader.resolve(text)) == ["Ida", "Ida", "Ida", "Tom"]


def test_turns_alternate_through_a_long_exchange(reader):
    lines = [f'"{line}"' for line in ["Was it cold?", "It was.", "And after that?", "We went on."] * 4]
    opening = ["Ida Marsh and Tom Reed sat down.", '"Tell me," said Ida.', '"Very well," said Tom.']
    result = reader.resolve("\n\n".join(opening + lines))
    assert speakers(result) == ["Ida Marsh", "Tom Reed"] * 9
    assert result.quotations[0].probability > result.quotations[-1].probability


def test_i_is_the_speaker_and_you_the_addressee(reader):
    result = reader.resolve(FERRY)
    owners = {m.start: character.name for character in result.characters for m in character.cluster}
    wanted = {"You are": ELIZABETH, "I am": ELIZABETH, "you mine": ELIZABETH, "I have yours": ELIZABETH}
    wanted |= {"my glove": ELIZABETH, "You had": "Tom", "I have only": "Mrs. Thorne"}
    assert {words: owners.get(FERRY.index(words)) for words in wanted} == wanted
    assert result.quotations[0].addressee is result.characters[0].cluster


@pytest.mark.parametrize(
    ("text", "pronoun", "name"),
    [
        ('"Your garden there was small," said Nora.', "Your", "Nora"),
        ("“You have been away then?” asked Victor, a little surprised.", "You", "Victor"),
        ('"What do I want, Perkins?"', "I", "Perkins"),
        ('"I should like that so much, Miss Alice."', "I", "Miss Alice"),
    ],
)
def test_the_only_person_named_is_not_both_speaker_and_addressee(text, pronoun, name):
    clusters = [{mention.text for mention in cluster} for cluster in fastcoref.resolve(text, singletons=True).clusters]
    assert [name in cluster for cluster in clusters if pronoun in cluster] == [False]


def test_news(reader):
    result = reader.resolve(
        "Mayor Ana Ruiz met the union's leader, Paul Okafor, on Monday.\n\n"
        '"I will not sign this," Okafor told reporters. "We need more time."\n\n'
        'Ruiz said: "The offer stands."\n\n'
        '"Talks will resume," the transport ministry said in a statement.'
    )
    assert speakers(result) == ["Paul Okafor", "Paul Okafor", "Mayor Ana Ruiz", None]
    assert result.quotations[-1].speaker.name == "the transport ministry"


@pytest.mark.parametrize("path", sorted((ROOT / "tests" / "cases").glob("*.model")), ids=lambda path: path.stem)
def test_any_model_gives_quotations(path):
    result = fastcoref.load(path).resolve(FERRY)
    assert len(result.quotations) == len(SPEAKERS)
    assert all(one.cluster is one.quotations[0].speaker for one in result.characters if one.quotations)


def test_a_pickled_result_keeps_its_story(reader):
    result = reader.resolve(FERRY)
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.quotations, copy.characters) == (result.quotations, result.characters)


PIECES = [
    '"',
    "“",
    "”",
    "'",
    "‘",
    "’",
    " ",
    " ",
    "\n\n",
    "\n",
    ". ",
    ", ",
    "?",
    "--",
    " said ",
    " and ",
    "Ida",
    "Tom Reed",
]
PIECES += ["Mr. ", "Miss ", "Reed", " I ", " you ", " she ", " my aunt ", "'s ", "_", "Ida: ", "é😀"]


@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join))
def test_any_text_gives_a_sound_result(reader, text):
    result = reader.resolve(text)
    edges = [edge for one in result.quotations for edge in (one.start, one.end)]
    assert edges == sorted(edges) and all(0 <= one.probability <= 1 for one in result.quotations)
    assert all(one.name and len(one.cluster) for one in result.characters)
    clustering = result._clustering
    linked = np.flatnonzero(clustering.antecedents >= 0)
    assert (clustering.antecedents[linked] < linked).all()
    assert (clustering.labels[clustering.antecedents[linked]] == clustering.labels[linked]).all()
    assert len(clustering.labels) - len(linked) == len(set(clustering.labels.tolist()))
    assert np.flatnonzero(~np.isnan(clustering.probabilities)).tolist() == linked.tolist()


def test_a_speaker_is_the_person_in_the_tag(reader):
    (quotation,) = reader.resolve('"The line reopens in May," said Kestrel Rail director Paula Wendt.').quotations
    assert quotation.speaker.name == "Paula Wendt"


def test_there_is_no_addressee_where_the_text_shows_none(reader):
    text = '"The bridge is safe," said Paula Wendt.\n\n"The repairs took too long," said Omar Sethi.'
    assert [one.addressee for one in reader.resolve(text).quotations] == [None, None]
