"""The components for LangChain and LlamaIndex, in the real frameworks; and ``pipe`` as such pipelines use it."""

import asyncio
import pickle
import subprocess
import sys

import numpy as np
import pytest

import fastcoref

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
    assert [(chunk.id, chunk.page_content) for chunk in chunks] == [("shop:0", RESOLVED[0]), ("shop:1", RESOLVED[1])]
    assert chunks[1].metadata == {"tags": ["a"], "start_index": 20, "end_index": len(TEXT), "entities": ["Maria"]}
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
    assert (second.metadata, second.excluded_llm_metadata_keys) == ({"tag": "a", "entities": ["Maria"]}, ["tag"])
    assert (second.ref_doc_id, second.prev_node.node_id, first.next_node.node_id) == ("shop", first.id_, second.id_)
