"""Each stage of the compiled presolve, alone, against brute force."""

import math
from itertools import permutations

import numpy as np
import pytest

from fastcoref._ext.partition import presolve as kernel
from tests.solvers.support import KINDS, all_partitions, optimum, random_weights, value


def problems(count):
    """Weights, with a partition to start from: the best one, or any that links no forbidden pair."""
    for seed in range(count):
        weights = random_weights(seed, 3 + seed % 6, KINDS[seed % len(KINDS)])
        rows = all_partitions(len(weights))
        values = value(weights, rows)
        start = values.argmax() if seed // 42 % 2 else np.random.default_rng(seed).choice(np.flatnonzero(values > -1e9))
        yield weights, rows[start].astype(np.int32), values.max()


@pytest.mark.parametrize("stage", ["dominant", "heavy", "interchangeable", "greedy packing", "tightened packing"])
def test_a_stage_keeps_the_optimum(stage):
    merged = 0
    for weights, start, best in problems(840):
        labels, settled, parts = kernel.run_stage(stage, weights, start)
        assert settled == pytest.approx(value(weights, labels))
        assert settled + sum(optimum(part) for _, part, _, _ in parts) == pytest.approx(best)
        merged += labels.max() + 1 < len(weights)
    assert merged > 50


def test_components_keep_the_optimum():
    split = 0
    for weights, start, _ in problems(420):
        weights = weights - 0.6 * (1 - np.eye(len(weights)))
        _, _, parts = kernel.run_stage("components", weights, start)
        assert sum(optimum(part) for _, part, _, _ in parts) == pytest.approx(optimum(weights))
        for items, part, _, _ in parts:
            np.testing.assert_array_equal(part, weights[np.ix_(items, items)])
        split += len(parts) > 1
    assert split > 20


@pytest.mark.parametrize("stage", ["greedy packing", "tightened packing"])
def test_no_partition_beats_the_gap(stage):
    proven = 0
    for weights, start, _ in problems(840):
        for _, part, labels, gap in kernel.run_stage(stage, weights, start)[2]:
            assert value(part, labels) + gap >= optimum(part) - 1e-9
            proven += gap == 0
    assert proven > 100


@pytest.mark.parametrize("seed", range(20))
def test_separation_finds_the_worst_triangle_over_each_pair(seed):
    random = np.random.default_rng(seed)
    links = np.triu(random.integers(0, 5, size=(9, 9)) / 4 if seed % 2 else random.random((9, 9)).round(), 1)
    links += links.T

    def violation(apex, left, right):
        return links[apex, left] + links[apex, right] - links[left, right] - 1

    worst = {}
    for apex, left, right in permutations(range(9), 3):
        if left > right and violation(apex, left, right) > worst.get((left, right), 0):
            worst[left, right] = violation(apex, left, right)
    found = kernel.violated_triangles(links, 1000, seed).tolist()
    assert len(found) == len(worst)
    assert {(left, right): violation(apex, left, right) for apex, left, right in found} == worst
    assert len(kernel.violated_triangles(links, 3, seed)) == 3


@pytest.mark.parametrize("kind", KINDS)
def test_rounding_any_links_ends_where_no_single_move_gains(kind):
    weights = random_weights(1, 20, kind)
    labels, cost = kernel.round_to_partition(weights, np.ones((20, 20)), math.inf)
    reached = value(weights, labels)
    assert cost == pytest.approx(weights.clip(min=0).sum() / 2 - reached)
    for node in range(20):
        moves = np.tile(labels, (21, 1))
        moves[:, node] = range(21)
        assert value(weights, moves).max() <= reached + 1e-9


def test_the_kernel_checks_shapes_and_labels():
    square, labels = np.zeros((3, 3)), np.array([0, 1, 3], dtype=np.int32)
    for call in (
        lambda: kernel.presolve(np.zeros((3, 2)), None, math.inf),
        lambda: kernel.presolve(square, labels, math.inf),
        lambda: kernel.run_stage("heavy", square, labels[:2]),
        lambda: kernel.round_to_partition(square, np.zeros((2, 2)), math.inf),
        lambda: kernel.violated_triangles(np.zeros((0, 0)), 1, 0),
    ):
        with pytest.raises(ValueError, match=r"expected|differ"):
            call()
