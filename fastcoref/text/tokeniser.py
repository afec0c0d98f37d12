"""Where text is cut into tokens. No other module does it.

Models read the tokens of ``tokenise``. The pattern beside it needs no model, and keeps a convention that users see in
converted files.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from fastcoref._ext.text.tokens import Tokeniser
from fastcoref.core.clustering import IntArray, int_array
from fastcoref.core.document import FILLER, Document, Layout, TextWords
from fastcoref.text import english
from fastcoref.text.layout import read_layout
from fastcoref.text.layout.draft import Draft, Voice
from fastcoref.text.participants import find_addressees

_ACCENTS = r"\u0300-\u036f"  # they may be characters of their own
_CLITIC = rf"['’](?:{'|'.join(english.CLITIC_ENDINGS)})\b"
_NEGATION = r"n['’]t\b"
# The tokens that `convert` and the ACE reader give a text.
_FILE_TOKEN = re.compile(
    rf"""(?:[A-Z]\.){{2,}} | (?:{"|".join(sorted(english.SHORT_TITLES))}|[A-HJ-Z])\.
    | \d+(?:[.,:]\d+)+ | &\w{{2,6}}; | {_NEGATION} | {_CLITIC}
    | (?:(?!{_NEGATION})[\w{_ACCENTS}])+ | \.{{2,}} | -{{2,}} | \S""",
    re.VERBOSE,
)


def tokenise(document: Document, tokeniser: Tokeniser) -> Document:
    """A raw document with its words, offsets and sentences, and with what its layout says."""
    text, draft = document.text or "", read_layout(document)
    if draft.is_plain:
        return document.with_tokens(*_cut_at_mentions(document, *tokeniser(text)))
    reading = draft.reading()
    offsets, sentence_starts = _cut_at_mentions(document, *_without_fillers(reading, tokeniser))

    def tokens_at(positions: Iterable[int]) -> IntArray:
        """The token at each of the draft's positions, or else the next."""
        return int_array(np.searchsorted(offsets[:, 1], int_array(draft.places(positions)), "right"))

    breaks = tokens_at([*draft.breaks, *(voice.start for voice in draft.voices)])
    false_pronouns, inert = (each[each < len(offsets)] for each in map(tokens_at, (draft.false_pronouns, draft.inert)))
    layout = Layout(
        draft.shown(),
        reading,
        dict(zip(tokens_at(draft.labels).tolist(), draft.as_spelt(draft.labels.values()), strict=True)),
        false_pronouns,
        inert,
    )
    document = replace(
        document,
        words=TextWords(text, offsets),
        offsets=offsets,
        sentence_starts=int_array(np.union1d(sentence_starts, breaks)),
        layout=layout,
    )
    return _with_speakers(document, draft) if draft.voices else document


def _without_fillers(text: str, tokeniser: Tokeniser) -> tuple[IntArray, IntArray]:
    """The tokens that the text would have without them. Each takes in those that follow it."""
    if FILLER not in text:
        return tokeniser(text)
    offsets, sentence_starts = tokeniser(text.replace(FILLER, ""))
    places = np.cumsum([len(piece) for piece in text.split(FILLER)[:-1]])
    return int_array(offsets + np.searchsorted(places, offsets, "right")), sentence_starts


def _cut_at_mentions(document: Document, offsets: IntArray, sentence_starts: IntArray) -> tuple[IntArray, IntArray]:
    """The user's own mentions came from another tokeniser, which may have cut "Leeds-based" in two."""
    if document.known is None or not document.known.mentions or not len(offsets):
        return offsets, sentence_starts
    edges = np.unique(document.known.mentions)
    holders = offsets[np.minimum(np.searchsorted(offsets[:, 1], edges), len(offsets) - 1)]
    cuts = edges[(holders[:, 0] < edges) & (edges < holders[:, 1])]
    pieces = int_array(np.sort(np.concatenate([offsets, np.stack([cuts, cuts], axis=1)]), axis=0))
    return pieces, int_array([*np.searchsorted(pieces[:, 0], offsets[sentence_starts[:-1], 0]), len(pieces)])


def _with_speakers(document: Document, draft: Draft) -> Document:
    assert document.offsets is not None and document.layout is not None
    starts = document.offsets[document.sentence_starts[:-1], 0]
    ends = document.offsets[document.sentence_starts[1:] - 1, 1]
    voices = [Voice(0), *sorted(draft.voices, key=lambda voice: voice.start)]
    in_force = [
        voices[row] for row in np.searchsorted(draft.places(voice.start for voice in voices), starts, "right") - 1
    ]
    speakers = draft.as_spelt(voice.speaker for voice in in_force)
    sentences = TextWords(document.layout.reading, np.stack([starts, ends], axis=1))[:]
    stated = draft.as_spelt(voice.addressee for voice in in_force)
    addressees, doubtful = find_addressees(sentences, speakers, stated, document.layout.labels.values())
    layout = replace(document.layout, doubtful_addressees=frozenset(doubtful))
    return replace(document, speakers=speakers, addressees=addressees, layout=layout)


def file_tokens(text: str, edges: Iterable[int]) -> IntArray:
    """The offsets of tokens that cover all but the blanks of a text, and cross none of the ``edges``."""
    pieces = pairwise(sorted({0, len(text), *edges}))
    found = [token.span() for start, end in pieces for token in _FILE_TOKEN.finditer(text, start, end)]
    return int_array(found).reshape(-1, 2)
