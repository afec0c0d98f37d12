"""A PDF as paragraphs. PDFium gives its lines, in the order in which they were written."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, pairwise

from fastcoref.core.document import FILLER, Source
from fastcoref.io.compression import check_expansion
from fastcoref.io.formats.documents import Unreadable, unpacked
from fastcoref.io.formats.documents.pdf_lines import Line, Style, read_lines
from fastcoref.io.places import listed, warn_at
from fastcoref.text.extract import LINE, PARAGRAPH, SPACE, Extract
from fastcoref.text.layout import pages
from fastcoref.text.layout.draft import Draft

_STREAM = re.compile(rb"(?<!end)stream\r?\n")
_NO_TITLE = re.compile(r"untitled|anonymous|^Microsoft \w+ - |\.[a-z]{3,4}$", re.IGNORECASE)  # as programs leave it
_ITEM = re.compile(r"[•◦▪●■\uf0b7]|[-–*] |\(?(?:\d{1,2}|[a-z])\) |\d{1,2}(?:\.\d{1,2})*\. ")
_SENTENCE_END = re.compile(r"[.?!:][\"”’')\]]*$")
_BITE = 1 << 12


def recognise(start: bytes) -> bool:
    return start.startswith(b"%PDF-")


def read(source: Source, extract: Extract) -> None:
    data, size = unpacked(source), 0
    for piece in _inflated(data):  # PDFium would unpack a gigabyte for each stream
        check_expansion(size := size + piece, len(data), source.path)
    title, lines, pictures = read_lines(data)
    if not lines:
        raise Unreadable("has no text, as when it is scanned; run it through OCR first, with ocrmypdf for one")
    if pictures:
        pages_named = listed(list(map(str, pictures)))
        warn_at(source.path, None, f"these pages are pictures without text, and need OCR: {pages_named}")
    extract.title = "" if _NO_TITLE.search(title) else title
    _write(lines, extract)


def _inflated(data: bytes, depth: int = 0) -> Iterator[int]:
    """The sizes of what its streams unpack to, piece by piece. A stream may be packed several times."""
    starts = [0] if depth else [stream.end() for stream in _STREAM.finditer(data)]
    for start, end in pairwise([*starts, len(data)]):
        decoder, pieces = zlib.decompressobj(), list[bytes]()
        try:
            while start < end and not decoder.eof:
                piece, start = decoder.decompress(data[start : start + _BITE]), start + _BITE
                yield len(piece)
                pieces += [piece] if pieces or piece.startswith(b"x") else []
        except zlib.error:
            continue  # it has another filter
        if pieces and depth < 8:
            yield from _inflated(b"".join(pieces), depth + 1)


def _write(lines: list[Line], extract: Extract) -> None:
    lines = sorted(lines, key=lambda line: (line.page, line.margin))  # heads and feet are written at any time
    styles = Counter[Style]()
    for line in lines:
        styles[line.style] += len(line.text)
    body = max(styles, key=styles.__getitem__)
    gaps = ["\f", *_gaps(lines, body)]
    levels = _levels(lines, gaps, body)
    # `pages` finds running heads and broken words in text as print leaves it.
    printed = "".join(gap.replace(SPACE, "\n") + line.text for gap, line in zip(gaps, lines, strict=True))
    draft = Draft(printed + "\f")
    pages.read(draft)
    pages.join_broken_words(draft)
    shown, last_end, last = draft.shown(), 0, ""
    ends = accumulate(len(gap) + len(line.text) for gap, line in zip(gaps, lines, strict=True))
    for line, gap, following, level, end in zip(lines, gaps, [*gaps[1:], "\f"], levels, ends, strict=True):
        start = end - len(line.text)
        words = " ".join(shown[start:end].replace(FILLER, "").split())
        # It must not take a row of a table, or the heading of each chapter, for a running head.
        is_apart = {gap, following} == {"\f", PARAGRAPH} and line.style.size <= body.size
        if is_apart and line.margin < 0 and (line.text[0].isdigit() or line.text[-1].isdigit()):
            continue  # the head of a short chapter does not recur
        if not (words := words or ("" if line.margin or is_apart else line.text)):
            continue
        between = shown[last_end:start]
        if "\f" in between or between.count("\n") > 1:
            extract.leave(PARAGRAPH)
        elif gap == LINE:
            extract.leave(LINE, is_firm=True)
        elif FILLER not in between and not (last.endswith("-") and last[-2:-1].isalpha() and words[0].isupper()):
            extract.leave(SPACE)
        place, last_end, last = extract.write(words), end, words
        if not extract.pages or extract.pages[-1][1] != line.page:
            extract.pages.append((place, line.page))
        if level is not None:
            is_rest = gap == SPACE and extract.headings and extract.headings[-1][1] >= place - 1
            extract.headings.append((extract.headings.pop()[0] if is_rest else place, extract.length, level))


def _gaps(lines: list[Line], body: Style) -> Iterator[str]:
    """Between each two lines: a page's edge, a paragraph's, a line that was ended on purpose, or a wrap."""
    drops = Counter(
        round((a.y - b.y) / a.style.size, 1) for a, b in pairwise(lines) if a.y > b.y and b.text[0].islower()
    )
    leading = max(drops, key=drops.__getitem__, default=1.25)
    lengths = sorted(len(line.text) for line in lines if line.style == body)
    full = lengths[4 * len(lengths) // 5]
    for above, line in pairwise(lines):
        drop, has_ended = (above.y - line.y) / above.style.size, _SENTENCE_END.search(above.text[-9:])
        runs_on = not has_ended and line.text[0].islower()
        is_indented = line.x - above.x > 0.8 * line.style.size
        if line.page != above.page:
            yield "\f"
        elif drop > 1.2 * leading or (not runs_on and (line.style != above.style or drop < -1)):
            yield PARAGRAPH
        elif _ITEM.match(line.text) and (has_ended or len(above.text) < 0.8 * full or not line.text[0].isalnum()):
            yield LINE
        elif has_ended and (is_indented or len(above.text) < 0.7 * full):
            yield PARAGRAPH
        else:
            yield LINE if not runs_on and line.style == body and len(above.text) < 0.5 * full else SPACE


def _levels(lines: list[Line], gaps: list[str], body: Style) -> list[int | None]:
    """Of each line that is in a heading: a short paragraph in larger or bolder type, or one that a bookmark names."""
    found: dict[range, Style] = {}
    for first, end in pairwise([*(row for row, gap in enumerate(gaps) if gap != SPACE), len(lines)]):
        words, style = " ".join(line.text for line in lines[first:end]), lines[first].style
        is_larger, is_bolder = style.size > 1.1 * body.size, style.size >= body.size and style.is_bold > body.is_bold
        if lines[first].bookmark is not None or (
            len(words) < 200
            and sum(map(str.isalpha, words)) > 1
            and (is_larger or (is_bolder and words[-1] not in ".,"))
        ):
            found[range(first, end)] = style
    marked = {style for rows, style in found.items() if lines[rows.start].bookmark is not None}
    if len(marked) > 1:  # they tell the headings' type from that of an author's name or a table's header
        title = max(found.values())
        found = {rows: style for rows, style in found.items() if style in marked or style == title}
    ranks = {style: rank for rank, style in enumerate(sorted(set(found.values()), reverse=True))}
    levels: list[int | None] = [None] * len(lines)
    for rows, style in found.items():  # bookmarks order those that are set alike
        levels[rows.start : rows.stop] = [100 * ranks[style] + (lines[rows.start].bookmark or 0)] * len(rows)
    return levels
