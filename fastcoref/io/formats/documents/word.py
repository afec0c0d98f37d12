"""Word's .docx, by way of the HTML that mammoth makes of it."""

import re
from io import BytesIO

from fastcoref.core.document import Source
from fastcoref.io.formats.documents import Unreadable, as_zip
from fastcoref.text.extract import Extract
from fastcoref.text.visible import read_html

_STYLES = "p.Title => h0:fresh\np[style-name='Title'] => h0:fresh"
_FIELD = re.compile(rb"</?w:fldSimple\b[^<>]*>")
_BREAK = re.compile(rb"<w:(?:br|cr)\b[^<>]*/>")
_LINK_BACK = re.compile(r'<a href="#\w+-ref-\d+">↑</a>')  # which mammoth adds to each note


def recognise(start: bytes) -> bool:
    return start.startswith(b"PK\x03\x04") and b"word/" in start


def read(source: Source, extract: Extract) -> None:
    import mammoth

    if source.lines[0].startswith("\xd0\xcf\x11\xe0"):
        raise Unreadable("is locked with a password, or is an older Word file; save it as .docx without a password")
    page = mammoth.convert_to_html(
        _simplified(source),
        style_map=_STYLES,
        include_embedded_style_map=False,
        external_file_access=False,
        convert_image=lambda image: [],
    )
    read_html(_LINK_BACK.sub("", page.value), extract)


def _simplified(source: Source) -> BytesIO:
    """Its markup alone, less what makes mammoth drop the words of a field, or glue those around a page break."""
    from zipfile import ZipFile

    with as_zip(source) as original, ZipFile(copy := BytesIO(), "w") as simpler:
        for name in dict.fromkeys(name for name in original.namelist() if name.endswith((".xml", ".rels"))):
            simpler.writestr(name, _BREAK.sub(b"<w:br/>", _FIELD.sub(b"", original.read(name))))
    return copy
