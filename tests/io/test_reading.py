"""Each format gives the layers that it has, and bad input gets one message with its place."""

import json
import re

import pytest

from fastcoref import io
from fastcoref.core.clustering import NONE
from fastcoref.core.document import Document
from fastcoref.core.errors import InputError, UsageError
from tests.io import samples
from tests.io.samples import entities, parsed, saved, tabbed


@pytest.mark.parametrize(("format", "content"), samples.ANNOTATED.values(), ids=samples.ANNOTATED)
def test_every_layout_is_detected_and_tells_the_same_story(tmp_path, format, content):
    path = saved(tmp_path, content, "misleading.txt")
    (document,) = io.read(path)
    assert (document.source.format, document.name, document.words) == (format, "story", samples.WORDS)
    assert entities(document.gold) == samples.ENTITIES
    assert document.sentence_starts.tolist() == ([0, 12] if content is samples.GUM_COLUMNS else samples.SENTENCE_STARTS)


def test_conllu_layers():
    document = parsed(samples.CONLLU, "conllu")
    assert document.text == samples.TEXT
    assert [document.text[start:end] for start, end in document.offsets] == samples.WORDS
    assert (document.speakers, document.addressees) == (["Ann Lee", ""], ["Bo", ""])
    assert document.parents.tolist() == [2, 0, NONE, 4, 2, 2, 9, 9, 9, NONE, 9, 9]
    assert (document.lemmas[2], document.upos[2], document.xpos[2], document.feats[2:4]) == (
        "oil",
        "VERB",
        "VBD",
        ["", "Gender=Fem"],
    )
    assert document.gold.mentions.heads.tolist() == [0, 4, 3, 6, 10]
    assert document.gold.types == ["person", "object", "person", "person", "object"]


def test_entity_fields_follow_the_header_and_the_tree_gives_missing_heads():
    reordered = re.sub(r"\(e(\d)-(\w+)-\d", r"(\2%2Dlike-\1", samples.CONLLU)
    content = re.sub(r"=e(\d)\)", r"=\1)", reordered).replace("eid-etype-head-other", "etype-GRP")
    gold = parsed(content, "conllu").gold
    assert entities(gold) == samples.ENTITIES
    assert (gold.mentions.heads.tolist(), gold.types[0]) == ([0, 4, 3, 6, 10], "person-like")


def test_a_header_holds_for_later_documents():
    second = tabbed("# newdoc id = two\n1 a _ _ _ _ 0 _ _ Entity=(thing-7)\n2 b _ _ _ _ 1 _ _ Entity=(thing-8)\n")
    first = "# global.Entity = etype-GRP\n" + second.replace("two", "one")
    documents = list(samples.read_lines((first + second).splitlines(True), "conllu"))
    assert [(document.name, document.gold.labels.tolist()) for document in documents] == [
        ("one", [0, 1]),
        ("two", [0, 1]),
    ]


def test_a_contraction_that_its_words_do_not_spell_is_written_out():
    rows = "1-2 del _ _ _ _ _ _ _ _\n1 de _ _ _ _ 3 _ _ _\n2 el _ _ _ _ 3 _ _ _\n3 mar _ _ _ _ 0 _ _ _\n"
    assert parsed(tabbed(f"{rows}\n# newpar\n{rows}"), "conllu").text == "de el mar\n\nde el mar"


def test_models_get_stand_ins_for_irregular_mentions():
    document = parsed(samples.IRREGULAR, "conllu")
    assert document.words == ["A", "man", "came", "from", "Oslo", "Missed", "it"]
    assert entities(document.gold) == {frozenset({(0, 2)}), frozenset({(4, 5), (6, 7)})}
    split, dropped_subject = document.gold.irregular
    assert (split.word_spans(), split.head, split.stand_in) == ([(0, 2), (3, 5)], (1, 0), 0)
    assert (dropped_subject.word_spans(), dropped_subject.label, dropped_subject.stand_in) == ([], split.label, NONE)


def test_conll2012_layers_and_heads_from_parse_bits():
    document = parsed(samples.CONLL2012, "conll2012")
    assert document.constituents[:5] == [(0, 6, "TOP"), (0, 6, "S"), (0, 2, "NP"), (2, 5, "VP"), (3, 5, "NP")]
    assert (document.named_entities, document.speakers) == ([(0, 2, "PERSON")], ["Ann", ""])
    assert document.gold.mentions.heads.tolist() == [1, 4, 3, 6, 10]


def test_the_head_of_a_phrase_lies_in_its_first_noun_phrase():
    rows = [("Ann", "NNP", "(NP(NP(NP*", "(0"), ("'s", "POS", "*)", "-"), ("dog", "NN", "*)", "-")]
    rows += [("chasing", "VBG", "(VP*", "-"), ("cats", "NNS", "(NP*)))", "0)")]
    lines = [f"d 0 {index} {word} {tag} {bit} - - - - * {cell}\n" for index, (word, tag, bit, cell) in enumerate(rows)]
    assert parsed("".join(lines), "conll2012").gold.mentions.heads.tolist() == [2]


@pytest.mark.parametrize("word", ["(7)", "#", "/.", "-", "_", "*"])
@pytest.mark.parametrize("name", ["conllu", "ontonotes", "litbank", "gum-columns", "semeval"])
def test_a_word_may_look_like_markup(name, word):
    format, content = samples.ANNOTATED[name]
    document = parsed(content.replace("oiled", word), format)
    assert (document.words[2], entities(document.gold)) == (word, samples.ENTITIES)


@pytest.mark.parametrize(
    ("title", "name"), [("(a/b); part 000", "a/b"), ("(a); part 0", "a"), ("(a); part 012", "a_12"), ("", "sample")]
)
def test_names_of_parts(title, name):
    assert parsed(f"#begin document {title}\nd 0 0 It (1)\n#end document\n", "conll2012").name == name


@pytest.mark.parametrize("cell", ["(1|(2)|3)", "3)(2)(1", "(1(2)3)", "3)|(1|(2)"])
def test_cells_in_any_order(cell):
    document = parsed(f"d 0 0 a (3\nd 0 1 b {cell}\nd 0 2 c 1)\n", "conll2012")
    assert entities(document.gold) == {frozenset({span}) for span in [(0, 2), (1, 2), (1, 3)]}


def test_openings_are_read_before_closings_as_in_the_reference_scorer():
    assert entities(parsed("d 0 0 a (1\nd 0 1 b 1)|(1\nd 0 2 c 1)\n", "conll2012").gold) == {
        frozenset({(0, 3), (1, 2)})
    }


def test_a_document_without_sentence_breaks_gets_them_but_not_inside_a_mention():
    rows = [f"{i}\t{'.' if i % 100 == 99 else 'w'}\t{ {195: '(1', 205: '1)'}.get(i, '_') }\n" for i in range(400)]
    assert parsed("".join(rows), "conll2012").sentence_starts.tolist() == [0, 100, 300, 400]


def test_semeval_takes_gold_columns_and_else_predicted_ones():
    gold = parsed(samples.SEMEVAL, "semeval")
    assert (gold.xpos[0], gold.feats[0], gold.deprels[1], gold.named_entities) == (
        "NNP",
        "gen=f|num=s",
        "NAME",
        [(0, 2, "person")],
    )
    rows = [line.split("\t") for line in samples.SEMEVAL.splitlines(True)]
    regular = "".join("\t".join("_" if i in range(2, 16, 2) else cell for i, cell in enumerate(row)) for row in rows)
    predicted = parsed(regular, "semeval")
    assert (predicted.xpos[0], predicted.feats, predicted.named_entities) == ("NN", None, [(0, 2, "org")])
    assert (gold.gold.mentions.heads[0], predicted.gold.mentions.heads[0]) == (0, 1)


def test_text_records_are_raw_and_keep_their_fields(tmp_path):
    path = saved(tmp_path, samples.RECORD + samples.json_line(body="Hi.", text="Ho.", sentences=[[0, 3]]))
    first, second = io.read(path)
    assert (first.is_raw, first.name, first.text, first.source.fields["year"]) == (True, "story", samples.TEXT, 2020)
    assert (second.name, second.text) == ("sample:2", "Ho.")
    assert next(io.read(saved(tmp_path, '{"id": 0, "body": "Hi."}'), text_field="body")).text == "Hi."


@pytest.mark.parametrize(
    "text",
    [
        "1 The war of the year 1812 was a long one\n",
        "1 - 2 - 3 - go and never look back\n",
        "# Notes\n\n[1] She said so.\n",
        '["Hello," she said.]\n',
        "{braces} first\r\nthen\ta tab\u2028and more",
        "<p>Some markup</p>",
        "PAR1 is a receptor.",
    ],
)
def test_prose_is_text_and_stays_as_given(tmp_path, text):
    (document,) = io.read(saved(tmp_path, text))
    assert (document.is_raw, document.text) == (True, text)


@pytest.mark.parametrize("name", ["conllu", "ontonotes", "litbank", "semeval"])
def test_column_formats_are_known_without_their_headers(tmp_path, name):
    format, content = samples.ANNOTATED[name]
    assert next(io.read(saved(tmp_path, re.sub(r"(?m)^#.*\n", "", content)))).source.format == format


def ace_files(folder, annotation=samples.APF, source=samples.SGM):
    saved(folder, source, "story.sgm")
    return saved(folder, annotation, "story.apf.xml")


@pytest.mark.parametrize(
    "source", [samples.SGM, samples.SGM.replace("\n", "\r\n"), samples.SGM.replace("ë", "e\u0308")]
)
def test_ace(tmp_path, source):
    ace_files(tmp_path, source=source)
    saved(tmp_path, "<!ENTITY broken", "apf.v5.1.1.dtd")
    (document,) = io.read(tmp_path)
    mentions, offsets = document.gold.mentions, document.offsets
    spans = zip(offsets[mentions.starts, 0], offsets[mentions.ends - 1, 1], strict=True)
    assert [document.text[s:e] for s, e in spans] == ["Zoë Aliyev of R&D", "her\nbicycle", "her", "AT&amp;T", "it"]
    assert [document.words[head] for head in mentions.heads] == ["Aliyev", "bicycle", "her", "T", "it"]
    assert (document.gold.labels.tolist(), document.gold.types[:2]) == ([0, 1, 0, 2, 1], ["PER", "VEH"])
    assert next(io.read(tmp_path / "story.sgm")).words == document.words


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('START="38"', 'START="39"', r"xml:20: the head of mention 'E2-1' is 'bicycle', but the .sgm has 'icycle'"),
        ('END="69"', 'END="x"', "mention 'E2-2' needs numbers"),
        ("</entity>", "</entty>", r"xml:15: not ACE's XML"),
        ('SYSTEM "apf.v5.1.1.dtd"', '[<!ENTITY a "aaaa">]', "xml:2: declares an XML entity"),
    ],
)
def test_bad_ace(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        list(io.read(ace_files(tmp_path, samples.APF.replace(old, new))))


def test_ace_without_its_source(tmp_path):
    with pytest.raises(InputError, match=r"story\.sgm: cannot be read"):
        list(io.read(saved(tmp_path, samples.APF, "story.apf.xml")))


BAD = [
    (samples.CONLLU, "Entity=e1)", "_", ":7: the bracket '(e1' is never closed"),
    (samples.CONLLU, "Entity=(e1-person-1\n", "_\n", ":8: 'e1)' closes a bracket that was never opened"),
    (samples.CONLLU, "\toil\t", "\t", ":9: expected the 10 tab-separated columns of CoNLL-U, found 9"),
    (samples.CONLLU, "\toil\t", "\toil\tx\t", ":9: expected the 10 tab-separated columns of CoNLL-U, found 11"),
    (samples.CONLLU, "3\tnsubj", "2\tnsubj", ":7: the tree is cyclic"),
    (samples.CONLLU, "3\tobj", "7\tobj", ":11: HEAD must be"),
    (samples.CONLLU, "4\ther", "5\ther", ":10: expected ID 4, found 5"),
    (samples.CONLLU, "2-3", "2-9", ":17: the multiword token 2-9"),
    (samples.CONLLU, "e2-object-2", "e2-object-3", ":10: the head '3' of 'e2'"),
    (samples.IRREGULAR, "e1[2/2]", "e3", ":4: this mention of 'e1' lacks its part 2 of 2"),
    (samples.IRREGULAR, "e1[1/2]", "e3", ":7: 'e1[2/2]' does not follow"),
    (samples.IRREGULAR, "4.1", "2.1", ":8: the empty node 2.1 is out of place"),
    (tabbed("1 It _ _ _ _ 0 _ _ Entity=(thing-1)\n"), "", "", ":1: is 'thing' an entity's id?"),
    (samples.CONLL2012, "   0)\n", "   -\n", ":2: the bracket '(0' is never closed"),
    (samples.CONLL2012, "oil   01", "oil", ":4: expected 13 columns"),
    (samples.CONLL2012, "(NP*)))", "(NP*))", ":9: the bracket '(TOP' is never closed"),
    (samples.CONLL2012, "#end document\n", "", ":1: the document has no `#end document`"),
    (samples.LITBANK, "Aliyev\t_", "Aliyev", ":3: expected 13 columns"),
    (samples.GUM_COLUMNS, "oiled\t_", "oiled", ":4: expected 3 columns"),
    (samples.SEMEVAL, "3\t2\tSBJ", "2\t2\tSBJ", ":2: the tree is cyclic"),
    (samples.SEMEVAL.replace("\t", ";"), "", "", ":2: expected columns between tabs or spaces"),
    (samples.TOKENS, "[10, 10]", "[10, 12]", ":1: the span [10, 12] does not fit the document's 12 tokens"),
    (samples.TOKENS, '"Zoë"', "7", ':1: each token in "sentences"'),
    (samples.TOKENS, '["Ann", ', "[", ':1: "speakers" must have the shape'),
    (samples.RECORD + '{"id": 2, "text": "cut\n', "", "", ":2: not valid JSON: unterminated string"),
    ('{"id": 1, "text": \n' + samples.RECORD, "", "", ":1: not valid JSON"),
    (samples.RECORD, '"text"', '"body"', "its keys are 'id', 'body', 'year', 'clusters'. Name the one"),
    ('{"text": null}', "", "", ':1: "text" must be a string'),
    ('["one text", "another"]', "", "", ":1: expected a JSON object"),
    ("[" + samples.RECORD, "", "", ":1: the JSON array is never closed"),
    ("[]", "", "", ": holds no documents"),
    ("", "", "", ": is empty"),
    ("\ufeff \n\n", "", "", ": is empty"),
    ("One.\nTw\0o.", "", "", ":2: holds a zero byte"),
    ("%PDF-1.7", "", "", ": is damaged, or is not a PDF"),
]


@pytest.mark.parametrize(("content", "old", "new", "message"), BAD, ids=[case[3] for case in BAD])
def test_bad_input_is_named_with_its_place(tmp_path, content, old, new, message):
    with pytest.raises(InputError) as caught:
        list(io.read(saved(tmp_path, content.replace(old, new))))
    assert str(caught.value).startswith(str(tmp_path / "sample"))
    assert message in str(caught.value)


@pytest.mark.parametrize("format", ["conll2012", "semeval", "jsonl", "ace"])
def test_the_wrong_format_is_told_the_right_one(tmp_path, format):
    with pytest.raises(InputError, match=f"looks like conllu, not {format}"):
        list(io.read(saved(tmp_path, samples.CONLLU), format))


def test_an_unknown_format_and_a_missing_file_are_refused_at_once(tmp_path):
    with pytest.raises(UsageError, match="conllu"):
        io.read(tmp_path, "xlsx")
    with pytest.raises(InputError, match="no such file"):
        io.read(tmp_path / "missing")


@pytest.mark.parametrize(
    ("name", "old", "new"), [("conllu", "=e1)", "=e9)"), ("ontonotes", " 0)", " 9)"), ("tokens", "}", "")]
)
def test_reading_goes_on_after_a_bad_document(tmp_path, name, old, new):
    format, content = samples.ANNOTATED[name]
    with io.open_sources(str(saved(tmp_path, content + content.replace(old, new) + content)), format) as sources:
        first, bad, last = sources
    length = len(content.splitlines())
    assert [first.line, bad.line, last.line] == [1, 1 + length, 1 + 2 * length]
    with pytest.raises(InputError):
        io.parse(bad)
    assert io.parse(first).words == io.parse(last).words == samples.WORDS


def test_documents_are_streamed():
    def endless():
        while True:
            yield from samples.CONLLU.splitlines(True)

    assert next(samples.read_lines(endless(), "conllu")).words == samples.WORDS


def test_from_tokens():
    document = Document.from_tokens([["Ann", "'s", "dog"], ["It"]], "mine", [(3, 4), (0, 1), (0, 3), (3, 4)], ["A", ""])
    mentions = document.gold.mentions
    assert (mentions.starts.tolist(), mentions.ends.tolist()) == ([0, 0, 3], [3, 1, 4])
    assert json.loads(io.render(document.with_text(), document.gold, "jsonl")) == {
        "doc_key": "mine",
        "sentences": [["Ann", "'s", "dog"], ["It"]],
        "speakers": [["A", "A", "A"], ["-"]],
        "clusters": [[[0, 2]], [[0, 0]], [[3, 3]]],
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sentences": "A text."}, "sentences must be a list of lists"),
        ({"sentences": ["flat", "list"]}, "sentence 0 must be a list of words"),
        ({"sentences": [["a"], ["b", ""]]}, "sentence 1"),
        ({"sentences": [["a"]], "mentions": [(0, 0)]}, "ends are exclusive"),
        ({"sentences": [["a"]], "mentions": [(0, 1.5)]}, "pair of integers"),
        ({"sentences": [["a"]], "speakers": ["A", "B"]}, "one for each sentence"),
    ],
)
def test_from_tokens_checks_its_input(arguments, message):
    with pytest.raises(InputError, match=message):
        Document.from_tokens(**arguments)
