"""Chooses the vector instructions that the network runs on."""

cdef extern from "simd.h":
    int supported_kernels(const Kernels** sets)

cdef const Kernels* sets[3]
cdef int count = supported_kernels(sets)
cdef const Kernels* chosen = sets[count - 1]


cdef const Kernels* active() noexcept nogil:
    return chosen


def instructions():
    return chosen.name.decode()


def supported():
    return [sets[i].name.decode() for i in range(count)]


def select(name):
    """Switch to another supported set, to compare it with the best."""
    global chosen
    chosen = sets[<int>supported().index(name)]
