"""The columns of Democrat and ANCOR."""

from dataclasses import replace

import pytest

from fastcoref import Document, io
from fastcoref.core.errors import FastcorefWarning, InputError
from tests.io import samples
from tests.io.samples import entities, parsed, saved, tabbed

DEMOCRAT = tabbed("""\
#begin document (conte); part 000
1-2 Au _ _ _ _ _ _ _ _ - 0 * * _
1 À à ADP _ _ 3 case _ _ spk1 0 * * _
2 le le DET _ Definite=Def|Gender=Masc 3 det _ _ spk1 0 * * (0
3 port port NOUN _ Gender=Masc|Number=Sing 6 obl _ _ spk1 0 * * 0)
4 Zoé Zoé PROPN _ _ 6 nsubj _ _ spk1 0 (PER (PER (1
5 Roux Roux PROPN _ _ 4 flat _ _ spk1 0 *) PER) 1)
6 rame ramer VERB _ Mood=Ind 0 root _ _ spk1 0 * * _

1 Elle il PRON _ Gender=Fem 2 nsubj _ _ spk2 1 * * (1)
2 sort sortir VERB _ Mood=Ind 0 root _ _ spk2 1 * * _
3-4 du _ _ _ _ _ _ _ _ - 1 * * _
3 de de ADP _ _ 5 case _ _ spk2 1 * * _
4 le le DET _ Definite=Def 5 det _ _ spk2 1 * * (0
5 port port NOUN _ Gender=Masc 2 obl _ _ spk2 1 * * 0)

#end document
""")
WORDS = ["À", "le", "port", "Zoé", "Roux", "rame", "Elle", "sort", "de", "le", "port"]
ENTITIES = {frozenset({(1, 3), (9, 11)}), frozenset({(3, 5), (6, 7)})}
SAVED_AS = {
    "as published": DEMOCRAT,
    "a bare title": DEMOCRAT.replace("(conte); part 000", "conte"),
    "no title": "".join(DEMOCRAT.splitlines(True)[1:-1]),
    "spaces": DEMOCRAT.expandtabs(4),
    "no empty lines": DEMOCRAT.replace("\n\n", "\n"),
}


def last_cells(text):
    return [line.rpartition("\t")[2] for line in text.splitlines() if "\t" in line]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("change", SAVED_AS)
def test_words_layers_and_mentions(tmp_path, change):
    (document,) = io.read(saved(tmp_path, SAVED_AS[change], "conte.conll"))
    assert (document.name, document.words, document.sentence_starts.tolist()) == ("conte", WORDS, [0, 6, 11])
    assert (document.lemmas[5], document.upos[5], document.feats[5]) == ("ramer", "VERB", "Mood=Ind")
    assert (document.speakers, document.named_entities) == (["spk1", "spk2"], [(3, 5, "PER")])
    assert entities(document.gold) == ENTITIES
    assert document.gold.mentions.heads.tolist() == [2, 3, 6, 10]


def test_only_the_last_column_changes():
    document = parsed(DEMOCRAT, "conll2012")
    assert io.render(document, replace(document.gold), "conll2012") == DEMOCRAT
    written = io.render(document, Document.from_tokens([WORDS], mentions=[(0, 1), (7, 10)]).gold, "conll2012")
    assert last_cells(written) == ["_", "(0)", *"______", "(1", "_", "_", "1)", "_"]
    assert [line.split("\t")[:-1] for line in written.splitlines()] == [
        line.split("\t")[:-1] for line in DEMOCRAT.splitlines()
    ]


def test_brackets_on_a_fused_word_cover_its_words_and_move_there():
    document = parsed(DEMOCRAT.replace("-\t1\t*\t*\t_", "-\t1\t*\t*\t(2)"), "conll2012")
    assert entities(document.gold) == ENTITIES | {frozenset({(8, 10)})}
    assert last_cells(io.render(document, replace(document.gold), "conll2012"))[-4:] == ["_", "(2", "(0|2)", "0)"]


def test_fewer_columns_between_the_tree_and_the_coreference():
    rows = [line.split("\t") for line in DEMOCRAT.splitlines()]
    document = parsed("\n".join("\t".join(row[:9] + row[14:]) for row in rows), "conll2012")
    assert (document.words, entities(document.gold)) == (WORDS, ENTITIES)


def test_a_parsers_broken_tree_costs_only_the_trees():
    with pytest.warns(FastcorefWarning, match="sample:4: HEAD must be"):
        document = parsed(DEMOCRAT.replace("\t3\tdet", "\t30\tdet"), "conll2012")
    assert (document.parents, entities(document.gold)) == (None, ENTITIES)


def test_messages_count_the_rows_of_fused_words():
    assert io.place_of(parsed(DEMOCRAT, "conll2012"), WORDS.index("de")) == "sample:13"
    with pytest.raises(InputError, match="sample:12: the fused word 3-9 is not followed by its words"):
        parsed(DEMOCRAT.replace("3-4", "3-9").replace("-\t1\t*\t*\t_", "-\t1\t*\t*\t(2)"), "conll2012")


def test_a_documents_name_may_look_like_a_fused_word():
    assert parsed(samples.CONLL2012.replace("story", "2019-01"), "conll2012").words == samples.WORDS
