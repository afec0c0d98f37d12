"""What all parts of a web page share: escaping, and the entities' colours."""

import re
from html import escape

_HUES = (210, 25, 140, 320, 50, 265, 175, 0, 90, 235, 295)
_NOT_IN_HTML = re.compile("[\x00\ud800-\udfff]")
_CONTROLS = re.compile("[\x01-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def as_text(text: str) -> str:
    """Escaped for content and attributes. The parser would drop a carriage return, and a terminal obey the rest."""
    return _CONTROLS.sub(lambda found: f"&#{ord(found[0])};", _NOT_IN_HTML.sub("\ufffd", escape(text)))


def hue(entity: int) -> int:
    return _HUES[entity % len(_HUES)]
