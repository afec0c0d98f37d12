"""All that is asked of PDFium: each line of a PDF, with its place and type."""

import ctypes
import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

from fastcoref.io.formats.documents import Unreadable
from fastcoref.text.extract import check_length

_LINE = re.compile(r"[^\s\ufffe\x02][^\r\n\ufffe\x02]*([\ufffe\x02]?)")  # these two stand for a hyphen at its end
_BOLD = re.compile(rb"bold|black|heavy|-medi|cmbx", re.IGNORECASE)
_NUMBERING = re.compile(r"^[\d. ]+|\W+")
_MARGIN = 0.08  # of a page's height; the text itself keeps further from the edge
_ONE_AT_A_TIME = threading.Lock()  # PDFium is not thread-safe


class Style(NamedTuple):
    size: float
    is_bold: bool


class Line(NamedTuple):
    text: str
    page: int
    x: float
    y: float  # upwards
    style: Style
    margin: bool  # whether it lies in that above or below the text
    bookmark: int | None  # the depth of one that names it


def read_lines(data: bytes) -> tuple[str, list[Line], list[int]]:
    """Also the file's title, and the pages that hold a picture and no text."""
    import pypdfium2

    lines, pictures, length = list[Line](), [], 0
    with _ONE_AT_A_TIME:
        try:
            pdf = pypdfium2.PdfDocument(data)
        except pypdfium2.PdfiumError as error:
            if "password" in str(error).lower() or "security" in str(error).lower():
                raise Unreadable("is locked with a password; save a copy without one") from error
            raise
        with closing(pdf):
            targets = ((mark, mark.get_dest()) for mark in pdf.get_toc())
            bookmarks = {(to.get_index(), _bare(mark.get_title())): mark.level for mark, to in targets if to}
            for number in range(len(pdf)):
                with closing(pdf[number]) as page:
                    own = list(_lines_of(page, number, bookmarks))
                    if not own and next(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]), None):
                        pictures.append(number + 1)
                lines += own
                length += sum(len(line.text) for line in own)
                check_length(length)
            return pdf.get_metadata_value("Title"), lines, pictures


def _bare(heading: str) -> str:
    return _NUMBERING.sub("", heading.casefold())


def _lines_of(page: Any, number: int, bookmarks: dict[tuple[int, str], int]) -> Iterator[Line]:
    from pypdfium2 import raw

    characters, (_, bottom, _, top) = page.get_textpage(), page.get_bbox()
    text, matrix, font = characters.get_text_range(), raw.FS_MATRIX(), ctypes.create_string_buffer(256)
    x, y, units, counted = ctypes.c_double(), ctypes.c_double(), 0, 0

    margin = _MARGIN * (top - bottom)

    def style_at(index: int) -> Style:
        raw.FPDFText_GetMatrix(characters, index, matrix)
        raw.FPDFText_GetFontInfo(characters, index, font, len(font), None)
        size = abs(raw.FPDFText_GetFontSize(characters, index)) * math.hypot(matrix.c, matrix.d)
        return Style(max(round(2 * size) / 2, 0.5), bool(_BOLD.search(font.value)))

    for found in _LINE.finditer(text):
        words = found[0].removesuffix(found[1]).rstrip()
        units += len(text[counted : found.start()].encode("utf-16-le")) // 2  # in which PDFium counts
        counted, middle = found.start(), len(words[: len(words) // 2 + 1].rstrip()) - 1
        places = [raw.FPDFText_GetCharIndexFromTextIndex(characters, units + at) for at in (0, middle, len(words) - 1)]
        styles = sorted(map(style_at, places))  # a line may start with a large letter, or end with a small figure
        raw.FPDFText_GetCharOrigin(characters, places[0], x, y)
        yield Line(
            " ".join(words.split()) + "-" * bool(found[1]),
            number + 1,
            x.value,
            y.value,
            Style(styles[1].size, all(style.is_bold for style in styles)),
            not bottom + margin < y.value < top - margin,
            bookmarks.get((number, _bare(words))) if bookmarks and _bare(words) else None,
        )
