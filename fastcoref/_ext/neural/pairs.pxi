# What the linker knows about a mention, a candidate antecedent and the candidate's entity so far.
# Stored models have a weight for each value of each feature: a change here needs a new kind of model.

ctypedef struct Entity:
    int32_t size, last
    int32_t described  # its latest mention that is no pronoun, else its first
    int32_t person  # the recurring name that it holds, or -1, NO_CHARACTER or NARRATOR
    int32_t more_recent, less_recent  # neighbours among the entities of two or more mentions
    int32_t merged_into
    int32_t ranked_for, rank  # the latest mention that it agreed with as a candidate, and its place among those
    int32_t groups[10]  # how many mentions of each group; titles count as pronouns of their gender
    int titled  # the gender of its first name with a title, which none of its mentions may contradict
    int likely_gender  # counts until a pronoun or a title tells
    WordSet heads, strings, names, modifiers
    uint64_t referent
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
    ("their owners", 20),
    ("likeness to the entity's last description", 20),
    ("modifiers shared with the entity", 20),
    ("kinds of thing, and number", 72),
    ("nearest entity of that kind", 24),
)

cdef enum:
    FEATURE_COUNT = 28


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


cdef inline int grade(float likeness) noexcept nogil:
    return min(max(<int>(likeness * 10), 0), 8) + 1


cdef inline int owner_kind(const Profile* mention) noexcept nogil:
    """0 for none, 1 for a pronoun, 2 for a word."""
    return 1 + <int>(mention.owner & 1) if mention.owner else 0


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
    values[6] = 0 if pronoun else overlap(k.stems, j.stems)
    values[7] = 0 if pronoun else overlap(k.core, j.core)
    values[8] = 0 if pronoun else (
        4 * (k.acronym == j.head or j.acronym == k.head)
        + 2 * holds(j.core, k.head) + holds(k.core, j.head)
    )
    values[9] = 5 * compare_sets(k.numbers, j.numbers) + compare_sets(k.names, j.names)
    values[10] = 0 if pronoun else grade(likeness)
    values[11] = (
        12 * role(k) + 3 * (3 if k.speaker and k.speaker == j.addressee else compare_hashes(k.speaker, j.speaker))
        + (compare_hashes(k.referent, j.referent) if k.speaker else 0)
    )
    values[12] = 24 * (k.turn & 1) + 4 * turns + 2 * j.speaks + k.speaks
    values[13] = 8 * parsed + syntactic_relation(k, j)
    values[14] = 10 * k.group + j.group
    values[23] = 0 if pronoun else 2 + 6 * owner_kind(k) + 2 * owner_kind(j) + (k.owner == j.owner)


cdef inline void describe_entity(const Profile* k, const Profile* j, const Profile* last, const Entity* entity,
                                 float likeness, int* values) noexcept nogil:
    cdef int pronoun = is_pronoun(k), usual = 0, most = 0, group, gender = 0
    for group in range(MASCULINE, PLURAL + 1):
        if entity.groups[group] > most:
            usual, most = group - MASCULINE + 1, entity.groups[group]
    if not usual and entity.likely_gender:
        usual = 1 + (entity.likely_gender == FEMININE)
    if (k.gender or k.likely_gender) and 0 < usual <= 2:
        gender = 1 if (k.gender or k.likely_gender) == usual + MASCULINE - 1 else 2
    values[15] = 10 * pronoun + min(coarse(entity.size), 7)
    values[16] = 10 * (j == last) + coarse(k.sentence - last.sentence)
    values[17] = 10 * pronoun + coarse(k - last - 1)
    values[18] = 5 * k.group + usual
    values[19] = (
        8 * role(k) + 4 * (entity.groups[SPEAKER] > 0) + 2 * (entity.groups[SPEAKERS] > 0)
        + (entity.groups[ADDRESSEE] > 0)
    )
    if pronoun:
        values[20] = 12 + 4 * compare_hashes(k.referent, entity.referent) + 2 * (entity.names.low != 0)
        values[20] += entity.heads.low != 0
    else:
        values[20] = 4 * few(entity.heads.low) + 2 * holds(entity.heads, k.head) + holds(entity.strings, k.string)
    values[21] = 5 * gender + (compare_sets(k.names, entity.names) if k.names.low else 0)
    values[22] = 6 * (entity.reach >= k.end) + min(syntactic_relation(k, last), 5)
    values[24] = 0 if pronoun or not entity.heads.low else 10 * (k.group == NAME) + grade(likeness)
    values[25] = 0 if pronoun else 1 + 9 * (k.group == NAME) + overlap(k.core, entity.modifiers) // 3


cdef inline int wording(const Profile* mention) noexcept nogil:
    return 0 if is_pronoun(mention) else 1 if mention.group == COMMON else 2


cdef inline bint same_type(const Profile* k, const Profile* j) noexcept nogil:
    return k.entity_type and k.entity_type == j.entity_type


cdef inline void describe_types(const Profile* k, const Profile* j, const Profile* described, int nearer,
                                int* values) noexcept nogil:
    """``nearer`` counts the entities before this one among the candidates that agree with k in type and number."""
    values[26] = (
        24 * wording(k) + 8 * wording(described)
        + 4 * same_type(k, described) + 2 * same_type(k, j) + (k.is_plural == j.is_plural)
    )
    values[27] = 8 * wording(k) + 4 * (k.end - k.start <= 2) + (1 + min(nearer, 2) if nearer >= 0 else 0)


cdef inline int titled_gender(const Profile* mention) noexcept nogil:
    """A lone "King" may be a surname."""
    return mention.gender if mention.name_end - mention.name_start > 1 else 0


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


cdef void add_mention(Entity* entity, const Profile* mention, int32_t index) noexcept nogil:
    entity.size += 1
    entity.last = index
    entity.reach = max(entity.reach, mention.end)
    entity.groups[mention.group] += 1
    if mention.gender == MASCULINE or mention.gender == FEMININE:
        entity.groups[mention.gender] += 1
        entity.titled = entity.titled or titled_gender(mention)
    if not is_pronoun(mention):
        entity.likely_gender = entity.likely_gender or mention.likely_gender
        entity.described = index
        insert(&entity.heads, mention.head)
        insert(&entity.strings, mention.string)
        absorb(&entity.names, mention.names)
        absorb(&entity.modifiers, mention.core)
    elif mention.referent:
        entity.referent = mention.referent
