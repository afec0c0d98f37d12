"""The probability that any two mentions corefer.

A model gives each mention's own link a probability. For two mentions of one entity, what counts is the chain of links
between them; for two of different entities, how near the model came to joining those. One logistic regression for each
case turns such features into a probability. ``bench/recipes/calibration.py`` fits their weights.
"""

import math
from collections import defaultdict

import numpy as np

from fastcoref.core.calibration import log_odds, probability
from fastcoref.core.clustering import NONE, Clustering
from fastcoref.core.constraints import Partition
from fastcoref.core.document import Document
from fastcoref.core.errors import UsageError
from fastcoref.models.registry import calibration_of
from fastcoref.text import english

_FAINT = 1e-4  # a share below this says no more than none


class Pairs:
    def __init__(self, document: Document, clustering: Clustering) -> None:
        if clustering.antecedents is None or clustering.probabilities is None:
            raise UsageError("this model's decoder gives links no probability, so two mentions have none either")
        mentions, constraints = clustering.mentions, clustering.constraints
        self._labels: list[int] = clustering.labels.tolist()
        self._sizes: list[int] = np.bincount(clustering.labels).tolist()
        self._antecedents: list[int] = clustering.antecedents.tolist()
        self._links: list[float] = np.nan_to_num(clustering.probabilities, nan=1).tolist()
        self._types, self._weights = clustering.types, calibration_of(clustering, "pairs")
        words = document.words
        heads = np.where(mentions.heads == NONE, mentions.ends - 1, mentions.heads).tolist()
        self._heads = [words[head].lower() for head in heads]
        self._is_name = [words[head][:1].isupper() and words[head].lower() not in english.PRONOUNS for head in heads]
        self._groups: list[int] = constraints.groups.tolist() if constraints else [NONE] * len(heads)
        self._partition = Partition(constraints) if constraints else None
        # The shares that the model gave and did not follow: of a mention for an entity, and summed for two entities.
        self._leanings: dict[tuple[int, int], float] = {}
        self._ties: defaultdict[frozenset[int], float] = defaultdict(float)
        if rivals := clustering.rivals:
            own = mentions.index(rivals.mentions)
            others = np.append(own, NONE)[rivals.others]
            rows, columns = np.nonzero((own[:, None] != NONE) & (others != NONE) & (rivals.shares > _FAINT))
            entities, shares = clustering.labels[others[rows, columns]].tolist(), rivals.shares[rows, columns].tolist()
            for mention, entity, share in zip(own[rows].tolist(), entities, shares, strict=True):
                self._leanings[mention, entity] = share
                self._ties[frozenset((self._labels[mention], entity))] += share

    def probability(self, one: int, other: int) -> float:
        group, other_group = self._groups[one], self._groups[other]
        if one == other or group == other_group != NONE:
            return 1.0
        if self._partition and NONE not in (group, other_group) and self._partition.clash(group, other_group):
            return 0.0
        case, features = self.features(*sorted((one, other)))
        return probability(self._weights[case], features)

    def features(self, earlier: int, later: int) -> tuple[str, dict[str, float]]:
        """Which regression applies, and its inputs."""
        first, second = self._labels[earlier], self._labels[later]
        heads = self._heads[earlier], self._heads[later]
        pronouns = sum(head in english.PRONOUNS for head in heads)
        same_head = heads[0] == heads[1]
        features: dict[str, float] = {
            "constant": 1,
            "distance": math.log(later - earlier),
            "pronouns": pronouns,
            "same noun": same_head and not pronouns,
            "same name": same_head and self._is_name[earlier] and self._is_name[later],
            "same pronoun": same_head and pronouns > 0,
            "other type": self._types is not None and self._types[earlier] != self._types[later],
            "larger entity": math.log(max(self._sizes[first], self._sizes[second])),
        }
        if first == second:
            chain = self._chain(earlier, later)
            return "together", features | {
                "whole chain": log_odds(math.prod(chain)),
                "weakest link": log_odds(min(chain)),
                "links": math.log(len(chain)),
                "own links": log_odds(self._links[earlier] * self._links[later]),
            }
        leaning = max(self._leanings.get((later, first), 0), self._leanings.get((earlier, second), 0))
        return "apart", features | {
            "leaning": math.log1p(leaning / _FAINT),
            "share": leaning,
            "tie": math.log1p(self._ties.get(frozenset((first, second)), 0) / _FAINT),
            "smaller entity": math.log(min(self._sizes[first], self._sizes[second])),
            "own links": log_odds(self._links[earlier] * self._links[later]),
        }

    def _chain(self, earlier: int, later: int) -> list[float]:
        """The probabilities of the links between two mentions of one entity. A gap in them counts as 0.5."""
        chain = []
        while earlier != later and self._antecedents[later] != NONE:
            chain.append(self._links[later])
            earlier, later = sorted((earlier, self._antecedents[later]))
        return chain if earlier == later else [*chain, 0.5]
