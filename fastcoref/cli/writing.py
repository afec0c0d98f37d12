"""Where a command's results go: a file, whole or not at all, or standard output."""

import os
import sys
import warnings
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain

from fastcoref.core.errors import InputError, UsageError
from fastcoref.core.files import atomic_write, check_local
from fastcoref.io.archives import is_archive
from fastcoref.io.folders import own_outputs
from fastcoref.io.inputs import expand, local_files_of
from fastcoref.io.places import COMPRESSED, shown
from fastcoref.models.registry import lasting_name, shipped_path


def check_output(output: str, inputs: Iterable[str], format: str | None, **options: str | None) -> None:
    """``options`` are the command's other files: ``model``, ``aliases`` and ``key``."""
    check_local(output, "the output")
    name = output.lower()
    if name.endswith(COMPRESSED) or is_archive(name):
        raise UsageError(f"{output} would not be compressed; pipe the output through gzip or zstd instead")
    if name.endswith((".parquet", ".xlsx", ".pdf", ".docx", ".epub")):
        raise UsageError(f"{output} names a format that fastcoref does not write; write JSON Lines or CSV instead")
    if name.endswith(".csv") and format not in ("csv", "tsv"):
        raise UsageError(f"{output} would not hold CSV; add --to csv, or choose another name")
    check_unread(output, inputs, **options)


def check_unread(output: str, inputs: Iterable[str], **options: str | None) -> None:
    """Refuse to write over any file that the command reads, by whatever path or link."""
    # The shell has emptied a file that it sends the results to, unless it adds them to its end.
    written = (own_outputs(1) if output == "-" else {_identity(output)}) - {None}
    if not written:
        return
    named = (path for name, given in options.items() if given for path in _files_of(name, given))
    for path in chain(inputs, named):
        for file in [0] if path == "-" else local_files_of(path):  # standard input may be a file too
            if _identity(file) in written and (output != "-" or os.path.getsize(file)):
                harm = "would never end" if output == "-" else "would be lost"
                raise UsageError(f"{shown(path)} is both an input and the output, and {harm}; write to another file")


def _files_of(option: str, given: str) -> list[str]:
    if option in ("model", "start", "detector") and (name := lasting_name(given)):
        return [str(shipped_path(name))]
    with warnings.catch_warnings(), suppress(InputError):  # whoever reads it says what is wrong
        warnings.simplefilter("ignore")
        return expand(given) if option in ("key", "encoder") else [given]
    return []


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
