"""Words as integers: stable 64-bit hashes that ignore case, accents and the style of quotes.

Model files hold these hashes, so neither the folding nor the hash function may change.
"""

import unicodedata

import numpy as np


cdef extern from "Python.h":
    int PyUnicode_KIND(object text)
    void* PyUnicode_DATA(object text)

cdef uint32_t FOLDED[TABLED]  # 0: the character leaves no trace


cdef void fill_tables():
    cdef uint32_t code
    kinds = {"Lu": UPPER, "Lt": UPPER, "Nd": DIGIT, "Cc": SPACE, "Cf": SPACE, "L": LOWER, "M": MARK, "Z": SPACE}
    for code in range(TABLED):
        character = chr(code)
        category = unicodedata.category(character)
        KINDS[code] = kinds.get(category, kinds.get(category[0], SYMBOL))
        FOLDED[code] = code
        if category in ("Lu", "Lt", "Ll"):
            FOLDED[code] = ord(unicodedata.normalize("NFD", character.lower())[0])
    # Accents, soft hyphens, joiners and the underscores of plain-text italics belong to a word and do not change it.
    for code in [*range(0x300, 0x370), 0xAD, 0x200C, 0x200D, ord("_")]:
        KINDS[code], FOLDED[code] = MARK, 0
    for variants, plain in (("‘’‚`´", "'"), ("“”„«»", '"'), ("‐‑", "-")):
        for character in variants:
            FOLDED[<uint32_t>ord(character)] = ord(plain)


fill_tables()


cdef inline uint32_t fold(uint32_t character) noexcept nogil:
    return FOLDED[character] if character < TABLED else character


cdef Text view_text(str text) except *:
    if text is None:
        raise TypeError("text must be a string")
    return Text(PyUnicode_DATA(text), PyUnicode_KIND(text), len(text))


cdef uint64_t hash_span(const Text* text, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    cdef uint64_t state = 1
    cdef uint32_t character
    cdef Py_ssize_t i
    for i in range(start, end):
        character = fold(char_at(text, i))
        if character:
            state = mix(state, character)
    return state | 1  # 0 marks an empty slot


def hash_words(words):
    cdef Text view
    hashes = []
    for word in words:
        view = view_text(word)
        hashes.append(hash_span(&view, 0, view.length))
    return np.array(hashes, dtype=np.uint64)


cdef class WordTable:
    """Finds a hash's position in the array that it was built from, counting from 1. 0: not there."""

    def __cinit__(self, const uint64_t[::1] hashes not None):
        cdef Py_ssize_t i, slot, mask = table_size(hashes.shape[0]) - 1
        self.keys = np.zeros(mask + 1, dtype=np.uint64)
        self.rows = np.zeros(mask + 1, dtype=np.int32)
        for i in range(hashes.shape[0]):
            slot = (hashes[i] >> 8) & mask
            while self.rows[slot] and self.keys[slot] != hashes[i]:
                slot = (slot + 1) & mask
            if not self.rows[slot]:
                self.keys[slot], self.rows[slot] = hashes[i], <int32_t>i + 1

    cdef int32_t find(self, uint64_t key) noexcept nogil:
        cdef Py_ssize_t mask = self.keys.shape[0] - 1, slot = (key >> 8) & mask
        while self.rows[slot] and self.keys[slot] != key:
            slot = (slot + 1) & mask
        return self.rows[slot]


cdef int shape_of(const Text* text, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    cdef int shape = 0, length = 0, kind
    cdef Py_ssize_t i
    for i in range(start, end):
        kind = kind_at(text, i)
        if kind == UPPER:
            shape |= INNER_CAPITAL if length else CAPITAL
        elif kind != MARK:
            shape |= HAS_LOWER if kind == LOWER else HAS_DIGIT if kind == DIGIT else HAS_SYMBOL
        length += kind != MARK and length < 5
    return shape | length << 5


cdef uint64_t hash_edge(const Text* text, Py_ssize_t i, Py_ssize_t stop, int step, int count) noexcept nogil:
    """The first few characters from one end of a word."""
    cdef uint64_t state = 16 + count * step
    cdef uint32_t character
    while i != stop and count:
        character = fold(char_at(text, i))
        if character:
            state = mix(state, character)
            count -= 1
        i += step
    return state


def distinct_words(str string, const int32_t[:, ::1] offsets not None, WordTable vectors not None,
                   WordTable listed not None):
    """Returns each token's index into a table of the distinct words, and that table (see Word)."""
    cdef Text text = view_text(string)
    cdef Py_ssize_t token, slot, start, end, count = 0, mask = table_size(offsets.shape[0]) - 1
    check_offsets(&text, offsets)
    indices = np.empty(offsets.shape[0], dtype=np.int32)
    table = np.empty((offsets.shape[0], WORD_COLUMNS), dtype=np.uint64)
    cdef int32_t[::1] index = indices, slots = np.empty(mask + 1, dtype=np.int32)
    cdef uint64_t[:, ::1] words = table
    cdef uint64_t key, shape
    cdef uint64_t* word
    with nogil:
        slots[:] = -1
        for token in range(offsets.shape[0]):
            start, end = offsets[token, 0], offsets[token, 1]
            key, shape = hash_span(&text, start, end), shape_of(&text, start, end)
            slot = (key >> 8) & mask
            while slots[slot] >= 0 and (words[slots[slot], HASH] != key or words[slots[slot], SHAPE] != shape):
                slot = (slot + 1) & mask
            if slots[slot] < 0:
                slots[slot] = <int32_t>count
                word = &words[count, 0]
                word[HASH], word[SHAPE] = key, shape
                word[ENDING] = hash_edge(&text, end - 1, start - 1, -1, 3)
                word[LAST_TWO] = hash_edge(&text, end - 1, start - 1, -1, 2)
                word[BEGINNING] = hash_edge(&text, start, end, 1, 4)
                word[INITIAL] = fold(char_at(&text, start))
                count += 1
            index[token] = slots[slot]
        for slot in range(count):  # in a loop of their own, the waits for memory overlap
            key = words[slot, HASH]
            words[slot, VECTOR_ROW], words[slot, LISTED_ROW] = vectors.find(key), listed.find(key)
    return indices, table[:count]


def familiarity(const int32_t[::1] index not None, const uint64_t[:, ::1] words not None,
                const int32_t[:, ::1] offsets not None):
    """Of the tokens that are all lower-case letters: their letters, those in words without a vector, their number, and
    how many are in the word lists. A letter of a script without spaces counts as three."""
    cdef Py_ssize_t token, length, letters = 0, unknown = 0, count = 0, listed = 0
    cdef const uint64_t* word
    if (offsets.shape[0], offsets.shape[1], words.shape[1]) != (index.shape[0], 2, WORD_COLUMNS):
        raise ValueError("the words do not fit the tokens")
    for token in range(index.shape[0]):
        if not 0 <= index[token] < words.shape[0]:
            raise ValueError("the words do not fit the tokens")
        word = &words[index[token], 0]
        if word[SHAPE] & CHARACTER_KINDS == HAS_LOWER:
            length = (offsets[token, 1] - offsets[token, 0]) * (3 if word[INITIAL] >= 0x2E80 else 1)
            letters += length
            unknown += length * (word[VECTOR_ROW] == 0)
            count += 1
            listed += word[LISTED_ROW] != 0
    return letters, unknown, count, listed


cdef int check_offsets(const Text* text, const int32_t[:, ::1] offsets) except -1:
    cdef Py_ssize_t token
    if offsets.shape[1] != 2:
        raise ValueError("offsets need two columns")
    for token in range(offsets.shape[0]):
        if not 0 <= offsets[token, 0] <= offsets[token, 1] <= text.length:
            raise ValueError(f"token {token} lies outside the text")
    return 0
