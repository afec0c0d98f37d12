"""A record's offsets in UTF-16 code units, in which a character beyond U+FFFF, such as an emoji, counts twice."""

import re
from bisect import bisect_left
from collections.abc import Callable
from typing import Any

_WIDE = re.compile("[\U00010000-\U0010ffff]")


def in_utf_16(record: dict[str, Any]) -> dict[str, Any]:
    old, new = (_counter(record[key]) for key in ("text", "resolved_text"))
    counters = {"start": old, "end": old, "new_start": new, "new_end": new}

    def recounted(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: counters[key](each) if key in counters else recounted(each) for key, each in value.items()}
        return list(map(recounted, value)) if isinstance(value, list) else value

    clusters = [[list(map(old, span)) for span in cluster] for cluster in record["clusters"]]
    ours = {key: recounted(record[key]) for key in ("entities", "edits", "characters", "quotations")}
    return record | ours | {"clusters": clusters}


def _counter(text: str) -> Callable[[int], int]:
    wide = [each.start() for each in _WIDE.finditer(text)]
    return lambda offset: offset + bisect_left(wide, offset)
