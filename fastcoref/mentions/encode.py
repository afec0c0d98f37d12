"""A document's mentions as rows of integers, so that pair features never compare strings."""

from dataclasses import dataclass, replace

import numpy as np

from fastcoref._ext.mention_rows import fill_rows, number_words
from fastcoref.clustering import IntArray, Mentions, int_array
from fastcoref.document import Document
from fastcoref.heads import fill_heads, find_heads
from fastcoref.mentions.attributes import of_phrase, of_word
from fastcoref.mentions.constituents import with_dependencies
from fastcoref.mentions.lexicon import lexicon
from fastcoref.mentions.schema import ROW, Rows
from fastcoref.mentions.syntax import Syntax, WordClass

_PHRASE_REACH = 6  # words on either side of a head that may belong to its name or date


@dataclass(frozen=True)
class MentionTable:
    mentions: Mentions  # with every head known
    rows: Rows
    word_ids: IntArray  # per token; equal for words that are equal but for case


def encode(document: Document, mentions: Mentions) -> MentionTable:
    """Reads words, tags, trees, named entities and speakers; never the gold clusters or their types."""
    words = list(document.words)
    word_ids, uses = number_words(words, lexicon().uses)
    given = mentions = replace(mentions, heads=fill_heads(document, mentions.starts, mentions.ends, mentions.heads))
    if document.parents is None and document.constituents is not None:
        document = with_dependencies(document)  # whose relations hang on its own choice of heads
        mentions = replace(mentions, heads=find_heads(document, mentions.starts, mentions.ends))
    syntax = Syntax.of(document)
    rows = np.frombuffer(bytearray().join(_attributes(document, words, syntax, mentions)), dtype=ROW)
    rows["start"], rows["end"] = mentions.starts, mentions.ends
    rows["sentence"] = sentences = document.sentence_starts.searchsorted(mentions.starts, side="right") - 1
    if document.speakers:
        rows["speaker"] = number_words(list(document.speakers), {})[0][sentences]
    fill_rows(rows, int_array(mentions.heads), word_ids, uses, syntax.word_classes, syntax.roles, syntax.parents)
    return MentionTable(given, rows, word_ids)


def _attributes(document: Document, words: list[str], syntax: Syntax, mentions: Mentions) -> list[bytes]:
    unknown = [""] * len(words)
    tags, feats, entity_types = document.xpos or unknown, document.feats or unknown, unknown.copy()
    for start, end, entity_type in sorted(document.named_entities or (), key=lambda span: span[0] - span[1]):
        entity_types[start:end] = [entity_type] * (end - start)
    name, numeral = int(WordClass.proper), int(WordClass.number)
    word_classes = syntax.word_classes[mentions.heads].tolist()
    rows = []
    for start, end, head, word_class in zip(
        mentions.starts.tolist(), mentions.ends.tolist(), mentions.heads.tolist(), word_classes, strict=True
    ):
        is_name = word_class == name or "postype=proper" in feats[head]  # as SemEval's Catalan and Spanish mark it
        if (is_name or word_class == numeral) and start <= head < end:
            phrase, place = words[start:end], head - start
            if len(phrase) > _PHRASE_REACH:
                phrase, place = phrase[max(place - _PHRASE_REACH, 0) : place + _PHRASE_REACH], min(place, _PHRASE_REACH)
            rows.append(of_phrase(tuple(phrase), place, is_name, tags[head], feats[head], entity_types[head]))
        else:
            rows.append(of_word(words[head], word_class, tags[head], feats[head], entity_types[head]))
    return rows
