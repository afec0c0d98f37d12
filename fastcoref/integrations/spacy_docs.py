"""How a result is kept on a spaCy ``Doc``, so that it is still right after ``Doc.from_docs``.

That drops a Doc's own extension values and its span groups' attributes, and joins groups of one name. But it keeps
the spans' labels, and moves values that belong to a stretch of the text. So the result is such a value, and a
label marks where each cluster begins.
"""

import hashlib
from bisect import bisect_right
from collections.abc import Iterator
from itertools import count, takewhile
from typing import Any, NamedTuple

from spacy.tokens import Doc

import fastcoref

Clusters = list[list[tuple[int, int]]]

_GROUP = "coref_clusters_{}"
_FIRST = "first"  # an id for each cluster would stay in the vocabulary for ever
_PART = "fastcoref-"  # and the text's digest: the name in a key of the kind that spaCy gives a span's extension
# Docs that were saved by an earlier release have these in its place.
_SAVED: tuple[Any, Any] = ("._.", "coref_clusters", None, None), ("._.", "resolved_text", None, None)


class _Part(NamedTuple):
    """A stretch that was resolved as one text. Its clusters count from its start."""

    start: int
    end: int
    clusters: Clusters
    resolved: str


def add_extensions() -> None:
    Doc.set_extension("coref_clusters", getter=_clusters, force=True)
    Doc.set_extension("resolved_text", getter=_resolved_text, force=True)


def annotate(doc: Doc, clusters: Clusters, resolved: str) -> None:
    """In place of any earlier result."""
    for group in list(_groups(doc)):
        del doc.spans[group]
    for key in [key for key in doc.user_data if _is_part(key) or key in _SAVED]:
        del doc.user_data[key]
    text = doc.text
    digest = _digest(text)
    for number, cluster in enumerate(clusters, 1):
        found = (doc.char_span(*each, alignment_mode="expand") for each in cluster)
        spans = list({(span.start, span.end): span for span in found if span}.values())
        if spans:
            spans[0].label = doc.vocab.strings.add(_FIRST)
        doc.spans[_GROUP.format(number)] = spans
    place: Any = ("._.", _PART + digest, 0, len(text))
    doc.user_data[place] = (clusters, resolved)


def _clusters(doc: Doc) -> Clusters:
    parts = _parts(doc, doc.text)
    stored = [
        [(part.start + start, part.start + end) for start, end in cluster]
        for part in parts
        for cluster in part.clusters
    ]
    return sorted(stored + _span_clusters(doc, parts), key=lambda cluster: cluster[0][0])


def _resolved_text(doc: Doc) -> str:
    text = doc.text
    parts = _parts(doc, text)
    changes = [(part.start, part.end, part.resolved) for part in parts]
    if clusters := _span_clusters(doc, parts):
        changes += [(edit.start, edit.end, edit.new) for edit in fastcoref.pronoun_edits(text, clusters)]
    pieces, position = [], 0
    for start, end, new in sorted(changes):
        pieces += [text[position:start], new]
        position = end
    return "".join([*pieces, text[position:]])


def _parts(doc: Doc, text: str) -> list[_Part]:
    """In order. ``Span.as_doc`` copies values whose text it leaves behind, so each is checked against the text."""
    if all(key in doc.user_data for key in _SAVED):
        return [_Part(0, len(text), *(doc.user_data[key] for key in _SAVED))]
    parts: list[_Part] = []
    keys: list[Any] = sorted(filter(_is_part, doc.user_data), key=lambda key: key[2:])
    for key in keys:
        _, name, start, end = key
        if (parts[-1].end if parts else 0) <= start < end <= len(text) and name == _PART + _digest(text[start:end]):
            parts.append(_Part(start, end, *doc.user_data[key]))
    return parts


def _span_clusters(doc: Doc, parts: list[_Part]) -> Clusters:
    """Those outside the parts. A DocBin keeps span groups always, but user data only on request."""
    starts = [part.start for part in parts]
    clusters: Clusters = []
    for group in _groups(doc):
        is_open = False
        for span in doc.spans[group]:
            if (row := bisect_right(starts, span.start_char)) and span.start_char < parts[row - 1].end:
                continue
            if not is_open or span.label_ == _FIRST:
                clusters.append([])
            clusters[-1].append((span.start_char, span.end_char))
            is_open = True
    return clusters


def _groups(doc: Doc) -> Iterator[str]:
    return takewhile(doc.spans.__contains__, map(_GROUP.format, count(1)))


def _is_part(key: object) -> bool:
    return isinstance(key, tuple) and len(key) == 4 and key[0] == "._." and str(key[1]).startswith(_PART)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]
