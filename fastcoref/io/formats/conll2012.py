"""CoNLL-2012 and its dialects: OntoNotes, LitBank, Democrat, and the narrow layouts of GUM and of scorers."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from fastcoref.core import limits
from fastcoref.core.clustering import Clustering
from fastcoref.core.document import Document, LabelledSpan, Source
from fastcoref.io.blocks import is_row
from fastcoref.io.formats import brackets, columns, democrat
from fastcoref.io.formats.layers import cells, word_numbers
from fastcoref.io.places import error_at, quoted

WORD, POS, PARSE, LEMMA, SPEAKER, NAMED_ENTITY = 3, 4, 5, 6, 9, 10
FULL_WIDTH = 12
_BITS = re.compile(r"((?:\([^()*]+)*)\*?(\)*)")
_HASH_WORD = re.compile(r"\s*#\S*(\t[^\t]*\t[^\t]*\t|( +\S+){2} +)([-_]|[(\d][(\d|)]*)\s*")
_PART = re.compile(r"(.+)_(0|[1-9][0-9]{0,2})")


def has_word_first(rows: Sequence[Sequence[str]]) -> bool:
    """The Enron corpus's four columns: word, speaker, type and coreference. Other layouts of four number the words."""
    if not rows or len(rows[0]) != 4 or any(len(row) != 4 for row in rows):
        return False
    if all(row[0].isdecimal() for row in rows) or (len(rows) > 1 and len({row[0] for row in rows}) == 1):
        return False
    if not all(row[1].isdecimal() and len(row[1]) < 10 for row in rows):
        return True
    steps = [int(after[1]) - int(row[1]) for row, after in pairwise(rows)]  # speakers may be numbers too
    return 2 * steps.count(1) < len(steps)


def is_first_part(source: Source) -> bool:
    title = next(filter(None, map(columns.BEGIN.match, takewhile(lambda line: not is_row(line), source.lines))), None)
    return source.format == "conll2012" and title is not None and re.search(r";\s*part\s+0+\s*$", title[1]) is not None


def read_table(source: Source) -> columns.Table:
    """The table, with a last cell in every row: LitBank leaves it empty where there is no mention."""
    table = columns.read_table(source)
    if has_word_first(table.rows):
        return columns.read_table(source, _HASH_WORD.fullmatch)
    if democrat.recognise(table.rows):
        return table
    located = zip(table.rows, table.lines, strict=True)
    short = [(row, line) for row, line in located if len(row) == FULL_WIDTH and row[-1] == "_"]
    longer = [row for row in table.rows if len(row) > FULL_WIDTH]
    # The tab before the empty cell shows it, or, where an editor has trimmed that, the rows that are longer.
    if longer or (short and source.lines[short[0][1]].rstrip("\r\n").endswith("\t")):
        unmarked = all(row[-1] not in columns.EMPTY for row in longer)
        for row, _ in short if unmarked else ():
            row.append("")
    return table


def word_lines(source: Source) -> list[int]:
    table = read_table(source)
    return (democrat.words_of(table, source) if democrat.recognise(table.rows) else table).lines


def parse(source: Source, text_field: str) -> Document:
    table = read_table(source)
    if democrat.recognise(table.rows):
        return _parse_democrat(democrat.words_of(table, source), source)
    width = table.width(FULL_WIDTH, source)
    if has_word_first(table.rows):
        starts, speakers = table.sentence_starts(None), table.layer(1)
        speakers = speakers and [speakers[start] for start in starts[:-1].tolist()]
        return table.document(table.column(0), starts, source, speakers=speakers)
    # The narrow layouts end in word and coreference, and before them may have the word's number.
    word = min(WORD, width - 2)
    if word == 0 and all(row[0].isdecimal() for row in table.rows):
        starts, words = table.sentence_starts(0), ["_"] * len(table.rows)
    else:
        starts = table.sentence_starts(word - 1 if word > 0 else None)
        words = table.column(word) if word >= 0 else ["_"] * len(table.rows)
    table.check_widths(starts, source)
    if width < FULL_WIDTH:
        return table.document(words, starts, source)
    speakers = table.layer(SPEAKER)
    document = table.document(
        words,
        starts,
        source,
        lemmas=table.layer(LEMMA),
        xpos=table.layer(POS),
        constituents=_read_bits(table, PARSE, source),
        named_entities=_read_bits(table, NAMED_ENTITY, source),
    )
    return document.with_speakers(speakers) if speakers else document


def _parse_democrat(table: columns.Table, source: Source) -> Document:
    is_full = table.width(democrat.FULL_WIDTH, source) == democrat.FULL_WIDTH
    starts = table.sentence_starts(democrat.ID)
    table.check_widths(starts, source)
    document = table.document(
        table.column(democrat.FORM),
        starts,
        source,
        **{name: table.layer(column) for name, column in democrat.LAYERS.items()},
        parents=table.parents(democrat.HEAD, starts, source, is_predicted=True),
        named_entities=_read_bits(table, democrat.NAMED_ENTITY, source) if is_full else None,
    )
    speakers = table.layer(democrat.SPEAKER) if is_full else None
    return document.with_speakers(speakers) if speakers else document


def _read_bits(table: columns.Table, column: int, source: Source) -> list[LabelledSpan] | None:
    """The spans of cells such as ``(S(NP*`` and ``*))``, outer ones first. Their closings have no label."""
    spans: list[LabelledSpan] = []
    unclosed: list[int] = []
    for word, line, cell in table.cells(column, "*"):
        bits = _BITS.fullmatch(cell)
        if bits is None:
            raise error_at(source, line, f"column {column + 1} holds {quoted(cell)}, not brackets such as (NP* and *)")
        for label in bits[1].split("(")[1:]:
            unclosed.append(len(spans))
            spans.append((word, word + 1, label))
        if len(unclosed) > limits.MAX_OPEN_BRACKETS:
            raise brackets.too_deep(source, line)
        if len(bits[2]) > len(unclosed):
            raise error_at(source, line, f"column {column + 1} closes a bracket that was never opened")
        for _ in bits[2]:
            span = unclosed.pop()
            spans[span] = (spans[span][0], word + 1, spans[span][2])
    if unclosed:
        start, _, label = spans[unclosed[-1]]
        raise error_at(source, table.lines[start], f"the bracket {quoted('(' + label)} is never closed")
    return spans or None


def render(document: Document, clustering: Clustering | None) -> str:
    name, part, source = "_".join(document.name.split()), "0", document.source
    if source and "doc_key" in source.fields and (found := _PART.fullmatch(name)):  # as e2e-coref names a part
        name, part = found.groups()
    frame = (f"#begin document ({name}); part {part:0>3}", "#end document")
    if source is not None and source.format == "conll2012":
        table = read_table(source)
        is_no_word = democrat.is_fused if democrat.recognise(table.rows) else None
        return columns.write_back(document, clustering, source, table, frame, "-", is_no_word)
    count = len(document.words)
    speakers = document.speaker_of_tokens()
    tags, lemmas, unknown, speakers = (
        cells(layer, count, "-") for layer in (document.xpos or document.upos, document.lemmas, None, speakers)
    )
    return columns.write_new(
        document,
        [
            [name.lstrip("#\ufeff") or "-"] * count,
            [part] * count,
            word_numbers(document, 0),
            cells(document.words, count),
            tags,
            _write_bits(document.constituents or (), count),
            lemmas,
            unknown,
            unknown,
            speakers,
            _write_bits(document.named_entities or (), count),
            columns.coreference_column(document, clustering, "conll2012", "-"),
        ],
        frame,
    )


def _write_bits(spans: Sequence[LabelledSpan], count: int) -> list[str]:
    openings, closings = [""] * count, [""] * count
    crossing = brackets.unwritable([(start, end - 1, "") for start, end, _ in spans])
    nested = [span for index, span in enumerate(spans) if index not in crossing]
    for start, end, label in sorted(nested, key=lambda span: (span[0], -span[1])):
        openings[start] += "(" + re.sub(r"[\s*]", "_", label)
        closings[end - 1] += ")"
    return [f"{opening}*{closing}" for opening, closing in zip(openings, closings, strict=True)]
