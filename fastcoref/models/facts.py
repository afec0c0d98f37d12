"""What the user knows, before and after any model: laid over its tokens, and then made to hold in its answer."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from fastcoref.core.clustering import NONE, Clustering, IntArray, int_array, number_by_appearance
from fastcoref.core.constraints import Constraints, Partition
from fastcoref.core.document import Document
from fastcoref.core.facts import FactError, Facts
from fastcoref.core.known import Known, Span
from fastcoref.models.base import Evidence
from fastcoref.text.aliases import Aliases

_GIVEN = "given: by must_link, a known cluster or the aliases"


def facts_of(document: Document, aliases: Aliases | None) -> Facts | None:
    """Those of a tokenised document. None if there are none."""
    names = aliases.find(document) if aliases else []
    known = document.known or Known()
    spans = sorted(known.spans())
    if not spans:
        return Facts(known, names, {}) if names else None
    located = document.with_text()
    assert located.text is not None and located.offsets is not None
    tokens = dict(zip(spans, token_spans(located, spans), strict=True))
    shown = {tokens[span]: _shown(located.text, span) for span in spans}
    return Facts(known.converted(tokens.__getitem__), names, shown)


def token_spans(document: Document, spans: list[Span]) -> list[Span]:
    """The tokens that fill each span of characters. Blanks and markup at a span's ends do not count."""
    text, offsets = document.text, document.offsets
    assert text is not None and offsets is not None
    starts, ends = int_array(spans).reshape(-1, 2).T
    firsts, lasts = np.searchsorted(offsets[:, 1], starts, "right"), np.searchsorted(offsets[:, 0], ends)
    tokens = list(zip(firsts.tolist(), lasts.tolist(), strict=True))
    for span, (first, last) in zip(spans, tokens, strict=True):
        if first >= last:
            raise FactError(f"the span {_shown(text, span)} holds no token, only blanks or markup")
        whole = int(offsets[first, 0]), int(offsets[last - 1, 1])
        if text[whole[0] : span[0]].strip("_") or text[span[1] : whole[1]].strip("_"):  # _italics_ are in their token
            raise FactError(
                f"the span {_shown(text, span)} cuts through a token; give {_shown(text, whole)}, "
                "or list it among the mentions of `Document.from_text`, whose ends cut tokens"
            )
    return tokens


def _shown(text: str, span: Span) -> str:
    return f"{span} {text[span[0] : min(span[1], span[0] + 60)]!r}"


def apply_facts(facts: Facts, answer: Clustering, evidence: Evidence) -> tuple[Clustering, Evidence]:
    """The answer with every fact holding, and the evidence for the links of that.

    The neural ranker has kept to the facts already, but the layout's rules and the published systems know none.
    """
    clustering, origins = answer.with_mentions(facts.missing_from(answer.mentions))
    constraints = facts.constraints(clustering.mentions)
    if constraints is None:
        return clustering, partial(_evidence, evidence, origins, np.zeros(len(origins), dtype=bool))
    assert clustering.antecedents is not None
    given = _previous(constraints.groups)
    is_given = given != NONE
    labels, antecedents = clustering.labels, np.where(is_given, given, clustering.antecedents)
    probabilities = clustering.probabilities
    if probabilities is not None:
        probabilities = np.where(is_given, np.float32(1), probabilities)
    if not constraints.hold_in(labels):
        links = np.where(antecedents == NONE, _previous(labels), antecedents)  # a dense decoder may name none
        labels = _relabelled(constraints, links, np.zeros(len(links)) if probabilities is None else probabilities)
        antecedents = np.where(labels[links] == labels, links, NONE)
        if probabilities is not None:
            probabilities = np.where(antecedents == NONE, np.float32(np.nan), probabilities)
    clustering = replace(
        clustering,
        labels=labels,
        antecedents=int_array(antecedents),
        probabilities=probabilities,
        constraints=constraints,
    )
    return clustering, partial(_evidence, evidence, origins, is_given)


def _previous(groups: IntArray) -> IntArray:
    """For each mention: the one before it in its group, or NONE."""
    order = np.argsort(groups, kind="stable")
    follows = (groups[order[1:]] == groups[order[:-1]]) & (groups[order[1:]] != NONE)
    previous = np.full(len(groups), NONE, dtype=np.int32)
    previous[order[1:][follows]] = order[:-1][follows]
    return previous


def _relabelled(constraints: Constraints, links: IntArray, probabilities: NDArray[np.floating]) -> IntArray:
    """The entities that the groups and the links make, surest link first, less each link that would break a fact."""
    count, groups = len(constraints.families), constraints.groups
    items = np.where(groups == NONE, count + np.arange(len(groups)), groups)
    partition = Partition(constraints, len(groups))
    order = np.argsort(-probabilities, kind="stable")
    order = order[links[order] != NONE]
    for one, other in zip(items[order].tolist(), items[links[order]].tolist(), strict=True):
        partition.join(one, other)
    return number_by_appearance(partition.roots()[items])


def _evidence(of_model: Evidence, origins: NDArray[np.intp], is_given: NDArray[np.bool_], mention: int) -> list[str]:
    if is_given[mention]:
        return [_GIVEN]
    return [] if origins[mention] == NONE else of_model(int(origins[mention]))
