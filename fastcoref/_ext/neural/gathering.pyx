"""Layers whose input is gathered from tables. A few rows are gathered at a time, and never leave the cache."""

import numpy as np

from libc.float cimport FLT_MAX
from libc.stdint cimport int8_t, int32_t, uint64_t

from fastcoref._ext.neural.layers cimport BATCH, Linear
from fastcoref._ext.neural.profiles cimport ANCHOR, SPAN_COLUMNS
from fastcoref._ext.text.words cimport BEGINNING, HASH, VECTOR_ROW, WORD_COLUMNS, all_below


cdef inline void widen(const int8_t* vector, Py_ssize_t width, float step, float* out) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(width):
        out[i] = vector[i] * step


cdef inline void add(const float* more, Py_ssize_t width, float* out) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(width):
        out[i] += more[i]


cdef int check_words(const uint64_t[:, ::1] words, const int8_t[:, ::1] vectors) except -1:
    cdef Py_ssize_t row
    if words.shape[1] != WORD_COLUMNS or not vectors.shape[1]:
        raise ValueError("that is no table of words")
    for row in range(words.shape[0]):
        if words[row, VECTOR_ROW] >= <uint64_t>vectors.shape[0]:
            raise ValueError("the words do not fit the vectors")
    return 0


def embed_words(Linear layer not None, const uint64_t[:, ::1] words not None, const int8_t[:, ::1] vectors not None,
                float step, const float[:, ::1] spelling not None):
    """The layer on each word's vector, beside the sum of its rows of ``spelling``: see ``lstm.spelling_rows``."""
    cdef Py_ssize_t width = vectors.shape[1], spelt = spelling.shape[1], first = 0, count, row, column, i
    check_words(words, vectors)
    if layer.inputs != width + spelt or not (spelling.shape[0] and spelt):
        raise ValueError("the layer does not fit the vectors")
    result = np.empty((words.shape[0], layer.outputs), dtype=np.float32)
    cdef float[:, ::1] out = result, x = np.empty((BATCH, layer.inputs), dtype=np.float32)
    with nogil:
        while first < words.shape[0]:
            count = min(<Py_ssize_t>BATCH, words.shape[0] - first)
            for row in range(count):
                widen(&vectors[words[first + row, VECTOR_ROW], 0], width, step, &x[row, 0])
            for row in range(count):
                for i in range(spelt):
                    x[row, width + i] = 0
                for column in range(HASH, BEGINNING + 1):
                    add(&spelling[words[first + row, column] % <uint64_t>spelling.shape[0], 0], spelt, &x[row, width])
            layer.apply(&x[0, 0], count, -FLT_MAX, &out[first, 0])
            first += count
    return result


def sum_rows(const float[:, ::1] one not None, const int32_t[::1] rows not None, const float[:, ::1] other not None,
             const int32_t[::1] other_rows not None):
    """``one[rows] + other[other_rows]``."""
    cdef Py_ssize_t count = rows.shape[0], width = one.shape[1], row, i
    if not (
        other.shape[1] == width > 0 and other_rows.shape[0] == count
        and all_below(rows, one.shape[0]) and all_below(other_rows, other.shape[0])
    ):
        raise ValueError("the rows do not fit the tables")
    result = np.empty((count, width), dtype=np.float32)
    cdef float[:, ::1] out = result
    cdef const float* a
    cdef const float* b
    cdef float* target
    with nogil:
        for row in range(count):
            a, b, target = &one[rows[row], 0], &other[other_rows[row], 0], &out[row, 0]
            for i in range(width):
                target[i] = a[i] + b[i]
    return result


def project(Linear hidden not None, Linear last not None, const float[:, ::1] context not None,
            const float[:, ::1] traits not None, const int32_t[:, ::1] spans not None,
            const int32_t[::1] index not None, const uint64_t[:, ::1] words not None,
            const int8_t[:, ::1] vectors not None, float step, float[:, ::1] out not None):
    """``out = last(max(0, hidden(traits beside the anchors' vectors) + context))``."""
    cdef Py_ssize_t given = traits.shape[1], width = vectors.shape[1], first = 0, count, row, i
    if not (
        context.shape[0] == traits.shape[0] == spans.shape[0] == out.shape[0] and spans.shape[1] == SPAN_COLUMNS
        and hidden.inputs == given + width and hidden.outputs == context.shape[1] == last.inputs
        and last.outputs == out.shape[1] and words.shape[1] == WORD_COLUMNS and width
    ):
        raise ValueError("the layers do not fit the mentions")
    for row in range(spans.shape[0]):
        i = spans[row, ANCHOR]
        if not (0 <= i < index.shape[0] and 0 <= index[i] < words.shape[0]
                and words[index[i], VECTOR_ROW] < <uint64_t>vectors.shape[0]):
            raise ValueError("the mentions do not fit the tokens")
    cdef float[::1] scratch = np.empty(BATCH * (hidden.inputs + hidden.outputs), dtype=np.float32)
    cdef float* x = &scratch[0]
    cdef float* middle = x + BATCH * hidden.inputs
    with nogil:
        while first < spans.shape[0]:
            count = min(<Py_ssize_t>BATCH, spans.shape[0] - first)
            for row in range(count):
                for i in range(given):
                    x[row * hidden.inputs + i] = traits[first + row, i]
                i = index[spans[first + row, ANCHOR]]
                widen(&vectors[words[i, VECTOR_ROW], 0], width, step, x + row * hidden.inputs + given)
            hidden.apply(x, count, -FLT_MAX, middle)
            add(&context[first, 0], count * hidden.outputs, middle)
            for i in range(count * hidden.outputs):
                middle[i] = middle[i] if middle[i] > 0 else 0
            last.apply(middle, count, -FLT_MAX, &out[first, 0])
            first += count
