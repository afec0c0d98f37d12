"""Pairs of profiles to learn from. Little is annotated across documents, so most are made from what else is known."""

import copy
import gzip
import json
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import fastcoref
from bench.recipes import sources
from bench.recipes.naming.texts import texts_of
from fastcoref.analysis.named import findings
from fastcoref.linking.blocking import keys_of
from fastcoref.linking.profile import PROMINENCE, Profile, profiles_of
from fastcoref.text import english

_VERDICTS = {"same": 0.97, "maybe": 0.35, "different": 0.0}
_DRAWS, _MOST_PAIRS = 6, 8  # for a labelled pair of names; for one name
_NAMESAKES = 0.2  # the weight of two people who are given one name, against two documents on one person
_PART = 50_000  # characters of a novel


class Pair(NamedTuple):
    one: Profile
    other: Profile
    chance: float  # that they are one entity
    weight: float = 1.0


def clusters_in(texts: Sequence[str]) -> list[Profile]:
    found = [findings(result._table, result._dialogue) for result in fastcoref.load().pipe(texts)]
    profiles = list(profiles_of(found))
    for profile, document in zip(profiles, (n for n, each in enumerate(found, 1) for _ in each.clusters), strict=True):
        profile.document = document
    return profiles


def all_pairs(data: Path) -> Iterator[Pair]:
    rng, by_name = random.Random(0), defaultdict(list)
    news = clusters_in(texts_of(data, "tne") + texts_of(data, "wikinews") + texts_of(data, "slate")[::6])
    for profile in news:
        by_name[profile.name].append(profile)
    yield from _labelled(by_name, rng)
    yield from _of_one_name(by_name, rng)
    yield from _shortened(news, by_name, rng)
    yield from _told_to_be_one(news, by_name, rng)
    yield from _namesakes(by_name, rng)
    yield from _in_one_document(news, rng)
    yield from _annotated(data)
    yield from _characters(data)


def _some(profiles: Sequence[Profile], rng: random.Random) -> Profile:
    """One cluster, or the sum of a few, as an entity is."""
    first, *others = rng.sample(profiles, min(len(profiles), rng.choice([1, 1, 1, 2, 4, 12])))
    whole = copy.deepcopy(first) if others else first
    for other in others:
        whole.take(other, 1)
    return whole


def _halves(profiles: Sequence[Profile], rng: random.Random) -> tuple[Profile, Profile]:
    documents = sorted({each.document for each in profiles})
    left = set(rng.sample(documents, len(documents) // 2))
    one, other = ([each for each in profiles if (each.document in left) == side] for side in (True, False))
    return _some(one, rng), _some(other, rng)


def _called(profile: Profile, name: str) -> Profile:
    return Profile(profile.vector, profile.size, {name: profile.size}, {name: profile.size}, profile.types)


def _is_widespread(profiles: Sequence[Profile]) -> bool:
    return len({each.document for each in profiles}) > 1


def _labelled(by_name: dict[str, list[Profile]], rng: random.Random) -> Iterator[Pair]:
    """A town's name for its university or its club is a namesake of another type."""
    for line in Path(__file__).with_name("names.tsv").read_text(encoding="utf-8").splitlines()[1:]:
        verdict, short, full = line.split("\t")
        for _ in range(_DRAWS if short in by_name and full in by_name else 0):
            one, other = _some(by_name[short], rng), _some(by_name[full], rng)
            yield Pair(one, other, _VERDICTS[verdict], 1 + (verdict == "same"))
            if verdict == "same":  # and where no document has told that they are one
                yield Pair(_called(one, short), _called(other, full), _VERDICTS[verdict])
            elif (
                verdict == "different"
                and full.startswith(f"{short} ")
                and (one.type, other.type) == ("place", "organization")
            ):
                yield Pair(one, _called(other, short), 0)


def _of_one_name(by_name: dict[str, list[Profile]], rng: random.Random) -> Iterator[Pair]:
    """One name is one entity, unless it is a surname or a noun such as "Police"."""
    for name, profiles in by_name.items():
        is_word = " " not in name and not name.isupper()
        is_vague = name.partition(" ")[0].lower() in english.NAME_TITLES or (
            is_word
            and (2 * sum(each.is_person for each in profiles) > len(profiles) or name.lower() in english.COLLECTIVES)
        )
        for _ in range(min(len(profiles) - 1, _MOST_PAIRS) if _is_widespread(profiles) and not is_vague else 0):
            one, other = _halves(profiles, rng)
            if not (is_word and {one.type, other.type} == {"place", "organization"}):
                yield Pair(one, other, 0.98)


def _shortened(news: Iterable[Profile], by_name: dict[str, list[Profile]], rng: random.Random) -> Iterator[Pair]:
    """Clusters with a full name, of which one or both are left with its last word."""
    by_last = defaultdict(list)
    for each in news:
        first, *_, last = *each.name.split(" "), each.name.rpartition(" ")[2]
        is_body = each.type == "organization" and last.lower() in english.COLLECTIVES
        if (
            first != last
            and last.istitle()
            and first.lower() not in english.NAME_TITLES
            and (each.is_person or is_body)
        ):
            by_last[last, each.is_person].append(each)
    for (last, is_person), profiles in by_last.items():
        for _ in range(min(len(profiles) - 1, 2 * _MOST_PAIRS)):
            one, other = rng.sample(profiles, 2)
            if one.document != other.document and (one.name == other.name or one.name[0] != other.name[0]):
                is_same, short = one.name == other.name, rng.choice([last, last, f"Mr {last}"]) if is_person else last
                if is_same:
                    one, other = _halves(by_name[one.name], rng)
                else:
                    other = _some(by_name[other.name], rng)
                weight = 1.0 if is_same else 0.7
                yield Pair(_called(one, short), other, is_same, weight * is_person)
                yield Pair(_called(one, short), _called(other, last), is_same, weight / 2)


def _told_to_be_one(news: Iterable[Profile], by_name: dict[str, list[Profile]], rng: random.Random) -> Iterator[Pair]:
    """One document calls a team "Indianapolis Colts" and "Colts", and so tells what the word means in others."""
    told = {
        (short, each.name)
        for each in news
        for short in each.names
        if each.type == "organization" and each.name.endswith(f" {short}")
        if short.rpartition(" ")[2].lower() not in english.COLLECTIVES
    }
    for short, full in sorted(told):
        for _ in range(_DRAWS if _is_widespread(own := by_name.get(short, []) + by_name[full]) else 0):
            one, other = _halves(own, rng)
            yield Pair(_called(one, short), _called(other, full), 0.9)


def _namesakes(by_name: dict[str, list[Profile]], rng: random.Random) -> Iterator[Pair]:
    people = [name for name, profiles in by_name.items() if " " in name and profiles[0].is_person]
    count = sum(min(len(by_name[name]) - 1, _MOST_PAIRS) for name in people)
    for one, other in (rng.sample(people, 2) for _ in range(count)):
        yield Pair(_some(by_name[one], rng), _called(_some(by_name[other], rng), one), 0, _NAMESAKES)


def _in_one_document(news: list[Profile], rng: random.Random) -> Iterator[Pair]:
    """Two full names of people whom a document keeps apart, and who share a surname."""
    by_surname = defaultdict(list)
    for each in news:
        if each.is_person and " " in each.name:
            by_surname[each.document, each.name.rpartition(" ")[2]].append(each)
    for one, other in (rng.sample(profiles, 2) for profiles in by_surname.values() if len(profiles) > 1):
        yield Pair(one, other, 0.9 * (one.name == other.name))


def _annotated(data: Path) -> Iterator[Pair]:
    """ECB+ gives one name a new id for each part that it plays, so only different names count as different."""
    with gzip.open(sources.licensed(data, "entities/train.jsonl.gz"), "rt", encoding="utf-8") as lines:
        documents = list(map(json.loads, lines))
    found = [findings(each._table, None) for each in fastcoref.load().pipe([each["text"] for each in documents])]
    owned, by_key = [], defaultdict(list)
    for document, own in zip(documents, found, strict=True):
        ends = {end: entity for _, end, entity in document["names"]}
        owned += [
            (document["corpus"], next((ends[end] for _, end in each.mentions if end in ends), None))
            for each in own.clusters
        ]
    profiles = list(profiles_of(found))
    for row, keys in enumerate(keys_of(profiles)):
        for key in {*keys.same, *keys.alike, *keys.short} if owned[row][1] is not None else ():
            by_key[owned[row][0], key].append(row)
    for one, other in sorted({pair for rows in by_key.values() for pair in combinations(rows, 2)})[::2]:
        if (is_same := owned[one] == owned[other]) or profiles[one].name != profiles[other].name:
            yield Pair(profiles[one], profiles[other], is_same, 0.5)


def _characters(data: Path) -> Iterator[Pair]:
    """Parts of one novel share their people, and two novels do not."""
    novels = [path.read_text(encoding="utf-8") for path in sources.novels(data)]
    parts = [(n, novel[start : start + _PART]) for n, novel in enumerate(novels) for start in (0, _PART, 3 * _PART)]
    people = [
        each for each in clusters_in([text for _, text in parts]) if each.is_person and each.vector[PROMINENCE] > 1
    ]
    rng, by_name = random.Random(0), defaultdict(list)
    for each in people:
        by_name[each.name].append(each)
    for profiles in by_name.values():
        for one, other in combinations(profiles, 2):
            if one.document != other.document:
                yield Pair(one, other, parts[one.document - 1][0] == parts[other.document - 1][0])
    for one, other in (rng.sample(people, 2) for _ in range(2 * len(people))):
        if parts[one.document - 1][0] != parts[other.document - 1][0]:
            name = rng.choice([one.name, one.name.partition(" ")[0], one.name.rpartition(" ")[2]])
            yield Pair(one, _called(other, name), 0, 0.7)
