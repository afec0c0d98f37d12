"""Refits a shipped model's probabilities on GUM dev, after its scorer of names has changed.

python -m bench.recipes.calibration [MODEL]
"""

import sys
from dataclasses import replace

import fastcoref
from bench.common import data_folder
from fastcoref.models.base import ModelRecord, Options
from fastcoref.models.file import read_record, write_record
from fastcoref.models.neural import NeuralModel
from fastcoref.models.neural.training.tuning import UNTUNED, fit_scaling, probability_settings, without_layers
from fastcoref.models.registry import VERSIONS, shipped_path, with_vectors


def with_scaling(record: ModelRecord, line: dict[str, float]) -> ModelRecord:
    return replace(record, settings={**record.settings, "names": record.settings["names"] | {"calibration": line}})


def main(name: str = "default") -> None:
    path, dev = shipped_path(VERSIONS[name][-1]), list(fastcoref.read(data_folder() / "gum" / "dev"))
    record = read_record(path)
    model = NeuralModel(with_vectors(with_scaling(record, UNTUNED["calibration"])))
    prepared = [model.prepare(without_layers(document), None) for document in dev]
    bias = model.bias(None, Options())
    record = with_scaling(record, fit_scaling(dev, [model.decide(*parts, bias) for parts in prepared], of_names=True))
    settings = probability_settings(NeuralModel(with_vectors(record), model), dev, prepared, bias)
    write_record(replace(record, settings={**record.settings, **settings}), path)


if __name__ == "__main__":
    main(*sys.argv[1:])
