"""CoNLL-2012 and its dialects: OntoNotes, LitBank, and the narrow layouts of GUM and of scorers' test files."""

import re
from collections import Counter

from fastcoref import limits
from fastcoref.document import Document, LabelledSpan, Source
from fastcoref.errors import LimitError
from fastcoref.io import columns
from fastcoref.io.places import error_at, quoted

WORD, POS, PARSE, LEMMA, SPEAKER, NAMED_ENTITY = 3, 4, 5, 6, 9, 10
FULL_WIDTH = 12
_BITS = re.compile(r"((?:\([^()*]+)*)\*?(\)*)")


def read_table(source: Source) -> columns.Table:
    """The table, with a last cell in every row: LitBank leaves it empty where there is no mention."""
    table = columns.read_table(source)
    for row in table.rows:
        if len(row) == FULL_WIDTH and row[POS:] == ["_"] * (FULL_WIDTH - POS):
            row.append("")
    return table


def parse(source: Source) -> Document:
    table = read_table(source)
    widths = Counter(min(len(row), FULL_WIDTH) for row in table.rows)
    width = max(widths, key=widths.__getitem__, default=FULL_WIDTH)
    columns.check_widths(table, table.sentence_starts(None), source, width)
    # Narrow layouts are [number] word coreference, or end in number word coreference.
    word = WORD if width > WORD + 1 else width - 2
    starts = table.sentence_starts(word - 1 if word > 0 else None)
    words = table.column(word) if word >= 0 else ["_"] * len(table.rows)
    if width < FULL_WIDTH:
        return columns.with_coreference(Document(table.name, words, starts, source=source), table, source)
    speakers = table.layer(SPEAKER)
    document = Document(
        table.name,
        words,
        starts,
        speakers=speakers and [speakers[start] for start in starts[:-1].tolist()],
        lemmas=table.layer(LEMMA),
        xpos=table.layer(POS),
        constituents=_read_bits(table, PARSE, source),
        named_entities=_read_bits(table, NAMED_ENTITY, source),
        source=source,
    )
    return columns.with_coreference(document, table, source)


def _read_bits(table: columns.Table, column: int, source: Source) -> list[LabelledSpan] | None:
    """The spans of cells such as ``(S(NP*`` and ``*))``, outer ones first. Their closings have no label."""
    spans: list[LabelledSpan] = []
    unclosed: list[int] = []
    for word, line, cell in table.cells(column):
        bits = _BITS.fullmatch(cell)
        if bits is None:
            raise error_at(source, line, f"column {column + 1} holds {quoted(cell)}, not brackets such as (NP* and *)")
        for label in bits[1].split("(")[1:]:
            unclosed.append(len(spans))
            spans.append((word, word + 1, label))
        if len(unclosed) > limits.MAX_OPEN_BRACKETS:
            problem = f"more than {limits.MAX_OPEN_BRACKETS:,} brackets are open; look for unclosed ones"
            raise error_at(source, line, problem, LimitError)
        if len(bits[2]) > len(unclosed):
            raise error_at(source, line, f"column {column + 1} closes a bracket that was never opened")
        for _ in bits[2]:
            span = unclosed.pop()
            spans[span] = (spans[span][0], word + 1, spans[span][2])
    if unclosed:
        start, _, label = spans[unclosed[-1]]
        raise error_at(source, table.lines[start], f"the bracket {quoted('(' + label)} is never closed")
    return spans or None
