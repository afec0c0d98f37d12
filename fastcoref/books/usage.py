"""How a text uses each form of a name: how often, for a person or not, of which gender, and beside whom."""

from collections import Counter
from functools import cached_property

import numpy as np

from fastcoref.books.names import NARRATOR, Form, Kind
from fastcoref.books.prose import Mask, shifted
from fastcoref.books.reading import Reading, heads_of
from fastcoref.books.relinking import roots
from fastcoref.core.clustering import NONE, Clustering, IntArray, int_array
from fastcoref.text import english, story_words
from fastcoref.text.story_words import FEMALE, MALE, UNKNOWN

Pairs = Counter[tuple[int, int]]

_NEAR = 1000  # tokens
_THE, _A = 1, 2
_MESSRS = (story_words.TITLES["messrs"],)
_SAME_TALK = 80  # tokens between two turns


class Usage:
    """Arrays are by form, and so are the keys of the counts of pairs."""

    def __init__(self, reading: Reading, clustering: Clustering) -> None:
        self._reading = reading
        prose, names = reading.prose, reading.names
        self.mentions = reading.mentions_of_names(clustering.mentions)  # by name
        self.counts = self._count(slice(None))
        self.told = self._count(~reading.is_quoted[names.starts])
        self.tags = self._form_at(reading.turns.tags)  # by turn
        self.spoke = np.bincount(self.tags[self.tags != NONE], minlength=len(names.table))
        self.genders, pronouns = self._genders(clustering)
        self._articles = shifted(prose.values({"the": _THE, "a": _A, "an": _A}), -1)[names.starts]
        by_model = np.append(reading.is_person[heads_of(clustering.mentions)], False)[self.mentions]
        self.is_person = self._are_people(by_model, pronouns)
        self.is_used_for_one = self.is_person[names.forms] & (self._articles != _A)  # by name; not "a Darcy"

    @cached_property
    def _places(self) -> list[np.ndarray]:
        names = self._reading.names
        return np.split(names.starts[np.argsort(names.forms, kind="stable")], np.cumsum(self.counts))

    def _count(self, rows: Mask | IntArray | slice) -> IntArray:
        names = self._reading.names
        return int_array(np.bincount(names.forms[rows], minlength=len(names.table)))

    def _form_at(self, tokens: np.ndarray) -> IntArray:
        names = self._reading.names
        return int_array(np.append(names.forms, NONE)[names.of_tokens(tokens)])

    def _genders(self, clustering: Clustering) -> tuple[IntArray, IntArray]:
        """By title, or by first name and pronouns; and how many pronouns the model linked straight to each form."""
        prose, names, size = self._reading.prose, self._reading.names, len(self.counts)
        of_token = prose.values(story_words.PRONOUN_GENDERS)
        heads = heads_of(clustering.mentions)
        linked = np.zeros((3, size))
        if clustering.antecedents is not None:
            pronouns = np.flatnonzero((of_token[heads] > 0) & (clustering.antecedents != NONE))
            pronouns = pronouns[~np.isin(heads[clustering.antecedents[pronouns]], self._reading.vocatives)]
            forms = self._form_at(heads[clustering.antecedents[pronouns]])
            np.add.at(linked, (of_token[heads[pronouns[forms != NONE]]], forms[forms != NONE]), 1)
        # A model that has once mistaken a gender keeps to it, so the next pronoun in the sentence votes too.
        places = np.append(np.flatnonzero(of_token), len(prose) - 1)
        following = places[np.minimum(np.searchsorted(places, names.ends), len(places) - 1)]
        is_next = (prose.sentences[following] == prose.sentences[names.starts]) & (following < names.ends + 12)
        is_next &= following < np.append(names.starts[1:], len(prose))[: len(names)]
        is_next &= prose.among(["his", "her", "himself", "herself", "he", "she"], following)
        is_next &= ~np.isin(names.ends - 1, self._reading.vocatives)  # "Ida, she is gone" says nothing of Ida
        votes = linked.copy()
        np.add.at(votes, (of_token[following[is_next]], names.forms[is_next]), 1)
        genders = [_gender(*row) for row in zip(names.table, votes[MALE].tolist(), votes[FEMALE].tolist(), strict=True)]
        return int_array(genders), int_array(linked.sum(axis=0))

    def _are_people(self, by_model: Mask, pronouns: IntArray) -> Mask:
        reading, counts = self._reading, self.counts
        prose, names = reading.prose, reading.names
        called = self._form_at(reading.vocatives)
        calls = np.bincount(called[called != NONE], minlength=len(counts))
        share = self._count(by_model) / np.maximum(self._count(self.mentions != NONE), 1)
        signs = (2 * self.spoke + pronouns + calls / 2) / np.maximum(counts, 1)
        is_person = np.where(counts > 4, share + 3 * signs > 0.7, share > 0.5) & (share + signs > 0.2)
        is_person |= (self.spoke > 0) & (pronouns > 0) & (counts <= 4)
        speaks = self.spoke > np.minimum(2, counts // 4)
        # "The Frenchman" is a name if he speaks under it, and else anyone of a kind.
        is_doubtful = 2 * self._count(self._articles > 0) >= counts
        in_places = self._count(
            shifted(prose.among(["at", "in", "near", "from"]), -1)[names.starts]
            & ~prose.among(["'s"], np.minimum(names.ends, len(prose) - 1))
        )
        is_doubtful |= (4 * in_places > counts) & (in_places > 2)
        # An exclamation has its capital from opening the quotation, and has it nowhere else.
        opens = np.isin(names.starts - 1, reading.quotes.starts) | (
            prose.sentences[names.starts - 1] != prose.sentences[names.starts]
        )
        only_opens = self._count(opens & reading.is_quoted[names.starts]) == counts

        full = [
            form
            for form, flag in zip(names.table, is_person, strict=True)
            if flag and len(form.titles + form.words) > 1
        ]
        in_full = {word for form in full for word in form.words}
        surnames = {form.words[-1] for form in full}
        for number, form in enumerate(names.table):
            first, last, is_lone = form.words[0], form.words[-1], len(form.titles + form.words) == 1
            is_plural = last.endswith("s") and not surnames.isdisjoint({last[:-1], last.removesuffix("es")} - {last})
            if form.kind != Kind.NAME:
                is_person[number] = True
            elif (
                is_plural and not speaks[number] and (counts[number] < 5 or not form.titles)
            ) or form.titles == _MESSRS:
                is_person[number] = False  # the Bennets
            elif last in english.FIRM_SUFFIXES:
                is_person[number] = False
            elif any(title.gender for title in form.titles):
                is_person[number] |= form.titles[0].name in english.GENDERED_TITLES or share[number] > 0.2
            elif story_words.OATHS.issuperset(form.words) or (is_lone and last in story_words.NOUN_GENDERS):
                is_person[number] &= self.spoke[number] > 2
            elif not is_lone and not form.titles and last in story_words.OFFICES:
                is_person[number] = False  # the Prime Minister
            elif is_doubtful[number] or (
                last in story_words.PLACES and not form.titles and not english.is_first_name(first)
            ):
                is_person[number] &= speaks[number]
            elif is_lone and first in in_full:  # a name that is also a word: Rose, Small
                is_person[number] |= share[number] > 0.25
            elif is_lone and only_opens[number]:
                is_person[number] &= english.is_first_name(first)
        return is_person

    def apart(self) -> Pairs:
        """How strongly the text says that two forms are two people: "and" joins them, one speaks of or to the other,
        they talk in turn, or they share a sentence."""
        reading = self._reading
        names, turns = reading.names, reading.turns
        is_joined = (names.starts[1:] == names.ends[:-1] + 1) & reading.prose.among(["and", "nor"], names.ends[:-1])
        is_together = (np.diff(reading.prose.sentences[names.starts]) == 0) & (names.starts[1:] - names.ends[:-1] < 12)
        is_together &= (names.starts[1:] - names.ends[:-1] > 1) & ~reading.is_quoted[names.starts[1:]]
        is_together &= ~reading.is_quoted[names.starts[:-1]]
        calling = reading.turn_of(reading.vocatives)
        paragraphs = reading.prose.paragraphs[turns.starts]
        answers = (turns.starts[1:] - turns.ends[:-1] < _SAME_TALK) & (np.diff(paragraphs) == 1)
        answers &= reading.quotes.is_closed[turns.last_quotes[:-1]]
        # People seldom name themselves, and then mostly in full.
        quoted = np.flatnonzero(
            (reading.quotes.of_token[names.starts] != NONE) & ~reading.quotes.is_nested[names.starts]
        )
        quoted = quoted[np.array([len(form.words) == 1 for form in names.table], dtype=np.bool_)[names.forms[quoted]]]
        found: Pairs = Counter()
        for weight, pairs in (
            (6, _pairs(names.forms[:-1][is_joined], names.forms[1:][is_joined])),
            (2, _pairs(self.tags[reading.turn_of(names.starts[quoted])], names.forms[quoted])),
            (1, _pairs(self.tags[calling], self._form_at(reading.vocatives))),
            (3, _pairs(self.tags, self._form_at(turns.addressed))),
            (2, _pairs(self.tags[:-1][answers], self.tags[1:][answers])),
            (1, _pairs(names.forms[:-1][is_together], names.forms[1:][is_together])),
        ):
            for (one, other), count in pairs.items():
                found[min(one, other), max(one, other)] += weight * count
        return found

    def answered(self) -> Pairs:
        """How often a call by one form stands next to a turn that is tagged with another."""
        reading = self._reading
        turns, called = reading.turns, self._form_at(reading.vocatives)
        calling = reading.turn_of(reading.vocatives)
        paragraphs = reading.prose.paragraphs[turns.starts]
        answers = (turns.starts[1:] - turns.ends[:-1] < _SAME_TALK) & (np.diff(paragraphs) > 0)
        following = np.append(np.where(answers, self.tags[1:], NONE), NONE)
        preceding = np.append(NONE, np.where(answers, self.tags[:-1], NONE))
        return _pairs(called, following[calling]) + _pairs(called, preceding[calling])

    def linked(self, clustering: Clustering) -> Pairs:
        """For each epithet, how often the model's links lead from it to each name, by way of pronouns at most."""
        assert clustering.antecedents is not None
        names, heads = self._reading.names, heads_of(clustering.mentions)
        epithets = self.mentions[names.of_kind(Kind.EPITHET) & (self.mentions != NONE)]
        epithets = epithets[clustering.antecedents[epithets] != NONE]
        if not len(epithets):
            return Counter()
        nouns = roots(clustering.antecedents, ~self._reading.prose.among(english.PRONOUNS, heads))
        return _pairs(self._form_at(heads[epithets]), self._form_at(heads[nouns[clustering.antecedents[epithets]]]))

    def nearness(self, forms: list[int], others: list[int]) -> float:
        """The share of some forms' places that have one of the others near."""
        places, near = (np.sort(np.concatenate([self._places[form] for form in each])) for each in (forms, others))
        return float(np.mean(np.searchsorted(near, places + _NEAR) > np.searchsorted(near, places - _NEAR)))


def _pairs(ones: np.ndarray, others: np.ndarray) -> Pairs:
    known = (ones != NONE) & (others != NONE)
    return Counter(zip(ones[known].tolist(), others[known].tolist(), strict=True))


def _gender(form: Form, he: float, she: float) -> int:
    if by_title := next((title.gender for title in form.titles if title.gender), UNKNOWN):
        return by_title
    if form.kind != Kind.NAME and (form == NARRATOR or form.words[0] in story_words.NOUN_GENDERS):
        return story_words.NOUN_GENDERS.get(form.words[0], UNKNOWN)
    usual = english.gender_of_first_name(form.words[0])
    weight = 4 if len(form.words) > 1 else 1.5  # a lone word may be a surname
    he, she = he + weight * (usual == "he"), she + weight * (usual == "she")
    return UNKNOWN if (he - she) ** 2 < max(2.5 * (he + she), 1) else MALE if he > she else FEMALE
