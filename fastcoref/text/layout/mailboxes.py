"""The people in a header such as From or To, and where each stands in it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from fastcoref.text import english
from fastcoref.text.participants import Kind, kind_of_label

_LONGEST = 2000  # characters that are searched for names
_ITEM = re.compile(r'(?:"(?:[^"\\]|\\.){0,200}"|\([^()]{0,200}\)|[^,;])+')
# Mail programs show an address in other brackets than they send it in, or twice.
_SHOWN_ADDRESS = re.compile(
    r"[<\[(] ?(?:mailto:)?([^\s<>\[\]()]{1,64}@[\w.-]{1,250})(?:<mailto:[^<>]{1,320}>)? ?[>\])]"
)
_GROUP = re.compile(r"\A[\w -]{1,60}:(?=[^;]*;)")  # "Team: Ben, Rosa;" and "undisclosed-recipients:;"
_AFFILIATION = re.compile(r" [-–—|/@•·] | (?:via|at|from) | ?[(\[|/]|, (?=(?:Ph\.?D|M\.?D|MBA|Esq|Jr|Sr)\b)")
_SURNAME_FIRST = re.compile(r"[\w'’-]{1,30}, [\w'’-]{1,30}(?: \w\.?)?(?![\w'’@.-])")


class Mailbox(NamedTuple):
    start: int
    end: int
    name: str
    address: str = ""


def mailboxes(text: str, start: int, end: int) -> list[Mailbox]:
    value = text[start : min(end, start + _LONGEST)].replace("\n", " ")
    value = _GROUP.sub(lambda group: " " * len(group[0]), value)
    found = (_mailbox(value[first:last], start + first) for first, last in _items(value))
    return list(filter(None, found))


def is_surely_person(name: str) -> bool:
    """One word may be a town that the dictionary lacks."""
    return kind_of_label(name, False) is Kind.PERSON or (" " in name and kind_of_label(name, False) is Kind.NAME)


def _items(value: str) -> Iterator[tuple[int, int]]:
    """Outlook writes "Klein, Rosa" without quotation marks, but "Ben, Rosa" are two."""
    items = _ITEM.finditer(value)
    for item in items:
        word, first = item[0].strip(), item.end() - len(item[0].lstrip())
        is_surname = " " not in word and (";" in value or not english.is_first_name(word.lower()))
        is_reversed = is_surname and _SURNAME_FIRST.match(value, first)
        yield first, next(items, item).end() if is_reversed else item.end()


def _mailbox(item: str, start: int) -> Mailbox | None:
    from email.errors import MessageError  # these take longer to import than a short text to resolve
    from email.header import decode_header, make_header
    from email.utils import parseaddr

    written, address = item, ""
    if shown := _SHOWN_ADDRESS.search(item):
        written, address = item[: shown.start()], shown[1]
    elif "@" in item:
        written, address = parseaddr(item.strip().strip("'"))
        written, address = (written, address) if "@" in address and " " not in address else (item, "")
    written = written.strip().strip("\"'").strip()
    name = written.replace("\\", "")
    with suppress(MessageError, ValueError, LookupError):
        name = str(make_header(decode_header(name)))
    parts = [part for each in _AFFILIATION.split(name) if any(map(str.isalpha, part := each.strip(" \"')]")))]
    domain = address.partition("@")[2].lower().replace("-", "")
    parts[1:] = [part for part in parts[1:] if "".join(filter(str.isalnum, part.lower())) not in domain]  # the firm
    name = next(filter(is_surely_person, parts), parts[0] if parts else address)
    before_comma = name.partition(", ")[0]
    if " " in before_comma and kind_of_label(before_comma, False) is Kind.PERSON:  # "Ben Ode, Acme" is not reversed
        name = before_comma
    place = next((each for each in (name, written, address) if each and each in item), "")
    if not (name and place):
        return None
    return Mailbox(start + item.index(place), start + item.index(place) + len(place), " ".join(name.split()), address)
