"""SubRip and WebVTT subtitles as running text, with each cue's time and speaker."""

import re
from collections.abc import Iterator
from html import unescape
from io import StringIO

from fastcoref.core.document import Source
from fastcoref.io.formats.base import Head
from fastcoref.io.formats.documents import Unreadable
from fastcoref.text.extract import LINE, PARAGRAPH, SPACE, Extract
from fastcoref.text.participants import Kind, kind_of_label

_SUBRIP = re.compile(r"\s*\d+\s+\d+:\d\d:\d\d[,.]\d+ *--> ")
_TIMING = re.compile(r"^[ \t]*[\d:.,]{5,20} *-->", re.MULTILINE)
_CUE = re.compile(  # with its number or name
    r"(?:\n\n(?:(?!.*-->).+\n)?|\n(?:\d+\n)?)(?P<start>[\d:.,]{5,20}) *--> *(?P<end>[\d:.,]{5,20}).*"
)
_EMPTY_CUE = re.compile(r"\n\n1\n[\d:.,]+ --> [\d:.,]+(?=\n\n)")
_COMMENT = re.compile(r"\n\n(?:NOTE|STYLE|REGION)\b.*(?:\n(?!.*-->).+)*")
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,100})? ([^<>]{1,100})>")
_LABEL = re.compile(r"([^:]{1,40}): ")
_TAG = re.compile(r"</?(?:[A-Za-z]|\d\d:)[^<>]{0,200}>|\{\\[^{}]{0,200}\}")
_NEW_SPEAKER = re.compile(r"(?:[-–—]|>>)\s*(?!\d)")
_PAUSE = 2.0  # seconds, which make a paragraph after a full stop

Cue = tuple[float, float, str]  # start, end, text


def is_subrip(head: Head) -> bool:
    return bool(_SUBRIP.match(head.text))


def is_webvtt(head: Head) -> bool:
    return head.text.lstrip().startswith("WEBVTT")


def read(source: Source, extract: Extract) -> None:
    text = "\n\n" + "\n".join(map(str.strip, source.lines[0].splitlines())).strip()
    text = (
        _CUE.sub(_tidied, _COMMENT.sub("", re.sub(r"\n{3,}", "\n\n", text))).replace("\n\n", "\n").replace("\0", "\n\n")
    )
    text = _EMPTY_CUE.sub("", text + "\n\n")
    cues = list(_webvtt(text) if text.lstrip().startswith("WEBVTT") else _subrip(text))
    if len(cues) < len(_TIMING.findall(text)) or not (cues or text.lstrip().startswith("WEBVTT")):
        raise Unreadable("has cues that cannot be read; give each its times, as in 00:01:05,000 --> 00:01:07,500")
    is_rolling = "<c>" in text  # automatic captions show each line twice
    is_labelled = 2 * sum(bool(_LABEL.match(lines)) for *_, lines in cues) > len(cues) > 1  # as a meeting's are
    speaker, last_line, last_end = None, "", 0.0
    for start, end, lines in cues:
        for number, line in enumerate(re.split(r"\n|(?<=.)(?=<v[ .])", lines)):
            named, words = _speaker_and_words(line, is_labelled and not number)
            if not words or (is_rolling and words == last_line):
                continue
            has_ended = last_line.rstrip("\"”')").endswith(tuple(".?!…]♪"))
            extract.leave(PARAGRAPH if has_ended and not number and start - last_end > _PAUSE else SPACE)
            if named is None and not number and has_ended:
                named = "" if speaker else None  # a label says nothing of the next cue
            if named == "" or speaker is None or named not in (None, speaker):
                extract.leave(LINE)
                extract.times.append((extract.begin_turn(speaker := named or ""), start))
                extract.write(words)
            else:
                extract.times.append((extract.write(words), start))
            last_line, last_end = words, end


def _tidied(cue: re.Match[str]) -> str:
    """The libraries drop text unless each cue has a number and hours, and only cues are parted by empty lines."""
    times = (time if time.count(":") > 1 else f"00:{time}" for time in (cue["start"], cue["end"]))
    return "\0" + "1\n" + " --> ".join(times)


def _speaker_and_words(line: str, is_labelled: bool) -> tuple[str | None, str]:
    """The speaker is "" for another who is not named, and None if the line does not say."""
    words = " ".join(unescape(_TAG.sub("", line)).split())
    if voice := _VOICE.search(line):
        return " ".join(unescape(voice[1]).split()), words
    dash = _NEW_SPEAKER.match(words)
    words = words[dash.end() :] if dash else words
    if (label := _LABEL.match(words)) and (is_labelled or kind_of_label(label[1], False) in (Kind.PERSON, Kind.NAME)):
        return label[1], words[label.end() :]
    return "" if dash else None, words


def _subrip(text: str) -> Iterator[Cue]:
    import srt

    return ((cue.start.total_seconds(), cue.end.total_seconds(), cue.content) for cue in srt.parse(text))


def _webvtt(text: str) -> Iterator[Cue]:
    import webvtt

    for cue in webvtt.from_buffer(StringIO(text.lstrip())).captions:
        times = (
            3600 * t.hours + 60 * t.minutes + t.seconds + t.milliseconds / 1000 for t in (cue.start_time, cue.end_time)
        )
        yield next(times), next(times), cue.raw_text
