"""Each turn's candidates, and the features of each as speaker or hearer. A feature is a small integer."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastcoref.books.events import Events
from fastcoref.books.habits import likeness_of_words, share_of_calls
from fastcoref.books.people import People
from fastcoref.books.prose import Mask, shifted
from fastcoref.books.reading import Reading
from fastcoref.core.clustering import NONE, IntArray, int_array
from fastcoref.text import story_words

Values = NDArray[np.uint8]
Named = Iterator[tuple[str, np.ndarray]]  # features

CANDIDATES = 12  # for a turn. The first stands for anyone else
UNTAGGED, BY_NAME, BY_PRONOUN, BY_DESCRIPTION, HIDDEN = range(5)  # the kinds of tag; only training hides any
_KINDS = BY_ACTION = 5  # steps also tell apart an untagged turn that has narration in its paragraph
_NARRATOR = 3  # beside the genders: a narrator is neither "he" nor "she"
_ANYONE = -2
_RELATIONS = ("father", "mother", "wife", "husband", "son", "daughter", "brother", "sister", "lady")
_POSSESSIVES = ("his", "her", "my", "our", "their")


@dataclass(frozen=True, eq=False)
class Features:
    people: IntArray  # (turns, CANDIDATES) of entities; NONE where there are too few
    of_candidates: dict[str, Values]  # each of that shape
    of_steps: dict[str, Values]  # by turn: of the way from the one before
    is_book: bool


def _bucket(values: np.ndarray, *bounds: float) -> np.ndarray:
    return np.searchsorted(np.array(bounds), values, "right")


def _at(values: np.ndarray, step: int, missing: int = NONE) -> np.ndarray:
    """For each turn, the value of the turn so many steps on."""
    return shifted(values - missing, step) + missing


def _are(entities: np.ndarray, who: np.ndarray) -> Mask:
    return (entities == who[:, None]) & (entities != NONE)


def _agreement(genders: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """0 where no gender is wanted; else 1 for the same, 2 for an unknown one and 3 for another."""
    return np.where(wanted[:, None] == 0, 0, np.select([genders == wanted[:, None], genders == 0], [1, 2], 3))


class Hidden(NamedTuple):
    """The turns whose tags, and whose calls by name, training wants predicted."""

    tags: Mask
    calls: Mask


class Scene:
    """The entities in each part of each turn."""

    def __init__(self, reading: Reading, people: People, hidden: Hidden | None = None) -> None:
        self._reading, self._people = reading, people
        self._numbers = np.arange(len(reading.turns))
        self._genders = people.genders.copy()
        if people.narrator != NONE:
            self._genders[people.narrator] = _NARRATOR
        self._word_genders = reading.prose.values(story_words.NOUN_GENDERS | story_words.PRONOUN_GENDERS)
        hidden = hidden or Hidden(*np.zeros((2, len(reading.turns)), dtype=np.bool_))
        self._read_tags(hidden.tags)
        self._read_narration(hidden.tags)
        self._read_calls(hidden.calls)

    def _read_tags(self, hidden: Mask) -> None:
        people, tokens = self._people, self._reading.turns.tags
        mentions = people.mention_at(tokens)
        is_name, is_pronoun = (np.append(flags, False)[mentions] for flags in (people.is_name, people.is_pronoun))
        self.kinds = np.select(
            [hidden, tokens == NONE, is_name, is_pronoun], [HIDDEN, UNTAGGED, BY_NAME, BY_PRONOUN], BY_DESCRIPTION
        )
        self.tags = int_array(np.where(hidden, NONE, people.entity_at(tokens)))
        self._named = int_array(np.where(self.kinds == BY_NAME, self.tags, NONE))
        self._spoke = Events(self._numbers, self._named)
        self._tag_genders = self._word_genders[tokens] * np.isin(self.kinds, (BY_PRONOUN, BY_DESCRIPTION))
        # Every other hidden tag keeps its gender, as if a pronoun stood there.
        self._tag_genders[::2] += (self._genders[people.entity_at(tokens)] * hidden)[::2].astype(np.uint8)

    def _read_narration(self, hidden: Mask) -> None:
        reading, people = self._reading, self._people
        sentences, tags = reading.prose.sentences, reading.turns.tags
        is_told = np.append(~reading.is_quoted[people.heads], False)
        is_told[people.mention_at(tags[hidden])] = False
        # In "said she, lifting her head", the pronouns are right or wrong together, and so count once.
        in_tag = np.zeros(len(sentences), dtype=np.bool_)
        in_tag[sentences[tags[(self.kinds != BY_NAME) & (tags != NONE)]]] = True
        is_other = people.is_person[people.labels] & ~people.is_participant & ~in_tag[sentences[people.heads]]
        self._told = self._events(is_told[:-1] & (people.is_name | is_other))
        self._told_by_name = self._events(is_told[:-1] & people.is_name)

    def _read_calls(self, hidden: Mask) -> None:
        reading, people = self._reading, self._people
        turns, mentions = reading.turn_of(reading.vocatives), people.mention_at(reading.vocatives)
        by_name = np.append(people.is_name, False)[mentions]
        self.called, self._ways_of_calling = np.full((2, len(hidden)), NONE)
        self.called[turns[by_name]] = people.labels[mentions[by_name]]
        self._ways_of_calling[turns] = len(reading.names.table) + reading.prose.index[reading.vocatives]
        rows = reading.names.of_tokens(reading.vocatives)
        self._ways_of_calling[turns[rows != NONE]] = reading.names.forms[rows[rows != NONE]]
        self.called[hidden] = self._ways_of_calling[hidden] = NONE
        self._calls = Events(self._numbers, self.called)
        self._called_genders = np.zeros(len(hidden), dtype=np.intp)
        self._called_genders[turns[~by_name]] = self._word_genders[reading.vocatives[~by_name]]
        is_spoken_of = people.is_name & reading.is_quoted[people.heads]
        is_spoken_of[mentions[by_name]] = False
        self._spoken_of = self._events(is_spoken_of)

    def _events(self, mentions: Mask) -> Events:
        places = self._people.heads[mentions]
        order = np.argsort(places, kind="stable")
        return Events(places[order], self._people.labels[mentions][order])

    def features(self) -> Features:
        people = self._candidates()
        entities = np.maximum(people, NONE)
        groups = (self._by_tag, self._by_action, self._by_speech, self._by_presence)
        of_candidates = {name: values.astype(np.uint8) for group in groups for name, values in group(entities)}
        of_steps = {name: values.astype(np.uint8) for name, values in self._of_steps()}
        return Features(people, of_candidates, of_steps, self._reading.prose.is_book)

    def _candidates(self) -> IntArray:
        """The first few distinct entities of a list, the likeliest first."""
        turns, people = self._reading.turns, self._people
        offered = np.column_stack([
            np.full(len(turns), _ANYONE), self.tags, np.full(len(turns), people.narrator),
            self.called, _at(self.called, -1), _at(self.called, 1), _at(self.tags, -1), _at(self.tags, -2),
            self._spoke.around(self._numbers, [-1, -2, 0]), self._told.around(turns.starts, [-1, -2, 0]),
            self._told_by_name.around(turns.starts, [-1, -2, -3, 0]), self._calls.around(self._numbers, [-1, -2, 0]),
            self._spoke.around(self._numbers, [1, -3, -4]), self._told.around(turns.starts, [-3, -4, -5, 1, -6]),
            self._told_by_name.around(turns.starts, [-4, -5, 1, -6, -7, -8]),
            self._spoke.around(self._numbers, [2, -5, -6, -7]),
        ])  # fmt: skip
        order = np.argsort(offered, axis=1, kind="stable")
        is_unwanted = np.empty(offered.shape, dtype=np.bool_)
        np.put_along_axis(
            is_unwanted, order, np.diff(np.take_along_axis(offered, order, 1), prepend=_ANYONE - 1) == 0, 1
        )
        is_unwanted |= offered == NONE
        offered[is_unwanted] = NONE
        return int_array(np.take_along_axis(offered, np.argsort(is_unwanted, axis=1, kind="stable")[:, :CANDIDATES], 1))

    def _by_tag(self, entities: IntArray) -> Named:
        people, prose, tokens = self._people, self._reading.prose, self._reading.turns.tags
        kinds, genders, is_named = self.kinds[:, None], self._genders[entities], people.names[entities] > 0
        # Anyone else, the narrator, someone with a name, with a description, or with only pronouns.
        standing = np.select(
            [entities == NONE, genders == _NARRATOR, is_named, people.is_described[entities]], [0, 1, 2, 3], 4
        )
        is_tag = _are(entities, self.tags)
        yield "standing", standing * 2 + prose.is_book
        yield "standing, by tag", standing * _KINDS + kinds
        yield "is the tag", is_tag * (kinds * 3 + np.minimum(4 - standing, 2))
        yield "is the pronoun", (is_tag & (kinds == BY_PRONOUN)) * (1 + is_named * 2 + prose.is_book)
        yield "gender of the tag", _agreement(genders, self._tag_genders)

        before = np.maximum(tokens[:, None] - np.arange(1, 4), 0)
        possessives = np.where(prose.among(_POSSESSIVES, before) & (kinds == BY_DESCRIPTION), before, NONE).max(axis=1)
        owners = people.entity_at(possessives)
        is_indefinite = prose.among(["a", "an", "another"], before).any(axis=1)
        # "His wife", "a voice", "the girl", "the waiter".
        sort = np.select([possessives != NONE, is_indefinite, prose.among(story_words.ANYONE, tokens)], [0, 1, 2], 3)
        described = 1 + (sort[:, None] * 2 + is_named) * 2 + prose.is_book
        family = np.where(prose.among(_RELATIONS, tokens), people.surnames[owners], NONE)
        yield "is the description", (is_tag & (kinds == BY_DESCRIPTION)) * described
        yield "owns the description", _are(entities, owners)
        yield "is of the family", _are(people.surnames[entities], family) & ~_are(entities, owners)
        yield "is spoken to", _are(entities, people.entity_at(self._reading.turns.addressed))

    def _by_action(self, entities: IntArray) -> Named:
        """Who does something just before or after the turn."""
        people, prose, turns = self._people, self._reading.prose, self._reading.turns
        leads_in = ~prose.among([".", "!", "?"], turns.starts - 1)
        manner = np.select([self.kinds == HIDDEN, self.kinds != UNTAGGED, leads_in], [3, 2, 1], 0)
        for name, tokens in (
            ("subject before", turns.subject_before),
            ("opening subject", turns.opening_subject),
            ("subject after", turns.subject_after),
        ):
            in_paragraph = np.where(prose.has_paragraphs, prose.paragraphs[tokens] == prose.paragraphs[turns.starts], 2)
            by_name = np.append(people.is_name, False)[people.mention_at(tokens)]
            how = 1 + manner * 6 + in_paragraph * 2 + by_name
            yield name, _are(entities, people.entity_at(tokens)) * how[:, None]
            if name != "opening subject":
                counts = (tokens != NONE) & (in_paragraph == 1) & (manner < 2)
                wanted = prose.values(story_words.PRONOUN_GENDERS)[tokens] * counts
                yield f"gender of the {name}", _agreement(self._genders[entities], wanted)

    def _by_speech(self, entities: IntArray) -> Named:
        """What the turn itself says, and those beside it."""
        reading, turns = self._reading, self._reading.turns
        gaps = turns.starts - _at(turns.ends, -1, 0)
        is_near = {-1: gaps < 60, 0: np.ones(len(turns), dtype=np.bool_), 1: _at(gaps, 1, 99) < 60}
        for step, when in ((0, ""), (-1, " before"), (1, " after")):
            yield f"is called{when}", _are(entities, _at(self.called, step)) * (1 + is_near[step][:, None])
        yield "gender of the call", _agreement(self._people.genders[entities], self._called_genders)
        likeness = likeness_of_words(reading, self._named, entities) if reading.prose.is_book else 0 * entities
        yield "words", _bucket(likeness, -0.6, -0.3, -0.1, -0.001, 0.001, 0.1, 0.3, 0.6)
        share, is_known = share_of_calls(self._ways_of_calling, self._named, entities)
        yield "way of calling", (1 + _bucket(share, 0.001, 0.25, 0.7)) * is_known
        yield "is spoken of", self._spoken_of.until(entities, turns.starts) < (turns.ends - turns.starts)[:, None]
        yield "was spoken of", _bucket(self._spoken_of.since(entities, turns.starts), 30, 100, 400)

    def _by_presence(self, entities: IntArray) -> Named:
        """How near each is named or speaks, in tokens or in turns, and how large a part they have."""
        people, turns, kinds = self._people, self._reading.turns, self.kinds[:, None]
        is_named = people.names[entities] > 0
        yield "mentions", _bucket(people.counts[entities], 2, 4, 10, 30, 100)
        since = _bucket(self._told.since(entities, turns.starts), 10, 25, 60, 150, 400, 1200)
        yield "last told of", since
        yield "last told of, by tag", since // 2 * _KINDS + kinds
        yield "last named", _bucket(self._told_by_name.since(entities, turns.starts), 25, 80, 250, 800, 3000)
        yield "next told of", _bucket(self._told.until(entities, turns.ends), 10, 30, 100, 300, 1000)
        yield "last spoke", _bucket(self._spoke.since(entities, self._numbers), 2, 3, 5, 10, 25, 100)
        yield "next speaks", _bucket(self._spoke.until(entities, self._numbers + 1), 1, 2, 4, 9, 24, 100)
        yield "last called", _bucket(self._calls.since(entities, self._numbers), 2, 5, 15, 50)
        spoke = np.bincount(self._spoke.entities, minlength=people.size)
        yield "speaks", _bucket(spoke[entities], 1, 2, 5, 15, 50)
        told = np.bincount(self._told_by_name.entities, minlength=people.size)
        yield "is told of", _bucket(told[entities] / np.maximum(people.names[entities], 1), 0.01, 0.15, 0.4) * is_named

    def _of_steps(self) -> Named:
        reading = self._reading
        prose, turns, quotes = reading.prose, reading.turns, reading.quotes
        ends = _at(turns.ends, -1, 0)
        gaps = turns.starts - ends
        paragraphs = prose.paragraphs[turns.starts] - prose.paragraphs[np.maximum(ends - 1, 0)]
        is_open = ~shifted(quotes.is_closed[turns.last_quotes], -1) & (gaps == 0)
        opens_paragraph = prose.paragraph_starts[prose.paragraphs[turns.starts]] == turns.starts
        was_short = shifted(turns.ends - turns.starts, -1) < 25
        # In the midst of an exchange, a short line without its closing mark is a slip, and no speech that goes on.
        is_open &= ~(was_short & (shifted(paragraphs, -1) == 1) & (shifted(gaps, -1) < 12) & (self._numbers > 1))
        # After an open quotation; in a text without paragraphs; in the same paragraph, the next, or a later one.
        setting = np.select(
            [is_open, np.full(len(turns), not prose.has_paragraphs), paragraphs == 0, paragraphs == 1],
            [
                was_short,
                2 + _bucket(gaps, 1, 8, 30, 120),
                7 + _bucket(gaps, 1, 60),
                10 + _bucket(gaps, 1, 12, 50) + 4 * ~opens_paragraph,
            ],
            18 + _bucket(gaps, 20, 50, 120, 300, 800),
        )
        yield "setting", setting
        is_next = (paragraphs == 1) & ~is_open
        has_action = (self.kinds == UNTAGGED) & (~opens_paragraph | (turns.subject_after != NONE))
        yield "tag", np.where(has_action, BY_ACTION, self.kinds) * 3 + np.where(paragraphs > 1, 2, is_next)
        yield "tag before", _at(self.kinds, -1, 0) * 2 + is_next
        yield "question", prose.among(["?"], np.maximum(ends - 2, 0)) * (1 + is_next)
        verbs = prose.values(
            dict.fromkeys(story_words.CONTINUING_VERBS, 1) | dict.fromkeys(story_words.ANSWERING_VERBS, 2)
        )
        near = np.clip(turns.tags[:, None] + np.arange(-3, 3), 0, len(prose) - 1)
        yield "verb", (verbs[near] * ~reading.is_quoted[near]).max(axis=1) * (turns.tags != NONE)
