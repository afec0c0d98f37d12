"""What the mentions of a clustering say of each entity: whether it is one person, of which gender, and named."""

import numpy as np

from fastcoref.books.names import Kind
from fastcoref.books.prose import PLURAL, Mask
from fastcoref.books.reading import Reading, heads_of
from fastcoref.books.usage import Usage
from fastcoref.core.clustering import NONE, Clustering, IntArray, int_array
from fastcoref.text import english, story_words
from fastcoref.text.story_words import FEMALE, MALE, UNKNOWN

_PLURALS = english.PLURAL_PRONOUNS | english.FIRST_PERSON_PLURAL | story_words.GROUPS | {"themselves", "ourselves"}


class People:
    """Arrays by entity have one more row at the end, which answers for NONE."""

    def __init__(self, reading: Reading, usage: Usage, clustering: Clustering, is_personal: Mask) -> None:
        """``is_personal`` says of each name whether it is a person's."""
        prose, names, mentions = reading.prose, reading.names, clustering.mentions
        self.labels, self.heads = clustering.labels, heads_of(mentions)
        self.size = int(self.labels.max(initial=NONE)) + 2
        self.mentions_of_names = np.where(is_personal, reading.mentions_of_names(mentions), NONE)
        rows = np.flatnonzero(self.mentions_of_names != NONE)
        named = self.mentions_of_names[rows]

        # For each token, the shortest mention that it heads or names.
        self._mention_at = np.full(len(prose) + 1, NONE, dtype=np.int32)
        heads, lasts = np.unique(self.heads[::-1], return_index=True)
        self._mention_at[heads] = len(self.heads) - 1 - lasts
        self._mention_at[names.ends[rows] - 1] = named

        self.is_name = np.zeros(len(mentions), dtype=np.bool_)  # by mention, as are the next two
        self.is_name[named] = True
        self.is_participant = prose.among(story_words.I_WORDS | story_words.YOU_WORDS, self.heads) & ~self.is_name
        self.is_pronoun = prose.among(english.PRONOUNS | english.REFLEXIVES, self.heads) & ~self.is_name

        self.counts = self.count(slice(None))
        self.names = self.count(self.is_name)
        # One mention of each entity, of those that no speaker's "I" can take away.
        order = np.lexsort((self.is_participant, self.is_pronoun, self.labels))
        self.representatives = np.append(order[np.unique(self.labels[order], return_index=True)[1]], NONE)
        self.is_described = self.count(~self.is_pronoun) > 0
        is_narrator = names.of_kind(Kind.NARRATOR)[rows]
        own = self.count(named[is_narrator])
        self.narrator = int(own.argmax()) if own.any() else NONE

        # A number for the last word of an entity's last titled or full name, or NONE.
        numbers = {form.words[-1]: number for number, form in enumerate(names.table)}
        of_forms = [numbers[form.words[-1]] if len(form.titles + form.words) > 1 else NONE for form in names.table]
        surnames = int_array(of_forms)[names.forms[rows]]
        self.surnames = np.full(self.size, NONE)
        self.surnames[self.labels[named[surnames != NONE]]] = surnames[surnames != NONE]

        by_word = prose.values(story_words.NOUN_GENDERS | story_words.PRONOUN_GENDERS)[self.heads]
        by_word[named] = usage.genders[names.forms[rows]]
        weights = np.where(self.is_name, 3, 1)
        he, she = (np.bincount(self.labels, weights * (by_word == gender), self.size) for gender in (MALE, FEMALE))
        self.genders = int_array(np.where(he > 2 * she, MALE, np.where(she > 2 * he, FEMALE, UNKNOWN)))

        is_plural = prose.among(_PLURALS) | prose.spelt(PLURAL)
        is_plural = is_plural[self.heads] & ~prose.among(["his", "hers", "yours"], self.heads)
        is_plural |= (np.append(mentions.starts[1:], NONE) == mentions.starts) & (
            np.append(self.heads[1:], NONE) == self.heads
        )
        is_other_name = np.append(names.of_kind(Kind.NAME), False)[names.of_tokens(self.heads)] & ~self.is_name
        is_one = (reading.is_person[self.heads] & ~is_plural & ~is_other_name) | self.is_name
        self.is_person: Mask = (2 * self.count(is_one) > self.counts) | (4 * self.names > self.counts)
        self.is_person[self.entity_at(int_array(reading.labels))] = True
        self.is_person[NONE] = False

    def count(self, mentions: np.ndarray | slice) -> IntArray:
        return int_array(np.bincount(self.labels[mentions], minlength=self.size))

    def mention_at(self, tokens: np.ndarray) -> IntArray:
        return self._mention_at[tokens]

    def entity_at(self, tokens: np.ndarray) -> IntArray:
        return int_array(np.append(self.labels, NONE)[self._mention_at[tokens]])
