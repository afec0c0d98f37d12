"""What CoNLL-2012 and SemEval-2010 share: ``#begin document``, a row for each word, and coreference last."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from operator import itemgetter
from typing import Any

import numpy as np

from fastcoref.core.clustering import Clustering, IntArray, int_array
from fastcoref.core.document import Document, Source
from fastcoref.core.errors import FastcorefWarning, InputError
from fastcoref.io.blocks import check_row_lengths, cut_before, is_row
from fastcoref.io.formats import brackets
from fastcoref.io.formats.annotation import entity_numbers, plain_spans, report_loss, with_gold
from fastcoref.io.formats.characters import guess_sentences
from fastcoref.io.formats.layers import BAD_HEAD, NO_HEAD, read_parents
from fastcoref.io.places import error_at, fallback_name, quoted

BEGIN = re.compile(r"[\s\ufeff]*#\s*begin\s+document\b(.*)")
END = re.compile(r"\s*#\s*end\s+document\b")
EMPTY = frozenset(["", "_", "-"])
_TITLE = re.compile(r"\((.*)\)(?:;\s*(?:part\s+([0-9]{1,9}))?)?")
_TYPED = re.compile(r"(.+)-[0-9]+")
_BLANKS = " \t\xa0"
_SPACES = re.compile(f"[{_BLANKS}]+")
_LONGEST_SENTENCE = 200  # a document that is one run of more words has left its sentences unmarked


@dataclass(frozen=True)
class Table:
    name: str
    rows: list[list[str]]
    lines: list[int]  # the index in the source of each row
    paragraph_starts: set[int]  # rows that follow an empty line
    is_framed: bool = False  # it has a `#begin document`, as what is handed to the reference scorer must

    def column(self, index: int) -> list[str]:
        return list(map(itemgetter(index), self.rows))

    def layer(self, index: int) -> list[str] | None:
        values = self.column(index)
        return None if EMPTY.issuperset(values) else ["" if value in EMPTY else value for value in values]

    def cells(self, index: int, filler: str = "") -> list[brackets.Cell]:
        """The cells of a column that are neither empty nor just ``filler``."""
        return [
            (word, self.lines[word], cell)
            for word, cell in enumerate(self.column(index))
            if cell not in EMPTY and cell != filler
        ]

    def sentence_starts(self, id_column: int | None) -> IntArray:
        """Where the words' numbers start again, so that empty lines may be missing or extra. Else after those."""
        starts = self.paragraph_starts
        ids = [] if id_column is None else self.column(id_column)
        if len(ids) > 1 and all(value.isdecimal() and len(value) < 10 for value in ids):
            numbers = np.array(list(map(int, ids)))
            runs_on, restarts = np.diff(numbers) == 1, numbers[1:] == numbers[0]
            double_spaced = len(starts) >= len(ids)
            if runs_on.any() and (runs_on | restarts).all() and (restarts.any() or double_spaced):
                starts = set((np.flatnonzero(restarts) + 1).tolist())
        return int_array(sorted(starts | {0, len(self.rows)}))

    def parents(self, column: int, starts: IntArray, source: Source, is_predicted: bool) -> IntArray | None:
        """A root may be its own head, as in SemEval's Dutch and Italian. A parser's guess need not be a tree at all."""
        heads = int_array(
            [
                NO_HEAD if cell in EMPTY else int(cell) if cell.isdecimal() and len(cell) < 9 else BAD_HEAD
                for cell in self.column(column)
            ]
        )
        heads[heads == np.arange(len(heads)) - np.repeat(starts[:-1], np.diff(starts)) + 1] = 0
        try:
            return read_parents(heads, starts, int_array(self.lines), source)
        except InputError as error:
            if not is_predicted:
                raise
            warnings.warn(f"{error}; the document's predicted trees are passed over", FastcorefWarning, stacklevel=2)
            return None

    def width(self, full: int, source: Source) -> int:
        """The number of columns that most rows have, up to ``full``. No row may have fewer."""
        widths = Counter(min(len(row), full) for row in self.rows)
        width = max(widths, key=widths.__getitem__, default=full)
        if min(widths, default=full) < width:
            row = next(row for row, cells in enumerate(self.rows) if len(cells) < width)
            raise self._wrong_width(row, max(width, len(self.rows[row - 1])), source)
        if width == 1 and any(map(str.isalpha, self.rows[0][0])):
            raise error_at(
                source, self.lines[0], f"expected columns between tabs or spaces, found {quoted(self.rows[0][0])}"
            )
        return width

    def check_widths(self, sentence_starts: IntArray, source: Source) -> None:
        """The number of argument columns varies between sentences, but not within one."""
        for start, end in pairwise(sentence_starts.tolist()):
            widths = Counter(map(len, self.rows[start:end]))
            if len(widths) > 1:
                usual = widths.most_common(1)[0][0]
                raise self._wrong_width(next(r for r in range(start, end) if len(self.rows[r]) != usual), usual, source)

    def _wrong_width(self, row: int, expected: int, source: Source) -> InputError:
        problem = f"expected {expected} columns, as in the rows around it, found {len(self.rows[row])}"
        return error_at(source, self.lines[row], problem)

    def document(self, words: list[str], sentence_starts: IntArray, source: Source, **layers: Any) -> Document:
        """The document with these layers, and with the coreference of the last column."""
        starts, lasts, labels = (brackets.parse_among_strays if self.is_framed else brackets.parse)(
            self.cells(-1), source
        )
        ends = [last + 1 for last in lasts]
        if (
            len(sentence_starts) == 2
            and len(words) > _LONGEST_SENTENCE
            and not any(v is not None for v in layers.values())
        ):
            sentence_starts = guess_sentences(words, starts, ends)
        name = self.name or fallback_name(source.path, source.line)
        document = Document(name, words, sentence_starts, source=replace(source, named=bool(self.name)), **layers)
        labels = [label.lstrip("0") if label.isdecimal() else label for label in labels]
        types = [typed[1] if typed else "" for typed in map(_TYPED.fullmatch, labels)]
        return with_gold(document, starts, ends, entity_numbers(labels), types=types)


def split(format: str, lines: Iterable[str], path: str, first_line: int) -> Iterator[Source]:
    for line, block in cut_before(BEGIN, "document", lines, path, first_line):
        yield Source(format, path, line, block)


def word_lines(source: Source) -> list[int]:
    return [index for index, line in enumerate(source.lines) if is_row(line)]


def split_row(line: str) -> list[str]:
    """Between tabs a cell may hold spaces. Without them, or where they pad the columns, any blanks divide."""
    line = line.strip(_BLANKS + "\r\n")
    cells = line.split("\t")
    return cells if len(cells) > 1 and " " not in line and all(cells) else _split_untidy_row(line, cells)


def _split_untidy_row(line: str, cells: Sequence[str]) -> list[str]:
    spaced = _SPACES.split(line)
    cells = [cell.strip(_BLANKS) for cell in cells if cell.strip(_BLANKS)]
    return cells if 2 * len(cells) > len(spaced) else spaced


def read_table(source: Source, is_word: Callable[[str], object] | None = None) -> Table:
    """``is_word`` tells a row that starts with "#" from a comment."""
    check_row_lengths(source)
    title, begin, end = "", None, None
    rows: list[list[str]] = []
    lines, paragraph_starts = [], set()
    for index, line in enumerate(source.lines):
        first = line.lstrip()[:1]
        if not first:
            paragraph_starts.add(len(rows))
        elif first != "#" or (is_word and is_word(line)):
            if end is not None:
                raise error_at(source, index, "this row is outside any document; put `#begin document` before it")
            rows.append(split_row(line))
            lines.append(index)
        elif found := BEGIN.match(line):
            title, begin = found[1].strip(), index
        elif END.match(line):
            end = index
    if begin is not None and end is None:
        raise error_at(source, begin, "the document has no `#end document`; is the file cut short?")
    _restore_blank_words(rows, lines, source)
    return Table(_name(title), rows, lines, paragraph_starts, begin is not None)


def _restore_blank_words(rows: list[list[str]], lines: Sequence[int], source: Source) -> None:
    """A word that is empty or white space looks like padding between tabs, but leaves its row shorter than the next."""
    widths = np.fromiter(map(len, rows), dtype=np.int32, count=len(rows))
    around = np.maximum(np.append(widths[1:], 0), np.append(0, widths[:-1]))
    for row in np.flatnonzero(widths < around).tolist():
        cells = [cell.strip() for cell in source.lines[lines[row]].rstrip().split("\t")]
        if len(rows[row]) < len(cells) <= around[row] and (cells[0] or len(cells) == 4):
            rows[row] = [cell or "_" for cell in cells]


def _name(title: str) -> str:
    """``(name); part 002`` is called ``name_2``, as in JSON Lines. Part 0 is just ``name``."""
    if parts := _TITLE.fullmatch(title):
        return f"{parts[1]}_{int(parts[2])}" if parts[1] and int(parts[2] or 0) else parts[1]
    return title


def coreference_column(document: Document, clustering: Clustering | None, format: str, empty: str) -> list[str]:
    spans = [(start, end - 1, str(label)) for start, end, label in plain_spans(document, clustering, format)]
    crossing = brackets.unwritable(spans)
    report_loss(
        document, len(crossing), f"cross another mention of their entity, which {format} cannot show, and are left out"
    )
    cells = brackets.write(((*span, span[2]) for index, span in enumerate(spans) if index not in crossing), "|")
    return [cells.get(word, empty) for word in range(len(document.words))]


def write_back(
    document: Document,
    clustering: Clustering | None,
    source: Source,
    table: Table,
    frame: tuple[str, str],
    empty: str,
    is_no_word: Callable[[list[str]], bool] | None = None,
) -> str:
    """The source's lines with a new last column, inside ``frame``'s begin and end lines if they have none."""
    lines = [line.rstrip("\r\n") for line in source.lines]
    if clustering is not document.gold:
        empty = next((row[-1] for row in table.rows if row[-1] in EMPTY), empty)
        column = iter(coreference_column(document, clustering, source.format, empty))
        for index, row in zip(table.lines, table.rows, strict=True):
            cell = empty if is_no_word and is_no_word(row) else next(column)
            line = lines[index].rstrip(_BLANKS)
            lines[index] = (line.removesuffix(row[-1]) if row[-1] else line + "\t") + cell
    if not any(map(BEGIN.match, lines)):
        lines = [frame[0], *(line for line in lines if not END.match(line)), frame[1]]
    return "\n".join(lines) + "\n"


def write_new(document: Document, columns: Sequence[Iterable[str]], frame: tuple[str, str]) -> str:
    rows = list(map("\t".join, zip(*columns, strict=True)))
    sentences = ("\n".join(rows[start:end]) + "\n\n" for start, end in pairwise(document.sentence_starts.tolist()))
    return f"{frame[0]}\n{''.join(sentences)}{frame[1]}\n"
