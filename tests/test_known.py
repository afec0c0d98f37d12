"""What the user already knows: links, aliases, mentions, speakers; and the probability of any pair."""

import json
import pickle
import random
import re
from itertools import combinations, pairwise

import pytest
from click.testing import CliRunner

import fastcoref
from fastcoref import Document, InputError, UsageError
from fastcoref.cli import cli
from fastcoref.core.document import Source
from fastcoref.io.formats import records
from tests.paths import ROOT
from tests.release.support import RELEASE

STORY = (ROOT / "examples" / "story.txt").read_text(encoding="utf-8")
CHAT = "Ann: I saw Tom, and he had my `pen`.\nBob: Did you ask him? I would.\nAnn: I did. “I lost it,” said Tom.\n" * 2
TEXT = "Ann met Beth at the station. She had missed her train."
ANN, BETH, SHE, HER = (0, 3), (8, 12), (29, 32), (44, 47)
CLASSIC = [ROOT / "tests" / "cases" / f"{name}-0.1.model" for name in ("ilp", "cluster-ranking-full")]
BENNET = {"Elizabeth Bennet": ["Lizzy", "Eliza"], "Jane Bennet": ["Jane"]}


def entities(result):
    return {(m.start, m.end): number for number, cluster in enumerate(result.clusters) for m in cluster}


def texts(result):
    return [[mention.text for mention in cluster] for cluster in result.clusters]


@pytest.mark.parametrize("mentions", ["detect", "gold"])
@pytest.mark.parametrize("text", [STORY, CHAT, STORY * 12], ids=["story", "chat", "long"])
@pytest.mark.parametrize("model", ["default", *CLASSIC], ids=["default", "ilp", "ranking"])
def test_random_facts_hold(model, text, mentions):
    resolver = fastcoref.load(model, singletons=True, mentions=mentions)
    plain = fastcoref.resolve(text, singletons=True)
    detected, offsets = sorted(entities(plain)), plain.document.offsets.tolist()
    document = Document.from_text(text, mentions=detected) if mentions == "gold" else text
    for seed in range(10 if model == "default" else 2):
        draw = random.Random(seed)
        others = [(offsets[i][0], offsets[i + draw.randrange(3)][1]) for i in draw.sample(range(len(offsets) - 3), 4)]
        truth = {span: draw.randrange(5) for span in draw.sample(detected, 12) + others}
        pairs = draw.sample(list(combinations(truth, 2)), 30)
        must = [(a, b) for a, b in pairs if truth[a] == truth[b]]
        cannot = [(a, b) for a, b in pairs if truth[a] != truth[b]]
        result = resolver.resolve(document, must_link=must, cannot_link=cannot)
        found = entities(result)
        assert len(found) == sum(map(len, result.clusters))
        assert all(found[a] == found[b] for a, b in must) and all(found[a] != found[b] for a, b in cannot)
        result.resolved_text(replace=("pronouns", "descriptions", "speakers"))
        if model == "default":
            assert {result.probability(a, b) for a, b in must} <= {1}
            assert {result.probability(a, b) for a, b in cannot} == {0}
            for cluster in result.clusters:
                assert all(result.explain(a, b).links for a, b in pairwise(cluster))
            assert all(link.evidence for pair in must[:1] for link in result.explain(*pair).links)


@pytest.mark.parametrize(("chosen", "other"), [(ANN, BETH), (BETH, ANN)])
def test_a_fact_informs_the_other_links(chosen, other):
    for facts in ({"must_link": [(SHE, chosen)]}, {"cannot_link": [(SHE, other)]}):
        found = entities(fastcoref.resolve(TEXT, singletons=True, **facts))
        assert found[HER] == found[SHE] == found[chosen] != found[other]


def test_a_missed_span_becomes_a_mention_and_a_given_link_says_so():
    met = (4, 7)
    assert met not in entities(fastcoref.resolve(TEXT, singletons=True))
    result = fastcoref.resolve(TEXT, must_link=[(met, (16, 27))])
    (link,) = result.explain(met, (16, 27)).links
    assert link.probability == 1 and "given" in link.evidence[0]


def test_a_span_displaces_the_detected_one_with_its_head():
    text = "The dog that barked ran off. It was brown."
    assert texts(fastcoref.resolve(text, must_link=[((0, 7), (29, 31))]))[0][:2] == ["The dog", "It"]


def test_mentions_of_a_result_serve_as_spans():
    first, second = fastcoref.resolve("Peter left. He ran.").clusters[0]
    assert not fastcoref.resolve("Peter left. He ran.", cannot_link=[(first, second)]).clusters


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ({"must_link": [(ANN, SHE), (SHE, BETH)], "cannot_link": [(ANN, BETH)]}, r"'She'.*\(0, 3\) 'Ann'.*'Beth'"),
        ({"cannot_link": [(ANN, ANN)]}, "'Ann' apart from itself"),
        ({"must_link": [((8, 10), SHE)]}, r"\(8, 10\) 'Be' cuts through a token; give \(8, 12\)"),
        ({"must_link": [((3, 4), SHE)]}, r"\(3, 4\) ' ' holds no token"),
        ({"must_link": [(ANN, (50, 99))]}, r"must_link\[0\].*\(50, 99\)"),
        ({"cannot_link": [ANN]}, r"cannot_link\[0\] holds 0"),
        ({"must_link": [(ANN, SHE, HER)]}, "two spans, not 3"),
        ({"must_link": "Ann"}, "must be a list"),
        (
            {"must_link": [(ANN, BETH)], "aliases": {"Ann": [], "Beth": []}},
            "aliases of 'Ann' and the aliases of 'Beth'",
        ),
    ],
)
def test_bad_facts_are_named(facts, message):
    with pytest.raises(InputError, match=message):
        fastcoref.resolve(TEXT, **facts)


@pytest.mark.parametrize("model", ["default", *CLASSIC], ids=["default", "ilp", "ranking"])
def test_aliases_join_part_and_name(model):
    text = "Lizzy walked home with Jane. At dusk the door opened, and Eliza’s friend called for Elizabeth\nBennet."
    result = fastcoref.load(model, aliases=BENNET, singletons=True).resolve(text)
    by_name = {cluster.name: [mention.text[:5] for mention in cluster] for cluster in result.clusters}
    assert [word for word in by_name["Elizabeth Bennet"] if word[0] in "LEJ"] == ["Lizzy", "Eliza", "Eliza"]
    assert "Jane" in by_name["Jane Bennet"]


@pytest.mark.parametrize(
    ("name", "text", "matches"),
    [
        ("York", "We flew to New York today.", False),
        ("Bennet", "We saw Mrs. Bennet today.", False),
        ("Bank", "We saw the Bank of Chile today.", False),
        ("Will", "Will you come home?", False),
        ("Mark", "Mark came home.", True),
        ("Apple", "We ate an apple.", False),
        ("Lizzy", "Then Lizzy came home.", True),
        ("Lizzy", "We saw LIZZY there.", True),
        ("Lizzy", "We saw **Lizzy** there.", True),
        ("the Fed", "The Fed met today.", True),
        ("O'Neil & Co.", "We sued O’Neil&Co. in May.", True),
    ],
)
def test_where_an_alias_matches(name, text, matches):
    result = fastcoref.resolve(text, aliases={"KEY": [name]}, singletons=True)
    assert ("KEY" in [cluster.name for cluster in result.clusters]) == matches


def test_aliases_join_speakers_and_survive_pickling():
    resolver = pickle.loads(pickle.dumps(fastcoref.load(aliases=BENNET)))
    turns = [("Lizzy", "I walked."), ("Tom", "Good."), ("Eliza", "I ran."), ("Tom", "Fine.")]
    result = pickle.loads(pickle.dumps(resolver.resolve(Document.from_turns(turns))))
    assert texts(result)[0] == ["Lizzy", "I", "Eliza", "I"]
    assert result.resolved_text(replace=["speakers"]).count("Elizabeth Bennet") == 2


def test_names_that_do_not_occur_change_nothing():
    aliases = {f"Name{number} Smith": [f"The Name{number}"] for number in range(2000)}
    assert fastcoref.resolve(STORY, aliases=aliases).to_dict() == fastcoref.resolve(STORY).to_dict()


@pytest.mark.parametrize(
    "aliases", [{"A": "Al"}, {"A": [""]}, {"A": [3]}, {"A": ["X"], "B": ["X"]}, ["A"], {"A": ["_"]}]
)
def test_bad_aliases(aliases):
    with pytest.raises(UsageError, match="aliases"):
        fastcoref.load(aliases=aliases)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", b"A\tX\nB\tX\n", "a.tsv:2: 'X' is a name of both"),
        ("a.csv", b'A,X\nB,"Y', "a.csv:2"),
        ("a.json", b'{"A":\n[}', "a.json:2"),
        ("a.json", b"[]", "one object"),
        ("a.txt", "Zoë\n".encode() + b"\xff", "a.txt:2: the line is not valid UTF-8"),
        ("a.txt", b"Acme\nBolt, Inc.", "a.txt:2: the comma may be part of a name"),
    ],
)
def test_bad_alias_files(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=re.escape(message)):
        fastcoref.load(aliases=tmp_path / name)


def test_a_batch_run_keeps_to_its_aliases(tmp_path):
    (tmp_path / "in.jsonl").write_text(json.dumps({"text": "Lizzy met Tom. He thanked Eliza."}))
    (tmp_path / "a.csv").write_text("Elizabeth Bennet,Lizzy,Eliza\n")
    (tmp_path / "same.json").write_text(json.dumps({"Elizabeth Bennet": ["Eliza", "Lizzy"]}))
    (tmp_path / "other.json").write_text(json.dumps(BENNET))
    command = ["batch", str(tmp_path / "in.jsonl"), "-o", str(tmp_path / "out"), "--workers", "1", "--aliases"]
    runs = [CliRunner().invoke(cli, [*command, str(tmp_path / name)]) for name in ("a.csv", "same.json", "other.json")]
    assert [run.exit_code == 0 for run in runs] == [True, True, False]
    (part,) = (tmp_path / "out").glob("part-*")
    assert [[0, 5], [26, 31]] in json.loads(part.read_text())["clusters"]


@pytest.mark.parametrize("model", ["default", CLASSIC[1]], ids=["default", "ranking"])
def test_own_mentions(model):
    text = "A pro-Lund crowd cheered Ida Lund. She waved."
    document = Document.from_text(text, "news", [(25, 33), (6, 10)])
    only = fastcoref.load(model, mentions="gold", singletons=True).resolve(document)
    assert set(entities(only)) == {(6, 10), (25, 33)} and only.document.name == "news"
    found = entities(fastcoref.load(model, singletons=True).resolve(document))
    assert {(6, 10), (25, 33), (35, 38)} <= set(found)
    assert model != "default" or found[25, 33] == found[35, 38]
    assert not fastcoref.load(model, mentions="gold").resolve(Document.from_text(text, mentions=[])).clusters


def test_speakers_for_each_token(tmp_path):
    words, speakers = [["I", "left", ";", "I", "stayed", ";", "I", "ran", "."]], [list("AAABBBAAA")]
    lines = [f"d 0 {i} {word} - * - - - {speakers[0][i]} * -" for i, word in enumerate(words[0])]
    (tmp_path / "a.conll").write_text("\n".join(["#begin document (d); part 000", *lines, "", "#end document"]))
    (tmp_path / "b.jsonl").write_text(json.dumps({"doc_key": "d", "sentences": words, "speakers": speakers}))
    for document in [Document.from_tokens(words, speakers=speakers), *fastcoref.read(tmp_path)]:
        result = fastcoref.resolve(document)
        assert [[mention.tokens[0] for mention in cluster] for cluster in result.clusters] == [[0, 6]]
        assert result.text == " ".join(words[0])
        fastcoref.load(CLASSIC[1]).resolve(document)


def test_known_clusters_in_tokens_and_records(tmp_path):
    words = [["Peter", "left", "."], ["He", "ran", "."], ["The", "cook", "sang", "."]]
    records = [
        {"sentences": words, "known_clusters": [[[0, 0], [6, 7]], [[3, 3]]]},
        {"text": "Peter left. He ran. The cook sang.", "known_clusters": [[[0, 5], [20, 28]], [[12, 14]]]},
        {"sentences": words, "must_link": [[[0, 0], [6, 7]]], "cannot_link": [[[0, 0], [3, 3]]]},
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    for document in [Document.from_tokens(words, clusters=[[(0, 1), (6, 8)], [(3, 4)]]), *fastcoref.read(tmp_path)]:
        assert texts(fastcoref.resolve(document)) == [["Peter", "The cook"]]
    (tmp_path / "a.jsonl").write_text('{"text": "a"}\n{"text": "Peter left.", "known_clusters": [[[0, 5]], [[0, 5]]]}')
    with pytest.raises(InputError, match=r"a.jsonl:2: contradiction.*known cluster 0 and known cluster 1"):
        list(fastcoref.load().pipe(fastcoref.read(tmp_path)))


def test_the_probability_of_any_pair():
    result = fastcoref.resolve(TEXT, singletons=True)
    for a, b in combinations(entities(result), 2):
        assert 0 < result.probability(a, b) == result.probability(b, a) < 1
    assert result.probability(SHE, SHE) == 1 and result.probability(SHE, HER) > 0.7
    assert min(result.probability(SHE, ANN), result.probability(SHE, BETH)) > result.probability(SHE, (16, 27))
    assert pickle.loads(pickle.dumps(result)).probability(ANN, SHE) == result.probability(ANN, SHE)
    with pytest.raises(InputError, match="not a mention"):
        result.probability(ANN, (4, 7))


@pytest.mark.parametrize(
    ("text", "is_foreign"),
    [
        ("Der Bäcker schloss seinen Laden. Er ging langsam nach Hause, weil er müde war.", True),
        ("La boulangère a fermé sa boutique. Elle est rentrée lentement chez elle.", True),
        ("Пекарь закрыл свою лавку. Он медленно пошёл домой.", True),
        ("面包师关了店门。他慢慢地走回家。", True),
        ("The phosphofructokinase binds fructose, and it is inhibited by phosphoenolpyruvate.", False),
        ("The phosphofructokinase binds phosphoenolpyruvate and deoxyribonucleotides.", False),
        ("flour, butter, sugar, eggs, cinnamon, raisins", False),
        ("AER - apical ectodermal ridge\nBMP - bone morphogenetic protein\nFGF - fibroblast growth factor", False),
        ("Oscar de la Hoya met Robin van der Berg. Smith et al. agree. Jones et al. disagree.", False),
        ("El ayuntamiento de Barcelona dará un nuevo impulso al eje comercial con la reforma de su calle.", True),
        ("One van left. Another van came. Then a third van stopped outside.", False),
        (STORY, False),
        ("", False),
    ],
)
def test_another_language_is_noted(text, is_foreign):
    assert any("English" in note for note in fastcoref.resolve(text).notes) == is_foreign


GERMAN = "Anna: Maria hat einen Hund. Sie liebt ihn, und Maria geht mit ihm in den Park.\nTom: Ich weiß es.\nAnna: Gut."


@pytest.mark.parametrize("model", ["default", RELEASE / "models" / "cluster-ranking.model"])
def test_another_language_gets_no_links_but_those_that_are_given(model):
    resolver = fastcoref.load(model)
    result = resolver.resolve(GERMAN)
    assert result.notes and not result.clusters and result.resolved_text(min_probability=0) == GERMAN
    (cluster,) = resolver.resolve(GERMAN, must_link=[((6, 11), (28, 31))]).clusters
    assert [mention.text for mention in cluster] == ["Maria", "Sie"]


def test_a_model_that_was_trained_further_on_another_language_links_it():
    pytest.importorskip("torch")
    words = GERMAN.split("\n")[0].replace(".", " .").split()[1:]
    record = {"sentences": [words], "clusters": [[[0, 0], [5, 5], [9, 9]]]}
    document = records.parse(Source("jsonl", "a", fields=record), "text")
    with pytest.warns(fastcoref.FastcorefWarning):
        trained = fastcoref.train("default", [document] * 2, start="default", epochs=2, partial=False)
    result = trained.resolve(document)
    assert result.clusters and not result.notes
