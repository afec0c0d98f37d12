from fastcoref._ext.cpu cimport Matrix


cdef class Linear:
    cdef Matrix matrix
    cdef object storage
    cdef readonly int inputs, outputs

    cdef void apply(self, const float* x, Py_ssize_t rows, float floor, float* out) noexcept nogil
