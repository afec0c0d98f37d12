# What the scorer sees of two forms of names. A stored model has a row of weights for each name here, so one may be
# added at the end, but none may change its meaning.

OF_PAIR = (
    "constant", "same form", "same words", "prefix", "suffix", "subsequence", "shared words", "extra words in short",
    "extra words in full", "same first word", "same last word", "nickname", "initial", "like spelling", "same stem",
    "acronym", "no relation", "given names differ", "surnames differ", "middle names differ", "numbers differ",
    "generations differ", "one has a generation", "same title", "titles differ", "ranks differ", "genders differ",
    "titles' genders differ", "same gender", "wife's name", "same type", "likeness of meaning", "rarest extra word",
    "short comes first", "distance of first uses", "stand near", "share of the fuller forms", "first fuller form",
    "coordinated", "apposed", "glossed", "in one clause", "nested", "speaks of", "converse", "answers",
    "share of calls answered", "share of uses apart", "uses of the rarer identity", "both habitual, with no relation",
    "both habitual, with two titles", "both habitual, with one title", "only classifiers added", "only bearer",
    "pet name", "after a link", "only an ending added", "both have tags",
)
OF_FORM = (
    "uses", "one word", "three words", "title", "Mr", "Mrs", "Miss", "Master", "rank", "kin", "Sir", "ending", "link",
    "number", "office", "person", "organisation", "place", "article", "plural", "compound", "quoted", "tags", "calls",
    "feminine", "masculine", "given name", "rarity", "fuller forms", "shorter uses", "opens the text", "narrator",
)
OF_PLACE = ("at a place", "ranker's log-odds", "mentions since", "first use", "apposition", "one identity", "shared")
FEATURES = (*OF_PAIR, *[f"{side}: {name}" for side in ("short", "full") for name in OF_FORM], *OF_PLACE)

cdef enum:
    SAME_WORDS = 2
    SUBSEQUENCE = 5
    HAS_NICKNAME = 11
    HAS_SAME_STEM = 14
    NO_RELATION = 16
    PAIR_FEATURES = 58
    FORM_FEATURES = 32
    FEATURE_COUNT = PAIR_FEATURES + 2 * FORM_FEATURES + 7

cdef enum:  # how two words compare
    UNLIKE, SAME_STEM, LIKE_SPELLING, BY_INITIAL, NICKNAME, SAME_WORD


cdef inline float* put(float* features, float value) noexcept nogil:
    features[0] = value
    return features + 1


cdef inline float scaled(float count) noexcept nogil:
    return logf(1 + count) / 3 if count > 0 else 0


cdef inline float rarity(const Tokens* tokens, Py_ssize_t token) noexcept nogil:
    """From 0 for the commonest words to 1 for an unknown one."""
    cdef uint64_t row = word(tokens, token, VECTOR_ROW)
    return max(logf(row) - 6, 0) / 6.5 if row else 1


cdef inline bint is_clipped(const Tokens* tokens, Py_ssize_t short, Py_ssize_t full) noexcept nogil:
    """As "Kit" is from "Kitty". The hash of a beginning takes in one letter after another, four at most."""
    cdef int letter
    for letter in range(ord("a"), ord("z") + 1 if word(tokens, short, SHAPE) >> 5 == 3 else 0):
        if mix(word(tokens, short, BEGINNING), letter) == word(tokens, full, BEGINNING):
            return True
    return False


cdef int compare_words(const Tokens* tokens, const Name* a, int i, const Name* b, int j,
                       WordTable nicknames) noexcept nogil:
    cdef Py_ssize_t one = a.tokens[i], other = b.tokens[j]
    if a.words[i] == b.words[j]:
        return SAME_WORD
    if nicknames.find(word(tokens, one, HASH) ^ word(tokens, other, HASH)):
        return NICKNAME
    if word(tokens, one, INITIAL) != word(tokens, other, INITIAL):
        return UNLIKE
    if is_initial(tokens, one) or is_initial(tokens, other):
        return BY_INITIAL
    if word(tokens, one, BEGINNING) != word(tokens, other, BEGINNING):
        return SAME_STEM if is_clipped(tokens, one, other) or is_clipped(tokens, other, one) else UNLIKE
    return LIKE_SPELLING if word(tokens, one, LAST_TWO) == word(tokens, other, LAST_TWO) else SAME_STEM


cdef int words_within(const Name* a, const Name* b, bint in_order) noexcept nogil:
    """How many of a's words b has."""
    cdef int found = 0, start = 0, i, j
    for i in range(a.count):
        for j in range(start, b.count):
            if a.words[i] == b.words[j]:
                found, start = found + 1, (j + 1) * in_order
                break
    return found


cdef inline bint is_personal(const Form* form) noexcept nogil:
    return 2 * form.types[<int>PERSON] > form.count or MAN <= form.name.title_kind <= WOMAN


cdef inline bint differ(uint64_t a, uint64_t b) noexcept nogil:
    return a and b and a != b


cdef inline bint is_shorter(const Form* a, const Form* b) noexcept nogil:
    cdef int gap = 4 * (b.name.count - a.name.count) + (b.name.title != 0) - (a.name.title != 0)
    gap += (b.name.generation != 0) - (a.name.generation != 0) + b.name.has_ending - a.name.has_ending
    return gap > 0 if gap else a.first >= b.first


cdef bint middles_differ(const Tokens* tokens, const Name* a, const Name* b) noexcept nogil:
    return a.count > 2 and b.count > 2 and word(tokens, a.tokens[1], INITIAL) != word(tokens, b.tokens[1], INITIAL)


cdef bint clash(const Tokens* tokens, const Form* a, const Form* b, WordTable nicknames) noexcept nogil:
    """Whether the parts of two names keep them apart, whatever short form may seem to join them."""
    if differ(a.name.generation, b.name.generation) or differ(a.name.title_gender, b.name.title_gender):
        return True
    if differ(a.name.title, b.name.title) and a.name.words[a.name.count - 1] == b.name.words[b.name.count - 1]:
        if a.name.title_kind == b.name.title_kind == RANK:
            return True
        if min(a.name.title_kind, b.name.title_kind) == WIFE and max(a.name.title_kind, b.name.title_kind) == WOMAN:
            return True
        if min(a.name.title_kind, b.name.title_kind) == MAN and max(a.name.title_kind, b.name.title_kind) == BOY:
            return a.name.count == b.name.count == 1 and not listed(tokens, a.name.tokens[0], LIKELY_GENDER)
    if min(a.name.count, b.name.count) == 1 < max(a.name.count, b.name.count) and differ(a.gender, b.gender):
        if (a if a.name.count == 1 else b).name.title_gender:  # "Mr. Lund", "Ida Lund"
            return a.name.words[0] != b.name.words[0]
    if not (is_personal(a) and is_personal(b) and a.name.count > 1 and b.name.count > 1):
        return differ(a.name.number, b.name.number)
    if words_within(&a.name, &b.name, False) == min(a.name.count, b.name.count):  # "Jason Beck", "Charles Jason Beck"
        return middles_differ(tokens, &a.name, &b.name)
    cdef bint one_given = compare_words(tokens, &a.name, 0, &b.name, 0, nicknames) != UNLIKE
    if compare_words(tokens, &a.name, a.name.count - 1, &b.name, b.name.count - 1, nicknames):
        return not one_given or middles_differ(tokens, &a.name, &b.name)
    return one_given and FEMININE != a.gender != 0  # she may have married; and a pen name shares nothing


cdef float likeness(Profiles profiles, const Form* a, const Form* b) noexcept nogil:
    cdef const Profile* one = profiles.rows + a.first
    cdef const Profile* other = profiles.rows + b.first
    return active().dot_bytes(one.vector, other.vector, profiles.vector_width) * one.inverse_norm * other.inverse_norm


cdef float nearness(const Form* a, const Form* b) noexcept nogil:
    """The share of a's stretches of text in which, or next to which, b stands."""
    cdef int near = 0, total = 0, i
    cdef uint64_t bits, around
    for i in range(STRETCHES):
        bits, around = a.stretches[i], b.stretches[i] | b.stretches[i] << 1 | b.stretches[i] >> 1
        while bits:
            near, total, bits = near + (bits & ~(bits - 1) & around != 0), total + 1, bits & (bits - 1)
    return near / <float>total


cdef float* describe_words(const Tokens* tokens, const Form* a, const Form* b, WordTable nicknames,
                           float* out) noexcept nogil:
    cdef const Name* short = &a.name
    cdef const Name* full = &b.name
    cdef int shared = words_within(short, full, False), first = UNLIKE, last = UNLIKE
    cdef bint is_within = short.count and words_within(short, full, True) == short.count
    cdef bint is_acronym = short.count == 1 and short.words[0] == full.acronym and not shared
    cdef bint are_full = short.count > 1 and is_personal(a) and is_personal(b)
    if short.count:
        first = compare_words(tokens, short, 0, full, 0, nicknames)
        last = compare_words(tokens, short, short.count - 1, full, full.count - 1, nicknames)
    out = put(put(put(out, 1), a.key == b.key), is_within and short.count == full.count and a.key != b.key)
    is_within &= short.count < full.count
    out = put(put(put(out, is_within and first == SAME_WORD), is_within and last == SAME_WORD), is_within)
    out = put(put(put(out, min(shared, 3) / 2.0), min(short.count - shared, 2)), min(full.count - shared, 3) / 2.0)
    out = put(put(put(put(out, first == SAME_WORD), last == SAME_WORD), first == NICKNAME), first == BY_INITIAL)
    out = put(put(out, first == LIKE_SPELLING or last == LIKE_SPELLING), first == SAME_STEM or last == SAME_STEM)
    out = put(put(out, is_acronym), not (shared or first or last or is_acronym))
    out = put(put(out, are_full and first == UNLIKE and not is_within), are_full and last == UNLIKE and not is_within)
    out = put(put(out, are_full and middles_differ(tokens, short, full)), differ(short.number, full.number))
    return put(put(out, differ(short.generation, full.generation)), (short.generation == 0) != (full.generation == 0))


cdef float* describe_persons(const Tokens* tokens, const Form* a, const Form* b, float* out) noexcept nogil:
    cdef bint titles_differ = differ(a.name.title, b.name.title)
    out = put(put(out, a.name.title and a.name.title == b.name.title), titles_differ)
    out = put(out, titles_differ and a.name.title_kind == b.name.title_kind == RANK)
    out = put(put(out, differ(a.gender, b.gender)), differ(a.name.title_gender, b.name.title_gender))
    out = put(out, a.gender and a.gender == b.gender)
    return put(out, b.name.title_kind == WIFE and b.name.count > 1
               and listed(tokens, b.name.tokens[0], LIKELY_GENDER) == MASCULINE)


cdef float rarest_extra(const Tokens* tokens, const Name* short, const Name* full) noexcept nogil:
    cdef float rarest = 0
    cdef int i, j
    for j in range(full.count):
        i = 0
        while i < short.count and short.words[i] != full.words[j]:
            i += 1
        rarest = max(rarest, rarity(tokens, full.tokens[j]) * (i == short.count))
    return rarest


cdef float* describe_usage(Profiles profiles, const Form* a, const Form* b, int32_t full, const uint16_t* encounters,
                           float* out) noexcept nogil:
    cdef float types = 0
    cdef int i
    for i in range(TYPE_CLASSES):
        types += min(a.types[i] / <float>a.count, b.types[i] / <float>b.count)
    out = put(put(put(out, types), likeness(profiles, a, b)), rarest_extra(&profiles.tokens, &a.name, &b.name))
    out = put(put(put(out, a.first < b.first), scaled(abs(a.first - b.first)) / 2), nearness(a, b))
    out = put(put(out, min(b.count / <float>a.fuller_uses, 1) if a.fuller else 0), a.fuller and a.first_fuller == full)
    for i in range(ENCOUNTERS):
        out = put(out, 2 * scaled(encounters[i]))
    i = a.calls if a.calls * b.tags > b.calls * a.tags else b.calls
    return put(out, min(encounters[<int>ANSWERS] / (3.0 + i), 1))


cdef inline int apart(const uint16_t* encounters) noexcept nogil:
    """How strongly the text says that two names are two entities."""
    return (3 * encounters[<int>COORDINATED] + 2 * encounters[<int>SPEAKS_OF] + 2 * encounters[<int>CONVERSES]
            + encounters[<int>IN_ONE_CLAUSE])


cdef float* describe_habits(const Tokens* tokens, const Form* a, const Form* b, int uses, const float* so_far,
                            float* out) noexcept nogil:
    """A text that keeps to "Mr. Vane" and "Mr. John Vane" all along means two men. ``uses`` are the rarer form's."""
    cdef float habit = scaled(uses - 3)
    cdef int classifiers = 0, j
    for j in range(b.name.count):
        classifiers += part_at(tokens, b.name.tokens[j]) == CLASSIFIER
    for j in range(a.name.count):
        classifiers -= part_at(tokens, a.name.tokens[j]) == CLASSIFIER
    uses = min(a.count, b.count)
    out = put(put(out, scaled(uses - 1)), so_far[NO_RELATION] * scaled(uses - 2) * (a.name.count > 0))
    out = put(out, habit * differ(a.name.title, b.name.title))
    out = put(out, habit if a.name.title == b.name.title != 0 and a.name.count < b.name.count else 0)
    out = put(out, so_far[SUBSEQUENCE] and classifiers == b.name.count - a.name.count and not b.name.has_link)
    out = put(out, so_far[SUBSEQUENCE] and a.fuller == 1 and is_personal(b) and not differ(a.gender, b.gender))
    out = put(out, (so_far[HAS_NICKNAME] or so_far[HAS_SAME_STEM]) and a.name.count == 1 and is_personal(a)
              and is_personal(b) and 2 * (a.plurals + b.plurals) < min(a.count, b.count)
              and max(nearness(a, b), nearness(b, a)) > 0.4)
    out = put(out, so_far[SUBSEQUENCE] and b.name.has_link and a.name.words[0] != b.name.words[0])
    return put(out, so_far[SAME_WORDS] and b.name.has_ending and a.types[<int>PERSON] < a.count)


cdef float* describe_form(const Tokens* tokens, const Form* form, float* out) noexcept nogil:
    cdef const Name* name = &form.name
    cdef float uses = form.count
    cdef int kind
    out = put(put(put(put(out, scaled(uses - 1)), name.count == 1), name.count > 2), name.title != 0)
    for kind in range(MAN, OF_GIVEN_NAME + 1):
        out = put(out, name.title_kind == kind)
    out = put(put(put(out, name.has_ending), name.has_link), name.number != 0)
    out = put(out, name.count and is_office(tokens, name.tokens[0]))
    for kind in range(PERSON, TYPE_CLASSES):
        out = put(out, form.types[kind] / uses)
    out = put(put(put(put(out, form.articles / uses), form.plurals / uses), form.compounds / uses), form.quoted / uses)
    out = put(put(out, form.tags / uses), form.calls / uses)
    out = put(put(out, form.gender == FEMININE), form.gender == MASCULINE)
    out = put(out, name.count and listed(tokens, name.tokens[0], LIKELY_GENDER))
    out = put(out, rarity(tokens, name.tokens[name.count - 1]) if name.count else 0)
    return put(put(put(put(out, 2 * scaled(form.fuller)), scaled(form.shorter_uses)), form.first < 3), not name.count)
