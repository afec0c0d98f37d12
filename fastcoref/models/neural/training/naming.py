"""Fitting the probability that a name is right for a pronoun, and the level from which resolved text puts it in."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from fastcoref.analysis.entities import MentionTable
from fastcoref.analysis.rewrite.candidates import Candidate
from fastcoref.analysis.rewrite.editor import Editor
from fastcoref.core.calibration import Calibration
from fastcoref.core.clustering import Clustering
from fastcoref.core.document import Document
from fastcoref.text.heads import fill_heads

_FEWEST = 30  # right names, and wrong ones, to learn from
_PENALTY = 0.1  # scikit-learn's C. A dev set has only hundreds of pronouns
_LEVELS = (0.5, 0.55, 0.6, 0.65)  # below these a name is more often wrong than right; above, too few are left
_WRONG_SHARE = 0.06  # of the edits


def fit_naming(dev: Sequence[Document], answers: Sequence[Clustering]) -> dict[str, Any] | None:
    """A model's setting "naming", from its answers for annotated documents. None if they have too few English pronouns.

    The level is the lowest at which no more than ``_WRONG_SHARE`` of the names are wrong, or else the highest.
    """
    judged = [pair for _, ranked in _judged(dev, answers, None) for pair in ranked]
    right = np.array([is_right for _, is_right in judged], dtype=bool)
    if min(right.sum(), (~right).sum()) < _FEWEST:
        return None
    names = [name for name in judged[0][0].features if name != "constant"]
    line = LogisticRegression(C=_PENALTY, max_iter=1000)
    line.fit([[each.features[name] for name in names] for each, _ in judged], right)
    weights = dict(zip(["constant", *names], np.append(line.intercept_, line.coef_).round(4).tolist(), strict=True))
    chosen = [ranked[0] for is_pronoun, ranked in _judged(dev, answers, Calibration(weights)) if is_pronoun and ranked]
    probabilities = np.array([each.probability for each, _ in chosen])
    wrong = np.array([not is_right for _, is_right in chosen])
    safe = (level for level in _LEVELS if (wrong - _WRONG_SHARE)[probabilities >= level].sum() <= 0)
    return {"weights": weights, "level": float(next(safe, _LEVELS[-1]))}


def _judged(
    dev: Sequence[Document], answers: Sequence[Clustering], calibration: Calibration | None
) -> Iterator[tuple[bool, list[tuple[Candidate, bool]]]]:
    """For each pronoun or description: whether it is a pronoun, and its candidates, each with whether it is right.

    A name is right if its head word heads a mention of the pronoun's gold entity, there or anywhere.
    """
    for document, answer in zip(dev, answers, strict=True):
        assert document.gold is not None
        gold, words = document.gold.mentions, [word.lower() for word in document.words]
        entities_at: dict[int, set[int]] = {}
        entities_of: dict[str, set[int]] = {}
        heads = fill_heads(document, gold.starts, gold.ends, gold.heads).tolist()
        for head, entity in zip(heads, document.gold.labels.tolist(), strict=True):
            entities_at.setdefault(head, set()).add(entity)
            entities_of.setdefault(words[head], set()).add(entity)
        editor = Editor(
            MentionTable(document, replace(answer, calibration=calibration)).entities, ("pronouns", "descriptions"), 0
        )
        own_heads = answer.mentions.heads.tolist()
        for mention, is_pronoun, candidates in editor.candidates():
            entities = entities_at.get(own_heads[mention], set())
            nouns = [(words[own_heads[each.bearer]], each.phrase.noun) for each in candidates]
            right = [any(entities & entities_of.get(noun, set()) for noun in pair) for pair in nouns]
            yield is_pronoun, list(zip(candidates, right, strict=True))
