"""Writing a file so that it appears whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from fastcoref.core.errors import InputError

PathLike = str | os.PathLike[str]


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """A stream whose bytes replace ``path`` only if the block ends without an error."""
    target = Path(path)
    if target.is_dir():
        raise InputError.at(target, None, "is a folder; name a file to write")
    if target.exists() and not target.is_file():  # a device or a pipe must not be renamed over
        with target.open("wb") as stream:
            yield stream
        return
    target = target.resolve()
    partial = target.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        stream = partial.open("xb")
    except OSError as error:
        raise InputError.at(path, None, f"cannot be written ({error.strerror}); choose another place") from error
    try:
        with stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
