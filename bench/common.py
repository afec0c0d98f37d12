"""What all benchmarks share: where data and reports are, timing, and tables."""

import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

OUT = Path(__file__).parent / "out"


def data_folder() -> Path:
    folder = os.environ.get("FASTCOREF_DATA")
    if not folder:
        raise SystemExit("Set FASTCOREF_DATA to the folder of corpora (docs/benchmarks.md gives its layout).")
    return Path(folder)


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """Seconds of the quickest of some runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def median_time(work: Callable[[], object], repeats: int) -> float:
    return statistics.median(best_time(work, 1) for _ in range(repeats))


def time_ratio(
    first: Callable[[], object],
    second: Callable[[], object],
    rounds: int,
    clock: Callable[[], float] = time.perf_counter,
) -> float:
    """How many times as long ``first`` takes: the median over runs in turns, which a slow spell hits alike."""
    ratios = []
    for _ in range(rounds):
        start = clock()
        first()
        middle = clock()
        second()
        ratios.append((middle - start) / (clock() - middle))
    return statistics.median(ratios)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines) + "\n"


def report(name: str, markdown: str, figures: Any) -> None:
    """Print a report, and keep it with its raw figures under bench/out."""
    OUT.mkdir(exist_ok=True)
    (OUT / f"{name}.md").write_text(markdown, encoding="utf-8")
    (OUT / f"{name}.json").write_text(json.dumps(figures, indent=1), encoding="utf-8")
    print(markdown)


def peak_megabytes() -> float:
    """The most memory that this process has held. Linux only: elsewhere NaN.

    ``getrusage`` will not do, since a child starts with its parent's peak.
    """
    status = Path("/proc/self/status")
    found = re.search(r"VmHWM:\s*(\d+) kB", status.read_text()) if status.exists() else None
    return int(found[1]) / 1024 if found else float("nan")


def in_new_process(module: str, *arguments: object) -> Any:
    """Runs a module on one thread, and returns the JSON on its last line of output."""
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    command = [sys.executable, "-m", module, *map(str, arguments)]
    finished = subprocess.run(command, env=os.environ | one_thread, stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(finished.stdout.splitlines()[-1])
