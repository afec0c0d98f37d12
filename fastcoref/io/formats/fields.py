"""Adding our fields to a user's record. One of theirs that has the same name is kept, as ``input_NAME``."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from fastcoref.core import notes
from fastcoref.io.formats.json_values import whole_number

_CHUNK_FIELDS = {"chunk", "start", "end", "text", "resolved_text", "entities"}
_ENTITY = {"name", "type", "mentions"}
# Our other lists of objects, by some keys that each has.
_OBJECTS = {
    "edits": {"new_start", "new_end", "old", "new"},
    "characters": {"aliases", "pronouns", "narrator"},
    "quotations": {"speaker_index", "addressee_index"},
}


def with_fields(record: Mapping[str, Any], ours: Mapping[str, Any], text_field: str | None = None) -> dict[str, Any]:
    if record.keys().isdisjoint(ours) and "notes" not in record:
        return {**record, **ours}
    joined, taken = {}, {*record, *ours}
    for key, value in record.items():
        if key in ours and not is_ours(key, record, text_field):
            while key in taken:
                key = f"input_{key}"
            taken.add(key)
        elif key == "notes" and value and is_ours(key, record, text_field):
            continue  # they were said of another result
        joined[key] = value
    return joined | dict(ours)


def is_ours(key: str, record: Mapping[str, Any], text_field: str | None) -> bool:
    """Whether a field holds nothing, an annotation, or what an earlier run wrote."""
    value = record[key]
    if key in (*_CHUNK_FIELDS, "headings") and record.keys() >= _CHUNK_FIELDS:
        return True
    if key == text_field:
        return False
    if key == "resolved_text" and isinstance(value, str) and value:
        words = set(str(record.get(text_field or "", value)).split())
        return "clusters" in record and 2 * len(words.intersection(value.split())) >= len(words) - 1
    if isinstance(value, str) and value.startswith("["):  # from a table's cell
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if not isinstance(value, list):
        return value in (None, "")
    if key == "clusters":
        return are_clusters(value)
    if key == "notes":
        return all(isinstance(note, str) and note.startswith(notes.OPENINGS) for note in value)
    if key == "entities":  # other tools have these three keys too, but add their own or count the mentions
        return all(isinstance(each, dict) and each.keys() == _ENTITY for each in value) and are_clusters(value)
    return all(isinstance(each, dict) and each.keys() >= _OBJECTS.get(key, {None}) for each in value)


def are_clusters(value: Any) -> bool:
    """By their shape alone: lists of pairs, or what ``Result.to_dict`` gives."""
    if not isinstance(value, list):
        return False
    clusters = (cluster.get("mentions") if isinstance(cluster, dict) else cluster for cluster in value)
    return all(isinstance(spans, list) and all(map(_is_span, spans)) for spans in clusters)


def _is_span(span: Any) -> bool:
    ends = [span.get("start"), span.get("end")] if isinstance(span, dict) else span
    return isinstance(ends, list) and len(ends) == 2 and min(map(whole_number, ends)) >= 0
