"""A document's mentions as rows of integers, so that pair features never compare strings."""

from dataclasses import dataclass, replace

import numpy as np

from fastcoref._ext.classic.head_rows import describe_heads
from fastcoref._ext.classic.mention_rows import fill_rows, number_words
from fastcoref.core.clustering import IntArray, Mentions, int_array
from fastcoref.core.document import Document
from fastcoref.models.classic.mentions.constituents import with_dependencies
from fastcoref.models.classic.mentions.lexicon import lexicon
from fastcoref.models.classic.mentions.morphology import fill_given
from fastcoref.models.classic.mentions.schema import ROW, Rows
from fastcoref.models.classic.mentions.syntax import Syntax
from fastcoref.text.heads import fill_heads, find_heads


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
    rows, heads = np.zeros(len(mentions), dtype=ROW), int_array(mentions.heads)
    rows["start"], rows["end"] = mentions.starts, mentions.ends
    rows["sentence"] = sentences = document.sentence_starts.searchsorted(mentions.starts, side="right") - 1
    if document.speakers:
        rows["speaker"] = number_words(list(document.speakers), {})[0][sentences]
    fill_given(rows, document, heads)
    describe_heads(rows, heads, words, syntax.word_classes, lexicon())
    fill_rows(rows, heads, word_ids, uses, syntax.word_classes, syntax.roles, syntax.parents)
    return MentionTable(given, rows, word_ids)
