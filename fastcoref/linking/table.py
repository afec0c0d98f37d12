"""The entities that users hold. They are read from the table when they are asked for."""

import operator
import sqlite3
import weakref
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, NoReturn

from fastcoref.core.errors import UsageError
from fastcoref.core.files import PathLike
from fastcoref.linking import export
from fastcoref.linking.database import reporting

_ENTITIES = "SELECT id, name, type FROM entities"
_ORDER = "ORDER BY mentions DESC, id"


class EntityMention(NamedTuple):
    document: str  # its name
    start: int
    end: int
    text: str
    probability: float  # that its cluster belongs to the entity


class EntityQuotation(NamedTuple):
    document: str
    start: int
    end: int
    text: str
    probability: float  # that its speaker is right


@dataclass(frozen=True)
class Entity:
    """One person, organisation, place or other named thing, throughout a corpus."""

    id: int
    name: str
    type: str
    _table: "EntityTable" = field(repr=False)

    @cached_property
    def aliases(self) -> tuple[str, ...]:
        """Its names, commonest first."""
        rows = self._table._rows("SELECT name FROM names WHERE entity = ? ORDER BY documents DESC, name", self.id)
        return tuple(name for (name,) in rows)

    @cached_property
    def documents(self) -> list[str]:
        query = "SELECT name FROM documents WHERE id IN (SELECT document FROM clusters WHERE entity = ?) ORDER BY id"
        return [name for (name,) in self._table._rows(query, self.id)]

    @cached_property
    def mentions(self) -> list[EntityMention]:
        """Those of all its clusters, pronouns too."""
        return list(map(EntityMention._make, self._placed("mentions")))

    @cached_property
    def quotations(self) -> list[EntityQuotation]:
        return list(map(EntityQuotation._make, self._placed("quotations")))

    def _placed(self, view: str) -> Iterator[Any]:
        return self._table._rows(
            f"""SELECT documents.name, start, end, {view}.text, probability FROM {view}
            JOIN documents ON documents.id = document WHERE entity = ? ORDER BY document, start, end DESC""",
            self.id,
        )


class EntityTable:
    """The entities of a corpus, most mentioned first. Get one from ``fastcoref.link_entities``."""

    def __init__(self, connection: sqlite3.Connection, path: PathLike | None) -> None:
        self._connection, self._path = connection, path
        self._close = weakref.finalize(self, connection.close)
        self.failures: list[str] = []  # why documents are missing from it, for each that this run could not resolve

    def _rows(self, query: str, *values: object) -> Iterator[Any]:
        if not self._close.alive:
            raise UsageError("this table of entities is closed; open its file again with `link_entities`")
        with reporting(self._path):
            yield from self._connection.execute(query, values)

    def __len__(self) -> int:
        return next(self._rows("SELECT count(*) FROM entities"))[0]

    def __iter__(self) -> Iterator[Entity]:
        return (Entity(*row, self) for row in self._rows(f"{_ENTITIES} {_ORDER}"))  # type: ignore[call-arg]

    def __getitem__(self, index: int | slice) -> Any:
        places = range(len(self))[index if isinstance(index, slice) else operator.index(index)]
        wanted = places if isinstance(places, range) else range(places, places + 1)
        low, high = (min(wanted[0], wanted[-1]), max(wanted[0], wanted[-1])) if wanted else (0, -1)
        rows = list(self._rows(f"{_ENTITIES} {_ORDER} LIMIT ? OFFSET ?", high - low + 1, low))
        found = [Entity(*rows[place - low], self) for place in wanted]  # type: ignore[call-arg]
        return found if isinstance(places, range) else found[0]

    def __repr__(self) -> str:
        return f"<EntityTable of {self._summary()}>"

    def _summary(self) -> str:
        count, (documents,) = len(self), next(self._rows("SELECT count(*) FROM documents"))
        return f"{count:,} {'entity' if count == 1 else 'entities'} in {documents:,} document{'s' * (documents != 1)}"

    def get(self, id: int) -> Entity | None:
        """The entity that has this id, or that the one which had it was merged into."""
        rows = self._rows(f"{_ENTITIES} WHERE id = coalesce((SELECT new FROM merged WHERE old = ?1), ?1)", id)
        return next((Entity(*row, self) for row in rows), None)  # type: ignore[call-arg]

    def save(self, path: PathLike, table: str | None = None) -> None:
        """Write it as its suffix says: .db, .html, or one ``table`` as .csv, .tsv or .jsonl."""
        next(self._rows("SELECT 1"))
        with reporting(self._path):
            export.write(self._connection, path, table)

    def close(self) -> None:
        self._close()

    def __enter__(self) -> "EntityTable":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise UsageError("entities are read from their table, and do not pickle; `save` the table as a .db file")
