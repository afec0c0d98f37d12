"""From a mention to the short noun phrase in it, if it has one."""

from typing import NamedTuple

from fastcoref._ext.neural.profiles import NAME, SUBJECT
from fastcoref.analysis.rewrite.passage import Passage
from fastcoref.core.clustering import NONE
from fastcoref.text import english

_MOST_WORDS = 16  # a longer phrase is no name
_LONGEST_LIST = 60  # tokens, with the members' modifiers
_NOUNS = frozenset(["NN", "NNS", "NNP", "NNPS", "CD", "PRP", "FW"])
_BEFORE_NOUNS = frozenset(["DT", "PDT", "PRP$", "JJ", "JJR", "JJS", "RB", "RBS", "VBN", "VBG", "$", "``"]) | _NOUNS
_INSIDE_GROUPS = _BEFORE_NOUNS | {"CC"}
_VERBS = frozenset(["VBP", "VBZ", "MD", "TO"])  # surely no modifiers
_PUNCTUATION = english.BREAKS | english.STOPS
_LOOSE_ENDS = _PUNCTUATION | english.OWNER_MARKS | {"of", "uh", "um"}
_OPEN_NO_NAME = english.POSSESSIVES | {"a", "an", "my", "our", "your", "her"}
_NAMING_NOTHING = english.QUANTIFIERS | english.QUESTION_WORDS | {"none"}
_BEFORE_PREDICATES = english.COPULAS | {"as", "remains", "remained"}
_INTRODUCING = english.QUESTION_WORDS | {"there", "here", "this", "that", "these", "those", "such"}


class Reference(NamedTuple):
    """A mention in tokens, with the attributes that _ext/neural/profiles.pxd describes."""

    start: int
    end: int
    head: int
    group: int
    role: int
    gender: int
    is_person: bool
    is_plural: bool
    name_start: int
    name_end: int


class Phrase(NamedTuple):
    tokens: list[int]
    keys: tuple[str, ...]
    is_name: bool  # a proper name, not a description
    is_plural: bool  # "they" stands for it, and not as for one person or one firm
    keeps_capital: bool  # False where only the start of a sentence gave it one
    noun: str  # the key of its main word; of a proper name, the last
    span: Reference


def short_phrase(passage: Passage, span: Reference, pronoun: str) -> Phrase | None:
    """The mention less its trailing modifiers. None for a pronoun, a verb, a clause or "every child".

    ``pronoun`` is the entity's usual one: "he" for a person, "it", "they" or "".
    """
    if passage.keys[span.start] in english.GREETINGS and span.end - span.start > 1 and span.name_start == NONE:
        span = span._replace(start=span.start + 1, head=max(span.head, span.start + 1), gender=0)
    is_name = span.name_start != NONE and span.is_person and not span.is_plural and pronoun in ("he", "")
    tokens = list(range(span.name_start, span.name_end)) if is_name else _shortened(passage, span, pronoun)
    if not is_name and not (tokens and len(tokens) <= _MOST_WORDS and _names_something(passage, tokens, span, pronoun)):
        return None
    keys = tuple(map(passage.keys.__getitem__, tokens))
    own = tokens[: keys.index("of", 1)] if "of" in keys[1:] else tokens
    last = next((token for token in reversed(own) if passage.keys[token][0].isalpha()), own[-1])
    keeps_capital = is_name or _keeps_capital(passage, tokens, span, pronoun)
    is_name |= (
        keys[0] not in _OPEN_NO_NAME and any(map(str.isupper, passage.words[last])) and (keeps_capital or last > own[0])
    )
    noun = last if is_name or span.head not in tokens else span.head
    is_plural = pronoun == "they" and (
        "and" in keys
        or not english.QUANTITIES.isdisjoint(keys[:2])
        or passage.tags[noun] in ("NNS", "NNPS")
        or (keys[0] == "the" and english.is_plural(passage.keys[noun]))
    )
    return Phrase(tokens, keys, is_name, is_plural, keeps_capital, passage.keys[noun].removesuffix("."), span)


def is_quantified(passage: Passage, span: Reference) -> bool:
    """True of "each party", "neither of them", "the other" and "what food", which speak of no one thing."""
    first = passage.keys[span.start]
    if first == "the":
        return passage.keys[span.start + 1 : min(span.start + 2, span.end)] in (["other"], ["others"])
    if first not in _NAMING_NOTHING:
        return False
    is_title = (
        span.end - span.start > 1 and passage.words[span.start].istitle() and passage.words[span.start + 1].istitle()
    )
    return not (is_title and not passage.may_open_sentence(span.start)) and passage.words[span.start] != "WHO"


def is_predicate(passage: Passage, span: Reference) -> bool:
    """True of "a pilot" in "Ida is a pilot" and "she worked as a pilot", which say what something is."""
    verb = passage.past_adverbs(span.start - 1, -1)
    if span.role == SUBJECT or verb < 1 or passage.keys[verb] not in _BEFORE_PREDICATES:
        return False
    before = passage.before(verb, 1)[0]  # in "What is insulin?" and "There was a bell" it is the subject
    return bool(before) and before not in _INTRODUCING


def _shortened(passage: Passage, span: Reference, pronoun: str) -> list[int]:
    words, keys, start, limit = passage.words, passage.keys, span.start, min(span.end, span.start + _LONGEST_LIST)
    while start < limit and keys[start] in _PUNCTUATION:
        start += 1
    while limit - start > 1 and keys[limit - 1] in _LOOSE_ENDS and not _is_in_name(passage, limit - 1, pronoun):
        limit -= 1
    if limit - start < 2:
        return list(range(start, limit))
    if pronoun == "it":  # the title of a work has no modifiers of its own to drop
        if keys[start] in '"“' and (marks := [token for token in range(start + 1, limit) if keys[token] in '"”']):
            return list(range(start, marks[0] + 1))
        if _is_title(words[start:limit]):
            return list(range(start, limit))
    head = span.head - (pronoun == "he" and passage.tags[span.head] == "VBD")  # a model took the verb for the head
    end = _end_of_group(passage, min(max(head, span.name_end - 1, start), limit - 1), limit)
    tokens = list(range(start, end))
    if pronoun == "they" and any(key in english.COORDINATORS for key in keys[end:limit]):
        tokens += _further_members(passage, span, end, limit)
    is_introduced = pronoun == "he" and end + 1 < limit and keys[end] in (",", "named", "called")
    if is_introduced and words[end - 1].islower() and passage.tags[end + 1] == "NNP":  # "the mayor, Ruth Adler"
        tokens = list(range(end + 1, _end_of_group(passage, end + 1, limit)))
    marks = [token for token in tokens if keys[token] in '"“”‘«»()[]' or (keys[token] == "'" and token == start)]
    return [token for token in tokens if token not in marks] if len(marks) % 2 else tokens


def _end_of_group(passage: Passage, head: int, limit: int, runs_on: bool = False) -> int:
    """Where the noun group of that word ends. A phrase with "of" is part of it, and so is a name after a noun. Other
    nouns are if it ``runs_on``, as it does where the head is not known."""
    keys, tags, end = passage.keys, passage.tags, head + 1
    for token in range(end, limit):
        is_open = token > end or tags[end - 1] in ("DT", "JJ", "PRP$")  # a noun is still to come
        is_glued = passage.ends[token - 1] == passage.starts[token]
        if tags[token] in _NOUNS and (
            is_open or tags[token] in ("NNP", "NNPS", "CD") or (runs_on and tags[token] != "PRP")
        ):
            end, runs_on = token + 1, runs_on or is_open
        elif is_glued and keys[token] not in _PUNCTUATION - {"-"}:  # a sign, or what follows one inside a word
            end = token + 1 if token + 1 == limit or keys[token] in '"”' else end
        elif keys[token] not in ("of", "&") and not (is_open and tags[token] in _INSIDE_GROUPS):
            break
    return end


def _further_members(passage: Passage, span: Reference, end: int, limit: int) -> list[int]:
    """The rest of a list like "Ida, who cooks, Ravi (12) and Tom", less the modifiers of each member."""
    keys, tags, kept = passage.keys, passage.tags, list[int]()
    if tags[span.head] == "NNS" and keys[end] not in english.COORDINATORS and tags[end + 1] not in ("NNS", "JJ"):
        return []  # "the twins, Ida and Ravi", "the men who came and went"
    for token in range(end, limit - 1):
        is_last, first = keys[token] in english.COORDINATORS, token + 1
        is_apposition = keys[first] in english.ARTICLES and tags[span.head] == "NNP" and not is_last
        if (is_last or keys[token] == ",") and tags[first] in _BEFORE_NOUNS - {"VBN", "VBG"} and not is_apposition:
            noun = next((each for each in range(first, limit) if tags[each] in _NOUNS), limit - 1)
            has_comma = is_last and keys[token - 1] == "," and kept[-1:] == [token - 2]
            kept += range(token - has_comma, _end_of_group(passage, noun, limit, runs_on=True))
            if is_last:
                return sorted(set(kept))
    return []


def _is_title(words: list[str]) -> bool:
    """Capitals on all but the small words, as in "Of Mice and Men" or "Gone with the Wind"."""
    small = {word for word in words if not (word[0].isupper() or word[0].isdigit())}
    return words[0] not in small and words[-1] not in small and small <= english.SMALL_WORDS


def _is_in_name(passage: Passage, token: int, pronoun: str) -> bool:
    """The 's of "McDonald's closed" owns nothing."""
    is_name = pronoun == "it" and passage.keys[token] == "'s" and passage.words[token - 1][0].isupper()
    return is_name and passage.tag(token + 1) not in _BEFORE_NOUNS - {"RB", "VBN"}


def _names_something(passage: Passage, tokens: list[int], span: Reference, pronoun: str) -> bool:
    first, words = passage.keys[tokens[0]], [passage.words[token] for token in tokens]
    is_clause = passage.tags[span.head].startswith("VB") or any(passage.tags[token] in _VERBS for token in tokens[:-1])
    is_one_word = passage.ends[tokens[-1]] - passage.starts[tokens[0]] == sum(map(len, words))  # as a*b is
    if is_clause and pronoun != "he" and not (words[1:] and (_is_title(words) or first in '"“' or is_one_word)):
        return False
    if is_quantified(passage, span):
        return False
    if first in english.SUBJECTS and words[1:] and span.group != NAME and "and" not in words:  # "you two"
        return False
    if span.group == NAME or (pronoun == "he" and first in english.MODALS and words[0].istitle()):  # Will, the US
        return first.removesuffix(".") not in english.TITLES or len(tokens) > 1
    others = {passage.keys[token].removesuffix(".") for token in tokens} - english.FUNCTION_WORDS - english.TITLES
    return any(key[:1].isalnum() for key in others - english.QUANTITIES - english.STAND_INS) or "and" in words


def _keeps_capital(passage: Passage, tokens: list[int], span: Reference, pronoun: str) -> bool:
    word, key, tag = passage.words[tokens[0]], passage.keys[tokens[0]], passage.tags[tokens[0]]
    if key == "i" or not word[0].isupper() or not passage.may_open_sentence(tokens[0]):
        return True
    if key in english.DETERMINERS or key in english.PRONOUNS:
        return len(tokens) == 1 or (word.isupper() and len(word) > 1 and not passage.is_shouted(tokens[0], 1))
    if len(tokens) == 1 and pronoun == "he" and not english.is_person(key):
        return True  # Hope is a name, whatever else the text hopes
    if tag.startswith("NNP") or not word[1:].islower() or (span.group == NAME and span.head == tokens[0]):
        return True
    # A heading may have "Keys", but the prose has "keys". An unknown word may be a name.
    is_known = english.is_noun(key) or key in english.IRREGULAR_PLURALS or tag not in ("NN", "NNS", "")
    return key not in passage.spellings and (word in passage.spellings or not is_known)
