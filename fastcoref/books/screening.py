"""A quick look at whether a short text can gain from correction, which costs more than the model itself there."""

from collections import defaultdict
from enum import IntEnum
from itertools import combinations, repeat

from fastcoref._ext.text.tokens import quotations
from fastcoref.books.likeness import compare_given
from fastcoref.core.clustering import Clustering, IntArray
from fastcoref.core.document import Document
from fastcoref.text import english, story_words

_LONG, _FEW_LINES = 5000, 120  # tokens
_DIALOGUE = 0.02  # of all tokens are "I" or "you" in quotations
_LONGEST_NAME = 5  # tokens
_NAMESAKES = 20
_PARTICIPANTS = story_words.I_WORDS | story_words.YOU_WORDS


class Need(IntEnum):
    NOTHING = 0
    NAMES = 1
    NAMES_AND_SPEAKERS = 2


def need_of(document: Document, answer: Clustering) -> Need:
    """There is none where the layout or the file gives most sentences a speaker already."""
    if not len(answer.labels) or 2 * sum(map(bool, document.speakers or ())) >= len(document.sentence_starts):
        return Need.NOTHING
    if len(document.words) > _LONG:
        return Need.NAMES_AND_SPEAKERS
    if answer.types and answer.types.count("person") < 2:
        return Need.NOTHING
    located, mentions = document.with_text(), answer.mentions
    assert located.text is not None and located.offsets is not None
    text, offset, participants = located.text, located.offsets.item, []
    names: defaultdict[int, set[tuple[str, ...]]] = defaultdict(set)
    columns = mentions.starts.tolist(), mentions.ends.tolist(), answer.labels.tolist(), answer.types or repeat("person")
    for start, end, label, kind in zip(*columns, strict=False):
        if kind != "person" or end - start > _LONGEST_NAME:
            continue
        phrase = text[offset(start, 0) : offset(end - 1, 1)].removesuffix("'s").removesuffix("’s")
        if (key := phrase.lower()) in _PARTICIPANTS:
            participants.append(start)
        elif key not in english.PRONOUNS and (words := phrase.split()) and words[-1][0].isupper():
            names[label].add(tuple([word.lower().rstrip(".") for word in words if word[0].isupper()]))
    if len(participants) >= (enough := _DIALOGUE * len(document.words)):
        turns = quotations(text, located.offsets)[0]
        is_dialogue = sum([turns.item(token) % 2 for token in participants]) >= enough
        if is_dialogue and (len(document.words) > _FEW_LINES or _may_mistake_speakers(document, answer, turns)):
            return Need.NAMES_AND_SPEAKERS
    entities = list(names.values())
    is_doubtful = any(len(own) > 1 and _may_be_two(own) for own in entities)
    return Need.NAMES if is_doubtful or (len(entities) > 1 and _may_be_split(entities)) else Need.NOTHING


def _may_mistake_speakers(document: Document, answer: Clustering, turns: IntArray) -> bool:
    """False if in each quotation "I" is the person who stands beside it, if any does, and neither "you" nor one who is
    spoken of. The search for speakers has then next to nothing to add."""
    words, mentions = list(document.words), answer.mentions
    firsts: dict[int, int] = {}  # the entity of the first person in each stretch of narration
    said: defaultdict[int, tuple[set[int], set[int], set[int]]] = defaultdict(lambda: (set(), set(), set()))
    columns = mentions.starts, mentions.ends, answer.labels, turns[mentions.starts]
    rows = zip(*(column.tolist() for column in columns), answer.types or repeat("person"), strict=False)
    for start, end, label, turn, kind in rows:
        key = words[start].lower().strip("_") if end - start == 1 else ""
        if turn % 2:
            said[turn][0 if key in story_words.I_WORDS else 1 if key in story_words.YOU_WORDS else 2].add(label)
        elif kind == "person":
            firsts.setdefault(turn, label)
    for turn, (speakers, hearers, others) in said.items():
        beside = {firsts[each] for each in (turn - 1, turn + 1) if each in firsts}
        if len(speakers) > 1 or (firsts and speakers - beside) or hearers & (speakers | beside) or speakers & others:
            return True
    return False


def _may_be_two(names: set[tuple[str, ...]]) -> bool:
    """One entity has two titles, or two given names."""
    titles = {story_words.TITLES[name[0]] for name in names if name[0] in story_words.TITLES}
    is_personal = (title for title in titles if title.gender or title.name in story_words.RANKS)
    if any(name[0] == "mrs" and len(name) > 2 for name in names):  # Mrs. John Vane
        return True
    return len(list(is_personal)) > 1 or sum(map(english.is_first_name, {name[0] for name in names})) > 1


def _may_be_split(entities: list[set[tuple[str, ...]]]) -> bool:
    """Two entities have names that the model cannot know to be alike: Bill and William, Miss Vane and Ida Vane."""
    by_key = defaultdict(list)
    for entity, names in enumerate(entities):
        for name in names:
            title = story_words.TITLES.get(name[0])
            if words := name[1:] if title else name:
                formal = story_words.formal_names().get(words[0], ())
                for key in {word[:3] for word in (words[0], words[-1], *formal)}:
                    by_key[key].append((entity, words, bool(title and title.gender)))
    for group in by_key.values():
        for (entity, one, is_titled), (rival, other, is_too) in combinations(group[:_NAMESAKES], 2):
            if entity == rival or (one[1:] != other[1:] and 1 not in (len(one), len(other))):
                continue
            if 0.5 <= compare_given(one[0], other[0]) < 1 or (is_titled != is_too and set(one) & set(other)):
                return True
    return False
