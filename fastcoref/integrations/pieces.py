"""What the integrations with retrieval frameworks share: their options, and a chunk's place and metadata."""

from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from typing import Any

from fastcoref.analysis.chunks import Chunk
from fastcoref.core.errors import UsageError
from fastcoref.io import read
from fastcoref.io.inputs import Inputs
from fastcoref.io.places import shown
from fastcoref.output.style import OutputStyle
from fastcoref.resolver import Resolver, check_resolver
from fastcoref.result import Result

_LISTS = ("to", "cc", "attachments")  # of a mail message


def checked(resolver: Resolver | None, max_characters: int | None, options: dict[str, Any]) -> dict[str, Any]:
    """The options of ``resolved_text`` in full. A mistake shows when a pipeline is built, not when it runs."""
    check_resolver(resolver)
    known = OutputStyle().rewriting
    if unknown := [name for name in options if name not in known]:
        raise UsageError(f"there is no option {unknown[0]!r}; choose from max_characters, {', '.join(known)}")
    size = OutputStyle.max_characters if max_characters is None else max_characters
    return OutputStyle(max_characters=size, **options).rewriting


def origin(text: str, start: object, end: object) -> int:
    """Where an earlier splitter says that it cut this text from its source, so that our offsets count there too.

    0 if it does not say, or if the text has another length by now.
    """
    if not isinstance(start, int) or isinstance(start, bool) or start < 0:  # LangChain has -1 for "not found"
        return 0
    return start if end is None or end == start + len(text) else 0


def place_of(chunk: Chunk) -> dict[str, Any]:
    """Its headings, page and time, as far as it has them."""
    place = {"headings": chunk.headings or None, "page": chunk.page, "time": chunk.time}
    return {key: value for key, value in place.items() if value is not None}


def resolved_files(resolver: Resolver, paths: Inputs) -> Iterator[tuple[Result, str, dict[str, Any]]]:
    """With each document's id, and its metadata: its file, and those of a record's fields that every store takes."""
    for result in resolver.pipe(read(paths)):
        document, source = result.document, result.document.source
        assert source is not None
        own = source.fields.items() if source.text_field else ()
        flat = (
            (key, "; ".join(map(str, value)) if key in _LISTS and isinstance(value, list) else value)
            for key, value in own
        )
        fields = {
            key: value
            for key, value in flat
            if key not in (source.text_field, "id") and isinstance(value, str | int | float)
        }
        path = shown(source.path)
        yield result, f"{path}#{document.name}", merged(fields, {"source": path})


def moves(metadata: Mapping[str, Any], ours: Iterable[str]) -> dict[str, str]:
    """The new name of each of the user's keys that is one of ours."""
    names = {}
    for key in filter(metadata.__contains__, ours):
        names[key] = key
        while names[key] in metadata:
            names[key] = f"input_{names[key]}"
    return names


def merged(metadata: Mapping[str, Any], ours: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of the user's metadata, with ours added and nothing lost."""
    names = moves(metadata, ours)
    return {names.get(key, key): deepcopy(value) for key, value in metadata.items()} | dict(ours)
