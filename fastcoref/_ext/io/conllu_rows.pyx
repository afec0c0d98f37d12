"""Cuts the lines of a CoNLL-U document into columns.

Hand-written for speed: only the fields that are kept become strings, and a value that recurs is made once.
Making strings needs the GIL.
"""

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ, PyUnicode_Substring
from libc.string cimport memchr, memcmp

import numpy as np

cdef enum:
    ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC, COLUMNS

cdef enum:
    NO_HEAD = -1
    NOT_A_NUMBER = -2
    CACHE_SLOTS = 2048
    HASHED_LETTERS = 12


cdef struct Row:
    int kind
    void* data
    Py_ssize_t starts[COLUMNS + 1]  # column c runs from starts[c] to starts[c + 1] - 1


cdef inline Py_UCS4 at(Row* row, Py_ssize_t index) noexcept:
    return PyUnicode_READ(row.kind, row.data, index)


cdef inline Py_ssize_t find(Row* row, Py_UCS4 wanted, Py_ssize_t start, Py_ssize_t end) noexcept:
    """The first place of an ASCII character, or ``end``."""
    cdef char* found
    if row.kind == 1:
        found = <char*>memchr(<char*>row.data + start, <int>wanted, end - start)
        return found - <char*>row.data if found else end
    while start < end and at(row, start) != wanted:
        start += 1
    return start


cdef bint cut(str line, Row* row) except -1:
    """Find the columns. False unless there are ten, with no blanks around the line."""
    cdef Py_ssize_t length = len(line)
    cdef int column
    row.kind, row.data = PyUnicode_KIND(line), PyUnicode_DATA(line)
    while length and at(row, length - 1) in "\r\n":
        length -= 1
    if length == 0 or at(row, 0).isspace() or at(row, length - 1).isspace():
        return False
    row.starts[0] = 0
    for column in range(COLUMNS):
        if row.starts[column] > length:
            return False
        row.starts[column + 1] = find(row, "\t", row.starts[column], length) + 1
    return row.starts[COLUMNS] == length + 1


cdef inline bint is_blank(Row* row, int column) noexcept:
    return row.starts[column + 1] - row.starts[column] == 2 and at(row, row.starts[column]) == "_"


cdef str field(str line, Row* row, int column, list cache):
    """A column's value, or "" for "_". ``cache`` holds recent values by their hash."""
    if is_blank(row, column):
        return ""
    cdef Py_ssize_t index, start = row.starts[column], length = row.starts[column + 1] - 1 - start
    cdef size_t slot = length
    cdef str value
    if row.kind != 1 or length == 0:
        return PyUnicode_Substring(line, start, start + length)
    cdef unsigned char* letters = <unsigned char*>row.data + start
    for index in range(max(0, length - HASHED_LETTERS), length):
        slot = slot * 31 + letters[index]
    slot %= CACHE_SLOTS
    value = <str>cache[slot]
    if len(value) != length or PyUnicode_KIND(value) != 1 or memcmp(PyUnicode_DATA(value), letters, length):
        cache[slot] = value = PyUnicode_Substring(line, start, start + length)
    return value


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
    """The word rows of some lines. ``repair(index)`` turns any line without ten columns into one, or into "".

    Of the comments, only those whose text starts with one of the ``keywords`` are kept.
    """

    cdef readonly list words, lemmas, upos, xpos, feats, deprels, entities, dialect, comments, others
    cdef readonly object ids, heads, lines, spaces

    def __init__(self, list lines not None, repair, tuple keywords=()):
        cdef Row row
        cdef Py_ssize_t index, start, end, stop, count = 0
        cdef str line
        cdef int word_id
        cdef list cache = [""] * CACHE_SLOTS
        table = np.empty((4, len(lines)), dtype=np.int32)
        cdef int[:, ::1] numbers = table
        self.words, self.lemmas, self.upos, self.xpos, self.feats, self.deprels = [], [], [], [], [], []
        self.entities, self.dialect, self.comments, self.others = [], [], [], []
        for index, line in enumerate(tuple(lines)):
            if len(line) == 1 and line[0] == "\n":
                continue
            if len(line) and line[0] == "#":
                self.add_comment(count, line, keywords)
                continue
            if not cut(line, &row):
                line = repair(index)
                if line.startswith("#"):
                    self.add_comment(count, line, keywords)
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
            self.words.append(field(line, &row, FORM, cache) or "_")
            self.lemmas.append(field(line, &row, LEMMA, cache))
            self.upos.append(field(line, &row, UPOS, cache))
            self.xpos.append(field(line, &row, XPOS, cache))
            self.feats.append(field(line, &row, FEATS, cache))
            self.deprels.append(field(line, &row, DEPREL, cache))
            start, stop = row.starts[MISC], row.starts[COLUMNS] - 1
            while start < stop:
                end = find(&row, "|", start, stop)
                if holds(&row, start, end, b"Entity=", 7):
                    self.entities.append((count, index, PyUnicode_Substring(line, start + 7, end)))
                elif holds(&row, start, end, b"SpaceAfter=No", 13):
                    numbers[3, count] = 0
                elif (
                    holds(&row, start, end, b"coref_chains=", 13)
                    or holds(&row, start, end, b"Cluster", 7)
                    or holds(&row, start, end, b"MentionSpan", 11)
                ):
                    self.dialect.append((count, index, PyUnicode_Substring(line, start, end)))
                start = end + 1
            count += 1
        self.ids, self.heads, self.lines, self.spaces = table[:, :count]

    cdef add_comment(self, Py_ssize_t word, str line, tuple keywords):
        cdef Py_ssize_t start = 1
        while start < len(line) and line[start] in " \t\xa0":
            start += 1
        if line.startswith(keywords, start):
            self.comments.append((word, line))
