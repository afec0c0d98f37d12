# Hard constraints, which no score overrides. A stored model lists its rules by name.
# models/neural/rules.py marks the mentions that RECURRING_NAMES and NARRATOR_APART act on.

cpdef enum:  # in ``persons``, beside the numbers of recurring names
    NO_CHARACTER = -2
    NARRATOR = -3

cpdef enum:
    RECURRING_NAMES, NARRATOR_APART, TITLE_GENDER, ONE_NOUN_TWO_NAMES, PIECE_OF_PHRASE, QUOTED_SPEAKER, ONE_GENDER,
    OBJECT_IS_NOT_SUBJECT

RULES = {
    RECURRING_NAMES: "a recurring name is one person",
    NARRATOR_APART: "a book's narrator is no other character",
    TITLE_GENDER: "a title fixes gender",
    ONE_NOUN_TWO_NAMES: "one noun with two names is two things",
    PIECE_OF_PHRASE: "a piece of a phrase is not the phrase",
    QUOTED_SPEAKER: "a quotation's I is its speaker",
    ONE_GENDER: "he is not she",
    OBJECT_IS_NOT_SUBJECT: "an object pronoun is not its own subject",
}


cdef inline bint keeps(int rules, int rule) noexcept nogil:
    return rules >> rule & 1


cdef inline bint may_join(int rules, const Profile* mention, int32_t person, const Entity* entity,
                          const Profile* last) noexcept nogil:
    if entity.person == NARRATOR:
        return mention.group == SPEAKER or mention.group == ADDRESSEE
    if person == NARRATOR:
        return entity.size == entity.groups[SPEAKER] + entity.groups[ADDRESSEE]
    return not (
        (person != -1 and entity.person != -1 and max(person, entity.person) >= 0)
        or (keeps(rules, TITLE_GENDER) and contradicts_title(mention, entity))
        or (keeps(rules, ONE_NOUN_TWO_NAMES) and names_another(mention, entity))
        or (keeps(rules, PIECE_OF_PHRASE) and is_piece_of(mention, last))
        or (keeps(rules, ONE_GENDER) and contradicts_pronouns(mention, entity))
        or (keeps(rules, OBJECT_IS_NOT_SUBJECT) and is_own_subject(mention, entity))
    )


cdef inline int32_t speaker_of(int rules, const Profile* mention) noexcept nogil:
    """The mention whose entity this one must take, or -1."""
    return mention.quoted_from if keeps(rules, QUOTED_SPEAKER) and mention.group == SPEAKER else -1


cdef inline bint contradicts_title(const Profile* mention, const Entity* entity) noexcept nogil:
    """Neither "Mr. Ashby" nor "he" is "Mrs. Ashby". The corpora have too few such couples to teach it firmly."""
    cdef int gender = titled_gender(mention) or mention.group
    return entity.titled and (gender == MASCULINE or gender == FEMININE) and gender != entity.titled


cdef inline bint is_piece_of(const Profile* mention, const Profile* last) noexcept nogil:
    """As "coach" of "coach Imre". In GUM, one such pair in 200 corefers."""
    return (
        not is_pronoun(mention) and mention.end <= last.end and (mention.start == last.start or mention.end == last.end)
    )


cdef inline bint names_another(const Profile* mention, const Entity* entity) noexcept nogil:
    """The same noun with another name: "the Leeds office" and "the York office"; "the poet Keats" and "the poet
    Byron", whichever word of the first was taken for its head."""
    return (
        mention.group == COMMON and compare_sets(mention.names, entity.names) == 4
        and holds(entity.modifiers if mention.name_follows else entity.heads, mention.head)
    )


cdef inline bint contradicts_pronouns(const Profile* mention, const Entity* entity) noexcept nogil:
    """A recurring name stays in its entity for good, so there one or two slips must not bar the right pronoun."""
    if mention.group != MASCULINE and mention.group != FEMININE:
        return False
    cdef int lead = entity.groups[MASCULINE + FEMININE - mention.group] - entity.groups[mention.group]
    return lead > (2 if entity.person >= 0 else 0)


cdef inline bint is_own_subject(const Profile* mention, const Entity* entity) noexcept nogil:
    """In "Ida thanked her", "her" is someone else. After a preposition it need not be: "Ida took it with her"."""
    return (
        mention.role == OBJECT and MASCULINE <= mention.group <= PLURAL and not mention.is_reflexive
        and entity.subject_of == mention.parent
    )
