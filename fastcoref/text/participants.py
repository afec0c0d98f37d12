"""The names of those who take part in a conversation: what can be one, who bears it, and who is spoken to."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import groupby

from fastcoref.core.document import FILLER
from fastcoref.text import english

_LONGEST_REPLY = 300  # characters; in a longer turn, "you" mostly means anyone

_WORD = re.compile(r"[^\W\d_]+|\d+")
_INNER_CAPITAL = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_CALLED = r"(?:(?:Mrs?|Ms|Dr|MRS?|MS|DR)\.? )?[A-Z][\w'’-]{1,30}(?: [A-Z][\w'’-]{1,30}){0,2}"
_VOCATIVE = re.compile(
    rf"""(?<!\w)@([\w.-]{{1,40}}\w) | ^([\w-]{{2,30}})[,:][ ]
    | (?:^|,[ ]|\b(?i:{"|".join(english.GREETINGS)}|thanks|thank[ ]you|sorry|okay|so|yes|no)[ ])
      ({_CALLED.replace(" ", "[ ]")})(?=[,.?!]|$)""".replace("good ", "good[ ]"),
    re.VERBOSE,
)


class Kind(Enum):
    """What a label is, by its words alone."""

    PERSON = auto()  # "Lena", "Dr. Osei", "Customer"
    NAME = auto()  # perhaps a person: "Kwame", "Ginger"
    NOUN = auto()  # "Marketing" may speak in a meeting, but "Flour" does not
    HEADING = auto()  # "Note", "Step 2"


def _words(name: str) -> list[str]:
    if not name.isascii():
        name = unicodedata.normalize("NFC", name.replace(FILLER, ""))
    return [word.lower() for word in _WORD.findall(_INNER_CAPITAL.sub(" ", name.partition("@")[0] or name))]


@lru_cache(maxsize=1024)
def kind_of_label(name: str, is_marked: bool) -> Kind | None:
    """None for the start of a sentence. After a time, or between a chat program's signs, a name needs no capitals."""
    written, words = name.split(), _words(name)
    if not words or (words[0].isdigit() and not name.startswith("+")):
        return None
    lower = [word for word in written if word.islower() and word not in english.NAME_LINKS]
    if len(written) > 1 and lower and not (words[0] in english.ROLES or (is_marked and len(written) < 3)):
        return None
    if name.lower() in english.ROLES or (words[-1].isdigit() and words[0] in english.ROLES):
        return Kind.PERSON
    bare = [word for word in words if not word.isdigit() and word != "the"] or words
    if (
        (bare[0] in english.NAME_TITLES and len(bare) > 1)
        or bare[-1] in english.ROLES - {"q", "a", "answer", "question"}
        or (len(bare) == 2 and bare[0] in english.ROLES and len(bare[1]) == 1)
    ):
        return Kind.PERSON
    if english.is_heading(bare[0]) or (english.is_heading(bare[-1]) and not english.is_first_name(bare[0])):
        return Kind.NAME if english.is_first_name(bare[0]) and len(bare) > 1 else Kind.HEADING
    if english.is_first_name(bare[0]):
        return Kind.NAME if all(map(english.is_noun, bare)) and bare[0] not in english.COMMON_NAMES else Kind.PERSON
    if len(bare) == 1 and (len(bare[0]) == 1 or (name.islower() and not is_marked)):
        return Kind.NOUN
    is_common = (
        english.is_noun(word) or english.is_place(word) or word in english.FUNCTION_WORDS or word in english.ADJECTIVES
        for word in bare
        if len(word) > 1  # not the O of O'Brien
    )
    return Kind.NOUN if any(is_common) else Kind.NAME


class Directory:
    """Finds a participant by any form of the name that no other shares: "Dana", "Ms. Lee" or "dana_lee"."""

    def __init__(self, names: Iterable[str]) -> None:
        self._titles: dict[str, set[str]] = {}
        self._in_full: dict[tuple[str, ...], str] = {}
        self._by_form: dict[tuple[str, ...], str] = {}  # "" where two share the form
        for name in dict.fromkeys(names):
            titles, parts = _titles_and_parts(name)
            if self._in_full.setdefault(tuple(_words(name)), name) != name or not parts:
                continue
            self._titles[name] = titles
            forms = {parts}
            if kind_of_label(name, True) in (Kind.PERSON, Kind.NAME) or "@" in name:
                forms |= {parts[:1], parts[-1:], parts[:2], (parts[0], parts[-1])}
            for form in forms - {(word,) for word in parts if len(word) < 2 or word in english.ROLES}:
                self._by_form[form] = "" if form in self._by_form else name

    def find(self, name: str) -> str:
        """The participant, or "" for none."""
        if found := self._in_full.get(tuple(_words(name))):
            return found
        titles, parts = _titles_and_parts(name)
        found = self._by_form.get(parts, "")
        own = self._titles.get(found, set()) & english.GENDERED_TITLES
        return "" if own and titles & english.GENDERED_TITLES - own else found


def _titles_and_parts(name: str) -> tuple[set[str], tuple[str, ...]]:
    words = _words(name)
    parts = tuple(word for word in words if word not in english.NAME_TITLES and not word.isdigit())
    return set(words).difference(parts), parts


def merge_short_forms(labels: Sequence[str]) -> dict[str, str]:
    """The participant of each label. An interview gives a name in full once, and then its surname or initials."""
    spellings: dict[str, str] = {}
    counts = Counter(spellings.setdefault(label.lower(), label) for label in labels)
    full = [name for name, count in counts.items() if count == 1 and " " in name]
    directory, order = Directory(full), {name: place for place, name in enumerate(counts)}
    initials = {"".join(part[0] for part in _titles_and_parts(name)[1]).upper(): name for name in full}
    merged = {}
    for name in counts:
        fuller = (
            "" if " " in name else directory.find(name) or (len(name) > 1 and initials.get(name.replace(".", ""), ""))
        )
        merged[name] = fuller if fuller and order[fuller] < order[name] else name
    return {label: merged[spellings[label.lower()]] for label in labels}


def find_addressees(
    sentences: Sequence[str], speakers: Sequence[str], stated: Sequence[str | None], others: Iterable[str]
) -> tuple[list[str], set[int]]:
    """For each sentence: whoever its turn last called by name; or else whom the layout states; or else the one who
    spoke before, or who answers. ``stated`` is "" for a group, and None where the layout says nothing.
    ``others`` may be called too, though they never speak. Also the sentences in which a "you" is doubtful.
    """
    directory = Directory(filter(None, [*speakers, *others]))
    turns = [(speaker, list(rows)) for speaker, rows in groupby(range(len(speakers)), speakers.__getitem__) if speaker]
    addressees, doubtful = [""] * len(speakers), set()
    for index, (speaker, rows) in enumerate(turns):
        before, after = (turns[other][0] if 0 <= other < len(turns) else "" for other in (index - 1, index + 1))
        before, after = (other if other != speaker else "" for other in (before, after))
        asks = sentences[rows[-1]].endswith("?")
        guess, called = (after or before) if asks else (before or after), ""
        is_speech = sum(len(sentences[row]) for row in rows) > _LONGEST_REPLY
        is_speech &= english.SERVING_ROLES.isdisjoint(_words(speaker))
        for row in rows:
            names = (directory.find(match[match.lastindex or 0]) for match in _VOCATIVE.finditer(sentences[row]))
            called = next((name for name in names if name and name != speaker), called)
            known = stated[row]
            addressees[row] = known or called or (guess if known is None else "")
            if is_speech and not (known or called or sentences[row].endswith("?")):
                doubtful.add(row)
    return addressees, doubtful
