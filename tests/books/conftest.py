from dataclasses import replace

import pytest

import fastcoref
from fastcoref.models.registry import from_record, load_model


@pytest.fixture(scope="session")
def reader():
    """Weights that never change, with their answers corrected by the whole text."""
    record = load_model("english-1").to_record()
    return fastcoref.Resolver(from_record(replace(record, settings=record.settings | {"books": True})))
