"""A table as a copy, as a page, or as rows of CSV, TSV or JSON Lines."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from fastcoref.core.errors import UsageError
from fastcoref.core.files import PathLike, atomic_write, check_local
from fastcoref.io.formats import jsonl, spreadsheet_writer
from fastcoref.linking.page import page

DATABASES = (".db", ".sqlite", ".sqlite3")
_SEPARATORS = {".csv": ",", ".tsv": "\t", ".jsonl": None}
_PLACED = "FROM {0} JOIN documents ON documents.id = document"
_QUERIES = {
    "entities": """SELECT id, name, type,
        (SELECT json_group_array(name) FROM
            (SELECT name FROM names WHERE entity = entities.id ORDER BY documents DESC, name)) AS aliases,
        documents, mentions,
        (SELECT count(*) FROM clusters JOIN _quotations ON cluster = clusters.id
            WHERE entity = entities.id) AS quotations
        FROM entities ORDER BY mentions DESC, id""",
    "mentions": f"""SELECT entity, entities.name, documents.name AS document, start, end, mentions.text, probability
        {_PLACED.format("mentions")} JOIN entities ON entities.id = entity ORDER BY documents.id, start, end DESC""",
    "quotations": f"""SELECT entity, speaker, documents.name AS document, start, end, quotations.text, probability
        {_PLACED.format("quotations")} ORDER BY documents.id, start""",
}
TABLES = tuple(_QUERIES)


def check(path: PathLike, table: str | None) -> None:
    check_local(path, "the output")
    suffix = Path(path).suffix.lower()
    if suffix not in (*DATABASES, ".html", *_SEPARATORS):
        raise UsageError(f"{path}: a table of entities is written as .db, .html, .csv, .tsv or .jsonl; name it so")
    if table not in (None, *TABLES):
        raise UsageError(f"the table must be one of {', '.join(TABLES)}, not {table!r}")
    if table and suffix not in _SEPARATORS:
        raise UsageError(f"{path} holds all the tables; choose one only for .csv, .tsv or .jsonl")


def write(connection: sqlite3.Connection, path: PathLike, table: str | None) -> None:
    check(path, table)
    suffix, stem = Path(path).suffix.lower(), Path(path).stem.lower()
    with atomic_write(path) as stream:
        if suffix in DATABASES:
            stream.writelines(_copied(connection))
            return
        pieces = (
            page(connection)
            if suffix == ".html"
            else rows(connection, table or (stem if stem in TABLES else TABLES[0]), suffix)
        )
        stream.writelines(map(str.encode, pieces))


def _copied(connection: sqlite3.Connection) -> Iterator[bytes]:
    with TemporaryDirectory(prefix="fastcoref-") as folder:
        with closing(sqlite3.connect(copy := Path(folder, "table"))) as target:
            connection.backup(target)
        with copy.open("rb") as file:
            yield from iter(lambda: file.read(1 << 20), b"")


def rows(connection: sqlite3.Connection, table: str, suffix: str) -> Iterator[str]:
    cursor, separator = connection.execute(_QUERIES[table]), _SEPARATORS[suffix]
    columns = [name for name, *_ in cursor.description]

    def lines() -> Iterator[str]:
        for row in (dict(zip(columns, values, strict=True)) for values in cursor):
            if "aliases" in row:
                row["aliases"] = "; ".join(json.loads(row["aliases"])) if separator else json.loads(row["aliases"])
            yield jsonl.line_of(row)

    return spreadsheet_writer.table(lines(), separator, columns) if separator else lines()
