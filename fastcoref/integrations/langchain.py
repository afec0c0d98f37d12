"""A LangChain document transformer. Nothing else in the package imports this module."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from fastcoref.core.errors import require
from fastcoref.integrations.pieces import checked, resolved_pieces
from fastcoref.resolver import Resolver

require("langchain_core", "The LangChain transformer", "langchain-core")

from langchain_core.documents import BaseDocumentTransformer, Document  # noqa: E402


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
        texts = (document.page_content for document in documents)
        resolved = resolved_pieces(texts, self._resolver, self._max_characters, self._options)
        return [
            Document(text, metadata=deepcopy(document.metadata) | added, id=self._id(document, number))
            for document, pieces in zip(documents, resolved, strict=True)
            for number, (text, added) in enumerate(pieces)
        ]

    def _id(self, document: Document, number: int) -> str | None:
        """Chunks that shared an id would overwrite each other in a vector store."""
        return document.id if document.id is None or self._max_characters is None else f"{document.id}:{number}"
