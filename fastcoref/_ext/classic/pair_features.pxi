# The features of a pair of mentions: `a` is the earlier (the candidate), `b` the one to resolve.
#
# Every feature is categorical and gives its value to a sink. `Sum` adds the value's weight at once, so inference
# stores no feature; `Tally` counts values over the members of a cluster. Both come from this one text.
#
# Features are grouped by what they read, because most pairs need not compute most of them:
# - four traits, each a function of one small key of either mention, which are tabulated and counted per cluster;
# - matches, which all say "no" unless the mentions are `related`;
# - placement, which is computed for every pair.
# models/classic/features.py names the features in the same order. S1-S11 are the groups of Soon, Ng and Lim (2001) as
# Venkateshan (2011, 4.3.2) gives them; R1-R39 are the features of Rahman and Ng (2009).

cdef enum:  # feature sets, as bits
    SOON = 1
    RAHMAN_NG = 2
    EXTRAS = 4

cdef enum:  # the parts of a feature set
    TYPE, AGREEMENT, MEANING, SYNTAX, MATCHES, PLACEMENT, PARTS

cdef enum:
    TRAITS = 4  # the first parts
    KEYS = 16  # no trait has more
    BINS = 8  # of a distance
    FARTHEST = 20  # and more: the last bin
    FLAG = 2  # values: no and yes

cdef enum:
    NOT_APPLICABLE, INCOMPATIBLE, COMPATIBLE, COMPARISONS

cdef enum:
    NO_ANIMACY, ANIMATE, INANIMATE, ANIMACIES

cdef enum:
    THIRD_PERSON, SPEAKER, ADDRESSEE, SPEAKERS, SPEECH_ROLES

ctypedef struct Sum:
    int offset  # the first slot of the next feature
    const float* weights
    float total

ctypedef struct Tally:
    int offset
    int members  # how many the pair stands for
    int32_t* counts  # per slot
    int32_t* seen  # the slots with a count
    int n_seen

ctypedef fused Sink:
    Sum
    Tally


cdef inline void put(Sink* sink, int n_values, int value) noexcept nogil:
    cdef int slot = sink.offset + value, count
    sink.offset += n_values
    if Sink is Sum:
        sink.total += sink.weights[slot]
    else:
        count = sink.counts[slot]
        sink.counts[slot] = count + sink.members
        sink.seen[sink.n_seen] = slot
        sink.n_seen += count == 0


cdef inline void put_both(Sink* sink, int n_values, int of_a, int of_b) noexcept nogil:
    put(sink, n_values * n_values, of_b * n_values + of_a)


# Conditions are joined with & and |, not `and` and `or`: a branch on them would often be mispredicted.

cdef inline int compared(bint applicable, bint compatible) noexcept nogil:
    """NOT_APPLICABLE, INCOMPATIBLE or COMPATIBLE."""
    return applicable + (applicable & compatible)


cdef inline int agree(int a, int b) noexcept nogil:
    return compared((a != UNKNOWN) & (b != UNKNOWN), a == b)


cdef inline int trait_key(int trait, const Row* row) noexcept nogil:
    """All that a trait's features may read of a mention."""
    if trait == TYPE:
        return KINDS + row.form if row.kind == PRONOUN else row.kind
    if trait == AGREEMENT:
        return row.number * GENDERS + row.gender
    if trait == MEANING:
        return row.semantic_class
    cdef int article = (row.determiner == DEFINITE) + 2 * (row.determiner == DEMONSTRATIVE)
    return (article * FLAG + row.nested) * FLAG + (row.role == SUBJECT)


cdef inline void type_features(Sink* sink, int sets, const Row* a, const Row* b) noexcept nogil:
    cdef bint a_pronoun = a.kind == PRONOUN, b_pronoun = b.kind == PRONOUN
    cdef bint a_name = a.kind == NAME, b_name = b.kind == NAME
    if sets & SOON:
        put(sink, FLAG, a_pronoun)  # S2
        put(sink, FLAG, b_pronoun)  # S2
        put(sink, FLAG, a_name & b_name)  # S9
    if sets & RAHMAN_NG:
        put(sink, FLAG, a_pronoun)  # R1
        put(sink, FLAG, b_pronoun)  # R6
        put(sink, FORMS, b.form)  # R10
        put(sink, COMPARISONS, compared(a_pronoun & b_pronoun, a.form == b.form))  # R18
        put(sink, COMPARISONS, compared(a_pronoun == b_pronoun, b_pronoun))  # R23
        put(sink, COMPARISONS, compared(a_name == b_name, b_name))  # R24
        put_both(sink, FLAG, a_pronoun, b_pronoun)  # R35
        put_both(sink, FORMS, a.form, b.form)  # R39


cdef inline void agreement_features(Sink* sink, int sets, const Row* a, const Row* b) noexcept nogil:
    cdef int number = agree(a.number, b.number), gender = agree(a.gender, b.gender)
    if sets & SOON:
        put(sink, FLAG, number == COMPATIBLE)  # S6
        put(sink, COMPARISONS, compared(gender != NOT_APPLICABLE, (a.gender == b.gender) & (b.gender != NEUTER)))  # S8
    if sets & RAHMAN_NG:
        put(sink, NUMBERS, b.number)  # R4
        put(sink, GENDERS, b.gender)  # R5
        put(sink, COMPARISONS, number)  # R19
        put(sink, COMPARISONS, gender)  # R20
        put(sink, COMPARISONS, number * (number == gender))  # R21
        put_both(sink, NUMBERS, a.number, b.number)  # R33
        put_both(sink, GENDERS, a.gender, b.gender)  # R34


cdef inline int animacy(int semantic_class) noexcept nogil:
    if semantic_class == ENTITY or semantic_class == ORGANISM:
        return NO_ANIMACY
    return ANIMATE + (semantic_class >= THING)  # INANIMATE follows


cdef inline bint includes(int upper, int lower) noexcept nogil:
    """The hierarchy: entity divides into person (male, female) and object (all the rest)."""
    return upper == lower or upper == ENTITY or (lower != ENTITY and upper == (THING if lower >= THING else PERSON))


cdef inline void meaning_features(Sink* sink, int sets, const Row* a, const Row* b) noexcept nogil:
    cdef int a_class = a.semantic_class, b_class = b.semantic_class
    cdef bint same_branch = includes(a_class, b_class) | includes(b_class, a_class)
    if sets & SOON:
        put(sink, FLAG, same_branch)  # S7
    if sets & RAHMAN_NG:
        put(sink, CLASSES, b_class)  # R8
        put(sink, ANIMACIES, animacy(b_class))  # R9
        put(sink, COMPARISONS, agree(animacy(a_class), animacy(b_class)))  # R22
        put(sink, COMPARISONS, compared((a_class != ENTITY) & (b_class != ENTITY), same_branch))  # R30
        put_both(sink, CLASSES, a_class, b_class)  # R37
        put_both(sink, ANIMACIES, animacy(a_class), animacy(b_class))  # R38


cdef inline void syntax_features(Sink* sink, int sets, const Row* a, const Row* b) noexcept nogil:
    if sets & SOON:
        put(sink, FLAG, a.determiner == DEFINITE)  # S4
        put(sink, FLAG, b.determiner == DEFINITE)  # S4
        put(sink, FLAG, a.determiner == DEMONSTRATIVE)  # S5
        put(sink, FLAG, b.determiner == DEMONSTRATIVE)  # S5
    if sets & RAHMAN_NG:
        put(sink, FLAG, a.role == SUBJECT)  # R2
        put(sink, FLAG, a.nested)  # R3
        put(sink, FLAG, b.nested)  # R7
        put_both(sink, FLAG, a.nested, b.nested)  # R36


cdef inline void trait_features(Sink* sink, int sets, int trait, const Row* a, const Row* b) noexcept nogil:
    if trait == TYPE:
        type_features(sink, sets, a, b)
    elif trait == AGREEMENT:
        agreement_features(sink, sets, a, b)
    elif trait == MEANING:
        meaning_features(sink, sets, a, b)
    else:
        syntax_features(sink, sets, a, b)


cdef enum:  # ways in which two mentions are related, as bits
    SAME_HEAD = 1
    SAME_STRING = 2
    SAME_BARE_STRING = 4
    SUBSTRING = 8
    ALIAS = 16
    APPOSITION = 32
    COPULA = 64
    SAME_OUTERMOST = 128
    SPANS = 256


cdef bint holds_words(const Row* outer, const Row* inner, const int32_t* words) noexcept nogil:
    cdef int length = inner.end - inner.start, first, matched
    for first in range(outer.start, outer.end - length + 1):
        matched = 0
        while matched < length and words[first + matched] == words[inner.start + matched]:
            matched += 1
        if matched == length:
            return True
    return False


cdef inline bint words_may_nest(const Row* a, const Row* b) noexcept nogil:
    return a.word_mask & ~b.word_mask == 0 or b.word_mask & ~a.word_mask == 0


cdef int relations(const Row* a, const Row* b, const int32_t* words) noexcept nogil:
    cdef bint alias = (a.name == b.name) | (a.surname == b.surname) | (a.initials == b.name) | (a.name == b.initials)
    return (
        SAME_HEAD * (a.head_word == b.head_word)
        | SAME_STRING * (a.string == b.string)
        | SAME_BARE_STRING * (a.bare_string == b.bare_string)
        | SUBSTRING * (words_may_nest(a, b) and (holds_words(a, b, words) or holds_words(b, a, words)))
        | ALIAS * (alias & ((a.year == b.year) | (a.year == 0) | (b.year == 0)))
        | APPOSITION * ((b.appositive_of == a.index) | (a.appositive_of == b.index))
        | COPULA * ((b.predicate_of == a.index) | (a.predicate_of == b.index))
        | SAME_OUTERMOST * (a.outermost == b.outermost)
        | SPANS * (b.end <= a.end)
    )


cdef inline int related(int sets, const Row* a, const Row* b, const int32_t* words) noexcept nogil:
    """`relations`, behind a quick test that finds most pairs to have none that the feature set asks about."""
    if a.index >= b.first_neighbour or a.bare_string == b.bare_string:
        return relations(a, b, words)
    if sets & RAHMAN_NG and (a.head_word == b.head_word or a.string == b.string or words_may_nest(a, b)):
        return relations(a, b, words)
    if b.name >= 0 and (a.name == b.name or a.surname == b.surname or a.initials == b.name or a.name == b.initials):
        return relations(a, b, words)
    return 0


cdef inline void match_features(Sink* sink, int sets, int ways, const Row* a, const Row* b) noexcept nogil:
    """Where `ways` is 0, no value may depend on `a`."""
    cdef bint same_string = ways & SAME_STRING != 0, apposition = ways & APPOSITION != 0
    if sets & SOON:
        put(sink, FLAG, ways & SAME_BARE_STRING != 0)  # S3
        put(sink, FLAG, ways & ALIAS != 0)  # S10
        put(sink, FLAG, apposition)  # S11
    if sets & RAHMAN_NG:
        put(sink, FLAG, ways & SAME_HEAD != 0)  # R11
        put(sink, FLAG, same_string)  # R12
        put(sink, FLAG, ways & SUBSTRING != 0)  # R13
        put(sink, FLAG, same_string & (a.kind == PRONOUN) & (b.kind == PRONOUN))  # R14
        put(sink, FLAG, same_string & (a.kind == NAME) & (b.kind == NAME))  # R15
        put(sink, FLAG, same_string & (a.kind != PRONOUN) & (b.kind != PRONOUN))  # R16
        put(sink, FLAG, ways & SAME_OUTERMOST != 0)  # R25
        put(sink, FLAG, ways & SPANS != 0)  # R26
        put(sink, FLAG, (b.determiner == INDEFINITE) & (apposition == 0))  # R27
        put(sink, FLAG, apposition)  # R28
        put(sink, FLAG, ways & COPULA != 0)  # R29
        put(sink, FLAG, ways & ALIAS != 0)  # R31


cdef inline int distance_bin(unsigned int distance) noexcept nogil:
    """0, 1, 2, 3, 4-5, 6-9, 10-19, 20 and more."""
    cdef const char* bins = b"\0\1\2\3\4\4\5\5\5\5\6\6\6\6\6\6\6\6\6\6\7"
    return bins[min(distance, <unsigned int>FARTHEST)]


cdef inline int speech_role(int form) noexcept nogil:
    return SPEAKER * (form == FORM_I) + ADDRESSEE * (form == FORM_YOU) + SPEAKERS * (form == FORM_WE)


cdef inline void placement_features(Sink* sink, int sets, const Row* a, const Row* b) noexcept nogil:
    cdef int sentences = distance_bin(b.sentence - a.sentence)
    if sets & SOON:
        put(sink, BINS, sentences)  # S1
    if sets & RAHMAN_NG:
        put(sink, BINS, sentences)  # R32
        put(sink, COMPARISONS, compared((a.modifiers | b.modifiers) >= 0, a.modifiers == b.modifiers))  # R17
    if sets & EXTRAS:
        sink[0] = extra_features(sink[0], sentences, a, b)  # by value, so that the sink can stay in registers


cdef Sink extra_features(Sink copy, int sentences, const Row* a, const Row* b) noexcept nogil:
    """What `full` adds: mostly conjunctions, which a linear model cannot form for itself."""
    cdef Sink* sink = &copy
    cdef bint same_head = a.head_word == b.head_word
    cdef bint arguments_of_one_word = (a.governor == b.governor) & (a.governor != NONE) & (b.role != POSSESSOR)
    cdef int speech_roles = speech_role(b.form) * SPEECH_ROLES + speech_role(a.form)
    put(sink, ROLES, a.role)
    put(sink, ROLES, b.role)
    put(sink, KINDS * DETERMINERS, b.kind * DETERMINERS + b.determiner)
    put(sink, KINDS * KINDS * FLAG, (b.kind * KINDS + a.kind) * FLAG + same_head)
    put(sink, DETERMINERS * FLAG, b.determiner * FLAG + same_head)
    put(sink, KINDS * BINS, b.kind * BINS + sentences)
    put(sink, KINDS * BINS, b.kind * BINS + distance_bin(b.index - a.index - 1))
    put(sink, SPEECH_ROLES * SPEECH_ROLES * FLAG, speech_roles * FLAG + (a.speaker == b.speaker))
    put(sink, FLAG * FLAG, b.reflexive * FLAG + arguments_of_one_word)
    put(sink, COMPARISONS, compared(same_head & (b.modifiers >= 0), a.modifiers == b.modifiers))
    return copy
