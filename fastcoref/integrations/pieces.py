"""What the integrations with retrieval frameworks share: a text in, resolved pieces with their metadata out."""

from collections.abc import Iterable, Iterator
from typing import Any

from fastcoref.core.errors import UsageError
from fastcoref.output.style import OutputStyle
from fastcoref.resolver import Resolver, load


def checked(resolver: Resolver | None, max_characters: int | None, options: dict[str, Any]) -> dict[str, Any]:
    """The options of ``resolved_text`` in full. A mistake shows when a pipeline is built, not when it runs."""
    if resolver is not None and not isinstance(resolver, Resolver):
        raise UsageError(f"resolver must come from fastcoref.load, and not be {type(resolver).__name__}")
    known = OutputStyle().rewriting
    if unknown := [name for name in options if name not in known]:
        raise UsageError(f"there is no option {unknown[0]!r}; choose from max_characters, {', '.join(known)}")
    size = OutputStyle.max_characters if max_characters is None else max_characters
    return OutputStyle(max_characters=size, **options).rewriting


def resolved_pieces(
    texts: Iterable[str], resolver: Resolver | None, max_characters: int | None, options: dict[str, Any]
) -> Iterator[list[tuple[str, dict[str, Any]]]]:
    """For each text: its chunks, each with what to add to its metadata; or, with no size, the whole text."""
    for result in (resolver or load()).pipe(texts):
        if max_characters is None:
            yield [(result.resolved_text(**options), {})]
        else:
            yield [
                (chunk.resolved_text, {"start_index": chunk.start, "end_index": chunk.end, "entities": chunk.entities})
                for chunk in result.chunks(max_characters, **options)
            ]
