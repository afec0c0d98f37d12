"""What is known of the clusters of one entity. Profiles add up, so an entity costs no more than a cluster."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from fastcoref._ext.neural.profiles import FEMININE, MASCULINE
from fastcoref.analysis.named import CONTEXT, DESCRIPTION, ORGANISATIONS, Findings, Named, is_short
from fastcoref.core.clustering import FloatArray

# The places in a profile's vector. Each is a sum over its clusters. Stored tables depend on them.
CLUSTERS, PERSON, ORGANISATION, PLACE, HE, SHE, PROMINENCE = range(7)
_NEIGHBOURS = 64
TOPIC = slice(7, 7 + CONTEXT)
DESCRIBED = slice(TOPIC.stop, TOPIC.stop + DESCRIPTION)
COMPANY = slice(DESCRIBED.stop, DESCRIBED.stop + _NEIGHBOURS)  # the other entities of its documents, hashed
WIDTH = COMPANY.stop

_TYPES = {"person": PERSON, **dict.fromkeys(ORGANISATIONS, ORGANISATION), "place": PLACE, "gpe": PLACE, "loc": PLACE}
_GENDERS = {MASCULINE: HE, FEMININE: SHE}
_MOST_NAMES = 40  # that are counted for one entity


@dataclass(eq=False, slots=True)
class Profile:
    vector: FloatArray
    size: int  # its clusters
    names: dict[str, int]  # how many of them have each
    votes: dict[str, int]  # and how many have it as their best
    types: dict[str, int]
    given: str = ""  # what the user's aliases call it
    ruled: int = 0  # its clusters that were called so
    entity: int = 0  # its id, once the table has it
    document: int = 0  # of a single cluster
    # What has come into it since it was read: clusters and entities, each with the probability that it belongs.
    clusters: list[tuple[int, float]] = field(default_factory=list)
    absorbed: list[tuple[int, float]] = field(default_factory=list)

    @property
    def is_person(self) -> bool:
        return 2 * self.types.get("person", 0) > self.size

    @property
    def name(self) -> str:
        """By the vote of its clusters. A full name or an acronym's words win with a fifth of the votes."""
        if len(self.votes) == 1:
            return next(iter(self.votes))
        votes, kind = self.votes, self.type
        return max(votes, key=lambda name: votes[name] * (1 if is_short(name, kind, votes) else 4.1))

    @property
    def type(self) -> str:
        return max(self.types, key=self.types.__getitem__, default="")

    def take(self, other: "Profile", probability: float) -> None:
        self._add(other, 1)
        self.given, self.document = self.given or other.given, 0
        self.clusters += [(cluster, own * probability) for cluster, own in other.clusters]
        self.absorbed += [(entity, own * probability) for entity, own in other.absorbed]
        if self.entity and other.entity:
            self.absorbed.append((other.entity, probability))
        self.entity = self.entity or other.entity

    def remove(self, other: "Profile") -> None:
        self._add(other, -1)
        self.given = self.given if self.ruled else ""

    def _add(self, other: "Profile", sign: int) -> None:
        self.vector = self.vector + other.vector if sign > 0 else self.vector - other.vector
        self.size += sign * other.size
        self.ruled += sign * other.ruled
        for own, more in ((self.names, other.names), (self.votes, other.votes), (self.types, other.types)):
            for key, count in more.items():
                own[key] = own.get(key, 0) + sign * count
                if own[key] <= 0:
                    del own[key]
            while len(own) > _MOST_NAMES:
                del own[min(own, key=own.__getitem__)]


def profiles_of(documents: list[Findings]) -> Iterator[Profile]:
    """One for each cluster of each, in order."""
    clusters: list[Named] = [cluster for each in documents for cluster in each.clusters]
    owners = np.repeat(np.arange(len(documents)), [len(each.clusters) for each in documents])
    vectors, rows = np.zeros((len(clusters), WIDTH), np.float32), np.arange(len(clusters))
    vectors[rows, [_TYPES.get(each.type, CLUSTERS) for each in clusters]] = 1
    vectors[rows, [_GENDERS.get(each.gender, CLUSTERS) for each in clusters]] = 1
    vectors[:, CLUSTERS], vectors[:, PROMINENCE] = 1, np.log([len(each.mentions) for each in clusters])
    vectors[:, TOPIC] = _unpacked([each.context for each in documents], CONTEXT)[owners]
    vectors[:, DESCRIBED] = _unpacked([each.description for each in clusters], DESCRIPTION)
    # A name's last word stands for it, as signs that a checksum draws. Prominent neighbours count for more.
    codes = np.array([zlib.crc32(each.names[0].rpartition(" ")[2].lower().encode()) for each in clusters], np.uint64)
    mixed = (codes + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    signs = np.unpackbits((mixed ^ mixed >> np.uint64(31)).astype("<u8").view(np.uint8)).reshape(-1, _NEIGHBOURS)
    own = (2 * signs.astype(np.float32) - 1) * (1 + vectors[:, PROMINENCE, None])
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    others = np.add.reduceat(own, firsts).repeat(np.diff(firsts, append=len(owners)), axis=0) - own if clusters else own
    vectors[:, COMPANY] = others / np.maximum(np.linalg.norm(others, axis=1, keepdims=True), 0.1)
    for vector, cluster in zip(vectors, clusters, strict=True):
        names, given = dict.fromkeys(cluster.names, 1), cluster.given
        yield Profile(vector, 1, names, {cluster.names[0]: 1}, {cluster.type: 1}, given, int(given != ""))


def _unpacked(vectors: list[bytes], width: int) -> FloatArray:
    nothing = bytes(2 * width)
    return np.frombuffer(b"".join([each or nothing for each in vectors]), "<f2").reshape(-1, width).astype(np.float32)
