"""``fastcoref.affinity_propagation`` against scikit-learn, and where it promises more."""

import platform
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.cluster import affinity_propagation as reference

from bench.speed.solvers import blob_similarities, vector_loops
from fastcoref import affinity_propagation
from fastcoref.core.clustering import number_by_appearance
from fastcoref.core.errors import InputError, LimitError, UsageError
from tests.solvers.support import run_python

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::sklearn.exceptions.ConvergenceWarning")


def assert_is_partition(result, size):
    assert result.labels.shape == (size,)
    np.testing.assert_array_equal(result.labels[result.exemplars], np.arange(len(result.exemplars)))
    assert set(result.labels.tolist()) == set(range(len(result.exemplars)))


@pytest.mark.parametrize("damping", [0.5, 0.7, 0.9])
@pytest.mark.parametrize("seed", range(12))
def test_agrees_with_scikit_learn_without_ties(seed, damping):
    random = np.random.default_rng(seed)
    size = 5 + 9 * seed
    similarity = blob_similarities(size, seed) - random.random((size, size))
    preference = np.median(similarity) * random.uniform(0.5, 1.5, size)
    if seed % 3 == 0:
        preference[::3] = -1e9  # as pronouns have
    exemplars, labels, n_iter = reference(similarity, preference=preference, damping=damping, return_n_iter=True)
    result = affinity_propagation(similarity, preference, damping)
    np.testing.assert_array_equal(result.exemplars, exemplars)
    np.testing.assert_array_equal(result.labels, labels)
    assert (result.n_iter, result.converged) == (n_iter, n_iter < 200)


@pytest.mark.parametrize("seed", range(8))
def test_agrees_with_scikit_learn_on_distances(seed):
    similarity = blob_similarities(150, seed)
    _, labels = reference(similarity, preference=np.median(similarity), damping=0.7, random_state=0)
    result = affinity_propagation(similarity, np.median(similarity))
    np.testing.assert_array_equal(number_by_appearance(result.labels), number_by_appearance(labels))


@pytest.mark.parametrize("seed", range(10))
def test_identical_points_share_a_cluster_around_the_earliest(seed):
    kin = number_by_appearance(np.random.default_rng(seed).integers(10, size=30))
    result = affinity_propagation(np.where(kin[:, None] == kin, -0.0625, -4.0), -0.5)
    np.testing.assert_array_equal(result.labels, kin)
    np.testing.assert_array_equal(result.exemplars, np.unique(kin, return_index=True)[1])


@pytest.mark.parametrize("size", [0, 1, 2, 3, 40])
@pytest.mark.parametrize("preference", [-1e300, -2, 0])
def test_equal_similarities_give_one_cluster_or_all_alone(size, preference):
    result = affinity_propagation(np.full((size, size), -1.0), preference)
    assert result.labels.tolist() == (list(range(size)) if preference == 0 else [0] * size)


@pytest.mark.parametrize("max_iter", [1, 2, 5, 10])
def test_a_run_cut_short_still_gives_a_partition(max_iter):
    result = affinity_propagation(blob_similarities(60, 0), -80, max_iter=max_iter)
    assert (result.n_iter, result.converged) == (max_iter, False)
    assert_is_partition(result, 60)


def test_every_form_of_one_matrix_gives_one_answer_and_stays_unchanged():
    similarity = (blob_similarities(50, 1) * 100).round()
    expected = affinity_propagation(similarity, -5000).labels
    for form, preference in (
        (similarity.tolist(), [-5000] * 50),
        (similarity.astype(np.int64), -5000),
        (similarity.astype(np.float32), np.float32(-5000)),
        (similarity.T, -5000),
        (similarity + np.diag([np.inf, -np.inf, *range(48)]), -5000),
        (similarity + 1e12, 1e12 - 5000),
        (similarity * 1e-60, -5000e-60),
        (similarity * 1e60, -5000e60),
    ):
        before = np.array(form)
        labels = affinity_propagation(form, preference).labels
        np.testing.assert_array_equal(number_by_appearance(labels), number_by_appearance(expected))
        np.testing.assert_array_equal(form, before)


@pytest.mark.parametrize("seed", range(30))
def test_minus_infinity_means_never(seed):
    random = np.random.default_rng(seed)
    similarity = np.where(random.random((20, 20)) < seed / 29, -np.inf, random.normal(size=(20, 20)))
    preference = np.where(random.random(20) < 0.3, -np.inf, -2)
    result = affinity_propagation(similarity, preference)
    assert_is_partition(result, 20)
    np.fill_diagonal(similarity, 0)
    assert np.isfinite(similarity[np.arange(20), result.exemplars[result.labels]]).all()


@pytest.mark.parametrize("seed", range(40))
def test_constraints_hold_between_any_two_points(seed):
    random = np.random.default_rng(seed)
    similarity, sides = blob_similarities(40, seed), random.integers(3, size=40)
    pairs = random.integers(40, size=(5 * seed, 2))
    alike = sides[pairs[:, 0]] == sides[pairs[:, 1]]
    must_link, cannot_link = pairs[alike][: seed % 10], pairs[~alike]
    result = affinity_propagation(similarity, -60, max_iter=5 + 5 * seed, must_link=must_link, cannot_link=cannot_link)
    assert_is_partition(result, 40)
    assert all(result.labels[i] == result.labels[j] for i, j in must_link)
    assert all(result.labels[i] != result.labels[j] for i, j in cannot_link)


def test_constraints_change_no_more_than_they_must():
    points = np.array([0, 0.4, 1, 10, 10.4, 11, 30, 30.4, 31])
    similarity = -np.abs(points[:, None] - points)

    def labels(**constraints):
        return number_by_appearance(affinity_propagation(similarity, -5, **constraints).labels).tolist()

    assert labels() == labels(must_link=[(0, 2)], cannot_link=[(0, 8)]) == [0, 0, 0, 1, 1, 1, 2, 2, 2]
    assert labels(must_link=[(0, 1), (1, 2), (2, 3)]) == [0, 0, 0, 0, 1, 1, 2, 2, 2]
    assert labels(cannot_link=[(6, 8)]) == [0, 0, 0, 1, 1, 1, 2, 2, 3]


def test_threads_get_what_one_thread_gets():
    similarity = blob_similarities(120, 0).round()
    expected = affinity_propagation(similarity, -40)
    with ThreadPoolExecutor(4) as pool:
        for result in pool.map(lambda _: affinity_propagation(similarity, -40), range(8)):
            np.testing.assert_array_equal(result.labels, expected.labels)


@pytest.mark.parametrize(
    ("similarity", "options", "error", "message"),
    [
        ([[0, np.nan], [1, 0]], {}, InputError, r"similarity\[0, 1\] is NaN"),
        (np.array([[0, 1], [np.inf, 0]], np.float32), {}, InputError, r"similarity\[1, 0\] is inf"),
        (np.zeros((2, 3)), {}, InputError, "square"),
        (np.broadcast_to(0.0, (10**8, 10**8)), {}, LimitError, "10,000"),
        (np.eye(2), {"preference": [0, np.nan]}, InputError, r"preference\[1\] is NaN"),
        (np.eye(2), {"preference": np.inf}, InputError, "preference is inf"),
        (np.eye(2), {"preference": [1, 2, 3]}, InputError, "each of 2"),
        (np.eye(2), {"preference": None}, InputError, "preference"),
        (np.eye(2), {"damping": 1}, UsageError, "damping"),
        (np.eye(2), {"damping": np.nan}, UsageError, "damping"),
        (np.eye(2), {"max_iter": 0}, UsageError, "max_iter"),
        (np.eye(2), {"convergence_iter": 1.5}, UsageError, "convergence_iter"),
        (np.eye(2), {"must_link": [(0, 1)], "cannot_link": [(1, 0)]}, InputError, "contradictory"),
    ],
)
def test_bad_input_is_refused_with_its_place(similarity, options, error, message):
    with pytest.raises(error, match=message):
        affinity_propagation(similarity, **{"preference": -1, **options})


def test_a_warm_start_compiles_nothing():
    code = """
from numba.core import event
import fastcoref

with event.install_recorder("numba:compile") as compilations:
    fastcoref.affinity_propagation([[0, -1, -9], [-2, 0, -9], [-9, -9, 0]], -3, must_link=[(0, 1)])
print(len(compilations.buffer))
"""
    run_python(code)
    assert run_python(code) == "0\n"


def test_works_where_no_cache_folder_is_writable():
    # Permissions would not stop a test that runs as root, so numba's own probe of each folder is made to fail.
    code = """
import tempfile
def refuse(*args, **kwargs):
    raise PermissionError
tempfile.TemporaryFile = refuse

import fastcoref
from fastcoref.solvers.affinity_kernels import propagate
print(fastcoref.affinity_propagation([[0, -1, -9], [-2, 0, -9], [-9, -9, 0]], -3).labels, propagate.stats.cache_path)
"""
    assert run_python(code) == "[0 0 1] None\n"


@pytest.mark.skipif(
    platform.machine().lower() not in ("x86_64", "amd64"), reason="counts the loops as compiled for x86"
)
def test_the_inner_loops_vectorise():
    assert vector_loops() >= 3
