"""GAP (Webster et al. 2018): Wikipedia snippets, each with one hard pronoun and two names that it may refer to."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from fastcoref.core.document import Document
from fastcoref.io.formats.characters import with_mentions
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


def as_documents(snippets: Sequence[Snippet], language: Language) -> Iterator[Document]:
    """Partly annotated documents, of the snippets in which one of the names is right."""
    for snippet in snippets:
        if any(snippet.answers):
            marked, document = _marked(snippet), language.tokenise(Document("snippet", text=snippet.text))
            yield with_mentions(document, [mention[:2] for mention in marked], [mention[2] for mention in marked])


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
