from dataclasses import replace

import numpy as np
import pytest

import fastcoref
from fastcoref.core.calibration import Calibration
from fastcoref.core.clustering import int_array
from fastcoref.models.file import write_record
from fastcoref.models.neural.training.naming import fit_naming
from fastcoref.models.registry import load_model
from fastcoref.result import Result
from tests.support import result_of

STORY = "{1 Ann} came. {1 She} sat."


def dev_set(count, chance):
    """Documents with one link each, which is right as often as ``chance`` makes of its stated probability."""
    rng, documents, answers = np.random.default_rng(0), [], []
    for stated in rng.uniform(0.05, 0.99, count):
        result = result_of(STORY, stated)
        gold = replace(result._clustering, labels=int_array([0, rng.random() > chance(stated)]))
        documents.append(replace(result.document, gold=gold))
        answers.append(result._clustering)
    return documents, answers


def test_a_model_that_is_too_sure_of_its_links_is_corrected():
    naming = Calibration(**fit_naming(*dev_set(1000, lambda stated: stated**3)))

    def is_named(stated):
        result = result_of(STORY, stated)
        return bool(Result(result.document, replace(result._clustering, calibration=naming)).edits())

    assert not is_named(0.7) and is_named(0.95)  # right a third of the time, and six times in seven


def test_too_few_pronouns_fit_nothing():
    assert fit_naming(*dev_set(20, lambda stated: stated)) is None


def saved_with(naming, path):
    record = load_model("default").to_record()
    write_record(replace(record, settings=record.settings | {"naming": naming}), path)
    return path


def test_a_model_file_carries_its_level(tmp_path):
    resolver = fastcoref.load(saved_with({"scaling": [0, 0], "level": 0.6}, tmp_path / "a.model"))
    result = resolver.resolve("Maria oiled her bicycle.")
    assert result.edits() == [] and len(result.edits(min_probability=0.5)) == 1


def test_a_damaged_level_is_refused(tmp_path):
    with pytest.raises(fastcoref.ModelError, match="calibration is out of range"):
        fastcoref.load(saved_with({"weights": {}, "level": 7}, tmp_path / "a.model"))


def test_a_stored_regression_for_names_gives_way_to_the_shared_one(tmp_path):
    resolver = fastcoref.load(saved_with({"weights": {"constant": -9.0}, "level": 0.5}, tmp_path / "a.model"))
    assert resolver._model.describe()["min_probability"] == 0.8
    assert resolver.resolve("Maria oiled her bicycle.").resolved_text() == "Maria oiled Maria's bicycle."
