"""Dependency trees given as one parent index per token, negative for a root."""

import numpy as np

cdef enum:
    UNSEEN = -2
    ON_CYCLE = -1


def depths(const int[::1] parents):
    """Each token's distance from its root; -1 where the way up runs into a cycle or out of the document."""
    cdef Py_ssize_t n = parents.shape[0], token, node, length
    result = np.full(n, UNSEEN, dtype=np.int32)
    cdef int[::1] depth = result
    cdef int[::1] path = np.empty(n, dtype=np.int32)
    cdef int above
    with nogil:
        for token in range(n):
            node, length = token, 0
            while 0 <= node < n and depth[node] == UNSEEN:
                depth[node] = ON_CYCLE  # until the way up proves to end
                path[length] = <int>node
                length += 1
                node = parents[node]
            if node >= n or (node >= 0 and depth[node] == ON_CYCLE):
                continue
            above = depth[node] if node >= 0 else -1
            while length:
                length -= 1
                above += 1
                depth[path[length]] = above
    return result


def places_of(values, str wanted not None):
    """Where a layer has some value. NumPy would first copy every string."""
    cdef Py_ssize_t place
    cdef str value
    return [place for place, value in enumerate(values) if value == wanted]


def lowest_in_spans(const int[::1] ranks, const int[::1] starts, const int[::1] ends):
    """For each span, the first of its tokens with the lowest rank."""
    cdef Py_ssize_t count = starts.shape[0], span
    cdef int token, best
    if ends.shape[0] != count:
        raise ValueError("starts and ends differ in length")
    for span in range(count):
        if not 0 <= starts[span] < ends[span] <= ranks.shape[0]:
            raise ValueError(f"span {span} is empty or outside the document")
    result = np.empty(count, dtype=np.int32)
    cdef int[::1] lowest = result
    with nogil:
        for span in range(count):
            best = starts[span]
            for token in range(best + 1, ends[span]):
                if ranks[token] < ranks[best]:
                    best = token
            lowest[span] = best
    return result
