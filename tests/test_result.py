import gc
import json
import pickle
import weakref
from dataclasses import replace

import pytest

import fastcoref
from fastcoref.core.clustering import int_array
from fastcoref.core.document import Document
from fastcoref.result import Result
from tests.support import chain_clustering, result_of

STORY = "{1 Ann Lee} fed {2 {1 her} old dog} in {3 Leeds}. {2 It} bit {1 her}."


def test_clusters_have_names_and_mentions_have_places():
    result = result_of(STORY)
    ann, dog = result.clusters
    assert (ann.name, ann.type, dog.name) == ("Ann Lee", "person", "her old dog")
    assert [(m.start, m.end, m.text, m.head, m.probability) for m in dog] == [
        (12, 23, "her old dog", "dog", None),
        (34, 36, "It", "It", 0.75),
    ]
    assert [result.document.words[i] for i in dog[0].tokens] == ["her", "old", "dog"]


def test_singletons_come_only_when_asked_for():
    assert [cluster.name for cluster in result_of(STORY, singletons=True).clusters] == [
        "Ann Lee",
        "her old dog",
        "Leeds",
    ]


def test_an_entity_without_a_noun_phrase_is_called_by_its_first_mention():
    assert result_of("{1 She} rang. {1 She} left.").clusters[0].name == "She"
    assert result_of("{1 Tom sold" + " the very" * 20 + " farm}. {1 It} hurt.").clusters[0].name.endswith("…")


def test_no_text_is_an_ordinary_result():
    result = result_of("")
    assert (result.clusters, result.resolved_text(), repr(result)) == ([], "", "<Result with 0 clusters>")


def test_repr_is_readable_and_short():
    assert repr(result_of(STORY)) == (
        "<Result with 2 clusters\n"
        "  <Cluster 'Ann Lee' (person): 'Ann Lee', 'her', 'her'>\n"
        "  <Cluster 'her old dog' (person): 'her old dog', 'It'>>"
    )
    assert len(repr(result_of("".join(f"{{{i % 50} Ann}} sat. " for i in range(1000))))) < 2000


def test_to_dict_is_strict_json():
    plain = json.loads(json.dumps(result_of(STORY).to_dict(), allow_nan=False))
    assert plain["clusters"][1]["mentions"][1] == {
        "start": 34,
        "end": 36,
        "text": "It",
        "head": "It",
        "probability": 0.75,
    }
    assert plain["text"][34:36] == "It"


def test_a_result_pickles_without_its_model():
    result = result_of(STORY, evidence=lambda _: ["a lambda cannot be pickled"])
    assert result.clusters
    copy = pickle.loads(pickle.dumps(result))
    assert copy.clusters == result.clusters
    assert copy.explain(*copy.clusters[1]).links[0].evidence == []


def test_a_dropped_result_is_freed_without_the_collector():
    result = result_of(STORY)
    assert result.clusters[0].name and result.resolved_text() and result.explain(*result.clusters[1])
    document = weakref.ref(result.document)
    gc.disable()
    try:
        del result
        assert document() is None
    finally:
        gc.enable()


def test_tokens_get_a_text_with_a_sentence_a_line():
    document = Document("d", ["Ann", "sat", ".", "She", "ate", "."], int_array([0, 3, 6]))
    result = Result(document, chain_clustering([(0, 1), (3, 4)], [0, 0]))
    assert [result.text[m.start : m.end] for m in result.clusters[0]] == ["Ann", "She"]
    assert result.resolved_text() == "Ann sat .\nAnn ate ."


def test_the_head_ends_a_name_where_no_rule_could():
    assert result_of("{1 The man people fear} came. {1 He} sat.").resolved_text().endswith("The man people fear sat.")
    result = result_of("{1 The man people fear} came. {1 He} sat.")
    result._clustering.mentions.heads[0] = 1
    assert result.resolved_text().endswith(". The man sat.")


def test_a_verb_taken_for_the_head_is_dropped():
    assert result_of("{1 The old man sat} down. {1 He} ate.").resolved_text().endswith(". The old man ate.")


def test_a_weak_link_spares_the_pronouns_that_hang_on_it():
    result = result_of(
        "{1 Ann} said {1 she} won. {1 She} sat. {1 She} ate. {1 Ann} said {1 she} left.", [0, 0.9, 0.3, 0.9, 0.3, 0.9]
    )
    assert result.resolved_text(min_probability=0.5) == "Ann said Ann won. She sat. She ate. Ann said Ann left."
    assert [edit.old for edit in result.edits(min_probability=0.2)] == ["she", "She", "She", "she"]


@pytest.mark.parametrize(("probability", "expected"), [(0.9, "Before Ann spoke"), (0.3, "Before she spoke")])
def test_a_pronoun_that_comes_first_depends_on_the_link_to_it(probability, expected):
    result = result_of("Before {1 she} spoke, {1 Ann} stood.", probability)
    assert result.resolved_text(min_probability=0.5).startswith(expected)


def test_min_probability_is_checked():
    result = result_of(STORY)
    with pytest.raises(fastcoref.FastcorefError, match="from 0 to 1"):
        result.resolved_text(min_probability=50)
    with pytest.raises(fastcoref.FastcorefError, match="no probability"):
        Result(result.document, replace(result._clustering, probabilities=None)).resolved_text(min_probability=0.5)


def test_explain_follows_the_chain():
    result = result_of(STORY, evidence=lambda mention: [f"reason {mention}"])
    ann = result.clusters[0]
    assert str(result.explain(ann[2], (0, 7))) == (
        "'her' at 41 and 'Ann Lee' at 0 are joined by 2 links:\n"
        "'her' at 12 -> 'Ann Lee' at 0, probability 0.75\n  reason 2\n"
        "'her' at 41 -> 'her' at 12, probability 0.75\n  reason 5"
    )


def test_explain_goes_through_a_shared_antecedent():
    result = result_of("{1 Ann} said {1 she} lost {1 her} key, and {1 she} wept.")
    result._clustering.antecedents[:] = [-1, 0, 1, 1]
    _, she, her, last = result.clusters[0]
    assert [(link.mention, link.antecedent) for link in result.explain(her, last).links] == [(her, she), (last, she)]
    result._clustering.antecedents[3] = -1
    assert "as a whole" in str(result.explain(her, last))


def test_explain_asks_the_model_about_few_links_of_a_long_chain():
    asked = []
    result = result_of("{1 Ann} sat. " * 100, evidence=lambda mention: asked.append(mention) or [])
    assert "99 links" in str(result.explain(result.clusters[0][0], result.clusters[0][-1]))
    assert len(asked) < 10


def test_explain_of_unlinked_or_foreign_mentions():
    result = result_of(STORY)
    ann, dog = result.clusters
    assert not result.explain(ann[0], dog[0]).linked
    for foreign in ((0, 3), "Ann", None, result_of("{1 Bob Lee} sat. {1 He} ate.").clusters[0][0]):
        with pytest.raises(fastcoref.FastcorefError, match="not a mention"):
            result.explain(ann[0], foreign)
