"""A PDF as paragraphs. PDFium gives its lines, in the order in which they were written."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise, zip_longest

from fastcoref.core.document import Source
from fastcoref.io.compression import check_expansion
from fastcoref.io.formats.documents import Unreadable, unpacked
from fastcoref.io.formats.documents.pdf_lines import Line, Style, read_lines
from fastcoref.io.places import listed, warn_at
from fastcoref.text.extract import LINE, PARAGRAPH, SPACE, Extract
from fastcoref.text.layout import pages

_STREAM = re.compile(rb"(?<!end)stream\r?\n")
_NO_TITLE = re.compile(r"untitled|anonymous|^Microsoft \w+ - |\.[a-z]{3,4}$", re.IGNORECASE)  # as programs leave it
_ITEM = re.compile(r"[•◦▪●■\uf0b7]|[-–*] |\(?(?:\d{1,2}|[a-z])\) |\d{1,2}(?:\.\d{1,2})*\. ")
_SENTENCE_END = re.compile(r"[.?!:][\"”’')\]]*$")
_BROKEN, _LETTERS = re.compile(r"(\w[\w-]*)-$"), re.compile(r"[a-z][^\W\d_]*")
_FOLIO, _ROMAN = re.compile(r"(?<![\w.,])\d{1,4}(?![\w.,])", re.ASCII), re.compile("[ivxl]{1,7}")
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
    styles = Counter[Style]()
    for line in lines:
        styles[line.style] += len(line.text)
    body = max(styles, key=styles.__getitem__)
    lines = _without_running_heads(lines, body) or lines
    gaps = [PARAGRAPH, *_gaps(lines, body)]
    spellings = pages.spellings_in(" ".join(line.text for line in lines))
    rows = zip_longest(lines, gaps, _levels(lines, gaps, body), lines[1:], gaps[1:])
    is_broken = False
    for line, gap, level, following, next_gap in rows:
        extract.leave("" if is_broken else gap, is_firm=gap == LINE)
        words, is_broken = _unbroken(line.text, following.text, spellings) if next_gap == SPACE else (line.text, False)
        place = extract.write(words)
        if not extract.pages or extract.pages[-1][1] != line.page:
            extract.pages.append((place, line.page))
        if level is not None:
            start = extract.headings.pop()[0] if gap == SPACE else place
            extract.headings.append((start, extract.length, level))


def _unbroken(line: str, following: str, spellings: set[str]) -> tuple[str, bool]:
    """The line, less a hyphen that only print added; and whether its last word goes on."""
    first, second = _BROKEN.search(line[-40:]), _LETTERS.match(following)
    if not first or (second and second[0] in ("and", "or", "nor")):  # "pre- and post-war"
        return line, False
    is_own = not (second and first[1].isalpha()) or pages.is_compound(first[1].lower(), second[0], spellings)
    return line if is_own else line[:-1], True


def _without_running_heads(lines: list[Line], body: Style) -> list[Line]:
    """Such a line is at one height on several pages, with the same words or a number that keeps step with the pages."""
    signs: dict[int, set[tuple[int, object]]] = {}
    for _, rows in groupby(range(len(lines)), lambda row: lines[row].page):
        upwards = sorted(rows, key=lambda row: lines[row].y)
        outer = {upwards[0]: upwards[1:2], upwards[-1]: upwards[-2:-1]}
        for row in upwards:
            line = lines[row]
            is_apart = any(abs(line.y - lines[other].y) > 1.8 * body.size for other in outer.get(row, ()))
            if line.style.size <= 1.25 * body.size and (line.margin or (is_apart and line.style <= body)):
                numbers = [int(each) - line.page for each in _FOLIO.findall(line.text)]
                words = "roman" if _ROMAN.fullmatch(line.text) else line.text
                signs[row] = {(round(line.y / 4), sign) for sign in (words, *numbers)}
    counts = Counter(sign for sign, _ in {(sign, lines[row].page) for row in signs for sign in signs[row]})
    fewest = {row: 2 if lines[row].margin else max(3, lines[-1].page // 4) for row in signs}
    return [line for row, line in enumerate(lines) if all(counts[sign] < fewest[row] for sign in signs.get(row, ()))]


def _gaps(lines: list[Line], body: Style) -> Iterator[str]:
    """Between each two lines: a paragraph's end, a line that was ended on purpose, or a wrap."""
    drops = Counter(
        round((a.y - b.y) / a.style.size, 1) for a, b in pairwise(lines) if a.y > b.y and b.text[0].islower()
    )
    leading = max(drops, key=drops.__getitem__, default=1.25)
    lengths = sorted(len(line.text) for line in lines if line.style == body)
    full = lengths[4 * len(lengths) // 5]
    for above, line in pairwise(lines):
        drop, has_ended = (above.y - line.y) / above.style.size, _SENTENCE_END.search(above.text[-9:])
        goes_on = not has_ended and line.text[0].islower()
        is_indented = line.x - above.x > 0.8 * line.style.size
        if line.page != above.page:
            yield SPACE if line.style == above.style and pages.runs_on(above.text, line.text, True) else PARAGRAPH
        elif drop > 1.2 * leading or (not goes_on and (line.style != above.style or drop < -1)):
            yield PARAGRAPH
        elif _ITEM.match(line.text) and (has_ended or len(above.text) < 0.8 * full or not line.text[0].isalnum()):
            yield LINE
        elif has_ended and (is_indented or len(above.text) < 0.7 * full):
            yield PARAGRAPH
        else:
            yield LINE if not goes_on and line.style == body and len(above.text) < 0.5 * full else SPACE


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
    marked = {style: depth for rows, style in found.items() if (depth := lines[rows.start].bookmark) is not None}
    if len(marked) > 1:  # they tell the headings' type from that of an author's name or a table's header
        title = max(found.values())
        found = {rows: style for rows, style in found.items() if style in marked or style == title}
    ranks = {style: rank for rank, style in enumerate(sorted(set(found.values()), reverse=True))}
    levels: list[int | None] = [None] * len(lines)
    for rows, style in found.items():  # bookmarks order those that are set alike
        depth = lines[rows.start].bookmark
        depth = marked.get(style, 0) if depth is None else depth
        levels[rows.start : rows.stop] = [100 * ranks[style] + depth] * len(rows)
    return levels
