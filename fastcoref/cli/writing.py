"""Where the results of ``resolve`` and ``convert`` go: a file, whole or not at all, or standard output."""

import os
import sys
from collections.abc import Iterable

from fastcoref.core.errors import UsageError
from fastcoref.core.files import atomic_write
from fastcoref.io.archives import is_archive
from fastcoref.io.folders import own_outputs
from fastcoref.io.places import COMPRESSED, shown


def check_output(output: str, inputs: Iterable[str], format: str | None) -> None:
    name = output.lower()
    if name.endswith(COMPRESSED) or is_archive(name):
        raise UsageError(f"{output} would not be compressed; pipe the output through gzip or zstd instead")
    if name.endswith((".parquet", ".xlsx")):
        raise UsageError(f"{output} names a format that fastcoref does not write; write JSON Lines or CSV instead")
    if name.endswith(".csv") and format not in ("csv", "tsv"):
        raise UsageError(f"{output} would not hold CSV; add --to csv, or choose another name")
    # The shell has emptied a file that it sends the results to, unless it adds them to its end.
    written = own_outputs(1) if output == "-" else {_identity(output)}
    for path in inputs:
        file = 0 if path == "-" else path  # standard input may be a file too
        if _identity(file) in written - {None} and (output != "-" or os.path.getsize(file)):
            harm = "would never end" if output == "-" else "would be lost"
            raise UsageError(f"{shown(path)} is both an input and the output, and {harm}; write to another file")


def _identity(file: str | int) -> tuple[int, int] | None:
    return ((status := os.stat(file)).st_dev, status.st_ino) if os.path.isfile(file) else None


def write(pieces: Iterable[str], output: str) -> None:
    encoded = (piece.encode("utf-8", errors="backslashreplace") for piece in pieces)
    if output != "-":
        with atomic_write(output) as stream:
            stream.writelines(encoded)
        return
    for piece in encoded:
        sys.stdout.buffer.write(piece)
        sys.stdout.buffer.flush()  # the next program in a pipe may be waiting for this document
