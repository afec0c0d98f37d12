from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t


cdef extern from "simd/kernels.h" nogil:
    enum:
        PANEL
        CHUNK
        INPUT_RANGE
        INPUT_ZERO

    ctypedef struct Matrix:
        const int8_t* weights
        const int16_t* zeros
        const int32_t* offsets
        const float* scales
        const float* bias
        int inputs
        int outputs

    ctypedef struct Piece:
        const float* x
        int width

    ctypedef struct Kernels:
        const char* name
        bint (*runs_here)() noexcept nogil
        float (*quantise)(const Piece*, int, uint8_t*) noexcept nogil
        void (*multiply)(const Matrix*, const uint8_t*, const float*, int, float, float*) noexcept nogil
        void (*lstm_cell)(const float*, int, float*, float*) noexcept nogil
        void (*dots)(const float*, const float*, int, int, float*) noexcept nogil
        int32_t (*dot_bytes)(const int8_t*, const int8_t*, int) noexcept nogil
        void (*gated_sum)(const float*, const float*, const float**, int, int, float*) noexcept nogil


cdef const Kernels* active() noexcept nogil
