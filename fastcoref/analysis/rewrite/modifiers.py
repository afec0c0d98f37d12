"""Where a noun phrase ends and its trailing modifiers begin."""

from fastcoref.analysis.rewrite.passage import Word
from fastcoref.text import english

_ADJECTIVES = english.ADJECTIVES - {"one"}


def core(words: list[Word], head_end: int | None) -> list[Word]:
    """The words up to the first modifier after the noun. A phrase with "of" is part of the name."""
    has_noun = past_of = False
    for index, word in enumerate(words):
        if has_noun and _starts_modifier(words, index, None if past_of else head_end):
            return words[:index]
        past_of |= has_noun and word.key == "of"
        if word.key not in english.QUOTES or word.key == "'":
            has_noun = _may_end_phrase(word) or (word.key == "." and has_noun)
    return words


def _may_end_phrase(word: Word) -> bool:
    if word.key in english.DETERMINERS or word.key in ("more", "less", "fewer") or not word.key[0].isalnum():
        return False
    if word.is_capitalised and word.key not in english.FUNCTION_WORDS:
        return True
    return word.key in english.PRONOUNS or (english.is_content(word.key) and word.key not in _ADJECTIVES)


def _starts_modifier(words: list[Word], index: int, head_end: int | None) -> bool:
    previous, word, rest = words[index - 1], words[index], words[index + 1 :]
    following = rest[0].key if rest else ""
    if head_end is not None and word.start < head_end:
        if word.text in english.IRREGULAR_PASTS and word.text not in english.PAST_OR_NOUN:
            return word.end == head_end  # a model took the verb for the head
        return word.key in ("(", "[") and not any(later.key in (")", "]") and later.end < head_end for later in rest)
    if word.key == ",":
        is_date = previous.key.isdigit() and following.isdigit()
        return not is_date and following not in english.NAME_SUFFIXES and not _is_adjective(previous)
    if word.key in english.BREAKS:
        return word.key != "-" or not rest or not previous.text.islower()  # tokenised text has "well - known"
    if word.key == "of":
        return len(rest) == 0
    if word.text != word.text.lower():
        # "the book Anna wrote" and "the man I met", but not "the baker Anna" or "Charles I"
        opens_clause = word.key == "i" or (previous.end == head_end and words[-1].text.islower())
        return opens_clause and bool(rest) and not previous.is_capitalised
    if word.key in english.NAME_LINKS and previous.is_capitalised and _continues_name(words[:index], rest):
        return False
    if word.key in english.COORDINATORS or word.key in (".", *english.OWNER_MARKS) or word.key in english.QUOTES:
        return False
    if word.key in english.FUNCTION_WORDS or previous.end == head_end:
        return True
    if english.is_past(word.key) or english.is_gerund(word.key) or english.is_adverb(word.key):
        # "the man killed in May" and "a man named Bob", but not "the Leeds trained baker" or "the oil painting"
        if not rest:
            return english.is_past(word.key) or english.is_adverb(word.key)
        return not english.is_content(following) or rest[0].is_capitalised or english.is_past(following)
    return False


def _is_adjective(word: Word) -> bool:
    return not word.is_capitalised and word.key.endswith(("ous", "ful", "less", "ish", "ical", "ely"))


def _continues_name(before: list[Word], rest: list[Word]) -> bool:
    """Ludwig van Beethoven, Centre for Disease Control; not "Dogs in Leeds"."""
    next_content = next((word for word in rest if word.key not in english.NAME_LINKS), None)
    lone_plural = len(before) == 1 and english.is_plural(before[0].key)
    return next_content is not None and next_content.is_capitalised and not lone_plural


def is_title(words: list[Word]) -> bool:
    """Capitals on all but the small words, as in "Of Mice and Men" or "Gone with the Wind"."""
    return (
        words[0].is_capitalised
        and not any(word.text.islower() and english.is_content(word.key) for word in words)
        and not words[-1].text.islower()
    )


def apposed_name(words: list[Word], core_length: int) -> list[Word] | None:
    """The name in "the mayor, Ruth Adler", "a nurse named Bo" or "my neighbour Tom"."""
    if not words[core_length - 1].is_capitalised:
        start = core_length + 1
        if start >= len(words) or words[core_length].key not in (",", "named", "called"):
            return None
    else:
        start = 2
        is_owned = words[0].key in ("my", "your", "his", "her", "our", "their")
        if not is_owned or core_length < 3 or words[1].is_capitalised or not _may_end_phrase(words[1]):
            return None
    name = core(words[start:], None)
    return name if is_title(name) and name[0].key not in english.FUNCTION_WORDS else None


def coordination(words: list[Word], head_end: int | None) -> list[Word] | None:
    """A list like "Ida, Ravi and Tom", less the modifiers of each member. None if the mention is no list."""
    members: list[list[Word]] = [[]]
    separators: list[list[Word]] = [[]]
    depth = 0
    for word in words:
        if depth == 0 and (word.key == "," or word.key in english.COORDINATORS):
            if members[-1]:
                members.append([])
                separators.append([])
            separators[-1].append(word)
        else:
            members[-1].append(word)
            depth = max(depth + (word.key in "([") - (word.key in ")]"), 0)
    last = next((i for i, marks in enumerate(separators) if marks and marks[-1].key in english.COORDINATORS), None)
    if last is None or not members[last]:
        return None
    first = core(members[0], head_end)
    is_whole_group = english.is_plural(first[-1].key) and not first[-1].is_capitalised
    if is_whole_group and (len(first) < len(members[0]) or (last > 1 and not _is_list_of_plurals(members[:last]))):
        return None  # "the twins, Ida and Ravi", "the men who came and went"
    kept = list(first)
    for index in range(1, last):
        if not _describes(members[index], first):
            kept += separators[index] + core(members[index], None)
    ends_modifier = last > 1 and _describes(members[last - 1], first)
    return kept + separators[last][-1 if ends_modifier else 0 :] + core(members[last], None)


def _is_list_of_plurals(members: list[list[Word]]) -> bool:
    return all(not _describes(member, members[0]) and member[-1].text.islower() for member in members[1:])


def _describes(member: list[Word], first: list[Word]) -> bool:
    """Whether a stretch between commas is said of the member before it: "Ida, who cooks," or "Ida, a cook,"."""
    key = member[0].key
    is_apposition = first[-1].is_capitalised and key in english.ARTICLES and not member[-1].is_capitalised
    is_clause = key in english.RELATIVES or key in english.PREPOSITIONS or english.is_participle(key)
    return is_apposition or (is_clause and not member[0].is_capitalised)
