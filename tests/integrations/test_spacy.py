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

    def through_docbin(**options):
        stored = spacy.tokens.DocBin(docs=[doc], **options).to_bytes()
        return next(spacy.tokens.DocBin(**options).from_bytes(stored).get_docs(nlp.vocab))

    assert annotation(through_docbin(store_user_data=True)) == annotation(doc)
    assert annotation(pickle.loads(pickle.dumps(doc))) == annotation(doc)
    groups, clusters, resolved = annotation(through_docbin())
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
