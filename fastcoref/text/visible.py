"""What a reader sees of HTML. Web pages, mail, EPUB and Word files all come this way."""

import re
from html import unescape
from html.parser import HTMLParser

from fastcoref.text.extract import CELL, LINE, PARAGRAPH, SPACE, Extract
from fastcoref.text.layout.html import BLOCK

Anchor = tuple[int, int, int, int]  # a run of words: its start and end in the text, and in the HTML

_UNSEEN = {"script", "style", "template", "noscript", "svg", "select", "iframe", "title", "rp", "annotation"}
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_MAY_STAY_OPEN = {"p", "li", "dd", "dt", "td", "th", "tr"}
_FIRM_GAPS = {"td": CELL, "th": CELL, "tr": LINE, "li": LINE, "table": PARAGRAPH, "ul": PARAGRAPH, "ol": PARAGRAPH}
_CODE = {"pre", "code", "kbd", "samp", "tt"}
_HEADING = re.compile(r"h[0-6]")  # h0 is our own, for a title
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_RUN = re.compile(r"&[#\w]{1,32};?|&|[^\s&]+(?: [^\s&]+)*|\s+")


def read_html(source: str, extract: Extract) -> list[Anchor]:
    reader = _Reader(source, extract)
    # Without `close`, what is left unfinished is dropped as in a browser, and not parsed anew from each character.
    reader.feed(source + "<p>")
    return reader.anchors


class _Reader(HTMLParser):
    def __init__(self, source: str, extract: Extract) -> None:
        super().__init__()
        self._source, self._extract = source, extract
        self._line_starts = [0, *(each.end() for each in re.finditer("\n", source))]
        self.anchors: list[Anchor] = []
        self._hidden_by, self._hidden_depth = "", 0
        self._open: dict[str, int] = {}  # a heading and code, by tag: the first anchor in it
        self._is_after_break = False

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        """HTML takes "<![" for a comment. Older versions of the library raise an error."""
        return self.parse_bogus_comment(i)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._is_hidden(tag, 1):
            return
        values = dict(attrs)
        if tag in _UNSEEN or "hidden" in values or _HIDING_STYLE.search(values.get("style") or ""):
            self._hidden_by, self._hidden_depth = tag, int(tag not in _VOID)
            return
        self._part_at(tag, _FIRM_GAPS.get(tag))
        if _HEADING.fullmatch(tag) or (tag in _CODE and _CODE.isdisjoint(self._open)):
            self._open[tag] = len(self.anchors)

    def handle_endtag(self, tag: str) -> None:
        if self._is_hidden(tag, -1) or tag == "br":
            return
        self._part_at(tag, PARAGRAPH if _FIRM_GAPS.get(tag) == PARAGRAPH else None)
        if (first := self._open.pop(tag, len(self.anchors))) < len(self.anchors):
            span = self.anchors[first][0], self._extract.length
            if tag in _CODE:
                self._extract.code.append((*span, tag == "pre"))
            elif not self._extract.headings or self._extract.headings[-1][1] <= span[0]:
                self._extract.headings.append((*span, int(tag[1])))

    def _is_hidden(self, tag: str, step: int) -> bool:
        if self._hidden_by in _MAY_STAY_OPEN and (tag == self._hidden_by or tag in ("ul", "ol", "table", "div")):
            self._hidden_depth = 0
        is_hidden = self._hidden_depth > 0
        self._hidden_depth += step * (is_hidden and tag == self._hidden_by)
        return is_hidden

    def _part_at(self, tag: str, firm_gap: str | None) -> None:
        if firm_gap:
            self._extract.leave(firm_gap, is_firm=True)
        elif tag == "br":
            self._extract.leave(PARAGRAPH if self._is_after_break else LINE)
            self._is_after_break = True
        elif tag in ("pre", "h0") or BLOCK.fullmatch(tag):
            self._extract.leave(PARAGRAPH)

    def handle_data(self, data: str) -> None:
        if self._hidden_depth:
            if self._hidden_by == "title" and not self._extract.title:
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
