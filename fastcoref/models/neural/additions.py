"""The user's spans among the detector's mentions, so that the ranker links them as it does any other."""

from collections.abc import Callable

import numpy as np

from fastcoref._ext.neural.profiles import ANCHOR, END, START
from fastcoref._ext.neural.spans import FIRST, LAST, PARENT, REACH
from fastcoref.core.clustering import NONE, FloatArray, IntArray, Mentions, int_array, mention_order
from fastcoref.core.facts import Grade, find

SURE = np.float32(2.5)  # the log-odds of a mention that the user vouches for: the highest that the ranker tells apart

Examine = Callable[[IntArray], tuple[IntArray, IntArray, IntArray]]  # tokens -> picks, best labels and flags


def likeliest_anchor(start: int, end: int, picks: IntArray, log_odds: FloatArray) -> int:
    """It favours a word whose pointers find the span's own ends. The arrays are for the span's first words."""
    fit = 2.0 * (picks[:, FIRST] == start) + 2.0 * (picks[:, LAST] == end - 1)
    return start + int(np.argmax(fit - np.logaddexp(0, -log_odds)))


def with_facts(
    table: IntArray, spans: IntArray, labels: IntArray, first: int, anchor_odds: FloatArray, examine: Examine
) -> tuple[IntArray, IntArray, FloatArray]:
    """A block's spans, labels and log-odds, with the rows of ``Facts.table`` that start in it.

    ``anchor_odds`` has one for each token from ``first`` on. A new span displaces those that cross it or have its
    anchor.
    """
    found = find(table, Mentions(spans[:, START], spans[:, END], spans[:, ANCHOR]))
    log_odds = anchor_odds[spans[:, ANCHOR] - first]
    vouched = found[(found != NONE) & (table[:, 2] != Grade.DOUBTFUL)]
    log_odds[vouched] = np.maximum(log_odds[vouched], SURE)
    added, added_labels = [], []
    is_kept = np.ones(len(spans), dtype=bool)
    for start, end, _ in table[(found == NONE) & (table[:, 2] != Grade.DOUBTFUL)].tolist():
        words = np.arange(start, min(end, start + REACH, first + len(anchor_odds)), dtype=np.int32)
        picks, best, flags = examine(words)
        anchor = likeliest_anchor(start, end, picks, anchor_odds[words - first])
        added.append([start, end, anchor, picks[anchor - start, PARENT], flags[anchor - start]])
        added_labels.append(best[anchor - start])
        starts, ends = spans[:, START], spans[:, END]
        is_kept &= ~((starts < start) & (start < ends) & (ends < end)) & ~(
            (start < starts) & (starts < end) & (end < ends)
        )
        is_kept &= spans[:, ANCHOR] != anchor
    if not added:
        return spans, labels, log_odds
    is_kept[vouched] = True
    spans = np.concatenate([spans[is_kept], int_array(added)])
    order = mention_order(spans[:, START], spans[:, END])
    log_odds = np.append(log_odds[is_kept], np.full(len(added), SURE))
    return spans[order], np.vstack([labels[is_kept], *added_labels])[order], log_odds[order]
