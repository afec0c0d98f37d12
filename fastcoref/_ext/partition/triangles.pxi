# Separation: which inequalities x[apex, left] + x[apex, right] - x[left, right] <= 1 do some links violate?

cdef double MIN_VIOLATION = 1e-5  # above what the solvers allow themselves
cdef double SAME_PATH = 1e-12  # paths that differ by less are tied

cdef struct Triangle:
    int apex, left, right


cdef Py_ssize_t separate(
    const double* links, Py_ssize_t size, int* turn, Triangle* found, Py_ssize_t capacity, double deadline
) except -1 nogil:
    """For each pair, the triangle over it that is most violated, if any is. Returns how many were found.

    ``links`` is symmetric with a zero diagonal. ``turn`` is where the scan starts; it moves on between calls, so
    that neither a full buffer nor a tie between apexes always favours the same nodes.
    """
    cdef Py_ssize_t count = 0, step, left, right, apex, degree, index
    cdef double* reach = <double*>allocate(size, sizeof(double) + sizeof(int))  # the strongest path of two links
    cdef int* neighbours = <int*>(reach + size)
    cdef const double* row
    cdef const double* onward
    cdef double path, first
    for step in range(size):
        if count == capacity or expired(deadline):
            break
        left = (turn[0] + 1) % size
        turn[0] = <int>left
        row = links + left * size
        memset(reach, 0, left * sizeof(double))
        degree = 0
        for apex in range(size):
            first = row[apex]
            if first > MIN_VIOLATION:
                neighbours[degree] = <int>apex
                degree += 1
                onward = links + apex * size
                for right in range(left):
                    path = first + onward[right]
                    reach[right] = path if path > reach[right] else reach[right]
        for right in range(left):
            if reach[right] - row[right] > 1 + MIN_VIOLATION and count < capacity and degree:
                index = (step + right) % degree
                while row[neighbours[index]] + links[neighbours[index] * size + right] < reach[right] - SAME_PATH:
                    index = index + 1 if index + 1 < degree else 0
                found[count].apex, found[count].left, found[count].right = neighbours[index], <int>left, <int>right
                count += 1
    turn[0] += 1
    free(reach)
    return count
