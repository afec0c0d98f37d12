"""The default model's path from file to file, by stage and whole, against its peers: ``python -m bench.pipeline``."""

import cProfile
import json
import pstats
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import fastcoref
from bench.common import best_time, data_folder, in_new_process, peak_megabytes, report, table
from bench.peers import CONTENDERS
from fastcoref.output import render

NOVEL = "766_david_copperfield.txt"
# stage -> the functions whose time it is, as (file, name); those after a minus are called within them.
STAGES = {
    "read": "+bench/pipeline:read",
    "tokenise": "+text/language:tokenise +text/lexicon:read",
    "tag": "+neural/encoder:blocks",
    "detect": "+neural/tagger:find -neural/encoder:blocks",
    "features": "+neural/model:prepare -neural/tagger:find -text/lexicon:read",
    "score and decode": "+neural/model:decide",
    "build results": "+fastcoref/result:clusters",
    "write": "+fastcoref/output:render",
}


def read(path: Path) -> list[fastcoref.Document]:
    return list(fastcoref.read(path))


def file_to_file(path: Path) -> int:
    tokens = 0
    with path.with_suffix(".out").open("w", encoding="utf-8") as output:
        for result in fastcoref.load().pipe(read(path)):
            _ = result.clusters
            output.write(render(result, "jsonl"))
            tokens += len(result.document.words)
    return tokens


def measure(path: Path) -> dict[str, Any]:
    """In this process: memory once loaded, the whole when warm, each stage's share of a profile, and the peak."""
    fastcoref.resolve("Ida left.")
    loaded = peak_megabytes()
    tokens = file_to_file(path)
    peak = peak_megabytes()
    seconds = best_time(partial(file_to_file, path), 3 if tokens > 100_000 else 10)
    profile = cProfile.Profile()
    profile.runcall(file_to_file, path)
    statistics: Any = pstats.Stats(profile)
    spent = {
        f"{'/'.join(Path(file).with_suffix('').parts[-2:])}:{name}": row[3]
        for (file, _, name), row in statistics.stats.items()
        if file.endswith(".py")
    }
    shares = {
        stage: sum(spent[term[1:]] * (1 if term[0] == "+" else -1) for term in terms.split()) / statistics.total_tt
        for stage, terms in STAGES.items()
    }
    return {"tokens": tokens, "seconds": seconds, "loaded": loaded, "peak": peak, "shares": shares}


def cold_start(path: Path) -> float:
    command = [sys.executable, "-m", "fastcoref", "resolve", str(path)]
    return best_time(partial(subprocess.run, command, stdout=subprocess.DEVNULL, check=True), 3)


def thread_speedup(texts: list[str]) -> float:
    resolver = fastcoref.load()

    def run(threads: int) -> None:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(lambda text: len(resolver.resolve(text).clusters), texts))

    one, two = zip(*([best_time(partial(run, threads), 1) for threads in (1, 2)] for _ in range(5)), strict=True)
    return min(one) / min(two)


def write_inputs(folder: Path, texts: list[str]) -> dict[str, Path]:
    records = "".join(json.dumps({"id": number, "text": text}) + "\n" for number, text in enumerate(texts))
    novel = (data_folder() / "novels" / NOVEL).read_text(encoding="utf-8")
    contents = {
        "GUM test": records,
        "GUM test × 10": records * 10,
        "A tenth of David Copperfield": json.dumps({"text": novel[: len(novel) // 10]}),
        "David Copperfield": json.dumps({"text": novel}),
    }
    paths = {name: folder / f"{number}.jsonl" for number, name in enumerate(contents)}
    for name, path in paths.items():
        path.write_text(contents[name], encoding="utf-8")
    return paths


def main() -> None:
    texts = [document.text or "" for document in fastcoref.read(data_folder() / "gum" / "test")]
    with tempfile.TemporaryDirectory() as scratch:
        paths = write_inputs(Path(scratch), texts)
        runs = {
            name: in_new_process("bench.pipeline", path) | {"cold": cold_start(path)} for name, path in paths.items()
        }
    first_result = cold_start(Path(__file__).parent.parent / "examples" / "story.txt")
    threads = thread_speedup(texts * 4)
    peers = {name: in_new_process("bench.peers", name) for name in CONTENDERS}

    rows: list[list[str]] = [["Tokens", *(f"{run['tokens']:,}" for run in runs.values())]]
    for stage in STAGES:
        rows.append(
            [
                f"{stage}, µs a token",
                *(f"{1e6 * r['shares'][stage] * r['seconds'] / r['tokens']:.2f}" for r in runs.values()),
            ]
        )
    rows.append(["**whole, µs a token**", *(f"{1e6 * run['seconds'] / run['tokens']:.2f}" for run in runs.values())])
    for title, key, style in (
        ("warm, s", "seconds", ".2f"),
        ("cold command, s", "cold", ".2f"),
        ("peak memory, MB", "peak", ".0f"),
    ):
        rows.append([title, *(format(run[key], style) for run in runs.values())])
    text = table(["", *runs], rows)
    text += f"\nA first result takes {first_result:.2f} s from starting the command, and the loaded model's process "
    text += f"{runs['GUM test']['loaded']:.0f} MB. Two threads on one resolver do {threads:.2f}× the work of one.\n\n"
    text += table(
        ["Raw text of GUM test, one core", "Tokens/s", "fastcoref is"], [peer_row(name, peers) for name in peers]
    )
    report("pipeline", text, {"runs": runs, "first result": first_result, "threads": threads, "peers": peers})


def peer_row(name: str, peers: dict[str, dict[str, Any]]) -> list[str]:
    peer = peers[name]
    if "missing" in peer:
        return [name, "not run", peer["missing"]]
    accuracy = f" (CoNLL {100 * peer['CoNLL']:.1f}; fastcoref {100 * peer['ours']:.1f})" if "CoNLL" in peer else ""
    return [name + accuracy, f"{peer['tokens/s']:,.0f}", f"{peers['fastcoref']['tokens/s'] / peer['tokens/s']:.1f}×"]


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(measure(Path(sys.argv[1]))))
    else:
        main()
