"""The candidate names for a mention that a model has linked, each with the probability that it is right there.

A link can be sure and its name wrong, if an earlier link went astray. So what counts is the whole chain from the
pronoun to a mention that bears the name, beside features of how well the two fit.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from fastcoref.analysis.entity_table import Entities
from fastcoref.analysis.rewrite.agreement import agrees, describes
from fastcoref.analysis.rewrite.chains import Chain, Chains, links_among
from fastcoref.analysis.rewrite.phrases import Phrase
from fastcoref.core.calibration import log_odds, probability
from fastcoref.text import english

_LOYALTY = 0.1  # by so much a nearer name must be likelier, to be used in place of the entity's usual one
_PRONOUNS = ("he", "she", "it", "they")


class Candidate(NamedTuple):
    phrase: Phrase
    bearer: int  # the mention with that name to which the chain leads, in the clustering's numbering
    features: dict[str, float]
    probability: float


class Candidates:
    """Those for the mentions of one entity. ``members`` are their numbers in the clustering."""

    def __init__(self, entities: Entities, entity: int) -> None:
        clustering, referent, members = entities.clustering, entities.referent(entity), entities.members[entity]
        self._referent, self.members = referent, members
        self._weights = clustering.calibration and clustering.calibration.weights
        self._chains, self._starts = Chains(len(members), links_among(clustering, members)), entities.passage.starts
        self._types = [clustering.types[member].lower() if clustering.types else "" for member in members]
        self._pronouns = dict(zip(_PRONOUNS, map(referent.pronouns.count, _PRONOUNS), strict=True))
        self._pronoun_count = sum(self._pronouns.values())
        self._usual = usual = next(iter(referent.ranked), None)
        self._bearers = [row for row, own in enumerate(referent.phrases) if own and usual and _bears(own, usual)]
        self._has_other_names = len(self._bearers) + referent.phrases.count(None) < len(members)
        self._types_of: dict[str, set[str]] = {}
        for phrase, kind in zip(referent.phrases, self._types, strict=True):
            if phrase and kind:
                self._types_of.setdefault(phrase.noun, set()).add(kind)

    def best(self, mention: int, threshold: float) -> list[Phrase]:
        """The names that reach the threshold, best first. It only takes edits away, and never changes a name."""
        found = self.ranked(mention)
        is_sure = found and found[0].probability >= threshold
        return [each.phrase for each in found if is_sure and each.probability >= threshold]

    def ranked(self, mention: int) -> list[Candidate]:
        found = list(self._unranked(mention))
        if self._weights and len(found) > 1 and found[-1].probability > found[0].probability + _LOYALTY:
            found.reverse()
        return found

    def weakest_link(self, mention: int) -> float:
        """On the way from "I" or "you" to a proper name; or to the first mention, where only a file names speakers."""
        chains = self._to_usual if self._usual and self._usual.is_name else self._to_first
        return chains[mention].weakest if mention in chains else 0.0

    @cached_property
    def _to_first(self) -> dict[int, Chain]:
        return self._chains.to([0])

    @cached_property
    def _to_usual(self) -> dict[int, Chain]:
        return self._chains.to(self._bearers)

    @cached_property
    def _to_any(self) -> dict[int, Chain]:
        return self._chains.to([row for row, own in enumerate(self._referent.phrases) if own])

    def _unranked(self, mention: int) -> Iterator[Candidate]:
        """The entity's usual name and, for a pronoun, that of the phrase to which it is tied most surely."""
        pronoun, usual = self._referent.pronouns[mention], self._usual
        options = [(usual, self._to_usual.get(mention))]
        if pronoun and self._has_other_names and usual and (chain := self._to_any.get(mention)):
            nearest = self._referent.phrases[chain.goal]
            options += [(nearest, chain)] if nearest and not _bears(nearest, usual) else []
        for name, chain in options:
            if name and chain and self._fits(mention, name):
                features = self._features(mention, name, chain)
                chance = probability(self._weights, features) if self._weights else chain.weakest
                yield Candidate(name, self.members[chain.goal], features, chance)

    def _fits(self, mention: int, name: Phrase) -> bool:
        types, own = self._types_of.get(name.noun, ()), self._referent.phrases[mention]
        if pronoun := self._referent.pronouns[mention]:
            return agrees(pronoun, name, types, self._pronouns)
        return own is None or describes(own, self._types[mention], name, types)

    def _features(self, mention: int, name: Phrase, chain: Chain) -> dict[str, float]:
        """A stored model has a weight for each of these by name. One may be added, but must keep its meaning."""
        pronoun, mentions = self._referent.pronouns[mention], self._referent.mentions
        kind, gap = (
            self._types[chain.goal],
            self._starts[mentions[mention].start] - self._starts[mentions[chain.goal].end - 1],
        )
        return {
            "constant": 1,
            "whole chain": log_odds(math.exp(-chain.cost)),
            "weakest link": log_odds(chain.weakest),
            "own link": log_odds(chain.first),
            "links": math.log(max(chain.length, 1)),
            "distance": math.log1p(abs(gap) / 100),
            "name comes later": mentions[mention].start < mentions[chain.goal].start,
            "it": pronoun == "it",
            "they": pronoun == "they",
            "description": not pronoun,
            "proper name": name.is_name,
            "usual name": name is self._usual,
            "they for one": pronoun == "they" and not name.is_plural,
            "abstract": kind in ("abstract", "event", "time"),
            "other type": kind != self._types[mention],
            "other pronouns": 1 - self._pronouns[pronoun] / self._pronoun_count if pronoun else 0,
            "owner": name.keys[0] in english.POSSESSIVES,
            "mentions": math.log(len(mentions)),
        }


def _bears(phrase: Phrase, name: Phrase) -> bool:
    """True of "Adler" for "Ruth Adler", and of "the old kite" for "a kite"."""
    if phrase.noun != name.noun and phrase.is_name and name.is_name:
        return set(phrase.keys) <= set(name.keys) or set(name.keys) <= set(phrase.keys)
    return phrase.noun == name.noun
