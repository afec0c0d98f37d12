"""The table of formats. docs/contributing.md says how to add one."""

from collections.abc import Sequence
from functools import partial

from fastcoref.core.errors import UsageError
from fastcoref.io.formats import ace, columns, conll2012, conllu, conllu_writer, jsonl, layouts, parquet, semeval, text
from fastcoref.io.formats.base import ByteReader, Format, LineReader

_ROWS = (
    Format(
        "conllu",
        (".conllu",),
        LineReader(partial(layouts.recognise, "conllu"), conllu.split, guesses=True),
        conllu.parse,
        conllu_writer.render,
        chosen_by_suffix=True,
        unmarked_may_be_empty=True,
        word_lines=conllu.word_lines,
    ),
    Format(
        "conll2012",
        (".conll",),
        LineReader(partial(layouts.recognise, "conll2012"), partial(columns.split, "conll2012"), guesses=True),
        conll2012.parse,
        conll2012.render,
        word_lines=columns.word_lines,
    ),
    Format(
        "semeval",
        (".semeval",),
        LineReader(partial(layouts.recognise, "semeval"), partial(columns.split, "semeval"), guesses=True),
        semeval.parse,
        semeval.render,
        word_lines=columns.word_lines,
    ),
    Format(
        "jsonl",
        (".jsonl",),
        LineReader(jsonl.recognise, jsonl.split),
        jsonl.parse,
        jsonl.render,
        holds_raw_text=True,
        record_id=jsonl.record_id,
    ),
    Format(
        "text",
        (".txt",),
        LineReader(None, text.split),
        text.parse,
        text.render,
        holds_raw_text=True,
        holds_coreference=False,
        whole_file=True,
        named_after_file=True,
    ),
    Format("ace", (".apf.xml", ".sgm"), LineReader(ace.recognise, ace.split), ace.parse, whole_file=True),
    # Its rows come out as records of JSON Lines, and so are written back as that.
    Format("parquet", (".parquet",), ByteReader(parquet.recognise, parquet.split, parquet.count_rows), jsonl.parse),
)

FORMATS = {row.name: row for row in _ROWS}
INPUT_FORMATS = tuple(FORMATS)
OUTPUT_FORMATS = tuple(row.name for row in _ROWS if row.render)
PLAIN_TEXT = FORMATS["text"]  # whatever looks like no other format


def format_named(name: str, known: Sequence[str] = INPUT_FORMATS) -> Format:
    if name not in known:
        raise UsageError(f"the format must be one of {', '.join(known)}, not {name!r}")
    return FORMATS[name]
