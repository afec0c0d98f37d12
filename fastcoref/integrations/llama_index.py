"""A LlamaIndex transformation. Nothing else in the package imports this module."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from fastcoref._version import __version__
from fastcoref.analysis.chunks import Chunk
from fastcoref.core.errors import require
from fastcoref.integrations.pieces import checked, merged, moves, origin, place_of, resolved_files
from fastcoref.integrations.resolver_json import describe, from_description, plain
from fastcoref.io.inputs import Inputs
from fastcoref.resolver import Resolver, load
from fastcoref.result import Result

require("llama_index.core", "The LlamaIndex transformation", "llama-index-core")

from llama_index.core.bridge.pydantic import field_serializer  # noqa: E402
from llama_index.core.node_parser.node_utils import build_nodes_from_splits  # noqa: E402
from llama_index.core.schema import BaseNode, Document, MetadataMode, NodeRelationship, TransformComponent  # noqa: E402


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
        return [made for pair in zip(nodes, results, strict=True) for made in self._transformed(*pair)]

    def transform_files(self, paths: Inputs) -> list[BaseNode]:
        """The same for what ``fastcoref.read`` finds, so that a file's headings, pages and times come through."""
        made = []
        for result, name, metadata in resolved_files(self.resolver, paths):
            made += self._transformed(Document(text=result.text, metadata=metadata, id_=name), result)
        return made

    def _transformed(self, node: BaseNode, result: Result) -> list[BaseNode]:
        if not result.text.strip():
            return [node]  # such as an image
        if self.max_characters is not None:
            return _chunk_nodes(node, result.text, result.chunks(self.max_characters, **self.options))
        made = node.model_copy(deep=True)
        made.set_content(result.resolved_text(**self.options))
        made.embedding = None  # it was of the old text
        return [made]


def _chunk_nodes(source: BaseNode, text: str, chunks: list[Chunk]) -> list[BaseNode]:
    """Related to their source and to each other, as the library's own splitters leave them."""
    nodes = build_nodes_from_splits([chunk.resolved_text for chunk in chunks], source)
    place = getattr(source, "start_char_idx", None), getattr(source, "end_char_idx", None)
    shift = origin(text, *place) if source.source_node else 0  # offsets count in the node that is named as the source
    for node, chunk in zip(nodes, chunks, strict=True):
        ours = {"entities": chunk.entities} | place_of(chunk)
        ours = {
            key: "; ".join(value) if isinstance(value, list) else value for key, value in ours.items()
        }  # for stores
        node.metadata = merged(source.metadata, ours)
        node.excluded_embed_metadata_keys = _excluded(source, source.excluded_embed_metadata_keys, ours)
        node.excluded_llm_metadata_keys = _excluded(source, source.excluded_llm_metadata_keys, ours)
        node.start_char_idx, node.end_char_idx, node.embedding = shift + chunk.start, shift + chunk.end, None
        if source.source_node:
            node.relationships[NodeRelationship.SOURCE] = source.source_node
    for node, following in pairwise(nodes):
        node.relationships[NodeRelationship.NEXT] = following.as_related_node_info()
        following.relationships[NodeRelationship.PREVIOUS] = node.as_related_node_info()
    return list(nodes)


def _excluded(source: BaseNode, keys: list[str], ours: dict[str, Any]) -> list[str]:
    """The source's hidden keys, under the names that they now have, and ours."""
    names = moves(source.metadata, ours)
    return list(dict.fromkeys([*(names.get(key, key) for key in keys), *ours]))
