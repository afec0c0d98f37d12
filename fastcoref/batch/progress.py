"""The counts of a run: a line while it lasts, and a summary at its end."""

import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fastcoref.batch.parts import Part
from fastcoref.output.safe import one_line
from fastcoref.stored import Stored

_FAILURES_SHOWN = 10
_TERMINAL_PAUSE = 0.25
_FIRST_LOG_PAUSE, _LAST_LOG_PAUSE = 1.0, 60.0  # a log gets ever fewer lines


@dataclass(frozen=True)
class Summary(Stored):
    """How a batch run ended. ``str`` puts it in words."""

    documents: int  # in the folder now, ``resumed`` included
    resumed: int  # done by earlier runs
    failed: int
    noted: int  # resolved with a note, such as a solver's time limit
    tokens: int  # of this run
    seconds: float
    failures_path: Path  # a JSON line for each failure
    # The input's files, against the run before:
    new: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    gone: tuple[str, ...] = ()

    def __str__(self) -> str:
        records = self.failures_path.parent
        earlier = f" ({self.resumed:,} from earlier runs)" if self.resumed else ""
        text = (
            f"{_documents(self.documents)} in {records.parent}{earlier}; {self.tokens:,} tokens in "
            f"{self.seconds:,.1f} s, {self.tokens / self.seconds:,.0f} tokens/s; {self.failed:,} failed"
        )
        if self.failed:
            text += f" (see {self.failures_path}; the same command tries them again)"
        if self.noted:
            text += f"; {self.noted:,} with notes (see {records / 'shards'})"
        changes = [f"{len(paths):,} {what}" for what in ("new", "changed", "gone") if (paths := getattr(self, what))]
        return text + (f"; files: {', '.join(changes)}" if changes else "")


class Progress:
    """Counts always, and writes to stderr if ``visible``: a bar on a terminal, else lines for a log."""

    def __init__(self, visible: bool) -> None:
        self.documents = self.resumed = self.failed = self.noted = self.tokens = 0
        self.input_bytes = self.skipped_bytes = self.handled_bytes = 0
        self._visible = visible
        self._on_terminal = visible and sys.stderr.isatty()
        self._started = self._working_since = time.perf_counter()
        self._bar: Any = None

    def start_survey(self, files: int) -> None:
        self._start_bar(files, "checking the input: {n:,} of {total:,} files")

    def show_survey(self, done: int) -> None:
        self._advance(done)

    def start_work(self) -> None:
        self._working_since = time.perf_counter()
        self._start_bar(self.input_bytes, None)

    def show_work(self, workers: int) -> None:
        if self._bar is None:
            return
        parts = ["{percentage:3.0f}%|{bar:10}| " if self._on_terminal else "{percentage:.0f}%, "]
        parts.append(_documents(self.resumed + self.documents))
        if self.failed:
            parts.append(f", {self.failed:,} failed")
        if not workers:
            parts.append(", waiting for a Dask worker")
        elif self.handled_bytes:
            speed = self.tokens / (time.perf_counter() - self._working_since)
            parts.append(f", {speed:,.0f} tokens/s, {{remaining}} left")
        self._bar.bar_format = "".join(parts)
        self._bar.initial = self.skipped_bytes  # what earlier runs did says nothing of this one's speed
        self._advance(self.skipped_bytes + self.handled_bytes)

    def count(self, share: int, parts: Iterable[Part], is_earlier: bool) -> None:
        if is_earlier:
            self.skipped_bytes += share
        else:
            self.handled_bytes += share
        for part in parts:
            self.resumed += len(part.sizes) * is_earlier
            self.documents += len(part.sizes) * (not is_earlier)
            self.tokens += part.tokens
            self.noted += len(part.notes)

    def count_failure(self, message: str) -> None:
        self.failed += 1
        if self._bar is not None and self.failed <= _FAILURES_SHOWN:
            self._bar.clear()
            print(f"fastcoref: failed: {one_line(message)}", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def summary(self, failures_path: Path) -> Summary:
        seconds = time.perf_counter() - self._started
        documents = self.resumed + self.documents
        return Summary(documents, self.resumed, self.failed, self.noted, self.tokens, seconds, failures_path)

    def _start_bar(self, total: int, layout: str | None) -> None:
        if not self._visible:
            return
        from tqdm import tqdm  # every worker imports this module, and none draws

        self.close()
        pause = _TERMINAL_PAUSE if self._on_terminal else _FIRST_LOG_PAUSE
        self._bar = tqdm(
            total=total,
            bar_format=layout,
            file=sys.stderr if self._on_terminal else _Log(),
            position=None if self._on_terminal else 0,  # a log has no cursor to move below a caller's own bar
            dynamic_ncols=self._on_terminal,
            delay=pause,
            mininterval=pause,
            miniters=0,
            smoothing=0,
            leave=False,
        )

    def _advance(self, done: int) -> None:
        bar = self._bar
        if bar is not None and bar.update(min(done, bar.total) - bar.n) and not self._on_terminal:
            bar.mininterval = min(2 * bar.mininterval, _LAST_LOG_PAUSE)


class _Log:
    """Gives each drawing a line of its own, where tqdm would write it over the last."""

    def write(self, drawing: str) -> None:
        if line := drawing.strip():
            print(f"fastcoref: {line}", file=sys.stderr, flush=True)


def _documents(count: int) -> str:
    return f"{count:,} document{'s' * (count != 1)}"
