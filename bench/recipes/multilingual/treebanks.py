"""Corpora with trees, made alike: one set of tags and relations, and the tokens that the model cuts raw text into."""

import re
from collections.abc import Sequence

import numpy as np

from fastcoref.core.clustering import NONE, IntArray, int_array
from fastcoref.core.document import Document
from fastcoref.io.formats.annotation import with_gold
from fastcoref.text.heads import find_heads
from fastcoref.text.language import Language

# The part of Penn's tags that any language has.
_TAGS = {
    "NOUN": "NN", "PROPN": "NNP", "PRON": "PRP", "DET": "DT", "ADJ": "JJ", "ADV": "RB", "NUM": "CD", "CCONJ": "CC",
    "ADP": "IN", "SCONJ": "IN", "VERB": "VB", "AUX": "VB", "PUNCT": ".", "INTJ": "UH",
}  # fmt: skip
_SUBTYPES = ("nmod:poss", "nmod:desc", "nsubj:pass", "acl:relcl")
_TYPES = {"PER": "person", "ORG": "organization", "LOC": "place", "GPE_LOC": "place"}  # of the Norwegian names


def as_written(document: Document, language: Language) -> Document:
    """With its text as it was printed, where "de el" is "del", and with the model's tokens for that."""
    text, offsets, rows = _surface(document)
    new = language.tokenise(Document(document.name, text=text)).offsets
    assert new is not None and document.gold is not None and document.parents is not None
    firsts = np.minimum(np.searchsorted(new[:, 1], offsets[:, 0], "right"), len(new) - 1)
    lasts = np.maximum(np.searchsorted(new[:, 0], offsets[:, 1]) - 1, firsts)
    # A new token has the labels of the word in it that governs the others.
    source, parents = np.full(len(new), NONE), document.parents
    is_top = (parents == NONE) | (firsts[parents] != firsts)
    source[firsts[is_top]] = np.flatnonzero(is_top)

    def carried(layer: Sequence[str] | None) -> list[str]:
        return ["" if word == NONE or not layer else layer[word] for word in source.tolist()]

    starts = int_array(np.unique([0, *firsts[document.sentence_starts[:-1]], len(new)]))
    sentences = document.sentence_of_tokens()[np.minimum(np.searchsorted(lasts, starts[:-1]), len(lasts) - 1)].tolist()
    upos, relations = carried(document.upos), carried(document.deprels)
    written = Document(
        document.name,
        [text[start:end] for start, end in new.tolist()],
        starts,
        text,
        new,
        speakers=document.speakers and [document.speakers[sentence] for sentence in sentences],
        addressees=document.addressees and [document.addressees[sentence] for sentence in sentences],
        upos=upos,
        xpos=list(map(_tag, upos, carried(document.feats))),
        deprels=[name if name in _SUBTYPES else name.partition(":")[0] for name in relations],
        parents=int_array(np.where((source == NONE) | (parents[source] == NONE), NONE, firsts[parents[source]])),
    )
    # NARC's files give each mention its first word as head.
    heads = find_heads(document, document.gold.mentions.starts, document.gold.mentions.ends)
    kept = np.flatnonzero(source[firsts[heads]] == heads)  # not the "lo" of "hacerlo"
    gold, heads = document.gold.take(kept), heads[kept]
    spans = gold.mentions
    names = [re.search(r"name=[BI]-(\w+)", rows[head]) for head in heads.tolist()]
    types = [
        _TYPES.get(name[1], "") if name else own
        for name, own in zip(names, gold.types or [""] * len(names), strict=True)
    ]
    return with_gold(
        written, firsts[spans.starts], lasts[spans.ends - 1] + 1, gold.labels.tolist(), firsts[heads], types
    )


def _tag(upos: str, feats: str) -> str:
    if upos in ("PRON", "DET") and "Poss=Yes" in feats:
        return "PRP$"
    if upos == "PRON" and re.search("PronType=[^|]*(Rel|Int)", feats):
        return "WP"
    tag = _TAGS.get(upos, "FW" * bool(upos))
    return tag + "S" * (tag in ("NN", "NNP") and "Number=Plur" in feats)


def _surface(document: Document) -> tuple[str, IntArray, list[str]]:
    """The text, each word's place in it, and its last column. The words of a contraction share one place."""
    assert document.source is not None
    text, offsets, rest, contracted = "", list[tuple[int, int]](), [], 0
    for row in (line.split("\t") for line in document.source.lines if line[:1].isdigit()):
        if "." in row[0]:
            continue
        if "-" in row[0] or not contracted:
            place = len(text), len(text) + len(row[1])
            text += row[1] + " " * ("SpaceAfter=No" not in row[9])
            first, _, last = row[0].partition("-")
            parts, contracted = 0, int(last or first) - int(first) + 1
            whole = row[1]
        if "-" not in row[0]:
            is_split = whole.startswith(row[1], parts)  # "it's" is its words end to end, and "del" is not
            offsets.append((place[0] + parts, place[0] + parts + len(row[1])) if is_split else place)
            rest.append(row[9])
            parts, contracted = parts + len(row[1]), contracted - 1
    return text, int_array(offsets), rest
