"""The forward-backward algorithm over the turns of a text. A turn's state is a pair: who speaks, and who hears."""

import numpy as np

from libc.math cimport log
from libc.stdint cimport int32_t

cpdef enum:  # the ways from one turn's pair to the next. A step weighs the sum of all that describe it
    KEEP, SWAP, NEW_HEARER, HEARER_TO_ANOTHER, ANOTHER_TO_SPEAKER, ANOTHER_TO_HEARER, AFRESH, MOVES

cdef enum:
    MOST = 32  # candidates for a turn

ctypedef struct Sums:  # of a table over pairs
    double by_speaker[MOST]
    double by_hearer[MOST]
    double total


def marginals(const int32_t[:, ::1] people not None, const double[:, ::1] speaking not None,
              const double[:, ::1] hearing not None, const double[:, ::1] moves not None):
    """Returns the probabilities that each candidate speaks and hears and of each move, and the log of the total weight.

    ``people`` (turns, candidates) numbers the candidates, so that they can be followed from turn to turn. Only the
    first of a turn, who stands for anyone else, can both speak and hear. The other arguments are weights, not logs.
    """
    cdef Py_ssize_t count = people.shape[0], width = people.shape[1], turn, pair
    if not (
        0 < width <= MOST and np.shape(speaking) == np.shape(hearing) == (count, width)
        and np.shape(moves) == (count, MOVES)
    ):
        raise ValueError("the turns' candidates and weights do not fit together")
    speaks, hears, moved = np.zeros((count, width)), np.zeros((count, width)), np.zeros((count, MOVES))
    cdef double[:, ::1] speakers = speaks, hearers = hears, used = moved
    cdef double[:, ::1] forward = np.empty((count, width * width))
    cdef double[::1] scales = np.ones(count)
    cdef double backward[MOST * MOST]
    cdef double log_total = 0
    cdef int slots[MOST]
    with nogil:
        for turn in range(count):
            follow(&people[turn, 0], &people[turn - 1, 0] if turn else NULL, width, slots)
            step_forward(&forward[turn - 1, 0] if turn else NULL, slots, &moves[turn, 0], width, &forward[turn, 0])
            scales[turn] = weigh(&forward[turn, 0], &speaking[turn, 0], &hearing[turn, 0], width, 1)
            if not scales[turn] > 0:
                with gil:
                    raise ValueError("a turn has no pair of any weight")
            log_total += log(scales[turn])
            for pair in range(width * width):
                forward[turn, pair] /= scales[turn]
        for pair in range(width * width):
            backward[pair] = 1
        for turn in range(count - 1, -1, -1):
            for pair in range(width * width):
                speakers[turn, pair // width] += forward[turn, pair] * backward[pair]
                hearers[turn, pair % width] += forward[turn, pair] * backward[pair]
            if turn:
                weigh(backward, &speaking[turn, 0], &hearing[turn, 0], width, 1 / scales[turn])
                follow(&people[turn - 1, 0], &people[turn, 0], width, slots)
                step_back(backward, &forward[turn - 1, 0], slots, &moves[turn, 0], width, &used[turn, 0])
    if count:
        used[0, AFRESH] = 1
    return speaks, hears, moved, log_total


cdef void follow(const int32_t* here, const int32_t* there, Py_ssize_t width, int* slots) noexcept nogil:
    """Where each candidate of one turn stands among those of another, or -1."""
    cdef int one, other
    for one in range(width):
        slots[one] = -1
        for other in range(width if there else 0):
            if here[one] == there[other]:
                slots[one] = other
                break


cdef Sums add_up(const double* table, Py_ssize_t width) noexcept nogil:
    cdef Sums sums
    cdef Py_ssize_t x, y
    sums.total = 0
    for x in range(width):
        sums.by_speaker[x] = sums.by_hearer[x] = 0
    for x in range(width):
        for y in range(width):
            sums.by_speaker[x] += table[x * width + y]
            sums.by_hearer[y] += table[x * width + y]
        sums.total += sums.by_speaker[x]
    return sums


cdef double weigh(double* table, const double* speaking, const double* hearing, Py_ssize_t width,
                  double scale) noexcept nogil:
    cdef Py_ssize_t x, y
    cdef double total = 0
    for x in range(width):
        for y in range(width):
            table[x * width + y] *= speaking[x] * hearing[y] * scale if x != y or x == 0 else 0
            total += table[x * width + y]
    return total


cdef void step_forward(const double* before, const int* slots, const double* moves, Py_ssize_t width,
                       double* after) noexcept nogil:
    cdef Sums sums
    cdef Py_ssize_t x, y
    cdef int a, b
    cdef double weight
    if before:
        sums = add_up(before, width)
    for x in range(width):
        for y in range(width):
            a, b, weight = slots[x], slots[y], moves[AFRESH]  # what went before adds up to 1
            if a >= 0:
                weight += moves[NEW_HEARER] * sums.by_speaker[a] + moves[HEARER_TO_ANOTHER] * sums.by_hearer[a]
            if b >= 0:
                weight += moves[ANOTHER_TO_SPEAKER] * sums.by_speaker[b] + moves[ANOTHER_TO_HEARER] * sums.by_hearer[b]
            if a >= 0 and b >= 0:
                weight += moves[KEEP] * before[a * width + b] + moves[SWAP] * before[b * width + a]
            after[x * width + y] = weight


cdef void step_back(double* backward, const double* forward, const int* slots, const double* moves, Py_ssize_t width,
                    double* used) noexcept nogil:
    """Replaces a turn's weighed ``backward`` with that of the turn before, whose ``forward`` this is."""
    cdef double after[MOST * MOST]
    cdef double ways[MOVES]
    cdef Sums sums = add_up(backward, width)
    cdef Py_ssize_t a, b, pair
    cdef int x, y, move
    for pair in range(width * width):
        after[pair] = backward[pair]
    ways[<int>AFRESH] = sums.total
    for a in range(width):
        x = slots[a]
        ways[<int>NEW_HEARER] = sums.by_speaker[x] if x >= 0 else 0
        ways[<int>ANOTHER_TO_SPEAKER] = sums.by_hearer[x] if x >= 0 else 0
        for b in range(width):
            y, pair = slots[b], a * width + b
            ways[<int>HEARER_TO_ANOTHER] = sums.by_speaker[y] if y >= 0 else 0
            ways[<int>ANOTHER_TO_HEARER] = sums.by_hearer[y] if y >= 0 else 0
            ways[<int>KEEP] = after[x * width + y] if x >= 0 and y >= 0 else 0
            ways[<int>SWAP] = after[y * width + x] if x >= 0 and y >= 0 else 0
            backward[pair] = 0
            for move in range(<int>MOVES):
                backward[pair] += moves[move] * ways[move]
                used[move] += forward[pair] * moves[move] * ways[move]
