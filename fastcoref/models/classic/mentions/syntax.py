"""One view of a document's syntax, whether it came as UD, as SemEval columns, as parse bits or from the tagger."""

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

import numpy as np

from fastcoref._ext.classic.mention_rows import codes
from fastcoref.core.clustering import NONE, IntArray, int_array
from fastcoref.core.document import Document
from fastcoref.models.classic.mentions.schema import Role
from fastcoref.text.heads import has_syntax

WordClass = IntEnum("WordClass", "noun proper pronoun number verb adjective other", start=0)

# UD, the Penn Treebank, and the single letters of SemEval's Catalan and Spanish.
_TAGS = {
    WordClass.noun: "NOUN SYM NN NNS $ n",
    WordClass.proper: "PROPN NNP NNPS",
    WordClass.pronoun: "PRON PRP PRP$ WP WP$ p",
    WordClass.number: "NUM CD z w",
    WordClass.verb: "VERB AUX VB VBD VBG VBN VBP VBZ MD v",
    WordClass.adjective: "ADJ JJ JJR JJS a",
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
        parents = np.full(len(unknown), NONE) if document.parents is None else document.parents
        word_classes = codes(document.upos or document.xpos or unknown, _word_class)
        if document.feats and not document.upos:  # SemEval's Catalan and Spanish mark names among the morphology
            word_classes[codes(document.feats, lambda feats: "postype=proper" in feats) == 1] = WordClass.proper
        return cls(word_classes, codes(document.deprels or unknown, _role), int_array(parents))


def has_tags_and_tree(document: Document) -> bool:
    return bool(document.upos or document.xpos) and has_syntax(document)


def _word_class(tag: str) -> int:
    return _WORD_CLASS_OF.get(tag, _OTHER_WORD)


@lru_cache(maxsize=1024)
def _role(relation: str) -> int:
    relation = relation.lower()
    return _ROLE_OF.get(relation) or _ROLE_OF.get(relation.partition(":")[0], _OTHER_ROLE)
