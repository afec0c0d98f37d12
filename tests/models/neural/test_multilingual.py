"""The shipped model for other languages. Its encoder is downloaded, so these run only where the corpora are given."""

import pickle

import pytest

import fastcoref

pytestmark = pytest.mark.usefixtures("data")
GERMAN = "Maria Keller leitet die Firma Solvex in Köln. Sie hat das Unternehmen am 3. Mai gegründet."
FRENCH = "Maria Keller dirige Solvex depuis 2019. Elle dit qu'elle aime son travail."


@pytest.mark.parametrize(
    ("text", "first", "pronoun"),
    [
        ("Das Mädchen ging zum Markt. Es kaufte Äpfel.", "Das Mädchen", "Es"),
        ("La personne n'a pas donné son nom. Elle rappellera demain.", "La personne", "Elle"),
        ("Pedro Ruiz visitó la sede del banco y habló con su director. Él no lo contó.", "Pedro Ruiz", "Él"),
        ("Kari Nordmann startet et selskap i 2019. Hun leder det fortsatt.", "Kari Nordmann", "Hun"),
        ("Jan de Vries opende een winkel. Hij verkoopt er fietsen.", "Jan de Vries", "Hij"),
    ],
)
def test_a_pronoun_finds_its_entity(text, first, pronoun):
    result = fastcoref.load("multilingual").resolve(text)
    assert any({first, pronoun} <= {mention.text for mention in cluster} for cluster in result.clusters)
    assert not result.notes


def test_resolved_text_keeps_the_pronoun_and_adds_the_name():
    result = pickle.loads(pickle.dumps(fastcoref.load("multilingual").resolve(GERMAN)))
    assert result.resolved_text() == GERMAN.replace("Sie", "Sie [Maria Keller]")
    assert "Maria Keller" in result.chunks(70)[1].entities
    with pytest.raises(fastcoref.UsageError):
        result.resolved_text(replace=["speakers"])


def test_entities_are_linked_across_languages():
    documents = [fastcoref.Document.from_text(text, name) for name, text in (("de", GERMAN), ("fr", FRENCH))]
    entity = fastcoref.link_entities(documents, resolver=fastcoref.load("multilingual"))[0]
    assert (entity.name, entity.type, entity.documents) == ("Maria Keller", "person", ["de", "fr"])


def test_the_note_of_an_english_model_names_it():
    assert "`multilingual`" in fastcoref.resolve(f"{GERMAN} Die Kunden sind mit den Batterien zufrieden.").notes[0]
