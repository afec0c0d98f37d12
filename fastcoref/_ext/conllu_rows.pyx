"""Cuts the lines of a CoNLL-U document into columns.

Hand-written for speed: only the fields that are kept become strings. Making them needs the GIL.
"""

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ, PyUnicode_Substring

import numpy as np

cdef enum:
    ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC, COLUMNS

cdef enum:
    NO_HEAD = -1
    NOT_A_NUMBER = -2


cdef struct Row:
    int kind
    void* data
    Py_ssize_t starts[COLUMNS + 1]  # column c runs from starts[c] to starts[c + 1] - 1


cdef inline Py_UCS4 at(Row* row, Py_ssize_t index) noexcept:
    return PyUnicode_READ(row.kind, row.data, index)


cdef bint cut(str line, Row* row) except -1:
    """Find the columns. False unless there are ten, with no blanks around the line."""
    cdef Py_ssize_t index, length = len(line)
    cdef int column = 0
    row.kind, row.data = PyUnicode_KIND(line), PyUnicode_DATA(line)
    while length and at(row, length - 1) in "\r\n":
        length -= 1
    if length == 0 or at(row, 0).isspace() or at(row, length - 1).isspace():
        return False
    row.starts[0] = 0
    for index in range(length):
        if at(row, index) == "\t":
            column += 1
            if column == COLUMNS:
                return False
            row.starts[column] = index + 1
    row.starts[COLUMNS] = length + 1
    return column == MISC


cdef inline bint is_blank(Row* row, int column) noexcept:
    return row.starts[column + 1] - row.starts[column] == 2 and at(row, row.starts[column]) == "_"


cdef inline str field(str line, Row* row, int column):
    return "" if is_blank(row, column) else PyUnicode_Substring(line, row.starts[column], row.starts[column + 1] - 1)


cdef int number(Row* row, int column) noexcept:
    cdef Py_ssize_t index, start = row.starts[column], end = row.starts[column + 1] - 1
    cdef int value = 0
    if not 0 < end - start < 9:
        return NOT_A_NUMBER
    for index in range(start, end):
        if not "0" <= at(row, index) <= "9":
            return NOT_A_NUMBER
        value = 10 * value + <int>at(row, index) - ord("0")
    return value


cdef inline bint holds(Row* row, Py_ssize_t start, Py_ssize_t end, const char* prefix, int length) noexcept:
    cdef int index
    if end - start < length:
        return False
    for index in range(length):
        if at(row, start + index) != <Py_UCS4>prefix[index]:
            return False
    return True


cdef class Rows:
    """The word rows of some lines. ``repair(index)`` turns any line without ten columns into one, or into ""."""

    cdef readonly list words, lemmas, upos, xpos, feats, deprels, entities, comments, others
    cdef readonly object ids, heads, lines, spaces

    def __init__(self, list lines not None, repair):
        cdef Row row
        cdef Py_ssize_t index, start, end, stop, count = 0
        cdef str line
        cdef int word_id
        table = np.empty((4, len(lines)), dtype=np.int32)
        cdef int[:, ::1] numbers = table
        self.words, self.lemmas, self.upos, self.xpos, self.feats, self.deprels = [], [], [], [], [], []
        self.entities, self.comments, self.others = [], [], []
        for index, line in enumerate(tuple(lines)):
            if line == "\n":
                continue
            if line.startswith("#"):
                self.comments.append((count, line))
                continue
            if not cut(line, &row):
                line = repair(index)
                if line.startswith("#"):
                    self.comments.append((count, line))
                    continue
                if not cut(line, &row):
                    continue
            word_id = number(&row, ID)
            if word_id == NOT_A_NUMBER:
                self.others.append((count, index, line))
                continue
            numbers[0, count] = word_id
            numbers[1, count] = NO_HEAD if is_blank(&row, HEAD) else number(&row, HEAD)
            numbers[2, count] = <int>index
            numbers[3, count] = 1
            self.words.append(field(line, &row, FORM) or "_")
            self.lemmas.append(field(line, &row, LEMMA))
            self.upos.append(field(line, &row, UPOS))
            self.xpos.append(field(line, &row, XPOS))
            self.feats.append(field(line, &row, FEATS))
            self.deprels.append(field(line, &row, DEPREL))
            start, stop = row.starts[MISC], row.starts[COLUMNS] - 1
            while start < stop:
                end = start
                while end < stop and at(&row, end) != "|":
                    end += 1
                if holds(&row, start, end, b"Entity=", 7):
                    self.entities.append((count, index, PyUnicode_Substring(line, start + 7, end)))
                elif holds(&row, start, end, b"SpaceAfter=No", 13):
                    numbers[3, count] = 0
                start = end + 1
            count += 1
        self.ids, self.heads, self.lines, self.spaces = table[:, :count]
