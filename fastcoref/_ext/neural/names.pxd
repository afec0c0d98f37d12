from libc.stdint cimport int32_t, uint16_t, uint64_t

from fastcoref._ext.neural.profiles cimport Profiles, WordSet
from fastcoref._ext.text.words cimport WordTable


cdef enum:
    MOST_WORDS = 8
    STRETCHES = 4  # words of 64 bits

cpdef enum:  # classes of the tagger's entity types
    OTHER_TYPE, PERSON, ORGANISATION, PLACE, TYPE_CLASSES

cdef enum:  # how two names stand together in the text
    COORDINATED, APPOSED, GLOSSED, IN_ONE_CLAUSE, NESTED, SPEAKS_OF, CONVERSES, ANSWERS, ENCOUNTERS

ctypedef struct Name:
    int count  # of its words proper: no title, particle, link or ending
    int32_t tokens[MOST_WORDS]
    uint64_t words[MOST_WORDS]
    uint64_t title, generation, number, acronym  # hashes, or 0
    int title_kind, title_gender
    bint has_ending, has_link  # "Inc.", "of"
    WordSet stems

ctypedef struct Form:  # one way of writing a name, and how the text uses it. The narrator's "I" is one of no words
    uint64_t key
    Name name
    int32_t first  # mention
    int32_t identity, next  # the commonest form of its entity, and the next in a ring of them all
    int count, articles, plurals, compounds, quoted, tags, calls, he, she, gender
    int types[4]
    int fuller, fuller_uses, shorter_uses  # of the forms that hold all its words, and of those whose words it holds
    int32_t first_fuller
    uint64_t stretches[STRETCHES]  # a bit for each part of the text in which it stands
    float own_odds, odds  # that two of its uses corefer; that it belongs with the other forms of its identity
    bint is_shared  # it may mean someone else too

ctypedef struct Pair:
    int32_t one, other
    uint16_t encounters[8]

ctypedef struct Place:  # where the ranker weighs a name against an entity
    int32_t mention, gap  # mentions since the entity's last
    float log_odds


cdef class Scorer:
    cdef const float[:, ::1] weights
    cdef const float[::1] output
    cdef const int32_t[::1] type_classes
    cdef WordTable nicknames
    cdef int fewest_uses

    cdef float score(self, const float* features) noexcept nogil


cdef class Names:
    cdef Scorer scorer
    cdef Profiles profiles
    cdef Form* forms
    cdef Pair* pairs
    cdef Py_ssize_t count, pair_slots
    cdef int32_t narrator
    cdef int32_t[:, ::1] attributes
    cdef readonly list log

    cdef int read_forms(self) except -1
    cdef void read_usage(self) noexcept nogil
    cdef void read_turns(self, const int32_t[:, ::1] turns) noexcept nogil
    cdef Pair* pair(self, int32_t one, int32_t other) noexcept nogil
    cdef void note(self, int32_t one, int32_t other, int encounter) noexcept nogil
    cdef int32_t form_of(self, int32_t mention) noexcept nogil
    cdef bint may_match(self, int32_t one, int32_t other) noexcept nogil
    cdef list related(self)
    cdef int count_fuller(self, list pairs) except -1
    cdef Form whole(self, int32_t number) noexcept nogil
    cdef int cluster(self, list pairs, dict scores, partition) except -1
    cdef float odds(self, int32_t one, int32_t other, const Place* place) noexcept nogil
    cdef int32_t counterpart(self, int32_t form, int32_t other) noexcept nogil
    cdef void unite(self, int32_t one, int32_t other) noexcept nogil
