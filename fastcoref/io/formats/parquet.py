"""Parquet: each row is a record, as a line of JSON Lines is."""

import base64
import math
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

from fastcoref.core import limits
from fastcoref.core.document import Source
from fastcoref.core.errors import InputError, LimitError, require
from fastcoref.io.places import shown

_MAGIC = b"PAR1"
_ROWS_AT_ONCE = 64


def recognise(start: bytes) -> bool:
    """A text may start with the same letters, but no control character follows them."""
    return start.startswith(_MAGIC) and len(start) > len(_MAGIC) and start[len(_MAGIC)] < ord(" ")


def count_rows(stream: BinaryIO) -> int:
    return require("pyarrow.parquet", "Reading Parquet").read_metadata(stream).num_rows


def split(stream: BinaryIO, path: str, row_groups: Sequence[int] | None = None) -> Iterator[Source]:
    """The rows of a file, or of some of its row groups. A row's number, from 1, serves as its line."""
    arrow, parquet = require("pyarrow", "Reading Parquet"), require("pyarrow.parquet", "Reading Parquet")
    if not stream.seekable():
        raise InputError.at(
            shown(path), None, "Parquet cannot be read from a pipe or inside gzip or zstd; name the file"
        )
    try:
        file = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        first_row = 1
        for group in range(file.num_row_groups):
            described = file.metadata.row_group(group)
            if row_groups is None or group in row_groups:
                packed = sum(described.column(index).total_compressed_size for index in range(described.num_columns))
                if described.total_byte_size > max(limits.EXPANSION_GRACE_BYTES, limits.MAX_EXPANSION * packed):
                    problem = (
                        f"expands more than {limits.MAX_EXPANSION:,} times; if that is right, save it uncompressed"
                    )
                    raise LimitError.at(path, first_row, problem)
                batches = file.iter_batches(_ROWS_AT_ONCE, row_groups=[group], use_threads=False)
                for number, row in enumerate((row for batch in batches for row in batch.to_pylist()), first_row):
                    yield Source("jsonl", path, number, fields=_as_json(row))
            first_row += described.num_rows
    except InputError:
        raise
    except (arrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError.at(path, None, f"is not readable Parquet ({' '.join(str(error).split())})") from error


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
