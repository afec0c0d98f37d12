"""The table of formats. docs/contributing.md says how to add one."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from fastcoref.core import limits
from fastcoref.core.document import Document, Source
from fastcoref.core.errors import UsageError
from fastcoref.io.formats import (
    ace,
    columns,
    conll2012,
    conllu,
    conllu_writer,
    documents,
    jsonl,
    layouts,
    parquet,
    semeval,
    spreadsheet,
    spreadsheet_writer,
    text,
)
from fastcoref.io.formats.base import ByteReader, Format, Head, LineReader
from fastcoref.io.formats.documents import epub, mail, pdf, subtitles, web_page, word


def _columns(name: str, split: Callable[..., Iterator[Source]]) -> LineReader:
    return LineReader(partial(layouts.recognise, name), split, guesses=True, is_sure=layouts.is_sure)


def _table(name: str, suffix: str, separators: str) -> Format:
    """The two are read alike, since either suffix is used with any separator."""
    return Format(
        name,
        (suffix,),
        LineReader(spreadsheet.recognise, spreadsheet.split, takes=("text_field",)),
        spreadsheet.parse,
        spreadsheet_writer.render,
        holds_raw_text=True,
        chosen_by_suffix=True,
        separators=separators,
        record_id=spreadsheet.record_id,
    )


def _file(
    name: str, recognise: Callable[[bytes], bool], parse: Callable[[Source, str], Document], is_legible: bool = False
) -> Format:
    reader = ByteReader(recognise, partial(documents.split_whole, name), is_legible=is_legible)
    return Format(name, (f".{name}",), reader, parse, whole_file=True, named_after_file=True)


def _markup(
    name: str, suffixes: tuple[str, ...], recognise: Callable[[Head], bool], parse: Callable[[Source, str], Document]
) -> Format:
    split = partial(text.split, format=name, limit=limits.MAX_MARKUP_BYTES)
    reader = LineReader(recognise, split, is_sure=lambda head: False)
    return Format(name, suffixes, reader, parse, whole_file=True, named_after_file=True, is_markup=True)


_ROWS = (
    Format(
        "conllu",
        (".conllu",),
        _columns("conllu", conllu.split),
        conllu.parse,
        conllu_writer.render,
        chosen_by_suffix=True,
        unmarked_may_be_empty=True,
        word_lines=conllu.word_lines,
    ),
    Format(
        "conll2012",
        (".conll",),
        _columns("conll2012", partial(columns.split, "conll2012")),
        conll2012.parse,
        conll2012.render,
        word_lines=conll2012.word_lines,
    ),
    Format(
        "semeval",
        (".semeval",),
        _columns("semeval", partial(columns.split, "semeval")),
        semeval.parse,
        semeval.render,
        word_lines=columns.word_lines,
    ),
    Format(
        "jsonl",
        (".jsonl", ".ndjson", ".json"),
        LineReader(
            jsonl.recognise, jsonl.split, is_sure=jsonl.is_sure, preamble=jsonl.preamble, one_a_line=jsonl.one_a_line
        ),
        jsonl.parse,
        jsonl.render,
        holds_raw_text=True,
        record_id=jsonl.record_id,
    ),
    _table("csv", ".csv", ",;|"),
    _table("tsv", ".tsv", "\t"),
    Format(
        "text",
        (".txt", ".md"),
        LineReader(None, text.split),
        text.parse,
        text.render,
        holds_raw_text=True,
        holds_coreference=False,
        whole_file=True,
        named_after_file=True,
    ),
    Format(
        "ace", (".apf.xml",), LineReader(ace.recognise, ace.split, takes=("read_beside",)), ace.parse, whole_file=True
    ),
    # Its rows come out as records of JSON Lines, and so are written back as that.
    Format(
        "parquet",
        (".parquet",),
        ByteReader(parquet.recognise, parquet.split, takes=("text_field", "encoding")),
        jsonl.parse,
    ),
    _file("pdf", pdf.recognise, documents.parser("a PDF", pdf.read)),
    _file("docx", word.recognise, documents.parser("a Word file", word.read)),
    _file("epub", epub.recognise, documents.parser("an EPUB", epub.read)),
    _file("eml", mail.is_message, mail.parse, is_legible=True),
    Format("mbox", (".mbox",), ByteReader(mail.is_mailbox, mail.split, is_legible=True), mail.parse),
    _markup("html", (".html", ".htm", ".xhtml"), web_page.recognise, documents.parser("a web page", web_page.read)),
    _markup("srt", (".srt",), subtitles.is_subrip, documents.parser("subtitles", subtitles.read)),
    _markup("vtt", (".vtt",), subtitles.is_webvtt, documents.parser("subtitles", subtitles.read)),
)

FORMATS = {row.name: row for row in _ROWS}
INPUT_FORMATS = tuple(FORMATS)
OUTPUT_FORMATS = tuple(row.name for row in _ROWS if row.render)
PLAIN_TEXT = FORMATS["text"]  # whatever looks like no other format


def format_named(name: str, known: Sequence[str] = INPUT_FORMATS) -> Format:
    if name not in known:
        raise UsageError(f"the format must be one of {', '.join(known)}, not {name!r}")
    return FORMATS[name]
