"""One run's documents on their way into a table: which are new, which replace others, and which have gone."""

import gc
import re
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

from fastcoref.analysis.named import Named
from fastcoref.linking.store import Arrival, Store
from fastcoref.text.aliases import Aliases

# A round ends with so many clusters or characters. That bounds the memory, and the work that a kill undoes.
_CLUSTERS, _CHARACTERS = 40_000, 20_000_000
_UNNAMED = re.compile(r"text|document|stdin(\W\d+)?")  # what a text is called that was given no name
_REMOVED_AT_ONCE = 2000


class Intake:
    def __init__(self, connection: sqlite3.Connection, aliases: Aliases | None) -> None:
        self._run, self._run_many = connection.execute, connection.executemany
        self._store, self._aliases = Store(connection, aliases), aliases
        self._run("CREATE TEMP TABLE seen (key BLOB PRIMARY KEY, file TEXT) WITHOUT ROWID")
        self._round: list[Arrival] = []
        self._clusters = self._characters = 0
        self._has_earlier = bool(self._run("SELECT 1 FROM documents").fetchone())
        self._seen: dict[bytes, str] = {}  # that are not yet in that table
        self.added = self.removed = 0

    def wants(self, key: bytes, file: str) -> bool:
        """Whether a document is new, both to the table and to this run."""
        if key in self._seen or self._run("SELECT 1 FROM seen WHERE key = ?", (key,)).fetchone():
            return False
        self._seen[key] = file
        if len(self._seen) > _CLUSTERS:
            self._note_seen()
        return not (self._has_earlier and self._run("SELECT 1 FROM documents WHERE _key = ?", (key,)).fetchone())

    def _note_seen(self) -> None:
        self._run("SAVEPOINT seen")
        self._run_many("INSERT INTO seen VALUES (?, ?)", self._seen.items())
        self._run("RELEASE seen")
        self._seen = {}

    def add(self, arrival: Arrival) -> None:
        if self._aliases:
            clusters = [_ruled(cluster, self._aliases) for cluster in arrival.findings.clusters]
            arrival = arrival._replace(findings=arrival.findings._replace(clusters=clusters))
        self._round.append(arrival)
        self._clusters += len(arrival.findings.clusters) + 1
        self._characters += len(arrival.findings.text)
        if self._clusters >= _CLUSTERS or self._characters >= _CHARACTERS:
            self.commit()

    def commit(self) -> None:
        """An edited document joins its entities before its old text leaves them, and so their ids stay."""
        self._note_seen()
        with _without_collections(), self._store.transaction():
            self._store.add(self._round)
            named = {each[:2] for each in self._round if self._has_earlier and not _UNNAMED.fullmatch(each.name)}
            query = "SELECT id FROM documents WHERE name = ? AND file = ? AND _key NOT IN (SELECT key FROM seen)"
            self._remove([id for row in sorted(named) for (id,) in self._run(query, row)])
        self.added += len(self._round)
        self._round, self._clusters, self._characters = [], 0, 0

    def _remove(self, documents: Collection[int]) -> None:
        self._store.remove(documents)
        self.removed += len(documents)

    def finish(self, whole_files: Iterable[str], faulty_files: Collection[str], prune: bool) -> int:
        """Removes the documents that ``whole_files`` no longer have, or with ``prune`` all that the run has not seen.

        Those of ``faulty_files`` stay. Gives the number of unseen documents that stay.
        """
        self.commit()
        if not self._has_earlier:
            return 0
        self._run("""UPDATE documents SET file = (SELECT file FROM seen WHERE key = _key)
            WHERE EXISTS (SELECT 1 FROM seen WHERE key = _key AND seen.file != documents.file)""")
        whole = set(whole_files)
        unseen = self._run("SELECT id, file FROM documents WHERE _key NOT IN (SELECT key FROM seen)").fetchall()
        gone = (id for id, file in unseen if (prune or file in whole) and file not in faulty_files)
        before = self.removed
        while some := list(islice(gone, _REMOVED_AT_ONCE)):
            with self._store.transaction():
                self._remove(some)
        return len(unseen) - (self.removed - before)


@contextmanager
def _without_collections() -> Iterator[None]:
    """A round makes a million small objects and no cycles. Looking for garbage would take a third of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _ruled(cluster: Named, aliases: Aliases) -> Named:
    given = cluster.given or next(filter(None, map(aliases.entity_of, cluster.names)), "")
    return cluster._replace(given=given, type=aliases.types.get(given, cluster.type))
