"""Word's .docx, by way of the HTML that mammoth makes of it."""

import re
from io import BytesIO

from fastcoref.core.document import Source
from fastcoref.io.formats.documents import Unreadable, as_zip, unpacked
from fastcoref.text.extract import Extract
from fastcoref.text.visible import read_html

_STYLES = "p.Title => h0:fresh\np[style-name='Title'] => h0:fresh"
_LINK_BACK = re.compile(r'<a href="#\w+-ref-\d+">↑</a>')  # which mammoth adds to each note


def recognise(start: bytes) -> bool:
    return start.startswith(b"PK\x03\x04") and b"word/" in start


def read(source: Source, extract: Extract) -> None:
    import mammoth

    if source.lines[0].startswith("\xd0\xcf\x11\xe0"):
        raise Unreadable("is locked with a password, or is an older Word file; save it as .docx without a password")
    as_zip(source).close()
    page = mammoth.convert_to_html(
        BytesIO(unpacked(source)),
        style_map=_STYLES,
        include_embedded_style_map=False,
        external_file_access=False,
        convert_image=lambda image: [],
    )
    read_html(_LINK_BACK.sub("", page.value), extract)
