"""``link_entities``: from results, texts or files to a table."""

import hashlib
import os
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any, cast

from fastcoref.analysis.named import findings, storable
from fastcoref.core.document import Document
from fastcoref.core.errors import FastcorefWarning, InputError, UsageError
from fastcoref.core.files import PathLike
from fastcoref.io.aliases import as_aliases
from fastcoref.linking.database import connect, is_database, reporting
from fastcoref.linking.intake import Intake
from fastcoref.linking.store import Arrival
from fastcoref.linking.table import EntityTable
from fastcoref.resolver import Resolver, check_resolver, load
from fastcoref.result import Result
from fastcoref.text.aliases import Aliases


def link_entities(
    inputs: Iterable[Result | Document] | Iterable[PathLike] | PathLike,
    table: PathLike | None = None,
    resolver: Resolver | None = None,
    *,
    aliases: Any = None,
    prune: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    progress: bool = False,
    input_format: str | None = None,
    text_field: str = "text",
    encoding: str | None = None,
) -> EntityTable:
    """The named entities of many documents, joined into one table.

    ``inputs`` are results or documents; or the paths of files, folders and batch folders; or the path of a table, which
    is opened as it is. ``table`` is the SQLite file that is made or brought up to date; None keeps a temporary one.
    ``resolver`` resolves what is not a result yet, and None is the default model. ``aliases`` are as for ``load``, and
    the resolver's if None. With ``prune``, documents that are not among the inputs leave the table. The other options
    are those of ``run_batch``, and apply to paths.
    """
    if table is None and is_database(inputs):
        assert isinstance(inputs, str | os.PathLike)
        return EntityTable(connect(inputs), inputs)
    check_resolver(resolver)
    if not isinstance(table, str | os.PathLike | None):
        raise UsageError(f"the table must be a file's path, not {type(table).__name__}")
    is_one = isinstance(inputs, str | os.PathLike | Result | Document) or not isinstance(inputs, Iterable)
    items: Iterator[Any] = iter([inputs] if is_one else cast(Iterable[Any], inputs))
    first = [item] if (item := next(items, None)) is not None else []
    ruling = as_aliases(aliases) or (resolver._options.aliases if resolver else None)
    resolver = _with_aliases(resolver or load(), ruling)
    is_new = table is not None and not os.path.exists(table)
    entities = EntityTable(connect(table), table)
    with reporting(table):
        intake = Intake(entities._connection, ruling)
    try:
        with reporting(table):
            if first and isinstance(first[0], str | os.PathLike):
                from fastcoref.linking.files import take_files

                options = input_format, text_field, encoding, workers, scheduler, timeout, progress
                entities.failures, kept = take_files([*first, *items], intake, resolver, table, prune, *options)
                if kept:
                    message = f"{kept:,} documents of the table are not in the input, and stay; --prune removes them"
                    warnings.warn(message, FastcorefWarning, stacklevel=2)
            else:
                for arrival in _arrivals(chain(first, items), intake, resolver):
                    intake.add(arrival)
                intake.finish((), (), prune)
    except BaseException:
        entities.close()
        if table is not None and is_new and not intake.added:
            os.remove(table)
        raise
    return entities


def _with_aliases(resolver: Resolver, aliases: Aliases | None) -> Resolver:
    if aliases is resolver._options.aliases:
        return resolver
    return Resolver(resolver._model, replace(resolver._options, aliases=aliases), shipped_as=resolver._shipped_as)


def _arrivals(items: Iterable[object], intake: Intake, resolver: Resolver) -> Iterator[Arrival]:
    """A result is known by its name, its text and its clusters."""
    ruling = resolver._options.aliases
    for position, item in enumerate(items):
        if not isinstance(item, Result | Document):
            raise InputError(
                f"cannot link the item at position {position}: it is of type {type(item).__name__}; give results, "
                "documents or paths, and `resolve` a text first"
            )
        result = item if isinstance(item, Result) else resolver.resolve(item)
        name, source, clustering = storable(result.document.name), result.document.source, result._clustering
        digest = hashlib.sha256(f"{name}\0{ruling and ruling.digest}\0{result.text}".encode(errors="replace"))
        digest.update(clustering.mentions.starts.astype("<i4").tobytes() + clustering.labels.astype("<i4").tobytes())
        file = storable(os.path.abspath(source.path)) if source and os.path.isfile(source.path) else ""
        if intake.wants(key := digest.digest()[:16], file):
            yield Arrival(name, file, key, findings(result._table, result._dialogue))
