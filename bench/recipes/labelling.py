"""A teacher's labels for plain text, kept in shards, so that an interruption loses a minute at most."""

import pickle
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from tqdm import tqdm

from bench.recipes import plain
from fastcoref.core.document import Document
from fastcoref.core.files import atomic_write
from fastcoref.models.base import ModelRecord
from fastcoref.models.neural import NeuralModel
from fastcoref.models.neural.encoders.transformer.windows import OVERLAP
from fastcoref.models.neural.training.examples import Dataset, Example
from fastcoref.models.neural.training.teaching import taught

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
    return {"taught": Dataset(main), "taught ontonotes": Dataset(other, mentions=False, scheme="ontonotes")}


def _label(teacher: NeuralModel, passages: Sequence[str]) -> Shard:
    shard: Shard = [], []
    for text in passages:
        tokens = teacher.tagger.lexicon.read(teacher.tokenise(Document("passage", text=text)))
        blocks = list(teacher.tagger.encode(tokens, None, "cpu"))
        for examples, scheme in zip(shard, (None, "ontonotes"), strict=True):
            examples.append(taught(teacher.in_scheme(scheme), tokens, blocks))
    return shard
