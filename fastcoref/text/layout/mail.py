"""Mail: who wrote each message of a thread, and to whom."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from fastcoref.text import english
from fastcoref.text.layout.addresses import EMAIL
from fastcoref.text.layout.draft import Draft, Voice
from fastcoref.text.layout.mailboxes import Mailbox, is_surely_person, mailboxes
from fastcoref.text.participants import Directory, Kind, kind_of_label

_SIGN = re.compile(r":(?:(?<=(?i:from):)[^\n]|(?:(?<=wrote:)|(?<=writes:)) *\n)")
_OPENING = re.compile(
    rf"\s{{0,999}}(?:(?:Subject|Re): .*\n\s{{0,999}})?(?i:{'|'.join(english.GREETINGS)})\b.{{0,60}}\n"
)
_FIELD = re.compile(r"([A-Za-z][\w.-]{0,60}):\s*")  # any header, as RFC 5322 has them
# One that no speaker or heading would be called.
_HEADER = re.compile(
    r"(?i:from|to|cc|bcc|sent|date|subject|re|importance|attachments|references|received|\w+(?:-\w+)+):"
)
_SEPARATOR = re.compile(r"(?i:-{2,} ?(?:original|forwarded) message ?-{2,}|begin forwarded message:|_{10,})")
_NAME = r"[^\W\d_][\w.'’-]{0,30}(?: [^\W\d_][\w.'’-]{0,30}){0,4}"
_ADDRESS = rf"[<\[(] ?(?:mailto:)?(?P<address>{EMAIL})(?:<mailto:{EMAIL}>)? ?[>\])]"
_ATTRIBUTION = re.compile(
    rf"(?:On\s.{{0,80}}(?:\d\s[AaPp]\.?[Mm]\.?|\d\s[A-Z]{{1,2}}[ST]T?|\d|,|day)\s+)?"
    rf"\"?(?:(?P<name>(?:[\w'’-]{{1,30}}, )??{_NAME})(?: [-–|/(@][^<>\n]{{1,60}}?)?\"?\s*(?:{_ADDRESS})?"
    rf"|<?(?P<bare>{EMAIL})>?)"
    r"[\s>]+(?:wrote|writes):",
    re.DOTALL,
)
_GREETING = re.compile(rf"(?:(?i:{'|'.join(english.GREETINGS)}),? )?(?P<name>{_NAME}?) ?[,:!]$")
_FAREWELL = re.compile(rf"(?i:{'|'.join(english.FAREWELLS)})[,.!]?|--")
_SIGNATURE = re.compile(rf"[-–—~]? ?(?P<name>{_NAME})")
_LAST_LINE = re.compile(rf"(?:(?i:{'|'.join(english.FAREWELLS)}), )?{_SIGNATURE.pattern}")
_LONGEST_ENDING = 8  # lines from the farewell on
_DEEPEST = 50  # levels of quotation


class _Line(NamedTuple):
    start: int  # after its marks of quotation
    end: int
    depth: int  # how many of those it has
    text: str


@dataclass(eq=False)
class _Message:
    writer: Mailbox | None = None
    recipients: list[Mailbox] = field(default_factory=list)
    copied: list[Mailbox] = field(default_factory=list)
    quoted_by: "_Message | None" = None
    quotes: "_Message | None" = None
    body: list[_Line] = field(default_factory=list)


def read(draft: Draft) -> bool:
    """False if the text is no mail."""
    is_letter = bool(_OPENING.match(draft.text))
    if not is_letter and not (draft.has(":") and _SIGN.search(draft.text)):
        return False
    thread = _Thread(draft.text)
    if not any(message.writer or (is_letter and _signature(message)) for message in thread.messages):
        return False
    people = _People(thread.messages)
    for message in thread.messages:
        for mailbox in filter(None, [message.writer, *message.recipients, *message.copied]):
            draft.add_label(mailbox.start, mailbox.end, people.name_of(mailbox))
            draft.breaks += mailbox[:2]
    voices = {message: people.of(message) for message in thread.messages}
    draft.voices += [Voice(start, *voices[message]) for start, message in thread.stretches]
    draft.breaks += thread.breaks
    draft.inert += thread.farewells  # "Yours sincerely"
    shown = [(start, draft.text[start : start + len(label)]) for start, label in draft.stand_ins]
    draft.hide(thread.hidden)
    draft.overwrite(shown)
    return True


class _Thread:
    """Reads the lines in order. Each depth of quotation has a message in progress."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._lines = list(_lines(text))
        self._open = {0: _Message()}
        self.messages = [self._open[0]]
        self.stretches: list[tuple[int, _Message]] = []
        self.hidden: list[tuple[int, int]] = []
        self.breaks: list[int] = []
        self.farewells: list[int] = []
        row = self._no_headers_before = 0
        while row < len(self._lines):
            row = self._headers(row) or self._attribution(row) or self._body(row)

    def _begin(self, message: _Message, depth: int, start: int) -> None:
        outer = self._open.get(depth - 1) if depth not in self._open else self._open[depth]
        if outer and not (outer.body or outer.writer):
            outer = outer.quoted_by
        self._open = {level: each for level, each in self._open.items() if level < depth} | {depth: message}
        if outer:
            message.quoted_by, outer.quotes = outer, outer.quotes or message
        self.messages.append(message)
        self.stretches.append((start, message))

    def _headers(self, first: int) -> int | None:
        """Each of these three reads from one line on, and returns the next that it has not read."""
        if first < self._no_headers_before or not _HEADER.match(self._lines[first].text):
            return None
        values: dict[str, tuple[int, int]] = {}
        name, row = "", first
        while row < len(self._lines):
            line = self._lines[row]
            if row > first and line.text and self._is_folded(row, first):
                values[name] = values[name][0], line.end
            elif header := self._field(row):
                name = header[1].lower()
                if name == "from" and name in values:
                    break
                values[name] = line.start + header.end(), line.end
            elif line.text and self._lines[row - 1].text.endswith((",", ";")):
                values[name] = values[name][0], line.end
            elif (
                line.text
                or "subject" in values
                or not any(_HEADER.match(each.text) for each in self._lines[row + 1 : row + 3])
            ):
                break
            row += 1
        self._no_headers_before = row
        writers, to, cc = (mailboxes(self._text, *values.get(key, (0, 0))) for key in ("from", "to", "cc"))
        if not writers or len(values) < 2:
            return None
        is_person = any(is_surely_person(each.name) for each in writers + to)
        if not (is_person or writers[0].address or values.keys() & {"subject", "sent"}):  # "From: Leeds", "To: York"
            return None
        start, end = self._lines[first].start, self._lines[row - 1].end
        self._begin(_Message(writers[0], to, cc), self._lines[first].depth, start)
        subject = values.get("subject") or values.get("re") or (end, end)
        self.hidden += [(start, subject[0]), (subject[1], end)]
        self.breaks += [*subject, end]
        return row

    def _field(self, row: int) -> re.Match[str] | None:
        """Where the empty line below the headers is lost, "Ben: call me." is the body."""
        text, above = self._lines[row].text, self._lines[row - 1].text
        is_sentence = text.endswith(tuple(".?!")) and not any(
            _HEADER.match(line.text) for line in self._lines[row + 1 : row + 3]
        )
        return _FIELD.match(text) if _HEADER.match(text) or (above and not is_sentence) else None

    def _is_folded(self, row: int, first: int) -> bool:
        line, above = self._lines[row], self._lines[row - 1]
        is_indented = not line.depth and self._text[line.start - 1] in " \t" and not _HEADER.match(line.text)
        is_indented &= self._text[self._lines[first].start - 1] == "\n"
        return bool(above.text) and (is_indented or line.text.startswith("<"))

    def _attribution(self, row: int) -> int | None:
        """As in "On 3 May, Rosa Klein wrote:", which may be wrapped."""
        first = self._lines[row]
        candidates = range(row, min(row + (3 if first.text.startswith("On ") else 1), len(self._lines)))
        last = next((each for each in candidates if self._lines[each].text.endswith(("wrote:", "writes:"))), None)
        if last is None or self._lines[last].end - first.start > 300:
            return None
        end = self._lines[last].end
        match = _ATTRIBUTION.fullmatch(self._text, first.start, end)
        following = next((line for line in self._lines[last + 1 : last + 4] if line.text), first)
        is_quoted = following.depth > first.depth
        if not match or not (is_quoted or match["address"] or match["bare"] or re.search(r"\d:\d\d", match[0])):
            return None  # "In 1850 Dickens wrote:"
        group = "bare" if match["bare"] else "name"
        writer = Mailbox(*match.span(group), match[group], match["bare"] or match["address"] or "")
        if is_quoted:
            self._open.pop(first.depth + 1, None)
        self._begin(_Message(writer), first.depth + is_quoted, first.start)
        self.hidden.append((first.start, end))
        return last + 1

    def _body(self, row: int) -> int:
        line = self._lines[row]
        if _SEPARATOR.fullmatch(line.text):
            self.hidden.append((line.start, line.end))
        elif line.text:
            if line.depth not in self._open:
                self._begin(_Message(), line.depth, line.start)
            message = self._open[line.depth]
            message.body.append(line)
            if _FAREWELL.fullmatch(line.text):
                self.farewells.append(line.start)
                self.breaks.append(line.start)
            if not self.stretches or self.stretches[-1][1] is not message:
                self.stretches.append((line.start, message))
        return row + 1


def _lines(text: str) -> Iterator[_Line]:
    start = 0
    for line in text.split("\n"):
        words = line.lstrip("> \t")
        margin, words = len(line) - len(words), words.rstrip()
        yield _Line(start + margin, start + margin + len(words), min(line.count(">", 0, margin), _DEEPEST), words)
        start += len(line) + 1


def _is_one_person(name: str) -> bool:
    return kind_of_label(name, False) in (Kind.PERSON, Kind.NAME) and " and " not in name


class _People:
    """One name for each person of a thread, who may come as "Rosa Klein", "Klein, Rosa", "Rosa" and an address."""

    def __init__(self, messages: list[_Message]) -> None:
        boxes = [box for each in messages for box in [each.writer, *each.recipients, *each.copied] if box]
        self._by_address = {
            box.address.lower(): _in_order(box.name) for box in boxes[::-1] if box.address and "@" not in box.name
        }
        self._directory = Directory(self._named(box) for box in boxes if " " in self._named(box))
        self._directory = Directory(map(self.name_of, boxes))
        self._writers: dict[_Message, str] = {}
        for number, message in enumerate(messages):
            self._writers[message] = self._writer(message) or f"#{number + 1}"

    def _named(self, mailbox: Mailbox) -> str:
        return self._by_address.get(mailbox.address.lower()) or _in_order(mailbox.name)

    def name_of(self, mailbox: Mailbox) -> str:
        return self._directory.find(self._named(mailbox)) or self._named(mailbox)

    def of(self, message: _Message) -> tuple[str, str]:
        """Its writer, and its addressee if it has just one."""
        writer = self._writers[message]
        if greeted := self._greeted(message):
            return writer, greeted
        if message.recipients:
            return writer, self.name_of(message.recipients[0]) if len(message.recipients) == 1 else ""
        others = (self._writers[each] for each in (message.quotes, message.quoted_by) if each)
        return writer, next((other for other in others if other != writer), "")

    def _writer(self, message: _Message) -> str:
        if message.writer:
            return self.name_of(message.writer)
        if signed := _signature(message):
            return self._directory.find(signed) or signed
        # A reply is from the one to whom the quoted message went, and the other way round.
        for other in (message.quotes, message.quoted_by):
            if other and (
                addressee := self._greeted(other) or (len(other.recipients) == 1 and self.name_of(other.recipients[0]))
            ):
                return addressee
        if message.quotes and (earlier := message.quotes.quotes) and earlier.writer:
            return self.name_of(earlier.writer)
        outer = message.quoted_by and message.quoted_by.quoted_by
        return self._writers.get(outer, "") if outer else ""

    def _greeted(self, message: _Message) -> str:
        greeting = _GREETING.match(next((line.text for line in message.body if not _HEADER.match(line.text)), ""))
        if not greeting:
            return ""
        name = greeting["name"]
        return self._directory.find(name) or (
            name if greeting.start("name") and name[0].isupper() and _is_one_person(name) else ""
        )


def _signature(message: _Message) -> str:
    """The name under "Best regards," or beside it, or alone under a message that greets someone; or else ""."""
    for farewell, line in pairwise(line.text for line in message.body[-_LONGEST_ENDING:]):
        if _FAREWELL.fullmatch(farewell) and (signed := _SIGNATURE.fullmatch(line)) and signed["name"][0].isupper():
            return signed["name"]
    is_greeted = len(message.body) > 2 and _OPENING.match(message.body[0].text + "\n")
    signed = _LAST_LINE.fullmatch(message.body[-1].text) if is_greeted else None
    is_name = signed and signed["name"].istitle() and not _FAREWELL.fullmatch(signed["name"])
    return signed["name"] if signed and is_name and _is_one_person(signed["name"]) and signed[0][-1] != "." else ""


def _in_order(name: str) -> str:
    return " ".join(name.split(", ")[::-1])
