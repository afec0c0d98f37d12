"""Dependencies from Penn Treebank phrases, by head rules, with the few relations that the features ask about."""

from dataclasses import dataclass, field, replace

import numpy as np

from fastcoref.core.clustering import NONE
from fastcoref.core.document import Document

_NOMINALS = ("NP", "NML", "NX", "NAC", "WHNP")
# phrase -> prefixes of the labels that may head it, best first. A preposition does not head its phrase, as in UD.
_HEAD_CHILDREN = {"VP": ("VP", "VB", "MD"), "PP": ("NP", "S"), "ADJP": ("JJ", "ADJP"), "QP": ("$", "CD")}
_CLAUSE_HEAD_CHILDREN = ("VP", "S", "VB", "NP")


@dataclass
class _Node:
    label: str
    end: int
    head: int = NONE
    children: list["_Node"] = field(default_factory=list)


def with_dependencies(document: Document) -> Document:
    size = len(document.words)
    tags = document.xpos or [""] * size
    parents, relations = np.full(size, NONE, dtype=np.int32), [""] * size
    waiting = sorted(document.constituents or (), key=_outermost_first)[::-1]
    open_phrases: list[_Node] = []
    for token in range(size):
        while waiting and waiting[-1][0] <= token:
            _, end, label = waiting.pop()
            open_phrases.append(_Node(label.partition("-")[0], end))
        node = _Node(tags[token], token + 1, token)
        while open_phrases:
            open_phrases[-1].children.append(node)
            if open_phrases[-1].end > token + 1:
                break
            node = open_phrases.pop()
            head = _head_child(node)
            node.head = node.children[head].head
            for position, child in enumerate(node.children):
                if position != head:
                    parents[child.head], relations[child.head] = node.head, _relation(node, position, head)
    return replace(document, parents=parents, deprels=relations)


def _outermost_first(span: tuple[int, int, str]) -> tuple[int, int, bool]:
    start, end, label = span
    return start, -end, label in _NOMINALS


def _head_child(phrase: _Node) -> int:
    labels = [child.label for child in phrase.children]
    if phrase.label in _NOMINALS:
        if "CC" in labels[1:]:  # the first conjunct, as in UD
            labels = labels[: labels.index("CC", 1)]
        nouns = [position for position, label in enumerate(labels) if label.startswith(("NN", "NX", "$"))]
        if nouns:
            return nouns[-1]
        phrases = [position for position, label in enumerate(labels) if label in _NOMINALS]
        if phrases and not _is_possessive(phrase.children[phrases[0]]):
            return phrases[0]
        words = [position for position, label in enumerate(labels) if label.isalpha() and label != "POS"]
        return words[-1] if words else 0
    for prefix in _HEAD_CHILDREN.get(phrase.label, _CLAUSE_HEAD_CHILDREN):
        for position, label in enumerate(labels):
            if label.startswith(prefix):
                return position
    return 0


def _is_possessive(node: _Node) -> bool:
    return node.label == "PRP$" or (bool(node.children) and node.children[-1].label == "POS")


def _relation(phrase: _Node, position: int, head: int) -> str:
    child = phrase.children[position]
    if _is_possessive(child):
        return "poss"
    if phrase.label in _NOMINALS:
        if position < head:
            return "compound"
        if not child.label.startswith(("NN", *_NOMINALS)):
            return ""
        if any(sibling.label == "CC" for sibling in phrase.children):
            return "conj"
        return "appos" if phrase.children[position - 1].label in (",", ":", "-LRB-") else ""
    if child.label != "NP":
        return ""
    if phrase.label == "VP":
        return "obj"
    return "nsubj" if phrase.label.startswith("S") else ""
