"""The columns of mention rows that come from spans and trees. head_rows.pyx has those that words decide."""

from libc.stdint cimport int32_t, uint8_t, uint64_t

from fastcoref._ext.classic.row cimport *  # no-cython-lint

import numpy as np

cdef enum:  # mentions/lexicon.py: the uses of function words, after the determiners
    POSSESSIVE_MARKER = 5
    CONJUNCTION, COPULA, COMMA

cdef enum:  # mentions/syntax.py
    COPULA_ROLE = 8

cdef uint64_t GOLDEN_RATIO = 0x9E3779B97F4A7C15u  # times 2**64: the multiplier of Fibonacci hashing

cdef enum:  # a product's high bits are its best mixed, so those are the ones taken
    MIX_SHIFT = 29
    KEY_SHIFT = 64 - 31  # a key is an int32 that is not negative
    PLACE_BITS = 6  # choose one of the 64 bits of `word_mask`
    FIRST_PLACE = 64 - PLACE_BITS
    SECOND_PLACE = FIRST_PLACE - PLACE_BITS

ctypedef struct Token:
    uint64_t hash
    int32_t parent, word_class, role, use
    int32_t subject, possessor, conjunct, copula  # its last dependant in each role
    int32_t heads  # the longest mention that it heads
    int32_t name_before  # the shortest name that ends just before it


def codes(labels, code_of):
    """`code_of(label)` for each label, as an array. It is called once for each distinct label."""
    cdef list items = list(labels)
    cdef dict known = {}
    cdef Py_ssize_t i
    result = np.empty(len(items), dtype=np.int32)
    cdef int32_t[::1] view = result
    for i in range(len(items)):
        code = known.get(items[i])
        if code is None:
            code = known[items[i]] = code_of(items[i])
        view[i] = code
    return result


def number_words(list words not None, dict uses not None):
    """For each word, an id that it shares with those equal to it but for case, and its use as a function word."""
    cdef dict first_as_written = {}, first_in_lower_case = {}
    cdef Py_ssize_t i, first
    result = np.empty((2, len(words)), dtype=np.int32)
    cdef int32_t[:, ::1] view = result
    for i in range(len(words)):
        seen = first_as_written.get(words[i])
        if seen is not None:
            first = seen
            view[0, i], view[1, i] = view[0, first], view[1, first]
        else:
            first_as_written[words[i]] = i
            lower = words[i].lower()
            view[0, i], view[1, i] = first_in_lower_case.setdefault(lower, i), uses.get(lower, 0)
    return result[0], result[1]


cdef inline uint64_t mix(uint64_t value) noexcept nogil:
    value = (value + 1) * GOLDEN_RATIO
    return (value ^ (value >> MIX_SHIFT)) * GOLDEN_RATIO


cdef inline int32_t key(uint64_t hash) noexcept nogil:
    return NONE if hash == 0 else <int32_t>(hash >> KEY_SHIFT)


cdef inline uint64_t mask_bit(uint64_t place) noexcept nogil:
    return <uint64_t>1 << (place & ((1 << PLACE_BITS) - 1))


cdef void link_dependants(Token* tokens, int n_tokens) noexcept nogil:
    cdef int i
    cdef Token* parent
    for i in range(n_tokens):
        if tokens[i].parent != NONE:
            parent = &tokens[tokens[i].parent]
            if tokens[i].role == SUBJECT:
                parent.subject = i
            elif tokens[i].role == POSSESSOR:
                parent.possessor = i
            elif tokens[i].role == CONJUNCT:
                parent.conjunct = i
            elif tokens[i].role == COPULA_ROLE:
                parent.copula = i


cdef void fill_strings(Row* row, const Token* tokens, int head) noexcept nogil:
    cdef uint64_t string = 0, bare_string = 0, modifiers = 0
    cdef int i
    for i in range(row.start, row.end):
        row.word_mask |= mask_bit(tokens[i].hash >> FIRST_PLACE) | mask_bit(tokens[i].hash >> SECOND_PLACE)
        if i == row.end - 1 and i > row.start and tokens[i].use == POSSESSIVE_MARKER:
            break  # corpora differ on whether "John 's" or "John" is the mention
        string = mix(string + tokens[i].hash)
        if not DEFINITE <= tokens[i].use <= DEMONSTRATIVE:
            bare_string = mix(bare_string + tokens[i].hash)
        if i != head and tokens[i].word_class in (NOUN, PROPER_NOUN, NUMERAL, ADJECTIVE):
            modifiers += tokens[i].hash
    row.string, row.bare_string, row.modifiers = key(string), key(bare_string), key(modifiers)


cdef bint is_coordinated(const Row* row, const Token* tokens, int head) noexcept nogil:
    cdef int i
    if head < tokens[head].conjunct < row.end:
        for i in range(head + 1, tokens[head].conjunct):
            if tokens[i].use == CONJUNCTION:
                return True
    return False


cdef void fill_grammar(Row* row, const Token* tokens, int head) noexcept nogil:
    row.governor = tokens[head].parent
    row.role = OTHER_ROLE if tokens[head].role == COPULA_ROLE else tokens[head].role
    if tokens[head].copula != NONE:
        row.role = PREDICATE
    if is_coordinated(row, tokens, head):  # "Ann and Bo" has the head of "Ann", but is plural and no alias of her
        row.kind, row.form, row.number, row.gender = COMMON, NO_FORM, PLURAL, NO_GENDER
        row.name = row.surname = row.initials = NONE
    if row.kind == PRONOUN:
        row.determiner = NO_DETERMINER
    elif row.start <= tokens[head].possessor < head:
        row.determiner = POSSESSIVE
    elif tokens[row.start].use <= QUANTIFIER:
        row.determiner = tokens[row.start].use


cdef int apposed_to(const Row* row, const Token* tokens, int head) noexcept nogil:
    """By the tree, or else by the rule of Venkateshan (2011): a name, a comma, and a phrase without a verb."""
    cdef int i
    if tokens[head].role == APPOSITIVE and row.governor != NONE and tokens[row.governor].heads != NONE:
        return tokens[row.governor].heads
    if row.start == 0 or tokens[row.start - 1].use != COMMA or row.determiner == NO_DETERMINER:
        return NONE
    for i in range(row.start, row.end):
        if tokens[i].word_class == VERB:
            return NONE
    return tokens[row.start - 1].name_before if row.role in (OTHER_ROLE, APPOSITIVE) else NONE


cdef int predicated_of(const Row* row, const Token* tokens, int head) noexcept nogil:
    """UD makes the subject a dependant of the predicate; the other schemes hang both on the verb."""
    cdef int clause = NONE
    if tokens[head].copula != NONE:
        clause = head
    elif row.role == PREDICATE or (row.role == OBJECT and row.governor != NONE and tokens[row.governor].use == COPULA):
        clause = row.governor
    if clause == NONE or tokens[clause].subject == NONE or tokens[head].heads != row.index:
        return NONE
    return tokens[tokens[clause].subject].heads


cdef inline void make_unique(int32_t* missing, int index) noexcept nogil:
    """A missing key then equals no other, so that features need only compare."""
    if missing[0] == NONE:
        missing[0] = -1 - index


cdef inline void tie(Row* rows, int k, int other) noexcept nogil:
    if other != NONE:
        rows[max(k, other)].first_neighbour = min(rows[max(k, other)].first_neighbour, k, other)


cdef void fill_all(Row* rows, const int32_t* heads, int size, Token* tokens) noexcept nogil:
    cdef int k, outermost = 0
    cdef Row* row
    for k in range(size):
        row = &rows[k]
        # Mentions are ordered by start, so one lies in an earlier one exactly if it ends no later than them all.
        row.nested = k > 0 and row.end <= rows[outermost].end
        if not row.nested:
            outermost = k
        row.index, row.outermost, row.first_neighbour = k, outermost, outermost
        fill_strings(row, tokens, heads[k])
        fill_grammar(row, tokens, heads[k])
        if tokens[heads[k]].heads == NONE:
            tokens[heads[k]].heads = k
        if row.kind == NAME:
            tokens[row.end].name_before = k
    for k in range(size):
        row = &rows[k]
        row.appositive_of, row.predicate_of = apposed_to(row, tokens, heads[k]), predicated_of(row, tokens, heads[k])
        tie(rows, k, row.appositive_of)
        tie(rows, k, row.predicate_of)
        make_unique(&row.bare_string, k)
        make_unique(&row.modifiers, k)
        make_unique(&row.name, k)
        make_unique(&row.surname, k)
        make_unique(&row.initials, k)


def fill_rows(
    Row[::1] rows not None,
    const int32_t[::1] heads not None,
    const int32_t[::1] word_ids not None,
    const int32_t[::1] uses not None,
    const int32_t[::1] word_classes not None,
    const int32_t[::1] roles not None,
    const int32_t[::1] parents not None,
):
    """Complete rows that have their spans and the attributes of their heads. The last five have one value a token."""
    cdef int i, size = len(rows), n_tokens = len(word_ids)
    if len(heads) != size or not n_tokens == len(uses) == len(word_classes) == len(roles) == len(parents):
        raise ValueError("the layers differ in length")
    for i in range(size):
        if not (0 <= rows[i].start < rows[i].end <= n_tokens and 0 <= heads[i] < n_tokens):
            raise ValueError(f"mention {i} lies outside the document")
        rows[i].head_word = word_ids[heads[i]]
    if size == 0:
        return
    cdef uint8_t[::1] memory = np.full((n_tokens + 1) * sizeof(Token), 0xFF, dtype=np.uint8)  # every index is NONE
    cdef Token* tokens = <Token*>&memory[0]
    with nogil:
        for i in range(n_tokens):
            tokens[i].hash, tokens[i].use = mix(word_ids[i]), uses[i]
            tokens[i].word_class, tokens[i].role = word_classes[i], roles[i]
            tokens[i].parent = parents[i] if 0 <= parents[i] < n_tokens else NONE
        link_dependants(tokens, n_tokens)
        fill_all(&rows[0], &heads[0], size, tokens)
