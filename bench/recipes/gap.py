"""GAP (Webster et al. 2018): Wikipedia snippets, each with one hard pronoun and two names that it may refer to."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fastcoref.core.clustering import NONE, Clustering, Mentions, int_array, mention_order, number_by_appearance
from fastcoref.core.document import Document
from fastcoref.text.language import Language

Span = tuple[int, int]  # characters, end exclusive


@dataclass(frozen=True)
class Snippet:
    text: str
    pronoun: Span
    names: tuple[Span, Span]
    answers: tuple[bool, bool]

    @property
    def is_feminine(self) -> bool:
        return self.text[slice(*self.pronoun)].lower() in ("she", "her", "hers")


def read_snippets(path: Path) -> list[Snippet]:
    def span(row: dict[str, str], column: str) -> Span:
        start = int(row[f"{column}-offset"])
        return start, start + len(row[column])

    with path.open(encoding="utf-8", newline="") as lines:
        return [
            Snippet(
                row["Text"],
                span(row, "Pronoun"),
                (span(row, "A"), span(row, "B")),
                (row["A-coref"] == "TRUE", row["B-coref"] == "TRUE"),
            )
            for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        ]


def as_documents(snippets: Sequence[Snippet], language: Language, together: int = 10) -> Iterator[Document]:
    """Partly annotated documents, of several snippets each so that they are as long as other examples."""
    answered = [snippet for snippet in snippets if any(snippet.answers)]
    for first in range(0, len(answered), together):
        text, marked = "", []
        for number, snippet in enumerate(answered[first : first + together]):
            marked += [(len(text) + start, len(text) + end, 2 * number + who) for start, end, who in _marked(snippet)]
            text += snippet.text + "\n\n"
        document = language.tokenise(Document(f"gap-{first}", text=text))
        assert document.offsets is not None
        begins, stops, entities = np.array(marked).T
        starts = int_array(np.searchsorted(document.offsets[:, 1], begins, side="right"))
        ends = int_array(np.searchsorted(document.offsets[:, 0], stops))
        order = mention_order(starts, ends)
        mentions = Mentions(starts, ends, np.full_like(starts, NONE)).take(order)
        yield replace(document, gold=Clustering(mentions, number_by_appearance(entities[order])))


def _marked(snippet: Snippet) -> list[tuple[int, int, int]]:
    """The pronoun, both names and their other uses, each with 0 or 1 for the person whom it means."""
    marked = [(*snippet.pronoun, snippet.answers.index(True))]
    words = [set(re.findall(r"\w{2,}", snippet.text[slice(*name)])) for name in snippet.names]
    for who, name in enumerate(snippet.names):
        marked.append((*name, who))
        for run in re.finditer(r"[A-Z]\w+(?: [A-Z]\w+)*", snippet.text):
            found = set(run.group().split())
            own = found & words[who]
            elsewhere = all(run.end() <= start or end <= run.start() for start, end in snippet.names)
            # "Cassidy" for "Cheryl Cassidy", or the reverse; but not "John Cassidy".
            if elsewhere and own and own in (found, words[who]) and not found & words[1 - who]:
                marked.append((*run.span(), who))
    return marked
