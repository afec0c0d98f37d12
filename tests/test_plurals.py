"""A "they" for two who were named apart."""

import pickle

import pytest

import fastcoref
from fastcoref import io
from fastcoref.output.records import render

STORY = "Ingrid phoned Oskar. They quarrelled for an hour."


def plural_of(result):
    (found,) = [cluster for cluster in result.clusters if cluster.members]
    return found


def test_it_has_both_as_members_and_is_neither():
    result = fastcoref.resolve(STORY)
    plural = plural_of(result)
    assert [mention.text for mention in plural] == ["They"]
    assert [member.name for member in plural.members] == ["Ingrid", "Oskar"] and plural.name == "Ingrid and Oskar"
    assert result.resolved_text().endswith("Ingrid and Oskar quarrelled for an hour.")
    assert [member["name"] for member in plural.to_dict()["members"]] == ["Ingrid", "Oskar"]
    assert plural_of(pickle.loads(pickle.dumps(result))).members == plural.members


@pytest.mark.parametrize(
    "text", ["Ingrid phoned the twins. They were out.", "Kit Marsh is a painter. They live in Leeds."]
)
def test_another_they_has_none(text):
    assert not any(cluster.members for cluster in fastcoref.resolve(text, singletons=True).clusters)


def test_the_users_word_outranks_it():
    result = fastcoref.resolve(STORY, must_link=[((14, 19), (21, 25))])
    assert [([mention.text for mention in each], each.members) for each in result.clusters] == [(["Oskar", "They"], ())]


def test_it_is_written_and_read_as_split_ante(tmp_path):
    (path := tmp_path / "story.conllu").write_text(render(fastcoref.resolve(STORY), "conllu"), encoding="utf-8")
    (document,) = fastcoref.read(path)
    ((plural, members, _),) = document.gold.splits
    assert [document.words[document.gold.mentions.starts[row]] for row in (plural, *members)] == [
        "They",
        "Ingrid",
        "Oskar",
    ]


def test_every_split_antecedent_of_gum_is_read(data):
    for path in sorted((data / "gum" / "dev").iterdir()):
        (document,) = io.read(path)
        assert len(document.gold.splits) == path.read_text(encoding="utf-8").count("SplitAnte="), path
