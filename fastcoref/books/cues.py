"""What the words around a quotation say of who speaks it, and to whom.

Each token is written as one letter for its part of speech, so that the grammar of "said he" is a regular expression.
"""

import re
from dataclasses import dataclass, fields

import numpy as np

from fastcoref.books.marks import MARKS, Quotes
from fastcoref.books.names import Names
from fastcoref.books.prose import ADVERB, LOWER_CASE, PAST, Mask, Prose, shifted
from fastcoref.core.clustering import NONE, IntArray, int_array
from fastcoref.text import english, story_words

# Later rows win. Besides: w any other word, d a past verb, N a name, n the head of a person, t that of a thing.
_LETTERS = (
    ("a", english.ADVERBS | english.AUXILIARIES),
    ("r", english.PREPOSITIONS),
    ("c", english.CONJUNCTIONS | english.RELATIVES | {"and", "but", "or"}),
    ("h", ("who",)),
    ("v", story_words.SPEECH_VERBS),
    ("w", english.DETERMINERS),
    ("o", ("me", "him", "them", "us", "you", "it", "himself", "herself", "myself")),
    ("y", ("my", "his", "her", "their", "our", "your")),
    ("p", ("i", "he", "she", "they", "we")),
    ("s", ("'s",)),
    (",", ",()[]"),
    ("-", ("-", "--", "---", "----", "—", "–", "——")),
    (";", ";:"),
    (".", (".", "!", "?", "...", "....", "…", "?!", "!!", "!?")),
    ('"', MARKS),
)
_LETTER_OF = {word: ord(letter) for letter, words in _LETTERS for word in words}
_PERSON = r"(?:[wyd]|[wtd]-|[Nnt]s){0,5}?(?:[nt]?N*(N)(?![Ns])|([np])(?![Nns-]))"
_ANYTHING = r"(?:[wyd]|[wtd]-|[Nnt]s){0,5}?(?:[nt]?N*(N)(?![Ns])|([npt])(?![Nnts]))"
_ASIDE = r'(?:,[^.;"]{1,20}?,|r[^.;,"v]{1,8}?)?'
_VERB_FIRST = re.compile(rf"[-,]*a*(?:v[ar]?|[dw][ar]?(?=[Np]|[wy]+[nN])|[vd]c[vd])a?{_ANYTHING}")
_OWNER = re.compile(r"[-,]*a+N*(N)s")  # was Emma's answer
_VERB_LAST = re.compile(rf"[-,]*c?{_ANYTHING}{_ASIDE}a*v")
_ANY_VERB_LAST = re.compile(rf"[-,]*c?{_PERSON}a*[dwvt]")
_SUBJECT = re.compile(rf'(?:(?<=[-,;."c])|^)a*{_PERSON}(?={_ASIDE}[adv])|(p)')
_CLAUSE = re.compile(
    rf'(?:(?:(?<=[-,;."ca])|^)(?<!Nc)a*{_PERSON}|(p)|(?<=r)N*(N)(?=,?h))'
    r'(?:(?:,[^.;",]{1,30}){1,3}?,(?=a*[dv])|(?=,?h|a*[adv]|r[^.;,"v]{1,6}?[adv]))'
)
_FIRST_SUBJECT = re.compile(rf"a*{_PERSON}")
_ADDRESSED = re.compile(rf"[a,]*(?:[wvd]a?)?r{_PERSON}")
_SIGNS = '-,;."'
_IS_SIGN = np.array([chr(code) in _SIGNS for code in range(128)])
_LONGEST_TAG = 60  # tokens


@dataclass(frozen=True, eq=False)
class Cues:
    """For each quotation, the token that names someone in each of these parts, or NONE."""

    tag_after: IntArray  # "Yes," said Ida.
    tag_before: IntArray  # Ida said, "Yes."
    subject_after: IntArray  # "Yes." Ida smiled.
    subject_before: IntArray  # Ida smiled. "Yes."
    opening_subject: IntArray  # the first since the last quotation, in the last paragraph of narration
    addressed: IntArray  # "Yes," she said to Ida.

    @property
    def tags(self) -> IntArray:
        return np.where(self.tag_after != NONE, self.tag_after, self.tag_before)


def letters_of(prose: Prose, names: Names, heads: IntArray, is_person: Mask) -> str:
    letters = np.full(len(prose), ord("w"), dtype=np.uint8)
    letters[prose.spelt(PAST)] = ord("d")
    letters[prose.spelt(ADVERB)] = ord("a")
    letters[heads] = ord("t")
    letters[is_person] = ord("n")
    listed = prose.values(_LETTER_OF)
    letters = np.where(listed > 0, listed, letters)
    letters[names.covered(len(prose))] = ord("N")
    return letters.tobytes().decode("ascii")


def spoken(quotes: Quotes, prose: Prose, letters: str) -> Quotes:
    """Without words that are only set off by marks, such as the name of an inn: no stop, and no verb of speech near."""
    lows = np.searchsorted(prose.sentences, prose.sentences[quotes.starts]).tolist()
    highs = np.searchsorted(prose.sentences, prose.sentences[quotes.ends - 1], "right").tolist()
    kept = np.zeros(len(quotes), dtype=np.bool_)
    for number, (start, end, low, high) in enumerate(
        zip(quotes.starts.tolist(), quotes.ends.tolist(), lows, highs, strict=True)
    ):
        in_a_phrase = start > low and letters[start - 1] not in _SIGNS + "v"
        if in_a_phrase:
            kept[number] = (
                end - start > 12 or "v" in letters[max(low, start - 30) : start] + letters[end : min(high, end + 8)]
            )
        else:
            kept[number] = end - start > 6 or start == low or letters[start - 1] == "v" or letters[end - 2] in _SIGNS
    numbers = np.append(np.where(kept, np.cumsum(kept) - 1, NONE), NONE)
    return Quotes(
        quotes.starts[kept],
        quotes.ends[kept],
        quotes.is_closed[kept],
        int_array(numbers[quotes.of_token]),
        quotes.is_nested,
    )


def _token(match: re.Match[str] | None) -> int:
    return match.start(match.lastindex or 0) if match else NONE


def find_cues(prose: Prose, quotes: Quotes, letters: str) -> Cues:
    starts, ends = quotes.starts, quotes.ends
    previous, following = np.append(0, ends[:-1])[: len(ends)], np.append(starts[1:], len(prose))[: len(ends)]
    last_told = np.maximum(starts - 1, 0)
    after = np.minimum(ends, len(prose) - 1)
    goes_on = prose.spelt(LOWER_CASE)[after] | prose.among((",", "-", "--", "—"), after)
    goes_on |= prose.among((",", ";"), ends - 2)
    columns = (
        starts,
        ends,
        np.minimum.reduce([following, prose.paragraph_starts[prose.paragraphs[starts] + 1], ends + _LONGEST_TAG]),
        np.maximum.reduce(
            [previous, np.searchsorted(prose.sentences, prose.sentences[last_told]), starts - 2 * _LONGEST_TAG]
        ),
        np.maximum(previous, prose.paragraph_starts[prose.paragraphs[last_told]]),
        previous,
        goes_on,
        prose.among(".", ends - 2),
    )
    rows: list[tuple[int, ...]] = []
    for start, end, limit, sentence, paragraph, last_end, runs_on, has_stop in zip(
        *(c.tolist() for c in columns), strict=True
    ):
        tag_after = tag_before = subject_after = subject_before = opening = addressed = NONE
        if end < limit:
            tag = _tag_after(letters, end, limit, runs_on, has_stop)
            tag_after = _token(tag)
            if tag:
                addressed = _token(_ADDRESSED.match(letters, tag.end(), limit))
            else:
                subject_after = _subject(letters, end, limit)
        if paragraph < start:
            opening = _subject(letters, paragraph, start)
            is_last_tag = bool(rows) and sentence == last_end and rows[-1][0] != NONE
            if letters[start - 1] != "." and not is_last_tag:
                tag_before = _tag_before(letters, sentence, start)
            if tag_before == NONE and not is_last_tag:
                subject_before = _last_subject(letters, sentence, start)
                if subject_before == NONE:
                    subject_before = _subject(letters, sentence, start)
        rows.append((tag_after, tag_before, subject_after, subject_before, opening, addressed))
    return Cues(*map(int_array, int_array(rows).reshape(-1, len(fields(Cues))).T))


def _tag_after(letters: str, start: int, end: int, runs_on: bool, has_stop: bool) -> re.Match[str] | None:
    if runs_on:
        patterns = (_VERB_FIRST, _VERB_LAST, _OWNER, _ANY_VERB_LAST)
        return next(filter(None, (pattern.match(letters, start, end) for pattern in patterns)), None)
    tag = _VERB_LAST.match(letters, start, end)
    leads_on = tag is not None and letters[end : end + 1] == '"' and "." not in letters[tag.end() : end]
    return None if has_stop and (leads_on or (tag and letters[tag.end() : tag.end() + 1] != ".")) else tag


def _subject(letters: str, start: int, end: int) -> int:
    """The first person in a stretch who seems to be the subject of a clause."""
    end = min(end, start + _LONGEST_TAG)
    return _token(_FIRST_SUBJECT.match(letters, start, end) or _SUBJECT.search(letters, start, end))


def _last_subject(letters: str, start: int, end: int) -> int:
    """The subject of the last clause in a stretch. What stands between commas after a subject is passed over."""
    found, place = NONE, start
    while match := _CLAUSE.search(letters, place, end):
        found, place = _token(match), max(match.end(), place + 1)
    return found


def _tag_before(letters: str, start: int, end: int) -> int:
    """The subject of the last verb of speech: the phrase beside it, or else the subject of its clause."""
    verb = letters.rfind("v", start, end)
    if verb < 0:
        return NONE
    if verb == start and (inverted := _VERB_FIRST.match(letters, start, end)):  # Said Ida: "
        return _token(inverted)
    before = letters[start:verb].rstrip("a").removesuffix("s")  # "Ida's saying"
    if before.endswith(("p", "N")) or (before.endswith("n") and "r" not in before[-4:].rstrip("Nnwy")[-1:]):
        return start + len(before) - 1
    subject = _last_subject(letters, start, verb + 1)
    return subject if subject != NONE else _subject(letters, start, verb + 1)


def find_vocatives(prose: Prose, quotes: Quotes, parts_of_speech: str) -> IntArray:
    """The last tokens of the names and nouns by which a quotation calls its hearer: "Come in, my dear Ida"."""
    letters = np.frombuffer(parts_of_speech.encode("ascii"), dtype=np.uint8)
    is_sign = _IS_SIGN.take(letters)
    is_called = (letters == ord("N")) | prose.among(story_words.NOUN_GENDERS)
    is_filler = is_called | prose.among(story_words.TERMS_OF_ENDEARMENT)
    lasts = np.flatnonzero(is_called & shifted(is_sign, 1) & (quotes.of_token != NONE) & ~quotes.is_nested)
    others = np.flatnonzero(~is_filler)
    befores = np.append(others, 0)[np.searchsorted(others, lasts) - 1]
    is_set_off = (is_sign | prose.among(("oh", "o", "ah", "yes", "no", "well", "now")))[befores]
    in_a_list = (letters[befores] == ord(",")) & (letters[befores - 1] == ord("N"))
    return int_array(lasts[is_set_off & ~in_a_list & ~prose.among(story_words.OATHS, lasts)])
