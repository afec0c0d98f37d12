"""Opening the SQLite file of a table, and saying what is wrong with one."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fastcoref.core.errors import FastcorefError, InputError, UsageError
from fastcoref.core.files import PathLike, check_local

VERSION = 1
_APPLICATION = int.from_bytes(b"fcrf", "big")
_MAGIC = b"SQLite format 3\0"
_CACHE_KILOBYTES, _WAIT_SECONDS = 200_000, 30


def is_database(path: object) -> bool:
    if not (isinstance(path, str | os.PathLike) and os.path.isfile(path)):
        return False
    with open(path, "rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def connect(path: PathLike | None) -> sqlite3.Connection:
    """To a table, which is made if the file is missing or empty. None is one that goes when it is closed."""
    check_local(path, "the table")
    with reporting(path):
        connection = sqlite3.connect(
            "" if path is None else os.path.abspath(path), _WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            _check(connection, path)
        except BaseException:
            connection.close()
            raise
    return connection


def _check(connection: sqlite3.Connection, path: PathLike | None) -> None:
    connection.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
    application, version = (
        connection.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")
    )
    if not application and not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
        marks = f"PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = {VERSION};"
        connection.executescript(f"BEGIN; {schema} {marks} COMMIT;")
    elif application != _APPLICATION:
        raise InputError.at(
            str(path), None, "is another program's database, and no table of entities; name another file"
        )
    elif version > VERSION:
        raise FastcorefError(
            f"{path} is a table of version {version}, and this release reads up to {VERSION}; upgrade fastcoref-core"
        )


@contextmanager
def reporting(path: PathLike | None) -> Iterator[None]:
    """SQLite's errors, as ours."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        name = "the temporary table" if path is None else os.fspath(path)
        if "locked" in str(error):
            raise UsageError(f"{name} is in use by another program; wait for it, or close it there") from error
        if isinstance(error, sqlite3.OperationalError):
            remedy = "once that is mended, the same command carries on"
            raise FastcorefError(f"{name} cannot be read or written ({error}); {remedy}") from error
        raise InputError.at(
            name, None, f"is no table of entities, or a damaged one ({error}); name another file"
        ) from error
