from libc.stdint cimport int32_t


cpdef enum:
    FIRST, LAST, PARENT, POINTERS

cpdef enum:
    REACH = 48  # tokens to either side
    DISTANCES = 16


cdef void shrink_crossing(const int32_t* anchors, int32_t* starts, int32_t* ends, Py_ssize_t count) noexcept nogil
