"""Telling a file's format from its first lines. Whatever looks like no other format is text."""

import re
from collections.abc import Iterator, Sequence

from fastcoref.core.errors import InputError
from fastcoref.io.blocks import is_row
from fastcoref.io.formats import ace, columns, conll2012, conllu, semeval

_ROWS_TO_SEE = 5
LINES_TO_SEE = 1000
_JSON = re.compile(
    r"""\s*(\[\s*)?\{\s*("[^"\n]*"\s*:|'\w+'\s*:|"[^"\n]*"?\s*$|\}\s*$)|\s*\[\s*("[^"\n]*"\s*(,\s*"|\]\s*$)|\]\s*$)"""
)
_JSON_LINE = re.compile(r'\s*\{\s*"[^"]*"\s*:.*\}\s*$')
_CONLLU_COMMENT = re.compile(r"\s*#\s*(newdoc(\s+id\s*=|\s*$)|(sent_id|global\.Entity|global\.columns)\s*=)")
_CONLLU_ID = re.compile(r"[0-9]+([-.][0-9]+)?")


def first_lines(lines: Iterator[str]) -> list[str]:
    """Take enough lines to tell the format. One record is enough, since a pipe's next may be slow to come."""
    head: list[str] = []
    rows = size = 0
    for line in lines:
        head.append(line)
        rows += is_row(line)
        size += len(line)
        if rows == _ROWS_TO_SEE or len(head) == LINES_TO_SEE or size > 1_000_000 or _JSON_LINE.match(line):
            break
    return head


def detect(head: Sequence[str]) -> str:
    start = "".join(line[:2000] for line in head)
    if _JSON.match(start) or (len(head) <= 2 and _JSON_LINE.match(head[-1])):  # a record after a damaged one
        return "jsonl"
    if ace.SGM_START.match(start) or (start.lstrip().startswith("<") and "<source_file" in start):
        return "ace"
    rows = [columns.split_row(line[:2000]) for line in head if is_row(line)]
    title = next(filter(None, map(columns.BEGIN.match, head)), None)
    if title:
        numbered = any(row[0].isdecimal() for row in rows) and not _is_conll2012_row(rows[0])
        in_brackets = re.fullmatch(r"\(.*\);.*", title[1].strip())
        if not rows:
            return "conll2012" if in_brackets else "semeval"
        # GUM's three columns count from 0.
        return "semeval" if numbered and not in_brackets and (rows[0][0] != "0" or len(rows[0]) != 3) else "conll2012"
    if any(map(_CONLLU_COMMENT.match, head)):
        return "conllu"
    votes = [_format_of_row(row) for row in rows]
    return next((format for format in votes if format and 2 * votes.count(format) >= len(votes)), "text")


def refuse_rows_of_texts(path: str, head: Sequence[str]) -> None:
    """A table of texts looks like one text but for its name, and reading it so would link its rows together."""
    name = path.lower().removesuffix(".gz").removesuffix(".zst")
    is_table = name.endswith((".csv", ".tsv")) or (name.endswith(".jsonl") and head[0].startswith('"'))
    if is_table and len(head) > 1 and detect(head) == "text":
        raise InputError.at(
            path,
            None,
            'seems to hold a text in each row; save it as Parquet, or as JSON Lines of {"text": ...} objects. '
            "`--from text` reads it as one document",
        )


def _is_conll2012_row(row: Sequence[str]) -> bool:
    return (
        len(row) > conll2012.WORD + 1
        and row[1].isdecimal()
        and row[2] == "0"
        and (row[0] != "1" or len(row) < semeval.FULL_WIDTH or "*" in row[conll2012.PARSE])
    )


def _format_of_row(row: Sequence[str]) -> str | None:
    """For files with no header. Prose may start with a number too, but has no cells that stand for nothing."""
    fillers = sum(cell in ("_", "-", "*") for cell in row)
    if len(row) >= conll2012.FULL_WIDTH and row[1].isdecimal() and row[2].isdecimal() and fillers > 2:
        return "conll2012"
    if not _CONLLU_ID.fullmatch(row[0]) or len(row) < conllu.COLUMNS - 2:
        return None
    if len(row) >= semeval.FULL_WIDTH and row.count("_") > 2:
        return "semeval"
    return "conllu" if "_" in row or ("=" in row[5] and row[6].isdecimal()) else None
