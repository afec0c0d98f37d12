"""Which entities are the characters of a text, and what each is called."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from fastcoref.books.names import Form, Kind
from fastcoref.books.people import People
from fastcoref.books.reading import Reading
from fastcoref.core.clustering import NONE, IntArray
from fastcoref.core.document import FILLER
from fastcoref.text.story_words import FEMALE, MALE

_PRONOUNS = {MALE: ("he", "him"), FEMALE: ("she", "her")}
_NOTICEABLE = 0.01  # of all mentions of people. Someone with no name who has fewer, and hardly speaks, is left out
_SPEAKING_PART = 3  # turns


class Member(NamedTuple):
    mention: int  # any one of theirs
    name: str  # "" if the text gives none
    aliases: tuple[str, ...]
    pronouns: tuple[str, ...]
    is_narrator: bool


def find_cast(reading: Reading, people: People, speakers: IntArray) -> list[Member]:
    """``speakers`` has an entity or NONE for each turn."""
    body = reading.prose.body
    in_body = (people.heads >= body.start) & (people.heads < body.stop)
    counts = people.count(in_body & ~(people.is_participant & reading.is_quoted[people.heads]))
    least = _NOTICEABLE * counts[people.is_person].sum()
    turns = np.bincount(speakers[speakers != NONE], minlength=people.size)
    is_someone = (people.count(people.is_pronoun & ~people.is_participant) > 0) | ((turns > 0) & people.is_described)
    is_someone |= (people.genders > 0) & (counts > 1)
    is_listed = is_someone & ((counts >= least) | (people.is_described & (turns >= _SPEAKING_PART)))
    # A novel names in passing many who take no part: a poet, a king, its own author.
    is_listed |= (people.names > 0) & ((people.names > 1) | (turns > 0) | (counts >= least / 20))
    is_listed |= people.count(np.isin(people.heads, reading.labels)) > 0
    spellings = _spellings(reading, people)
    return [
        Member(
            int(people.representatives[entity]),
            _name(spellings[entity]) or "narrator" * (entity == people.narrator),
            tuple(_usual(written) for written in _commonest_first(spellings[entity]).values()),
            _PRONOUNS.get(people.genders[entity], ()),
            entity == people.narrator,
        )
        for entity in np.flatnonzero(is_listed & people.is_person & (counts > 0)).tolist()
    ]


Spellings = dict[Form, Counter[str]]


def _spellings(reading: Reading, people: People) -> defaultdict[int, Spellings]:
    prose, names = reading.prose, reading.names
    rows = np.flatnonzero(people.mentions_of_names != NONE)
    rows = rows[~names.of_kind(Kind.NARRATOR)[rows]]
    has_determiner = ~names.of_kind(Kind.NAME)[rows]
    starts, ends = prose.offsets[names.starts[rows] - has_determiner, 0], prose.offsets[names.ends[rows] - 1, 1]
    written = map(prose.text.__getitem__, map(slice, starts.tolist(), ends.tolist()))
    entities = people.labels[people.mentions_of_names[rows]].tolist()
    found: defaultdict[int, Spellings] = defaultdict(lambda: defaultdict(Counter))
    for (entity, form, text), count in Counter(zip(entities, names.forms[rows].tolist(), written, strict=True)).items():
        found[entity][names.table[form]][" ".join(text.replace(FILLER, "").replace("_", " ").split())] += count
    return found


def _commonest_first(spellings: Spellings) -> Spellings:
    return dict(sorted(spellings.items(), key=lambda item: -item[1].total()))


def _usual(written: Counter[str]) -> str:
    return max(written, key=lambda text: (not text.isupper(), written[text]))


def _name(spellings: Spellings) -> str:
    """The commonest name; in full, if it is one bare word and the text has it in full."""
    forms = sorted(_commonest_first(spellings), key=lambda form: form.kind)
    if not forms:
        return ""
    usual = forms[0]
    if len(usual.words) == 1 and (not usual.titles or spellings[usual].total() < 5):
        fuller = [form for form in forms if len(form.words) > 1 and len(form.words[0]) > 1]
        fuller = [form for form in fuller if usual.words[0] in form.words and not _usual(spellings[form]).isupper()]
        fuller = [form for form in fuller if not form.titles or 3 * spellings[form].total() > spellings[usual].total()]
        usual = min(fuller, key=lambda form: bool(form.titles), default=usual)
    return _usual(spellings[usual])
