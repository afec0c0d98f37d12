# What the linker knows about a mention, a candidate antecedent and the candidate's entity so far.
# Stored models have a weight for each value of each feature: a change here needs a new kind of model.

ctypedef struct Entity:
    int32_t size, last
    int32_t described  # its latest mention that is no pronoun, else its first
    int32_t person  # the recurring name that it holds, or -1
    int32_t more_recent, less_recent  # neighbours among the entities of two or more mentions
    int32_t merged_into
    int32_t groups[10]  # how many mentions of each group; titles count as pronouns of their gender
    uint64_t heads, strings, names, referent
    int32_t reach  # the end of its furthest-reaching mention

# Each feature's meaning and its number of values, in the order in which describe_pair gives them.
FEATURES = (
    ("distance in sentences", 20),
    ("distance in mentions", 20),
    ("words between them, or nesting", 14),
    ("the word after the antecedent", 48),
    ("the word before the mention", 48),
    ("match of strings and heads", 24),
    ("shared words", 27),
    ("shared modifiers", 27),
    ("abbreviation, or one's head in the other", 8),
    ("numbers and names in both", 25),
    ("likeness of the heads' meanings", 10),
    ("speakers", 48),
    ("quotations", 48),
    ("syntactic relation", 16),
    ("kinds of pronoun or phrase", 100),
    ("size of the entity", 20),
    ("sentences since the entity was last named", 20),
    ("mentions since the entity was last named", 20),
    ("the entity's gender and number", 50),
    ("the entity's grammatical person", 32),
    ("the entity's words", 24),
    ("the entity's names", 15),
    ("the entity's place in this sentence", 12),
)

cdef enum:
    FEATURE_COUNT = 23


cdef inline int few(uint64_t words) noexcept nogil:
    """0, 1, or 2 for more."""
    return (words != 0) + (words & (words - 1) != 0)


cdef inline int overlap(uint64_t a, uint64_t b) noexcept nogil:
    return 9 * few(a & b) + 3 * few(a & ~b) + few(b & ~a)


cdef inline int compare_sets(uint64_t a, uint64_t b) noexcept nogil:
    """0 if both are empty, 1 if one is, 2 if one holds the other, 3 if they overlap, 4 if they do not."""
    if not a or not b:
        return a != b
    return 2 if a & b == a or a & b == b else 3 if a & b else 4


cdef inline int compare_hashes(uint64_t a, uint64_t b) noexcept nogil:
    return 0 if not a or not b else 1 if a == b else 2


cdef inline bint is_pronoun(const Profile* mention) noexcept nogil:
    return COMMON < mention.group < NAME


cdef inline int role(const Profile* mention) noexcept nogil:
    """The first and second persons as 1 to 3; 0 for the third."""
    return mention.group if mention.group <= ADDRESSEE else 0


cdef inline int syntactic_relation(const Profile* k, const Profile* j) noexcept nogil:
    if k.sentence != j.sentence:
        return 0
    if k.parent == j.anchor:
        return 1
    if j.parent == k.anchor:
        return 2
    if k.parent == j.parent:
        return 3
    if j.start <= k.parent < j.end:
        return 4
    return 5 if k.start <= j.parent < k.end else 6 if j.parent < k.parent else 7


cdef inline void describe_pair(const Profile* k, const Profile* j, float likeness, bint parsed,
                               int* values) noexcept nogil:
    cdef int pronoun = is_pronoun(k), gap = k.start - j.end, turns = min(max(k.turn - j.turn, 0), 5)
    cdef int near = 0 if k.sentence != j.sentence or not 0 <= gap <= 4 else 1 if gap <= 1 else 2
    values[0] = 10 * pronoun + coarse(k.sentence - j.sentence)
    values[1] = 10 * pronoun + coarse(k - j - 1)
    values[2] = coarse(gap) if gap >= 0 else 10 + (k.start == j.start) + 2 * (k.end >= j.end)
    values[3] = CONNECTORS * near + j.follower if near else 0
    values[4] = CONNECTORS * near + k.leader if near else 0
    values[5] = (
        8 * (1 if pronoun else 2 if k.group == NAME else 0)
        + 4 * (k.string == j.string) + 2 * (k.head == j.head) + (k.beginning == j.beginning)
    )
    values[6] = 0 if pronoun else overlap(k.words, j.words)
    values[7] = 0 if pronoun else overlap(k.core, j.core)
    values[8] = 0 if pronoun else (
        4 * (k.acronym == j.head or j.acronym == k.head)
        + 2 * (bit_of(k.head) & j.core != 0) + (bit_of(j.head) & k.core != 0)
    )
    values[9] = 5 * compare_sets(k.numbers, j.numbers) + compare_sets(k.names, j.names)
    values[10] = 0 if pronoun else min(max(<int>(likeness * 10), 0), 8) + 1
    values[11] = (
        12 * role(k) + 3 * (3 if k.speaker and k.speaker == j.addressee else compare_hashes(k.speaker, j.speaker))
        + (compare_hashes(k.referent, j.referent) if k.speaker else 0)
    )
    values[12] = 24 * (k.turn & 1) + 4 * turns + 2 * j.speaks + k.speaks
    values[13] = 8 * parsed + syntactic_relation(k, j)
    values[14] = 10 * k.group + j.group


cdef inline void describe_entity(const Profile* k, const Profile* j, const Profile* last, const Entity* entity,
                                 int* values) noexcept nogil:
    cdef int pronoun = is_pronoun(k), usual = 0, most = 0, group, gender = 0
    for group in range(MASCULINE, PLURAL + 1):
        if entity.groups[group] > most:
            usual, most = group - MASCULINE + 1, entity.groups[group]
    if k.gender and 0 < usual <= 2:
        gender = 1 if k.gender == usual + MASCULINE - 1 else 2
    values[15] = 10 * pronoun + min(coarse(entity.size), 7)
    values[16] = 10 * (j == last) + coarse(k.sentence - last.sentence)
    values[17] = 10 * pronoun + coarse(k - last - 1)
    values[18] = 5 * k.group + usual
    values[19] = (
        8 * role(k) + 4 * (entity.groups[SPEAKER] > 0) + 2 * (entity.groups[SPEAKERS] > 0)
        + (entity.groups[ADDRESSEE] > 0)
    )
    if pronoun:
        values[20] = 12 + 4 * compare_hashes(k.referent, entity.referent) + 2 * (entity.names != 0) + (entity.heads != 0)
    else:
        values[20] = 4 * few(entity.heads) + 2 * (bit_of(k.head) & entity.heads != 0)
        values[20] += bit_of(k.string) & entity.strings != 0
    values[21] = 5 * gender + (compare_sets(k.names, entity.names) if k.names else 0)
    values[22] = 6 * (entity.reach >= k.end) + min(syntactic_relation(k, last), 5)


cdef void add_mention(Entity* entity, const Profile* mention, int32_t index) noexcept nogil:
    entity.size += 1
    entity.last = index
    entity.reach = max(entity.reach, mention.end)
    entity.groups[mention.group] += 1
    if mention.gender == MASCULINE or mention.gender == FEMININE:
        entity.groups[mention.gender] += 1
    if not is_pronoun(mention):
        entity.described = index
        entity.heads |= bit_of(mention.head)
        entity.strings |= bit_of(mention.string)
        entity.names |= mention.names
    elif mention.referent:
        entity.referent = mention.referent
