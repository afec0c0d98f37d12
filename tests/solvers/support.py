"""Brute force and random problems for the tests of the solvers."""

import csv
import os
import subprocess
import sys
from functools import cache

import numpy as np

KINDS = ("normal", "integer", "planted", "twins", "sparse", "heavy-tailed", "forbidden")


def recorded(data, name):
    """A set of matrices, each with the optimum that another program proved."""
    with (data / "ilp" / f"{name}.tsv").open(encoding="utf-8") as lines, np.load(data / "ilp" / f"{name}.npz") as file:
        return [(file[row["name"]], float(row["optimum"])) for row in csv.DictReader(lines, delimiter="\t")]


@cache
def all_partitions(size):
    """One row of labels for each partition."""
    rows = [[]]
    for _ in range(size):
        rows = [[*row, label] for row in rows for label in range(max(row, default=-1) + 2)]
    return np.array(rows)


def value(weights, labels):
    """The objective of one partition, or of each in a stack."""
    first, second = np.triu_indices(len(weights), 1)
    labels = np.asarray(labels)
    return np.where(labels[..., first] == labels[..., second], weights[first, second], 0).sum(-1, dtype=np.float64)


def optimum(weights, must_link=(), cannot_link=()):
    """The best objective, or None if no partition meets the constraints."""
    rows = all_partitions(len(weights))
    for i, j in must_link:
        rows = rows[rows[:, i] == rows[:, j]]
    for i, j in cannot_link:
        rows = rows[rows[:, i] != rows[:, j]]
    return value(weights, rows).max() if len(rows) else None


def random_weights(seed, size, kind="normal"):
    random = np.random.default_rng(seed)
    weights = random.normal(size=(size, size))
    kin = random.integers(size // 3 + 1, size=size)
    if kind == "integer":
        weights = random.integers(-2, 3, size=(size, size)).astype(float)
    elif kind == "planted":
        weights += np.where(kin[:, None] == kin, 0.7, -0.7)
    elif kind == "twins":
        weights = (weights + weights.T)[np.ix_(kin, kin)] + (random.random((size, size)) < 0.3) * weights
    elif kind == "sparse":
        weights *= random.random((size, size)) < 0.4
    elif kind == "heavy-tailed":
        weights **= 3
    elif kind == "forbidden":
        weights = np.where(random.random((size, size)) < 0.2, -np.inf, weights + 0.5)
    upper = np.triu(weights, 1)
    return upper + upper.T


def run_python(code, **environment):
    """What a fresh interpreter prints."""
    done = subprocess.run([sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout
