"""The components for LangChain and LlamaIndex, in the real frameworks; and ``pipe`` as such pipelines use it."""

import asyncio
import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

import fastcoref
from tests.paths import CASES, EARLY_MODEL

TEXT = "Maria runs a shop.\n\nShe opened in 2004."
RESOLVED = ["Maria runs a shop.", "Maria opened in 2004."]


def test_contexts_pass_through_lazily():
    def items():
        yield TEXT, {"id": 1}
        raise AssertionError("read too far")

    result, context = next(fastcoref.load().pipe(items(), as_tuples=True))
    assert (result.text, context) == (TEXT, {"id": 1})


@pytest.mark.parametrize("missing", [None, float("nan"), np.float32("nan")])
def test_a_missing_text_is_named_by_its_position(missing):
    texts = ["a", "b", missing]
    for results in (
        fastcoref.load().pipe(texts),
        fastcoref.load().pipe(zip(texts, texts, strict=True), as_tuples=True),
    ):
        with pytest.raises(fastcoref.InputError, match=r"position 2.*missing value"):
            list(results)


def test_a_missing_cell_of_pandas_is_named_too():
    column = pytest.importorskip("pandas").Series(["a", None], dtype="string")
    with pytest.raises(fastcoref.InputError, match=r"position 1.*fillna"):
        list(fastcoref.load().pipe(column))


@pytest.mark.parametrize(("item", "as_tuples"), [("ab", True), (("a", 1, 2), True), (("a", 1), False)])
def test_pairs_and_as_tuples_go_together(item, as_tuples):
    with pytest.raises(fastcoref.InputError, match="as_tuples"):
        list(fastcoref.load().pipe([item], as_tuples=as_tuples))


@pytest.mark.parametrize(("module", "package"), [("langchain", "langchain_core"), ("llama_index", "llama_index")])
def test_a_missing_framework_says_what_to_install(module, package):
    script = f"import sys; sys.modules[{package!r}] = None; import fastcoref.integrations.{module}"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "MissingDependencyError" in done.stderr and "pip install" in done.stderr


def test_langchain():
    documents = pytest.importorskip("langchain_core.documents")
    from fastcoref.integrations.langchain import CoreferenceTransformer

    source = documents.Document(TEXT, metadata={"tags": ["a"]}, id="shop")
    transformer = pickle.loads(pickle.dumps(CoreferenceTransformer()))
    assert isinstance(transformer, documents.BaseDocumentTransformer)
    (whole,) = asyncio.run(transformer.atransform_documents([source]))
    assert whole == documents.Document("\n\n".join(RESOLVED), metadata={"tags": ["a"]}, id="shop")
    whole.metadata["tags"].append("b")

    chunks = CoreferenceTransformer(max_characters=25).transform_documents(iter([source]))
    assert [chunk.page_content for chunk in chunks] == RESOLVED
    # Users' stores hold these ids, so they never change.
    assert [chunk.id for chunk in chunks] == [
        "0c0ff66d-e978-5cf7-a36a-8b201b671c0a",
        "3fdfea82-8070-545d-8f3c-664f7ee82cfd",
    ]
    ours = {"start_index": 20, "end_index": len(TEXT), "entities": ["Maria"], "document_id": "shop"}
    assert chunks[1].metadata == {"tags": ["a"], **ours}
    assert source == documents.Document(TEXT, metadata={"tags": ["a"]}, id="shop")
    for wrong in ({"replace": ["nouns"]}, {"size": 3}, {"max_characters": 0}, {"resolver": "default"}):
        with pytest.raises(fastcoref.UsageError):
            CoreferenceTransformer(**wrong)


def test_llama_index():
    core = pytest.importorskip("llama_index.core")
    from llama_index.core.ingestion import IngestionCache, IngestionPipeline

    from fastcoref.integrations.llama_index import CoreferenceTransform

    source = core.Document(text=TEXT, metadata={"tag": "a"}, id_="shop", excluded_llm_metadata_keys=["tag"])
    cache = IngestionCache()  # shared, so that a step that looked like another would get that one's answer

    def run(*arguments, **options):
        step = pickle.loads(pickle.dumps(CoreferenceTransform(*arguments, **options)))
        return IngestionPipeline(transformations=[step], cache=cache).run(documents=[source])

    (whole,) = run()
    assert (whole.text, whole.id_, whole.metadata, source.text) == ("\n\n".join(RESOLVED), "shop", {"tag": "a"}, TEXT)
    assert "She [Maria]" in run(keep_pronouns=True)[0].text
    assert run(fastcoref.load(link_bias=-100))[0].text == TEXT

    first, second = run(max_characters=25)
    assert [first.text, second.text] == RESOLVED and TEXT[second.start_char_idx :] == "She opened in 2004."
    assert second.metadata == {"tag": "a", "entities": "Maria"}
    assert (second.get_content("embed"), second.get_content("llm")) == (f"tag: a\n\n{RESOLVED[1]}", RESOLVED[1])
    assert (source.excluded_llm_metadata_keys, source.excluded_embed_metadata_keys) == (["tag"], [])
    assert (second.ref_doc_id, second.prev_node.node_id, first.next_node.node_id) == ("shop", first.id_, second.id_)


def langchain_chunks(text, metadata, id=None):
    documents = pytest.importorskip("langchain_core.documents")
    from fastcoref.integrations.langchain import CoreferenceTransformer

    source = documents.Document(text, metadata=metadata, id=id)
    return CoreferenceTransformer(max_characters=25).transform_documents([source])


def test_langchain_keeps_the_keys_that_it_would_overwrite():
    own = {"entities": "own", "input_entities": "taken", "document_id": 7, "start_index": "page 3", "end_index": None}
    kept = {"input_input_entities": "own", "input_entities": "taken", "input_start_index": "page 3"}
    kept |= {"input_end_index": None, "start_index": 0, "end_index": 10}
    (named,) = langchain_chunks("It rained.", own, "a")  # it has no entities, and the user's must not pass for ours
    assert named.metadata == kept | {"input_document_id": 7, "document_id": "a"}
    (unnamed,) = langchain_chunks("It rained.", own)
    assert (unnamed.id, unnamed.metadata) == (None, kept | {"document_id": 7})


@pytest.mark.parametrize(
    ("earlier", "shift"),
    [
        ({"start_index": 100}, 100),
        ({"start_index": 100, "end_index": 100 + len(TEXT)}, 100),
        ({"start_index": 100, "end_index": 105}, 0),
        ({"start_index": -1}, 0),
    ],
)
def test_langchain_offsets_count_where_an_earlier_splitter_counted(earlier, shift):
    metadata = langchain_chunks(TEXT, earlier)[1].metadata
    assert (metadata["start_index"], metadata["end_index"]) == (shift + 20, shift + len(TEXT))
    assert metadata["input_start_index"] == earlier["start_index"]


@pytest.fixture
def transform():
    pytest.importorskip("llama_index.core")
    from fastcoref.integrations.llama_index import CoreferenceTransform

    return CoreferenceTransform


def nodes_of(step, text=TEXT, **fields):
    from llama_index.core import Document

    return step([Document(text=text, **fields)])


def test_llama_index_keeps_a_users_entities_and_who_sees_them(transform):
    text = "Maria met Tom. She thanked him."
    (node,) = nodes_of(
        transform(max_characters=99), text, metadata={"entities": "own"}, excluded_llm_metadata_keys=["entities"]
    )
    assert node.metadata == {"input_entities": "own", "entities": "Maria; Tom"}
    assert (node.get_content("embed"), node.get_content("llm")) == (f"input_entities: own\n\n{node.text}", node.text)


def test_llama_index_offsets_count_in_the_source_after_an_earlier_splitter(transform):
    from llama_index.core import Document
    from llama_index.core.node_parser import SentenceSplitter

    source = Document(text=f"The first part has just as many words in it.\n\n\n{TEXT}")
    parts = SentenceSplitter(chunk_size=11, chunk_overlap=0, tokenizer=str.split)([source])
    last = transform(max_characters=25)(parts)[-1]
    assert (len(parts), last.text, last.ref_doc_id) == (2, RESOLVED[1], source.id_)
    assert source.text[last.start_char_idx : last.end_char_idx] == "She opened in 2004."


def test_llama_index_comes_back_from_a_dict_and_from_json(transform, tmp_path):
    text = "Maria O'Neil runs a shop.\n\nThe Big-Boss opened it in 2004."
    (tmp_path / "names.tsv").write_text("Maria O'Neil\tThe Big-Boss\n")
    resolver = fastcoref.load("default", aliases=tmp_path / "names.tsv", link_bias=np.float32(0.5))
    step = transform(resolver, max_characters=np.int64(45), keep_pronouns=True, min_probability=np.float32(0.25))
    (tmp_path / "names.tsv").unlink()
    expected = [(node.text, node.metadata) for node in nodes_of(step, text)]
    assert "Maria O'Neil" in expected[1][1]["entities"]
    assert json.loads(step.to_json()) == step.to_dict() and step.to_dict()["resolver"]["model"] == "english-4"
    copies = transform.from_dict(step.to_dict()), transform.from_json(step.to_json())
    for again in (*copies, transform.from_json(step.model_dump_json())):
        assert again.to_dict() == step.to_dict()
        assert [(node.text, node.metadata) for node in nodes_of(again, text)] == expected
    assert transform().to_dict()["resolver"]["model"].startswith("english-"), "`default` moves on with a release"


def test_llama_index_names_a_model_file_and_notices_another_in_its_place(transform, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fastcoref.load(CASES / "default-0.1.model").save("default")  # a file, for all its name
    step = pickle.loads(pickle.dumps(transform(fastcoref.load("./default"))))
    monkeypatch.chdir(CASES)
    stored = step.to_json()
    assert transform.from_json(stored).to_dict() == step.to_dict()
    assert step.to_dict()["resolver"]["model"] == str(tmp_path / "default")
    fastcoref.load(CASES / "ilp-0.1.model").save(tmp_path / "default")
    with pytest.raises(fastcoref.ModelError, match="not the model that this dict was made with"):
        transform.from_json(stored)


def test_llama_index_does_not_take_the_default_for_a_model_without_a_name(transform):
    first, second = (fastcoref.Resolver(fastcoref.load(name)._model) for name in (EARLY_MODEL, "default"))
    stored = transform(first, max_characters=25).to_dict()
    assert stored != transform(second, max_characters=25).to_dict(), "a pipeline's cache would mix them up"
    for nameless in (stored, {"max_characters": 25}):
        with pytest.raises(fastcoref.UsageError, match="names no model"):
            transform.from_dict(nameless)
    assert transform.from_dict(stored, resolver=first).to_dict() == stored
