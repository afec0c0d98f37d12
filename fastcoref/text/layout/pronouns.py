"""Words that only spell a pronoun: the numeral I, acronyms, and the words of a title."""

import re
from collections.abc import Iterable
from itertools import groupby

from fastcoref.text import english
from fastcoref.text.layout.draft import Draft

_TITLE_WORDS = english.REPLACEABLE | english.SPEAKER_PRONOUNS - english.ARCHAIC_PRONOUNS | english.REFLEXIVES
_CAPITALISED = sorted(word.capitalize() for word in _TITLE_WORDS - {"i"})
_ACRONYMS = ("IT", "ITS", "HER", "HIS", "HIM", "HE", "SHE", "ME", "MY", "WE")
_REACH = 80  # characters on each side; no title is longer

_NUMBERED = tuple(f"{noun} " for noun in english.NUMBERED_PARTS | english.NUMBERED_KINDS)


def _rest_of(words: Iterable[str]) -> str:
    """A pattern for any of the words, whose first letter has been matched already."""
    by_initial = groupby(sorted(words), lambda word: word[0])
    return "|".join(f"(?<={first})(?:{'|'.join(word[1:] for word in group)})" for first, group in by_initial)


# One pass finds all three kinds. It starts with a set of letters, which the engine skips to at little cost.
_CANDIDATE = re.compile(
    rf"""[{"".join(sorted({word[0] for word in _CAPITALISED}))}](?<![^\W_].)(?:
      (?<=I)(?<!['’_].)(?![\w'’])(?P<numeral>)
    | (?:(?=[A-Z])(?:{_rest_of(_ACRONYMS)})\b(?!['’]) | (?<=H)e(?=-\d))(?P<acronym>)
    | (?<![.?!,\n]\s.)(?:{_rest_of(_CAPITALISED)})(?![^\W_])(?P<title>))""",
    re.VERBOSE,
)
_SUBJECT = re.compile(r"I (?!(?:of|and|or|is|has)\b)[a-z]")
_AFTER_WORD = re.compile(r"\w[ \n]+[\"“‘'_]?\Z")
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)?|[^\s_]")
_QUOTED = re.compile(r"[\"“‘'_]([^\"“”_.;]{1,80}?)[,.]?[\"”’'_](?!\w)")


def read(draft: Draft) -> None:
    text = draft.text
    for match in _CANDIDATE.finditer(text):
        start = match.start()
        if match.lastgroup == "acronym":  # it may be a mention: "We called IT"
            draft.false_pronouns += [start] * _is_acronym(match)
            continue
        places = _pronouns_of_title(text, start) if match.lastgroup == "title" else [start] * _is_numeral(text, start)
        draft.false_pronouns += places
        draft.inert += places


def _around(text: str, start: int, end: int) -> tuple[list[str], list[str]]:
    """The nearest words and signs in the line, before (nearest first) and after, padded with ""."""
    before = _WORD.findall(text[max(start - 40, 0) : start].rpartition("\n")[2])[::-1]
    after = _WORD.findall(text[end : end + 40].partition("\n")[0])
    return [*before, "", ""], [*after, "", ""]


def _is_numeral(text: str, start: int) -> bool:
    if _SUBJECT.match(text, start) and not text[max(start - 12, 0) : start].lower().endswith(_NUMBERED):
        return False
    (previous, earlier, *_), (following, beyond, *_) = _around(text, start, start + 1)
    if following in ("-", "/") and text[start + 1] == following:  # I-95, I/O
        return beyond.isdigit() or beyond == "O"
    if not previous:  # the number of a section
        is_apart = not text[max(start - 40, 0) : start].rpartition("\n")[0].rpartition("\n")[2].strip()
        return is_apart and (following in (".", ")") or not text[start + 1 : start + 40].partition("\n\n")[0].strip())
    if not previous[0].isalpha() or previous.lower() in english.FUNCTION_WORDS:
        return False
    noun, is_capitalised = previous.lower(), previous[0].isupper()
    if is_capitalised and (noun in english.NUMBERED_PARTS or (earlier.lower(), noun) == ("world", "war")):
        return earlier.lower() not in ("this", "that", "first", "last", "next", "my")
    if noun in english.NUMBERED_KINDS | english.NUMBERED_PARTS:
        is_verb = following in english.TRANSITIVE_VERBS or following in english.ACTS or english.is_past(following)
        is_thing = english.is_content(following) and english.is_noun(following) and not is_verb
        has_article = earlier.lower() in english.DETERMINERS - {"a", "an"}
        return following in (".", ")", "of", "and", "or", "is") or (
            noun in english.NUMBERED_KINDS and (is_thing or is_capitalised) and not (has_article and is_verb)
        )
    # A monarch or a middle initial: "Elizabeth I of England", but not "I told Elizabeth I was late".
    is_name = previous.istitle() and earlier[:1].isalpha()
    return is_name and following in (".", ")", "of", "is", "has", "'", "’")


def _is_acronym(match: re.Match[str]) -> bool:
    """Capitals among words in lower case may be for stress: "I told HER"."""
    (previous, *_), (following, beyond, *_) = _around(match.string, *match.span())
    if following.isdigit() or (following == "-" and beyond.isdigit()):
        return match[0] in ("HER", "He")
    if any(
        word.isupper() and len(word) > 1 and word.lower() in english.FUNCTION_WORDS for word in (previous, following)
    ):
        return False
    is_shouted = not any(map(str.islower, match.string[max(match.start() - 12, 0) : match.end() + 12]))
    is_marked = previous.lower() in english.ARTICLES or (previous, following) == ("(", ")")
    return not is_shouted and (match[0] == "IT" or is_marked)


def _pronouns_of_title(text: str, start: int) -> list[int]:
    """If a pronoun with a capital in mid-sentence belongs to a title: where that title's pronouns start."""
    if not _AFTER_WORD.search(text, max(start - 8, 0), start):
        return []
    if not text[start - 1].isspace():  # it opens a quotation, which no comma leads up to
        quoted = _QUOTED.match(text, start - 1)
        words = list(_WORD.finditer(text, *quoted.span(1))) if quoted else []
        lead = _around(text, start - 1, start)[0][0].lower()
        is_title = (
            all(_may_be_in_title(word[0]) or word[0] in ",&" for word in words) and lead not in english.SAYING_VERBS
        )
        return [word.start() for word in words if is_title and _is_pronoun(word[0])]
    line_start = max(text.rfind("\n", max(start - _REACH, 0), start), start - _REACH, 0)
    words = list(_WORD.finditer(text, line_start, start + _REACH))
    first = last = next(index for index, word in enumerate(words) if word.end() > start)
    while first and _may_be_in_title(words[first - 1][0]):
        first -= 1
    while last + 1 < len(words) and _may_be_in_title(words[last + 1][0]):
        last += 1
        if "\n" in text[words[last - 1].end() : words[last].start()]:
            last -= 1
            break
    title = [word for word in words[first : last + 1] if word[0][0].isupper()]
    # With nothing before it in its line, it is a heading, whose pronouns may well refer: "How It Works".
    is_inside = first > 0 and words[first - 1][0] not in "#.?!-*)"
    is_honour = any(word[0].lower() in english.HONOURS for word in title)
    if len(title) == 1:
        return [start] * _is_whole_title(text, title[0])
    if not is_inside or is_honour or _skips_words(title, start, text):
        return []
    return [word.start() for word in title if _is_pronoun(word[0])]


def _is_whole_title(text: str, word: re.Match[str]) -> bool:
    """True of "the film Her" and "King wrote It in 1986", but not of a deity, or a sentence that follows no stop."""
    (previous, *_), (following, *_) = _around(text, *word.span())
    ends_phrase = following in english.PREPOSITIONS or following in english.STOPS or following in (",", "(")
    return previous in english.WORKS or (previous.islower() and ends_phrase and word[0] in ("It", "Her", "Them", "Us"))


def _skips_words(title: list[re.Match[str]], start: int, text: str) -> bool:
    """True of "God and His works" and "I prayed to Him": a title has a capital word right beside its pronoun."""
    own = next(index for index, word in enumerate(title) if word.end() > start)
    pairs = [title[index : index + 2] for index in (own - 1, own) if 0 <= index < len(title) - 1]
    is_quoted = text[title[0].start() - 1] in '"“'
    return not is_quoted and not any(text[one.end() : other.start()] == " " and other[0] != "I" for one, other in pairs)


def _may_be_in_title(word: str) -> bool:
    return word[0].isupper() or word in english.SMALL_WORDS


def _is_pronoun(word: str) -> bool:
    return word.replace("’", "'").partition("'")[0].lower() in _TITLE_WORDS
