"""How ``fastcoref batch`` scales, on the novels cut into documents of about 1,000 words.

    python -m bench.speed.batch [--large 3] [--repeats 3]

Each run is a whole command, timed from its start to its exit. It needs two idle cores and the ``dask`` extra.
"""

import argparse
import hashlib
import json
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import distributed
import psutil

from bench.common import data_folder, report, table

WORDS_A_DOCUMENT = 1_000
# The least that a user could write instead. It keeps no results, so batch is charged for all of its writing.
BARE_LOOP = """
import json, sys, fastcoref
with open(sys.argv[1], encoding="utf-8") as lines:
    for result in fastcoref.load().pipe(json.loads(line)["text"] for line in lines):
        pass
"""
_SAMPLE_SECONDS = 0.2


class Run(NamedTuple):
    seconds: float
    worker_megabytes: float  # the largest resident size seen in any child
    driver_megabytes: float
    results: str  # a digest


def cut_novels() -> Iterator[tuple[str, str]]:
    """Ids and texts. A document ends with the paragraph that brings it to its size."""
    for novel in sorted((data_folder() / "novels").glob("*.txt")):
        paragraphs: list[str] = []
        words = count = 0
        for paragraph in re.split(r"\n\s*\n", novel.read_text(encoding="utf-8")):
            paragraphs.append(paragraph)
            words += len(paragraph.split())
            if words >= WORDS_A_DOCUMENT - 50:
                yield f"{novel.stem}/{count}", "\n\n".join(paragraphs)
                paragraphs, words, count = [], 0, count + 1
        if words:
            yield f"{novel.stem}/{count}", "\n\n".join(paragraphs)


def write_corpus(path: Path, documents: Sequence[tuple[str, str]], copies: int) -> Path:
    with path.open("w", encoding="utf-8") as file:
        for copy in range(copies):
            file.writelines(json.dumps({"id": f"{copy}/{name}", "text": text}) + "\n" for name, text in documents)
    return path


def measure(arguments: Sequence[object], output: Path) -> Run:
    shutil.rmtree(output, ignore_errors=True)
    start = time.perf_counter()
    process = psutil.Popen([sys.executable, *map(str, arguments)])
    worker = driver = 0
    children: list[psutil.Process] = []
    sampled = 0
    while True:
        try:
            status = process.wait(_SAMPLE_SECONDS)
            break
        except psutil.TimeoutExpired:
            sampled += 1
        with suppress(psutil.Error):
            children = process.children() if sampled <= 10 else children  # the search costs time that workers need
            driver = max(driver, process.memory_info().rss)
            worker = max([worker, *(child.memory_info().rss for child in children)])
    seconds = time.perf_counter() - start
    if status:
        raise SystemExit(f"{arguments} ended with status {status}")
    digest = hashlib.sha256()
    for shard in sorted(output.glob("*.jsonl")):
        digest.update(shard.read_bytes())
    return Run(seconds, worker / 1e6, driver / 1e6, digest.hexdigest())


@contextmanager
def dask_cluster(folder: Path) -> Iterator[str]:
    """A scheduler and two workers, started as users start them, that listen on loopback only."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
    local = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    scheduler = ["scheduler", "--host", address, *local]
    worker = ["worker", address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", *local]
    commands = [scheduler, *[[*worker, "--local-directory", str(folder)]] * 2]
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *each], stderr=subprocess.DEVNULL) for each in commands
    ]
    try:
        with distributed.Client(address, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield address
    finally:
        for process in processes:
            process.kill()
            process.wait()


def two_workers(corpus: Path) -> Run:
    output = corpus.with_name("out")
    return measure(["-m", "fastcoref", "batch", corpus, "-o", output, "--workers", 2], output)


def compare(corpus: Path, repeats: int) -> dict[str, Run]:
    """The quickest of some runs for each way, taken in turns so that a slow spell hits all alike."""
    output = corpus.with_name("out")
    batch = ["-m", "fastcoref", "batch", corpus, "-o", output]
    runs: dict[str, list[Run]] = {"bare loop": [], "1 worker": [], "2 workers": [], "Dask, 2 workers": []}
    for _ in range(repeats):
        runs["bare loop"].append(measure(["-c", BARE_LOOP, corpus], output))
        runs["1 worker"].append(measure([*batch, "--workers", 1], output))
        runs["2 workers"].append(two_workers(corpus))
        with dask_cluster(corpus.parent) as address:
            runs["Dask, 2 workers"].append(measure([*batch, "--scheduler", address], output))
    if len({run.results for way, some in runs.items() if way != "bare loop" for run in some}) != 1:
        raise SystemExit("the runs gave different results")
    return {way: min(some) for way, some in runs.items()}


def describe(runs: dict[str, Run], large: Run, words: int, copies: int) -> str:
    def speed_up(way: str, over: str) -> str:
        return f"{runs[over].seconds / runs[way].seconds:.2f}×"

    def memory(field: str) -> str:
        return f"{getattr(runs['2 workers'], field):.0f} MB; on {copies} copies, {getattr(large, field):.0f} MB"

    rows = [
        *([way, f"{run.seconds:.1f} s"] for way, run in runs.items()),
        ["Two workers over one", speed_up("2 workers", "1 worker")],
        ["One worker over the bare loop", speed_up("1 worker", "bare loop")],
        ["Dask over the local pool", speed_up("Dask, 2 workers", "2 workers")],
        ["A worker's peak memory", memory("worker_megabytes")],
        ["The driver's peak memory", memory("driver_megabytes")],
    ]
    core_hours = 2 * large.seconds / (words * copies) * 1e9 / 3600
    estimate = f"\nAt the rate of the large run on two workers, a billion words take {core_hours:.1f} core-hours.\n"
    return table([f"{words:,} words", ""], rows) + estimate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--large", type=int, default=3, help="copies of the corpus in the large run (default: 3)")
    parser.add_argument("--repeats", type=int, default=3, help="of the small run; the quickest counts (default: 3)")
    parser.add_argument("--documents", type=int, help="use only so many, to try the benchmark out")
    options = parser.parse_args()
    documents = list(cut_novels())[: options.documents]
    count = sum(len(text.split()) for _, text in documents)
    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(scratch, "novels.jsonl")
        runs = compare(write_corpus(corpus, documents, 1), options.repeats)
        large = two_workers(write_corpus(corpus, documents, options.large))
    figures = {way: run._asdict() for way, run in (runs | {"large": large}).items()}
    report(
        "batch", describe(runs, large, count, options.large), {"words": count, "documents": len(documents), **figures}
    )


if __name__ == "__main__":
    main()
