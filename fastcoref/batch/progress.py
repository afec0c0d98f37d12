"""The counts of a run: a line while it lasts, and a summary at its end."""

import shutil
import sys
import time
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from fastcoref.output.safe import one_line

_FAILURES_SHOWN = 10
_TERMINAL_PAUSE = 0.25
_FIRST_LOG_PAUSE, _LAST_LOG_PAUSE = 1.0, 60.0  # a log gets ever fewer lines


@dataclass(frozen=True)
class Summary:
    """How a batch run ended. ``str`` puts it in words."""

    documents: int  # in the folder now, ``resumed`` included
    resumed: int  # done by earlier runs
    failed: int
    noted: int  # resolved with a note, such as a solver's time limit
    tokens: int  # of this run
    seconds: float
    failures_path: Path  # a JSON line for each failure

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
        return text


class Progress:
    """Counts always, and writes to stderr if ``visible``: one line in place on a terminal, else lines for a log."""

    def __init__(self, visible: bool) -> None:
        self.documents = self.resumed = self.failed = self.noted = self.tokens = 0
        self.input_bytes = self.skipped_bytes = self.handled_bytes = 0
        self._visible = visible
        self._in_place = visible and sys.stderr.isatty()
        self._started = self._working_since = self._shown_at = time.perf_counter()
        self._pause = _TERMINAL_PAUSE if self._in_place else _FIRST_LOG_PAUSE
        self._width = 0

    def show_survey(self, done: int, files: int) -> None:
        self._working_since = time.perf_counter()
        self._show(f"checking the input: {done:,} of {files:,} files")

    def show_work(self, workers: int) -> None:
        seconds = time.perf_counter() - self._working_since
        left = max(self.input_bytes - self.skipped_bytes - self.handled_bytes, 0)
        parts = [f"{1 - left / (self.input_bytes or 1):.0%}", _documents(self.resumed + self.documents)]
        if self.failed:
            parts.append(f"{self.failed:,} failed")
        if not workers:
            parts.append("waiting for a Dask worker")
        elif self.handled_bytes:
            parts.append(f"{self.tokens / seconds:,.0f} tokens/s")
            parts.append(f"{timedelta(seconds=round(seconds * left / self.handled_bytes))} left")
        self._show(", ".join(parts))

    def count_failure(self, message: str) -> None:
        self.failed += 1
        if self._visible and self.failed <= _FAILURES_SHOWN:
            self.erase()
            print(f"fastcoref: failed: {one_line(message)}", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self._width:
            print(f"\r{' ' * self._width}\r", end="", file=sys.stderr, flush=True)
            self._width = 0

    def summary(self, failures_path: Path) -> Summary:
        seconds = time.perf_counter() - self._started
        documents = self.resumed + self.documents
        return Summary(documents, self.resumed, self.failed, self.noted, self.tokens, seconds, failures_path)

    def _show(self, line: str) -> None:
        now = time.perf_counter()
        if not self._visible or now - self._shown_at < self._pause:
            return
        self._shown_at = now
        if self._in_place:
            line = line[: shutil.get_terminal_size().columns - 1].ljust(self._width)
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
            self._width = len(line)
        else:
            print(f"fastcoref: {line}", file=sys.stderr, flush=True)
            self._pause = min(2 * self._pause, _LAST_LOG_PAUSE)


def _documents(count: int) -> str:
    return f"{count:,} document{'s' * (count != 1)}"
