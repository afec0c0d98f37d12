"""A LlamaIndex transformation. Nothing else in the package imports this module."""

import hashlib
import pickle
from collections.abc import Sequence
from copy import deepcopy
from itertools import pairwise
from typing import Any

from fastcoref._version import __version__
from fastcoref.core.errors import require
from fastcoref.integrations.pieces import checked, resolved_pieces
from fastcoref.resolver import Resolver, load

require("llama_index.core", "The LlamaIndex transformation", "llama-index-core")

from llama_index.core.bridge.pydantic import Field  # noqa: E402
from llama_index.core.node_parser.node_utils import build_nodes_from_splits  # noqa: E402
from llama_index.core.schema import BaseNode, MetadataMode, NodeRelationship, TransformComponent  # noqa: E402


class CoreferenceTransform(TransformComponent):
    """Gives each node with its text resolved; or, with ``max_characters``, its resolved chunks.

    ``resolver`` comes from ``fastcoref.load``. The other options are those of ``Result.resolved_text``.
    """

    resolver: Any = Field(exclude=True)
    max_characters: int | None
    options: dict[str, Any]
    digest: str  # a pipeline's cache knows a step by its fields, so another model must change one

    def __init__(self, resolver: Resolver | None = None, *, max_characters: int | None = None, **options: Any) -> None:
        fields = {"options": checked(resolver, max_characters, options), "max_characters": max_characters}
        resolver = resolver or load()
        digest = hashlib.sha256(pickle.dumps((__version__, resolver))).hexdigest()
        super().__init__(**fields, **{"resolver": resolver, "digest": digest})

    @classmethod
    def class_name(cls) -> str:
        return "CoreferenceTransform"

    def __call__(self, nodes: Sequence[BaseNode], **kwargs: Any) -> list[BaseNode]:
        texts = [node.get_content(MetadataMode.NONE) for node in nodes]
        resolved = resolved_pieces(texts, self.resolver, self.max_characters, self.options)
        made: list[BaseNode] = []
        for node, text, pieces in zip(nodes, texts, resolved, strict=True):
            if not text.strip():
                made.append(node)  # such as an image
            elif self.max_characters is None:
                made.append(node.model_copy(deep=True))
                made[-1].set_content(pieces[0][0])
                made[-1].embedding = None  # it was of the old text
            else:
                made += _chunk_nodes(node, pieces)
        return made


def _chunk_nodes(source: BaseNode, pieces: list[tuple[str, dict[str, Any]]]) -> list[BaseNode]:
    """Related to their source and to each other, as the library's own splitters leave them."""
    nodes = build_nodes_from_splits([text for text, _ in pieces], source)
    for node, (_, added) in zip(nodes, pieces, strict=True):
        node.metadata = deepcopy(source.metadata) | {"entities": added["entities"]}
        node.start_char_idx, node.end_char_idx, node.embedding = added["start_index"], added["end_index"], None
        if source.source_node:
            node.relationships[NodeRelationship.SOURCE] = source.source_node
    for node, following in pairwise(nodes):
        node.relationships[NodeRelationship.NEXT] = following.as_related_node_info()
        following.relationships[NodeRelationship.PREVIOUS] = node.as_related_node_info()
    return list(nodes)
