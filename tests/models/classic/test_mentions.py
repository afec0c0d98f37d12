"""Mention attributes, from each kind of file."""

from dataclasses import replace

import numpy as np
import pytest

import fastcoref
from fastcoref.core.clustering import NONE, Clustering, int_array
from fastcoref.models.classic.features import FEATURE_SETS
from fastcoref.models.classic.mentions.encode import encode
from fastcoref.models.classic.mentions.schema import Gender, Kind, Number, Role, SemanticClass
from tests.models.classic.support import annotated, parse, random_document, table_of

SOON = FEATURE_SETS["soon"]


def name(text, head=0):
    """A phrase whose capitalised words are tagged as names, and all hang on one."""
    words = text.split()
    tags = ["CD" if word[0].isdigit() else "NNP" if word[0].isupper() else "DT" for word in words]
    heads = [0 if place == head % len(words) else head % len(words) + 1 for place in range(len(words))]
    return "[ " + " ".join(f"{w}/{t}/{h}/flat" for w, t, h in zip(words, tags, heads, strict=True)) + " ]"


def holds(feature, document, candidate=0, mention=1, features=SOON):
    columns = features.arcs(table_of(document)).describe(np.array([candidate]), mention)
    return f"{feature}=yes:ALL" in [features.columns[column] for column in columns]


@pytest.mark.parametrize(
    ("phrase", "semantic_class", "gender", "number"),
    [
        ("[ she/PRP ]", "female", "female", "singular"),
        ("[ them/PRP ]", "entity", "unknown", "plural"),
        ("[ uncle/NN ]", "male", "male", "singular"),
        ("[ women/NNS ]", "female", "female", "plural"),
        ("[ surgeons/NNS ]", "person", "unknown", "plural"),
        ("[ committee/NN ]", "organization", "neuter", "singular"),
        ("[ cities/NNS ]", "location", "neuter", "plural"),
        ("[ hammer/NN ]", "artifact", "neuter", "singular"),
        ("[ dollars/NNS ]", "money", "neuter", "plural"),
        ("[ %/NN ]", "percent", "neuter", "singular"),
        ("[ 10:30/CD ]", "time", "neuter", "unknown"),
        ("[ zorb/NN ]", "entity", "unknown", "singular"),
        (name("Mrs. Robert Zorb"), "female", "female", "singular"),
        (name("Dr. Susan Zorb"), "female", "female", "singular"),
        (name("Thomas Zorb"), "male", "male", "singular"),
        (name("Zorb Corp."), "organization", "neuter", "singular"),
        (name("John Zorb University", -1), "organization", "neuter", "singular"),
        (name("New York", -1), "location", "neuter", "singular"),
        (name("May 8"), "date", "neuter", "singular"),
        ("[ Ann/NNP and/CC/3/cc Bob/NNP/1/conj ]", "female", "unknown", "plural"),
    ],
)
def test_class_gender_and_number(phrase, semantic_class, gender, number):
    row = table_of(parse(phrase)).rows[0]
    found = SemanticClass(row["semantic_class"]).name, Gender(row["gender"]).name, Number(row["number"]).name
    assert found == (semantic_class, gender, number)


@pytest.mark.parametrize(
    ("first", "second", "alias"),
    [
        ("Bent Simpson", "Mr. Simpson", True),
        ("Mary Jones", "Jones", True),
        ("Mary Jones", "Mary Smith", False),
        ("King of Athens", "Athens", False),
        ("International Business Machines Corp.", "IBM", True),
        ("International Business Machines Corp.", "I.B.M.", True),
        ("International Business Machines Corp.", "IBN", False),
        ("Zorb Ltd", "Zorb", True),
        ("Zorb Ltd", "Blip Ltd", False),
        ("January 8 , 2009", "8 Jan.", True),
        ("January 8 , 2009", "2009-01-08", True),
        ("January 8 , 2009", "January 8 , 2010", False),
        ("January 8", "January 9", False),
        ("January 2009", "2009", False),
        ("Table 4", "Table 8", False),
    ],
)
def test_aliases(first, second, alias):
    assert holds("one is an alias", parse(name(first), name(second))) == alias
    assert holds("one is an alias", parse(name(second), name(first))) == alias


def test_the_thesis_examples_of_string_match_and_apposition():
    computers = parse("[ the/DT/2/det computer/NN ]", "[ A/DT/2/det computer/NN ]", "[ this/DT ]", "[ that/DT ]")
    assert holds("same words but for articles", computers)
    assert not holds("same words but for articles", computers, 2, 3)
    gates = "[ Bill/NNP Gates/NNP/1/flat ] ,/,/1/punct [ the/DT/5/det chairman/NN/1/{} ]"
    assert holds("one is an appositive", parse(gates.format("appos")))
    assert holds("one is an appositive", parse(gates.format("dep")))  # by the comma alone
    assert not holds("one is an appositive", parse(gates.format("conj")))


def read(tmp_path, text):
    (tmp_path / "file").write_text(text, encoding="utf-8")
    return next(fastcoref.read(tmp_path / "file"))


def test_three_kinds_of_syntax_give_the_same_attributes(tmp_path):
    ud = parse(
        "[ Zorb/NNP/7/nsubj ] ,/,/1/punct [ [ our/PRP$/4/nmod:poss ] aunt/NN/1/appos ] is/VBZ/7/cop"
        " [ a/DT/7/det pilot/NN ]"
    )
    words = list(zip(ud.words, ud.xpos, ["(0)", "-", "(1|(2)", "1)", "-", "(3", "3)"], strict=True))
    bits = ["(TOP(S(NP(NP*)", "*", "(NP*", "*))", "(VP*", "(NP*", "*))))"]
    lines = [f"d 0 {i} {w} {t} {bits[i]} - - - - * {c}" for i, (w, t, c) in enumerate(words)]
    treebank = read(tmp_path, "\n".join(["#begin document (d); part 000", *lines, "", "#end document\n"]))
    arcs = ["5 SBJ", "1 P", "4 NMOD", "1 APPO", "0 ROOT", "7 NMOD", "5 PRD"]
    lines = [
        "\t".join(f"{i + 1} {w} _ _ {t} _ _ _ {arcs[i].replace(' ', ' _ ')} _ _ _ _ _ {c.replace('-', '_')}".split())
        for i, (w, t, c) in enumerate(words)
    ]
    semeval = read(tmp_path, "\n".join(["#begin document d", *lines, "", "#end document d\n"]))
    assert treebank.parents is None
    for document in ud, treebank, semeval:
        table = table_of(document)
        assert [document.words[head] for head in table.mentions.heads] == ["Zorb", "aunt", "our", "pilot"]
        assert table.rows["appositive_of"].tolist() == [NONE, 0, NONE, NONE]
        assert table.rows["predicate_of"].tolist() == [NONE, NONE, NONE, 0]
        assert table.rows["kind"].tolist() == [Kind.proper, Kind.common, Kind.pronoun, Kind.common]
        assert table.rows["nested"].tolist() == [0, 0, 1, 0]
        assert table.rows["role"][0] == Role.subject


def test_a_coordination_in_parse_bits_is_plural():
    layers = {"words": ["Ann", "and", "Bob"], "xpos": ["NNP", "CC", "NNP"], "constituents": [(0, 3, "NP")]}
    document = annotated([(0, 3), (0, 1), (2, 3)], [0, 1, 2], sentence_starts=int_array([0, 3]), **layers)
    assert table_of(document).rows["number"].tolist() == [Number.plural, Number.singular, Number.singular]


def test_morphology_and_named_entities_come_before_the_word_lists():
    document = replace(
        parse("[ Zorb/n ] [ taules/n ] [ ella/p ]"),
        feats=["postype=proper|gen=c|num=c", "postype=common|gen=f|num=p", "gen=f|num=s"],
        named_entities=[(0, 1, "org")],
    )
    rows = table_of(document).rows
    assert rows["kind"].tolist() == [Kind.proper, Kind.common, Kind.pronoun]
    assert rows["semantic_class"][0] == SemanticClass.organization
    assert rows["gender"][1:].tolist() == [Gender.female, Gender.female]
    assert rows["number"][1:].tolist() == [Number.plural, Number.singular]


def test_rows_do_not_depend_on_gold_clusters_or_types():
    document = random_document(1)
    mentions = document.gold.mentions
    other = replace(document, gold=Clustering(mentions, int_array(range(len(mentions))), types=["x"] * len(mentions)))
    for changed in other, replace(document, gold=None):
        assert encode(changed, mentions).rows.tobytes() == table_of(document).rows.tobytes()


def test_a_taggers_cyclic_parents_and_odd_words_are_survived():
    document = parse("[ \ud800/NNP/2/appos ] [ ²/CD/1/appos ] [ ./NNP/3/conj ] [ _/NNP/4/cop ]")
    mentions = replace(document.gold.mentions, heads=int_array(range(4)))
    assert encode(document, mentions).rows["appositive_of"].tolist() == [1, 0, NONE, NONE]
