"""Matches the brackets of a CoNLL column. Compiled for speed; it works on strings, so it needs the GIL."""


class BracketError(ValueError):
    """Its arguments are the kind of fault, the index of the line, and the text at fault."""


cdef str field(str label, Py_ssize_t place):
    """One of a label's fields, which hyphens divide; "" if it has too few."""
    if label is None:
        raise TypeError("a label is a string")
    cdef Py_ssize_t index, start = 0, length = len(label)
    for index in range(length):
        if label[index] == "-":
            if place == 0:
                return label[start:index]
            place -= 1
            start = index + 1
    return label[start:] if place == 0 else ""


def fields(list labels not None, place):
    """One field of each label; all "" where ``place`` is None, because the file has no such field."""
    return [""] * len(labels) if place is None else [field(label, place) for label in labels]


cdef list split(str cell, line):
    """For each bracket in a cell such as ``(1|(2)3)``: whether it opens, whether it closes, and its label."""
    cdef Py_ssize_t start, end = 0, length = len(cell)
    cdef bint opens, closes
    cdef list brackets = []
    while end < length:
        opens = cell[end] == "("
        start = end = end + opens
        while end < length and cell[end] not in "()|":
            end += 1
        closes = end < length and cell[end] == ")"
        if start == end or not (opens or closes):
            raise BracketError("malformed", line, cell)
        brackets.append((opens, closes, cell[start:end]))
        end += closes
        end += end < length and cell[end] == "|"
    return brackets


def reference_order(tuple bracket not None):
    opens, closes, _ = bracket
    return not opens, not closes


def match(cells, id_field, Py_ssize_t max_open):
    """The first rows, last rows and labels of the spans, in the order that they open. See ``io.formats.brackets``."""
    cdef list firsts = [], lasts = [], labels = [], lines = [], brackets, stack
    cdef dict unclosed = {}
    cdef Py_ssize_t depth = 0
    cdef bint opens, closes
    cdef str cell, label, key
    for row, line, cell in cells:
        brackets = split(cell, line)
        if id_field is None and len(brackets) > 1:
            brackets.sort(key=reference_order)
        for opens, closes, label in brackets:
            if opens != closes:
                key = label if id_field is None else field(label, id_field) or label
                stack = unclosed.get(key)
                if closes and not stack:
                    raise BracketError("unopened", line, label)
                if closes:
                    lasts[stack.pop()] = row
                elif stack is None:
                    unclosed[key] = [len(labels)]
                else:
                    stack.append(len(labels))
                depth += 1 if opens else -1
                if depth > max_open:
                    raise BracketError("deep", line, label)
            if opens:
                firsts.append(row)
                lasts.append(row)
                labels.append(label)
                lines.append(line)
    if depth:
        span, key = min([(stack[0], key) for key, stack in unclosed.items() if stack])
        raise BracketError("unclosed", lines[span], key)
    return firsts, lasts, labels
