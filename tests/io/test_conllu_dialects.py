"""Coreference in Stanza's and CorefUD 0.x's fields of CoNLL-U."""

import io as streams
import json
import re

import pytest
import udapi
from click.testing import CliRunner
from udapi.block.read.oldcorefud import OldCorefUD

import fastcoref
from fastcoref import io
from fastcoref.cli import convert
from fastcoref.core.errors import FastcorefWarning, InputError
from tests.io import samples
from tests.io.samples import entities, parsed, saved, tabbed

OLD_FIELDS = re.compile("coref_chains|ClusterId|ClusterType|MentionSpan|MentionMisc|Bridging|SplitAnte")

# Where no parser has run, each word hangs from the one before it.
STANZA = tabbed("""\
# text = Zoë Aliyev oiled her bicycle.
# sent_id = 0
1 Zoë _ _ _ _ 0 _ _ start_char=0|end_char=3|coref_chains=start-repr-id0
2 Aliyev _ _ _ _ 1 _ _ start_char=4|end_char=10|coref_chains=end-repr-id0
3 oiled _ _ _ _ 2 _ _ start_char=11|end_char=16
4 her _ _ _ _ 3 _ _ start_char=17|end_char=20|coref_chains=unit-id0,start-repr-id1
5 bicycle _ _ _ _ 4 _ _ SpaceAfter=No|start_char=21|end_char=28|coref_chains=end-repr-id1
6 . _ _ _ _ 5 _ _ start_char=28|end_char=29

# text = She didn't ride it.
# sent_id = 1
1 She _ _ _ _ 0 _ _ start_char=30|end_char=33|coref_chains=unit-id0
2-3 didn't _ _ _ _ _ _ _ start_char=34|end_char=40
2 did _ _ _ _ 1 _ _ _
3 n't _ _ _ _ 2 _ _ _
4 ride _ _ _ _ 3 _ _ start_char=41|end_char=45
5 it _ _ _ _ 4 _ _ SpaceAfter=No|coref_chains=unit-id1
6 . _ _ _ _ 5 _ _ _

""")

# The mentions of samples.IRREGULAR.
CLUSTERS = tabbed("""\
# newdoc id = gaps
# sent_id = gaps-1
1 A a DET _ _ 2 det _ _
2 man man NOUN _ _ 3 nsubj _ ClusterId=d-c1|ClusterType=person|MentionSpan=1-2,4-5
3 came come VERB _ _ 0 root _ _
4 from from ADP _ _ 5 case _ _
4.1 old old ADJ _ _ _ _ 5:amod _
5 Oslo Oslo PROPN _ _ 2 nmod _ ClusterId=d-c2|ClusterType=place|MentionSpan=5|SpaceAfter=No

# sent_id = gaps-2
0.1 he he PRON _ _ _ _ 1:nsubj ClusterId=d-c1|ClusterType=person|MentionSpan=0.1
1 Missed miss VERB _ _ 0 root _ _
2 it it PRON _ _ 1 obj _ ClusterId=d-c2|ClusterType=place

""")
ON_ONE_HEAD = tabbed("""\
# sent_id = 1
1 Old old ADJ _ _ 2 amod _ _
2 Ann Ann PROPN _ _ 0 root _ ClusterId[1]=c1|ClusterId[2]=c2|MentionSpan[1]=1-4|MentionSpan[2]=1-2
2.1 _ _ PRON _ _ _ _ 2:dep _
3 and and CCONJ _ _ 4 cc _ ClusterId=c4|MentionSpan=1-2,3
4 Bo Bo PROPN _ _ 2 conj _ ClusterId=c3|MentionSpan=2.1-4

""")


def rows(*cells):
    return "# sent_id = 1\n" + "".join(f"{n}\tw\t_\t_\t_\t_\t0\t_\t_\t{cell}\n" for n, cell in enumerate(cells, 1))


def chains(*cells):
    return rows(*(f"coref_chains={cell}" for cell in cells))


def gist(document):
    gold = document.gold
    return entities(gold), gold.mentions.heads.tolist(), gold.types, gold.irregular


def converted(path, format):
    result = CliRunner().invoke(convert.command, [str(path), "--to", format], catch_exceptions=False)
    return result.stdout


def test_stanza_gives_gold(tmp_path):
    path = saved(tmp_path, STANZA)
    assert entities(next(io.read(path)).gold) == samples.ENTITIES
    assert json.loads(converted(path, "jsonl"))["clusters"] == json.loads(samples.TOKENS)["clusters"]


def test_stanzas_dummy_heads_are_no_tree():
    document = parsed(STANZA, "conllu")
    assert document.parents is None
    assert "-2(" in io.render(document, document.gold, "conllu")  # "her bicycle"


@pytest.mark.parametrize(
    ("cells", "spans"),
    [
        (["start-id0", "middle-id0,start-id0", "middle-id0,end-id0", "end-id0"], {(0, 4), (1, 3)}),
        (["start-id0", "middle-id0,start-id0", "end-id0,middle-id0", "end-id0"], {(0, 3), (1, 4)}),
        (["start-id0,start-id0", "end-id0,middle-id0,unit-id0", "end-id0"], {(0, 2), (0, 3), (1, 2)}),
        (["start-id0", "end-id0,start-id0", "end-id0"], {(0, 2), (1, 3)}),
    ],
)
def test_the_order_of_a_chains_marks_tells_nested_mentions_from_crossing_ones(cells, spans):
    assert entities(parsed(chains(*cells), "conllu").gold) == {frozenset(spans)}


def test_stanzas_dropped_pronouns():
    content = chains("unit-repr-id0") + "1.1\t_\t_\t_\t_\t_\t_\t_\t_\tcoref_chains=unit-id0\n"
    (mention,) = parsed(content, "conllu").gold.irregular
    assert (mention.parts, mention.label) == ((((0, 1), (0, 1)),), 0)


def test_cluster_ids_give_what_entity_gives():
    assert gist(parsed(CLUSTERS, "conllu")) == gist(parsed(samples.IRREGULAR, "conllu"))


def by_udapi(document):
    return sorted(
        sorted((mention.head.root.sent_id, mention.head.ord, mention.span) for mention in entity.mentions)
        for entity in document.coref_entities
    )


@pytest.mark.parametrize("content", [CLUSTERS, ON_ONE_HEAD])
def test_udapi_finds_the_same_mentions_before_and_after_converting(tmp_path, content):
    before, after = udapi.Document(), udapi.Document()
    OldCorefUD(filehandle=streams.StringIO(content)).apply_on_document(before)
    after.from_conllu_string(converted(saved(tmp_path, content), "conllu"))
    assert by_udapi(after) == by_udapi(before) != []


@pytest.mark.parametrize("content", [STANZA, CLUSTERS])
def test_converting_changes_only_the_fields_of_coreference(tmp_path, content):
    def rest(text):
        cells = (
            re.split(r"[\t|]", line) for line in text.splitlines() if not line.startswith(("# newdoc", "# global"))
        )
        return [[c for c in row if c != "_" and not (OLD_FIELDS.match(c) or c.startswith("Entity="))] for row in cells]

    written = converted(saved(tmp_path, content), "conllu")
    assert "Entity=" in written and not OLD_FIELDS.search(written)
    assert rest(written) == rest(content)
    assert entities(parsed(written, "conllu").gold) == entities(parsed(content, "conllu").gold)


@pytest.mark.parametrize("content", [STANZA, CLUSTERS, ON_ONE_HEAD.replace("|", "|Bridging[1]=c3:x|MentionMisc=y|", 1)])
def test_new_coreference_replaces_the_old_fields(content):
    document = parsed(content, "conllu")
    new = fastcoref.Document.from_tokens([document.words], mentions=[(2, 3)]).gold
    written = io.render(document, new, "conllu")
    assert not OLD_FIELDS.search(written)
    assert entities(parsed(written, "conllu").gold) == {frozenset({(2, 3)})}


def test_entity_counts_beside_scraps_of_cluster_ids_and_beside_chains_that_agree():
    for other in ("ClusterId[1]=c9|MentionSpan[1]=1-2", "coref_chains=unit-id0"):
        document = parsed(rows(f"Entity=(e1--1)|{other}", "_"), "conllu")
        assert entities(document.gold) == {frozenset({(0, 1)})}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (chains("unit-id0", "whole-id0"), ":3: coref_chains holds 'whole-id0'"),
        (chains("unit-id0", "end-id0"), ":3: .*add start-id0"),
        (chains("unit-id0", "start-id1", "middle-id1"), ":3: .*add end-id1"),
        (2 * STANZA, ":22: .*put `# newdoc` before each document"),
        (rows("Entity=(e1--1)", "coref_chains=unit-id0"), ":3: coref_chains and Entity give different"),
        (rows("_", "MentionSpan=1-2"), ":3: this mention has no ClusterId"),
        (rows("_", "ClusterId=c1|MentionSpan=1-3"), ":3: MentionSpan holds '1-3'"),
        (rows("_", "ClusterId=c1|MentionSpan=1.1-2"), ":3: MentionSpan holds '1.1-2'"),
        (rows("_", "ClusterId=c1|MentionSpan=2-1"), ":3: MentionSpan holds '2-1'"),
        (rows("_", "ClusterId=c1|MentionSpan=1"), ":3: .*put a mention's fields on its head"),
        (rows(*["ClusterId=c1|MentionSpan=1-1001"] * 1001), "more than 1,000 spans"),
        (STANZA.replace("start_char=34", "Entity=(e1--1)"), ":13: .*move it to the token's words"),
    ],
    ids=lambda value: value[:30],
)
def test_faults_are_named_with_their_line(content, message):
    with pytest.raises(InputError, match=message):
        parsed(content, "conllu")


def test_convert_says_which_links_it_leaves_out(tmp_path):
    with pytest.warns(FastcorefWarning, match="sample:8: Bridging, SplitAnte and MentionMisc are left out, in 1 of"):
        converted(saved(tmp_path, CLUSTERS.replace("SpaceAfter=No", "Bridging=d-c1:part")), "conllu")


@pytest.mark.parametrize("content", [samples.CONLLU, samples.RECORD])
def test_convert_says_that_plain_text_has_no_mentions(tmp_path, content):
    with pytest.warns(FastcorefWarning, match="text cannot show mentions, so those in 2 of the documents"):
        converted(saved(tmp_path, 2 * content), "text")


def test_a_comment_may_have_no_break_spaces():
    assert parsed(CLUSTERS.replace(" ", "\xa0"), "conllu").name == "gaps"
