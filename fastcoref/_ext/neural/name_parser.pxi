# The parser of names: where a mention's name stands, and its parts.

cdef enum:
    FURTHEST_WORD = 12  # tokens from the anchor
    COMMON_WORDS = 20000  # the first rows of the vectors


cdef inline int part_at(const Tokens* tokens, Py_ssize_t token) noexcept nogil:
    return listed(tokens, token, NAME_PART)


cdef inline bint has_capital(const Tokens* tokens, Py_ssize_t token) noexcept nogil:
    return word(tokens, token, SHAPE) & (CAPITAL | INNER_CAPITAL) != 0


cdef inline bint is_initial(const Tokens* tokens, Py_ssize_t token) noexcept nogil:
    return word(tokens, token, UNDOTTED) == mix(1, word(tokens, token, INITIAL)) | 1


cdef inline bint joins_words(const Tokens* tokens, Py_ssize_t token) noexcept nogil:
    return <Py_UCS4>sign_at(tokens, token) in "-&" or part_at(tokens, token) == PARTICLE


cdef inline bint is_office(const Tokens* tokens, Py_ssize_t token) noexcept nogil:
    return listed(tokens, token, TITLE) or part_at(tokens, token) == JOB


cdef inline uint64_t spelling(const Tokens* tokens, Py_ssize_t token) noexcept nogil:
    """One hash for "Dr", "Dr." and "Doctor"."""
    cdef int synonym = listed(tokens, token, SYNONYM)
    return mix(0, synonym) | 1 if synonym else word(tokens, token, UNDOTTED)


cdef bint find_name(const Tokens* tokens, const Profile* row, bint is_proper, int32_t* bounds) noexcept nogil:
    """The tokens of a mention's own name, with its titles but without article, job or what else describes it.

    ``is_proper`` says that the anchor is a word of the name. A person's may also follow it: "the poet Keats".
    """
    cdef Py_ssize_t anchor = row.anchor + (not is_proper), start = anchor, end = anchor + 1, step
    cdef Py_ssize_t low = max(row.start, anchor - FURTHEST_WORD), high = min(row.end, anchor + FURTHEST_WORD)
    if not is_proper and not (row.is_person and not row.is_plural and anchor < high and is_name_part(tokens, anchor)):
        return False
    if is_proper and listed(tokens, row.start, ARTICLE) == INDEFINITE and (row.is_person or start == row.start + 1):
        return False  # "a Darcy" is any of them
    cdef bint takes_link = not row.is_person or is_office(tokens, anchor), is_linked = False
    while end < high:
        step = end + 1 + (listed(tokens, end + 1, ARTICLE) == DEFINITE)
        if has_capital(tokens, end) or (not row.is_person and word(tokens, end, SHAPE) & HAS_DIGIT):
            takes_link &= not row.is_person or is_linked or is_office(tokens, end)
            end += 1
        elif step >= high or not has_capital(tokens, step):
            break
        elif joins_words(tokens, end) or (is_linked and listed(tokens, end, COORDINATOR)):
            end = step + 1
        elif part_at(tokens, end) == LINK and takes_link:
            end, is_linked = step + 1, True
        elif <Py_UCS4>sign_at(tokens, end) == "," and GENERATION <= part_at(tokens, step) <= FIRM_ENDING:
            end = step + 1
        else:
            break
    if end < high and listed(tokens, end, COORDINATOR):
        return False  # a list
    while start > low and is_proper:
        step = start - 1 - joins_words(tokens, start - 1)
        if sign_at(tokens, step) == ord(".") and listed(tokens, step - 1, TITLE_GENDER):  # as other tokenisers cut it
            step -= 1
        if step < low or (part_at(tokens, step) == NO_NAME and (row.is_person or step == row.start)):
            break
        if not (is_name_part(tokens, step) or (not row.is_person and word(tokens, step, SHAPE) & HAS_DIGIT)):
            break
        start = step
    if start > low and listed(tokens, start - 1, COORDINATOR) and row.is_person:
        return False
    if row.is_person:
        start = after_job(tokens, start, end)
        start -= start > row.start and listed(tokens, start - 1, TITLE_KIND) == RELATIVE  # "aunt Jane"
    cdef bint is_name = end - start > 1 and listed(tokens, start, TITLE_GENDER)  # "Mrs. King", but not "the King"
    for step in range(start, end):
        is_name |= not (is_office(tokens, step) or NAME_WORD < part_at(tokens, step) < CLASSIFIER)
    if is_name:
        bounds[0], bounds[1] = <int32_t>start, <int32_t>end
    return is_name


cdef Py_ssize_t after_job(const Tokens* tokens, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    """Where a person's name starts in "Norvex CEO Ida Lund" or "French President Lund"."""
    cdef Py_ssize_t last = end - 1 - (part_at(tokens, end - 1) == GENERATION), token
    last -= sign_at(tokens, last) != 0
    for token in range(last - 1, start - 1, -1):
        if part_at(tokens, token) == LINK:
            break
        if part_at(tokens, token) == JOB or part_at(tokens, token) == NO_NAME:
            return token + 1
        if listed(tokens, token, TITLE):
            while token > start and listed(tokens, token - 1, TITLE):
                token -= 1
            return token
    for token in range(start, last):  # a given name after common words
        if listed(tokens, token, LIKELY_GENDER) and not is_office(tokens, token):
            return token
        if is_initial(tokens, token) or not 0 < word(tokens, token, VECTOR_ROW) < COMMON_WORDS:
            break
    return start


cdef uint64_t key_of(const Tokens* tokens, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    cdef uint64_t key = 1
    cdef Py_ssize_t token
    for token in range(start, end):
        if not sign_at(tokens, token):
            key = mix(key, spelling(tokens, token))
    return key | 1


cdef void parse_name(const Tokens* tokens, Py_ssize_t start, Py_ssize_t end, bint is_person, Name* name) noexcept nogil:
    """``name`` is all zeros. The last word is never a title: "Mrs. King"."""
    cdef Py_ssize_t token
    cdef int part
    is_person |= MAN <= listed(tokens, start, TITLE_KIND) <= WOMAN
    name.acronym = 1
    for token in range(start, end):
        part = part_at(tokens, token)
        if sign_at(tokens, token) or (token > start and listed(tokens, token, FUNCTION_WORD) and token < end - 1):
            name.has_link |= part == LINK
        elif is_person and not name.count and token < end - 1 and listed(tokens, token, TITLE) and (
            part_at(tokens, token + 1) != LINK
        ):
            if not name.title_gender:
                name.title, name.title_kind = spelling(tokens, token), listed(tokens, token, TITLE_KIND)
                name.title_gender = listed(tokens, token, TITLE_GENDER)
        elif name.count and part == GENERATION and token == end - 1:
            name.generation = spelling(tokens, token)
        elif name.count and part == FIRM_ENDING:
            name.has_ending = True
        elif not (part == PARTICLE and token < end - 1):
            name.count = min(name.count + 1, MOST_WORDS)
            name.tokens[name.count - 1], name.words[name.count - 1] = <int32_t>token, spelling(tokens, token)
            name.acronym = mix(name.acronym, word(tokens, token, INITIAL))
            insert(&name.stems, word(tokens, token, BEGINNING) | 1)
            if word(tokens, token, SHAPE) & HAS_DIGIT:
                name.number = mix(name.number, word(tokens, token, HASH))
    name.acronym = name.acronym | 1 if name.count > 1 else 0
