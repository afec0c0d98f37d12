"""Chunks go into the real vector stores, in memory, and come back. The embeddings are fake."""

import uuid

import pytest

TEXT = "Maria met Tom.\n\nShe thanked him.\n\nRain fell all day."
RESOLVED = ["Maria met Tom.", "Maria thanked Tom.", "Rain fell all day."]
OPTIONS, WIDTH = {"max_characters": 20, "min_probability": 0}, 8


@pytest.fixture
def qdrant():
    client = pytest.importorskip("qdrant_client").QdrantClient(":memory:")
    yield client
    client.close()


@pytest.fixture
def chroma():
    chromadb = pytest.importorskip("chromadb")
    return chromadb.EphemeralClient(chromadb.Settings(anonymized_telemetry=False))


@pytest.fixture(params=["qdrant", "chroma"])
def langchain_store(request):
    adapter = pytest.importorskip(f"langchain_{request.param}")
    from langchain_core.embeddings import DeterministicFakeEmbedding

    client, embedding = request.getfixturevalue(request.param), DeterministicFakeEmbedding(size=WIDTH)
    if request.param == "chroma":
        return adapter.Chroma(uuid.uuid4().hex, embedding, client=client)
    from qdrant_client.models import Distance, VectorParams

    client.create_collection("chunks", VectorParams(size=WIDTH, distance=Distance.COSINE))
    return adapter.QdrantVectorStore(client, "chunks", embedding)


@pytest.fixture(params=["qdrant", "chroma"])
def llama_index_store(request):
    adapter = pytest.importorskip(f"llama_index.vector_stores.{request.param}")
    client = request.getfixturevalue(request.param)
    if request.param == "chroma":
        return adapter.ChromaVectorStore(client.create_collection(uuid.uuid4().hex, embedding_function=None))
    return adapter.QdrantVectorStore("chunks", client)


def test_langchain_chunks_are_stored_once_however_often_they_are_added(langchain_store):
    from langchain_core.documents import Document

    from fastcoref.integrations.langchain import CoreferenceTransformer

    documents = [Document(TEXT, id="a"), Document(TEXT, id="b")]
    for _ in range(2):
        langchain_store.add_documents(CoreferenceTransformer(**OPTIONS).transform_documents(documents))
    found = langchain_store.similarity_search("Maria", k=20)
    rows = sorted((each.metadata["document_id"], each.page_content, each.metadata.get("entities")) for each in found)
    entities = [["Maria", "Tom"], ["Maria", "Tom"], None]
    assert rows == [(name, *pair) for name in "ab" for pair in zip(RESOLVED, entities, strict=True)]


@pytest.mark.filterwarnings("ignore:Payload indexes have no effect")
def test_llama_index_chunks_are_stored_and_only_their_text_is_embedded(llama_index_store):
    from llama_index.core import Document, MockEmbedding
    from llama_index.core.ingestion import IngestionPipeline
    from llama_index.core.vector_stores import VectorStoreQuery

    from fastcoref.integrations.llama_index import CoreferenceTransform

    embedded = []

    class Recording(MockEmbedding):
        def _get_text_embedding(self, text):
            embedded.append(text)
            return super()._get_text_embedding(text)

    steps = [CoreferenceTransform(**OPTIONS), Recording(embed_dim=WIDTH)]
    IngestionPipeline(transformations=steps, vector_store=llama_index_store).run(
        documents=[Document(text=TEXT, id_="a")]
    )
    found = llama_index_store.query(VectorStoreQuery([0.5] * WIDTH, similarity_top_k=20)).nodes
    rows = sorted((node.ref_doc_id, node.get_content("llm"), node.metadata["entities"]) for node in found)
    assert rows == [("a", *pair) for pair in zip(RESOLVED, ["Maria; Tom", "Maria; Tom", ""], strict=True)]
    assert embedded == RESOLVED
