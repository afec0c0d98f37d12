"""This code against an earlier release, in turns: ``python -m bench.speed.release FOLDER [MODEL]``.

FOLDER is a checkout of that release, built in place. Each side runs in a process of its own, and they take each piece
of work in turns. A side's time is the sum over the pieces of its least processor time, which a busy machine
hardly moves.
"""

import json
import os
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

ROUNDS = 7


def serve(model: str) -> None:
    """Runs under either release, so it uses nothing but the public interface."""
    import fastcoref

    resolver = fastcoref.load(model)
    for line in sys.stdin:
        work, texts = json.loads(line)
        start = time.process_time()
        for result in resolver.pipe(texts) if work != "one by one" else map(resolver.resolve, texts):
            _ = result.clusters, work == "resolved text" and result.resolved_text()
        print(time.process_time() - start, flush=True)


def main(folder: str, model: str = "default") -> None:
    import fastcoref
    from bench.common import data_folder, report, table

    texts = [document.text or "" for document in fastcoref.read(data_folder() / "gum" / "test")]
    documents = [fastcoref.resolve(text).document for text in texts]
    sentences = [
        [each.text[each.offsets[a, 0] : each.offsets[b - 1, 1]] for a, b in pairwise(each.sentence_starts)]
        for each in documents
    ]
    thirds = range(0, len(texts), 3)
    pieces = [("documents", [text]) for text in texts] + [("resolved text", [text]) for text in texts]
    pieces += [(work, sum(sentences[i : i + 3], [])) for work in ("sentences", "one by one") for i in thirds]  # noqa: RUF017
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

    rounds = [[[seconds(side, piece) for side in sides] for piece in pieces] for _ in range(ROUNDS)]
    for side in sides:
        side.communicate()
    tokens, totals = sum(len(document.words) for document in documents), {}
    for (work, _), runs in zip(pieces, zip(*rounds, strict=True), strict=True):
        total = totals.setdefault(work, [0.0, 0.0])
        for index, times in enumerate(zip(*runs, strict=True)):
            total[index] += 1e6 * min(times) / tokens
    rows = [[work, f"{old:.2f}", f"{new:.2f}", f"{old / new:.2f}×"] for work, (old, new) in totals.items()]
    report("release", table(["GUM test, µs a token", "Release", "Now", "Speed"], rows), totals)


if __name__ == "__main__":
    main(*sys.argv[1:])
