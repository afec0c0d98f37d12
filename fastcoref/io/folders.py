"""Which files of a folder, an archive or a bucket are input, and saying which are not."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress

from fastcoref.core.errors import InputError
from fastcoref.io.places import listed, warn_at

# What systems and jobs leave in any folder. Nobody misses these, so they are not reported.
_LITTER = re.compile(
    r"\.DS_Store|\._.*|__MACOSX|Thumbs\.db|desktop\.ini|\.git|__pycache__|_run|\..*\.(crc|partial)"
    r"|_SUCCESS|_temporary|_(common_|spark_)?metadata|_(started|committed)_\w+",  # Hadoop's and Spark's
    re.IGNORECASE,
)
_NOT_DATA = re.compile(
    r"\..*|.*~|.*\.dtd|(README|LICEN[CS]E|COPYING|NOTICE)(\.(txt|md|rst))?|_delta_log|_logs", re.IGNORECASE
)


class Sieve:
    """Is asked about each path below one input, and then reports what it held back."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._left_out: dict[str, None] = {}

    def passes(self, below: str, fault: str | None = None) -> bool:
        """``below`` has slashes. ``fault`` is a reason to leave it out other than its name."""
        names = [name for name in below.split("/") if name not in ("", ".", "..")]
        for depth, name in enumerate(names, 1):
            if _LITTER.fullmatch(name):
                return False
            if _NOT_DATA.fullmatch(name):
                self._left_out["/".join(names[:depth])] = None
                return False
        if fault:
            self._left_out[f"{'/'.join(names)} ({fault})"] = None
        return not fault

    def report(self, remedy: str = "name a file or folder itself to have it read") -> None:
        if self._left_out:
            warn_at(self._path, None, f"left out {listed(list(self._left_out))}; {remedy}")


def own_outputs(*descriptors: int) -> set[tuple[int, int]]:
    """The device and inode of the files that the shell has sent these streams to."""
    found = set()
    for descriptor in descriptors:
        with suppress(OSError):
            if stat.S_ISREG((status := os.fstat(descriptor)).st_mode) and status.st_ino:
                found.add((status.st_dev, status.st_ino))
    return found


def files_below(folder: str) -> Iterator[str]:
    """To any depth, in order of name."""
    sieve, outputs = Sieve(folder), own_outputs(1, 2)

    def refuse(error: OSError) -> None:
        raise InputError.at(error.filename, None, f"cannot be read ({error.strerror})") from error

    for parent, folders, names in os.walk(folder, onerror=refuse):
        below = os.path.relpath(parent, folder).replace(os.sep, "/")
        folders[:] = [
            name
            for name in sorted(folders)
            if sieve.passes(f"{below}/{name}", "a link" if os.path.islink(os.path.join(parent, name)) else None)
        ]
        for name in sorted(names):
            if sieve.passes(f"{below}/{name}", _fault(path := os.path.join(parent, name), outputs)):
                yield path
    sieve.report()


def _fault(path: str, outputs: set[tuple[int, int]]) -> str | None:
    try:
        status = os.stat(path)
    except OSError:
        return None  # opening it says why
    if (status.st_dev, status.st_ino) in outputs:
        return "this command's output"
    return None if stat.S_ISREG(status.st_mode) else "a pipe or device"
