"""Comparing clusters with a key, link by link."""

from collections.abc import Sequence

import numpy as np

from fastcoref.core.document import Document
from fastcoref.core.errors import InputError
from fastcoref.io.formats.records import character_clusters
from fastcoref.output.marks import Offsets


def fingerprint(document: Document) -> str:
    """A document's characters less the spaces: the same however it was tokenised."""
    return "".join((document.with_text().text or "").split())


def key_clusters(key: Document, text: str) -> list[list[Offsets]]:
    """The key's clusters as offsets into a text that may be spaced differently from its own."""
    spans, entities = _annotation(key)
    if fingerprint(key) != "".join(text.split()):
        raise InputError(f"the key {key.name!r} has another text than the document; give the same document's key")
    in_key, in_text = (np.flatnonzero([not c.isspace() for c in each]) for each in (key.with_text().text or "", text))
    clusters: dict[int, list[Offsets]] = {}
    for (first, end), entity in zip(np.searchsorted(in_key, spans).tolist(), entities, strict=True):
        if first < end:
            clusters.setdefault(entity, []).append((int(in_text[first]), int(in_text[end - 1]) + 1))
    return [sorted(cluster, key=lambda span: (span[0], -span[1])) for cluster in clusters.values()]


def _annotation(key: Document) -> tuple[list[Offsets], list[int]]:
    """Each mention's offsets in the key's own text, and its entity."""
    if isinstance(key, Document):
        offsets, gold = key.with_text().offsets, key.gold
        if gold is not None and offsets is not None:
            starts, ends = offsets[gold.mentions.starts, 0].tolist(), offsets[gold.mentions.ends - 1, 1].tolist()
            return list(zip(starts, ends, strict=True)), gold.labels.tolist()
        if given := character_clusters(key):
            return given
    raise InputError(f"the key {key!r:.80} is not an annotated document; take one from `fastcoref.read`")


def unmatched_links(
    clusters: Sequence[Sequence[Offsets]], others: Sequence[Sequence[Offsets]]
) -> dict[Offsets, Offsets]:
    """Each mention that ``clusters`` links back and ``others`` joins to none of the same earlier mentions.

    It maps to the mention before it in its cluster. With the key as ``others`` these are the wrong links, and the other
    way round the missed ones: the errors that MUC counts.
    """
    entity_of = {mention: entity for entity, cluster in enumerate(others) for mention in cluster}
    unmatched = {}
    for cluster in clusters:
        seen: set[int | None] = set()
        for index, mention in enumerate(cluster):
            entity = entity_of.get(mention)
            if index > 0 and (entity is None or entity not in seen):
                unmatched[mention] = cluster[index - 1]
            seen.add(entity)
    return unmatched
