"""The teacher's labels for plain text, kept in shards, so that an interruption loses a minute at most."""

import pickle
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path

from tqdm import tqdm

from bench.recipes import plain
from fastcoref.core.files import atomic_write
from fastcoref.models.neural import NeuralModel
from fastcoref.models.neural.encoders import Block
from fastcoref.models.neural.training.examples import Dataset, Example
from fastcoref.models.neural.training.teaching import taught
from fastcoref.text.lexicon import Tokens

Shard = tuple[list[Example], list[Example]]  # passages in GUM's scheme, and some of them in OntoNotes'

_IN_BOTH = 6  # one passage in so many


def labelled(teacher: Callable[[], NeuralModel], data: Path, folder: Path, shards: int) -> dict[str, Dataset]:
    folder.mkdir(exist_ok=True)
    passages, main, other = cache(plain.passages), [], []
    for number in tqdm(range(shards), "labelling", unit="shard"):
        if not (path := folder / f"{number}.pickle").exists():
            tagger = teacher().tagger
            texts = map(tagger.lexicon.read, passages(data, tagger.lexicon)[number :: plain.SHARDS])
            write_shard(path, teacher(), ((tokens, list(tagger.encode(tokens, None))) for tokens in texts))
        shard = pickle.loads(path.read_bytes())  # written just above, in the build's own folder
        main += shard[0]
        other += shard[1]
    return {"taught": Dataset(main), "taught ontonotes": Dataset(other, mentions=False, scheme="ontonotes")}


def write_shard(path: Path, teacher: NeuralModel, encoded: Iterable[tuple[Tokens, Sequence[Block]]]) -> None:
    shard: Shard = [], []
    for number, text in enumerate(encoded):
        shard[0].append(taught(teacher, *text))
        if number % _IN_BOTH == 0:
            shard[1].append(taught(teacher.in_scheme("ontonotes"), *text))
    with atomic_write(path) as stream:
        pickle.dump(shard, stream)
