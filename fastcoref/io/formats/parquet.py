"""Parquet: each row is a record, as a line of JSON Lines is."""

import base64
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

from fastcoref.core import limits
from fastcoref.core.document import Source
from fastcoref.core.errors import InputError, LimitError, require
from fastcoref.io.formats.records import key_like
from fastcoref.io.places import shown

_MAGIC = b"PAR1"
_ROWS_AT_ONCE = 64


def recognise(start: bytes) -> bool:
    """A text may start with the same letters, but no control character follows them."""
    return start.startswith(_MAGIC) and len(start) > len(_MAGIC) and start[len(_MAGIC)] < ord(" ")


def split(stream: BinaryIO, path: str, text_field: str, encoding: str | None) -> tuple[int, Iterator[Source]]:
    """A row's number, from 1, serves as its line."""
    parquet = require("pyarrow.parquet", "Reading Parquet")
    with _errors(path):
        file = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        text_key = key_like(text_field, file.schema_arrow.names)
    rows = enumerate(_rows(file, path), 1)
    sources = (Source("jsonl", path, number, fields=_record(row, text_key, encoding)) for number, row in rows)
    return file.metadata.num_rows, sources


@contextmanager
def _errors(path: str) -> Iterator[None]:
    arrow = require("pyarrow", "Reading Parquet")
    try:
        yield
    except InputError:
        raise
    except (arrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError.at(shown(path), None, f"is not readable Parquet ({' '.join(str(error).split())})") from error


def _rows(file: Any, path: str) -> Iterator[dict[str, Any]]:
    first_row = 1
    with _errors(path):
        for group in range(file.num_row_groups):
            described = file.metadata.row_group(group)
            packed = sum(described.column(index).total_compressed_size for index in range(described.num_columns))
            if described.total_byte_size > max(limits.EXPANSION_GRACE_BYTES, limits.MAX_EXPANSION * packed):
                problem = f"expands more than {limits.MAX_EXPANSION:,} times; if that is right, save it uncompressed"
                raise LimitError.at(shown(path), first_row, problem)
            for batch in file.iter_batches(_ROWS_AT_ONCE, row_groups=[group], use_threads=False):
                for values in zip(*map(_values, batch.columns), strict=True):
                    yield dict(zip(batch.schema.names, values, strict=True))
            first_row += described.num_rows


def _values(array: Any) -> list[Any]:
    try:
        return array.to_pylist()
    except (ValueError, OverflowError):
        return list(map(_value, array))


def _value(scalar: Any) -> Any:
    """Python's times have no nanoseconds and no year past 9999. Arrow writes such a time out itself."""
    arrow = require("pyarrow", "Reading Parquet")
    try:
        return scalar.as_py()
    except (ValueError, OverflowError):
        if isinstance(scalar, arrow.StructScalar):
            return {name: _value(scalar[name]) for name in scalar}
        if isinstance(scalar, arrow.ListScalar):
            return _values(scalar.values)
        if not arrow.types.is_temporal(scalar.type):
            raise
        unit = f" {scalar.type.unit}" if arrow.types.is_duration(scalar.type) else ""
        return scalar.cast(arrow.string()).as_py().replace(" ", "T") + unit


def _record(row: dict[str, Any], text_key: str, encoding: str | None) -> dict[str, Any]:
    """Some writers store text as bytes. Those that cannot be decoded stay, and fail when their row is parsed."""
    text = row.get(text_key)
    if not isinstance(text, bytes):
        return _as_json(row)
    with suppress(UnicodeError):
        text = text.decode(encoding or "utf-8")
    return _as_json(row | {text_key: None}) | {text_key: text}


def _as_json(value: Any) -> Any:
    """Fields pass through to JSON, which has no dates, decimals, bytes or NaN."""
    if isinstance(value, dict):
        return {key: _as_json(member) for key, member in value.items()}
    if isinstance(value, (list, tuple)):
        return [_as_json(member) for member in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if value is None or isinstance(value, (str, int)):
        return value
    return value.isoformat() if hasattr(value, "isoformat") else str(value)
