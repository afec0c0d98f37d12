"""Choosing, among the mentions of an entity, the phrases that can stand for it."""

from collections import Counter
from collections.abc import Iterable, Sequence

from fastcoref.rewrite import english
from fastcoref.rewrite.passage import Passage, Word
from fastcoref.rewrite.phrases import Kind, Phrase, Span, short_phrase

_LONGEST_LABEL = 60  # characters
_LONGEST_FULL_NAME = 4  # words
_KINDS = {
    **dict.fromkeys(english.PERSON_PRONOUNS, Kind.PERSON),
    **dict.fromkeys(english.THING_PRONOUNS, Kind.THING),
    **dict.fromkeys(english.PLURAL_PRONOUNS | {"we", "us", "our"}, Kind.PLURAL),
}
_LONGEST_PRONOUN = max(map(len, english.PRONOUNS))


def best_phrases(passage: Passage, mentions: Sequence[Span]) -> list[Phrase]:
    """An entity's phrases, best first: proper names, then descriptions in the order of the text."""
    forms = [passage.text[start : min(end, start + _LONGEST_PRONOUN + 1)] for start, end, _ in mentions]
    kinds = Counter(
        _KINDS[key]
        for form in forms
        if (key := form.lower().replace("’", "'").split("'")[0].strip()) in _KINDS and form != "US"
    )
    kind = kinds.most_common(1)[0][0] if kinds else Kind.UNKNOWN
    phrases = [
        phrase
        for span, form in zip(mentions, forms, strict=True)
        if (form.lower() not in english.PRONOUNS or form in ("US", "IT", "WHO"))
        and (phrase := short_phrase(passage, span, kind))
    ]
    descriptions = sorted((phrase for phrase in phrases if not phrase.is_name), key=_depends_on_speaker)
    names = [phrase for phrase in phrases if phrase.is_name]
    return [_best_name(names), *descriptions] if names else descriptions


def _depends_on_speaker(phrase: Phrase) -> bool:
    """ "My aunt" and "this man" may mean someone else a few lines on."""
    return phrase.words[0].key in ("this", "that", "these", "those") or not english.SPEAKER_PRONOUNS.isdisjoint(
        phrase.keys
    )


def _best_name(names: list[Phrase]) -> Phrase:
    """The commonest name, so that one wrong mention cannot rename an entity; in full, if it came so at first."""
    counts = Counter(name.keys for name in names)
    usual = max(names, key=lambda name: (counts[name.keys], _is_bare(name), -_is_shouted(name)))
    fuller = (
        name
        for name in names
        if set(usual.keys) <= set(name.keys)
        and (name.keys == usual.keys or (_is_bare(name) and _size(name) <= _LONGEST_FULL_NAME))
    )
    if counts[usual.keys] == 1:
        return max(fuller, key=lambda name: (-_is_shouted(name), _size(name)))
    return min(fuller, key=_is_shouted)


def _size(name: Phrase) -> int:
    return sum(word.key[0].isalnum() for word in name.words)


def _is_bare(name: Phrase) -> bool:
    """ "Edda Marsh", not "the baker Edda Marsh"."""
    return not any(word.text.islower() and word.key not in english.NAME_LINKS for word in name.words)


def _is_shouted(name: Phrase) -> bool:
    return all(not word.text.islower() and word.text.upper() == word.text for word in name.words)


def join(words: Sequence[Word], spellings: Iterable[str]) -> str:
    """Words in new spellings, spaced as in the text but on one line."""
    pieces = []
    for previous, word, spelling in zip([None, *words], words, spellings, strict=False):
        touches = previous is None or previous.end == word.start or word.key == ","
        pieces.append(spelling if touches else " " + spelling)
    return "".join(pieces)


def label(passage: Passage, mentions: Sequence[Span]) -> str:
    """What to call an entity, in the text's own words: its best phrase, or else its first mention."""
    if phrases := best_phrases(passage, mentions):
        return join(phrases[0].words, (word.text for word in phrases[0].words))
    start, end, _ = mentions[0]
    text = " ".join(passage.text[start : min(end, start + 4 * _LONGEST_LABEL)].split())
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1].rstrip() + "…"
