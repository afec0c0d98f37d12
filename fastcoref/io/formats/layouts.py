"""Telling the three column formats from prose and from each other. They are too alike to be recognised one by one."""

import re
from collections.abc import Sequence

from fastcoref.io.formats import columns, conll2012, conllu, democrat, semeval
from fastcoref.io.formats.base import Head

_CONLLU_COMMENT = re.compile(r"\s*#\s*(newdoc(\s+id\s*=|\s*$)|(sent_id|global\.Entity|global\.columns)\s*=)")
_LAST_CELL = re.compile(r"^[-_]$|\(\S*\d|\d\)")
_CONLLU_ID = re.compile(r"[0-9]+([-.][0-9]+)?")


def recognise(format: str, head: Head) -> bool:
    return _format_of(head) == format


def is_sure(head: Head) -> bool:
    """Prose may have a heading like a column format's, or one row that passes for its. It does not have both."""
    votes = [_format_of_row(row) for row in head.rows]
    if not any(columns.BEGIN.match(line) or _CONLLU_COMMENT.match(line) for line in head.top):
        return all(votes)
    return any(votes) or all(_LAST_CELL.search(row[-1]) for row in head.rows[:1]) or "\t" in "".join(head.top)


def _format_of(head: Head) -> str | None:
    rows = head.rows
    title = next(filter(None, map(columns.BEGIN.match, head.top)), None)
    if title:
        numbered = any(row[0].isdecimal() for row in rows) and not _is_conll2012_row(rows[0])
        numbered = numbered and not conll2012.has_word_first(rows) and not democrat.recognise(rows)
        in_brackets = re.fullmatch(r"\(.*\);.*", title[1].strip())
        if not rows:
            return "conll2012" if in_brackets else "semeval"
        # GUM's three columns count from 0.
        return "semeval" if numbered and not in_brackets and (rows[0][0] != "0" or len(rows[0]) != 3) else "conll2012"
    if any(map(_CONLLU_COMMENT.match, head.top)):
        return "conllu"
    votes = [_format_of_row(row) for row in rows]
    return next((format for format in votes if format and 2 * votes.count(format) >= len(votes)), None)


def _is_conll2012_row(row: Sequence[str]) -> bool:
    return (
        len(row) > conll2012.WORD + 1
        and row[1].isdecimal()
        and row[2] == "0"
        and (row[0] != "1" or len(row) < semeval.FULL_WIDTH or "*" in row[conll2012.PARSE])
    )


def _format_of_row(row: Sequence[str]) -> str | None:
    """For files with no header. Prose may start with a number too, but has no cells that stand for nothing."""
    is_numbered = len(row) >= conll2012.FULL_WIDTH and row[1].isdecimal() and row[2].isdecimal()
    if is_numbered and sum(cell in ("_", "-", "*") for cell in row) > 2:
        return "conll2012"
    if len(row) == democrat.FULL_WIDTH and democrat.recognise([row]):
        return "conll2012"
    if not _CONLLU_ID.fullmatch(row[0]) or len(row) < conllu.COLUMNS - 2:
        return None
    if len(row) >= semeval.FULL_WIDTH and row.count("_") > 2:
        return "semeval"
    has_head = any(cell == "_" or cell.isdecimal() for cell in row[5:8])  # a cell may be missing, or hold a space
    return "conllu" if has_head and (row.count("_") > 1 or ("=" in row[5] and row[6].isdecimal())) else None
