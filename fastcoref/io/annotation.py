"""From the mentions that a file lists to a ``Clustering``."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from fastcoref.clustering import NONE, Clustering, IrregularMention, Mentions, int_array, number_by_appearance
from fastcoref.document import Document
from fastcoref.heads import fill_heads, has_syntax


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
