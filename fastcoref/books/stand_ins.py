"""What stands for one person all through a text without being a name: the narrator's "I", "my aunt", "the doctor"."""

from collections import defaultdict

import numpy as np

from fastcoref.books.names import NARRATOR, Form, Kind, Names
from fastcoref.books.prose import NUMERAL_I, Mask, Prose, shifted
from fastcoref.core.clustering import NONE, IntArray
from fastcoref.text import english, story_words

_NARRATORS_SHARE = 0.08  # of I, he and she in narration. Below it, "I" is the author's
_SPEAKING_SHARE = 0.04  # of the tags of quotations. Letters say "I" too, but only a narrator has a part in the scenes
_USUAL_KIN = 8  # times that the narrator says "my aunt"
_USUAL_EPITHET = 4  # tags

Places = dict[Form, list[int]]


def with_stand_ins(names: Names, prose: Prose, is_told: Mask, tags: IntArray) -> Names:
    """``is_told`` marks the narration, and ``tags`` are the tokens that say who speaks."""
    is_free = is_told & ~shifted(names.covered(len(prose)), 1) & ~names.covered(len(prose))
    tags = tags[tags != NONE]
    places = _epithets(prose, is_free, tags) if prose.is_book else {}
    if own := _narrator(prose, is_told & ~names.covered(len(prose)), tags):
        kin = _by_word(prose, is_free & prose.among(story_words.KIN) & shifted(prose.among(["my"]), -1), Kind.KIN)
        places |= {form: tokens for form, tokens in kin.items() if len(tokens) >= _USUAL_KIN} | {NARRATOR: own}
    return names.with_forms(places)


def _narrator(prose: Prose, is_told: Mask, tags: IntArray) -> list[int]:
    is_numeral = prose.spelt(NUMERAL_I) | shifted(prose.among(english.NUMBERED_PARTS), -1)
    is_noun = prose.among(["mine"]) & shifted(prose.among(["the", "a", "gold", "coal"]), -1)
    is_own = is_told & prose.among(story_words.I_WORDS) & ~is_numeral & ~is_noun
    pronouns = np.count_nonzero(is_own | (is_told & prose.among(story_words.PRONOUN_GENDERS)))
    is_there = is_own.sum() > _NARRATORS_SHARE * pronouns and is_own[tags].sum() >= _SPEAKING_SHARE * len(tags) - 2
    return np.flatnonzero(is_own).tolist() if is_there else []


def _epithets(prose: Prose, is_free: Mask, tags: IntArray) -> Places:
    """A noun after "the" under which someone speaks again and again. "The girl" is too often another girl."""
    is_definite = is_free & shifted(prose.among(["the"]), -1) & ~shifted(prose.among(["of", "-"]), 1)
    spoken = _by_word(prose, tags[is_definite[tags]], Kind.EPITHET)
    nouns = {form.words[0] for form, tokens in spoken.items() if len(tokens) >= _USUAL_EPITHET}
    return _by_word(prose, is_definite & prose.among(nouns - story_words.ANYONE), Kind.EPITHET)


def _by_word(prose: Prose, tokens: np.ndarray, kind: Kind) -> Places:
    found = defaultdict(list)
    for token in (np.flatnonzero(tokens) if tokens.dtype == np.bool_ else tokens).tolist():
        found[Form((), (prose.key(token),), kind)].append(token)
    return found
