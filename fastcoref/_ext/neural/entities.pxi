# What the linker keeps of each entity so far, and the comparisons that features and rules share.

ctypedef struct Rank:  # an entity's place among those of a mention's candidates that agree with it in some way
    int32_t mention, place

ctypedef struct Entity:
    int32_t size, first, last
    int32_t described  # its latest mention that is no pronoun, else its first
    int32_t form  # the commonest name that it holds, or -1
    bint is_narrator
    int32_t more_recent, less_recent  # neighbours among the entities of two or more mentions
    int32_t merged_into
    int32_t subjects, subject_of  # how many of its mentions are subjects, and the latest one's verb, or -1
    Rank by_type, by_gender, by_noun
    int32_t groups[10]  # how many mentions of each group; titles count as pronouns of their gender
    int titled  # the gender of its first name with a title, which none of its mentions may contradict
    int likely_gender  # counts until a pronoun or a title tells
    int32_t persons  # how many of its mentions are taken for one
    int32_t plurals  # how many more of its nouns and names are plural than singular
    int usual_type, type_lead  # Boyer and Moore's majority vote
    WordSet heads, strings, names, modifiers
    uint64_t referent
    int32_t reach  # the end of its furthest-reaching mention


cdef inline int32_t root(Entity* entities, int32_t number) noexcept nogil:
    """The entity that this one has become part of, or itself. Halves the path on the way."""
    while entities[number].merged_into != number:
        entities[number].merged_into = entities[entities[number].merged_into].merged_into
        number = entities[number].merged_into
    return number


cdef inline int few(uint64_t words) noexcept nogil:
    """0, 1, or 2 for more."""
    return (words != 0) + (words & (words - 1) != 0)


cdef inline int shared(WordSet a, WordSet b) noexcept nogil:
    return min(few(a.low & b.low), few(a.high & b.high))


cdef inline int only_in(WordSet a, WordSet b) noexcept nogil:
    return max(few(a.low & ~b.low), few(a.high & ~b.high))


cdef inline int overlap(WordSet a, WordSet b) noexcept nogil:
    return 9 * shared(a, b) + 3 * only_in(a, b) + only_in(b, a)


cdef inline int compare_sets(WordSet a, WordSet b) noexcept nogil:
    """0 if both are empty, 1 if one is, 2 if one holds the other, 3 if they overlap, 4 if they do not."""
    if not a.low or not b.low:
        return a.low != b.low
    return 4 if not shared(a, b) else 3 if only_in(a, b) and only_in(b, a) else 2


cdef inline void absorb(WordSet* words, WordSet more) noexcept nogil:
    words.low |= more.low
    words.high |= more.high


cdef inline int titled_gender(const Profile* mention) noexcept nogil:
    """A lone "King" may be a surname."""
    return mention.gender if mention.name_end - mention.name_start > 1 else 0


cdef void add_mention(Entity* entity, const Profile* mention, int32_t index) noexcept nogil:
    entity.size += 1
    entity.last = index
    entity.reach = max(entity.reach, mention.end)
    entity.groups[mention.group] += 1
    entity.persons += mention.is_person
    if not entity.type_lead:
        entity.usual_type = mention.entity_type
    entity.type_lead += 1 if mention.entity_type == entity.usual_type else -1
    if mention.role == SUBJECT:
        entity.subjects += 1
        entity.subject_of = mention.parent
    if mention.gender == MASCULINE or mention.gender == FEMININE:
        entity.groups[mention.gender] += 1
        entity.titled = entity.titled or titled_gender(mention)
    if not is_pronoun(mention):
        entity.likely_gender = entity.likely_gender or mention.likely_gender
        entity.described = index
        entity.plurals += 1 if mention.is_plural else -1
        insert(&entity.heads, mention.head)
        insert(&entity.strings, mention.string)
        absorb(&entity.names, mention.names)
        absorb(&entity.modifiers, mention.core)
    elif mention.referent:
        entity.referent = mention.referent


cdef void take_over(Entity* target, const Entity* source) noexcept nogil:
    """What features and rules know of one entity, for another that it becomes part of."""
    cdef int group
    for group in range(GROUPS):
        target.groups[group] += source.groups[group]
    target.titled = target.titled or source.titled
    target.likely_gender = target.likely_gender or source.likely_gender
    target.is_narrator |= source.is_narrator
    absorb(&target.heads, source.heads)
    absorb(&target.strings, source.strings)
    absorb(&target.names, source.names)
    absorb(&target.modifiers, source.modifiers)
