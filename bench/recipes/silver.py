"""Model-labelled text for pretraining: spaCy's tags, trees, names and noun phrases on unlabelled prose.

Its labels follow another scheme than GUM's. That does no harm, since only the encoder is kept from pretraining.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fastcoref.core.clustering import NONE, Clustering, Mentions, int_array, mention_order
from fastcoref.core.document import Document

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


def wordnet_passages(folder: Path) -> Iterator[str]:
    """WordNet's example sentences: short, plain and modern, as the novels are not."""
    glosses = "".join((folder / f"data.{kind}").read_text(encoding="utf-8") for kind in ("verb", "noun", "adj", "adv"))
    examples = [example for example in re.findall(r'; "([^"\n]+)"', glosses) if example.count(" ") >= 2]
    return passages(example[0].upper() + example[1:] + "." * example[-1].isalnum() for example in examples)


def label(pipeline: Any, texts: Iterable[str]) -> Iterator[Document]:
    for number, parsed in enumerate(pipeline.pipe(texts, batch_size=8)):
        nominals = [t for t in parsed if t.pos_ in ("NOUN", "PROPN", "PRON") and t.dep_ != "compound"]
        document = Document(
            f"silver-{number}",
            [token.text for token in parsed],
            int_array([sentence.start for sentence in parsed.sents] + [len(parsed)]),
            upos=[token.pos_ for token in parsed],
            xpos=[token.tag_ for token in parsed],
            deprels=[token.dep_ for token in parsed],
            parents=int_array([NONE if token.head == token else token.head.i for token in parsed]),
        )
        yield with_mentions(
            document, [(t.left_edge.i, t.right_edge.i + 1, t.i, t.ent_type_ or "none") for t in nominals]
        )


def with_mentions(document: Document, subtrees: list[tuple[int, int, int, str]]) -> Document:
    """From each noun's (start, end, head, type): its phrase without conjuncts and appositions, and the coordination."""
    assert document.parents is not None and document.deprels is not None
    phrases = []
    for start, end, head, kind in subtrees:
        dependents = [(t, document.deprels[t]) for t in range(head + 1, end) if document.parents[t] == head]
        cut = next((token for token, relation in dependents if relation in ("cc", "conj", "appos", "punct")), end)
        relations = {relation for _, relation in dependents}
        phrases.append((start, cut if relations & {"conj", "appos"} else end, head, kind))
        if "conj" in relations and document.deprels[head] != "conj":
            phrases.append((start, end, head, kind))
    starts, ends, heads = (int_array([phrase[column] for phrase in phrases]) for column in range(3))
    order = mention_order(starts, ends)
    mentions, types = Mentions(starts, ends, heads).take(order), [phrases[row][3] for row in order]
    return replace(document, gold=Clustering(mentions, np.arange(len(mentions), dtype=np.int32), types=types))
