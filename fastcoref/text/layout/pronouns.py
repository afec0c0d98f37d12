"""Words that only spell a pronoun: the numeral I, acronyms, and the words of a title."""

import re

from fastcoref.text import english
from fastcoref.text.layout.draft import Draft

_TITLE_WORDS = english.REPLACEABLE | english.SPEAKER_PRONOUNS - english.ARCHAIC_PRONOUNS | english.REFLEXIVES
_CAPITALISED = "|".join(sorted(word.capitalize() for word in _TITLE_WORDS - {"i"}))
_REACH = 80  # characters on each side; no title is longer

# An "I" that no verb in lower case follows, or that comes after a noun that is numbered.
_MAY_BE_NUMERAL = re.compile(
    r"I(?<![\w'’]I)(?![\w'’])(?:(?! [a-z])|(?= (?:of|and|or|is|has)\b)|"
    + "|".join(rf"(?<=\b(?i:{noun}) I)" for noun in sorted(english.NUMBERED_PARTS | english.NUMBERED_KINDS))
    + ")"
)
_ACRONYM = re.compile(r"(?:IT|ITS|HER|HIS|HIM|HE|SHE|ME|MY|WE)\b(?![\'’])|He(?=-\d)")
_IN_MID_SENTENCE = re.compile(rf"(?<=\w)[ \n]+[\"“‘'_]?({_CAPITALISED})(?![^\W_])")
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)?|[^\s_]")
_QUOTED = re.compile(r"[\"“‘'_]([^\"“”_.;]{1,80}?)[,.]?[\"”’'_](?!\w)")


def read(draft: Draft) -> None:
    text = draft.text
    numerals = [match.start() for match in _MAY_BE_NUMERAL.finditer(text) if _is_numeral(text, match.start())]
    titled = [place for match in _IN_MID_SENTENCE.finditer(text) for place in _pronouns_of_title(text, match)]
    draft.inert += numerals + titled
    draft.false_pronouns += (
        numerals + titled + [match.start() for match in _ACRONYM.finditer(text) if _is_acronym(match)]
    )


def _around(text: str, start: int, end: int) -> tuple[list[str], list[str]]:
    """The nearest words and signs in the line, before (nearest first) and after, padded with ""."""
    before = _WORD.findall(text[max(start - 40, 0) : start].rpartition("\n")[2])[::-1]
    after = _WORD.findall(text[end : end + 40].partition("\n")[0])
    return [*before, "", ""], [*after, "", ""]


def _is_numeral(text: str, start: int) -> bool:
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
    if match.string[match.start() - 1].isalnum():
        return False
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


def _pronouns_of_title(text: str, match: re.Match[str]) -> list[int]:
    """If a pronoun with a capital in mid-sentence belongs to a title: where that title's pronouns start."""
    start = match.start(1)
    if not text[start - 1].isspace():  # it opens a quotation, which no comma leads up to
        quoted = _QUOTED.match(text, start - 1)
        words = list(_WORD.finditer(text, *quoted.span(1))) if quoted else []
        lead = _around(text, start - 1, start)[0][0].lower()
        is_title = all(_may_be_in_title(word[0]) for word in words) and lead not in english.SAYING_VERBS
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
    if not is_inside or is_honour or len(title) < 2 or _skips_words(title, start, text):
        return []
    return [word.start() for word in title if _is_pronoun(word[0])]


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
