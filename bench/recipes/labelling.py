"""A teacher's labels for plain text, kept in shards, so that an interruption loses a minute at most."""

import pickle
from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from tqdm import tqdm

from bench.recipes import plain
from fastcoref._ext.neural.spans import FIRST, LAST, REACH
from fastcoref.core.clustering import NONE
from fastcoref.core.document import Document
from fastcoref.core.files import atomic_write
from fastcoref.models.base import ModelRecord
from fastcoref.models.neural import NeuralModel
from fastcoref.models.neural.encoders.transformer.windows import OVERLAP
from fastcoref.models.neural.training.examples import Dataset, Example
from fastcoref.models.neural.training.teaching import taught
from fastcoref.text.english import FIRM_SUFFIXES

Shard = tuple[list[Example], list[Example]]  # the same passages in GUM's scheme and in OntoNotes'


def labelled(record: ModelRecord, data: Path, folder: Path, sample: plain.Sample) -> dict[str, Dataset]:
    """The sample, as the model in that record reads it."""
    encoder = {**record.settings["encoder"], "overlap": OVERLAP}
    teacher = NeuralModel(replace(record, settings={**record.settings, "encoder": encoder}))
    folder.mkdir(exist_ok=True)
    passages, main, other = cache(plain.passages), [], []
    for number in tqdm(range(sample.shards), "labelling", unit="shard"):
        if not (path := folder / f"{number}.pickle").exists():
            shard = _label(teacher, passages(data, sample)[number :: plain.SHARDS])
            with atomic_write(path) as stream:
                pickle.dump(shard, stream)
        shard = pickle.loads(path.read_bytes())  # written just above, in the build's own folder
        main += shard[0]
        other += shard[1]
    marks = dict(plain.generated(data, sample))
    mended = [_with_missed(each, marks.get(each.tokens.document.text or "", ())) for each in main]
    whole = [number for number, example in enumerate(mended) if example is None]
    return {
        "taught": Dataset([main[number] for number in whole]),
        "taught ontonotes": Dataset([other[number] for number in whole], mentions=False, scheme="ontonotes"),
        "missed": Dataset(list(filter(None, mended)), links=False),
    }


def _with_missed(example: Example, marks: Iterable[tuple[int, int, int]]) -> Example | None:
    """A generated text with the marked phrases that the teacher missed, or None if it has none.

    Names like "Acme Corp." always count. GUM has none, and the teacher may take their last word for punctuation.
    """
    document, doubts = example.tokens.document, example.doubts
    assert document.offsets is not None and doubts is not None
    starts, ends = document.offsets.T
    is_suffix = np.array([word.lower().rstrip(".") in FIRM_SUFFIXES for word in document.words])
    spans = (np.flatnonzero((ends > start) & (starts < end)) for start, end, entity in marks if entity)
    if not (missed := [span for span in spans if is_suffix[span[-1]] or not np.isin(span, example.anchors).any()]):
        return None
    chances, pointers, tags = doubts.anchors.copy(), example.pointers.copy(), deepcopy(example.tags)
    for span in missed:
        anchor = span[np.where(is_suffix[span], -1, chances[span]).argmax()]
        chances[span] = span == anchor
        pointers[anchor, [FIRST, LAST]] = span[[0, -1]] - anchor + REACH
        for layer, numbers in tags.items():
            numbers[span[is_suffix[span]]] = numbers[anchor] if layer in ("upos", "xpos") else NONE
    return replace(example, tags=tags, pointers=pointers, doubts=doubts._replace(anchors=chances))


def _label(teacher: NeuralModel, passages: Sequence[str]) -> Shard:
    shard: Shard = [], []
    for text in passages:
        tokens = teacher.tagger.lexicon.read(teacher.tokenise(Document("passage", text=text)))
        blocks = list(teacher.tagger.encode(tokens, None, "cpu"))
        for examples, scheme in zip(shard, (None, "ontonotes"), strict=True):
            examples.append(taught(teacher.in_scheme(scheme), tokens, blocks))
    return shard
