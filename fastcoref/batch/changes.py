"""Which file of the input is which file of the earlier runs. Each keeps its number for as long as the folder lives.

A file that is taken for an earlier one replaces that one's results. So a name alone never pairs two files: it takes
the same path, the same bytes, or most of the same documents (``moves``).
"""

import os
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from fastcoref.batch.survey import InputFile
from fastcoref.core.urls import is_url, query_digest, without_secrets
from fastcoref.io.formats.parquet import partition_columns
from fastcoref.io.inputs import as_given
from fastcoref.io.places import STDIN, distinct_ids, file_name, shown, split_path
from fastcoref.io.remote import is_web

_UNRECORDED = "?"  # the query of a URL in records before version 3


class Known(NamedTuple):
    """A file as the run's records have it."""

    path: str | None  # None once its results are deleted
    fingerprint: str | None = None  # None if it has never been read
    id: str | None = None  # where another file has its name
    query: str | None = None  # a digest of its URL's

    @property
    def name(self) -> str:
        return split_path(self.path or "")[1]

    @property
    def folder(self) -> str:
        return split_path(self.path or "")[0]

    @property
    def content(self) -> Hashable:
        """Equal for equal bytes. A web server's ETag says nothing of its other files."""
        is_etag = is_web(self.path or "") and (self.fingerprint or "").startswith("store:")
        return (self.fingerprint, self.path, self.query) if is_etag else self.fingerprint

    @property
    def version(self) -> str:
        """All that its results depend on. Documents may be named after their file, and get fields from its folders."""
        columns = partition_columns(self.path or "") if self.name.lower().endswith(".parquet") else {}
        return f"{self.fingerprint} {self.name} {self.id}" + (f" {columns}" if columns else "")


def known_inputs(manifest: dict[str, Any], output: Path) -> list[Known]:
    known = [Known(**entry) for entry in manifest["inputs"]]
    if manifest["version"] < 2:  # it has the paths as they were typed, and leaves the ids to be derived from them
        ids = distinct_ids([each.path or "" for each in known])
        known = [each._replace(path=_typed(each.path or "", output), id=ids.get(each.path or "")) for each in known]
    if manifest["version"] < 3:  # it may hold a URL's secrets
        known = [each._replace(path=each.path and _lasting(each.path), query=_UNRECORDED) for each in known]
    return known


def _typed(path: str, output: Path) -> str:
    """A relative path was typed in this folder, or else in the one that holds the output."""
    beside = output.absolute().parent / path
    return str(beside) if not os.path.exists(path) and os.path.exists(beside) else path


def _lasting(path: str) -> str:
    return without_secrets(path) if path == STDIN or is_url(path) else os.path.abspath(path)


@dataclass
class Changes:
    """Built by ``compare``. ``moves`` and ``edits`` then correct it by what the files hold."""

    before: list[Known]
    found: list[tuple[InputFile, Known]]  # the input now
    prune: bool
    numbers: dict[int, int] = field(default_factory=dict)  # by place in ``found``: the earlier file that it is
    held: dict[int, str] = field(default_factory=dict)  # files that keep their earlier results, and their damage
    emptied: set[int] = field(default_factory=set)  # they count as gone
    absorbed: set[int] = field(default_factory=set)  # gone, but other files have all their documents

    def settle(self) -> None:
        """Work out from the fields above: ``now``, by number; ``files``, those in the input; and ``gone``."""
        self.now, self.files = list(self.before), dict[int, InputFile]()
        for index, (file, known) in enumerate(self.found):
            number = self.numbers.get(index, len(self.now))
            if number in self.emptied:
                continue
            if number == len(self.now):
                self.now.append(known)
            elif number in self.held:
                file = file._replace(fingerprint=None, problem=self.held[number])
            elif known.fingerprint:
                self.now[number] = known
            self.files[number] = file
        unlisted = (known.path for _, known in self.found if not known.fingerprint)  # as a damaged archive is
        inside = tuple(f"{path}{slash}" for path in unlisted for slash in {"/", os.sep})
        missing = [
            number
            for number, known in enumerate(self.before)
            if known.path and number not in self.files and not known.path.startswith(inside)
        ]
        self.gone = [n for n in missing if self.before[n].fingerprint and n not in self.absorbed]
        for number in missing if self.prune else set(missing) - set(self.gone):
            self.now[number] = Known(None)

    @property
    def is_related(self) -> bool:
        """False where the input is likely another corpus, which may well share a file or two with this one."""
        is_in_place = any(self.found[new][1].folder == self.before[old].folder for new, old in self.numbers.items())
        is_unlisted = len(self.gone) + len(self.numbers) < sum(bool(known.fingerprint) for known in self.before)
        return not self.gone or is_in_place or is_unlisted or len(self.numbers) == len(self.found)

    def altered(self) -> set[int]:
        """The files whose results may be out of date."""
        pairs = enumerate(zip(self.before, self.now, strict=False))
        return {number for number, (old, new) in pairs if old.fingerprint and old.version != new.version}

    def paths(self) -> tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]:
        """Those of the files that are new, changed and gone. In a first run none is new."""
        new = [number for number in self.files if 0 < len(self.before) <= number]
        changed = [
            n
            for n in sorted(self.altered() & self.files.keys())
            if self.before[n].fingerprint != self.now[n].fingerprint
        ]
        here, edited = (tuple(shown(self.files[number].path) for number in each) for each in (new, changed))
        return here, edited, tuple(self.before[number].path or "" for number in self.gone)

    def unread(self) -> set[int]:
        """The files whose results stay, though they could not be made again."""
        readable = {number for number, file in self.files.items() if file.fingerprint}
        return {number for number, known in enumerate(self.now) if known.fingerprint and number not in readable}

    def has_vanished(self, number: int) -> bool:
        """Whether an earlier file is surely no longer where it was, rather than just not named this time."""
        path = self.before[number].path or STDIN
        if path == STDIN or is_url(path) or os.path.lexists(path) or path.startswith("/dev/"):
            return False
        archive = next(filter(Path.is_file, Path(path).parents), None)
        return archive is None or any((known.path or "").startswith(f"{archive}{os.sep}") for _, known in self.found)


def compare(before: list[Known], files: Sequence[InputFile], prune: bool) -> Changes:
    ids = distinct_ids([file.path for file in files])
    found = [
        Known(_lasting(file.path), file.fingerprint, ids.get(file.path), query_digest(as_given(file.path)))
        for file in files
    ]
    queries = {(known.path, known.fingerprint): known.query for known in found}
    before = [known._replace(query=queries.get(known[:2])) if known.query == _UNRECORDED else known for known in before]
    changes = Changes(before, list(zip(files, found, strict=True)), prune)
    _pair(changes)
    changes.settle()
    return changes


def _pair(changes: Changes) -> None:
    """Find the earlier number of each file that has one, by the surest sign first."""
    numbers = changes.numbers

    def pair_by(sign: Callable[[Known], Hashable], by_path: bool = False, vanished: bool = False) -> None:
        waiting: dict[Hashable, deque[int]] = {}
        taken = set(numbers.values())
        for number, known in enumerate(changes.before if len(numbers) < len(changes.found) else ()):
            if known.path and number not in taken and (not vanished or changes.has_vanished(number)):
                waiting.setdefault(sign(known), deque()).append(number)
        for index, (file, known) in enumerate(changes.found if waiting else ()):
            # A pipe's path says nothing of what came through it.
            may_pair = file.location == file.path if by_path else known.fingerprint is not None
            if may_pair and index not in numbers and (queue := waiting.get(sign(known))):
                numbers[index] = queue.popleft()

    pair_by(lambda known: (known.path, known.query, known.fingerprint))
    pair_by(lambda known: (known.path, known.query), by_path=True)
    pair_by(lambda known: (known.id or known.name, known.content))
    pair_by(lambda known: (known.name, known.content))
    pair_by(lambda known: known.content)
    pair_by(lambda known: (known.folder, file_name(known.name)), by_path=True, vanished=True)  # as after gzip
