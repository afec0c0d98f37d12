"""What the recipes for names and for speakers share. Their weights are the same in every shipped model."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from fastcoref.core.document import Document
from fastcoref.models.file import read_record, write_record
from fastcoref.models.neural import NeuralModel
from fastcoref.models.neural.completion import completed
from fastcoref.models.registry import VERSIONS, shipped_path, with_vectors

# Novels of the Project Dialogism Novel Corpus, on which names and speakers are measured.
HELD_OUT = """alices_adventures anne_of_green age_of_innocence the_awakening daisy_miller emma_brat howards_end
    man_who_was_thursday night_and_day oliver_twist persuasion dorian_gray pride_and_prejudice room_with_a_view
    sense_and_sensibility sport_of_the_gods invisible_man""".split()  # noqa: SIM905
_NON_COMMERCIAL = ("essay", "fiction", "letter", "podcast", "whow")  # genres of GUM


def is_commercial(document: Document) -> bool:
    return document.name.split("_")[1] not in _NON_COMMERCIAL


def training_novels(data: Path) -> list[Path]:
    return [path for path in sorted((data / "novels").iterdir()) if not any(title in path.name for title in HELD_OUT)]


def with_arrays(arrays: Mapping[str, np.ndarray]) -> NeuralModel:
    """The default model, with these weights in place of its own."""
    record = with_vectors(read_record(shipped_path(VERSIONS["default"][-1])))
    return NeuralModel(replace(record, arrays={**record.arrays, **arrays}))


def ship(arrays: Mapping[str, np.ndarray]) -> None:
    for path in (shipped_path(name) for names in VERSIONS.values() for name in names):
        record = completed(read_record(path))
        write_record(replace(record, arrays={**record.arrays, **arrays}), path)
