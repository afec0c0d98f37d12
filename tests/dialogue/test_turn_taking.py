from itertools import product

import numpy as np
import pytest

from fastcoref._ext.dialogue import turn_taking as kernel


def moves_between(before, after):
    (a, b), (x, y) = before, after
    holds = {
        kernel.KEEP: (x, y) == (a, b),
        kernel.SWAP: (x, y) == (b, a),
        kernel.NEW_HEARER: x == a,
        kernel.HEARER_TO_ANOTHER: x == b,
        kernel.ANOTHER_TO_SPEAKER: y == a,
        kernel.ANOTHER_TO_HEARER: y == b,
        kernel.AFRESH: True,
    }
    return np.array([holds[move] for move in range(kernel.MOVES)])


@pytest.mark.parametrize("seed", range(4))
def test_marginals_equal_a_sum_over_all_paths(seed):
    random, turns, width = np.random.default_rng(seed), 4, 3
    people = np.array([[-2, *random.permutation(4)[: width - 1]] for _ in range(turns)], dtype=np.int32)
    speaking, hearing, moves = (random.random((turns, size)) for size in (width, width, kernel.MOVES))
    speaks, hears, moved, total = np.zeros_like(speaking), np.zeros_like(hearing), np.zeros_like(moves), 0
    pairs = [(x, y) for x, y in product(range(width), repeat=2) if x != y or x == 0]
    for path in product(pairs, repeat=turns):
        who = [(None, None), *((people[turn, x], people[turn, y]) for turn, (x, y) in enumerate(path))]
        ways = np.array([moves_between(who[turn], who[turn + 1]) for turn in range(turns)]) * moves
        rows, (xs, ys) = np.arange(turns), np.array(path).T
        weight = np.prod(ways.sum(axis=1) * speaking[rows, xs] * hearing[rows, ys])
        speaks[rows, xs] += weight
        hears[rows, ys] += weight
        moved += weight * ways / ways.sum(axis=1, keepdims=True)
        total += weight
    found = kernel.marginals(people, speaking, hearing, moves)
    for got, wanted in zip(found, (speaks / total, hears / total, moved / total, np.log(total)), strict=True):
        np.testing.assert_allclose(got, wanted)


def test_bad_input_is_refused():
    people, ones, moves = np.array([[0, 1]], dtype=np.int32), np.ones((1, 2)), np.ones((1, kernel.MOVES))
    wide = np.ones((1, 33))
    for arguments in (
        (people, ones, np.ones((2, 2)), moves),
        (people, ones, ones, ones),
        (people, 0 * ones, ones, moves),
        (people, np.nan * ones, ones, moves),
        (wide.astype(np.int32), wide, wide, moves),
    ):
        with pytest.raises(ValueError):
            kernel.marginals(*arguments)
