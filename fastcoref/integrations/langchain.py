"""A LangChain document transformer. Nothing else in the package imports this module."""

import uuid
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from fastcoref.analysis.chunks import Chunk
from fastcoref.core.errors import require
from fastcoref.integrations.pieces import checked, merged, origin, place_of, resolved_files
from fastcoref.io.inputs import Inputs
from fastcoref.resolver import Resolver, load
from fastcoref.result import Result

require("langchain_core", "The LangChain transformer", "langchain-core")

from langchain_core.documents import BaseDocumentTransformer, Document  # noqa: E402

_CHUNK_IDS = uuid.uuid5(uuid.NAMESPACE_URL, "fastcoref:chunk")  # users' stores hold ids made from this: never change it


class CoreferenceTransformer(BaseDocumentTransformer):
    """Gives each document with its text resolved; or, with ``max_characters``, its resolved chunks.

    ``resolver`` comes from ``fastcoref.load``. The other options are those of ``Result.resolved_text``.
    """

    def __init__(self, resolver: Resolver | None = None, *, max_characters: int | None = None, **options: Any) -> None:
        self._options = checked(resolver, max_characters, options)
        self._resolver = resolver
        self._max_characters = max_characters

    def transform_documents(self, documents: Sequence[Document], **kwargs: Any) -> list[Document]:
        documents = list(documents)  # a loader's lazy_load gives an iterator
        results = (self._resolver or load()).pipe(document.page_content for document in documents)
        return [made for pair in zip(documents, results, strict=True) for made in self._transformed(*pair)]

    def transform_files(self, paths: Inputs) -> list[Document]:
        """The same for what ``fastcoref.read`` finds, so that a file's headings, pages and times come through."""
        made = []
        for result, name, metadata in resolved_files(self._resolver or load(), paths):
            made += self._transformed(Document(result.text, metadata=metadata, id=name), result)
        return made

    def _transformed(self, document: Document, result: Result) -> list[Document]:
        if self._max_characters is None:
            return [
                Document(result.resolved_text(**self._options), metadata=deepcopy(document.metadata), id=document.id)
            ]
        chunks = result.chunks(self._max_characters, **self._options)
        return [_chunk_document(document, number, chunk) for number, chunk in enumerate(chunks)]


def _chunk_document(source: Document, number: int, chunk: Chunk) -> Document:
    shift = origin(source.page_content, source.metadata.get("start_index"), source.metadata.get("end_index"))
    ours = {"start_index": shift + chunk.start, "end_index": shift + chunk.end, "entities": chunk.entities}
    chunk_id = None
    if source.id:
        ours["document_id"] = source.id
        chunk_id = str(uuid.uuid5(_CHUNK_IDS, f"{source.id}:{number}"))  # Qdrant takes no other string
    metadata = merged(source.metadata, ours | place_of(chunk))
    if not chunk.entities:
        del metadata["entities"]  # Chroma refuses an empty list
    return Document(chunk.resolved_text, metadata=metadata, id=chunk_id)
