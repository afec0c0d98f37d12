"""A saved web page."""

import re

from fastcoref.core.document import Source
from fastcoref.io.formats.base import Head
from fastcoref.text.extract import Extract
from fastcoref.text.visible import read_html

_START = re.compile(r"\s*(?:<\?xml[^<>]*>\s*)?<(?:!doctype html|html)\b", re.IGNORECASE)


def recognise(head: Head) -> bool:
    return bool(_START.match(head.text))


def read(source: Source, extract: Extract) -> None:
    read_html(source.lines[0], extract)
