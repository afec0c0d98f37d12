"""Chooses the vector instructions that the network runs on: the best here, or those that FASTCOREF_SIMD names."""

import os

from fastcoref.core.errors import UsageError

cdef extern from "simd/families.h":
    const Kernels** FAMILIES
    int FAMILY_COUNT

cdef const Kernels* chosen = FAMILIES[0]


cdef const Kernels* active() noexcept nogil:
    return chosen


def instructions():
    return chosen.name.decode()


def compiled():
    return [FAMILIES[i].name.decode() for i in range(FAMILY_COUNT)]


def supported():
    """The families that this processor runs, best last."""
    return [FAMILIES[i].name.decode() for i in range(FAMILY_COUNT) if FAMILIES[i].runs_here()]


def select(str name not None):
    global chosen
    if name not in supported():
        known = name in compiled()
        problem = "this processor lacks those instructions" if known else "this build has no such instructions"
        raise UsageError(f"FASTCOREF_SIMD is {name!r}, but {problem}; unset it, or choose {' or '.join(supported())}")
    chosen = FAMILIES[<int>compiled().index(name)]


select(os.environ.get("FASTCOREF_SIMD", "").strip().lower() or supported().pop())
