"""Times reading CoNLL-U against udapi, and the scorer: ``python -m bench.speed.reading``."""

import logging
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import udapi

from bench.common import best_time, data_folder, report, table
from fastcoref import io
from fastcoref.core.clustering import Clustering, Mentions, int_array, number_by_appearance
from fastcoref.core.document import Document
from fastcoref.scoring import pairing
from fastcoref.scoring.metrics import MATCHES, score_clusterings

NOVEL_TOKENS = 450_000  # David Copperfield
NOVEL_CAST = 300


def read_with_udapi(path: Path) -> int:
    return sum(len(entity.mentions) for entity in udapi.Document(str(path)).coref_entities)


def read_with_fastcoref(path: Path) -> int:
    return sum(len(document.gold.labels) for document in io.read(path) if document.gold)


def disturbed(key: Clustering, random: np.random.Generator) -> Clustering:
    """A response as a system might give: a tenth of the mentions missed, a fifth cut to the head, a third misplaced."""
    count = len(key.labels)
    mentions = key.mentions
    starts = np.where(random.random(count) < 0.2, mentions.heads, mentions.starts)
    labels = np.where(random.random(count) < 1 / 3, random.permutation(key.labels), key.labels)
    response = Clustering(Mentions(int_array(starts), mentions.ends, mentions.heads), number_by_appearance(labels))
    return response.take(np.flatnonzero(random.random(count) > 0.1))


def novel(random: np.random.Generator) -> tuple[Document, Clustering]:
    """No whole novel is annotated, so this stands in: a mention every four tokens, half of them of a small cast."""
    starts = np.arange(0, NOVEL_TOKENS, 4)
    count = len(starts)
    cast = random.zipf(1.3, count) % NOVEL_CAST
    passing = NOVEL_CAST + np.arange(count) // 4 + random.integers(0, 10, count)
    labels = number_by_appearance(np.where(random.random(count) < 0.5, cast, passing))
    mentions = Mentions(int_array(starts), int_array(starts + 2), int_array(starts + 1))
    return Document.from_tokens([["word"] * NOVEL_TOKENS]), Clustering(mentions, labels)


def main() -> None:
    logging.disable(logging.WARNING)  # udapi remarks on GUM's entity types
    folder = data_folder() / "gum" / "test"
    documents = list(io.read(folder))
    tokens = sum(len(document.words) for document in documents)
    with tempfile.TemporaryDirectory() as scratch:
        joined = Path(scratch, "test.conllu")  # udapi is quicker on one file than on many
        joined.write_bytes(b"".join(path.read_bytes() for path in sorted(folder.glob("*.conllu"))))
        if read_with_udapi(joined) != read_with_fastcoref(joined):
            raise SystemExit("The two readers find different numbers of mentions.")
        reading = {
            "fastcoref": best_time(partial(read_with_fastcoref, joined), 5),
            "udapi": best_time(partial(read_with_udapi, joined), 5),
        }

    random = np.random.default_rng(0)
    keys: dict[str, list[tuple[Document, Clustering | None]]] = {
        "GUM test": [(document, document.gold) for document in documents],
        "a synthetic novel": [novel(random)],
    }
    scoring_rows = []
    for name, pairs in keys.items():
        triples = [(document, key, disturbed(key, random)) for document, key in pairs if key]
        mentions = sum(len(key.labels) for _, key, _ in triples)
        scoring_rows += [(name, mentions, m, best_time(partial(score_clusterings, triples, m))) for m in MATCHES]
    whole = best_time(partial(pairing.score, documents, documents))

    report(
        "reading",
        table(
            ["Reading GUM test with entities", "Seconds", "Tokens/s", "Against udapi"],
            [(name, f"{t:.3f}", f"{tokens / t:,.0f}", f"{reading['udapi'] / t:.1f}×") for name, t in reading.items()],
        )
        + "\n"
        + table(
            ["Scoring on all metrics", "Key mentions", "Match", "Seconds"],
            [(name, f"{mentions:,}", match, f"{seconds:.3f}") for name, mentions, match, seconds in scoring_rows],
        )
        + f"\nWith pairing the documents and checking their tokens, GUM test against itself takes {whole:.3f} s.\n",
        {"tokens": tokens, "reading": reading, "scoring": scoring_rows, "score": whole},
    )


if __name__ == "__main__":
    main()
