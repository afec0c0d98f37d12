"""Bookkeeping on a clustering's labels. In NumPy each is several sorts and a dozen calls, for every short text."""

import numpy as np

from libc.math cimport NAN, exp, isinf
from libc.stdint cimport int32_t, int64_t

from fastcoref._ext.text.words cimport all_below, mix, table_size


def by_appearance(const int64_t[::1] labels not None):
    """The same partition, with labels 0, 1, 2, ... in order of first appearance."""
    cdef Py_ssize_t size = table_size(labels.shape[0]), k, slot
    result = np.empty(labels.shape[0], dtype=np.int32)
    cdef int32_t[::1] numbers = result
    cdef Py_ssize_t[::1] firsts = np.zeros(size, dtype=np.intp)  # a hash table of places, counted from 1
    cdef int32_t count = 0
    for k in range(labels.shape[0]):
        slot = mix(0, labels[k]) & (size - 1)
        while firsts[slot] and labels[firsts[slot] - 1] != labels[k]:
            slot = (slot + 1) & (size - 1)
        if firsts[slot]:
            numbers[k] = numbers[firsts[slot] - 1]
        else:
            firsts[slot], numbers[k] = k + 1, count
            count += 1
    return result


def in_groups(const int32_t[::1] labels not None):
    """The mentions that share their entity, and their labels in order of first appearance among themselves."""
    cdef Py_ssize_t count = labels.shape[0], k, kept = 0
    if not all_below(labels, count):
        raise ValueError("the labels do not fit the mentions")
    table = np.zeros((4, count), dtype=np.int32)
    cdef int32_t[:, ::1] columns = table
    cdef int32_t[::1] rows = columns[0], new_labels = columns[1], sizes = columns[2], numbers = columns[3]
    cdef int32_t entities = 0
    for k in range(count):
        sizes[labels[k]] += 1
    for k in range(count):
        if sizes[labels[k]] > 1:
            if not numbers[labels[k]]:  # they count from 1
                entities += 1
                numbers[labels[k]] = entities
            rows[kept], new_labels[kept] = <int32_t>k, numbers[labels[k]] - 1
            kept += 1
    return table[0, :kept], table[1, :kept]


def linked_or_sure(const int32_t[::1] firsts not None, const int32_t[::1] antecedents not None,
                   const float[::1] log_odds not None, float floor):
    """The mentions that share their entity or whose log-odds lie above the floor; and their labels and antecedents,
    numbered among themselves. ``firsts`` has the first mention of each mention's entity."""
    cdef Py_ssize_t count = firsts.shape[0], k, kept = 0
    if antecedents.shape[0] != count or log_odds.shape[0] != count:
        raise ValueError("the links do not fit the mentions")
    table = np.zeros((5, count), dtype=np.int32)
    cdef int32_t[:, ::1] columns = table
    cdef int32_t[::1] rows = columns[0], labels = columns[1], links = columns[2]
    cdef int32_t[::1] sizes = columns[3], places = columns[4]
    cdef int32_t entities = 0
    for k in range(count):
        if not (0 <= firsts[k] <= k and -1 <= antecedents[k] < k):
            raise ValueError("the links do not fit the mentions")
        sizes[firsts[k]] += 1
    for k in range(count):
        if sizes[firsts[k]] > 1 or log_odds[k] > floor:
            places[k], rows[kept] = <int32_t>kept, <int32_t>k
            labels[kept] = entities if firsts[k] == k else labels[places[firsts[k]]]
            links[kept] = -1 if antecedents[k] < 0 else places[antecedents[k]]
            entities += firsts[k] == k
            kept += 1
    return table[0, :kept], table[1, :kept], table[2, :kept]


def calibrated(const float[::1] log_odds not None, const int32_t[::1] rows not None,
               const int32_t[::1] antecedents not None, double slope, double intercept, float by_rule):
    """The probabilities of those rows' links. Infinite log-odds mean that a rule made one."""
    if antecedents.shape[0] != rows.shape[0] or not all_below(rows, log_odds.shape[0]):
        raise ValueError("the links do not fit the mentions")
    result = np.empty(rows.shape[0], dtype=np.float32)
    cdef float[::1] probabilities = result
    cdef Py_ssize_t k
    for k in range(rows.shape[0]):
        if antecedents[k] < 0:
            probabilities[k] = NAN
        elif isinf(log_odds[rows[k]]):
            probabilities[k] = by_rule
        else:
            probabilities[k] = <float>(1 / (1 + exp(-slope * log_odds[rows[k]] - intercept)))
    return result


def grouped(const int32_t[::1] labels not None, const int32_t[::1] starts not None, const int32_t[::1] ends not None,
            const int32_t[:, ::1] offsets not None, int least, make, table):
    """For each entity of at least so many mentions, a list of ``make(table, mention, start, end)`` in characters."""
    cdef Py_ssize_t count = labels.shape[0], k
    if not (starts.shape[0] == ends.shape[0] == count and offsets.shape[1] == 2 and all_below(labels, count)):
        raise ValueError("the labels do not fit the mentions")
    cdef int32_t[::1] sizes = np.zeros(count, dtype=np.int32)
    cdef list members = [None] * count
    for k in range(count):
        if not 0 <= starts[k] < ends[k] <= offsets.shape[0]:
            raise ValueError("the mentions do not fit the tokens")
        sizes[labels[k]] += 1
    for k in range(count):
        if sizes[labels[k]] >= least:
            if members[labels[k]] is None:
                members[labels[k]] = []
            (<list>members[labels[k]]).append(make(table, k, offsets[starts[k], 0], offsets[ends[k] - 1, 1]))
    return [group for group in members if group is not None]
