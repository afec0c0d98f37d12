"""The written words that resolved text reads. A pattern defines them, but the plain ones are cut without it."""

from fastcoref._ext.text.words cimport Py_UNICODE_ISSPACE, Text, char_at, view_text


cdef extern from "Python.h":
    bint Py_UNICODE_ISALNUM(Py_UCS4 character)
    bint Py_UNICODE_ISDECIMAL(Py_UCS4 character)

cdef object new_tuple = tuple.__new__


cdef inline bint is_letter(Py_UCS4 character) noexcept:
    """As a pattern sees it: part of a word, and no digit."""
    if character < 128:
        return "a" <= character <= "z" or "A" <= character <= "Z"
    return Py_UNICODE_ISALNUM(character) and not Py_UNICODE_ISDECIMAL(character)


cdef inline bint is_alnum(Py_UCS4 character) noexcept:
    return is_letter(character) or "0" <= character <= "9" or (character >= 128 and Py_UNICODE_ISDECIMAL(character))


cdef inline str key_of(str spelling):
    cdef str key = spelling.lower()
    return key.replace("’", "'") if "’" in key else key


cdef class WrittenWords:
    """``word`` is a class of tuples of start, end, spelling and key. A spelling leaves the ``filler`` out."""

    cdef object match, word
    cdef str filler

    def __cinit__(self, pattern, word, str filler not None):
        self.match, self.word, self.filler = pattern.match, word, filler

    cdef Py_ssize_t end_of_word(self, str string, const Text* text, Py_ssize_t start, Py_ssize_t limit) except -1:
        cdef Py_ssize_t end = start
        cdef Py_UCS4 following
        if char_at(text, start) in '.,;:!?()[]"“”':
            return start + 1
        while end < limit and is_alnum(char_at(text, end)):
            end += 1
        if end > start:
            following = char_at(text, end)
            if end == limit or Py_UNICODE_ISSPACE(following) or following in ';:!?)]"”':
                return end
            if following in ".," and Py_UNICODE_ISSPACE(char_at(text, end + 1)):
                return end
        return max(<Py_ssize_t>self.match(string, start, limit).end(), start + 1)

    def between(self, str string not None, Py_ssize_t start, Py_ssize_t limit, Py_ssize_t most):
        """The first words of ``string[start:limit]``, at most so many."""
        cdef Text text = view_text(string)
        cdef Py_ssize_t end
        cdef list words = []
        cdef str spelling
        start, limit = max(start, 0), min(limit, text.length)
        while start < limit and len(words) < most:
            if Py_UNICODE_ISSPACE(char_at(&text, start)):
                start += 1
                continue
            end = self.end_of_word(string, &text, start, limit)
            spelling = string[start:end]
            if self.filler in spelling:
                spelling = spelling.replace(self.filler, "") or spelling
            words.append(new_tuple(self.word, (start, end, spelling, key_of(spelling))))
            start = end
        return words

    def keys(self, str stretch not None, Py_ssize_t count, bint from_end):
        """Those of the first or last words, nearest that edge first and padded with "". Marks of emphasis are none."""
        cdef str string = key_of(stretch).replace(self.filler, "")
        cdef Text text = view_text(string)
        cdef Py_ssize_t start = 0, end, spaced = 0
        cdef list keys = []
        if from_end:  # no word holds a blank, so there is no need to cut those further back
            start = text.length
            while start > 0 and spaced < count:
                start -= 1
                spaced += Py_UNICODE_ISSPACE(char_at(&text, start - 1)) and is_alnum(char_at(&text, start))
        while start < text.length and (from_end or len(keys) < count):
            if Py_UNICODE_ISSPACE(char_at(&text, start)):
                start += 1
                continue
            end = self.end_of_word(string, &text, start, text.length)
            if char_at(&text, start) not in "_*":
                keys.append(string[start:end])
            start = end
        if from_end:
            keys.reverse()
        return (keys + [""] * (count - len(keys)))[:count]


def inside_sentences(str string not None):
    """The runs of letters that follow a letter or a comma and one space."""
    cdef Text text = view_text(string)
    cdef Py_ssize_t start, end
    cdef Py_UCS4 before
    cdef set found = set()
    for start in range(2, text.length):
        before = char_at(&text, start - 2)
        if char_at(&text, start - 1) == " " and (is_letter(before) or before == ","):
            end = start
            while is_letter(char_at(&text, end)):
                end += 1
            if end > start:
                found.add(string[start:end])
    return found


def opening_with(str string not None, entities, wanted, Py_ssize_t longest):
    """Each (entity, mention) whose span opens with a ``wanted`` word of at most ``longest`` letters, in any case."""
    cdef Text text = view_text(string)
    cdef Py_ssize_t start, end, limit
    cdef list found = []
    for entity, spans in enumerate(entities):
        for mention, span in enumerate(spans):
            start, limit = max(<Py_ssize_t>span[0], 0), min(<Py_ssize_t>span[1], text.length)
            while start < limit and Py_UNICODE_ISSPACE(char_at(&text, start)):
                start += 1
            end = start
            while end < limit and (is_alnum(char_at(&text, end)) or char_at(&text, end) == "_"):
                end += 1
                if end - start > longest:
                    break
            else:
                if string[start:end].lower() in wanted:
                    found.append((entity, mention))
    return found
