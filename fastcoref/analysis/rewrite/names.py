"""Choosing, among the mentions of an entity, the phrases that can stand for it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import repeat

from fastcoref.analysis.rewrite.passage import Passage, Word
from fastcoref.analysis.rewrite.phrases import Kind, Phrase, Span, short_phrase
from fastcoref.core.document import FILLER
from fastcoref.text import english

_LONGEST_LABEL = 60  # characters
_LONGEST_FORM = 200
_OUTNUMBERED = 10  # times
_LONGEST_FULL_NAME = 4  # words
_KINDS = {
    **dict.fromkeys(english.PERSON_PRONOUNS, Kind.PERSON),
    **dict.fromkeys(english.THING_PRONOUNS, Kind.THING),
    **dict.fromkeys(english.PLURAL_PRONOUNS | {"we", "us", "our"}, Kind.PLURAL),
}
_ACRONYMS = {"US", "WHO"}


class Referent:
    """An entity's mentions, and the phrases in them that can stand for it."""

    def __init__(self, passage: Passage, mentions: Sequence[Span]) -> None:
        self.mentions = mentions
        text = passage.text
        forms = [text[start : min(end, start + _LONGEST_FORM)] for start, end, *_ in mentions]
        keys = ["" if form in _ACRONYMS else form.lower().replace("’", "'").partition("'")[0].strip() for form in forms]
        votes = list(filter(None, map(_KINDS.get, keys)))
        kind = max(dict.fromkeys(votes), key=votes.count) if votes else Kind.UNKNOWN
        found: dict[str, Phrase | None] = {}
        for span, form in zip(mentions, forms, strict=True):
            if not found.get(form):  # a novel repeats a name thousands of times
                is_pronoun = form.lower() in english.PRONOUNS and form not in _ACRONYMS
                found[form] = None if is_pronoun else short_phrase(passage, span, kind)
        # For each mention: "he", "she", "it" or "they" if it is a form of one; and its phrase, if it has one.
        self.pronouns = list(map(english.SUBJECT_FORMS.get, keys, repeat("")))
        self.phrases = list(map(found.get, forms))
        self.ranked = _ranked(list(filter(None, found.values())), self.phrases)


def _ranked(phrases: list[Phrase], of_mentions: list[Phrase | None]) -> list[Phrase]:
    """Best first: a proper name, then descriptions in the order of the text."""
    if len(phrases) < 2 or len(phrases := [phrase for phrase in phrases if phrase.is_plural] or phrases) < 2:
        return phrases
    counts = Counter([phrase.keys for phrase in of_mentions if phrase])
    names = [phrase for phrase in phrases if phrase.is_name]
    descriptions = sorted((phrase for phrase in phrases if not phrase.is_name), key=_depends_on_speaker)
    ranked = [_best_name(names, counts), *descriptions] if names else descriptions
    # A stray name, joined by mistake, must not displace what the text calls the entity all along.
    usual = max(descriptions, key=lambda phrase: counts[phrase.keys], default=None)
    most_named = _most(names or ranked[:1], counts)
    return [usual, *ranked] if usual and counts[usual.keys] > _OUTNUMBERED * most_named else ranked


def _depends_on_speaker(phrase: Phrase) -> bool:
    """Phrases like "my aunt" and "this man" may mean someone else a few lines on."""
    return phrase.words[0].key in ("this", "that", "these", "those") or not english.SPEAKER_PRONOUNS.isdisjoint(
        phrase.keys
    )


def _best_name(names: list[Phrase], counts: Counter[tuple[str, ...]]) -> Phrase:
    """The commonest name, so that one wrong mention cannot rename an entity; in full, if it came so at first."""
    usual = max(names, key=lambda name: (counts[name.keys], _is_bare(name), not _is_shouted(name)))
    fuller = [
        name
        for name in names
        if set(usual.keys) < set(name.keys) and _is_bare(name) and _size(name) <= _LONGEST_FULL_NAME
        if not english.NAME_TITLES.issuperset(set(name.keys) - {".", *usual.keys})
    ]
    if counts[usual.keys] > 1:  # the first of a long text's full names may be a namesake's
        fuller = [
            name for name in fuller if name is names[0] and counts[name.keys] * _OUTNUMBERED > _most(fuller, counts)
        ]
    return max([usual, *fuller], key=lambda name: (not _is_shouted(name), _size(name)))


def _most(names: list[Phrase], counts: Counter[tuple[str, ...]]) -> int:
    return max((counts[name.keys] for name in names), default=0)


def _size(name: Phrase) -> int:
    return sum(word.key[0].isalnum() for word in name.words)


def _is_bare(name: Phrase) -> bool:
    """True of "Edda Marsh", but not of "the baker Edda Marsh" or "Poor Edda"."""
    is_described = any(word.text.islower() and word.key not in english.NAME_LINKS for word in name.words)
    return not is_described and name.words[0].key not in ("dear", "poor", "old", "young", "little")


def _is_shouted(name: Phrase) -> bool:
    return any(len(word.text) > 1 and word.text.isupper() for word in name.words)


def join(passage: Passage, words: Sequence[Word], spellings: Iterable[str]) -> str:
    """Words in new spellings, spaced as in the text but on one line."""
    pieces, previous = [], None
    italics = [word for word in words if word.key == "_"]
    for word, spelling in zip(words, spellings, strict=False):
        touches = previous is None or word.key == "," or passage.are_adjacent(previous, word)
        pieces += ["" if touches else " ", "" if word in italics and len(italics) % 2 == 0 else spelling]
        previous = word
    return "".join(pieces)


def excerpt(passage: Passage, mention: Span) -> str:
    start, end, *_ = mention
    text = " ".join(passage.text[start : min(end, start + 4 * _LONGEST_LABEL)].replace(FILLER, "").split())
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1].rstrip() + "…"
