# The features of a mention, a candidate antecedent and the candidate's entity so far. Each takes one of a few values.
# A stored model lists its features by name and has weights for each value, so a name never changes its meaning.

cdef enum:
    SENTENCE_DISTANCE, MENTION_DISTANCE, WORD_DISTANCE, WORD_AFTER, WORD_BEFORE, STRING_MATCH, SHARED_WORDS,
    SHARED_MODIFIERS, ABBREVIATION, NUMBERS_AND_NAMES, HEAD_LIKENESS, SAME_SPEAKER, QUOTATIONS, SYNTAX, GROUP_PAIR,
    ENTITY_SIZE, ENTITY_SENTENCE_DISTANCE, ENTITY_MENTION_DISTANCE, ENTITY_GENDER, ENTITY_PERSON, ENTITY_WORDS,
    ENTITY_NAMES, ENTITY_SYNTAX, OWNERS, ENTITY_LIKENESS, ENTITY_MODIFIERS, TYPE_MATCH, RANK_BY_TYPE, BINDING,
    NICKNAME, PROMINENCE, RANK_BY_GENDER, RANK_BY_NOUN, TOPIC, DETERMINERS, TERM, ENTITY_KIND, FEATURE_COUNT

# Each feature's name and its number of values.
FEATURES = {
    SENTENCE_DISTANCE: ("distance in sentences", 20),
    MENTION_DISTANCE: ("distance in mentions", 20),
    WORD_DISTANCE: ("words between them, or nesting", 14),
    WORD_AFTER: ("the word after the antecedent", 48),
    WORD_BEFORE: ("the word before the mention", 48),
    STRING_MATCH: ("match of strings and heads", 24),
    SHARED_WORDS: ("shared words", 27),
    SHARED_MODIFIERS: ("shared modifiers", 27),
    ABBREVIATION: ("abbreviation, or one's head in the other", 8),
    NUMBERS_AND_NAMES: ("numbers and names in both", 25),
    HEAD_LIKENESS: ("likeness of the heads' meanings", 10),
    SAME_SPEAKER: ("speakers", 48),
    QUOTATIONS: ("quotations", 48),
    SYNTAX: ("syntactic relation", 16),
    GROUP_PAIR: ("kinds of pronoun or phrase", 100),
    ENTITY_SIZE: ("size of the entity", 20),
    ENTITY_SENTENCE_DISTANCE: ("sentences since the entity was last named", 20),
    ENTITY_MENTION_DISTANCE: ("mentions since the entity was last named", 20),
    ENTITY_GENDER: ("the entity's gender and number", 50),
    ENTITY_PERSON: ("the entity's grammatical person", 32),
    ENTITY_WORDS: ("the entity's words", 24),
    ENTITY_NAMES: ("the entity's names", 15),
    ENTITY_SYNTAX: ("the entity's place in this sentence", 12),
    OWNERS: ("their owners", 20),
    ENTITY_LIKENESS: ("likeness to the entity's last description", 20),
    ENTITY_MODIFIERS: ("modifiers shared with the entity", 20),
    TYPE_MATCH: ("kinds of thing, and number", 72),
    RANK_BY_TYPE: ("nearest entity of that kind", 24),
    BINDING: ("the subject of its clause", 72),
    NICKNAME: ("given names and nicknames", 4),
    PROMINENCE: ("how often the entity is a subject", 20),
    RANK_BY_GENDER: ("nearest entity of that gender", 9),
    RANK_BY_NOUN: ("nearest entity with that noun", 16),
    TOPIC: ("the entity's standing in the whole text", 48),
    DETERMINERS: ("their determiners", 75),
    TERM: ("how rare and how distant a repeated word is", 128),
    ENTITY_KIND: ("the entity's type and number", 96),
}


cdef inline int grade(float likeness) noexcept nogil:
    return min(max(<int>(likeness * 10), 0), 8) + 1


cdef inline int owner_kind(const Profile* mention) noexcept nogil:
    """0 for none, 1 for a pronoun, 2 for a word."""
    return 1 + <int>(mention.owner & 1) if mention.owner else 0


cdef inline int compare_hashes(uint64_t a, uint64_t b) noexcept nogil:
    return 0 if not a or not b else 1 if a == b else 2


cdef inline int grammatical_person(const Profile* mention) noexcept nogil:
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
    values[SENTENCE_DISTANCE] = 10 * pronoun + coarse(k.sentence - j.sentence)
    values[MENTION_DISTANCE] = 10 * pronoun + coarse(k - j - 1)
    values[WORD_DISTANCE] = coarse(gap) if gap >= 0 else 10 + (k.start == j.start) + 2 * (k.end >= j.end)
    values[WORD_AFTER] = CONNECTORS * near + j.follower if near else 0
    values[WORD_BEFORE] = CONNECTORS * near + k.leader if near else 0
    values[STRING_MATCH] = (
        8 * (1 if pronoun else 2 if k.group == NAME else 0)
        + 4 * (k.string == j.string) + 2 * (k.head == j.head) + (k.beginning == j.beginning)
    )
    values[SHARED_WORDS] = 0 if pronoun else overlap(k.stems, j.stems)
    values[SHARED_MODIFIERS] = 0 if pronoun else overlap(k.core, j.core)
    values[ABBREVIATION] = 0 if pronoun else (
        4 * (k.acronym == j.head or j.acronym == k.head)
        + 2 * holds(j.core, k.head) + holds(k.core, j.head)
    )
    values[NUMBERS_AND_NAMES] = 5 * compare_sets(k.numbers, j.numbers) + compare_sets(k.names, j.names)
    values[HEAD_LIKENESS] = 0 if pronoun else grade(likeness)
    values[SAME_SPEAKER] = (
        12 * grammatical_person(k)
        + 3 * (3 if k.speaker and k.speaker == j.addressee else compare_hashes(k.speaker, j.speaker))
        + (compare_hashes(k.referent, j.referent) if k.speaker else 0)
    )
    values[QUOTATIONS] = 24 * (k.turn & 1) + 4 * turns + 2 * j.speaks + k.speaks
    values[SYNTAX] = 8 * parsed + syntactic_relation(k, j)
    values[GROUP_PAIR] = 10 * k.group + j.group
    values[OWNERS] = 0 if pronoun else 2 + 6 * owner_kind(k) + 2 * owner_kind(j) + (k.owner == j.owner)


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
    values[ENTITY_SIZE] = 10 * pronoun + min(coarse(entity.size), 7)
    values[ENTITY_SENTENCE_DISTANCE] = 10 * (j == last) + coarse(k.sentence - last.sentence)
    values[ENTITY_MENTION_DISTANCE] = 10 * pronoun + coarse(k - last - 1)
    values[ENTITY_GENDER] = 5 * k.group + usual
    values[ENTITY_PERSON] = (
        8 * grammatical_person(k) + 4 * (entity.groups[SPEAKER] > 0) + 2 * (entity.groups[SPEAKERS] > 0)
        + (entity.groups[ADDRESSEE] > 0)
    )
    if pronoun:
        values[ENTITY_WORDS] = 12 + 4 * compare_hashes(k.referent, entity.referent) + 2 * (entity.names.low != 0)
        values[ENTITY_WORDS] += entity.heads.low != 0
    else:
        values[ENTITY_WORDS] = 4 * few(entity.heads.low) + 2 * holds(entity.heads, k.head)
        values[ENTITY_WORDS] += holds(entity.strings, k.string)
    values[ENTITY_NAMES] = 5 * gender + (compare_sets(k.names, entity.names) if k.names.low else 0)
    values[ENTITY_SYNTAX] = 6 * (entity.reach >= k.end) + min(syntactic_relation(k, last), 5)
    values[ENTITY_LIKENESS] = 0 if pronoun or not entity.heads.low else 10 * (k.group == NAME) + grade(likeness)
    values[ENTITY_MODIFIERS] = 0 if pronoun else 1 + 9 * (k.group == NAME) + overlap(k.core, entity.modifiers) // 3


cdef inline int wording(const Profile* mention) noexcept nogil:
    return 0 if is_pronoun(mention) else 1 if mention.group == COMMON else 2


cdef inline bint same_type(const Profile* k, const Profile* j) noexcept nogil:
    return k.entity_type and k.entity_type == j.entity_type


cdef inline void describe_types(const Profile* k, const Profile* j, const Profile* described, int nearer,
                                int* values) noexcept nogil:
    """``nearer`` counts the entities before this one among the candidates that agree with k in type and number."""
    values[TYPE_MATCH] = (
        24 * wording(k) + 8 * wording(described)
        + 4 * same_type(k, described) + 2 * same_type(k, j) + (k.is_plural == j.is_plural)
    )
    values[RANK_BY_TYPE] = 8 * wording(k) + 4 * (k.end - k.start <= 2) + (1 + min(nearer, 2) if nearer >= 0 else 0)


cdef inline int rank(Rank* of_entity, int32_t mention, bint agrees, int* agreeing) noexcept nogil:
    """How many entities that agree came before this one among the mention's candidates; -1 if it does not agree."""
    if of_entity.mention != mention:
        if not agrees:
            return -1
        of_entity.mention, of_entity.place = mention, agreeing[0]
        agreeing[0] += 1
    return of_entity.place


cdef inline void describe_roles(const Profile* k, const Profile* j, const Entity* entity, int32_t latest_subject_of,
                                int* values) noexcept nogil:
    cdef int pronoun = is_pronoun(k)
    cdef int subject = j.role == SUBJECT and j.sentence == k.sentence  # 1 for that of any clause here, 2 for k's own
    if entity.subject_of == k.parent:
        subject = 2
    values[BINDING] = 24 * (2 if k.is_reflexive else pronoun) + 3 * k.role + subject
    values[PROMINENCE] = 10 * pronoun + 5 * (entity.subject_of == latest_subject_of) + min(entity.subjects, 4)


cdef inline int compare_given_names(const Profile* k, const Profile* j, WordTable nicknames) noexcept nogil:
    """0 unless both are names; 1 if they begin differently, 2 if with forms of one name, 3 if alike."""
    if not k.given_name or not j.given_name:
        return 0
    return 3 if k.given_name == j.given_name else 1 + (nicknames.find(k.given_name ^ j.given_name) > 0)


cdef inline bint could_take(const Profile* k, const Profile* j, const Entity* entity) noexcept nogil:
    """Whether k is "he" or "she", and the entity a single person who is not known to be of the other gender."""
    if k.group != MASCULINE and k.group != FEMININE:
        return False
    cdef int other = MASCULINE + FEMININE - k.group
    if entity.groups[k.group] or entity.groups[other]:
        return entity.groups[k.group] > entity.groups[other]
    return same_type(k, j) and not j.is_plural and entity.likely_gender != other


cdef inline int kind_of_anaphor(const Profile* k) noexcept nogil:
    """0 for a noun or a name, 1 for "it" or "this", 2 for "they", and 3 for other pronouns."""
    return 0 if not is_pronoun(k) else 1 if k.group == NEUTER or k.group == DEMONSTRATIVE else 3 - (k.group == PLURAL)


cdef inline void describe_standing(const Profile* k, const Profile* j, const Entity* entity, int32_t before,
                                   bint leads, int* values) noexcept nogil:
    """What tells in a long text. ``before`` counts the mentions so far; ``leads``: it is the largest of its type."""
    cdef int gap = k.start - j.end, share = 100 * entity.size // (before + 20)
    cdef int match = 0 if is_pronoun(k) else (
        3 if k.string == j.string else 2 if k.head == j.head else k.beginning == j.beginning
    )
    values[TOPIC] = 16 * wording(k) + 8 * (entity.first < 3) + 4 * leads + (share > 1) + (share > 4) + (share > 11)
    values[DETERMINERS] = 15 * k.determiner + 3 * j.determiner + (match + 1) // 2
    values[TERM] = 0 if not match else (
        32 * match + 8 * k.rarity + 4 * (k.group == NAME) + (gap > 100) + (gap > 500) + (gap > 2000)
    )
    values[ENTITY_KIND] = (
        24 * kind_of_anaphor(k) + 12 * (k.entity_type == entity.usual_type) + 6 * (2 * entity.persons > entity.size)
        + 3 * (entity.groups[PLURAL] > 0) + (entity.plurals > 0) + 2 * (entity.plurals < 0)
    )
