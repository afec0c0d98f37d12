"""What a reader sees of HTML. Web pages, mail, EPUB and Word files all come this way."""

import re
from collections import Counter
from html import unescape
from html.parser import HTMLParser

from fastcoref.text.extract import CELL, LINE, PARAGRAPH, SPACE, Extract
from fastcoref.text.layout.html import BLOCK

Anchor = tuple[int, int, int, int]  # a run of words: its start and end in the text, and in the HTML

_UNSEEN = {"script", "style", "template", "noscript", "svg", "select", "iframe", "title", "rp", "annotation"}
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_ENDED_BY = {"li": ("li",), "tr": ("tr",), "dd": ("dd", "dt"), "td": ("td", "th", "tr"), "th": ("td", "th", "tr")}
_DEEPEST = 200  # elements inside a hidden one
_FIRM_GAPS = {"td": CELL, "th": CELL, "tr": LINE, "li": LINE, "table": PARAGRAPH, "ul": PARAGRAPH, "ol": PARAGRAPH}
_CODE = {"pre", "code", "kbd", "samp", "tt"}
_HEADING = re.compile(r"h[0-6]")  # h0 is our own, for a title
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_RUN = re.compile(r"&[#\w]{1,32};?|&|[^\s&]+(?: [^\s&]+)*|\s+")


def read_html(source: str, extract: Extract) -> list[Anchor]:
    reader = _Reader(source, extract)
    # Without `close`, what is left unfinished is dropped as in a browser, and not parsed anew from each character.
    reader.feed(source + "<p>")
    return reader.anchors


def _ends_by_itself(hidden: list[str], following: str) -> bool:
    """Some elements need no end tag."""
    if hidden[0] == "p":
        return following != "br" and bool(BLOCK.fullmatch(following))
    return following in _ENDED_BY.get(hidden[0], ()) and {"ul", "ol", "dl", "table"}.isdisjoint(hidden)


class _Reader(HTMLParser):
    def __init__(self, source: str, extract: Extract) -> None:
        super().__init__()
        self._source, self._extract = source, extract
        self._line_starts = [0, *(each.end() for each in re.finditer("\n", source))]
        self.anchors: list[Anchor] = []
        self._hidden: list[str] = []  # the open elements, from the outermost that is hidden
        self._unclosed = Counter[str]()
        self._last_cell: int | None = None  # the count of anchors where the row's last cell began
        self._open: dict[str, int] = {}  # a heading and code, by tag: the first anchor in it
        self._is_after_break = False

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        """HTML takes "<![" for a comment. Older versions of the library raise an error."""
        return self.parse_bogus_comment(i)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._hidden and _ends_by_itself(self._hidden, tag):
            self._close_hidden(0)
        values = dict(attrs)
        self._unclosed[tag] += tag not in _VOID
        if self._hidden or tag in _UNSEEN or "hidden" in values or _HIDING_STYLE.search(values.get("style") or ""):
            self._hidden += [tag] * (tag not in _VOID and len(self._hidden) < _DEEPEST)
            return
        if _FIRM_GAPS.get(tag) == CELL and self._last_cell == len(self.anchors):
            self._extract.write("")  # an empty cell keeps its column
        if tag in _FIRM_GAPS:
            self._last_cell = len(self.anchors) if _FIRM_GAPS[tag] == CELL else None
        self._part_at(tag, _FIRM_GAPS.get(tag))
        if _HEADING.fullmatch(tag) or (tag in _CODE and _CODE.isdisjoint(self._open)):
            self._open[tag] = len(self.anchors)

    def handle_endtag(self, tag: str) -> None:
        if tag in self._hidden:
            return self._close_hidden(len(self._hidden) - 1 - self._hidden[::-1].index(tag))
        if tag in _VOID or (self._hidden and not self._unclosed[tag]):
            return
        self._close_hidden(0)  # the element around it ends
        self._unclosed[tag] -= self._unclosed[tag] > 0
        self._part_at(tag, PARAGRAPH if _FIRM_GAPS.get(tag) == PARAGRAPH else None)
        if (first := self._open.pop(tag, len(self.anchors))) < len(self.anchors):
            span = self.anchors[first][0], self._extract.length
            if tag in _CODE:
                self._extract.code.append((*span, tag == "pre"))
            elif not self._extract.headings or self._extract.headings[-1][1] <= span[0]:
                self._extract.headings.append((*span, int(tag[1])))

    def _close_hidden(self, depth: int) -> None:
        self._unclosed.subtract(self._hidden[depth:])
        del self._hidden[depth:]

    def _part_at(self, tag: str, firm_gap: str | None) -> None:
        if firm_gap:
            self._extract.leave(firm_gap, is_firm=True)
        elif tag == "br":
            self._extract.leave(PARAGRAPH if self._is_after_break else LINE)
            self._is_after_break = True
        elif tag in ("pre", "h0") or BLOCK.fullmatch(tag):
            self._extract.leave(PARAGRAPH)

    def handle_data(self, data: str) -> None:
        if self._hidden:
            if self._hidden == ["title"] and not self._extract.title:
                self._extract.title = data
            return
        line, column = self.getpos()
        start = self._line_starts[line - 1] + column
        end = self._source.find("<", start + 1)
        end = start + 1 if data == "<" else len(self._source) if end < 0 else end
        for run in _RUN.finditer(self._source, start, end):
            words = unescape(run[0])
            if words.isspace() and "pre" not in self._open:
                self._extract.leave(SPACE)
            elif words:
                self.anchors.append((self._extract.write(words), self._extract.length, *run.span()))
                self._is_after_break = False
