"""The presolve of ``fastcoref.partition``: all that can be decided without an ILP solver.

This file is the boundary with Python. Each stage has a file of its own, included below.
"""

from cpython.time cimport perf_counter
from libc.math cimport INFINITY, copysign, fabs
from libc.stdint cimport uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset

import numpy as np

cdef double TOLERANCE = 1e-10  # relative: what is smaller may be rounding

cdef enum:
    TILE = 32  # rows and columns of doubles that stay in the first cache together


cdef inline bint expired(double deadline) noexcept nogil:
    return deadline != INFINITY and perf_counter() >= deadline


include "graph.pxi"
include "reduce.pxi"
include "search.pxi"
include "triangles.pxi"
include "bound.pxi"
include "stages.pxi"


def is_symmetric(const double[:, ::1] matrix):
    """Exactly so. Compared in tiles, as NumPy's transposed pass would miss the cache at every step."""
    cdef Py_ssize_t size = side(matrix), top, left, u, v
    cdef bint differs = False
    with nogil:
        for top in range((size + TILE - 1) // TILE):
            for left in range(top + 1):
                for u in range(top * TILE, min((top + 1) * TILE, size)):
                    for v in range(left * TILE, min((left + 1) * TILE, u)):
                        differs |= matrix[u, v] != matrix[v, u]
    return not differs


def presolve(double[:, ::1] weights, const int[::1] groups, double deadline):
    """Decide what can be decided, using up ``weights``: symmetric, without NaN or +inf off the diagonal.

    Items with one label in ``groups`` (or None) are merged first. ``deadline`` is on ``time.perf_counter``.
    Returns the labels of the clusters so far; the weight inside those; and the cores that are left,
    smallest first, each as (one item for each node, weights, labels, gap).
    """
    cdef Py_ssize_t size = side(weights)
    cdef Graph whole = Graph(size, &weights[0, 0], NULL, NULL, INFINITY, NULL)  # on the caller's matrix
    cdef Graph* pending = NULL
    cdef Graph* cores = NULL
    cdef Decided decided
    cdef int[::1] columns = np.empty(3 * size, dtype=np.int32)
    cdef int item
    try:
        if groups is not None:
            check_labels(groups, size)
        with nogil:
            whole.items, whole.labels = &columns[size], &columns[2 * size]
            decided.parents, decided.objective = &columns[0], 0
            for item in range(<int>size):
                decided.parents[item] = whole.items[item] = whole.labels[item] = item
                weights[item, item] = 0
            if groups is not None:
                merge_groups(&whole, &decided, &groups[0])
            split(&whole, &pending)
            presolve_all(&pending, &cores, &decided, deadline)
            number_trees(decided.parents, size)
        return columns.base[:size], decided.objective, export(cores)
    finally:
        free_all(pending)
        free_all(cores)


def violated_triangles(const double[:, ::1] links, Py_ssize_t most, int turn):
    """Up to ``most`` rows (apex, left, right), the scan starting after row ``turn``. See ``separate``."""
    cdef Py_ssize_t size = side(links), count
    cdef int[:, ::1] found = np.empty((max(1, min(most, size * size // 2)), 3), dtype=np.int32)
    turn = abs(turn % size)
    with nogil:
        count = separate(&links[0, 0], size, &turn, <Triangle*>&found[0, 0], found.shape[0], INFINITY)
    return found.base[:count]


def round_to_partition(const double[:, ::1] weights, const double[:, ::1] links, double deadline):
    """A valid partition near some links, which may be fractional and violate triangles: (labels, cost)."""
    cdef Graph* graph = copy_of(weights)
    cdef Search* search = NULL
    cdef double cost
    try:
        if side(links) != graph.size:
            raise ValueError("links and weights differ in size")
        with nogil:
            search = new_search(graph)
            cost = round_links(search, &links[0, 0], INFINITY, deadline)
        return int_array(graph.labels, graph.size), cost
    finally:
        free(search)
        free(graph)


def run_stage(str stage, const double[:, ::1] weights, const int[::1] labels):
    """One stage alone and then ``split``, from a given partition, so that each can be tested against brute force.

    The stage "components" is ``split`` alone. Returns as ``presolve`` does, with every component as a core.
    """
    cdef Graph* graph = copy_of(weights)
    cdef Graph* parts = NULL
    cdef Search* search = NULL
    cdef int[::1] parents = np.arange(graph.size, dtype=np.int32)
    cdef double[:, ::1] residual = np.empty_like(weights)
    cdef Decided decided = Decided(&parents[0], 0)
    cdef double cost
    try:
        check_labels(labels, graph.size)
        memcpy(graph.labels, &labels[0], graph.size * sizeof(int))
        search, cost = new_search(graph), cost_of(graph.weights, graph.size, graph.labels)
        if stage == "dominant":
            contract(graph, &decided, dominant, INFINITY)
        elif stage == "heavy":
            contract(graph, &decided, heavy, INFINITY)
        elif stage == "interchangeable":
            contract(graph, &decided, interchangeable, INFINITY)
        elif stage == "greedy packing" and 0 < cost < INFINITY:
            bound_greedily(graph, &decided, &residual[0, 0], cost, INFINITY)
        elif stage == "tightened packing" and 0 < cost < INFINITY:
            tighten(graph, &decided, search, &residual[0, 0], cost, INFINITY)
        split(graph, &parts)
        number_trees(decided.parents, graph.size)
        return parents.base, decided.objective, export(parts)
    finally:
        free(graph)
        free(search)
        free_all(parts)


cdef Py_ssize_t side(const double[:, ::1] matrix) except -1:
    if matrix is None or matrix.shape[0] != matrix.shape[1] or matrix.shape[0] == 0:
        raise ValueError("expected a square matrix that is not empty")
    return matrix.shape[0]


cdef int check_labels(const int[::1] labels, Py_ssize_t size) except -1:
    if labels.shape[0] != size or not 0 <= np.min(labels) <= np.max(labels) < size:
        raise ValueError("expected one label for each row, from 0 to below their number")
    return 0


cdef Graph* copy_of(const double[:, ::1] weights) except NULL:
    cdef Graph* graph = new_graph(side(weights))
    memcpy(graph.weights, &weights[0, 0], graph.size * graph.size * sizeof(double))
    return graph


cdef void merge_groups(Graph* graph, Decided* decided, const int* groups) noexcept nogil:
    cdef Py_ssize_t node, first
    for node in range(graph.size):
        first = 0
        while groups[first] != groups[node]:
            first += 1
        if first != node:
            merge(graph, decided, first, node)


cdef void number_trees(int* parents, Py_ssize_t size) noexcept nogil:
    """Turn the forest into labels in order of appearance. A parent comes before its child, so it has one already."""
    cdef int item, count = 0
    for item in range(<int>size):
        if parents[item] == item:
            parents[item] = count
            count += 1
        else:
            parents[item] = parents[parents[item]]


cdef int_array(int* values, Py_ssize_t count):
    return np.array(<int[:count]>values)


cdef list export(Graph* graph):
    exported = []
    while graph != NULL:
        weights = np.array(<double[:graph.size, :graph.size]>graph.weights)
        exported.append((int_array(graph.items, graph.size), weights, int_array(graph.labels, graph.size), graph.gap))
        graph = graph.next
    return exported
