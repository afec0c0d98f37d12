"""The heaviest one-to-one matching in a sparse bipartite graph, by shortest augmenting paths.

Hand-written for speed: importing SciPy's solvers takes longer than scoring a corpus, and a novel's table of entities
is too large to be dense.
"""

from libc.math cimport INFINITY, isfinite

import numpy as np


cdef struct Heap:
    double* keys
    int* items
    Py_ssize_t size


cdef void push(Heap* heap, double key, int item) noexcept nogil:
    cdef Py_ssize_t place = heap.size
    heap.size += 1
    while place and heap.keys[(place - 1) // 2] > key:
        heap.keys[place], heap.items[place] = heap.keys[(place - 1) // 2], heap.items[(place - 1) // 2]
        place = (place - 1) // 2
    heap.keys[place], heap.items[place] = key, item


cdef int pop(Heap* heap) noexcept nogil:
    cdef int lowest = heap.items[0]
    cdef Py_ssize_t place = 0, child = 1
    heap.size -= 1
    while child < heap.size:
        if child + 1 < heap.size and heap.keys[child + 1] < heap.keys[child]:
            child += 1
        if heap.keys[heap.size] <= heap.keys[child]:
            break
        heap.keys[place], heap.items[place] = heap.keys[child], heap.items[child]
        place, child = child, 2 * child + 1
    heap.keys[place], heap.items[place] = heap.keys[heap.size], heap.items[heap.size]
    return lowest


def heaviest(const int[::1] rows, const int[::1] columns, const double[::1] weights):
    """The indices of the edges in the matching. Edges come sorted by row."""
    cdef Py_ssize_t edge_count = rows.shape[0], edge
    if columns.shape[0] != edge_count or weights.shape[0] != edge_count:
        raise ValueError("rows, columns and weights differ in length")
    for edge in range(edge_count):
        if rows[edge] < (rows[edge - 1] if edge else 0) or columns[edge] < 0 or not isfinite(weights[edge]):
            raise ValueError(f"edge {edge} is out of order, or has a negative end or no finite weight")
    if edge_count == 0:
        return np.empty(0, dtype=np.intp)
    cdef Py_ssize_t row_count = rows[edge_count - 1] + <Py_ssize_t>1, column_count = int(np.max(columns)) + 1
    cdef const Py_ssize_t[::1] first_edge = np.searchsorted(rows, np.arange(row_count + 1))
    matched = np.full(row_count, -1, dtype=np.intp)
    cdef Py_ssize_t[::1] edge_of_row = matched
    cdef int[::1] row_of_column = np.full(column_count, -1, dtype=np.int32)
    # The dual: profit[row] + price[column] >= weight on every edge, with equality on the matched ones.
    cdef double[::1] profit = np.zeros(row_count), price = np.zeros(column_count)
    cdef double[::1] distance = np.full(column_count, INFINITY)
    cdef Py_ssize_t[::1] reached_by = np.empty(column_count, dtype=np.intp)
    cdef int[::1] reached = np.empty(column_count, dtype=np.int32)
    cdef unsigned char[::1] settled = np.zeros(column_count, dtype=np.uint8)
    cdef double[::1] keys = np.empty(edge_count + 1)
    cdef int[::1] items = np.empty(edge_count + 1, dtype=np.int32)
    cdef Heap heap = Heap(&keys[0], &items[0], 0)
    cdef Py_ssize_t root, row, last_row, reached_count, index
    cdef int column, last_column
    cdef double here, length, shortest

    with nogil:
        for root in range(row_count):
            for edge in range(first_edge[root], first_edge[root + 1]):
                profit[root] = max(profit[root], weights[edge] - price[columns[edge]])
            # The path ends at a free column, or at a row that gives up its column and stays alone.
            row, here, shortest, last_row, last_column = root, 0, INFINITY, root, -1
            heap.size = reached_count = 0
            while True:
                if here + profit[row] < shortest:
                    shortest, last_row, last_column = here + profit[row], row, -1
                for edge in range(first_edge[row], first_edge[row + 1]):
                    column = columns[edge]
                    length = here + profit[row] + price[column] - weights[edge]
                    if settled[column] or length >= distance[column] or length >= shortest:
                        continue
                    if distance[column] == INFINITY:
                        reached[reached_count] = column
                        reached_count += 1
                    distance[column], reached_by[column] = length, edge
                    if row_of_column[column] < 0:
                        shortest, last_column = length, column
                    else:
                        push(&heap, length, column)
                while heap.size and settled[heap.items[0]]:
                    pop(&heap)
                if heap.size == 0 or heap.keys[0] >= shortest:
                    break
                column = pop(&heap)
                settled[column] = True
                row, here = row_of_column[column], distance[column]

            profit[root] -= shortest
            for index in range(reached_count):
                column = reached[index]
                if settled[column]:
                    price[column] += shortest - distance[column]
                    profit[row_of_column[column]] -= shortest - distance[column]
                distance[column], settled[column] = INFINITY, False
            column = last_column
            if column < 0 and last_row != root:
                column = columns[edge_of_row[last_row]]
                edge_of_row[last_row] = -1
            while column >= 0:
                edge = reached_by[column]
                row = rows[edge]
                row_of_column[column] = <int>row
                column = -1 if row == root else columns[edge_of_row[row]]
                edge_of_row[row] = edge
    return matched[matched >= 0]
