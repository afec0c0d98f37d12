"""What is written reads back the same, here and in udapi, or is reported."""

import json
import re
import warnings
from dataclasses import replace
from itertools import product

import pytest
import udapi
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import fastcoref
from fastcoref import io
from fastcoref.cli import cli
from fastcoref.core.clustering import int_array
from fastcoref.core.document import Document
from fastcoref.core.errors import FastcorefWarning
from fastcoref.io.formats import characters
from fastcoref.scoring.pairing import score
from tests.io import samples
from tests.io.samples import ANNOTATED_FORMATS, entities, parsed, saved


def one_entity(document):
    return replace(document.gold, labels=0 * document.gold.labels, types=None, irregular=())


def udapi_entities(path):
    """Each entity as the set of its mentions' nodes and heads."""
    return {
        frozenset((tuple(word.address() for word in m.words), m.head.address()) for m in entity.mentions)
        for entity in udapi.Document(str(path)).coref_entities
    }


@pytest.mark.parametrize(("format", "content"), samples.ANNOTATED.values(), ids=samples.ANNOTATED)
def test_a_file_converted_to_its_own_format_is_unchanged(format, content):
    document = parsed(content, format)
    assert io.render(document, document.gold, format) == content


@pytest.mark.parametrize(("format", "content"), samples.ANNOTATED.values(), ids=samples.ANNOTATED)
def test_writing_back_changes_only_the_coreference(format, content):
    def without_coreference(text):
        if format == "jsonl":
            return json.loads(text) | {"clusters": None}
        if format == "conllu":
            return re.sub(r"(Entity|Bridge)=[^|\n]*\|?", "", text)
        return re.sub(r"(?m)\S*(\(\S+|\S+\))$", "", text)

    document = parsed(content, format)
    written = io.render(document, one_entity(document), format)
    assert entities(parsed(written, format).gold) == {frozenset().union(*samples.ENTITIES)}
    assert without_coreference(written) == without_coreference(content)
    assert "Bridge" not in written


@pytest.mark.parametrize(("name", "target"), list(product(samples.ANNOTATED, ANNOTATED_FORMATS)))
def test_conversion_between_all_formats(tmp_path, name, target):
    format, content = samples.ANNOTATED[name]
    document = parsed(content, format)
    first, second = io.read(saved(tmp_path, 2 * io.render(document, document.gold, target)))
    assert (first.source.format, first.name, first.words) == (target, "story", samples.WORDS)
    assert first.sentence_starts.tolist() == document.sentence_starts.tolist()
    assert entities(first.gold) == entities(second.gold) == samples.ENTITIES


def test_conversion_keeps_the_layers_that_the_new_format_has():
    conllu, ontonotes = parsed(samples.CONLLU, "conllu"), parsed(samples.CONLL2012, "conll2012")
    through_semeval = parsed(io.render(parsed(io.render(conllu, None, "semeval"), "semeval"), None, "conllu"), "conllu")
    for layer in ("lemmas", "xpos", "feats", "deprels", "parents"):
        assert list(getattr(through_semeval, layer)) == list(getattr(conllu, layer))
    rewritten = parsed(io.render(replace(ontonotes, source=None), None, "conll2012"), "conll2012")
    for layer in ("xpos", "lemmas", "speakers", "constituents", "named_entities"):
        assert getattr(rewritten, layer) == getattr(ontonotes, layer)


@given(
    st.dictionaries(st.tuples(st.integers(0, 7), st.integers(1, 4)), st.integers(0, 2), max_size=8),
    st.sampled_from(ANNOTATED_FORMATS),
)
def test_mentions_that_nest_and_cross_read_back_or_are_reported(labels, format):
    spans = [(start, start + length) for start, length in labels]
    document = Document.from_tokens([list("abcdef"), list("ghijkl")], mentions=spans)
    order = zip(document.gold.mentions.starts.tolist(), document.gold.mentions.ends.tolist(), strict=True)
    clustering = replace(document.gold, labels=int_array([labels[start, end - start] for start, end in order]))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        found = entities(parsed(io.render(document, clustering, format), format).gold)
    assert sum(map(len, found)) == len(spans) - sum(int(str(warning.message).split()[0]) for warning in caught)
    kept = frozenset().union(*found)
    assert found == {entity & kept for entity in entities(clustering) if entity & kept}


def test_empty_nodes_and_discontinuous_mentions_survive(tmp_path):
    document = parsed(samples.IRREGULAR, "conllu")
    rewritten = saved(tmp_path, io.render(document, replace(document.gold), "conllu"), "new.conllu")
    assert udapi_entities(rewritten) == udapi_entities(saved(tmp_path, samples.IRREGULAR, "old.conllu"))
    assert score(document, rewritten)["conll"] == 1


def test_resolving_gold_mentions_keeps_their_true_extents():
    document = parsed(samples.IRREGULAR, "conllu")
    result = fastcoref.load(mentions="gold").resolve(document)
    assert score(document, result)["mentions"]["f1"] == 1
    answer = parsed(io.render(document, one_entity(document), "conllu"), "conllu")
    assert score(document, answer)["mentions"]["f1"] == 1
    assert score(document, answer)["muc"]["recall"] == 1 / 2  # the empty node stands alone


@pytest.mark.parametrize("format", ["conll2012", "semeval", "jsonl"])
def test_formats_without_empty_nodes_say_what_they_lose(format):
    document = parsed(samples.IRREGULAR, "conllu")
    with pytest.warns(FastcorefWarning, match="1 of the mentions in 'gaps'") as caught:
        written = io.render(document, document.gold, format)
    assert (len(caught), entities(parsed(written, format).gold)) == (2, entities(document.gold))


def test_new_coreference_declares_its_fields_and_so_keeps_its_heads():
    content = re.sub(r"(\(e\d-\w+)-\d", r"\1", samples.CONLLU).replace("eid-etype-head-other", "GRP-etype")
    document = parsed(content, "conllu")
    mentions = replace(document.gold.mentions, heads=document.gold.mentions.starts)
    written = io.render(document, replace(document.gold, mentions=mentions), "conllu")
    assert parsed(written, "conllu").gold.mentions.heads.tolist() == [0, 3, 3, 6, 10]


def test_udapi_keeps_the_entities_of_joined_documents_apart(tmp_path):
    documents = [replace(parsed(samples.LITBANK, "conll2012"), name=name) for name in ("a/b c", "d")]
    path = saved(tmp_path, "".join(io.render(document, document.gold, "conllu") for document in documents), "x.conllu")
    assert sorted(map(len, udapi_entities(path))) == [2, 2, 3, 3]


def test_a_taggers_cyclic_guesses_are_not_written():
    document = replace(Document.from_tokens([["a", "b"]]), parents=int_array([1, 0]), deprels=["dep", "dep"])
    assert parsed(io.render(document, None, "conllu"), "conllu").parents is None


@pytest.mark.parametrize("format", ANNOTATED_FORMATS)
def test_white_space_in_words_and_names_breaks_no_file(tmp_path, format):
    document = Document.from_tokens([["New York", "a\tb\nc", "#"]], "# odd\nname", [(0, 1), (2, 3)], ["Ann\nLee"])
    assert score(document, saved(tmp_path, io.render(document, document.gold, format)))["mentions"]["f1"] == 1


def test_text_records_get_character_offsets_and_keep_their_fields():
    raw = parsed(json.dumps({"id": 7, "text": "😀 Ann\u2028hid \ud800 her cat", "tags": [1]}), "jsonl")
    spans = [(2, 5), (12, 15)]
    document = characters.with_mentions(characters.tokenise(raw, spans), spans, [0, 0])
    (line,) = io.render(document, document.gold, "jsonl").encode().decode().splitlines()
    assert json.loads(line) == raw.source.fields | {"clusters": [[[2, 5], [12, 15]]]}


def test_convert_tokenises_text_around_its_clusters(tmp_path):
    outcome = CliRunner().invoke(cli, ["convert", str(saved(tmp_path, samples.RECORD)), "--to", "conllu"])
    document = parsed(outcome.stdout, "conllu")
    assert (document.text, document.words, entities(document.gold)) == (samples.TEXT, samples.WORDS, samples.ENTITIES)


def test_convert_leaves_no_partial_output(tmp_path):
    path = saved(tmp_path, samples.CONLLU + samples.CONLLU.replace("Entity=e1)", "_"))
    outcome = CliRunner().invoke(cli, ["convert", str(path), "--to", "jsonl", "-o", str(tmp_path / "out")])
    assert (outcome.exit_code, len(outcome.stderr.splitlines()), list(tmp_path.iterdir())) == (1, 1, [path])
    assert "sample:30: the bracket" in outcome.stderr


@pytest.mark.parametrize("corpus", ["gum/dev", "litbank/conll/1[0-2]*", "dialects", "scorer-cases/corefud/*.[kr]e*"])
def test_corpora_are_rewritten_without_loss(data, corpus):
    for document in io.read(data / corpus):
        for format in ["conllu"] if document.gold.irregular else ANNOTATED_FORMATS:
            again = parsed(io.render(document, replace(document.gold), format), format)
            assert (again.words, entities(again.gold)) == (document.words, entities(document.gold))
            assert {m.parts for m in again.gold.irregular} == {m.parts for m in document.gold.irregular}


@pytest.mark.parametrize("name", ["gum.key", "gum-1.response", "TC-NCMB.key", "TC-OLMC.key"])
def test_udapi_finds_the_same_entities_in_what_is_rewritten(data, tmp_path, name):
    path = data / "scorer-cases" / "corefud" / name
    written = "".join(io.render(document, replace(document.gold), "conllu") for document in io.read(path))
    expected = udapi_entities(saved(tmp_path, path.read_bytes(), "old.conllu"))
    assert udapi_entities(saved(tmp_path, written, "new.conllu")) == expected
