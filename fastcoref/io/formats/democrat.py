"""The layout of Democrat and ANCOR: CoNLL-U's columns inside ``#begin document``, with coreference last."""

import re
from collections.abc import Sequence
from dataclasses import replace

from fastcoref.core.document import Source
from fastcoref.io.formats import columns
from fastcoref.io.formats.conllu import COLUMNS, RANGE
from fastcoref.io.places import error_at

ID, FORM, FEATS, HEAD, DEPREL, SPEAKER, NAMED_ENTITY = 0, 1, 5, 6, 7, 10, 12
LAYERS = {"lemmas": 2, "upos": 3, "xpos": 4, "feats": FEATS, "deprels": DEPREL}
FULL_WIDTH = 15
_MARK = re.compile(r"(\(?)([0-9]+)(\)?)")
_ROWS_TO_SEE = 5


def recognise(rows: Sequence[Sequence[str]]) -> bool:
    """Where this has a head, CoNLL-2012 has a lemma and SemEval morphology. One damaged row does not decide."""
    first = rows[:_ROWS_TO_SEE]
    return 2 * sum(map(_is_row, first)) > len(first)


def _is_row(row: Sequence[str]) -> bool:
    if len(row) < COLUMNS:
        return False
    if is_fused(row):
        return not row[FORM].isdecimal()  # in CoNLL-2012, a document's name may look so, before its part's number
    has_head = row[ID].isdecimal() and row[HEAD].isdecimal() and not row[DEPREL].isdecimal()
    return has_head and (row[FEATS] == "_" or "=" in row[FEATS])


def is_fused(row: Sequence[str]) -> bool:
    """Such as ``21-22 du``, which stands before the rows of *de* and *le* and is no word itself."""
    return RANGE.fullmatch(row[ID]) is not None


def words_of(table: columns.Table, source: Source) -> columns.Table:
    """Without the rows of fused words. A bracket on one opens at its first word, and closes at its last."""
    rows = [row for row in table.rows if not is_fused(row)]
    lines: list[int] = []
    paragraph_starts = set()
    for index, (row, line) in enumerate(zip(table.rows, table.lines, strict=True)):
        if index in table.paragraph_starts:
            paragraph_starts.add(len(lines))
        if not (span := RANGE.fullmatch(row[ID])):
            lines.append(line)
        elif row[-1] not in columns.EMPTY:
            first, last = len(lines), len(lines) + int(span[2]) - int(span[1])
            if not first <= last < len(rows) or rows[last][ID] != span[2]:
                raise error_at(source, line, f"the fused word {span[0]} is not followed by its words; add their rows")
            for opens, label, closes in _MARK.findall(row[-1]):
                for word, mark in ((first, opens and f"({label}"), (last, closes and f"{label})")):
                    rows[word] = _with_mark(rows[word], mark) if mark else rows[word]
    return replace(table, rows=rows, lines=lines, paragraph_starts=paragraph_starts)


def _with_mark(row: list[str], mark: str) -> list[str]:
    return [*row[:-1], mark if row[-1] in columns.EMPTY else f"{row[-1]}|{mark}"]
