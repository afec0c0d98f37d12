"""Descriptions and speakers in resolved text."""

import pytest

import fastcoref
from tests.support import result_of


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("{1 Boeing} lost. {1 The company} wept.", "Boeing lost. Boeing wept."),
        ("{1 Boeing} lost. We sued {1 the struggling firm}.", "Boeing lost. We sued Boeing."),
        ("{1 Boeing} lost. {1 The firm's} debt grew.", "Boeing lost. Boeing's debt grew."),
        ("{1 Ida and Bo} won. {1 The twins'} luck held.", "Ida and Bo won. Ida and Bo's luck held."),
        ("{1 Boeing} lost. {1 It} wept.", None),
        ("{1 A firm} lost. {1 The firm} wept.", None),
        ("{1 Boeing} lost. {1 The Seattle firm} wept.", None),
        ("{1 Boeing} lost. {1 The firm that makes jets} wept.", None),
        ("{1 Boeing}, {1 the planemaker}, lost.", None),
        ("{1 Ida} is now {1 the winner}.", None),
        ("{1 The winner} was {1 Ida}.", None),
        ("{1 Boeing} lost. {1 The workers} are sad.", None),
    ],
)
def test_descriptions(marked, expected):
    result = result_of(marked)
    assert result.resolved_text(replace=["descriptions"]) == (expected or result.text)


def test_a_description_inside_a_name_is_replaced_too():
    result = result_of("{1 Boeing} lost. {2 {1 The firm's} chief} left. {2 He} wept.")
    assert result.resolved_text(replace="pronouns, descriptions").endswith("Boeing's chief left. Boeing's chief wept.")


def test_a_description_can_be_kept_and_can_be_doubted():
    result = result_of("{1 Boeing} lost. {1 The firm} wept. {1 The firm} paid.", [0, 0.4, 0.9])
    assert "The firm [Boeing] paid" in result.resolved_text(replace=["descriptions"], keep_pronouns=True)
    assert result.edits(replace=["descriptions"], min_probability=0.5) == []
    assert len(result.edits(replace=["descriptions"], min_probability=0.3)) == 2


def test_a_description_with_markup_inside_stays():
    text = "Disneyland opened in 1955. The **park** is in California."
    assert fastcoref.resolve(text).resolved_text(replace=["descriptions"], min_probability=0) == text


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("I have lost my keys.", "Lena has lost Lena's keys."),
        (
            "I'm late, I've left, I'd like tea, I'll go.",
            "Lena is late, Lena has left, Lena would like tea, Lena will go.",
        ),
        ("I don’t know.", "Lena doesn’t know."),
        ("i dont care", "Lena doesnt care"),
        ("I really try, I apply, I watch, I go.", "Lena really tries, Lena applies, Lena watches, Lena goes."),
        ("I ran, I overslept, I can, I run.", "Lena ran, Lena overslept, Lena can, Lena runs."),
        ("I live in Leeds and work here.", "Lena lives in Leeds and works here."),
        ("I want to go and see.", "Lena wants to go and see."),
        ("My wife and I like tea.", "Lena's wife and Lena like tea."),
        pytest.param(
            "I met Ann and I like Ann.",
            "Lena met Ann and Lena likes Ann.",
            marks=pytest.mark.xfail(strict=True, reason="the tagger misreads the verb"),
        ),
        ("I **have** left.", "Lena **has** left."),
        ("I HATE RAIN.", "LENA HATES RAIN."),
        ("I hurt myself.", "Lena hurt themself."),
        ("Am I late? Do you want me?", "Is Lena late? Does Tom want Lena?"),
        ("You were right, weren't you?", "Tom was right, wasn't Tom?"),
        ("Can you come?", "Can Tom come?"),
        ("I hope you like cake.", "Lena hopes Tom likes cake."),
        ("I sent you money.", "Lena sent Tom money."),
        ("The file you need is yours.", "The file Tom needs is Tom's."),
        ("I'll let you know.", "Lena will let Tom know."),
        ("Thank you. Oh my God. Help yourself. It was, you know, late.", None),
        ("Do you guys agree? We do. Both of you are late.", None),
        ("I am Lena.", None),
    ],
)
def test_speakers(said, expected):
    document = fastcoref.Document.from_turns([("Tom", "Hello."), ("Lena", said)])
    resolved = fastcoref.resolve(document).resolved_text(replace=["speakers"], min_probability=0)
    assert resolved == f"Tom: Hello.\nLena: {expected or said}"


def test_a_quoted_speaker_gets_the_name_of_the_entity():
    result = result_of('"{1 I} hurt {1 myself}," said {1 Ida}, and {1 she} wept. {2 I} know.')
    assert result.resolved_text(replace=["speakers"]) == '"Ida hurt herself," said Ida, and she wept. I know.'
    assert result.resolved_text(replace=["speakers"], keep_pronouns=True).startswith('"I [Ida] hurt myself [Ida],"')


def test_the_speakers_of_tokens_are_used():
    sentences = [["I", "have", "my", "keys", "."], ["I", "agree", "."]]
    result = fastcoref.resolve(fastcoref.Document.from_tokens(sentences, speakers=["Lena", "Tom"]))
    assert result.resolved_text(replace=["speakers"], min_probability=0) == "Lena has Lena's keys .\nTom agrees ."


@pytest.mark.parametrize("replace", [["pronoun"], "names", None, 3, [["pronouns"]]])
def test_an_unknown_kind_is_refused_with_the_choices(replace):
    with pytest.raises(fastcoref.UsageError, match="pronouns, descriptions, speakers"):
        result_of("{1 Ida} ran.").resolved_text(replace=replace)
