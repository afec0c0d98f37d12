"""ACE 2005: an ``.apf.xml`` of entities, and beside it the ``.sgm`` whose characters they count."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from fastcoref.core import limits
from fastcoref.core.document import Document, Source
from fastcoref.core.errors import InputError, LimitError
from fastcoref.io.blocks import whole_text
from fastcoref.io.formats import characters
from fastcoref.io.formats.annotation import check_nesting, entity_numbers
from fastcoref.io.formats.base import Head
from fastcoref.io.places import error_at, fallback_name, quoted, shown, split_path

_SGM_START = re.compile(r"\s*<DOC>\s*<DOCID>")
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")  # the .sgm need not be well-formed, so no XML parser reads it
_SUFFIX = re.compile(r"\.(apf\.xml|sgm)((?:\.gz|\.zst|\.bz2|\.xz)?)$", re.IGNORECASE)
_ReadBeside = Callable[[str], tuple[str, str]]  # from a file's name to its path and text


@dataclass
class _Quote:
    """A ``charseq``: the text that is said to lie between two offsets."""

    line: int
    start: str
    last: str
    pieces: list[str] = field(default_factory=list)


@dataclass
class _Mention:
    id: str
    line: int
    entity: int
    type: str
    quotes: dict[str, _Quote] = field(default_factory=dict)  # by "extent" and "head"


class _Annotation:
    """The entity mentions of an APF file. Expat loads no DTD, and entity declarations are refused."""

    def __init__(self, source: Source) -> None:
        self.name = ""
        self.mentions: list[_Mention] = []
        self._source = source
        self._open = [""] * 3  # the elements around this place, after some padding
        self._entity = (0, "")
        self._quote: _Quote | None = None
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._characters
        parser.EntityDeclHandler = lambda *_: self._refuse("declares an XML entity, which ACE files never do")
        try:
            parser.Parse(source.lines[0].encode(errors="replace"), True)
        except expat.ExpatError as error:
            raise error_at(source, error.lineno - 1, f"not ACE's XML: {expat.ErrorString(error.code)}") from error

    def _refuse(self, problem: str, kind: type[InputError] = InputError) -> None:
        raise error_at(self._source, self._parser.CurrentLineNumber - 1, problem, kind)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        line = self._parser.CurrentLineNumber - 1
        if len(self._open) == 3 and tag != "source_file":
            self._refuse(f"an ACE annotation starts with <source_file>, not {quoted(tag)}")
        if len(self._open) > limits.MAX_RECORD_DEPTH:
            self._refuse(f"elements nest more than {limits.MAX_RECORD_DEPTH} deep", LimitError)
        if tag == "document":
            self.name = attributes.get("DOCID", "")
        elif tag == "entity":
            self._entity = (self._entity[0] + 1, attributes.get("TYPE", ""))
        elif tag == "entity_mention":
            self.mentions.append(_Mention(attributes.get("ID", ""), line, *self._entity))
        elif tag == "charseq" and self._open[-2] == "entity_mention":
            self._quote = _Quote(line, attributes.get("START", ""), attributes.get("END", ""))
            self.mentions[-1].quotes[self._open[-1]] = self._quote
        self._open.append(tag)

    def _characters(self, text: str) -> None:
        if self._quote:
            self._quote.pieces.append(text)

    def _end(self, tag: str) -> None:
        self._open.pop()
        self._quote = None


def recognise(head: Head) -> bool:
    return bool(_SGM_START.match(head.text)) or (head.text.lstrip().startswith("<") and "<source_file" in head.text)


def split(lines: Iterable[str], path: str, first_line: int, read_beside: _ReadBeside) -> Iterator[Source]:
    """Either file of the pair stands for the document. Both are read here, since a worker may not reach them."""
    annotation = whole_text(lines, path, limits.MAX_DOCUMENT_CHARACTERS)
    if _SGM_START.match(annotation):
        fields = {"sgm": annotation}
        path, annotation = _companion(path, ".apf.xml", read_beside)
    else:
        try:
            fields = {"sgm": _companion(path, ".sgm", read_beside)[1]}
        except InputError as error:
            fields = {"problem": str(error)}  # a fault of the annotation itself comes first
    declaration = annotation.lstrip()
    line = first_line + annotation.count("\n", 0, len(annotation) - len(declaration))
    yield Source("ace", path, line, [declaration], fields)


def _companion(path: str, suffix: str, read_beside: _ReadBeside) -> tuple[str, str]:
    name = split_path(path)[1]
    other, found = _SUFFIX.subn(lambda old: suffix + old[2], name)
    if not found or other == name:
        raise InputError.at(shown(path), None, "an ACE document is two files in one folder: NAME.apf.xml and NAME.sgm")
    try:
        return read_beside(other)
    except InputError as error:
        raise type(error)(f"{error}; {path} needs it") from error


def parse(source: Source, text_field: str) -> Document:
    annotation = _Annotation(source)
    if "problem" in source.fields:
        raise InputError(source.fields["problem"])
    text = _TAG.sub("", source.fields["sgm"])
    try:
        extents, heads = _locate(annotation.mentions, text, source)
    except InputError:
        # The offsets may be from before the file was saved with other line ends or decomposed accents.
        as_published = unicodedata.normalize("NFC", re.sub("\r\n?", "\n", text))
        if as_published == text:
            raise
        text = as_published
        extents, heads = _locate(annotation.mentions, text, source)
    check_nesting(extents, source)
    name = annotation.name or fallback_name(source.path).removesuffix(".apf")
    kept = Source("ace", source.path, named=bool(annotation.name))
    document = characters.tokenise(Document(name, text=text, source=kept), extents + heads)
    entities = entity_numbers([mention.entity for mention in annotation.mentions])
    return characters.with_mentions(document, extents, entities, heads, [m.type for m in annotation.mentions])


def _locate(
    mentions: list[_Mention], text: str, source: Source
) -> tuple[list[characters.CharacterSpan], list[characters.CharacterSpan]]:
    """Each mention's extent and head, checked against the text that it quotes."""
    extents, heads = [], []
    for mention in mentions:
        if "extent" not in mention.quotes:
            raise error_at(source, mention.line, f"mention {mention.id!r} has no extent")
        extents.append(_span(mention, "extent", text, source))
        heads.append(_span(mention, "head", text, source) if "head" in mention.quotes else extents[-1])
    return extents, heads


def _span(mention: _Mention, part: str, text: str, source: Source) -> characters.CharacterSpan:
    quote = mention.quotes[part]
    if not all(offset.isdecimal() and len(offset) < 10 for offset in (quote.start, quote.last)):
        raise error_at(source, quote.line, f"the {part} of mention {mention.id!r} needs numbers as START and END")
    start, end = int(quote.start), int(quote.last) + 1
    found, said = text[start:end], "".join(quote.pieces)
    if end > len(text) or not found.strip() or _comparable(found) != _comparable(said):
        problem = f"the {part} of mention {mention.id!r} is {quoted(said)}, but the .sgm has {quoted(found)}"
        raise error_at(source, quote.line, f"{problem} at {start} to {end - 1}")
    return start, end


def _comparable(text: str) -> list[str]:
    """Offsets count "&amp;" as five characters, and a quotation may or may not have it resolved."""
    resolved = re.sub(r"&#?\w{1,8};", lambda reference: html.unescape(reference[0]), text)
    return unicodedata.normalize("NFC", resolved).split()
