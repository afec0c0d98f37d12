import pytest

import fastcoref


@pytest.fixture(scope="session")
def reader():
    return fastcoref.load()
