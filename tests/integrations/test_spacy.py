import pickle
import subprocess
import sys

import pytest

import fastcoref
from tests.paths import ROOT

spacy = pytest.importorskip("spacy")

STORY = (ROOT / "examples" / "story.txt").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def nlp():
    pipeline = spacy.blank("en")
    pipeline.add_pipe("fastcoref")
    return pipeline


def annotation(doc):
    groups = {name: [(span.start, span.end) for span in group] for name, group in doc.spans.items()}
    return groups, doc._.coref_clusters, doc._.resolved_text


def through_docbin(doc, **options):
    stored = spacy.tokens.DocBin(docs=[doc], **options).to_bytes()
    return next(spacy.tokens.DocBin().from_bytes(stored).get_docs(doc.vocab))


def check_against_the_library(doc, tokens):
    result = fastcoref.resolve(doc.text)
    assert result.clusters
    assert [token.text for token in doc] == [token.text for token in tokens]
    assert doc._.coref_clusters == [
        [(mention.start, mention.end) for mention in cluster] for cluster in result.clusters
    ]
    assert doc._.resolved_text == result.resolved_text() != doc.text
    assert list(doc.spans) == [f"coref_clusters_{number + 1}" for number in range(len(result.clusters))]
    for group, cluster in zip(doc.spans.values(), result.clusters, strict=True):
        assert all(mention.text in span.text for span, mention in zip(group, cluster, strict=True))


def test_on_a_blank_pipeline(nlp):
    check_against_the_library(nlp(STORY), nlp.make_doc(STORY))


def test_on_a_trained_pipeline():
    trained = pytest.importorskip("en_core_web_sm").load()
    trained.add_pipe("fastcoref")
    check_against_the_library(trained(STORY), trained.make_doc(STORY))


def test_on_tokens_that_cut_across_mentions(nlp):
    coarse = spacy.tokens.Doc(nlp.vocab, words=STORY.split())
    check_against_the_library(nlp(coarse.copy()), coarse)


def test_empty_text(nlp):
    assert annotation(nlp("")) == ({}, [], "")


def test_a_second_run_leaves_no_stale_group(nlp):
    doc = nlp(STORY)
    first = annotation(doc)
    doc.spans[f"coref_clusters_{len(doc.spans) + 1}"] = [doc[:1]]
    assert annotation(nlp(doc)) == first


def test_results_survive_docbin_and_pickle(nlp):
    doc = nlp(STORY)
    assert annotation(through_docbin(doc, store_user_data=True)) == annotation(doc)
    assert annotation(pickle.loads(pickle.dumps(doc))) == annotation(doc)
    groups, clusters, resolved = annotation(through_docbin(doc))
    assert (groups, clusters, resolved) == (*annotation(doc)[:2], fastcoref.replace_pronouns(STORY, clusters))


def test_two_processes_agree_with_one(nlp):
    texts = [STORY[start:] for start in range(0, 200, 50)]
    assert list(map(annotation, nlp.pipe(texts, n_process=2, batch_size=1))) == list(map(annotation, nlp.pipe(texts)))


def test_a_saved_pipeline_keeps_its_settings(tmp_path):
    pipeline = spacy.blank("en")
    pipeline.add_pipe("fastcoref", config={"keep_pronouns": True, "link_bias": 1})
    pipeline.to_disk(tmp_path)
    expected = fastcoref.resolve(STORY, link_bias=1).resolved_text(keep_pronouns=True)
    assert spacy.load(tmp_path)(STORY)._.resolved_text == expected


def test_a_new_process_needs_no_import_and_other_pipelines_pay_nothing(nlp):
    script = """
import pickle, sys, spacy
assert spacy.blank("en").has_factory("fastcoref")
assert "fastcoref.resolver" not in sys.modules and not spacy.tokens.Doc.has_extension("coref_clusters")
pipeline, text = pickle.load(sys.stdin.buffer)
print(pipeline(text)._.coref_clusters)
"""
    done = subprocess.run([sys.executable, "-c", script], input=pickle.dumps((nlp, STORY)), capture_output=True)
    assert done.stdout.decode().strip() == str(nlp(STORY)._.coref_clusters), done.stderr.decode()


def test_replace_is_a_setting():
    pipeline = spacy.blank("en")
    pipeline.add_pipe("fastcoref", config={"replace": ["speakers"]})
    assert pipeline("Lena: I have my keys.")._.resolved_text == "Lena: Lena has Lena's keys."


def test_the_attributes_stay_right_when_tokens_are_merged_later(nlp):
    doc = nlp("Maria Lopez oiled her bicycle.")
    before = annotation(doc)[1:]
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    assert (doc._.coref_clusters, doc._.resolved_text) == before
    assert doc.spans["coref_clusters_1"][1].text == "bicycle", "spaCy now moves spans: update the guide"


MARIA, TOM = "Maria oiled her bicycle.", "Tom met Ann. He gave her his keys."


WHOLE = {
    "as it is": lambda doc: doc,
    "copy": lambda doc: doc.copy(),
    "bytes": lambda doc: spacy.tokens.Doc(doc.vocab).from_bytes(doc.to_bytes()),
    "docbin": lambda doc: through_docbin(doc, store_user_data=True),
    "as_doc": lambda doc: doc[:].as_doc(copy_user_data=True),
}
SPANS_ONLY = {
    "docbin": through_docbin,
    "json": lambda doc: spacy.tokens.Doc(doc.vocab).from_json(doc.to_json()),
}


def attributes(doc):
    return doc._.coref_clusters, doc._.resolved_text


def end_to_end(docs, whole):
    """What each says alone, moved to where its text stands in the whole."""
    clusters, resolved, end = [], "", 0
    for doc in docs:
        start = whole.index(doc.text, end)
        clusters += [[(start + first, start + last) for first, last in cluster] for cluster in doc._.coref_clusters]
        resolved += whole[end:start] + doc._.resolved_text
        end = start + len(doc.text)
    return clusters, resolved + whole[end:]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("ensure_whitespace", [True, False])
@pytest.mark.parametrize("copied", WHOLE.values(), ids=WHOLE)
def test_joined_docs_keep_their_own_results(copied, ensure_whitespace):
    marking = spacy.blank("en")
    marking.add_pipe("fastcoref", config={"keep_pronouns": True})  # which cannot be told from the spans
    docs = [marking(MARIA), marking(""), marking.make_doc("He left. "), marking(STORY), marking(TOM), marking(TOM)]
    halves = [spacy.tokens.Doc.from_docs(list(map(copied, half)), ensure_whitespace) for half in (docs[:4], docs[4:])]
    joined = copied(spacy.tokens.Doc.from_docs(halves, ensure_whitespace))
    assert attributes(joined) == end_to_end(docs, joined.text)
    assert joined._.resolved_text.count("He [Tom] gave") == 2


@pytest.mark.parametrize("stripped", SPANS_ONLY.values(), ids=SPANS_ONLY)
def test_joined_clusters_stay_apart_where_only_spans_are_kept(nlp, stripped):
    docs = [nlp(MARIA), nlp(TOM), nlp(TOM), nlp(MARIA)]
    join = spacy.tokens.Doc.from_docs
    for joined in (
        stripped(join(docs)),
        join(list(map(stripped, docs))),
        join([*docs[:2], stripped(docs[2]), docs[3]]),
    ):
        assert attributes(joined) == end_to_end(docs, joined.text)


def test_each_span_names_its_cluster(nlp):
    joined = spacy.tokens.Doc.from_docs([nlp(MARIA), nlp(TOM)])
    clusters = []
    for span in (span for group in joined.spans.values() for span in group):
        clusters += [[]] * (span.label_ == "first")
        clusters[-1].append(span.text)
    assert clusters == [["Maria", "her"], ["Tom", "He", "his"], ["Ann", "her"]]


def test_a_slice_has_the_results_of_the_parts_within_it_and_no_other(nlp):
    maria, tom = nlp(MARIA), nlp(TOM)
    joined = spacy.tokens.Doc.from_docs([maria, tom])
    second = joined[len(maria) :].as_doc(copy_user_data=True)
    assert attributes(second) == attributes(tom)
    as_long = nlp("Helen lost her own keys.")  # it comes to lie just where the part that was cut off did
    again = spacy.tokens.Doc.from_docs([as_long, second], exclude=["spans"])
    assert attributes(again) == end_to_end([as_long, tom], again.text)
    cut = tom[:4].as_doc(copy_user_data=True)
    for doc in (cut, spacy.tokens.Doc.from_docs([cut, nlp.make_doc("Then he and she left the town for good.")])):
        assert attributes(doc) == ([], doc.text)


def test_a_run_on_a_joined_doc_replaces_the_results_of_its_parts(nlp):
    joined = nlp(spacy.tokens.Doc.from_docs([nlp(MARIA), nlp("She rode it home.")]))
    assert annotation(joined) == annotation(nlp(joined.text))
    assert "She" not in joined._.resolved_text
