"""Makes ``fastcoref/data/english.naming`` from the shipped models: ``python -m bench.recipes.naming DATA``.

It then writes each model's scaling of those weights into its file, so run it in a checkout.
"""

import sys
from dataclasses import replace
from pathlib import Path

import fastcoref
from bench.recipes.naming import plurals, risk
from fastcoref.models import registry
from fastcoref.models.base import ModelRecord
from fastcoref.models.file import write_record

# About the lowest at which at most 6% of a model's names differ from the annotation, in `bench.resolved`.
_LEVELS = {"default": 0.75, "accurate": 0.88}


def write(**weights: object) -> None:
    write_record(ModelRecord("naming", {}, {**registry.shared_weights(), **weights}), registry.NAMING)
    registry.shared_weights.cache_clear()


def rescale(data: Path) -> None:
    for line, level in _LEVELS.items():
        record = registry.shipped_record(registry.SHIPPED[line])
        naming = {**(risk.setting(fastcoref.load(line), data) or {}), "level": level}
        schemes = {name: own | {"naming": naming} for name, own in record.settings["schemes"].items()}
        settings = record.settings | {"naming": naming, "schemes": schemes}
        write_record(replace(record, settings=settings), registry.shipped_path(registry.SHIPPED[line]))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    write(plurals=plurals.learned(Path(sys.argv[1])))
    write(risk=risk.learned(Path(sys.argv[1])))
    rescale(Path(sys.argv[1]))
