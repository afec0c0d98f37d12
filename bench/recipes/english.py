"""Rebuilds the shipped models: ``python -m bench.recipes.english DATA WORK``.

A large teacher learns from the annotated corpora, and labels plain text. Both shipped models learn from those labels,
and then from the corpora. DATA is the folder that docs/benchmarks.md lays out. All that is finished stays in WORK, so
the same command carries on after an interruption. It uses a GPU if there is one.
"""

import csv
import gc
import os
import pickle
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from bench.recipes import corpora, plain
from bench.recipes.plans import PLANS, Plan
from fastcoref._ext.text.words import hash_words
from fastcoref.core.document import Document
from fastcoref.core.files import atomic_write
from fastcoref.io import read
from fastcoref.models.file import read_record, write_record
from fastcoref.models.neural import NeuralModel, inputs
from fastcoref.models.neural.training.examples import Dataset, Example, collect_labels
from fastcoref.models.neural.training.fitting import fit, repeatable
from fastcoref.models.neural.training.network import Network
from fastcoref.models.neural.training.teaching import taught
from fastcoref.models.neural.training.tuning import tuned
from fastcoref.models.registry import load_model, shipped_vectors
from fastcoref.text.language import Language
from fastcoref.text.lexicon import Lexicon

_SHARDS = 56
_TOGETHER = 128  # passages that the teacher encodes at once
_IN_ONTONOTES = 6  # one passage in so many is labelled in that scheme too
_CREDITS = "GUM, OntoGUM, LitBank, GAP, TNE, generated sentences and model-labelled text; see the model card"


@dataclass
class Build:
    data: Path
    work: Path
    device: str

    def __post_init__(self) -> None:
        self.lexicon = Lexicon.from_arrays(Language.read(), shipped_vectors().arrays)
        self.gum, self.dev = (list(read(self.data / "gum" / part)) for part in ("train", "dev"))
        self.labels = collect_labels(self.gum)

    @cached_property
    def annotated(self) -> dict[str, Dataset]:
        return corpora.datasets(self.data, self.gum, self.lexicon, self.labels)

    @cached_property
    def labelled(self) -> dict[str, Dataset]:
        shards = [pickle.loads(path.read_bytes()) for path in self._shards()]  # our own files, from `label`
        main, other = ([example for shard in shards for example in shard[scheme]] for scheme in (0, 1))
        gc.freeze()  # or each collection would walk a million objects
        return {"taught": Dataset(main), "taught ontonotes": Dataset(other, scheme="ontonotes")}

    def _shards(self) -> list[Path]:
        return [self.work / f"labels-{number}.pickle" for number in range(_SHARDS)]

    def train(self, name: str, plan: Plan) -> Path:
        path = self.work / f"{name}.model"
        if path.exists():
            return path
        with repeatable(0, plan.threads):
            network = Network(plan.design, self.lexicon, self.labels, nickname_keys(self.data)).to(self.device)
            if plan.ranker_from:
                _take_ranker(network, read_record(self.work / f"{plan.ranker_from}.model").arrays)
            for number, (schedule, shares) in enumerate(plan.stages, 1):
                checkpoint = self.work / f"{name}-{number}.checkpoint"
                fit(network, self._datasets(shares), schedule, f"{name}, stage {number}", checkpoint)
        stages = [{**asdict(schedule), "shares": shares} for schedule, shares in plan.stages]
        record = network.to_record({"trained on": _CREDITS, "stages": stages}, ["ontonotes"])
        device = self.device if plan.design.encoder["name"].startswith("transformer") else "cpu"
        model = tuned(record, self.dev, "conll", device, ontonotes=list(corpora.ontogum(self.data, "dev", self.dev)))
        write_record(model.to_record(), path)
        return path

    def _datasets(self, shares: Mapping[str, float]) -> list[Dataset]:
        return [replace(self.annotated.get(name) or self.labelled[name], share=share) for name, share in shares.items()]

    def label(self, teacher: Path, workers: int) -> None:
        missing = {number: path for number, path in enumerate(self._shards()) if not path.exists()}
        if missing:
            passages = plain.passages(self.data)
            with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
                jobs = [
                    pool.submit(_label, teacher, passages[n::_SHARDS], path, self.device) for n, path in missing.items()
                ]
                for job in jobs:
                    job.result()


@torch.no_grad()
def _take_ranker(network: Network, arrays: Mapping[str, NDArray[np.generic]]) -> None:
    """All of it but its view of the encoder. Units that the other lacks start with little say."""
    network.ranker.projections.weight.mul_(0.1)
    network.ranker.context.weight.mul_(0.3)
    for name, weight in network.ranker.named_parameters("ranker"):
        if name in arrays and name != "ranker.context.weight":
            weight[tuple(map(slice, arrays[name].shape))] = torch.tensor(arrays[name], dtype=torch.float32)


def nickname_keys(data: Path) -> NDArray[np.uint64]:
    with (data / "nicknames.csv").open(encoding="utf-8", newline="") as lines:
        rows = [row for row in csv.DictReader(lines) if row["relationship"] == "has_nickname"]
    formal, familiar = (hash_words([row[column] for row in rows]) for column in ("name1", "name2"))
    return np.setdiff1d(formal ^ familiar, np.zeros(1, np.uint64))


_teacher = cache(load_model)


def _label(path: Path, passages: Sequence[str], output: Path, device: str) -> None:
    teacher = _teacher(path)
    assert isinstance(teacher, NeuralModel)
    main: list[Example] = []
    other: list[Example] = []
    for first in range(0, len(passages), _TOGETHER):
        documents = (teacher.tokenise(Document("passage", text=text)) for text in passages[first : first + _TOGETHER])
        texts = [(tokens, inputs.markers(tokens, None)) for tokens in map(teacher.tagger.lexicon.read, documents)]
        for (tokens, _), states in zip(texts, teacher.tagger.encoder.together(texts, device), strict=True):
            main.append(taught(teacher, tokens, [(0, states)]))
            if len(main) % _IN_ONTONOTES == 0:
                other.append(taught(teacher.in_scheme("ontonotes"), tokens, [(0, states)]))
    with atomic_write(output) as stream:
        pickle.dump((main, other), stream)


def without_vectors(path: Path) -> Path:
    """As a model ships: all of them share one file of word vectors."""
    record = load_model(path).to_record()
    arrays = {name: array for name, array in record.arrays.items() if name not in shipped_vectors().arrays}
    write_record(replace(record, arrays=arrays), shipped := path.with_suffix(".shipped"))
    return shipped


def rebuild(data: Path, work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    has_gpu = torch.cuda.is_available()
    build = Build(data, work, "cuda" if has_gpu else "cpu")
    build.label(build.train("teacher", PLANS["teacher"]), min(os.cpu_count() or 1, 14) if has_gpu else 1)
    for name in ("default", "accurate"):
        print(f"wrote {without_vectors(build.train(name, PLANS[name]))}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    rebuild(*map(Path, sys.argv[1:]))
