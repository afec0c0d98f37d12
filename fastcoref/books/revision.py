"""A model's answer as the whole text corrects it: names by who is who, "I" and "you" by who speaks."""

from itertools import permutations

import numpy as np

from fastcoref.books.events import Events
from fastcoref.books.names import Kind
from fastcoref.books.people import People
from fastcoref.books.prose import Mask
from fastcoref.books.reading import Reading, heads_of
from fastcoref.books.relinking import relabelled, roots, with_mentions
from fastcoref.books.speakers import Attribution
from fastcoref.books.usage import Usage
from fastcoref.core.clustering import NONE, Clustering, IntArray, int_array
from fastcoref.text import story_words
from fastcoref.text.story_words import FEMALE, MALE, UNKNOWN

_BY_NAME = 0.93
_FURTHEST = 1000  # tokens
_RECURRING = 3  # times that a name must stand, if it is no tag or call, to be a mention where the model saw none
_LEANING = np.array([(gender == MALE) - (gender == FEMALE) for gender in range(3)])
SURE_SPEAKER, SURE_HEARER = 0.3, 0.4
_SURELY_OTHER = 0.5


def by_names(
    reading: Reading, usage: Usage, answer: Clustering, persons: IntArray, may_add: bool
) -> tuple[Clustering, IntArray, Mask]:
    """Returns the clustering, each mention's index in the answer or NONE, and which have a new link.

    Each name goes to its person. Any other mention follows the link that the model gave it.
    """
    names = reading.names
    is_plain = usage.counts[names.forms] >= _RECURRING
    is_plain |= np.isin(names.ends - 1, np.append(reading.vocatives, reading.turns.tags))
    is_missed = (persons != NONE) & (usage.mentions == NONE) & names.of_kind(Kind.NAME, Kind.NARRATOR)
    is_missed &= is_plain & may_add
    clustering, origins = with_mentions(answer, names.starts[is_missed], names.ends[is_missed])
    assert clustering.antecedents is not None
    mentions = usage.mentions if len(origins) == len(answer.labels) else reading.mentions_of_names(clustering.mentions)
    is_found = (mentions != NONE) & (persons != NONE)
    count, named = len(clustering.labels), mentions[is_found]
    is_name = np.zeros(count, dtype=np.bool_)
    is_name[named] = True
    entities = np.arange(count)
    entities[named] = count + persons[is_found]
    heads, antecedents = heads_of(clustering.mentions), clustering.antecedents
    # A model may find "her brother Tom" as well as "Tom".
    apposed = reading.apposed_names(clustering.mentions)
    is_apposed = ~is_name & np.append(is_found, False)[apposed]
    entities[is_apposed], is_name[is_apposed] = count + persons[apposed[is_apposed]], True
    # No "she" follows a link to a name that the whole text shows to be a man's.
    genders = np.zeros(count + 1, dtype=np.int32)
    leanings = np.bincount(persons[is_found], _LEANING[usage.genders[names.forms[is_found]]])[persons[is_found]]
    genders[named] = np.where(leanings > 0, MALE, np.where(leanings < 0, FEMALE, UNKNOWN))
    own, theirs = reading.prose.values(story_words.PRONOUN_GENDERS)[heads], genders[antecedents]
    is_root = is_name | ((own > 0) & (theirs > 0) & (own != theirs))
    root = roots(antecedents, is_root)
    if reading.prose.is_book:
        # "The girl" may be the girl of some chapters ago, but only if she is named on these pages too.
        is_far = ~is_name & (heads - heads[antecedents] > _FURTHEST) & reading.is_person[heads]
        far, naming = np.flatnonzero(is_far), Events(heads[named], entities[named])
        who, places = entities[root[far], None], heads[far]
        is_far[far] = np.minimum(naming.since(who, places), naming.until(who, places))[:, 0] > 2 * _FURTHEST
        root = roots(antecedents, is_root | is_far)
    # What leads up to a name is that person too: "a stranger ... he ... Mr. Harthouse".
    leading = named[antecedents[named] != NONE]
    leading = leading[heads[leading] - heads[root[antecedents[leading]]] <= 2 * _FURTHEST]
    starts, firsts = np.unique(root[antecedents[leading]], return_index=True)
    entities[starts[~is_name[starts]]] = entities[leading[firsts[~is_name[starts]]]]
    revised, is_new = relabelled(clustering, entities[root], np.where(is_name, _BY_NAME, np.nan), is_name)
    return revised, origins, is_new


def by_speakers(reading: Reading, people: People, said: Attribution, clustering: Clustering) -> tuple[Clustering, Mask]:
    """In a quotation, "I" is its speaker and "you" its hearer. The "she" of "said she" is its speaker too."""
    assert clustering.antecedents is not None
    prose, turns, heads = reading.prose, reading.turns, heads_of(clustering.mentions)
    labels, sureness = clustering.labels.copy(), np.full(len(heads), np.nan)

    tags = people.mention_at(turns.tags)
    is_moved = np.append(people.is_pronoun & ~people.is_participant, False)[tags] & (said.speaker_probabilities > 0.6)
    is_moved &= (said.speakers != NONE) & (said.speakers != people.entity_at(turns.tags))
    is_moved &= np.append(prose.values(story_words.PRONOUN_GENDERS), 0)[turns.tags] == people.genders[said.speakers]
    labels[tags[is_moved]], sureness[tags[is_moved]] = said.speakers[is_moved], said.speaker_probabilities[is_moved]
    paragraphs = prose.paragraphs[heads]
    is_root = ~np.isnan(sureness) | ~people.is_pronoun | (paragraphs[clustering.antecedents] != paragraphs)
    labels = labels[roots(clustering.antecedents, is_root)]

    turn = reading.turn_of(heads)
    is_own = (turn != NONE) & ~reading.quotes.is_nested[heads] & people.is_participant
    is_own &= clustering.mentions.ends - clustering.mentions.starts == 1
    is_first_person = prose.among(story_words.I_WORDS, heads)
    speaking = is_first_person, said.speakers, said.speaker_probabilities, SURE_SPEAKER
    hearing = ~is_first_person, said.hearers, said.hearer_probabilities, SURE_HEARER
    for (is_wanted, entities, probabilities, least), (_, others, of_others, _) in permutations((speaking, hearing)):
        rows = np.flatnonzero(is_own & is_wanted)
        turns_of = turn[rows]
        # Where the text names only one of the two, a model tends to take both for that one.
        is_other = (labels[rows] == others[turns_of]) & (of_others[turns_of] > _SURELY_OTHER)
        labels[rows[is_other]] = people.size + others[turns_of[is_other]]
        rows = rows[people.is_person[entities[turns_of]] & (probabilities[turns_of] > least)]
        labels[rows], sureness[rows] = entities[turn[rows]], probabilities[turn[rows]]
    return relabelled(clustering, int_array(labels), sureness, ~people.is_pronoun)
