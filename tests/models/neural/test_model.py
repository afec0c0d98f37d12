"""The shipped model, as users meet it."""

import json
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastcoref
from fastcoref._ext import cpu
from fastcoref._ext.neural.profiles import ANCHOR
from fastcoref.core import limits
from fastcoref.core.clustering import NONE
from fastcoref.core.errors import ModelError, UsageError
from fastcoref.models.file import write_record
from fastcoref.models.neural.training.tuning import judged_links, without_layers
from fastcoref.models.registry import DATA, load_model
from tests.paths import EARLY_MODEL, ROOT

STORY = (ROOT / "examples" / "story.txt").read_text(encoding="utf-8")
CASES = [json.loads(line) for line in (ROOT / "tests/cases/resolve.jsonl").read_text(encoding="utf-8").splitlines()]


def offsets(result):
    return [[[mention.start, mention.end] for mention in cluster] for cluster in result.clusters]


def check_well_formed(result):
    clustering, count = result._clustering, len(result.document.words)
    mentions = clustering.mentions
    spans = list(zip(mentions.starts.tolist(), (-mentions.ends).tolist(), strict=True))
    assert spans == sorted(set(spans))
    assert ((mentions.starts >= 0) & (mentions.starts <= mentions.heads)).all()
    assert ((mentions.heads < mentions.ends) & (mentions.ends <= count)).all()
    linked = np.flatnonzero(clustering.antecedents != NONE)
    assert (clustering.antecedents[linked] < linked).all()
    assert (clustering.labels[clustering.antecedents[linked]] == clustering.labels[linked]).all()
    assert len(linked) == len(mentions) - len(set(clustering.labels.tolist()))
    assert ((clustering.probabilities[linked] >= 0) & (clustering.probabilities[linked] <= 1)).all()
    assert np.isnan(np.delete(clustering.probabilities, linked)).all()


def with_known_failure(case):
    marks = [pytest.mark.xfail(strict=True, reason=case["fails"])] if "fails" in case else []
    return pytest.param(case, id=case["kind"], marks=marks)


@pytest.mark.parametrize("case", list(map(with_known_failure, CASES)))
def test_cases(case):
    assert offsets(fastcoref.resolve(case["text"])) == case["clusters"]


@pytest.mark.parametrize(
    "text",
    ["x" * 10**6, "he saw her " * 20_000, "." * 10**5, "a." * 10**5, "(“" * 20_000, "Al. " * 20_000, "\x00\x07\x1b[0m",
     "He \ud800 saw \udfff her.", "Анна пришла. Она устала.", "安娜来了。她累了。"],
    ids=lambda text: ascii(text[:8]),
)  # fmt: skip
def test_odd_text_gives_a_result(text):
    check_well_formed(fastcoref.resolve(text))


@given(st.lists(st.sampled_from([*STORY.split(), "“", "”", "\n\n", "I", "and", "Mr.", "said"]), max_size=150))
def test_any_run_of_words_gives_a_well_formed_result(words):
    check_well_formed(fastcoref.resolve(" ".join(words)))


def test_every_instruction_set_gives_the_same_result(instructions):
    ours = fastcoref.resolve(STORY).to_dict()
    cpu.select("portable")
    assert ours == fastcoref.resolve(STORY).to_dict()


def test_link_bias_trades_precision_for_recall():
    links = [(fastcoref.resolve(STORY, link_bias=bias)._clustering.antecedents != NONE).sum() for bias in (-5, 0, 8)]
    assert links[0] < links[1] < links[2]


def test_given_mentions_are_kept_and_get_heads():
    words = ["The", "mayor", "of", "Leeds", "said", "that", "he", "was", "ill", "."]
    document = fastcoref.Document.from_tokens([words], mentions=[(0, 4), (3, 4), (6, 7)])
    clustering = fastcoref.resolve(document, mentions="gold")._clustering
    assert clustering.mentions.heads.tolist() == [1, 3, 6]
    assert clustering.clusters() == [[0, 2], [1]]


def test_the_tagger_fills_in_only_what_is_missing():
    tagger = load_model("default").tagger
    document = replace(fastcoref.Document.from_tokens([["Ida", "and", "Ravi", "fed", "the", "geese"]]), xpos=["?"] * 6)
    annotated, mentions = tagger.annotate(document)
    assert annotated.upos == ["PROPN", "CCONJ", "PROPN", "VERB", "DET", "NOUN"]
    assert (annotated.xpos, annotated.parents.tolist()) == (["?"] * 6, [3, 2, 0, NONE, 5, 3])
    assert np.column_stack([mentions.starts, mentions.ends, mentions.heads]).tolist() == [
        [0, 3, 0], [0, 1, 0], [2, 3, 2], [4, 6, 5]
    ]  # fmt: skip


def test_a_link_is_explained_by_its_features():
    result = fastcoref.resolve("The old mill shut in May. Nobody bought the old mill.")
    first, second = result.clusters[0]
    assert re.search("match of strings|shared|the entity's words", str(result.explain(first, second)))


@pytest.mark.parametrize("options", [{"decoder": "ilp"}, {"agreement": True}, {"solver": "highs"}])
def test_options_of_pairwise_systems_are_refused(options):
    with pytest.raises(UsageError, match="default system"):
        fastcoref.load(**options)


@pytest.mark.parametrize("damage", [lambda a: a[:-1], lambda a: a[..., :-1], np.ravel, lambda a: a[None]])
def test_a_weight_of_the_wrong_shape_is_refused_or_harmless(tmp_path, damage):
    record = load_model(ROOT / "tests" / "cases" / "default-0.1.model").to_record()
    refused = 0
    for name, array in record.arrays.items():
        write_record(replace(record, arrays={**record.arrays, name: damage(array)}), tmp_path / "model")
        try:
            check_well_formed(fastcoref.load(tmp_path / "model").resolve(STORY))
        except ModelError:
            refused += 1
    assert refused > 5


def test_shipped_weights_are_small():
    assert sum(path.stat().st_size for path in DATA.iterdir()) < 40_000_000


@pytest.mark.parametrize("text", ["The bus left. It was raining.", "The car stalled. It was nearly midnight."])
def test_the_it_of_weather_and_time_is_no_mention(text):
    assert "It" not in [m.text for cluster in fastcoref.resolve(text, singletons=True).clusters for m in cluster]


def test_one_noun_with_two_names_is_two_entities():
    sentences = [["The", town, "office", "shut", "."] for town in ("Leeds", "York", "Leeds")]
    document = fastcoref.Document.from_tokens(sentences, mentions=[(0, 3), (5, 8), (10, 13)])
    assert fastcoref.resolve(document, mentions="gold", link_bias=50)._clustering.labels.tolist() == [0, 1, 0]


def test_titles_of_two_genders_never_share_a_cluster():
    result = fastcoref.resolve("Mr. Ashby smiled. Mrs. Ashby frowned.", link_bias=50, singletons=True)
    assert [[mention.text for mention in cluster] for cluster in result.clusters] == [["Mr. Ashby"], ["Mrs. Ashby"]]


@pytest.mark.parametrize("name", ["Mrs. King", "Carole King", "Mrs. Earl Jones"])
def test_a_title_as_part_of_a_name_gives_no_gender(name):
    (cluster,) = fastcoref.resolve(f"{name} sang. Then she left.").clusters
    assert [mention.text for mention in cluster] == [name, "she"]


def test_a_name_that_returns_after_chapters_joins_its_cluster():
    meeting = "Mr. Ashby bowed. Mrs. Ashby smiled at him. Then Mr. Ashby sat, and Mrs. Ashby poured the tea.\n\n"
    result = fastcoref.resolve((meeting + "The rain fell on a field. A cart passed. " * 300) * 4)
    named = [Counter(m.text for m in cluster if m.text in ("Mr. Ashby", "Mrs. Ashby")) for cluster in result.clusters]
    assert [names for names in named if names] == [{"Mr. Ashby": 8}, {"Mrs. Ashby": 8}]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Mr. Ashby", "Ashby", True),
        ("Mrs. Ashby", "Helen Ashby", True),
        ("Helen Ashby", "Ashby", True),
        pytest.param("Mrs. Ashby", "Ashby", False, marks=pytest.mark.xfail(strict=True, reason="joins the two")),
        ("Mr. Ashby", "Helen Ashby", False),
        ("Mr. Ashby", "Master Ashby", False),
        ("Mrs. Ashby", "Colonel Ashby", False),
        ("George H. Ashby", "George W. Ashby", False),
    ],
)
def test_recurring_forms_of_a_name(one, other, same):
    resolver = fastcoref.load()
    result = resolver.resolve(f"At noon {one} opened the shop. Later {other} sat down. " * 8)
    homes = [[number for number, c in enumerate(result.clusters) if n in [m.text for m in c]] for n in (one, other)]
    assert len(homes[0]) == len(homes[1]) == 1 and (homes[0] == homes[1]) == same


def test_a_given_mention_that_runs_into_the_next_block_keeps_its_head():
    model, words = load_model("default"), ["the", "old", "red", "house", "stood"] * 700
    document = fastcoref.Document.from_tokens([words], mentions=[(start, start + 4) for start in range(0, 3500, 5)])
    given = replace(document.gold.mentions, heads=document.gold.mentions.ends - 1)
    assert model.prepare(document, given)[1].spans[:, ANCHOR].tolist() == given.heads.tolist()


def test_too_many_mentions_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_MENTIONS", 100)
    with pytest.raises(fastcoref.LimitError, match="split it"):
        fastcoref.resolve("I ran. " * 101)


@pytest.mark.parametrize("setting", [{"mention_threshold": "nan"}, {"calibration": {"slope": "nan", "intercept": 0}}])
def test_impossible_settings_are_refused(tmp_path, setting):
    record = load_model(ROOT / "tests" / "cases" / "default-0.1.model").to_record()
    write_record(replace(record, settings=record.settings | setting), tmp_path / "model")
    with pytest.raises(ModelError, match="damaged"):
        fastcoref.load(tmp_path / "model")


def test_the_main_characters_of_a_novel_stay_whole_and_apart(data):
    result = fastcoref.resolve((data / "novels" / "1342_pride_and_prejudice.txt").read_text(encoding="utf-8"))
    check_well_formed(result)
    homes = set()
    for name in ("Elizabeth", "Jane", r"(Mr\.\s)?Darcy", r"(Mr\.\s)?Bingley", r"Mr\.\sBennet", r"Mrs\.\sBennet"):
        pattern = re.compile(f"{name}(['’]s)?")
        counts = [sum(bool(pattern.fullmatch(m.text)) for m in cluster) for cluster in result.clusters]
        assert max(counts) >= 0.9 * sum(counts) > 50, name
        # Against the text as well, so that a name which is not even detected counts as missed.
        if name.startswith(("Mr", "Eliz")):
            assert max(counts) >= 0.9 * len(re.findall(name, result.text)), name
        homes.add(np.argmax(counts))
    assert len(homes) == 6


def test_the_narrator_of_a_novel_becomes_none_of_the_characters(data):
    text = (data / "novels" / "766_david_copperfield.txt").read_text(encoding="utf-8")[:300_000]
    counts = [Counter(mention.text for mention in cluster) for cluster in fastcoref.resolve(text).clusters]
    narrator = max(counts, key=lambda count: count["I"])
    assert narrator["I"] > 500 and not narrator.keys() & {"Peggotty", "Mr. Murdstone", "my mother", "she"}


def test_accuracy_and_calibration_on_gum_dev(data):
    documents = list(fastcoref.read(data / "gum" / "dev"))
    results = [fastcoref.resolve(without_layers(document), singletons=True) for document in documents]
    assert fastcoref.score(documents, results, match="head", singletons=False)["conll"] > 0.63
    judged = [judged_links(document, result._clustering) for document, result in zip(documents, results, strict=True)]
    probabilities, right = map(np.concatenate, zip(*judged, strict=True))
    for third in np.array_split(np.argsort(probabilities), 3):
        assert probabilities[third].mean() == pytest.approx(right[third].mean(), abs=0.05)


def test_gold_entities_and_types_do_not_reach_the_model(data):
    document = next(fastcoref.read(data / "gum" / "dev"))
    blind = replace(document.gold, labels=np.zeros_like(document.gold.labels), types=None)
    first, second = (fastcoref.resolve(d, mentions="gold") for d in (document, replace(document, gold=blind)))
    assert first.to_dict() == second.to_dict()


def test_the_default_model_answers_in_either_scheme():
    def clusters(**options):
        result = fastcoref.resolve("Ida Berg is a pilot. She flies to Oslo.", singletons=True, **options)
        return [[mention.text for mention in cluster] for cluster in result.clusters]

    assert clusters() == clusters(scheme="gum") == [["Ida Berg", "a pilot", "She"], ["Oslo"]]
    assert clusters(scheme="ontonotes") == [["Ida Berg", "She"]]
    with pytest.raises(fastcoref.UsageError, match="has not learned 'ontonotes'"):
        fastcoref.load(EARLY_MODEL, scheme="ontonotes")
