"""Model-labelled text for pretraining: spaCy's tags, trees, names and noun phrases on unlabelled prose.

Its labels follow another scheme than GUM's. That does no harm, since only the encoder is kept from pretraining.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from fastcoref.clustering import NONE, Clustering, Mentions, int_array, mention_order
from fastcoref.document import Document

_PASSAGE_CHARACTERS = 4000


def passages(paragraphs: Iterable[str]) -> Iterator[str]:
    """Paragraphs, unwrapped and joined to about a page each."""
    page = ""
    for paragraph in paragraphs:
        page += " ".join(paragraph.replace("_", "").split()) + " "
        if len(page) > _PASSAGE_CHARACTERS:
            yield " ".join(page.split())
            page = ""


def novel_passages(folder: Path, per_novel: int) -> Iterator[str]:
    """Pages spread evenly over each novel."""
    for path in sorted(folder.glob("*.txt")):
        pages = list(passages(path.read_text(encoding="utf-8").split("\n\n")))
        yield from pages[:: max(1, len(pages) // per_novel)][:per_novel]


def label(pipeline: Any, texts: Iterable[str]) -> Iterator[Document]:
    for number, parsed in enumerate(pipeline.pipe(texts, batch_size=8)):
        nominals = [t for t in parsed if t.pos_ in ("NOUN", "PROPN", "PRON") and t.dep_ != "compound"]
        starts = int_array([token.left_edge.i for token in nominals])
        ends = int_array([token.right_edge.i + 1 for token in nominals])
        order = mention_order(starts, ends)
        mentions = Mentions(starts, ends, int_array([token.i for token in nominals])).take(order)
        types = [nominals[i].ent_type_ or "none" for i in order]
        yield Document(
            f"silver-{number}",
            [token.text for token in parsed],
            int_array([sentence.start for sentence in parsed.sents] + [len(parsed)]),
            upos=[token.pos_ for token in parsed],
            xpos=[token.tag_ for token in parsed],
            deprels=[token.dep_ for token in parsed],
            parents=int_array([NONE if token.head == token else token.head.i for token in parsed]),
            gold=Clustering(mentions, np.arange(len(mentions), dtype=np.int32), types=types),
        )
