"""Choosing, among the mentions of an entity, the phrases that can stand for it."""

from collections import Counter
from collections.abc import Sequence

from fastcoref._ext.neural.profiles import COMPOUND, NAME
from fastcoref.analysis.rewrite.passage import Passage
from fastcoref.analysis.rewrite.phrases import Phrase, Reference, short_phrase
from fastcoref.text import english

_LONGEST_FORM = 40  # tokens
_OUTNUMBERED = 10  # times
_HABIT = 5  # uses from which a title and a surname are what someone is called
_LONGEST_FULL_NAME = 4  # words
_NO_PART = english.NAME_TITLES | {"the"}  # of a name proper
_KINDS = (
    english.SUBJECT_FORMS | dict.fromkeys(("she", "her", "hers"), "he") | dict.fromkeys(("we", "us", "our"), "they")
)


class Referent:
    """An entity's mentions, and the phrases in them that can stand for it."""

    def __init__(self, passage: Passage, mentions: Sequence[Reference]) -> None:
        self.mentions, self._words = mentions, passage.words
        keys = [pronoun_in(passage, span) for span in mentions]
        votes = list(filter(None, map(_KINDS.get, keys)))
        kind = max(dict.fromkeys(votes), key=votes.count, default="")
        found: dict[tuple[str, ...], Phrase | None] = {}  # a novel repeats a name thousands of times
        forms = [tuple(passage.words[span[0] : min(span[1], span[0] + _LONGEST_FORM)]) for span in mentions]
        for span, key, form in zip(mentions, keys, forms, strict=True):
            found[form] = None if key else found.get(form) or short_phrase(passage, span, kind)
        # For each mention: "he", "she", "it" or "they" if it is a form of one; and its phrase, if it has one.
        self.pronouns = [english.SUBJECT_FORMS.get(key, "") for key in keys]
        self.phrases = list(map(found.get, forms))
        self.ranked = self._ranked(list(filter(None, found.values())))

    def _ranked(self, phrases: list[Phrase]) -> list[Phrase]:
        """Best first: a proper name, then descriptions in the order of the text."""
        if len(phrases) < 2 or len(phrases := [phrase for phrase in phrases if phrase.is_plural] or phrases) < 2:
            return phrases
        # In a compound, a name has no article: "Senate hearings".
        uses = zip(self.phrases, self.mentions, strict=True)
        counts = Counter([phrase.keys for phrase, span in uses if phrase and span.role != COMPOUND])
        names = [phrase for phrase in phrases if phrase.is_name]
        descriptions = sorted((phrase for phrase in phrases if not phrase.is_name), key=_depends_on_speaker)
        ranked = [self._best_name(names, counts), *descriptions] if names else descriptions
        # A stray name, joined by mistake, must not displace what the text calls the entity all along.
        usual = max(descriptions, key=lambda phrase: counts[phrase.keys], default=None)
        most_named = max(counts[name.keys] for name in names or ranked[:1])
        return [usual, *ranked] if usual and counts[usual.keys] > _OUTNUMBERED * max(most_named, 1) else ranked

    def _best_name(self, names: list[Phrase], counts: Counter[tuple[str, ...]]) -> Phrase:
        """The commonest name, so that one wrong mention cannot rename an entity. It is given in full if it is one word
        or a rare title, and the text mostly agrees on the full form: the first or longest may be a namesake's."""
        usual = max(names, key=lambda name: (counts[name.keys], self._is_bare(name), not self._is_shouted(name)))
        own = set(usual.keys) - _NO_PART
        if len(own) > 1 or (usual.keys[0] in english.NAME_TITLES and counts[usual.keys] >= _HABIT):
            return usual
        fuller = {
            name.keys: name
            for name in names
            if own < set(name.keys) - _NO_PART and len(name.keys) <= _LONGEST_FULL_NAME
            if self._is_bare(name) and not self._is_shouted(name)
            if name is names[0] or counts[name.keys] > 1 or counts[usual.keys] < _HABIT  # else it may be a slip
        }
        best = max(fuller, key=lambda keys: (counts[keys], keys[0] not in english.NAME_TITLES), default=())
        agreed = sum(counts[keys] for keys in fuller if set(best) - _NO_PART <= set(keys))
        return fuller[best] if 2 * agreed > sum(counts[keys] for keys in fuller) else usual

    def _is_bare(self, name: Phrase) -> bool:
        """True of "Edda Marsh", but not of "the baker Edda Marsh"."""
        return all(word in english.NAME_LINKS for token in name.tokens if (word := self._words[token]).islower())

    def _is_shouted(self, name: Phrase) -> bool:
        return any(len(word := self._words[token].strip(".")) > 1 and word.isupper() for token in name.tokens)


def pronoun_in(passage: Passage, span: Reference) -> str:
    """The key of a mention that is a pronoun, with or without its contraction; or else ""."""
    key = passage.keys[span.start]
    is_alone = span.end - span.start == 1 or (
        span.end - span.start == 2 and passage.keys[span.end - 1] in english.CLITICS
    )
    is_acronym = span.group == NAME and passage.words[span.start] in ("US", "WHO")
    return key if is_alone and key in english.PRONOUNS and not is_acronym else ""


def _depends_on_speaker(phrase: Phrase) -> bool:
    """Phrases like "my aunt" and "this man" may mean someone else a few lines on."""
    return phrase.keys[0] in ("this", "that", "these", "those") or not english.SPEAKER_PRONOUNS.isdisjoint(phrase.keys)
