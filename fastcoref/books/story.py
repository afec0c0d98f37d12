"""The steps in order: from a model's answer to a text's quotations and cast, and to a better answer."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from fastcoref.books import revision
from fastcoref.books.cast import Member, find_cast
from fastcoref.books.identity import who_is_who
from fastcoref.books.names import Kind
from fastcoref.books.people import People
from fastcoref.books.prose import Mask
from fastcoref.books.reading import Reading
from fastcoref.books.screening import Need, need_of
from fastcoref.books.speakers import Attribution, attribute
from fastcoref.books.usage import Usage
from fastcoref.core.clustering import NONE, Clustering, FloatArray, IntArray, int_array
from fastcoref.core.document import Document
from fastcoref.models.base import Evidence


@dataclass(frozen=True, eq=False)
class Story:
    """People are given as mentions, or NONE. Results are pickled with this."""

    # For each quotation:
    starts: IntArray  # tokens
    ends: IntArray
    speakers: IntArray
    probabilities: FloatArray
    addressees: IntArray
    cast: list[Member]


def read_story(document: Document, clustering: Clustering) -> Story:
    """The story in terms of a clustering as it stands."""
    reading = Reading(document, clustering)
    usage = Usage(reading, clustering)
    people = People(reading, usage, clustering, usage.is_used_for_one & ~reading.names.of_kind(Kind.EPITHET))
    return _story(reading, people, attribute(reading, people))


def revise(
    document: Document, answer: Clustering, evidence: Evidence, *, may_add: bool
) -> tuple[Clustering, Evidence, Story | None]:
    """The corrected answer, the evidence for its links, and its story if that was read on the way.

    ``may_add`` allows new mentions.
    """
    need = need_of(document, answer)
    if need == Need.NOTHING:
        return answer, evidence, None
    reading = Reading(document, answer)
    usage = Usage(reading, answer)
    persons = who_is_who(reading, answer, usage)
    named, origins, by_name = revision.by_names(reading, usage, answer, persons, may_add)
    if need == Need.NAMES:
        return named, partial(_evidence, evidence, origins, by_name, np.zeros_like(by_name)), None
    people = People(reading, usage, named, persons != NONE)
    said = attribute(reading, people)
    revised, by_speaker = revision.by_speakers(reading, people, said, named)
    return revised, partial(_evidence, evidence, origins, by_name, by_speaker), _story(reading, people, said)


def _evidence(of_model: Evidence, origins: IntArray, by_name: Mask, by_speaker: Mask, mention: int) -> list[str]:
    if by_speaker[mention]:
        return ["who speaks a quotation, and to whom"]
    if by_name[mention]:
        return ["who is who among the names of the whole text"]
    return of_model(int(origins[mention]))


def _story(reading: Reading, people: People, said: Attribution) -> Story:
    turns = reading.turns.of_quote
    hearers = np.where(
        (said.hearer_probabilities > revision.SURE_HEARER) & (said.hearers != said.speakers), said.hearers, NONE
    )
    speakers, addressees = (int_array(people.representatives[entities[turns]]) for entities in (said.speakers, hearers))
    cast = find_cast(reading, people, said.speakers)
    return Story(
        reading.quotes.starts, reading.quotes.ends, speakers, said.speaker_probabilities[turns], addressees, cast
    )
