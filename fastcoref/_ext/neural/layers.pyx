"""Network layers on quantised weights. Hand-written because it runs several times as fast as float32 BLAS at these
sizes, starts no threads, and gives the same bits on every processor."""

import numpy as np

from libc.float cimport FLT_MAX
from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t
from libc.string cimport memcpy, memset

from fastcoref._ext.cpu cimport CHUNK, INPUT_RANGE, INPUT_ZERO, PANEL, Kernels, active

cdef enum:
    BATCH = 24  # rows multiplied together: they and one panel of weights stay in the first-level cache
    BATCH_BYTES = 24 * 1024  # so wider rows go in smaller batches, and this is the widest


cdef inline float* on_cache_line(float* spare) noexcept nogil:
    """The first such place in an array with 16 floats to spare: a vector that straddles two lines costs two loads."""
    return <float*>((<size_t>spare + 63) & ~<size_t>63)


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

    cdef void apply(self, const float* x, Py_ssize_t rows, float floor, float* out) noexcept nogil:
        cdef const Kernels* kernels = active()
        cdef uint8_t whole[BATCH_BYTES]
        cdef float steps[BATCH]
        cdef int row, count, batch = min(<int>BATCH, BATCH_BYTES // self.inputs)
        while rows > 0:
            count = <int>min(rows, <Py_ssize_t>batch)
            for row in range(count):
                steps[row] = kernels.quantise(x + row * self.inputs, self.inputs, whole + row * self.inputs)
            kernels.multiply(&self.matrix, whole, steps, count, floor, out)
            x += count * self.inputs
            out += count * self.outputs
            rows -= count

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
        forward.inputs != x.shape[1] + width or width % PANEL
    ):
        raise ValueError("the recurrent layers do not fit their input")
    lengths = np.diff(run_starts)
    if not len(lengths) or run_starts[0] != 0 or run_starts[len(lengths)] != x.shape[0] or lengths.min() < 1:
        raise ValueError("the runs do not cover the tokens")
    # Longest first, so that the runs of a batch that are still going are always its first rows.
    order = np.argsort(-lengths, kind="stable")
    cdef const int32_t[::1] starts = np.asarray(run_starts)[order], sizes = lengths[order]
    result = np.empty((x.shape[0], 2 * width), dtype=np.float32)
    cdef float[:, ::1] out = result
    cdef float[::1] spare = np.empty(BATCH * (forward.inputs + 5 * width) + 16, dtype=np.float32)
    cdef float* scratch = on_cache_line(&spare[0])
    cdef Py_ssize_t batch, first, last, batches = (starts.shape[0] + BATCH - 1) // BATCH
    with nogil:
        for batch in range(batches):
            first, last = batch * starts.shape[0] // batches, (batch + 1) * starts.shape[0] // batches
            sweep(forward, False, x, &starts[first], &sizes[first], <int>(last - first), scratch, out)
            sweep(backward, True, x, &starts[first], &sizes[first], <int>(last - first), scratch, out)
    return result


cdef void sweep(Linear layer, bint backward, const float[:, ::1] x, const int32_t* starts, const int32_t* sizes,
                int runs, float* scratch, float[:, ::1] out) noexcept nogil:
    cdef const Kernels* kernels = active()
    cdef int width = layer.outputs // 4, given = layer.inputs - width, step, run
    cdef float* joined = scratch
    cdef float* cells = joined + BATCH * layer.inputs
    cdef float* gates = cells + BATCH * width
    cdef float* state
    cdef int32_t tokens[BATCH]
    memset(scratch, 0, BATCH * (layer.inputs + width) * sizeof(float))
    for step in range(sizes[0]):
        while sizes[runs - 1] <= step:
            runs -= 1
        for run in range(runs):
            tokens[run] = starts[run] + (sizes[run] - 1 - step if backward else step)
            memcpy(joined + run * layer.inputs, &x[tokens[run], 0], given * sizeof(float))
        layer.apply(joined, runs, -FLT_MAX, gates)
        for run in range(runs):
            state = joined + run * layer.inputs + given
            kernels.lstm_cell(gates + run * layer.outputs, width, cells + run * width, state)
            memcpy(&out[tokens[run], width * backward], state, width * sizeof(float))
