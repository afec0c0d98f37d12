import pytest

import fastcoref
from fastcoref.models.file import read_record
from fastcoref.models.neural.completion import completed
from tests.release.support import RELEASE


@pytest.mark.parametrize(
    ("phrase", "name"),
    [
        ("Kestrel Rail director Paula Wendt", "Paula Wendt"),
        ("The poet Anneke van Dorn", "Anneke van Dorn"),
        ("Dr. Paula K. Wendt", "Dr. Paula K. Wendt"),
    ],
)
def test_a_cluster_is_called_by_the_name_alone(phrase, name):
    result = fastcoref.resolve(f"{phrase} arrived on Monday. She spoke for an hour.")
    assert [cluster.name for cluster in result.clusters if cluster[-1].text == "She"] == [name]


@pytest.mark.parametrize(
    ("one", "other"),
    [("Omar Sethi Jr.", "Omar Sethi Sr."), ("Paula Wendt", "Greta Wendt"), ("Mr. Wendt", "Paula Wendt")],
)
def test_names_whose_parts_clash_stay_apart_at_any_bias(one, other):
    result = fastcoref.resolve(f"We met {one} at noon. Later {other} sat down. " * 3, link_bias=50)
    assert not any({one, other} <= {mention.text for mention in cluster} for cluster in result.clusters)
    assert any(mention.text == one for cluster in result.clusters for mention in cluster)


def test_a_join_of_two_forms_has_its_own_probability():
    def probability(second):
        (cluster,) = fastcoref.resolve(f"We met William Orr in June. Later {second} wrote a book.").clusters
        return cluster[-1].probability

    probabilities = {probability(second) for second in ("Bill", "Orr", "William Orr")}
    assert len(probabilities) == 3 and 0.5 < min(probabilities) < max(probabilities) < 1


def test_a_model_from_before_the_stages_gets_them_once():
    record = read_record(RELEASE / "models" / "neural.model")
    whole = completed(record)
    assert {"names.weights", "speakers.roles"} <= whole.arrays.keys() - record.arrays.keys()
    assert completed(whole) is whole
