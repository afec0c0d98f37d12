"""Changing a table. Each round of documents is one transaction, so the file is a whole table at every moment."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from fastcoref.analysis.named import Findings, Named
from fastcoref.linking.blocking import Keys
from fastcoref.linking.linker import CANDIDATES, Linker
from fastcoref.linking.profile import Profile, profiles_of
from fastcoref.text.aliases import Aliases

_dumps = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


class Arrival(NamedTuple):
    name: str
    file: str
    key: bytes
    findings: Findings


class Store:
    def __init__(self, connection: sqlite3.Connection, aliases: Aliases | None) -> None:
        self._run, self._run_many = connection.execute, connection.executemany
        self._connection, self._aliases = connection, aliases
        # For one transaction:
        self._profiles: dict[int, Profile] = {}
        self._filed: dict[int, tuple[int, list[int]]] = {}  # by entity: the rank and the keys under which it stands
        self._found: dict[int, list[Profile]] = {}

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._run("BEGIN IMMEDIATE")
        try:
            with self._connection:
                yield
        finally:
            self._profiles, self._filed, self._found = {}, {}, {}

    def filed_under(self, key: int) -> list[Profile]:
        if key not in self._found:
            rows = self._run(
                "SELECT entity FROM _keys WHERE key = ? ORDER BY rank DESC, entity DESC LIMIT ?", (key, CANDIDATES)
            )
            self._found[key] = [self._profile(entity) for (entity,) in rows.fetchall()]
        return self._found[key]

    def _profile(self, entity: int) -> Profile:
        if entity not in self._profiles:
            counted, vector = self._run("SELECT _profile, _vector FROM entities WHERE id = ?", (entity,)).fetchone()
            names, votes, types, given, ruled, size, *filed = json.loads(counted)
            self._filed[entity] = filed[0], filed[1]
            mean = np.frombuffer(vector, "<f2").astype(np.float32)
            self._profiles[entity] = profile = Profile(mean * size, size, names, votes, types, given, ruled, entity)
            if self._aliases:  # which may be newer than the entity
                profile.given = self._aliases.entity_of(profile.name) or given
        return self._profiles[entity]

    def _next_id(self, table: str) -> int:
        return (self._run("SELECT seq FROM sqlite_sequence WHERE name = ?", (table,)).fetchone() or (0,))[0] + 1

    def add(self, arrivals: Sequence[Arrival]) -> None:
        """Links them to the table."""
        first, first_cluster = self._next_id("documents"), self._next_id("clusters")
        self._run_many(
            "INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?)",
            (
                (n, name, file, found.text, found.context, key)
                for n, (name, file, key, found) in enumerate(arrivals, first)
            ),
        )
        owned = [
            (n, each.findings.text, cluster)
            for n, each in enumerate(arrivals, first)
            for cluster in each.findings.clusters
        ]
        profiles = list(profiles_of([each.findings for each in arrivals]))
        for row, (profile, (document, *_)) in enumerate(zip(profiles, owned, strict=True)):
            profile.document, profile.clusters = document, [(row, 1.0)]
        changed = Linker(self, profiles).changed if profiles else {}
        homes = self._save(changed, owned)
        clusters = (
            (first_cluster + row, homes[row][0], document, round(homes[row][1], 4), *_stored(cluster, text))
            for row, (document, text, cluster) in enumerate(owned)
        )
        self._run_many("INSERT INTO clusters VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", clusters)
        self._recount({profile.entity for profile in changed if profile.absorbed})
        self._run_many("INSERT INTO _quotations VALUES (?, ?, ?, ?, ?, ?, ?)", _said(arrivals, first, first_cluster))

    def _save(
        self, changed: dict[Profile, Keys], owned: Sequence[tuple[int, str, Named]]
    ) -> dict[int, tuple[int, float]]:
        """Gives the entity of each new cluster, and its probability."""
        next_id, homes, rows, keys = self._next_id("entities"), {}, [], []
        for profile, own in changed.items():
            if not profile.entity:
                profile.entity, next_id = next_id, next_id + 1
            for old, probability in profile.absorbed:
                self._absorb(old, profile.entity, probability)
            documents, mentions = set(), 0
            for row, probability in profile.clusters:
                homes[row], mentions = (profile.entity, probability), mentions + len(owned[row][2].mentions)
                documents.add(owned[row][0])
            filed = profile.size.bit_length(), sorted(own.filed)
            if filed != self._filed.get(profile.entity):
                self._unfile(profile.entity)
                keys += [(key, filed[0], profile.entity) for key in filed[1]]
            self._filed[profile.entity], self._profiles[profile.entity] = filed, profile
            rows.append(self._row(profile, len(documents), mentions))
        self._write(rows)
        self._run_many("INSERT INTO _keys VALUES (?, ?, ?)", sorted(keys))
        return homes

    def _row(self, profile: Profile, documents: int, mentions: int) -> tuple[object, ...]:
        counted = [profile.names, profile.votes, profile.types, profile.given, profile.ruled, profile.size]
        counted += self._filed[profile.entity]
        mean = (profile.vector / profile.size).astype("<f2").tobytes()
        return profile.entity, profile.given or profile.name, profile.type, documents, mentions, _dumps(counted), mean

    def _write(self, rows: Iterable[tuple[object, ...]]) -> None:
        """Their counts of documents and mentions are added to those that the entities have."""
        self._run_many(
            """INSERT INTO entities VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET name = excluded.name,
            type = excluded.type, documents = documents + excluded.documents, mentions = mentions + excluded.mentions,
            _profile = excluded._profile, _vector = excluded._vector""",
            rows,
        )

    def _unfile(self, entity: int) -> None:
        if filed := self._filed.get(entity):
            self._run_many(
                "DELETE FROM _keys WHERE (key, rank, entity) = (?, ?, ?)", [(key, filed[0], entity) for key in filed[1]]
            )

    def _absorb(self, old: int, new: int, probability: float) -> None:
        self._drop(old)
        self._run(
            "UPDATE clusters SET entity = ?, probability = round(probability * ?, 4) WHERE entity = ?",
            (new, probability, old),
        )
        self._run("UPDATE merged SET new = ? WHERE new = ?", (new, old))
        self._run("INSERT INTO merged VALUES (?, ?)", (old, new))

    def _drop(self, entity: int) -> None:
        self._unfile(entity)
        self._run("DELETE FROM entities WHERE id = ?", (entity,))

    def _recount(self, entities: Iterable[int]) -> None:
        self._run_many(
            """UPDATE entities SET (documents, mentions) =
            (SELECT count(DISTINCT document), sum(mentions) FROM clusters WHERE entity = entities.id) WHERE id = ?""",
            ((entity,) for entity in entities),
        )

    def remove(self, documents: Iterable[int]) -> None:
        """An entity that has nothing left goes too, and its id is never used again."""
        lost_documents, lost_mentions = Counter[int](), Counter[int]()
        for document in documents:
            (context,) = self._run("SELECT _context FROM documents WHERE id = ?", (document,)).fetchone()
            columns = "entity, name, type, mentions, _profile, _description"
            rows = self._run(f"SELECT {columns} FROM clusters WHERE document = ? ORDER BY id", (document,)).fetchall()
            clusters = [
                Named([name, *others], kind, gender, given, description, [(0, 0)] * mentions)
                for _, name, kind, mentions, counted, description in rows
                for gender, given, *others in [json.loads(counted)]
            ]
            for (entity, _, _, mentions, *_), profile in zip(
                rows, profiles_of([Findings("", context, clusters, [])]), strict=True
            ):
                self._profile(entity).remove(profile)
                lost_mentions[entity] += mentions
            lost_documents.update({entity for entity, *_ in rows})
            for table, column in (("_quotations", "document"), ("clusters", "document"), ("documents", "id")):
                self._run(f"DELETE FROM {table} WHERE {column} = ?", (document,))
        for entity, count in lost_documents.items():
            if not (profile := self._profiles[entity]).size:
                self._drop(entity)
                self._run("DELETE FROM merged WHERE new = ?", (entity,))
                continue
            if not profile.votes:  # only its commonest names were counted
                (name,) = self._run("SELECT name FROM clusters WHERE entity = ?", (entity,)).fetchone()
                profile.votes[name] = profile.names[name] = 1
            self._write([self._row(profile, -count, -lost_mentions[entity])])


def _stored(cluster: Named, text: str) -> tuple[object, ...]:
    spans = _dumps([(start, end, text[start:end]) for start, end in cluster.mentions])
    name, *others = cluster.names
    counted = _dumps([cluster.gender, cluster.given, *others])
    return name, cluster.type, len(cluster.mentions), spans, counted, cluster.description


def _said(arrivals: Sequence[Arrival], first_document: int, first_cluster: int) -> Iterator[tuple[object, ...]]:
    for document, (*_, found) in enumerate(arrivals, first_document):
        for start, end, row, speaker, chance in found.quotations:
            cluster = None if row < 0 else first_cluster + row
            yield document, start, end, found.text[start:end], cluster, speaker, round(chance, 4)
        first_cluster += len(found.clusters)
