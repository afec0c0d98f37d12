"""Annotation as other tools and corpora write it."""

import json
import re
import warnings
from dataclasses import replace

import pytest
import udapi

import fastcoref
from fastcoref import io
from fastcoref.core.errors import InputError
from tests.io import samples
from tests.io.samples import ENTITIES, WORDS, entities, parsed, saved, tabbed


def f1(key, response, **options):
    return fastcoref.score(key, response, **options)["conll"]


def with_last_cells(content, change):
    rows = [line.split("\t") for line in content.split("\n")]
    return "\n".join("\t".join([*row[:-1], change(row[-1])] if len(row) > 1 else row) for row in rows)


@pytest.mark.parametrize("fields", ["etype-id", "etype-eid", "entity-GRP", "type-cluster", "etype-number"])
def test_the_id_of_an_entity_need_not_come_first(fields):
    rows = "".join(f"{n} w _ _ _ _ 0 _ _ Entity=(person-{entity})\n" for n, entity in enumerate("121", 1))
    gold = parsed(f"# global.Entity = {fields}\n{tabbed(rows)}", "conllu").gold
    assert (gold.labels.tolist(), list(gold.types)) == ([0, 1, 0], ["person"] * 3)


def test_entities_without_an_id_are_refused():
    with pytest.raises(InputError, match=r":1: .*which field is the entity's id"):
        parsed("# global.Entity = etype-head\n" + tabbed("1 w _ _ _ _ 0 _ _ Entity=(person-1)\n"), "conllu")


@pytest.mark.parametrize(
    ("change", "is_told"),
    [
        (lambda cell: "_" + cell.strip("_"), False),
        (lambda cell: "-" + cell.strip("_"), False),
        (lambda cell: cell.strip("_"), False),
        (lambda cell: cell.replace("_", "4923"), True),
        (lambda cell: cell.replace("_", ")"), True),
        (lambda cell: cell.replace("_", "arg1-tem"), True),
    ],
)
@pytest.mark.parametrize("narrow", [False, True])
def test_the_stray_characters_in_semeval_runs(tmp_path, change, is_told, narrow):
    run = re.sub(r"\t.*\t", "\t", samples.SEMEVAL) if narrow else samples.SEMEVAL
    with warnings.catch_warnings(record=True) as told:
        warnings.simplefilter("always")
        assert f1(saved(tmp_path, samples.SEMEVAL, "key.txt"), saved(tmp_path, with_last_cells(run, change))) == 1
    assert bool(told) == is_told


def test_stray_characters_do_not_excuse_an_open_bracket():
    with pytest.raises(InputError, match=r":2: the bracket '\(0' is never closed"):
        parsed(with_last_cells(samples.SEMEVAL, lambda cell: ")" if cell == "0)" else cell), "semeval")


@pytest.mark.parametrize(
    ("first", "second", "spans"),
    [("PER", "PER", [(0, 2, "PER")]), ("(per", "_", [(0, 1, "per")]), ("_", "loc)", [(1, 2, "loc")])],
)
def test_named_entities_in_the_dutch_and_italian_files(first, second, spans):
    document = parsed(samples.SEMEVAL.replace("(person", first).replace("person)", second), "semeval")
    assert (list(document.named_entities), entities(document.gold)) == (spans, ENTITIES)


def test_a_predicted_head_that_is_its_own_word():
    rows = [line.split("\t") for line in samples.SEMEVAL.split("\n")]
    regular = [[*row[:8], "_", row[0] if row[9] == "0" else row[9], *row[10:]] if row[1:] else row for row in rows]
    document = parsed("\n".join(map("\t".join, regular)), "semeval")
    assert document.parents.tolist()[:4] == [1, 2, -1, 2]


def test_f_corefs_flat_tokens(tmp_path):
    record = json.loads(samples.TOKENS)
    flat = {
        "doc_key": "story",
        "tokens": WORDS,
        "speakers": [name for row in record["speakers"] for name in row],
        "clusters": record["clusters"],
    }
    (document,) = io.read(saved(tmp_path, json.dumps(flat)))
    assert (document.words, document.sentence_starts.tolist()) == (WORDS, samples.SENTENCE_STARTS)
    assert (entities(document.gold), list(document.speakers)) == (ENTITIES, ["Ann", ""])
    assert json.loads(io.render(document, replace(document.gold), "jsonl")) == flat


@pytest.mark.parametrize("first", ["Zoë", "1", "#"])
def test_four_columns_with_the_word_first(tmp_path, first):
    words, cells = [first, *WORDS[1:]], ["(0", "0)", "-", "(1|(0)", "1)", "-", "(0)", "-", "-", "-", "(1)", "-"]
    rows = "".join(f"{w}\tAnn\tPER\t{cell}\n" + "\n" * (w == ".") for w, cell in zip(words, cells, strict=True))
    (document,) = io.read(saved(tmp_path, f"#begin document (mail); part 000\n{rows}#end document\n"))
    assert (document.words, entities(document.gold), list(document.speakers)) == (words, ENTITIES, ["Ann"] * 2)
    again = parsed(io.render(document, replace(document.gold), "conll2012"), "conll2012")
    assert (again.words, entities(again.gold)) == (words, ENTITIES)


@pytest.mark.filterwarnings("error")
def test_a_doc_key_that_ends_in_its_part(tmp_path):
    key = saved(tmp_path, samples.CONLL2012 + samples.CONLL2012.replace("part 000", "part 001"), "key")
    response = saved(tmp_path, "".join(samples.TOKENS.replace("story", f"story_{part}") for part in (1, 0)))
    assert f1(key, response) == f1(response, key) == 1
    titles = [io.render(document, document.gold, "conll2012").split("\n")[0] for document in io.read(response)]
    assert titles == [f"#begin document (story); part 00{part}" for part in (1, 0)]


@pytest.mark.parametrize("blank", [" ", "\n\n", "\xa0", ""])
@pytest.mark.parametrize("format", samples.ANNOTATED_FORMATS)
def test_a_token_that_is_only_white_space(tmp_path, blank, format):
    key = saved(tmp_path, samples.TOKENS.replace('"oiled"', json.dumps(blank)), "key")
    (document,) = io.read(key)
    assert len(fastcoref.resolve(document).document.words) == len(WORDS)
    assert f1(key, saved(tmp_path, io.render(document, replace(document.gold), format))) == 1


@pytest.mark.parametrize("blank", [" ", "\xa0", ""])
@pytest.mark.parametrize("name", ["conllu", "litbank", "gum-columns", "semeval"])
def test_a_word_in_a_column_that_is_only_white_space(tmp_path, name, blank):
    (document,) = io.read(saved(tmp_path, samples.ANNOTATED[name][1].replace("\toiled\t", f"\t{blank}\t")))
    assert (document.words[3:], entities(document.gold)) == (WORDS[3:], ENTITIES)


@pytest.mark.parametrize(
    ("content", "heads"),
    [
        (samples.CONLL2012, "Aliyev bicycle her She it"),
        (samples.SEMEVAL, "Zoë bicycle her She it"),
        (samples.TOKENS, "Aliyev bicycle her She it"),
    ],
)
def test_conllu_is_written_with_heads(tmp_path, content, heads):
    (document,) = io.read(saved(tmp_path, content))
    loaded = udapi.Document(str(saved(tmp_path, io.render(document, document.gold, "conllu"), "a.conllu")))
    assert sorted(mention.head.form for mention in loaded.coref_mentions) == sorted(heads.split())


def dropped_words(*nodes):
    """ "Ann met Bo" and then "Thanked warmly", with empty nodes as (ID, DEPS, entity)."""
    rows = ["1 Thanked _ VERB _ _ 0 root _ _", "2 warmly _ ADV _ _ 1 advmod _ _"]
    rows += [f"{id} _ _ PRON _ _ _ _ {deps} Entity=({entity}--1)" for id, deps, entity in nodes]
    first = "1 Ann _ _ _ _ 2 nsubj _ Entity=(e1--1)\n2 met _ _ _ _ 0 root _ _\n3 Bo _ _ _ _ 2 obj _ Entity=(e2--1)\n\n"
    return parsed(
        tabbed("# newdoc id = d\n" + first + "\n".join(sorted(rows, key=lambda row: float(row[:3].split()[0])))),
        "conllu",
    )


@pytest.mark.parametrize("match", ["exact", "head"])
@pytest.mark.parametrize(
    ("nodes", "muc"),
    [
        ([("2.1", "1:nsubj", "e1"), ("0.1", "1:obj", "e2")], 1),  # elsewhere, with the same dependencies
        ([("0.1", "1:obj", "e2"), ("1.1", "1:nsubj", "e1")], 1),  # in each other's places
        ([("2.1", "1:obl", "e1"), ("2.2", "1:obj", "e2")], 1),  # the parent is enough
        ([("0.1", "2:nsubj", "e1"), ("1.1", "_", "e2")], 1),  # and failing that, the place
        ([("2.1", "2:nsubj", "e1"), ("2.2", "1:obj", "e2")], 0.5),
        ([("0.1", "1:obj", "e1"), ("1.1", "1:nsubj", "e2")], 0),
    ],
)
def test_empty_nodes_match_by_their_dependencies(nodes, muc, match):
    key = dropped_words(("0.1", "1:nsubj", "e1"), ("1.1", "1:obj", "e2"))
    assert fastcoref.score(key, dropped_words(*nodes), match)["muc"]["f1"] == muc
