"""Finds paragraphs, and pairs quotation marks. Each paragraph is read afresh, so a missing mark spoils no other."""

import numpy as np

from libc.stdint cimport int32_t, uint8_t
from libc.stdlib cimport free, malloc

from fastcoref._ext.text.words cimport (
    DIGIT, ELISION, LISTED_COLUMNS, MARK, SPACE, Text, all_below, char_at, check_offsets, kind_at, line_breaks,
    view_text,
)

cdef enum:
    LONGEST_UNCLOSED = 2000  # tokens; a longer "paragraph" is a text that has none, and the sentence's end must serve

ctypedef struct Mark:
    int32_t token
    int32_t end  # of the quotation that it opens, or 0
    int32_t next_single  # the next single mark in its paragraph that is no apostrophe, or -1
    bint is_double, opens, closes, is_closed
    bint is_sure  # not so where it may be an apostrophe: 'em, the boys'


def find_quotations(str string, const int32_t[:, ::1] offsets not None, const int32_t[::1] sentences not None,
                    const int32_t[::1] index=None, const uint8_t[:, ::1] lists=None):
    """A table with the rows that quotations.pxd lists, and a column for each token. ``lists`` knows elisions."""
    cdef Text text = view_text(string)
    cdef Py_ssize_t count = offsets.shape[0], token, found = 0, low = 0, high, first = 0, last, doubles = 0, leads = 0
    check_offsets(&text, offsets)
    if sentences.shape[0] != count or (index is not None and not (
        lists is not None and (index.shape[0], lists.shape[1]) == (count, LISTED_COLUMNS)
        and all_below(index, lists.shape[0])
    )):
        raise ValueError("the words do not fit the tokens")
    result = np.zeros((ROWS, count), dtype=np.int32)
    if not count:
        return result
    cdef int32_t[:, ::1] table = result
    cdef int32_t* paragraphs = &table[PARAGRAPH, 0]
    cdef Mark* marks = <Mark*>malloc(count * sizeof(Mark))
    if not marks:
        raise MemoryError
    with nogil:
        number_paragraphs(&text, &offsets[0, 0], &sentences[0], count, paragraphs)
        for token in range(count):
            if is_mark(&text, offsets[token, 0], offsets[token, 1]):
                marks[found] = read_mark(&text, token, offsets[token, 0], offsets[token, 1],
                                         index is not None and token + 1 < count and lists[index[token + 1], ELISION])
                leads += marks[found].opens and marks[found].is_sure
                doubles += marks[found].opens and marks[found].is_sure and marks[found].is_double
                found += 1
        while low < found:
            while paragraphs[first] != paragraphs[marks[low].token]:
                first += 1
            high, last = low, first
            while last < count and paragraphs[last] == paragraphs[first]:
                last += 1
            while high < found and marks[high].token < last:
                high += 1
            pair(marks + low, high - low, first, last, 2 * doubles < leads)
            record(marks + low, high - low, first, last, &sentences[0], &table[DEPTH, 0], &table[EDGES, 0], count)
            low = high
        for token in range(1, count if found else 0):
            table[EDGES, token] += table[EDGES, token - 1]
    free(marks)
    return result


cdef void number_paragraphs(const Text* text, const int32_t* offsets, const int32_t* sentences, Py_ssize_t count,
                            int32_t* paragraphs) noexcept nogil:
    """Blank lines end paragraphs. A text that has next to none may have a line for each, or indent them."""
    cdef Py_ssize_t token, blank = 0, single = 0, after_sentence = 0
    cdef int32_t start
    cdef bint ends
    for token in range(1, count):
        paragraphs[token] = line_breaks(text, offsets[2 * token - 1], offsets[2 * token])
        if paragraphs[token]:
            blank, single = blank + (paragraphs[token] > 1), single + (paragraphs[token] == 1)
            after_sentence += paragraphs[token] == 1 and sentences[token] != sentences[token - 1]
    for token in range(1, count):
        start, ends = offsets[2 * token], paragraphs[token] > 1
        if paragraphs[token] == 1 and sentences[token] != sentences[token - 1]:
            ends = 3 * after_sentence > 2 * single or (
                50 * blank < blank + single and (char_at(text, start - 1) in " \t" or char_at(text, start) in "\"“'‘«„")
            )
        paragraphs[token] = paragraphs[token - 1] + ends


cdef inline bint is_mark(const Text* text, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    if end - start == 2:
        return char_at(text, start) in "`'" and char_at(text, start) == char_at(text, start + 1)
    return end - start == 1 and char_at(text, start) in "\"“”„«»'‘’`‹›‚"


cdef Mark read_mark(const Text* text, Py_ssize_t token, Py_ssize_t start, Py_ssize_t end, bint elides) noexcept nogil:
    """A straight mark opens or closes by the side on which it touches a word."""
    cdef Py_UCS4 sign = char_at(text, start), left = char_at(text, start - 1), right = char_at(text, end)
    cdef int before = kind_at(text, start - 1), after = kind_at(text, end)
    cdef Mark mark = Mark(<int32_t>token, 0, -1, end - start == 2 or sign in '"“”„«»', False, False, False, False)
    if sign in "»›" and after >= MARK and (before == SPACE or left in "(["):  # as German has them: »so«, ‚so‘
        mark.opens = True
    elif sign in "«‹‘" and after <= MARK and (before >= MARK or left in ".!?…"):
        mark.closes = True
    elif sign in "„«‘`‹‚" or (sign == "“" and not (before != SPACE and (after == SPACE or right in ",;)"))):
        mark.opens = True
    elif sign in "”»’›" or end - start == 2:
        mark.closes = mark.is_double or after <= MARK
    elif before == SPACE or left in "([":
        mark.opens, mark.closes = True, after == SPACE
    elif after >= MARK:
        mark.opens = before <= MARK and left not in ".,!?"
        mark.closes = not mark.opens and (mark.is_double or before <= MARK)
    else:  # after a dash or another mark, it may do either
        mark.opens, mark.closes = after != SPACE and left in "-—:\"'“‘" and right not in ",;:?!)", True
    if mark.is_double:
        mark.is_sure = before != DIGIT  # inches
    elif mark.opens and not mark.closes:
        mark.is_sure = sign in "‘‚" or not elides
    else:
        mark.is_sure = left in ".,;:!?-—–…\"”'’"
    return mark


cdef void pair(Mark* marks, Py_ssize_t count, Py_ssize_t first, Py_ssize_t last, bint singles_lead) noexcept nogil:
    """Gives each mark that opens a quotation its end. The tokens from ``first`` to ``last`` are one paragraph."""
    cdef Mark* pending[4]
    cdef Mark* mark
    cdef Py_ssize_t m, balance = 0
    cdef int size = 0, depth
    cdef bint closed_later, nests
    for m in range(count - 1, -1, -1):
        balance += marks[m].is_double * (marks[m].opens - marks[m].closes)
        if m:
            marks[m - 1].next_single = m if marks[m].is_sure and not marks[m].is_double else marks[m].next_single
    for m in range(count):
        mark, depth = marks + m, size - 1
        while depth >= 0 and pending[depth].is_double != mark.is_double:
            depth -= 1
        closed_later = mark.next_single >= 0 and marks[mark.next_single].closes
        if mark.closes and depth >= 0:
            if mark.is_sure or mark.is_double or (pending[depth].is_sure and not closed_later):
                abandon(pending + depth + 1, size - depth - 1, mark.token, singles_lead)
                pending[depth].end, pending[depth].is_closed, size = mark.token + 1, True, depth
        elif mark.opens and (mark.is_sure or (not size and closed_later)):
            nests = size < 3 and (balance == 0 if mark.is_double else depth < size - 1)  # ‘a “b ‘c’”’
            if depth >= 0 and not nests:
                abandon(pending + depth, size - depth, mark.token, singles_lead)
                size = depth
            pending[size], size = mark, size + 1
        elif not m and mark.closes and mark.is_sure and mark.is_double != singles_lead:
            if mark.token - first < LONGEST_UNCLOSED:  # its opening mark is missing
                mark.token, mark.end, mark.is_closed = <int32_t>first, mark.token + 1, True
    abandon(pending, size, last, singles_lead)


cdef inline void abandon(Mark** pending, int count, Py_ssize_t end, bint singles_lead) noexcept nogil:
    """An open double mark starts a quotation all the same. A single one must, by the text's habit."""
    cdef int i
    for i in range(count):
        if pending[i].is_double or (singles_lead and pending[i].is_sure):
            pending[i].end = <int32_t>end


cdef void record(const Mark* marks, Py_ssize_t count, Py_ssize_t first, Py_ssize_t last, const int32_t* sentences,
                 int32_t* depths, int32_t* edges, Py_ssize_t tokens) noexcept nogil:
    cdef Py_ssize_t m, token, start, end, reach = 0
    for m in range(count):
        start, end = marks[m].token, marks[m].end
        if end and not marks[m].is_closed and last - first > LONGEST_UNCLOSED:
            end = start
            while end < marks[m].end and sentences[end] == sentences[start]:
                end += 1
        if start >= reach and end - start > 1 + marks[m].is_closed:
            reach = end
            edges[start] += 1
            if end - marks[m].is_closed < tokens:
                edges[end - marks[m].is_closed] += 1
        for token in range(start, min(end, reach)):
            depths[token] = min(depths[token] + 1, 2)
