"""The output folder, and the records under ``_run`` that let a run carry on. docs/batch.md gives their layout.

A document is done if a shard's record lists it and that shard is there. The record is written first, so the shard's
appearance, which is atomic, is what commits both. A failure is no state at all: the next run tries again.
"""

import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from fastcoref._version import __version__
from fastcoref.batch.coverage import Stretch, merged
from fastcoref.core.errors import FastcorefError, InputError, UsageError
from fastcoref.core.files import atomic_write
from fastcoref.output.records import SUFFIXES

FORMAT = "fastcoref-run"
VERSION = 1
SHARD_NAME = re.compile(rf"part-\d{{7,}}-\d{{10,}}({'|'.join(map(re.escape, SUFFIXES.values()))})")
_RESULT_SUFFIXES = set(SUFFIXES.values()) - {".txt"}  # a log may well be kept beside the results
_AFRESH = "To start afresh, add --restart (which deletes its results) or choose another folder"
_FLAGS = {"input_format": "--from", "output_format": "--to"}
_DAMAGE = (ValueError, KeyError, TypeError, AttributeError, RecursionError)


class Done(NamedTuple):
    """What earlier runs left."""

    stretches: list[Stretch]
    documents: int
    noted: int


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._records = path / "_run"
        self._manifest = self._records / "run.json"
        self._shard_records = self._records / "shards"
        self.failures = self._records / "failures.jsonl"

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep other runs out. The system drops the lock with the process, however that ends."""
        if self.path.exists() and not self.path.is_dir():
            raise UsageError(f"{self.path} is a file; name a folder for the results")
        if not self._manifest.exists():
            for file in self.path.glob("*"):
                if file.suffix in _RESULT_SUFFIXES and not SHARD_NAME.fullmatch(file.name):
                    raise UsageError(f"{file} would be taken for a result; write to a new or empty folder")
        self._shard_records.mkdir(parents=True, exist_ok=True)
        with (self._records / "lock").open("ab") as lock:
            if not _try_lock(lock.fileno()):
                raise UsageError(f"{self.path} is in use by another run; wait for it, stop it or choose another folder")
            self._remove_partial_files()
            try:
                yield
            finally:
                self._remove_partial_files()

    def scratch_file(self) -> Path:
        return self._records / f".{os.urandom(8).hex()}.partial"

    def clear(self) -> None:
        """Delete what runs have written, and nothing else. Stopped halfway, it leaves a run that can carry on."""
        for file in (*self._shards(), *self._shard_records.glob("*.json"), self.failures, self._manifest):
            file.unlink(missing_ok=True)

    def model_digest(self) -> str | None:
        """That of the model whose results are here. ``begin`` reports a record that cannot be read."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            if self._shards():
                return json.loads(self._manifest.read_bytes())["settings"]["model"]
        return None

    def begin(self, settings: dict[str, Any], inputs: Sequence[dict[str, Any]]) -> Done:
        """Refuse if the folder holds the results of another run; else record this one."""
        manifest = {"format": FORMAT, "version": VERSION, "settings": settings, "inputs": list(inputs)}
        if self._manifest.exists():
            with self._reading(self._manifest) as earlier:
                self._check_version(earlier)
                change = _other_settings(earlier["settings"], settings) or _other_inputs(earlier["inputs"], inputs)
            if change and self._shards():
                raise UsageError(f"{self.path} holds a run with {change}. {_AFRESH}")
        elif self._shards():
            raise UsageError(f"{self.path} holds results without the record of their run. {_AFRESH}")
        done = self._done()
        with self._writing():
            _write_json(self._manifest, manifest | {"written_by": __version__})
            self.failures.write_bytes(b"")
        return done

    def commit(
        self, format: str, outputs: Sequence[tuple[Stretch, bytes]], tokens: int, notes: Sequence[dict[str, Any]]
    ) -> None:
        """Write a shard. It is named after its first document, so names sort as the input does and never clash."""
        stretches, pieces = zip(*sorted(outputs), strict=True)
        name = "part-{:07}-{:010}".format(*stretches[0][0]) + SUFFIXES[format]
        record = {
            "bytes": sum(map(len, pieces)),
            "documents": len(pieces),
            "tokens": tokens,
            "stretches": merged(stretches),
            "notes": notes,
        }
        with self._writing():
            _write_json(self._shard_records / f"{name}.json", record)
            with atomic_write(self.path / name) as stream:
                stream.writelines(pieces)

    def record_failure(self, failure: dict[str, Any]) -> None:
        with self._writing(), self.failures.open("a", encoding="ascii", newline="") as log:
            log.write(json.dumps(failure) + "\n")

    def _shards(self) -> list[Path]:
        return sorted(file for file in self.path.iterdir() if SHARD_NAME.fullmatch(file.name))

    def _done(self) -> Done:
        stretches: list[Stretch] = []
        documents = noted = 0
        for shard in self._shards():
            path = self._shard_records / f"{shard.name}.json"
            if not path.exists():
                raise InputError.at(shard, None, "is not in the run's records; delete it, and it is made again")
            with self._reading(path, f"Delete {shard}, and both are made again") as record:
                size = record["bytes"]
                stretches += [((int(a), int(b)), (int(c), int(d))) for (a, b), (c, d) in record["stretches"]]
                documents += record["documents"]
                noted += len(record["notes"])
            if size != shard.stat().st_size:
                raise InputError.at(shard, None, "was changed after it was written; delete it, and it is made again")
        for path in self._shard_records.glob("*.json"):
            if not (self.path / path.stem).exists():
                path.unlink()
        return Done(stretches, documents, noted)

    def _check_version(self, manifest: dict[str, Any]) -> None:
        if manifest["format"] != FORMAT:
            raise ValueError("unknown format")
        if manifest["version"] > VERSION:
            raise FastcorefError(
                f"{self.path} holds records of version {manifest['version']}, and this release reads up to {VERSION}; "
                f"upgrade fastcoref-core. {_AFRESH}"
            )

    @contextmanager
    def _reading(self, path: Path, remedy: str = _AFRESH) -> Iterator[Any]:
        try:
            yield json.loads(path.read_bytes())
        except _DAMAGE as error:
            raise InputError.at(path, None, f"is damaged ({type(error).__name__}: {error}). {remedy}") from error

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, InputError) as error:  # atomic_write has its own words for a file that cannot be opened
            cause = getattr(error.__cause__ or error, "strerror", None) or error
            raise FastcorefError(
                f"{self.path} cannot be written ({cause}); once that is mended, the same command carries on"
            ) from error

    def _remove_partial_files(self) -> None:
        for folder in (self.path, self._records, self._shard_records):
            for file in folder.glob(f".{'[0-9a-f]' * 16}.partial"):
                with suppress(OSError):
                    file.unlink()


def _write_json(path: Path, value: object) -> None:
    with atomic_write(path) as stream:
        stream.write(json.dumps(value).encode() + b"\n")


def _other_settings(earlier: dict[str, Any], now: dict[str, Any]) -> str | None:
    if earlier["model"] != now["model"]:
        return "another model"
    for name in earlier | now:
        if earlier.get(name) != now.get(name):
            flag = _FLAGS.get(name, "--" + name.replace("_", "-"))
            return f"other options ({flag} then: {earlier.get(name, 'not given')}; now: {now.get(name, 'not given')})"
    return None


def _other_inputs(earlier: Sequence[dict[str, Any]], now: Sequence[dict[str, Any]]) -> str | None:
    """The corpus may have moved, but a file's name counts: documents are named after it."""
    for old, new in zip_longest(earlier, now):
        if old is None:
            return f"other input ({new['path']} is new)"
        if new is None:
            return f"other input ({old['path']} is gone)"
        if _file_name(old["path"]) != _file_name(new["path"]):
            return f"other input ({new['path']} stands where {old['path']} did)"
        if old["fingerprint"] not in (None, new["fingerprint"]):  # nothing came from a file that could not be read
            return f"other input ({new['path']} {'has changed' if new['fingerprint'] else 'cannot be read now'})"
    return None


def _file_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
