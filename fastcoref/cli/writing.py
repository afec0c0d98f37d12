"""Where the results of ``resolve`` and ``convert`` go: a file, whole or not at all, or standard output."""

import os
import sys
from collections.abc import Iterable

from fastcoref.core.errors import UsageError
from fastcoref.core.files import atomic_write


def check_output(output: str, inputs: Iterable[str], format: str | None = None) -> None:
    if output.endswith((".gz", ".zst")):
        raise UsageError(f"{output} would not be compressed; pipe the output through gzip or zstd instead")
    if output.endswith(".parquet") or (output.endswith(".csv") and format != "csv"):
        raise UsageError(f"{output} names a format that fastcoref does not write; write JSON Lines and convert that")
    files = (0 if path == "-" else path for path in inputs)  # standard input may be a file too
    if os.path.isfile(output) and any(os.path.isfile(file) and os.path.samefile(file, output) for file in files):
        raise UsageError(f"{output} is also an input and would be lost; write to another file")


def write(pieces: Iterable[str], output: str) -> None:
    encoded = (piece.encode("utf-8", errors="backslashreplace") for piece in pieces)
    if output != "-":
        with atomic_write(output) as stream:
            stream.writelines(encoded)
        return
    for piece in encoded:
        sys.stdout.buffer.write(piece)
        sys.stdout.buffer.flush()  # the next program in a pipe may be waiting for this document
