from libc.stdint cimport int8_t, int32_t, uint64_t


cpdef enum:  # what kind of expression a mention is; pronouns are numbered as in the language's lists
    COMMON, SPEAKER, SPEAKERS, ADDRESSEE, MASCULINE, FEMININE, NEUTER, PLURAL, DEMONSTRATIVE, NAME, GROUPS

cpdef enum:  # a mention's part in its clause
    OTHER_ROLE, SUBJECT, OBJECT, OBLIQUE, POSSESSOR, APPOSITION, NOUN_MODIFIER, COMPOUND, ROLES

cpdef enum:  # columns of the table of mentions
    START, END, ANCHOR, GOVERNOR, FLAGS, SPAN_COLUMNS

cpdef enum:  # flags
    IS_NAME = 1
    IS_SUBJECT = 2
    IS_NO_MENTION = 4
    IS_UNPARSED = 8  # the model learned no syntax, so its governor means nothing
    IS_PERSON = 16
    IS_PLURAL = 32
    ROLE_UNIT = 64  # above the flags stands the mention's role
    TYPE_UNIT = 512  # and above that the number of its predicted entity type, from 1

cdef enum:
    KEYS = 5
    CONNECTORS = 16

ctypedef struct WordSet:  # a bit for each word in each half, by two hashes: a chance meeting in both is rare
    uint64_t low, high

ctypedef struct Profile:
    int32_t start, end, anchor, parent, sentence, turn
    int32_t name_start, name_end  # the capitalised words around a name's anchor
    int group, gender  # gender, by title: 0, MASCULINE or FEMININE
    int likely_gender  # of a person, by the anchor's word
    int entity_type  # as the tagger predicts it; 0 if it learned none
    int role
    bint is_plural, is_reflexive
    int follower  # the connector that follows the mention
    int leader  # and the one before it
    bint has_tail  # words after its core, which ends at the first function word past the anchor
    bint name_follows  # its noun, as in "the poet Keats"
    bint speaks  # it is the subject of a verb of speech
    int32_t quoted_from  # the mention that speaks the quotation in which this one stands, or -1
    const int8_t* vector
    float inverse_norm
    # Hashes, 0 where there is none:
    uint64_t head, beginning, string, acronym, speaker, addressee
    uint64_t given_name  # the first word of a name, after any title
    uint64_t referent  # the speaker for "I", the addressee for "you", the anchor for a name
    uint64_t keys[KEYS]  # mentions that share a key are candidates at any distance
    uint64_t owner  # of "her dog" and "Ida's dog"
    WordSet stems, core, numbers, names


cdef class Profiles:
    cdef Profile* rows
    cdef readonly Py_ssize_t count
    cdef int vector_width
    cdef object vectors
    cdef readonly object traits, names


cdef inline void insert(WordSet* words, uint64_t word) noexcept nogil:
    words.low |= (<uint64_t>1) << (word >> 58)
    words.high |= (<uint64_t>1) << (word >> 52 & 63)


cdef inline bint holds(WordSet words, uint64_t word) noexcept nogil:
    return words.low >> (word >> 58) & words.high >> (word >> 52 & 63) & 1


cdef inline int coarse(Py_ssize_t value) noexcept nogil:
    """0, 1, 2, 3, 4, 5-7, 8-15, 16-31, 32-63 and the rest, as 0 to 9."""
    if value < 5:
        return <int>value if value > 0 else 0
    return 5 + (value > 7) + (value > 15) + (value > 31) + (value > 63)
