"""The names on offer for a mention that a model has linked, each with the probability that it is right there.

A link can be sure and its name wrong, if an earlier link went astray. So what counts is the whole chain from the
pronoun to a mention that bears the name, beside signs of how well the two fit.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from fastcoref.analysis.rewrite.agreement import agrees, describes
from fastcoref.analysis.rewrite.chains import Chain, Chains
from fastcoref.analysis.rewrite.names import Referent
from fastcoref.analysis.rewrite.phrases import Phrase
from fastcoref.core.clustering import Clustering
from fastcoref.text import english

_LOYALTY = 0.1  # by so much a nearer name must be likelier, to be used in place of the entity's usual one
_SUREST = 0.999
_PRONOUNS = ("he", "she", "it", "they")


class Offer(NamedTuple):
    phrase: Phrase
    bearer: int  # the mention with that name to which the chain leads, in the clustering's numbering
    signs: dict[str, float]
    probability: float


class Offers:
    """Those for the mentions of one entity. ``members`` are their numbers in the clustering."""

    def __init__(self, referent: Referent, clustering: Clustering, members: Sequence[int], chains: Chains) -> None:
        self._referent, self.members, self._naming, self._chains = referent, members, clustering.naming, chains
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

    def best(self, mention: int, level: float) -> list[Phrase]:
        """The names that reach the level, best first. A level only takes edits away, and never changes a name."""
        offers = self.ranked(mention)
        is_sure = offers and offers[0].probability >= level
        return [offer.phrase for offer in offers if is_sure and offer.probability >= level]

    def ranked(self, mention: int) -> list[Offer]:
        offers = list(self._offers(mention))
        if self._naming and len(offers) > 1 and offers[-1].probability > offers[0].probability + _LOYALTY:
            offers.reverse()
        return offers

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

    def _offers(self, mention: int) -> Iterator[Offer]:
        """The entity's usual name and, for a pronoun, that of the phrase to which it is tied most surely."""
        pronoun, usual = self._referent.pronouns[mention], self._usual
        options = [(usual, self._to_usual.get(mention))]
        if pronoun and self._has_other_names and usual and (chain := self._to_any.get(mention)):
            nearest = self._referent.phrases[chain.goal]
            options += [(nearest, chain)] if nearest and not _bears(nearest, usual) else []
        for name, chain in options:
            if name and chain and self._fits(mention, name):
                signs = self._signs(mention, name, chain)
                probability = self._naming.probability(signs) if self._naming else chain.weakest
                yield Offer(name, self.members[chain.goal], signs, probability)

    def _fits(self, mention: int, name: Phrase) -> bool:
        types, own = self._types_of.get(name.noun, ()), self._referent.phrases[mention]
        if pronoun := self._referent.pronouns[mention]:
            return agrees(pronoun, name, types, self._pronouns)
        return own is None or describes(own.noun, self._types[mention], name, types)

    def _signs(self, mention: int, name: Phrase, chain: Chain) -> dict[str, float]:
        """A stored model has a weight for each of these by name. One may be added, but must keep its meaning."""
        pronoun, mentions = self._referent.pronouns[mention], self._referent.mentions
        kind, gap = self._types[chain.goal], mentions[mention].start - mentions[chain.goal].end
        return {
            "constant": 1,
            "whole chain": _log_odds(math.exp(-chain.doubt)),
            "weakest link": _log_odds(chain.weakest),
            "own link": _log_odds(chain.first),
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
            "owner": name.words[0].key in english.POSSESSIVES,
            "mentions": math.log(len(mentions)),
        }


def _bears(phrase: Phrase, name: Phrase) -> bool:
    """True of "Adler" for "Ruth Adler", and of "the old kite" for "a kite"."""
    if phrase.noun != name.noun and phrase.is_name and name.is_name:
        return set(phrase.keys) <= set(name.keys) or set(name.keys) <= set(phrase.keys)
    return phrase.noun == name.noun


def _log_odds(probability: float) -> float:
    probability = _SUREST if probability > _SUREST else 1 - _SUREST if probability < 1 - _SUREST else probability
    return math.log(probability / (1 - probability))
