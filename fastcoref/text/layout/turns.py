"""Turns: where a label says who speaks, in chats, meetings, interviews and courts.

A line such as "Note: ..." looks like one. So a label counts only if the labels around it make a conversation.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from fastcoref.text import english
from fastcoref.text.layout.draft import Draft, Voice
from fastcoref.text.participants import Kind, kind_of_label, merge_short_forms

_BLANK = r"[^\S\n]"
_CLOCK = rf"\d{{1,2}}:\d\d(?::\d\d)?(?:[.,]\d{{1,6}})?(?:{_BLANK}?[AaPp]\.?[Mm]\.?(?!\w))?"
_DATE = r"(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|[A-Z][a-z]{2,8}\.? \d{1,2}(?:st|nd|rd|th)?(?:, \d{4})?|Today|Yesterday)"
_TIME = rf"[\[(]?(?:{_DATE}(?:,? |T| at ))?{_CLOCK}(?:Z| [A-Z]{{1,2}}[ST]T?| ?[-–] ?{_CLOCK})?(?:, {_DATE})?[\])]?"
_SIGNS = r"\u0300-\u036f\u0900-\u0eff\u200d\u2600-\u27bf\u2b50\ufe0f\U0001f000-\U0001faff"  # marks, and emoji
_PART = rf"(?:[^\W_]|[{_SIGNS}])[\w.'’&{_SIGNS}-]{{0,40}}"
_NAME = rf"(?P<name>(?:@|~ ?)?{_PART}(?:,? #?{_PART}){{0,5}}?|\+\d[\d ()‑-]{{6,18}}\d)"
_ANY_NAME = r"(?P<name>[^\s:][^:\n]{0,59}?)"
_IN_CAPITALS = r"(?:(?:Mrs?\.|Ms\.|Dr\.|Senator|Chair\w{0,5}|The|[A-Z]{2,12}\.?) )?(?![IVXLC]+\.)[A-Z][A-Z'-]{2,30}"
_CAPITALISED = r"[A-Z][a-z]{1,20}(?: [A-Z][a-z]{1,20})?"
_CHATBOT_ROLE = "(?:User|Human|Assistant|AI)"  # an export of a chat makes headings of these
_ASIDE = r"(?: ?[(\[][^()\[\]\n]{1,60}[)\]])?"  # a role, or a direction: "Dana (host)"
_LEAD = r"\n[ \t]*(?:> )?"
_DASH = rf"{_BLANK}{{1,12}}(?:[-–—|]{_BLANK})?"

# Each matches from a line's start up to the first word spoken. The first that fits a line is taken.
_MARKED_FORMS = [
    re.compile(_LEAD + form)
    for form in (
        rf"{_TIME}{_DASH}From +{_NAME}(?: +[Tt]o +(?P<to>[^:\n(]{{1,60}}?){_ASIDE})? ?:\s",  # Zoom's chat
        rf"(?:{_TIME}{_DASH})?<[ @+%~]?(?P<name>[^\W\d][\w|^`\[\]-]{{0,30}})>{_BLANK}(?=\S)",  # IRC
        r"<v (?P<name>[^<>\n]{1,60})>",  # WebVTT
        rf"{_TIME}{_DASH}{_NAME}{_ASIDE}(?: ?:(?=\s)| [-–—|](?= )|(?=\t))",  # WhatsApp, and most logs
        rf"{_NAME}{_ASIDE}(?:,?{_DASH}){_TIME}(?::(?=\s)|{_BLANK}*(?=\n))",  # Slack, Discord, Otter
        rf"{_TIME}{_DASH}{_NAME}{_ASIDE}{_BLANK}*(?=\n)",  # Teams
    )
]
_PLAIN_FORMS = [
    re.compile(_LEAD + form)
    for form in (
        rf"(?:(?:[-–•*]|>>|\d{{1,3}}[.)]){_BLANK})?{_NAME}{_ASIDE} ?:(?=\s|[A-Z][a-z ']|i )",
        rf"#{{1,6}} (?P<name>{_CHATBOT_ROLE}):?(?={_BLANK}*\n)",
        r"\[(?P<name>[^\W\d][^\[\]\n]{0,40})\]:?(?=\s)",
        r"(?P<name>[^\W\d][\w.-]{0,30})>(?= )",
        rf"(?P<name>[QA])(?:\.{_BLANK}|\t|  )",  # an examination in court
        rf"(?P<name>{_IN_CAPITALS})\.\s",  # a hearing, or a play
        rf"(?P<name>{_CAPITALISED})(?P<dash> [-–—] |\t)",
    )
]
_FORMS = _MARKED_FORMS + _PLAIN_FORMS
# People call themselves anything. Inside a conversation, a line that is laid out as its turns are is one too.
_ANY_MARKED = re.compile(rf"{_LEAD}{_TIME}{_DASH}{_ANY_NAME} ?:(?=\s)")
_ANY_BEFORE_TIME = re.compile(rf"{_LEAD}{_ANY_NAME},?{_DASH}{_TIME}(?::(?=\s)|{_BLANK}*(?=\n))")
_DATED = re.compile(rf"{_LEAD}\[?{_DATE},? {_CLOCK}")
_ANY_PLAIN = re.compile(rf"{_LEAD}{_ANY_NAME} ?:(?= +\S)")
_MAY_HOLD_LABEL = re.compile(  # a sieve, which spares most lines of prose the forms
    rf"\n(?![a-z]+,? [a-z]+,? )(?:(?=([^\n:>]{{0,160}}))\1[:>]"
    rf"|[ \t]*(?=[<\[#A-Z])(?:[<\[#]|[QA](?:[.\t]|  )|{_IN_CAPITALS}\.\s|{_CAPITALISED}(?: [-–—] |\t)))"
)
_INSIDE_LINE = re.compile(
    rf"[.?!…]{_BLANK}+(?P<name>(?:(?:Mrs?|Ms|Dr|MRS?|MS|DR)\. )?"
    rf"[A-Z][\w'’-]{{0,30}}(?: [A-Z\d][\w'’-]{{0,30}}){{0,2}}):(?= )"
)
_CUE = re.compile(rf"\n(?:[\w/-]{{1,60}} *\n)?{_CLOCK} --> {_CLOCK}.*")
_TIME_ALONE = re.compile(rf"{_LEAD}{_TIME}(?=\s)")
_NOTICE = re.compile(rf"{_LEAD}(?:{_TIME}{_DASH}(?:\*|-!-|-->|<--)|\*\*\* |[\[(]?{_DATE},? {_CLOCK}\]? - )")
_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n")
_HEADING = re.compile(r"\n#{1,6} ")
_FULL = re.compile(r"\n[ \t]*\S")
_WORD = re.compile(r"[a-z]+|\?")
_NOT_IN_NAMES = (
    english.SUBJECTS | english.AUXILIARIES | {"here", "there", "this", "that", "s", "for"}
) - english.MODALS
_MOST_WORDS = 4

_LONGEST_TURN = 6000  # characters; after more, a label opens another conversation
_SAMPLE = 400  # characters of a turn that are searched for signs of talk
_FULL_LINE = 50


@dataclass
class _Label:
    line: int  # where it starts, with its time
    start: int
    end: int
    words: int  # where it ends
    name: str
    kind: Kind
    is_marked: bool = False  # by a time, or a chat program's signs
    is_doubtful: bool = False  # it counts only if the name is a speaker's elsewhere
    addressee: str = ""


def take_given(draft: Draft) -> None:
    for start, end, speaker in draft.given_turns:
        draft.voices.append(Voice(start, speaker))
        if speaker:
            draft.add_label(start, end, speaker, has_colon=True)
            draft.breaks.append(end)
    draft.overwrite((start - 1, "\f") for start, _, _ in draft.given_turns)


def read(draft: Draft) -> None:
    has_cues = draft.has(">") and bool(_CUE.search(draft.text))
    if has_cues:
        draft.hide_matches(_CUE)
    text = draft.text
    if not _MAY_HOLD_LABEL.search(text):
        return
    runs = list(_runs([label for label in _labels(text, has_cues) if label.kind is not Kind.HEADING]))
    speakers = {name for run in runs for name in _speakers(text, run)}
    known = _runs([label for run in runs for label in run if label.name.lower() in speakers])
    conversations = [sorted([*run, *_odd_labels(text, run)], key=lambda label: label.line) for run in known]
    if not conversations:
        return
    labels = [label for run in conversations for label in run]
    participants = merge_short_forms([label.name for label in labels])
    for label in labels:
        draft.add_label(label.start, label.end, participants[label.name], has_colon=True)
        draft.voices.append(Voice(label.line, participants[label.name], participants.get(label.addressee)))
        draft.breaks.append(label.end)
    draft.voices += [Voice(end) for run in conversations for end in _early_ends(text, run)]
    draft.hide(span for label in labels for span in ((label.line, label.start), (label.end, label.words)))
    if any(label.is_marked for label in labels):
        draft.hide_matches(_TIME_ALONE)
    # Each turn is a paragraph, so that no quotation stays open; and whatever its form, it is shown as "Name: words".
    draft.overwrite(change for label in labels for change in ((label.line, "\f"), (label.end, ":")))


def _labels(text: str, has_cues: bool) -> Iterator[_Label]:
    last_line = -1
    for line in (match.start() for match in _MAY_HOLD_LABEL.finditer(text)):
        fits = (_label(form.match(text, line), has_cues or form in _MARKED_FORMS) for form in _FORMS)
        label = next(filter(None, fits), None)
        if label is None:
            continue
        previous = text.rfind("\n", max(line - 200, 0), line)
        above = text[max(previous, line - 200, 0) : line].strip()
        is_wrapped = previous != last_line and len(above) > _FULL_LINE and (above[-1].isalpha() or above[-1] == ",")
        is_quoted = text[label.words : label.words + 3].lstrip().startswith(('"', "“"))
        label.is_doubtful |= not label.is_marked and (is_wrapped or is_quoted)
        last_line = line
        yield label
        if not label.is_marked:  # a transcript may have lost its line breaks
            inner = _INSIDE_LINE.finditer(text, label.words, text.find("\n", label.words))
            yield from filter(None, (_label(match, False) for match in inner))


def _label(match: re.Match[str] | None, is_marked: bool) -> _Label | None:
    if match is None or (kind := kind_of_label(match["name"], is_marked)) is None:
        return None
    is_inside = match.re is _INSIDE_LINE
    return _Label(
        match.start() + is_inside,
        *match.span("name"),
        match.end(),
        match["name"].lstrip("@~ "),
        kind,
        is_marked,
        (is_inside or match.lastgroup == "dash") and kind is not Kind.PERSON,
        match.groupdict().get("to") or "",
    )


def _odd_labels(text: str, run: list[_Label]) -> Iterator[_Label]:
    """Those among or next to a conversation's, whose names alone would not show them to be any."""
    lines = {label.line for label in run}
    first = max(text.rfind("\n\n", max(run[0].line - _SAMPLE, 0), run[0].line + 1) + 1, run[0].line - _SAMPLE)
    after = _PARAGRAPH_BREAK.search(text, run[-1].words, run[-1].words + _LONGEST_TURN)
    if after and len(run) > 1 and all(_PARAGRAPH_BREAK.search(text, a.words, b.line + 1) for a, b in pairwise(run)):
        after = _PARAGRAPH_BREAK.search(text, after.end(), after.end() + _LONGEST_TURN)  # an empty line ends each turn
    end = after.start() if after else run[-1].words + _LONGEST_TURN
    others = [line.start() for line in _FULL.finditer(text, first, end) if line.start() not in lines]
    is_marked = 2 * sum(label.is_marked for label in run) > len(run)
    forms = [_ANY_MARKED, _ANY_BEFORE_TIME] if is_marked else [_ANY_PLAIN]
    found = [
        match for line in others if (match := next(filter(None, (form.match(text, line) for form in forms)), None))
    ]
    is_log = all(_DATED.match(text, label.line) for label in run)  # a phone's, where each such line has a name
    is_line_a_turn = len(run) > 1 and 4 * (len(others) - len(found)) < len(run)
    for match in found if is_marked or is_line_a_turn else ():
        name, words = match["name"].lstrip("@~ "), _WORD.findall(match["name"].lower())
        is_wordy = len(words) > _MOST_WORDS or not _NOT_IN_NAMES.isdisjoint(words)
        is_sentence = (is_wordy and not is_log) or any(map(english.is_past, words[1:]))
        is_heading = match.re is not _ANY_MARKED and kind_of_label(name, True) is Kind.HEADING
        if name and not (
            is_sentence or is_heading or (not is_marked and match.start() < run[0].line and name.isascii())
        ):
            yield _Label(match.start(), *match.span("name"), match.end(), name, Kind.NOUN, is_marked)


def _runs(labels: list[_Label]) -> Iterator[list[_Label]]:
    first = 0
    for index in range(1, len(labels) + 1):
        if index == len(labels) or labels[index].line - labels[index - 1].words > _LONGEST_TURN:
            yield labels[first:index]
            first = index


def _speakers(text: str, run: list[_Label]) -> set[str]:
    """The names that speak in some labels that lie near each other. None, unless these make a conversation."""
    ends = [
        min(end, label.words + _SAMPLE)
        for label, end in zip(run, [each.line for each in run[1:]] + [len(text)], strict=True)
    ]
    turns = [(label, end) for label, end in zip(run, ends, strict=True) if not label.is_doubtful]
    kinds = {label.name.lower(): label.kind for label, _ in turns}
    marked = Counter(label.name.lower() for label, _ in turns if label.is_marked)
    returns = Counter(name for name, _ in groupby(label.name.lower() for label, _ in turns))
    first_person, talk, asking = set(), set(), set()
    for label, end in turns:
        said = _PARAGRAPH_BREAK.split(text[label.words : end].lstrip(), 1)[0]
        words = set(_WORD.findall(said.lower()))
        if words & english.FIRST_PERSON:
            first_person.add(label.name.lower())
        if words & english.SPEAKER_PRONOUNS or "?" in words:
            talk.add(label.name.lower())
        if words & english.SECOND_PERSON and "?" in words:
            asking.add(label.name.lower())
    persons = {name for name, kind in kinds.items() if kind is Kind.PERSON}
    names = {name for name, kind in kinds.items() if kind is not Kind.NOUN}
    # Many names are nouns too ("Wen Li"), but so are the headings of a review, whose writer asks nobody anything.
    if persons or names & first_person or (asking and len(first_person | asking) > 1):
        names |= first_person | asking
    regulars = {name for name, count in returns.items() if count > 1}
    is_conversation = (
        (len(marked) > 1 and bool(talk & marked.keys()))
        or (len(regulars) > 1 and len(talk & regulars) > 1 and bool(first_person or persons))
        or (bool(regulars & names) and len(kinds) > 1 and bool(first_person & regulars) and len(talk) > 1)
        or (
            len(names) > 1
            and 2 * len(names) > len(kinds)
            and bool(talk & persons or first_person & names)
            and _are_close(run, names)
        )
    )
    if is_conversation:
        return names | regulars | marked.keys() | (first_person if regulars else set())
    opens_text = not text[: run[0].line].strip() if run[0].line < _SAMPLE else False
    return persons & first_person & {run[0].name.lower()} if opens_text or len(marked) == 1 else set()


def _are_close(run: list[_Label], names: set[str]) -> bool:
    """Whether one of the names answers another."""
    return any(
        one.name != other.name
        and {one.name.lower(), other.name.lower()} <= names
        and other.line - one.words < 2 * _SAMPLE
        for one, other in pairwise(run)
    )


def _early_ends(text: str, run: list[_Label]) -> Iterator[int]:
    """Where turns end before the next label: at a heading, a notice, or the prose that a conversation is set in."""
    between = [text[one.words : other.line].strip() for one, other in pairwise(run)]
    has_paragraphs = any(_PARAGRAPH_BREAK.search(words) for words in between)
    for label, end in zip(run, [*(each.line for each in run[1:]), None], strict=True):
        stops = [_HEADING, _NOTICE] if end or has_paragraphs else [_HEADING, _NOTICE, _PARAGRAPH_BREAK]
        limit = end or min(label.words + _LONGEST_TURN, len(text))
        words = text[label.words : limit]
        first_word = limit - len(words.lstrip())
        found = [match.start() for stop in stops if (match := stop.search(text, first_word, limit))]
        if found:
            yield min(found)
        elif end is None and (paragraph := _PARAGRAPH_BREAK.search(text, limit, limit + _LONGEST_TURN)):
            yield paragraph.start()
