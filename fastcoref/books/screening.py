"""A quick look at whether a short text can gain from correction, which costs more than the model itself there."""

from collections import defaultdict
from itertools import combinations

import numpy as np

from fastcoref._ext.text.tokens import quotations
from fastcoref.books.likeness import compare_given
from fastcoref.core.clustering import Clustering
from fastcoref.core.document import Document
from fastcoref.text import english, story_words

_LONG = 5000  # tokens
_DIALOGUE = 0.01  # of all tokens are "I" or "you" in quotations
_LONGEST_NAME = 5  # tokens
_PARTICIPANTS = story_words.I_WORDS | story_words.YOU_WORDS


def is_worth_revising(document: Document, answer: Clustering) -> bool:
    """Not so where the layout or the file gives most sentences a speaker already."""
    if not len(answer.labels) or 2 * sum(map(bool, document.speakers or ())) >= len(document.sentence_starts):
        return False
    if len(document.words) > _LONG:
        return True
    located, mentions = document.with_text(), answer.mentions
    assert located.text is not None and located.offsets is not None
    rows = np.flatnonzero(mentions.ends - mentions.starts <= _LONGEST_NAME)
    if answer.types and "person" in answer.types:
        rows = rows[[answer.types[row] == "person" for row in rows.tolist()]]
    starts, ends = located.offsets[mentions.starts[rows], 0], located.offsets[mentions.ends[rows] - 1, 1]
    participants = []
    names: defaultdict[int, set[tuple[str, ...]]] = defaultdict(set)
    for start, end, label in zip(starts.tolist(), ends.tolist(), answer.labels[rows].tolist(), strict=True):
        phrase = located.text[start:end].removesuffix("'s").removesuffix("’s")
        if phrase.lower() in _PARTICIPANTS:
            participants.append(start)
        elif (words := phrase.split()) and words[-1][0].isupper() and phrase.lower() not in english.PRONOUNS:
            names[label].add(tuple(word.lower().rstrip(".") for word in words if word[0].isupper()))
    if len(participants) >= _DIALOGUE * len(document.words):
        turns = quotations(located.text, located.offsets)[0]
        if (turns[np.searchsorted(located.offsets[:, 0], participants)] % 2).sum() >= _DIALOGUE * len(turns):
            return True
    return any(map(_may_be_two, names.values())) or _may_be_split(list(names.values()))


def _may_be_two(names: set[tuple[str, ...]]) -> bool:
    """One entity has two titles, or two given names."""
    titles = {story_words.TITLES[name[0]] for name in names if name[0] in story_words.TITLES}
    is_personal = (title for title in titles if title.gender or title.name in story_words.RANKS)
    return len(list(is_personal)) > 1 or sum(map(english.is_first_name, {name[0] for name in names})) > 1


def _may_be_split(entities: list[set[tuple[str, ...]]]) -> bool:
    """Two entities have a name and its short form, or given names that are alike."""
    by_key = defaultdict(list)
    for entity, names in enumerate(entities):
        for name in names:
            if words := [word for word in name if word not in story_words.TITLES]:
                formal = story_words.formal_names().get(words[0], ())
                for key in {word[:3] for word in (words[0], words[-1], *formal)}:
                    by_key[key].append((entity, words))
    for group in by_key.values():
        for (entity, one), (rival, other) in combinations(group[:20], 2):
            if entity != rival and (
                set(one) <= set(other) or set(other) <= set(one)
                or ((one[1:] == other[1:] or 1 in (len(one), len(other))) and compare_given(one[0], other[0]) >= 0.5)
            ):
                return True
    return False
