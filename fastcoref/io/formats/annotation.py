"""From the mentions that a file lists to a ``Clustering``, and back."""

import warnings
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from fastcoref.core import limits
from fastcoref.core.clustering import (
    NONE,
    Clustering,
    IrregularMention,
    Mentions,
    Node,
    int_array,
    number_by_appearance,
)
from fastcoref.core.document import Document, Source
from fastcoref.core.errors import FastcorefWarning
from fastcoref.io.formats.brackets import too_deep
from fastcoref.text.heads import fill_heads, find_heads, has_syntax


def entity_numbers(entities: Sequence[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(entity, len(numbers)) for entity in entities]


def with_gold(
    document: Document,
    starts: ArrayLike,
    ends: ArrayLike,
    entities: ArrayLike,
    heads: ArrayLike | None = None,
    types: Sequence[str] | None = None,
    irregular: Sequence[IrregularMention] = (),
) -> Document:
    """The document with these mentions, which may come in any order. Unknown heads come from its syntax.

    Of mentions that repeat a span, the one of the lowest entity number counts, as in the reference scorer; the others
    become irregular. ``irregular`` gives labels as entity numbers, and stand-ins as indices into these arrays.
    """
    starts, ends, entities = int_array(starts), int_array(ends), int_array(entities)
    heads = np.full(len(starts), NONE, dtype=np.int32) if heads is None else int_array(heads)
    if has_syntax(document):
        heads = fill_heads(document, starts, ends, heads)
    stands_in = np.zeros(len(starts), dtype=bool)
    stands_in[[mention.stand_in for mention in irregular if mention.stand_in != NONE]] = True
    order = np.lexsort((entities, stands_in, -ends, starts))
    repeats = np.zeros(len(order), dtype=bool)
    repeats[1:] = (np.diff(starts[order]) == 0) & (np.diff(ends[order]) == 0)
    kept = order[~repeats]

    extras = list(irregular)
    for index in order[repeats & ~stands_in[order]].tolist():
        parts = (((int(starts[index]), 0), (int(ends[index]) - 1, 0)),)
        head = None if heads[index] == NONE else (int(heads[index]), 0)
        extras.append(IrregularMention(parts, head, int(entities[index]), types[index] if types else ""))
    labels = number_by_appearance(np.concatenate([entities[kept], int_array([extra.label for extra in extras])]))
    new_index = np.full(len(starts) + 1, NONE)  # the extra slot maps NONE to NONE
    new_index[kept] = np.arange(len(kept))
    gold = Clustering(
        Mentions(starts, ends, heads).take(kept),
        labels[: len(kept)],
        types=[types[index] for index in kept.tolist()] if types and any(types) else None,
        irregular=tuple(
            replace(extra, label=label, stand_in=int(new_index[extra.stand_in]))
            for extra, label in zip(extras, labels[len(kept) :].tolist(), strict=True)
        ),
    )
    return replace(document, gold=gold)


def plain_spans(document: Document, clustering: Clustering | None, format: str) -> list[tuple[int, int, int]]:
    """Start, end and label of the mentions, for a format that knows only runs of words."""
    if clustering is None:
        return []
    mentions = clustering.mentions
    spans = list(zip(mentions.starts.tolist(), mentions.ends.tolist(), clustering.labels.tolist(), strict=True))
    spans += [(*mention.word_spans()[0], mention.label) for mention in clustering.irregular if mention.is_span]
    lost = [mention.stand_in == NONE for mention in clustering.irregular if not mention.is_span]
    reason = f"have gaps or empty nodes, which {format} cannot show, and are"
    report_loss(document, lost.count(False), f"{reason} cut to the words around their head")
    report_loss(document, lost.count(True), f"{reason} left out")
    return spans


def head_of(document: Document, mention: IrregularMention) -> Node:
    """Whatever the mention says: the head of its first run of words, or else its first empty node."""
    if not (spans := mention.word_spans()):
        return mention.parts[0][0]
    starts, ends = int_array(spans).T
    return int(find_heads(document, starts, ends)[0]), 0


def report_loss(document: Document, count: int, what: str) -> None:
    if count:
        warnings.warn(f"{count} of the mentions in {document.name!r} {what}", FastcorefWarning, stacklevel=2)


def check_nesting(spans: Sequence[tuple[int, int]], source: Source) -> None:
    """The limit that the bracket parser keeps, for formats that list their spans."""
    starts, ends = np.sort(int_array(spans).reshape(-1, 2), axis=0).T
    if (np.arange(len(starts)) - np.searchsorted(ends, starts, "right") >= limits.MAX_OPEN_BRACKETS).any():
        raise too_deep(source, 0)
