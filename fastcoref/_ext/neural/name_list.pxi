# Names that stand in no text, for linking across documents: the same parser, and the features that need no usage.

cpdef enum:  # columns of NameList.parts
    WORD_COUNT, ALL_WORDS, FIRST_WORD, SECOND_WORD, LAST_BUT_ONE, LAST_WORD, ACRONYM, FIRST_STEM, LAST_STEM,
    LAST_ENDING, NAME_PARTS

LIST_FEATURES = (
    *OF_PAIR[:30], *OF_PAIR[-10:-1], "rarest extra word",
    *[f"{side}: {name}" for side in ("short", "full") for name in OF_FORM],
)


cdef class NameList:
    """``names`` has a row of first token, end and whether it is a person's. ``parts`` has hashes of their words."""

    cdef Tokens tokens
    cdef Form* forms
    cdef WordTable nicknames
    cdef object sources
    cdef readonly object parts

    def __cinit__(self, const int32_t[:, ::1] names not None, const int32_t[::1] index not None,
                  const uint64_t[:, ::1] words not None, const uint8_t[:, ::1] lists not None,
                  const int32_t[::1] sentences not None, const int32_t[:, ::1] quotations not None,
                  WordTable nicknames not None):
        cdef Py_ssize_t count = names.shape[0], k
        self.tokens, self.nicknames = view_tokens(index, words, lists, sentences, quotations), nicknames
        self.sources, self.parts = (index, words, lists), np.zeros((count, NAME_PARTS), dtype=np.uint64)
        if names.shape[1] != 3:
            raise ValueError("that is no table of names")
        self.forms = <Form*>calloc(count + 1, sizeof(Form))
        if not self.forms:
            raise MemoryError
        cdef uint64_t[:, ::1] parts = self.parts
        cdef Form* form
        for k in range(count):
            if not 0 <= names[k, 0] <= names[k, 1] <= self.tokens.count:
                raise ValueError("the names do not fit the tokens")
            form = self.forms + k
            form.count, form.first, form.types[<int>PERSON] = 1, 3, names[k, 2] != 0
            form.key = key_of(&self.tokens, names[k, 0], names[k, 1])
            parse_name(&self.tokens, names[k, 0], names[k, 1], names[k, 2], &form.name)
            form.gender = gender_of(&self.tokens, form, 0, 0)
            if form.name.count:
                write_parts(&self.tokens, &form.name, &parts[k, 0])

    def __dealloc__(self):
        free(self.forms)

    def compare(self, const int32_t[:, ::1] pairs not None):
        """For each pair: its LIST_FEATURES, whether its parts keep it apart, and whether the first is the shorter."""
        cdef Py_ssize_t count = pairs.shape[0], names = len(self.parts), row
        results = np.zeros((count, len(LIST_FEATURES)), np.float32), np.zeros(count, bool), np.zeros(count, bool)
        cdef float[:, ::1] features = results[0]
        cdef uint8_t[::1] clashes = results[1].view(np.uint8), in_order = results[2].view(np.uint8)
        cdef const Form* a
        cdef const Form* b
        cdef float* out
        for row in range(count):
            if pairs.shape[1] != 2 or not (0 <= pairs[row, 0] < names and 0 <= pairs[row, 1] < names):
                raise ValueError("the pairs do not fit the names")
            a, b = self.forms + pairs[row, 0], self.forms + pairs[row, 1]
            if not (a.name.count and b.name.count):
                clashes[row] = a.key != b.key
                continue
            in_order[row] = is_shorter(a, b)
            if not in_order[row]:
                a, b = b, a
            out = describe_words(&self.tokens, a, b, self.nicknames, &features[row, 0])
            out = describe_habits(&self.tokens, a, b, 1, &features[row, 0], describe_persons(&self.tokens, a, b, out))
            out = put(out, rarest_extra(&self.tokens, &a.name, &b.name))
            describe_form(&self.tokens, b, describe_form(&self.tokens, a, out))
            clashes[row] = clash(&self.tokens, a, b, self.nicknames)
        return results


cdef void write_parts(const Tokens* tokens, const Name* name, uint64_t* parts) noexcept nogil:
    cdef int last = name.count - 1, i
    parts[WORD_COUNT], parts[ALL_WORDS], parts[ACRONYM] = name.count, name.words[0], name.acronym
    for i in range(1, name.count):
        parts[ALL_WORDS] = mix(parts[ALL_WORDS], name.words[i])
    parts[FIRST_WORD], parts[SECOND_WORD] = name.words[0], name.words[min(last, 1)]
    parts[LAST_BUT_ONE], parts[LAST_WORD] = name.words[max(last - 1, 0)], name.words[last]
    parts[FIRST_STEM] = word(tokens, name.tokens[0], BEGINNING)
    parts[LAST_STEM] = word(tokens, name.tokens[last], BEGINNING)
    parts[LAST_ENDING] = word(tokens, name.tokens[last], LAST_TWO)
