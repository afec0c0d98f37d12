"""Rebuilds the shipped models: ``python -m bench.recipes.english DATA WORK [MODEL...]``.

DATA is the folder that docs/benchmarks.md lays out. Each finished epoch stays in WORK, so the same command carries on
after an interruption. Without names it builds every model of plans.py, in order: the later ones start from the earlier.
"""

import csv
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from bench.recipes import corpora, labelling
from bench.recipes.plans import PLANS, Plan
from fastcoref._ext.text.words import hash_words
from fastcoref.io import read
from fastcoref.models.base import ModelRecord
from fastcoref.models.file import read_record, write_record
from fastcoref.models.neural import NeuralModel
from fastcoref.models.neural.training.examples import collect_labels
from fastcoref.models.neural.training.fitting import fit, repeatable
from fastcoref.models.neural.training.network import Network
from fastcoref.models.neural.training.pipeline import ENGLISH_ENCODER
from fastcoref.models.neural.training.tensors import as_tensors
from fastcoref.models.neural.training.tuning import tuned
from fastcoref.models.registry import shipped_vectors, with_vectors
from fastcoref.text.language import Language
from fastcoref.text.lexicon import Lexicon

_CREDITS = "GUM, OntoGUM, LitBank, GAP, TNE and generated sentences"


@dataclass
class Build:
    data: Path
    work: Path

    def __post_init__(self) -> None:
        self.lexicon = Lexicon.from_arrays(Language.read(), shipped_vectors().arrays)
        gum, self.dev = (list(read(self.data / "gum" / part)) for part in ("train", "dev"))
        self.labels = collect_labels(gum)
        self.datasets = corpora.datasets(self.data, gum, self.lexicon, self.labels)

    def train(self, name: str, plan: Plan) -> Path:
        """Writes the model as it ships, without the word vectors that all of them share."""
        if (path := self.work / f"{name}.model").exists():
            return path
        if plan.teacher:
            teacher, folder = self._record(plan.teacher), self.work / f"{plan.teacher}.labels"
            self.datasets |= labelling.labelled(teacher, self.data, folder, plan.sample)
        with repeatable(0):
            network = self._network(plan)
            for number, (schedule, shares) in enumerate(plan.stages, 1):
                datasets = [replace(self.datasets[corpus], share=share) for corpus, share in shares.items()]
                fit(network, datasets, schedule, f"{name}, stage {number}", self.work / f"{name}.{number}.checkpoint")
        stages = [{**asdict(schedule), "shares": shares} for schedule, shares in plan.stages]
        taught = f", and plain text model-labelled by {plan.teacher}" if plan.teacher else ""
        about = {"started from": plan.start} if plan.start else {}
        about |= {"trained on": f"{_CREDITS}{taught}; see the model card"}
        record = network.to_record({**about, "stages": stages}, ["ontonotes"])
        ontogum = list(corpora.ontogum(self.data, "dev", self.dev))
        record = tuned(record, self.dev, "conll", ontonotes=ontogum).to_record()
        arrays = {key: array for key, array in record.arrays.items() if key not in shipped_vectors().arrays}
        write_record(replace(record, arrays=arrays), path)
        return path

    def _network(self, plan: Plan) -> Network:
        network = Network(plan.design, self.lexicon, self.labels, nickname_keys(self.data))
        if plan.start:
            _take_all(network, self._record(plan.start))
        elif plan.ranker_from:
            _take_ranker(network, self._weights(plan.ranker_from))
        else:
            start = {f"encoder.{name}": weight for name, weight in read_record(ENGLISH_ENCODER).arrays.items()}
            network.load_state_dict(as_tensors(start), strict=False)
        return network

    def _record(self, name: str) -> ModelRecord:
        return with_vectors(read_record(self.train(name, PLANS[name])))

    def _weights(self, stage: str) -> Mapping[str, Tensor]:
        name = stage.rpartition(".")[0]
        self.train(name, PLANS[name])
        return torch.load(self.work / f"{stage}.checkpoint", weights_only=True)["network"]


@torch.no_grad()
def _take_all(network: Network, record: ModelRecord) -> None:
    """Where more of a transformer's layers now learn, those that did before are the top ones."""
    weights = Network.of(NeuralModel(record)).state_dict()
    for name, weight in network.state_dict().items():
        if not name.endswith(".schemes"):
            weight[len(weight) - len(weights[name]) :] = weights[name]
            continue
        for scheme in record.settings["schemes"]:  # the biases of those that it only learned from start anew
            weight[network.design.schemes.index(scheme)] = torch.tensor(record.arrays[f"{name}.{scheme}"])


@torch.no_grad()
def _take_ranker(network: Network, weights: Mapping[str, Tensor]) -> None:
    """All of it but its view of the encoder and the schemes. Units that the other lacks start with little say."""
    network.ranker.projections.weight.mul_(0.1)
    network.ranker.context.weight.mul_(0.3)
    for name, weight in network.ranker.named_parameters("ranker"):
        if name not in ("ranker.context.weight", "ranker.schemes"):
            weight[tuple(map(slice, weights[name].shape))] = weights[name]


def nickname_keys(data: Path) -> NDArray[np.uint64]:
    with (data / "nicknames.csv").open(encoding="utf-8", newline="") as lines:
        rows = [row for row in csv.DictReader(lines) if row["relationship"] == "has_nickname"]
    formal, familiar = (hash_words([row[column] for row in rows]) for column in ("name1", "name2"))
    return np.setdiff1d(formal ^ familiar, np.zeros(1, np.uint64))


def rebuild(data: Path, work: Path, names: Sequence[str]) -> None:
    work.mkdir(parents=True, exist_ok=True)
    build = Build(data, work)
    for name in names or PLANS:
        print(f"wrote {build.train(name, PLANS[name])}")


if __name__ == "__main__":
    if len(sys.argv) < 3 or not set(sys.argv[3:]) <= set(PLANS):
        sys.exit(__doc__)
    rebuild(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
