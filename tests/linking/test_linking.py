"""Which clusters become one entity."""

import pickle

import pytest

import fastcoref
from fastcoref import InputError, UsageError, link_entities
from fastcoref.linking import scoring
from tests.linking.support import NEWS, called, results, summary


@pytest.fixture(scope="module")
def entities():
    with link_entities(results()) as table:
        yield table


def test_a_nickname_and_a_surname_join_the_full_name(entities):
    (ebbers,) = called(entities, "Bernie Ebbers")
    assert (ebbers.name, ebbers.type, ebbers.documents) == ("Bernard Ebbers", "person", ["trial", "appeal", "prison"])
    assert {"he", "his", "himself"} <= {mention.text for mention in ebbers.mentions}
    assert all(NEWS[each.document][each.start : each.end] == each.text for each in ebbers.mentions)
    assert [each.text for each in ebbers.quotations] == ['"I am innocent,"']


def test_an_acronym_joins_its_words(entities):
    assert [(each.name, each.documents) for each in called(entities, "ECB")] == [
        ("European Central Bank", ["rates", "euro"])
    ]


def test_a_senator_and_a_goalkeeper_are_two(entities):
    assert sorted(each.documents for each in called(entities, "Alan Hartley")) == [["match"], ["senate"]]


def test_a_town_and_its_club_are_two():
    texts = {
        "town": "She was born in Norwich, a city in England, and lived in Norwich near the cathedral.",
        "club": "Norwich City Football Club signed a striker. The club beat Arsenal in the league.",
    }
    assert all(len(each.documents) == 1 for each in link_entities(results(texts)))


def test_the_table_is_a_sequence_with_the_most_mentioned_first(entities):
    listed = list(entities)
    counts = [len(each.mentions) for each in listed]
    assert counts == sorted(counts, reverse=True) and len(entities) == len(listed) > 5
    for index in (0, -1, slice(2, 5), slice(None, None, -2), slice(4, 2)):
        assert entities[index] == listed[index]
    assert entities.get(listed[1].id) == listed[1] and entities.get(10**6) is None


def test_results_that_were_stored_link_as_they_did(entities):
    assert summary(link_entities(pickle.loads(pickle.dumps(results())))) == summary(entities)


def test_aliases_join_part_and_give_a_type():
    aliases = {
        "Bernard Ebbers": {"different_from": ["Bernie Ebbers"]},
        "MCI": {"names": ["WorldCom", "Everton"], "type": "carrier"},
    }
    entities = link_entities(results(), aliases=aliases)
    assert called(entities, "Bernie Ebbers") != called(entities, "Bernard Ebbers")
    (firm,) = called(entities, "WorldCom")
    assert (firm.name, firm.type, firm.documents) == ("MCI", "carrier", ["trial", "appeal", "prison", "match"])


def test_the_pairs_grow_with_the_documents_though_all_have_one_name(monkeypatch):
    counts, log_odds = [], scoring.Comparison.log_odds

    def counted(self, pairs, *more):
        counts[-1] += len(pairs)
        return log_odds(self, pairs, *more)

    monkeypatch.setattr(scoring.Comparison, "log_odds", counted)
    for size in (60, 600):
        counts.append(0)
        texts = {str(n): f"Maria Lindqvist, the trade minister, met {n} exporters." for n in range(size)}
        assert [len(each.documents) for each in link_entities(results(texts))] == [size]
    assert counts[1] < 12 * counts[0]


@pytest.mark.parametrize("text", ["", "it rained.", "Ann\0 Lee met \ud800 Bob Ray. She left.", "A" * 500 + " left."])
def test_odd_texts(text):
    for entity in link_entities([fastcoref.resolve(text)]):
        assert all(len(each.text) == each.end - each.start for each in entity.mentions)


def test_what_cannot_be_linked_is_named():
    assert len(link_entities([])) == 0
    with pytest.raises(InputError, match="position 1"):
        link_entities([*results()[:1], 7])
    with link_entities(results()) as entities, pytest.raises(UsageError, match="save"):
        pickle.dumps(entities)
    with pytest.raises(UsageError, match="closed"):
        len(entities)
