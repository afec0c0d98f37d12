"""One view of a document's syntax, whether it came as UD, as SemEval columns, as parse bits or from the tagger."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

import numpy as np

from fastcoref._ext.mention_rows import look_up
from fastcoref.clustering import NONE, IntArray, Mentions, int_array
from fastcoref.document import Document
from fastcoref.mentions.constituents import to_dependencies
from fastcoref.mentions.schema import Role

# In order of preference for heading a mention.
WordClass = IntEnum("WordClass", "noun proper pronoun number verb adjective other punctuation", start=0)

# UD, the Penn Treebank, and the single letters of SemEval's Catalan and Spanish.
_TAGS = {
    WordClass.noun: "NOUN SYM NN NNS $ n",
    WordClass.proper: "PROPN NNP NNPS",
    WordClass.pronoun: "PRON PRP PRP$ WP WP$ p",
    WordClass.number: "NUM CD z w",
    WordClass.verb: "VERB AUX VB VBD VBG VBN VBP VBZ MD v",
    WordClass.adjective: "ADJ JJ JJR JJS a",
    WordClass.punctuation: "PUNCT . , : `` '' ( ) -LRB- -RRB- HYPH NFP f",
}
# UD, CoNLL-2008 (SemEval's English), and SemEval's Catalan and Spanish.
_RELATIONS = {
    Role.subject: "nsubj csubj sbj suj",
    Role.object: "obj iobj dobj cd ci",
    Role.possessor: "nmod:poss poss",
    Role.modifier: "compound amod nummod",
    Role.conjunct: "conj",
    Role.appositive: "appos appo",
    Role.predicate: "xcomp prd attr atr",
}
_WORD_CLASS_OF = {tag: int(word_class) for word_class, tags in _TAGS.items() for tag in tags.split()}
_ROLE_OF = {relation: int(role) for role, relations in _RELATIONS.items() for relation in relations.split()}
_ROLE_OF["cop"] = len(Role)  # the role of a token, never of a mention: UD hangs "is" on the predicate
_OTHER_WORD, _OTHER_ROLE = int(WordClass.other), int(Role.other)


@dataclass(frozen=True)
class Syntax:
    """One value a token. A tagger's parents may hold cycles, so nothing climbs them."""

    word_classes: IntArray
    roles: IntArray
    parents: IntArray

    @classmethod
    def of(cls, document: Document) -> "Syntax":
        unknown = [""] * len(document.words)
        parents, relations = document.parents, document.deprels or unknown
        if parents is None and document.constituents:
            parents, relations = to_dependencies(document)
        if parents is None:
            parents = np.full(len(unknown), NONE, dtype=np.int32)
        word_classes = look_up(document.upos or document.xpos or unknown, _Codes(_word_class))
        return cls(word_classes, look_up(relations, _Codes(_role)), int_array(parents))

    def heads(self, mentions: Mentions) -> IntArray:
        """The mentions' heads. Where one is unknown: the first and most noun-like token governed from outside."""
        heads = np.array(mentions.heads, dtype=np.int32)
        unknown = np.flatnonzero(heads == NONE)
        if len(unknown):
            starts, ends = mentions.starts[unknown], mentions.ends[unknown]
            lengths = ends - starts
            firsts = np.cumsum(lengths) - lengths
            tokens = np.arange(lengths.sum()) + np.repeat(starts - firsts, lengths)
            parents = self.parents[tokens]
            governed_inside = (parents >= np.repeat(starts, lengths)) & (parents < np.repeat(ends, lengths))
            word_classes = self.word_classes[tokens].astype(np.int64)
            ranks = governed_inside * len(WordClass) + np.where(word_classes <= WordClass.pronoun, 0, word_classes)
            heads[unknown] = np.minimum.reduceat(ranks << 32 | tokens, firsts) & 0xFFFFFFFF
        return heads


def has_syntax(document: Document) -> bool:
    return bool(document.upos or document.xpos) and (document.parents is not None or bool(document.constituents))


class _Codes(dict[str, int]):
    """Works out the code of each label once."""

    def __init__(self, code_of: Callable[[str], int]) -> None:
        self._code_of = code_of

    def __missing__(self, label: str) -> int:
        return self.setdefault(label, self._code_of(label))


def _word_class(tag: str) -> int:
    return _WORD_CLASS_OF.get(tag, _OTHER_WORD)


@lru_cache(maxsize=1024)
def _role(relation: str) -> int:
    relation = relation.lower()
    return _ROLE_OF.get(relation) or _ROLE_OF.get(relation.partition(":")[0], _OTHER_ROLE)
