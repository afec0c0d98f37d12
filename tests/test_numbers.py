"""A number of any size, wherever one is taken, gives a result or one of our errors."""

from contextlib import suppress

import pytest

import fastcoref
from tests.release.support import RELEASE

TEXT = "Peter left. He ran."
MATRIX = [[0, 3, -4], [3, 0, 2], [-4, 2, 0]]
CALLS = {
    "link_bias": lambda n: fastcoref.resolve(TEXT, link_bias=n),
    "time_limit": lambda n: fastcoref.load(RELEASE / "models" / "ilp.model", time_limit=n).resolve(TEXT),
    "batch_size": lambda n: list(fastcoref.load().pipe([TEXT], batch_size=n)),
    "min_probability": lambda n: fastcoref.resolve(TEXT).resolved_text(min_probability=n),
    "max_characters": lambda n: fastcoref.resolve(TEXT).chunks(n),
    "must_link": lambda n: fastcoref.resolve(TEXT, must_link=[((0, 5), (12, n))]),
    "explain": lambda n: fastcoref.resolve(TEXT).explain((0, 5), (n, n)),
    "replace_pronouns": lambda n: fastcoref.replace_pronouns(TEXT, [[(0, n)]]),
    "from_tokens": lambda n: fastcoref.Document.from_tokens([["a"]], mentions=[(0, n)]),
    "workers": lambda n: fastcoref.run_batch("missing", "out", workers=n),
    "timeout": lambda n: fastcoref.run_batch("missing", "out", timeout=n),
    "partition": lambda n: fastcoref.partition(MATRIX, time_limit=n),
    "damping": lambda n: fastcoref.affinity_propagation(MATRIX, -1, n),
    "max_iter": lambda n: fastcoref.affinity_propagation(MATRIX, -1, max_iter=n),
    "seed": lambda n: fastcoref.train("default", [], seed=n),
    "samples": lambda n: fastcoref.score(*[RELEASE / "inputs" / "dev.conllu"] * 2).intervals(samples=n),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_huge_number(name):
    for number in (2**63, 10**30, 10**400, 10**5000, 1e308, float("inf")):
        with suppress(fastcoref.FastcorefError):
            CALLS[name](number)
    with pytest.raises(fastcoref.FastcorefError) as caught:
        CALLS[name](-(10**400))
    assert len(str(caught.value)) < 300


def test_a_huge_size_makes_one_chunk():
    assert [chunk.text for chunk in fastcoref.resolve(TEXT).chunks(10**30)] == [TEXT]
