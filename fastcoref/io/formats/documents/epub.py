"""An EPUB: its chapters in reading order, as one document."""

import codecs
import posixpath
from urllib.parse import unquote

from fastcoref.core import limits
from fastcoref.core.document import Source
from fastcoref.core.errors import LimitError
from fastcoref.io.formats.documents import Unreadable, as_zip
from fastcoref.text.extract import Extract
from fastcoref.text.visible import read_html

_ENCRYPTION = "META-INF/encryption.xml"


def recognise(start: bytes) -> bool:
    return start.startswith(b"PK\x03\x04") and b"application/epub+zip" in start[:100]


def read(source: Source, extract: Extract) -> None:
    from xml.etree.ElementTree import fromstring

    with as_zip(source) as book:
        path = fromstring(book.read("META-INF/container.xml")).findall(".//{*}rootfile")[0].attrib["full-path"]
        package = fromstring(book.read(path))
        items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
        spine = [items[entry.get("idref")] for entry in package.iterfind("{*}spine/{*}itemref")]
        chapters = dict.fromkeys(
            posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(item.attrib["href"])))
            for item in spine
            if "html" in item.get("media-type", "html") and "nav" not in item.get("properties", "").split()
        )
        ciphers = fromstring(book.read(_ENCRYPTION) if _ENCRYPTION in book.namelist() else "<none/>")
        if any(unquote(each.get("URI", "")) in chapters for each in ciphers.iterfind(".//{*}CipherReference")):
            raise Unreadable("is locked with DRM; get a copy without it")  # fonts alone may be scrambled in any book
        if sum(book.getinfo(chapter).file_size for chapter in chapters) > limits.MAX_MARKUP_BYTES:
            raise LimitError(f"its chapters have more than {limits.MAX_MARKUP_BYTES:,} bytes; split it")
        extract.title = package.findtext(".//{*}title") or ""
        for data in map(book.read, chapters):
            is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # the standard allows these two
            read_html(data.decode("utf-16" if is_wide else "utf-8-sig"), extract)
