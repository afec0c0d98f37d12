"""Cuts text into tokens and sentences, in time linear in its length. The conventions are those of
Universal Dependencies; all knowledge of particular words comes from the language's lists."""

import numpy as np

from libc.stdint cimport int32_t, uint8_t

from fastcoref._ext.text.words cimport (
    ABBREVIATION, AFTER_ORDINAL, BEFORE_ORDINAL, BY_ORDINAL, CLITIC, DIGIT, ENCLITIC, FUNCTION_WORD, LISTED_COLUMNS,
    LOWER, MARK, PREFIX, PROCLITIC, PRONOUN, SPACE, SPLIT_AT, UPPER, Text, WordTable, char_at, hash_span, kind_at,
    line_breaks, view_text,
)

cdef enum:
    LONGEST_LISTED = 24  # characters; nothing longer is looked up
    WIDEST_WRAP = 120  # a longer line shows that the text is not hard-wrapped
    FILLER = 0xAD  # as in core/document.py


cdef inline bint is_apostrophe(Py_UCS4 c) noexcept nogil:
    return c in "'’"


cdef inline bint is_terminal(Py_UCS4 c) noexcept nogil:
    return c in ".!?…。！？؟।"


cdef inline bint is_closer(const Text* text, Py_ssize_t at) noexcept nogil:
    """German closes a quotation with marks that open one in English or French, so those must touch what they end."""
    cdef Py_UCS4 c = char_at(text, at)
    return kind_at(text, at + 1) <= MARK and (c in "\"'”’»›)]_*" or (c in "“‘«‹" and kind_at(text, at - 1) != SPACE))


cdef class Tokeniser:
    cdef WordTable table
    cdef const uint8_t[:, ::1] lists
    cdef bint joins_hyphens, has_proclitics, has_ordinals

    def __cinit__(self, words, const uint8_t[:, ::1] lists not None, bint joins_hyphens=False):
        """``words`` holds the listed words' hashes; ``lists`` a row of zeros, and then a row for each."""
        if lists.shape[0] != len(words) + 1 or lists.shape[1] != LISTED_COLUMNS:
            raise ValueError("the word lists have the wrong shape")
        self.table, self.lists, self.joins_hyphens = WordTable(words), lists, joins_hyphens
        self.has_proclitics, self.has_ordinals = np.asarray(lists)[:, [PROCLITIC, BY_ORDINAL]].any(axis=0)

    cdef inline int listed(self, const Text* text, Py_ssize_t start, Py_ssize_t end, int column) noexcept nogil:
        if end - start > LONGEST_LISTED:
            return 0
        return self.lists[self.table.find(hash_span(text, start, end)), column]

    def __call__(self, str string):
        """Returns the tokens' offsets (tokens, 2), and the sentences' first tokens with the count at the end."""
        cdef Text text = view_text(string)
        if text.length >= 2**31 - 1:
            raise ValueError("the text is too long")
        # Pages that are never touched cost nothing, so there is room for the worst case.
        spans, firsts = np.empty((text.length + 1, 2), dtype=np.int32), np.empty(text.length + 1, dtype=np.int32)
        cdef int32_t[:, ::1] offsets = spans
        cdef int32_t[::1] starts = firsts
        cdef Py_ssize_t tokens, sentences
        with nogil:
            tokens = self.find_tokens(&text, offsets)
            sentences = self.find_sentences(&text, offsets, tokens, starts)
        return spans[:tokens].copy(), firsts[:sentences + 1].copy()

    cdef Py_ssize_t find_tokens(self, const Text* text, int32_t[:, ::1] offsets) noexcept nogil:
        cdef Py_ssize_t start = 0, end, cut, count = 0
        cdef int kind
        while start < text.length:
            kind = kind_at(text, start)
            if kind == SPACE:
                start += 1
                continue
            end = self.word_end(text, start) if kind >= MARK else self.symbol_end(text, start)
            cut = self.inner_cut(text, start, end) if kind >= MARK else start
            if cut > start:
                offsets[count, 0], offsets[count, 1] = <int32_t>start, <int32_t>cut
                count += 1
            offsets[count, 0], offsets[count, 1] = <int32_t>cut, <int32_t>end
            count += 1
            start = end
        return count

    cdef Py_ssize_t word_end(self, const Text* text, Py_ssize_t start) noexcept nogil:
        cdef Py_ssize_t end = start, part = start
        cdef Py_UCS4 c
        while True:
            while kind_at(text, end) >= MARK:
                end += 1
            c = char_at(text, end)
            if c == ":" and char_at(text, end + 1) == "/" and char_at(text, end + 2) == "/":
                return address_end(text, end)
            if self.has_proclitics and is_apostrophe(c) and self.listed(text, start, end + 1, PROCLITIC):
                if kind_at(text, end + 1) > MARK or end - start > 1 or kind_at(text, start) == LOWER:  # not: plan 'D'
                    return end + 1
            if kind_at(text, end + 1) <= MARK or not self.joins(text, part, end):
                break
            end = part = end + 1
        if c == "." and char_at(text, end + 1) != "." and self.takes_dot(text, start, part, end):
            end += 1
        elif c in "+#*" and kind_at(text, start) == UPPER:
            end = signs_end(text, start, end)
        return end

    cdef bint joins(self, const Text* text, Py_ssize_t part, Py_ssize_t at) noexcept nogil:
        """Whether the sign between two letters or digits is inside a word."""
        cdef Py_UCS4 c = char_at(text, at)
        cdef int before = kind_at(text, at - 1), after = kind_at(text, at + 1)
        if c in ".,:/" and before == DIGIT and after == DIGIT:
            return True
        if c == ".":  # example.org, U.S, Ph.D
            if after == UPPER:
                if letters_in(text, part, at) == 2 and kind_at(text, part) == LOWER and char_at(text, at + 1) in "AI":
                    return False  # two sentences: "to it.I left"
                return letters_in(text, part, at) <= 2 and kind_at(text, at + 2) < MARK
            return after == LOWER
        if c == "-":
            if self.joins_hyphens and not (before == DIGIT and after == DIGIT):
                return not (self.listed(text, at + 1, run_end(text, at + 1), ENCLITIC) and after == LOWER)
            return self.listed(text, part, at, PREFIX)
        return is_apostrophe(c) or c == "@" or (c == "&" and before == UPPER and after == UPPER)

    cdef bint takes_dot(self, const Text* text, Py_ssize_t start, Py_ssize_t part, Py_ssize_t end) noexcept nogil:
        if letters_in(text, part, end) == 1 and kind_at(text, part) >= LOWER:
            if part > start:
                return char_at(text, part - 1) == "."
            if kind_at(text, part) == UPPER and not self.listed(text, start, end, PRONOUN):
                return True  # an initial
        return self.listed(text, start, end + 1, ABBREVIATION) or (
            self.has_ordinals and self.is_ordinal(text, start, end)
        )

    cdef bint is_ordinal(self, const Text* text, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
        """As in "am 3. Mai" and "17. plass"."""
        cdef Py_ssize_t before = start - 1
        if end - start > 3 or kind_at(text, start) != DIGIT or kind_at(text, end - 1) != DIGIT:
            return False
        if kind_at(text, end + 1) != SPACE or kind_at(text, end + 2) < LOWER:
            return False
        while start - before < LONGEST_LISTED and kind_at(text, before - 1) >= MARK:
            before -= 1
        return (
            kind_at(text, end + 2) == LOWER
            or self.listed(text, end + 2, run_end(text, end + 2), BY_ORDINAL) == AFTER_ORDINAL
            or self.listed(text, before, start - 1, BY_ORDINAL) == BEFORE_ORDINAL
        )

    cdef Py_ssize_t inner_cut(self, const Text* text, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
        """Where a contraction falls in two; the start if it is one word."""
        cdef Py_ssize_t at
        for at in range(end - 2, max(start, end - 5), -1):
            if is_apostrophe(char_at(text, at)):
                if at - 1 > start and self.listed(text, at - 1, end, CLITIC):
                    return at - 1
                return at if self.listed(text, at, end, CLITIC) else start
        at = start + self.listed(text, start, end, SPLIT_AT)
        return at if at < end else start

    cdef Py_ssize_t symbol_end(self, const Text* text, Py_ssize_t start) noexcept nogil:
        cdef Py_UCS4 c = char_at(text, start)
        cdef Py_ssize_t end = start + 1
        if is_apostrophe(c):  # a clitic that stands apart
            while end < start + 4 and kind_at(text, end) >= LOWER:
                end += 1
            if kind_at(text, end) < MARK and self.listed(text, start, end, CLITIC):
                return end
            end = start + 1
        if c in ".-—!?*=#`'~" or c > 0x2100:
            while char_at(text, end) == c or 0xFE00 <= char_at(text, end) <= 0xFE0F:
                end += 1
        while char_at(text, end) == FILLER:
            end += 1
        return end

    cdef Py_ssize_t find_sentences(self, const Text* text, const int32_t[:, ::1] offsets, Py_ssize_t tokens,
                                   int32_t[::1] starts) noexcept nogil:
        cdef Py_ssize_t token, count = 0, line = 0, last_word = 0
        cdef int breaks
        cdef bint ends, cited
        for token in range(tokens):
            ends, cited = token == 0, in_citation(text, offsets[token, 0], offsets[token, 1])
            if token and offsets[token, 0] > offsets[token - 1, 1]:
                breaks = line_breaks(text, offsets[token - 1, 1], offsets[token, 0])
                ends = (
                    breaks > 1
                    or (breaks and line_stands_alone(text, offsets[line, 0], offsets[token - 1, 1], offsets[token, 0]))
                    or (self.sentence_ends(text, &offsets[last_word, 0], last_word < token - 1, &offsets[token, 0])
                        and not cited
                        and not (last_word == line + 1 and is_list_item(text, offsets[line, 0])))
                )
                if breaks:
                    line = token
            elif token:
                ends = char_at(text, offsets[token - 1, 0]) == "。"  # the ideographic full stop takes no space
                ends |= lacks_space(text, offsets[token - 1, 0], offsets[token, 0], offsets[token, 1])
            if ends:
                starts[count] = <int32_t>token
                count += 1
            if ends or not (cited or is_closer(text, offsets[token, 0])):
                last_word = token
        starts[count] = <int32_t>tokens
        return count

    cdef bint sentence_ends(self, const Text* text, const int32_t* last, bint closed,
                            const int32_t* next) noexcept nogil:
        """After the token ``last`` (and closing marks, if ``closed``), before the token ``next``."""
        cdef Py_UCS4 following = char_at(text, next[0])
        if not is_terminal(char_at(text, last[1] - 1)) or is_terminal(following) or following in ",;:)]”":
            return False
        if following in "»›" and kind_at(text, next[1]) <= MARK:  # French sets its closing mark apart
            return False
        if kind_at(text, last[0]) >= MARK:  # an abbreviation's dot ends a sentence only before a word like "The"
            return kind_at(text, next[0]) == UPPER and (
                self.listed(text, next[0], next[1], FUNCTION_WORD) or self.listed(text, next[0], next[1], PRONOUN)
            )
        if kind_at(text, next[0]) == LOWER and following < 0x590:  # later scripts have no capitals
            return not closed and last[1] - last[0] == 1 and char_at(text, last[0]) == "."
        return True


cdef Py_ssize_t run_end(const Text* text, Py_ssize_t start) noexcept nogil:
    """Of the letters and digits from there, as far as a listed word could reach."""
    cdef Py_ssize_t end = start
    while end - start <= LONGEST_LISTED and kind_at(text, end) >= MARK:
        end += 1
    return end


cdef Py_ssize_t letters_in(const Text* text, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    cdef Py_ssize_t i, count = 0
    for i in range(start, end):
        count += kind_at(text, i) != MARK
    return count


cdef Py_ssize_t signs_end(const Text* text, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    """After the signs that end a name: C++, F#, A*. On a longer word, a star marks a footnote."""
    cdef Py_UCS4 sign = char_at(text, end)
    cdef Py_ssize_t after = end + 1 + (sign == "+" and char_at(text, end + 1) == "+")
    if kind_at(text, after) >= MARK or char_at(text, after) in "+#*":
        return end
    return end if sign == "*" and (end - start > 1 or char_at(text, start - 1) == "*") else after


cdef bint lacks_space(const Text* text, Py_ssize_t stop, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    """Whether the word from ``start`` opens a sentence, as in "the boat.She left". Not in os.Path.join or f.Close()."""
    cdef Py_ssize_t before = stop - 1
    if start - stop != 1 or char_at(text, stop) not in ".?!" or kind_at(text, start) != UPPER:
        return False
    while stop - before < LONGEST_LISTED and kind_at(text, before) >= MARK:
        before -= 1
    return (
        char_at(text, before) != "."
        and (kind_at(text, stop - 1) in (LOWER, DIGIT) or char_at(text, stop - 1) in ")]")
        and (kind_at(text, start + 1) == LOWER or end - start == 1)
        and (kind_at(text, end) == SPACE or char_at(text, end) in ",'’")
    )


cdef Py_ssize_t address_end(const Text* text, Py_ssize_t end) noexcept nogil:
    while kind_at(text, end) != SPACE:
        end += 1
    while char_at(text, end - 1) in ".,;!?)]>\"'”’":
        end -= 1
    return end


cdef inline bint in_citation(const Text* text, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    """The bracket or the number of a mark like [7], which belongs to the sentence before it."""
    if char_at(text, start) == "[":
        return kind_at(text, end) == DIGIT
    return char_at(text, start - 1) == "[" and kind_at(text, start) == DIGIT


cdef bint is_list_item(const Text* text, Py_ssize_t start) noexcept nogil:
    """A bullet, a heading's hash, or a small number with a dot or a bracket."""
    cdef Py_ssize_t end = start
    cdef Py_UCS4 c = char_at(text, start)
    if c in "-*+•◦▪‣#":
        return c == "#" or kind_at(text, start + 1) == SPACE
    while end < start + 2 and kind_at(text, end) == DIGIT:
        end += 1
    return end > start and char_at(text, end) in ".)" and kind_at(text, end + 1) == SPACE


cdef bint line_stands_alone(const Text* text, Py_ssize_t start, Py_ssize_t end, Py_ssize_t next) noexcept nogil:
    """Whether a single line break follows a heading or a list item, and is not just wrapping."""
    cdef Py_ssize_t i, capitals = 0
    if is_list_item(text, next) or char_at(text, start) == "#":
        return True
    if kind_at(text, next) == LOWER or char_at(text, end - 1) == ",":
        return False
    if is_list_item(text, start) and kind_at(text, next - 1) == SPACE and line_breaks(text, next - 1, next):
        return True  # an item's own further lines are indented
    if end - start > WIDEST_WRAP or (
        next + WIDEST_WRAP < text.length and not line_breaks(text, next, next + WIDEST_WRAP)
    ):
        return True
    for i in range(start, end):
        if kind_at(text, i) == LOWER:
            return False
        capitals += kind_at(text, i) == UPPER
    return capitals > 4 and kind_at(text, next + 1) != UPPER
