"""The two loops that see every line of a file. Compiled for speed; they make strings, so they need the GIL."""

from cpython.unicode cimport PyUnicode_Find, PyUnicode_FindChar, PyUnicode_Substring


def split(str text not None):
    """Lines with their ends: LF, CRLF or CR. Unlike ``str.splitlines``, no other character ends one."""
    cdef Py_ssize_t start = 0, end, length = len(text), feed = -1, carriage = -1
    cdef list lines = []
    while start < length:
        if feed < start:
            feed = following(text, "\n", start)
        if carriage < start:
            carriage = following(text, "\r", start)
        end = min(carriage + 1 if carriage + 1 < feed else feed + 1, length)
        lines.append(PyUnicode_Substring(text, start, end))
        start = end
    return lines


cdef inline Py_ssize_t following(str text, Py_UCS4 character, Py_ssize_t start) except -1:
    cdef Py_ssize_t place = PyUnicode_FindChar(text, character, start, len(text), 1)
    return len(text) if place < 0 else place


def take_until(lines, list block not None, str keyword not None, Py_ssize_t room, Py_ssize_t max_lines):
    """Move lines from an iterator to ``block`` until one holds the keyword, or there is no more room or no more line.

    Returns that line, else None, and the characters of room that are left: negative if either limit was passed.
    """
    for line in lines:
        if not isinstance(line, str):
            raise TypeError("lines must be strings")
        if PyUnicode_Find(line, keyword, 0, len(<str>line), 1) >= 0:
            return line, room
        block.append(line)
        room -= len(<str>line)
        if room < 0 or len(block) > max_lines:
            return None, -1
    return None, room
