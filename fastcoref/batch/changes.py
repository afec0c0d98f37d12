"""Which file of the input is which file of the earlier runs. Each keeps its number for as long as the folder lives."""

import os
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from fastcoref.batch.survey import InputFile
from fastcoref.io.inputs import is_url
from fastcoref.io.places import STDIN, distinct_ids, shown, split_path, without_secrets


class Known(NamedTuple):
    """A file as the run's records have it."""

    path: str | None  # None once its results are deleted
    fingerprint: str | None = None  # None if it has never been read
    id: str | None = None  # where another file has its name

    @property
    def name(self) -> str:
        return split_path(self.path or "")[1]

    @property
    def version(self) -> str:
        """All that its results depend on. Documents may be named after their file."""
        return f"{self.fingerprint} {self.name} {self.id}"


def known_inputs(manifest: dict[str, Any]) -> list[Known]:
    if manifest["version"] > 1:
        return [Known(**entry) for entry in manifest["inputs"]]
    # Version 1 has the paths as they were typed, secrets and all, and leaves the ids to be derived from them.
    ids = distinct_ids([entry["path"] for entry in manifest["inputs"]])
    return [
        Known(_lasting(entry["path"]), entry["fingerprint"], ids.get(entry["path"])) for entry in manifest["inputs"]
    ]


def _lasting(path: str) -> str:
    return without_secrets(path) if path == STDIN or is_url(path) else os.path.abspath(path)


@dataclass(frozen=True)
class Changes:
    before: list[Known]
    now: list[Known]  # by number, so that new files come last
    files: dict[int, InputFile]  # those that are in the input now
    gone: list[int]  # with ``prune``, their results go too
    is_related: bool  # whether any file is one of the earlier ones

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


def compare(before: list[Known], files: Sequence[InputFile], prune: bool) -> Changes:
    ids = distinct_ids([file.path for file in files])
    found = [Known(_lasting(file.path), file.fingerprint, ids.get(file.path)) for file in files]
    numbers = _numbers(before, found, [file.location != file.path for file in files])
    now, by_number = list(before), {}
    for index, (file, known) in enumerate(zip(files, found, strict=True)):
        number = numbers.get(index, len(now))
        if number == len(now):
            now.append(known)
        elif known.fingerprint:
            now[number] = known
        by_number[number] = file
    damaged = tuple(f"{known.path}{slash}" for known in found if not known.fingerprint for slash in {"/", os.sep})
    gone = [
        number
        for number, known in enumerate(before)
        if known.path and number not in by_number and not known.path.startswith(damaged)  # as an archive may be
    ]
    for number in gone:
        if prune or not before[number].fingerprint:
            now[number] = Known(None)
    is_related = bool(numbers) or len(gone) < sum(known.path is not None for known in before) or not gone
    return Changes(before, now, by_number, [number for number in gone if before[number].fingerprint], is_related)


def _numbers(before: list[Known], found: list[Known], is_pipe: list[bool]) -> dict[int, int]:
    """The earlier number of each file that has one, by the surest sign first."""
    numbers: dict[int, int] = {}

    def pair_by(sign: Callable[[Known], Hashable], by_path: bool = False, moved: tuple[str, str] = ("", "")) -> None:
        waiting: dict[Hashable, deque[int]] = {}
        taken = set(numbers.values())
        for number, known in enumerate(before):
            if known.path and number not in taken and known.path.startswith(moved[0]):
                here = known._replace(path=moved[1] + known.path.removeprefix(moved[0]))
                waiting.setdefault(sign(here), deque()).append(number)
        for index, known in enumerate(found if waiting else ()):
            # A pipe's path says nothing of what came through it.
            may_pair = not is_pipe[index] if by_path else known.fingerprint is not None
            if may_pair and index not in numbers and (queue := waiting.get(sign(known))):
                numbers[index] = queue.popleft()

    pair_by(lambda known: (known.path, known.fingerprint))
    pair_by(lambda known: known.path, by_path=True)
    unmoved = set(numbers)
    pair_by(lambda known: (known.id or known.name, known.fingerprint))
    pair_by(lambda known: (known.name, known.fingerprint))
    if not unmoved and numbers:  # the corpus has moved as a whole, and its edited files with it
        index, number = next(iter(numbers.items()))
        pair_by(lambda known: known.path, by_path=True, moved=_move(before[number].path or "", found[index].path or ""))
    pair_by(lambda known: known.fingerprint)
    return numbers


def _move(old: str, new: str) -> tuple[str, str]:
    """The two paths without the end that they share."""
    shared = len(os.path.commonprefix([old[::-1], new[::-1]]))  # noqa: RUF071 (these are no paths)
    return old[: len(old) - shared], new[: len(new) - shared]
