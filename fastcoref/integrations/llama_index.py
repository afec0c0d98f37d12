"""A LlamaIndex transformation. Nothing else in the package imports this module."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from fastcoref._version import __version__
from fastcoref.analysis.chunks import Chunk
from fastcoref.core.errors import require
from fastcoref.integrations.pieces import checked, merged, moves, origin
from fastcoref.integrations.resolver_json import describe, from_description, plain
from fastcoref.resolver import Resolver, load

require("llama_index.core", "The LlamaIndex transformation", "llama-index-core")

from llama_index.core.bridge.pydantic import field_serializer  # noqa: E402
from llama_index.core.node_parser.node_utils import build_nodes_from_splits  # noqa: E402
from llama_index.core.schema import BaseNode, MetadataMode, NodeRelationship, TransformComponent  # noqa: E402


class CoreferenceTransform(TransformComponent):
    """Gives each node with its text resolved; or, with ``max_characters``, its resolved chunks.

    ``resolver`` comes from ``fastcoref.load``. The other options are those of ``Result.resolved_text``.
    """

    # A pipeline's cache knows a step by ``to_dict``, so all that shapes the results must show there.
    resolver: Any
    max_characters: int | None
    options: dict[str, Any]
    version: str = __version__

    def __init__(self, resolver: Resolver | None = None, *, max_characters: int | None = None, **options: Any) -> None:
        options = {name: plain(value) for name, value in checked(resolver, max_characters, options).items()}
        super().__init__(**{"resolver": resolver or load(), "max_characters": max_characters, "options": options})

    @classmethod
    def class_name(cls) -> str:
        return "CoreferenceTransform"

    @field_serializer("resolver")
    def _describe(self, resolver: Resolver) -> dict[str, Any]:
        return describe(resolver)

    @classmethod
    def from_dict(cls, data: dict[str, Any], **kwargs: Any) -> "CoreferenceTransform":
        """The step that ``to_dict`` describes. Keywords are those of the constructor, and replace what it says."""
        arguments = {"max_characters": data.get("max_characters"), **data.get("options", {}), **kwargs}
        if "resolver" not in arguments:
            arguments["resolver"] = from_description(data.get("resolver"))
        return cls(**arguments)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The base class would pass the fields to a constructor that takes other arguments."""
        fields = state["__dict__"]
        CoreferenceTransform.__init__(
            self, fields["resolver"], max_characters=fields["max_characters"], **fields["options"]
        )

    def __call__(self, nodes: Sequence[BaseNode], **kwargs: Any) -> list[BaseNode]:
        results = self.resolver.pipe([node.get_content(MetadataMode.NONE) for node in nodes])
        made: list[BaseNode] = []
        for node, result in zip(nodes, results, strict=True):
            if not result.text.strip():
                made.append(node)  # such as an image
            elif self.max_characters is None:
                made.append(node.model_copy(deep=True))
                made[-1].set_content(result.resolved_text(**self.options))
                made[-1].embedding = None  # it was of the old text
            else:
                made += _chunk_nodes(node, result.text, result.chunks(self.max_characters, **self.options))
        return made


def _chunk_nodes(source: BaseNode, text: str, chunks: list[Chunk]) -> list[BaseNode]:
    """Related to their source and to each other, as the library's own splitters leave them."""
    nodes = build_nodes_from_splits([chunk.resolved_text for chunk in chunks], source)
    place = getattr(source, "start_char_idx", None), getattr(source, "end_char_idx", None)
    shift = origin(text, *place) if source.source_node else 0  # offsets count in the node that is named as the source
    for node, chunk in zip(nodes, chunks, strict=True):
        node.metadata = merged(source.metadata, {"entities": "; ".join(chunk.entities)})  # stores take no list
        node.excluded_embed_metadata_keys = _excluded(source, source.excluded_embed_metadata_keys)
        node.excluded_llm_metadata_keys = _excluded(source, source.excluded_llm_metadata_keys)
        node.start_char_idx, node.end_char_idx, node.embedding = shift + chunk.start, shift + chunk.end, None
        if source.source_node:
            node.relationships[NodeRelationship.SOURCE] = source.source_node
    for node, following in pairwise(nodes):
        node.relationships[NodeRelationship.NEXT] = following.as_related_node_info()
        following.relationships[NodeRelationship.PREVIOUS] = node.as_related_node_info()
    return list(nodes)


def _excluded(source: BaseNode, keys: list[str]) -> list[str]:
    """The source's hidden keys, under the names that they now have, and ours."""
    names = moves(source.metadata, ["entities"])
    return list(dict.fromkeys([*(names.get(key, key) for key in keys), "entities"]))
