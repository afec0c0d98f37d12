"""Digests of documents, by which a run knows those that it has resolved before. They are part of its records."""

import hashlib
import json
from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from fastcoref import io
from fastcoref.batch.shard_record import KEY_BYTES, Entry
from fastcoref.core.document import Source
from fastcoref.io.places import fallback_name

if TYPE_CHECKING:
    from fastcoref.batch.reading import Item

_ENCODER = json.JSONEncoder(default=repr)
_CONTENT_BYTES = 8  # at a key's start, which do not depend on the document's place


def keys_of(source: Source) -> tuple[bytes, bytes]:
    """Of a document alone, and of it with the name that its place would give it."""
    text = "".join(source.lines)
    if not io.FORMATS[source.format].whole_file:
        text = text.rstrip()  # the last document gains a line break when another is added
    content = _ENCODER.encode([source.format, source.fields, source.entity_fields]) + text
    digest = hashlib.sha256(content.encode(errors="surrogatepass"))
    alone = digest.digest()[:KEY_BYTES]
    digest.update(fallback_name(source.path, source.line).encode())
    return alone, alone[:_CONTENT_BYTES] + digest.digest()[_CONTENT_BYTES:KEY_BYTES]


def contents_of(keys: bytes | bytearray, stride: int = KEY_BYTES) -> NDArray[np.uint64]:
    """A number for each of some packed keys, the same for the same document anywhere."""
    rows = np.frombuffer(keys, np.uint8).reshape(-1, stride)
    return np.ascontiguousarray(rows[:, :_CONTENT_BYTES]).view(np.uint64).ravel()


class FileKeys:
    """Those of one file's documents, packed: it may have a hundred million. One that is damaged has zeros."""

    def __init__(self, items: Iterable["Item"]) -> None:
        self._keys = bytearray()
        self.cut_short = ""  # why the file cannot be read to its end
        for item in chain.from_iterable(item.one_by_one() for item in items):
            self._keys += bytes(2 * KEY_BYTES * item.start[1] - len(self._keys))
            self._keys += bytes(2 * KEY_BYTES) if item.failure else b"".join(keys_of(item.source))
            self.cut_short = item.failure.reason if item.failure and item.is_rest else ""

    def __len__(self) -> int:
        return len(self._keys) // (2 * KEY_BYTES)

    def contents(self) -> NDArray[np.uint64]:
        return contents_of(self._keys, 2 * KEY_BYTES)

    def hold(self, entry: Entry) -> bool:
        """Whether its document is still in its place, and is the file's last only if it was."""
        (file, place), (next_file, _) = entry.stretch
        start, middle, end = (KEY_BYTES * (2 * place + step) for step in range(3))
        is_same = entry.key in (self._keys[start:middle], self._keys[middle:end])
        return is_same and (end == len(self._keys)) == (next_file > file)
