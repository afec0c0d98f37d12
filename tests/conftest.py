import os
from pathlib import Path

import pytest
from hypothesis import settings

from fastcoref._ext import cpu

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public corpora."""
    folder = os.environ.get("FASTCOREF_DATA")
    if not folder:
        pytest.skip("FASTCOREF_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(params=cpu.supported())
def instructions(request):
    """Runs a test once for each set of vector instructions that this processor has, the portable one included."""
    best = cpu.instructions()
    cpu.select(request.param)
    yield request.param
    cpu.select(best)
