"""Files on this machine: refusing a URL in place of one, and writing one so that it appears whole or not at all."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from fastcoref.core.errors import InputError, UsageError
from fastcoref.core.urls import is_url, without_secrets

PathLike = str | os.PathLike[str]


def check_local(path: PathLike | None, what: str) -> None:
    """Call it first, since any later message would quote the path whole."""
    name = os.fspath(path) if isinstance(path, str | os.PathLike) else ""
    if is_url(name) or (without_secrets(name) != name and not os.path.exists(name)):
        raise UsageError(f"{what} must be on this machine, not at {without_secrets(name)}; give a path")


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """A stream whose bytes replace ``path`` only if the block ends without an error."""
    check_local(path, "the output")
    target = Path(path)
    if target.is_dir():
        raise InputError.at(target, None, "is a folder; name a file to write")
    if target.exists() and not target.is_file():  # a device or a pipe must not be renamed over
        with target.open("wb") as stream:
            yield stream
        return
    try:
        target = target.resolve()
        partial = target.with_name(f".{secrets.token_hex(8)}.partial")
        new = _created_like(target, partial)
    except (OSError, RuntimeError) as error:  # the second is a loop of links
        cause = getattr(error, "strerror", error)
        raise InputError.at(path, None, f"cannot be written ({cause}); choose another place") from error
    try:
        with new:
            yield new
            new.flush()
            os.fsync(new.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _created_like(target: Path, partial: Path) -> BinaryIO:
    """From its first byte on, nobody can read it who cannot read the file that it will replace."""
    if not target.exists():
        return partial.open("xb")
    os.close(os.open(target, os.O_WRONLY))  # renaming alone would replace a file that is protected
    old = target.stat()
    stream = open(partial, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115 (returned)
    if hasattr(os, "chown"):
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):
                os.chown(partial, owner, group)
    mode = stat.S_IMODE(old.st_mode) & 0o777
    with suppress(OSError):  # some file systems have no modes
        partial.chmod(mode if partial.stat().st_gid == old.st_gid else mode & ~stat.S_IRWXG)
    return stream
