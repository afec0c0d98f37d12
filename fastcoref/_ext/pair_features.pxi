# The features of a pair of mentions: `a` is the earlier (the candidate), `b` the one to resolve.
#
# Every feature is categorical and gives its value to a sink. `Sum` adds the value's weight at once, so inference
# stores no feature; `Tally` counts values over the members of a cluster. Both come from this one text.
# features/sets.py names the features and their values, in the same order.

from libc.stdint cimport int32_t, uint64_t

ctypedef struct Row:  # mentions/schema.py
    uint64_t word_mask
    int32_t index, start, end, sentence, speaker, governor, outermost, appositive_of, predicate_of
    int32_t string, bare_string, head_word, modifiers, name, surname, initials, year
    int32_t ancestry, semantic_class, kind, form, reflexive, number, gender, animacy, determiner, role, nested

cdef enum:  # how many values a column has
    KINDS = 4
    FORMS = 10
    NUMBERS = 3
    GENDERS = 4
    ANIMACIES = 3
    DETERMINERS = 6
    ROLES = 8
    CLASSES = 16
    BINS = 8

cdef enum:  # the values that features ask for by name
    NAME = 1
    PRONOUN = 2
    FORM_I = 1
    FORM_YOU = 2
    FORM_WE = 6
    MALE = 1
    FEMALE = 2
    DEFINITE = 1
    INDEFINITE = 2
    DEMONSTRATIVE = 3
    SUBJECT = 1
    POSSESSOR = 3

cdef enum:  # feature sets
    SOON = 1
    RAHMAN_NG = 2
    FULL = 3

ctypedef struct Sum:
    int offset  # the first slot of the next feature: a constant once all is inlined
    const float* weights
    float total

ctypedef struct Tally:
    int offset
    int32_t* counts  # per slot
    int32_t* seen  # the slots with a count
    int n_seen

ctypedef fused Sink:
    Sum
    Tally


cdef inline void put(Sink* sink, int n_values, int value) noexcept nogil:
    cdef int slot = sink.offset + value
    sink.offset += n_values
    if Sink is Sum:
        sink.total += sink.weights[slot]
    else:
        sink.seen[sink.n_seen] = slot
        sink.n_seen += sink.counts[slot] == 0
        sink.counts[slot] += 1


# Conditions are joined with & and |, not `and` and `or`: a branch on them would often be mispredicted.

cdef inline int compared(bint applicable, bint compatible) noexcept nogil:
    """0 for not applicable, 1 for incompatible, 2 for compatible."""
    return applicable + (applicable & compatible)


cdef inline int agreement(int a, int b) noexcept nogil:
    return compared((a != 0) & (b != 0), a == b)


cdef inline int distance_bin(unsigned int distance) noexcept nogil:
    """0, 1, 2, 3, 4-5, 6-9, 10-19, 20 and more."""
    cdef const char* bins = b"\0\1\2\3\4\4\5\5\5\5\6\6\6\6\6\6\6\6\6\6\7"
    return bins[min(distance, 20u)]


cdef inline bint same_branch(const Row* a, const Row* b) noexcept nogil:
    """One semantic class is the other, or lies above it."""
    cdef int shared = a.ancestry & b.ancestry
    return (shared == a.ancestry) | (shared == b.ancestry)


cdef inline bint is_alias(const Row* a, const Row* b) noexcept nogil:
    cdef bint years_agree = (a.year == b.year) | (a.year == 0) | (b.year == 0)
    return years_agree & ((a.name == b.name) | (a.surname == b.surname) | (a.initials == b.name)
                          | (a.name == b.initials))


cdef inline bint in_apposition(const Row* a, const Row* b) noexcept nogil:
    return (b.appositive_of == a.index) | (a.appositive_of == b.index)


cdef bint holds_words(const Row* outer, const Row* inner, const int32_t* words) noexcept nogil:
    cdef int length = inner.end - inner.start, first, matched
    for first in range(outer.start, outer.end - length + 1):
        matched = 0
        while matched < length and words[first + matched] == words[inner.start + matched]:
            matched += 1
        if matched == length:
            return True
    return False


cdef inline bint is_substring(const Row* a, const Row* b, const int32_t* words) noexcept nogil:
    cdef uint64_t shared = a.word_mask & b.word_mask
    if (shared == a.word_mask) | (shared == b.word_mask):
        return holds_words(a, b, words) or holds_words(b, a, words)
    return False


cdef inline void soon(Sink* sink, const Row* a, const Row* b) noexcept nogil:
    """Soon, Ng and Lim (2001), in the eleven groups of Venkateshan (2011), 4.3.2."""
    cdef bint both_have_sex = (a.gender != 0) & (a.gender <= FEMALE) & (b.gender != 0) & (b.gender <= FEMALE)
    put(sink, BINS, distance_bin(b.sentence - a.sentence))
    put(sink, 2, a.kind == PRONOUN)
    put(sink, 2, b.kind == PRONOUN)
    put(sink, 2, a.bare_string == b.bare_string)
    put(sink, 2, a.determiner == DEFINITE)
    put(sink, 2, b.determiner == DEFINITE)
    put(sink, 2, a.determiner == DEMONSTRATIVE)
    put(sink, 2, b.determiner == DEMONSTRATIVE)
    put(sink, 2, a.number == b.number)
    put(sink, 2, same_branch(a, b))
    put(sink, 3, compared((a.gender != 0) & (b.gender != 0), both_have_sex & (a.gender == b.gender)))
    put(sink, 2, (a.kind == NAME) & (b.kind == NAME))
    put(sink, 2, is_alias(a, b))
    put(sink, 2, in_apposition(a, b))


cdef inline void rahman_ng(Sink* sink, const Row* a, const Row* b, const int32_t* words) noexcept nogil:
    """The 39 features of Rahman and Ng (2009), in their order."""
    cdef bint a_pronoun = a.kind == PRONOUN, b_pronoun = b.kind == PRONOUN
    cdef bint a_name = a.kind == NAME, b_name = b.kind == NAME
    cdef bint same_string = a.string == b.string, apposition = in_apposition(a, b)
    cdef int number = agreement(a.number, b.number), gender = agreement(a.gender, b.gender)
    # 1-3: the candidate
    put(sink, 2, a_pronoun)
    put(sink, 2, a.role == SUBJECT)
    put(sink, 2, a.nested)
    # 4-10: the mention
    put(sink, NUMBERS, b.number)
    put(sink, GENDERS, b.gender)
    put(sink, 2, b_pronoun)
    put(sink, 2, b.nested)
    put(sink, CLASSES, b.semantic_class)
    put(sink, ANIMACIES, b.animacy)
    put(sink, FORMS, b.form)
    # 11-18: matches
    put(sink, 2, a.head_word == b.head_word)
    put(sink, 2, same_string)
    put(sink, 2, is_substring(a, b, words))
    put(sink, 2, same_string & a_pronoun & b_pronoun)
    put(sink, 2, same_string & a_name & b_name)
    put(sink, 2, same_string & ((a_pronoun | b_pronoun) == 0))
    put(sink, 3, compared((a.modifiers | b.modifiers) >= 0, a.modifiers == b.modifiers))
    put(sink, 3, compared(a_pronoun & b_pronoun, a.form == b.form))
    # 19-32: agreement, syntax, meaning and distance
    put(sink, 3, number)
    put(sink, 3, gender)
    put(sink, 3, number * (number == gender))
    put(sink, 3, agreement(a.animacy, b.animacy))
    put(sink, 3, compared(a_pronoun == b_pronoun, b_pronoun))
    put(sink, 3, compared(a_name == b_name, b_name))
    put(sink, 2, a.outermost == b.outermost)
    put(sink, 2, b.end <= a.end)
    put(sink, 2, (b.determiner == INDEFINITE) & (apposition == 0))
    put(sink, 2, apposition)
    put(sink, 2, (b.predicate_of == a.index) | (a.predicate_of == b.index))
    put(sink, 3, compared((a.semantic_class != 0) & (b.semantic_class != 0), same_branch(a, b)))
    put(sink, 2, is_alias(a, b))
    put(sink, BINS, distance_bin(b.sentence - a.sentence))
    # 33-39: each of 4-10 with the candidate's value
    put(sink, NUMBERS * NUMBERS, b.number * NUMBERS + a.number)
    put(sink, GENDERS * GENDERS, b.gender * GENDERS + a.gender)
    put(sink, 4, b_pronoun * 2 + a_pronoun)
    put(sink, 4, b.nested * 2 + a.nested)
    put(sink, CLASSES * CLASSES, b.semantic_class * CLASSES + a.semantic_class)
    put(sink, ANIMACIES * ANIMACIES, b.animacy * ANIMACIES + a.animacy)
    put(sink, FORMS * FORMS, b.form * FORMS + a.form)


cdef inline int speech_role(int form) noexcept nogil:
    return (form == FORM_I) + 2 * (form == FORM_YOU) + 3 * (form == FORM_WE)


cdef inline void extras(Sink* sink, const Row* a, const Row* b) noexcept nogil:
    """What `full` adds: mostly conjunctions, which a linear model cannot form for itself."""
    cdef bint same_head = a.head_word == b.head_word
    cdef int kinds = b.kind * KINDS + a.kind
    cdef bint arguments_of_one_word = (a.governor == b.governor) & (a.governor >= 0) & (b.role != POSSESSOR)
    put(sink, ROLES, a.role)
    put(sink, ROLES, b.role)
    put(sink, KINDS * DETERMINERS, b.kind * DETERMINERS + b.determiner)
    put(sink, KINDS * KINDS * 2, kinds * 2 + same_head)
    put(sink, DETERMINERS * 2, b.determiner * 2 + same_head)
    put(sink, KINDS * BINS, b.kind * BINS + distance_bin(b.sentence - a.sentence))
    put(sink, KINDS * BINS, b.kind * BINS + distance_bin(b.index - a.index - 1))
    put(sink, 4 * 4 * 2, (speech_role(b.form) * 4 + speech_role(a.form)) * 2 + (a.speaker == b.speaker))
    put(sink, 4, b.reflexive * 2 + arguments_of_one_word)
    put(sink, 3, compared(same_head & (b.modifiers >= 0), a.modifiers == b.modifiers))


cdef inline void extract(Sink* sink, int feature_set, const Row* a, const Row* b, const int32_t* words) noexcept nogil:
    sink.offset = 0
    if feature_set == SOON:
        soon(sink, a, b)
    elif feature_set == RAHMAN_NG:
        rahman_ng(sink, a, b, words)
    else:
        soon(sink, a, b)
        rahman_ng(sink, a, b, words)
        extras(sink, a, b)
