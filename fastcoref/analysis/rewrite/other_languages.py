"""Pronouns and phrases for a model that reads several languages. Only its tags and groups count, and no grammar."""

from fastcoref._ext.neural.profiles import COMMON, FEMININE, MASCULINE, NAME, NEUTER, PLURAL
from fastcoref.analysis.rewrite.passage import Passage
from fastcoref.analysis.rewrite.phrases import Phrase, Reference
from fastcoref.core.clustering import NONE

_KINDS = {MASCULINE: "he", FEMININE: "she", NEUTER: "it", PLURAL: "they"}
# Reflexives, and the pronouns for anyone.
_UNNAMED = frozenset("himself herself itself themselves se s' soi on sich man seg zich zichzelf elkaar".split())  # noqa: SIM905
_MOST_WORDS = 6


def pronoun_kind(span: Reference) -> str:
    """The English pronoun that a third-person one is nearest to; or else ""."""
    return _KINDS.get(span.group, "") if span.end - span.start == 1 else ""


def takes_name(passage: Passage, span: Reference) -> bool:
    return bool(pronoun_kind(span)) and passage.keys[span.start] not in _UNNAMED


def plain_phrase(passage: Passage, span: Reference) -> Phrase | None:
    """A proper name, or a noun with its adjectives. The article goes, since it may hold a preposition: "zum", "del"."""
    tags, is_name = passage.tags, span.name_start != NONE and span.group == NAME
    if span.group not in (COMMON, NAME) or not tags[span.head].startswith("NN"):
        return None
    if span.is_plural and "CC" in tags[span.head : span.end] and span.end - span.start <= _MOST_WORDS:
        start, end = span.start + (tags[span.start] in ("DT", "IN")), span.end
    elif is_name:
        start, end = span.name_start, span.name_end
    else:
        start, end = span.head, span.head + 1
        while start > max(span.start, span.head - 2) and tags[start - 1] in ("JJ", "CD", "NN", "NNP"):
            start -= 1
        while end < min(span.end, start + _MOST_WORDS) and tags[end] in ("JJ", "NNP"):
            end += 1
    keys = tuple(passage.keys[start:end])
    return Phrase(
        list(range(start, end)),
        keys,
        is_name,
        bool(span.is_plural),
        True,
        keys[-1] if is_name else passage.keys[span.head],
        span,
    )
