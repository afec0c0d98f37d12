"""Network layers on quantised weights. Hand-written because it runs several times as fast as float32 BLAS at these
sizes, starts no threads, and gives the same bits on every processor."""

import numpy as np

from libc.float cimport FLT_MAX
from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t
from libc.stdlib cimport qsort
from libc.string cimport memset

from fastcoref._ext.cpu cimport CHUNK, INPUT_RANGE, INPUT_ZERO, PANEL, Kernels, Piece, active

cdef extern from "simd/compiler.h" nogil:
    void PREFETCH(const void* address)

cdef enum:
    MOST_PIECES = 4

ctypedef struct Run:
    int32_t start, size


cdef inline float* on_cache_line(float* spare) noexcept nogil:
    """The first such place in an array with 16 floats to spare: a vector that straddles two lines costs two loads."""
    return <float*>((<size_t>spare + 63) & ~<size_t>63)


cdef inline void prefetch(const float* values, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t line
    for line in range(count // 16 + 1):
        PREFETCH(values + 16 * line)


def aligned(values, dtype=np.float32):
    """A copy that starts on a cache line."""
    size = np.size(values) * np.dtype(dtype).itemsize
    spare = np.empty(size + 64, dtype=np.uint8)
    copy = spare[-spare.ctypes.data % 64:][:size].view(dtype).reshape(np.shape(values))
    copy[...] = values
    return copy


cdef half_sums(weights):
    """(outputs, chunks, 2): over the weights that meet in one 16-bit sum."""
    pairs = weights[:, ::2] + weights[:, 1::2]
    return np.ascontiguousarray(pairs.reshape(len(weights), -1, CHUNK // 4, 2).transpose(2, 0, 1, 3)).sum(axis=0)


cdef by_panel(values, dtype):
    _, groups, size = values.shape
    return aligned(values.reshape(-1, PANEL, groups, size).transpose(0, 2, 1, 3), dtype).ravel()


cdef class Linear:
    """x W' + b, from weights (outputs, inputs). Outputs are padded with zeros to a multiple of 16."""

    def __cinit__(self, weights, bias):
        weights = np.asarray(weights, dtype=np.float32)
        outputs, inputs = weights.shape
        if not outputs or not 0 < inputs <= BATCH_BYTES or inputs % PANEL or np.shape(bias) != (outputs,):
            raise ValueError(f"a layer cannot have the shape {weights.shape}")
        self.inputs, self.outputs = inputs, outputs + -outputs % PANEL
        padded = np.zeros((self.outputs, inputs + -inputs % CHUNK), dtype=np.float32)
        padded[:outputs, :inputs] = weights
        # The finest step at which no 16-bit sum can overflow, even if all of its weights round away from zero.
        magnitudes = np.abs(padded)
        finest = half_sums(magnitudes).max(axis=(1, 2)) / np.float32(32767 // INPUT_RANGE - CHUNK // 4)
        steps = np.maximum(np.maximum(finest, magnitudes.max(axis=1) / np.float32(127)), np.float32(1e-12))
        whole = np.rint(padded / steps[:, None]).astype(np.int32)

        cdef const int8_t[::1] packed = by_panel(whole[:, :inputs].reshape(self.outputs, -1, 4), np.int8)
        cdef const int16_t[::1] zeros = by_panel(-INPUT_ZERO * half_sums(whole), np.int16)
        cdef const int32_t[::1] offsets = -INPUT_ZERO * whole.sum(axis=1, dtype=np.int32)
        cdef const float[::1] scales = steps
        cdef const float[::1] shifts = np.append(bias, np.zeros(self.outputs - outputs)).astype(np.float32)
        self.storage = (packed, zeros, offsets, scales, shifts)
        self.matrix = Matrix(&packed[0], &zeros[0], &offsets[0], &scales[0], &shifts[0], self.inputs, self.outputs)

    cdef void apply_to_pieces(self, const Piece* pieces, int each, int rows, float floor, float* out) noexcept nogil:
        """Each row is so many pieces side by side."""
        cdef const Kernels* kernels = active()
        cdef uint8_t whole[BATCH_BYTES]
        cdef float steps[BATCH]
        cdef int row, count, batch = min(<int>BATCH, BATCH_BYTES // self.inputs)
        while rows > 0:
            count = min(rows, batch)
            for row in range(count):
                steps[row] = kernels.quantise(pieces + row * each, each, whole + row * self.inputs)
            kernels.multiply(&self.matrix, whole, steps, count, floor, out)
            pieces += count * each
            out += count * self.outputs
            rows -= count

    cdef void apply(self, const float* x, Py_ssize_t rows, float floor, float* out) noexcept nogil:
        cdef Piece pieces[BATCH]
        cdef int row, count
        while rows > 0:
            count = <int>min(rows, <Py_ssize_t>BATCH)
            for row in range(count):
                pieces[row] = Piece(x + row * self.inputs, self.inputs)
            self.apply_to_pieces(pieces, 1, count, floor, out)
            x += count * self.inputs
            out += count * self.outputs
            rows -= count

    def of_rows(self, const float[:, ::1] x not None, const int32_t[:, ::1] rows not None, bint rectify=False):
        """The layer on ``x[rows]``, where a row of ``rows`` names the rows of ``x`` that stand side by side."""
        cdef Py_ssize_t first = 0
        cdef int each = <int>rows.shape[1], width = <int>x.shape[1], row, part, count
        if rows.shape[1] > MOST_PIECES or rows.shape[1] * x.shape[1] != self.inputs or width % PANEL:
            raise ValueError(f"a layer of {self.inputs} inputs was given {rows.shape[1]} times {x.shape[1]}")
        for first in range(rows.shape[0]):
            for part in range(each):
                if not 0 <= rows[first, part] < x.shape[0]:
                    raise ValueError("a row is out of range")
        result = np.empty((rows.shape[0], self.outputs), dtype=np.float32)
        cdef float[:, ::1] out = result
        cdef Piece pieces[BATCH * MOST_PIECES]
        first = 0
        with nogil:
            while first < rows.shape[0]:
                count = <int>min(rows.shape[0] - first, <Py_ssize_t>BATCH)
                for row in range(count):
                    for part in range(each):
                        pieces[row * each + part] = Piece(&x[rows[first + row, part], 0], width)
                self.apply_to_pieces(pieces, each, count, 0 if rectify else -FLT_MAX, &out[first, 0])
                first += count
        return result

    def __call__(self, const float[:, ::1] x not None, bint rectify=False):
        if x.shape[1] != self.inputs:
            raise ValueError(f"a layer of {self.inputs} inputs was given {x.shape[1]}")
        result = np.empty((x.shape[0], self.outputs), dtype=np.float32)
        cdef float[:, ::1] out = result
        if x.shape[0]:
            with nogil:
                self.apply(&x[0, 0], x.shape[0], 0 if rectify else -FLT_MAX, &out[0, 0])
        return result


def bidirectional_lstm(Linear forward not None, Linear backward not None, const float[:, ::1] x not None,
                       const int32_t[::1] run_starts not None):
    """Both directions over each run of tokens. A layer maps [input, previous state] to the four gates."""
    cdef int width = forward.outputs // 4
    if (forward.inputs, forward.outputs) != (backward.inputs, backward.outputs) or (
        forward.inputs != x.shape[1] + width or width % PANEL or not x.shape[1]
    ):
        raise ValueError("the recurrent layers do not fit their input")
    cdef Py_ssize_t runs = run_starts.shape[0] - 1, run, batch, first, last, batches = (runs + BATCH - 1) // BATCH
    if runs < 1 or run_starts[0] != 0 or run_starts[runs] != x.shape[0]:
        raise ValueError("the runs do not cover the tokens")
    cdef int32_t[:, ::1] table = np.empty((runs, 2), dtype=np.int32)
    cdef Run* order = <Run*>&table[0, 0]
    for run in range(runs):
        if run_starts[run + 1] <= run_starts[run]:
            raise ValueError("the runs do not cover the tokens")
        order[run] = Run(run_starts[run], run_starts[run + 1] - run_starts[run])
    result = np.empty((x.shape[0], 2 * width), dtype=np.float32)
    cdef float[:, ::1] out = result
    cdef float[::1] spare = np.empty((5 * BATCH + 1) * width + 16, dtype=np.float32)
    cdef float* scratch = on_cache_line(&spare[0])
    with nogil:
        qsort(order, runs, sizeof(Run), longer_first)  # so that the runs still going are always a batch's first rows
        for batch in range(batches):
            first, last = batch * runs // batches, (batch + 1) * runs // batches
            sweep(forward, False, x, order + first, <int>(last - first), scratch, out)
            sweep(backward, True, x, order + first, <int>(last - first), scratch, out)
    return result


cdef int longer_first(const void* one, const void* other) noexcept nogil:
    return (<Run*>other).size - (<Run*>one).size


cdef void sweep(Linear layer, bint backward, const float[:, ::1] x, const Run* runs, int count, float* scratch,
                float[:, ::1] out) noexcept nogil:
    """Each state is written straight into ``out``, and read from there at the next step."""
    cdef const Kernels* kernels = active()
    cdef int width = layer.outputs // 4, ahead = -1 if backward else 1, step, run, token
    cdef float* cells = scratch + width  # after the state before the first token
    cdef float* gates = cells + BATCH * width
    cdef float* states[BATCH]
    cdef Piece pieces[2 * BATCH]
    memset(scratch, 0, (count + 1) * width * sizeof(float))
    for run in range(count):
        states[run] = scratch
    for step in range(runs[0].size):
        while runs[count - 1].size <= step:
            count -= 1
        for run in range(count):
            token = runs[run].start + (runs[run].size - 1 - step if backward else step)
            pieces[2 * run] = Piece(&x[token, 0], layer.inputs - width)
            pieces[2 * run + 1] = Piece(states[run], width)
            states[run] = &out[token, width * backward]
        layer.apply_to_pieces(pieces, 2, count, -FLT_MAX, gates)
        for run in range(count):
            if step + 1 < runs[run].size:  # the runs lie too far apart for the processor to foresee this
                prefetch(pieces[2 * run].x + ahead * x.shape[1], x.shape[1])
                prefetch(states[run] + ahead * out.shape[1], width)
            kernels.lstm_cell(gates + run * layer.outputs, width, cells + run * width, states[run])
