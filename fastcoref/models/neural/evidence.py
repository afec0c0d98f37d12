"""In words, what spoke for the ranker's links."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fastcoref._ext.neural.linker import Grounds
from fastcoref.core.clustering import FloatArray, IntArray
from fastcoref.models.neural.ranker import PairScorer


class Links(NamedTuple):
    """What one pass of the ranker did. Only ``kept`` is in the order of the answer."""

    kept: IntArray  # the mentions that the answer has
    log_odds: FloatArray  # by the ranker
    name_odds: FloatArray
    grounds: Grounds | None


class LinkEvidence:
    """``again`` repeats the pass with grounds, for a text that is so short that they were not worth keeping."""

    def __init__(self, scorer: PairScorer, links: Links, again: Callable[[], Links]) -> None:
        self._scorer, self._again = scorer, again
        if links.grounds is not None:
            self.__dict__["_links"] = links

    @cached_property
    def _links(self) -> Links:
        return self._again()

    def __call__(self, mention: int) -> list[str]:
        kept, log_odds, name_odds, grounds = self._links
        assert grounds is not None
        mention = int(kept[mention])
        if not np.isnan(name_odds[mention]) and not log_odds[mention] > name_odds[mention]:
            return ["who is who among the names of the whole text"]
        if not np.isfinite(log_odds[mention]):
            return []
        support = self._scorer.support(grounds, mention)
        strongest = sorted(support, key=support.__getitem__, reverse=True)[:4]
        reasons = [f"{name} ({support[name]:+.1f})" for name in strongest if support[name] > 0.1]
        return reasons or ["the two mentions' words and contexts"]
