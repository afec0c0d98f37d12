"""What reading the layout costs on plain prose, as a share of the CPU time from raw text to clusters.

python -m bench.speed.layout
"""

import time
from collections.abc import Callable

import fastcoref
from bench.common import data_folder
from fastcoref.text.layout import read_layout

_ROUNDS = 15
_NOVEL_CHARACTERS = 300_000


def _seconds(work: Callable[[fastcoref.Document], object], documents: list[fastcoref.Document]) -> float:
    start = time.process_time()
    for document in documents:
        work(document)
    return time.process_time() - start


def main() -> None:
    data, resolver = data_folder(), fastcoref.load()
    novel = (data / "novels" / "1342_pride_and_prejudice.txt").read_text(encoding="utf-8")
    corpora = {
        "GUM dev": [document.text for document in fastcoref.read(data / "gum" / "dev")],
        "news": [document.text for document in fastcoref.read(data / "tne" / "dev.jsonl.gz")][:150],
        "a hard-wrapped novel": [novel[:_NOVEL_CHARACTERS]],
    }
    for name, texts in corpora.items():
        documents = [fastcoref.Document(name, text=text) for text in texts]
        rounds = [
            (_seconds(read_layout, documents), _seconds(lambda each: resolver.resolve(each).clusters, documents))
            for _ in range(_ROUNDS)
        ]
        layout, whole = map(min, zip(*rounds, strict=True))
        print(f"{name}: {layout / whole:.1%}")


if __name__ == "__main__":
    main()
