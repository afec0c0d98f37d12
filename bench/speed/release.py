"""This code against an earlier release, in turns: ``python -m bench.speed.release FOLDER [MODEL]``.

FOLDER is a checkout of that release, built in place. Each side runs in a process of its own, and they take each piece
of work in turns. A side's time is the sum over the pieces of its least processor time, which a busy machine
hardly moves.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

ROUNDS, BATCH_ROUNDS = 7, 2
COPIES = 10  # of the sentences in a batch run, so that its start counts for little


def serve(model: str) -> None:
    """Runs under either release, so it uses nothing but the public interface."""
    import fastcoref

    resolver = fastcoref.load(model)
    for line in sys.stdin:
        work, texts = json.loads(line)
        if work.endswith("batch"):
            with tempfile.TemporaryDirectory() as scratch:
                corpus = Path(scratch, "corpus.jsonl")
                corpus.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts), encoding="utf-8")
                start = sum(os.times()[:4])  # with the worker's time
                fastcoref.run_batch(corpus, Path(scratch, "out"), resolver, workers=1)
                print(sum(os.times()[:4]) - start, flush=True)
            continue
        start = time.process_time()
        for result in resolver.pipe(texts) if not work.endswith("one by one") else map(resolver.resolve, texts):
            _ = result.clusters, work.endswith("resolved text") and result.resolved_text()
        print(time.process_time() - start, flush=True)


def main(folder: str, model: str = "default") -> None:
    import fastcoref
    from bench.common import data_folder, report, table
    from bench.speed.driver import sentences as sentences_of_novels
    from bench.speed.pipeline import sentences_of

    texts = [document.text or "" for document in fastcoref.read(data_folder() / "gum" / "test")]
    sentences = [sentence for text in texts for sentence in sentences_of(text)]
    from_novels = random.Random(0).sample(list(sentences_of_novels()), len(sentences))

    def in_pieces(each: list[str]) -> list[list[str]]:
        return [each[start : start + 128] for start in range(0, len(each), 128)]

    works = {
        "Documents": [[text] for text in texts],
        "Documents, with resolved text": [[text] for text in texts],
        "Sentences, through pipe": in_pieces(sentences),
        "Sentences, one by one": in_pieces(sentences),
        "Sentences of novels, through pipe": in_pieces(from_novels),
        "Sentences, through batch": [sentences * COPIES],
    }
    sides = [
        subprocess.Popen(
            [sys.executable, "-c", f"import runpy; runpy.run_path({__file__!r})['serve']({name!r})"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=root,
            env=os.environ | {"PYTHONPATH": str(root)},
        )
        for root, name in ((Path(folder).resolve(), "default"), (Path(fastcoref.__file__).parents[1], model))
    ]

    def seconds(side: subprocess.Popen[str], piece: tuple[str, list[str]]) -> float:
        print(json.dumps(piece), file=side.stdin, flush=True)
        return float(side.stdout.readline())

    totals = {}
    for work, pieces in works.items():
        rounds = BATCH_ROUNDS if work.endswith("batch") else ROUNDS
        times = [[[seconds(side, (work, piece)) for side in sides] for piece in pieces] for _ in range(rounds)]
        totals[work] = np.min(times, axis=0).sum(axis=0).tolist()
    for side in sides:
        side.communicate()
    rows = [[work, f"{old:.2f}", f"{new:.2f}", f"{old / new:.2f}×"] for work, (old, new) in totals.items()]
    report("release", table(["Work", "Release, s", "Now, s", "Speed"], rows), totals)


if __name__ == "__main__":
    main(*sys.argv[1:])
