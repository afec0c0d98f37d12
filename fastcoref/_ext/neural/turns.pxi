# Quotations as turns, and the mentions beside them that say who speaks and to whom.

cdef enum:
    LONGEST_TAG = 60  # tokens
    NEAREST_TAG = 8  # tokens between a quotation and its speaker
    SHORT_LINE = 25

ctypedef struct Scene:
    const Tokens* tokens
    Profile* rows
    Py_ssize_t count

cdef tuple NO_TURNS = (np.zeros((0, TURN_COLUMNS), dtype=np.int32), np.zeros((0, 3), dtype=np.int32))


cdef tuple find_turns(Profiles profiles):
    """The tables of turns and of spoken quotations. Marks the tags and calls, and the mentions within tagged turns."""
    cdef const Tokens* tokens = &profiles.tokens
    cdef Py_ssize_t most = (tokens.edges[tokens.count - 1] + 1) // 2 if tokens.count else 0, count, turn_count = 0, k, q
    if not 0 < most <= tokens.count:
        return NO_TURNS
    found = np.empty((most, TURN_COLUMNS), dtype=np.int32), np.empty((most, 3), dtype=np.int32)
    cdef int32_t[:, ::1] turns = found[0], quotations = found[1]
    cdef Scene scene = Scene(tokens, profiles.rows, profiles.count)
    cdef int32_t cues[TURN_COLUMNS]
    cdef int32_t* turn = NULL
    cdef bint was_tagged = False
    profiles.mention_at = np.full(tokens.count + 1, -1, dtype=np.int32)
    with nogil:
        for k in range(profiles.count):
            profiles.mention_at[profiles.rows[k].anchor] = <int32_t>k
        count = spoken_quotations(tokens, quotations)
        for q in range(count):
            was_tagged = read_cues(&scene, quotations[q, 0], quotations[q, 1], quotations[q - 1, 1] if q else 0,
                                   quotations[q + 1, 0] if q + 1 < count else tokens.count, was_tagged, cues)
            if turn and cues[TAG] < 0 and goes_on(tokens, turn, quotations[q - 1, 0], cues[TURN_START]):
                turn[TURN_END], turn[IS_UNCLOSED] = cues[TURN_END], cues[IS_UNCLOSED]
                turn[SUBJECT_AFTER], turn[CALL] = cues[SUBJECT_AFTER], max(turn[CALL], cues[CALL])
            else:
                turn, turn_count = &turns[turn_count, 0], turn_count + 1
                turn[:TURN_COLUMNS] = cues
            quotations[q, 2] = <int32_t>turn_count - 1
        give_speakers(&scene, &turns[0, 0], turn_count)
    return found[0][:turn_count], found[1][:count]


cdef Py_ssize_t spoken_quotations(const Tokens* tokens, int32_t[:, ::1] found) noexcept nogil:
    """Not the words that are only set off by marks, such as the name of an inn: no stop, and no verb of speech near."""
    cdef Py_ssize_t start = 0, end, count = 0
    cdef bint opens, is_spoken
    while start < tokens.count and count < found.shape[0]:
        end = start + 1
        if tokens.edges[start] & 1:
            while end < tokens.count and tokens.edges[end] == tokens.edges[start]:
                end += 1
            opens = not start or tokens.sentences[start - 1] != tokens.sentences[start]
            is_spoken = opens or listed(tokens, start - 1, SPEECH_VERB) or end - start > 12
            if sign_at(tokens, start - 1) != 0:
                is_spoken |= sign_at(tokens, end - 1) != 0 or end - start > 5
            else:
                is_spoken |= speech_verb(tokens, start, -1, 30) >= 0 or speech_verb(tokens, end - 1, 1, 9) >= 0
            if end < tokens.count and tokens.depths[end] and not tokens.edges[end] & 1:  # the closing mark
                end += 1
            found[count, 0], found[count, 1] = <int32_t>start, <int32_t>end
            count += is_spoken
        start = end
    return count


cdef Py_ssize_t speech_verb(const Tokens* tokens, Py_ssize_t origin, int step, Py_ssize_t reach) noexcept nogil:
    """The nearest in narration, from a token on but within its sentence; or -1."""
    cdef Py_ssize_t token = origin + step
    while 0 <= token < tokens.count and (token - origin) * step <= reach:
        if tokens.sentences[token] != tokens.sentences[origin]:
            break
        if listed(tokens, token, SPEECH_VERB) and not tokens.depths[token]:
            return token
        token += step
    return -1


cdef bint goes_on(const Tokens* tokens, const int32_t* turn, Py_ssize_t last_start, Py_ssize_t start) noexcept nogil:
    """Whether an untagged quotation belongs to the turn before, whose last quotation began at ``last_start``."""
    cdef Py_ssize_t end = turn[TURN_END], token
    cdef bint is_beside = tokens.paragraphs[start] == tokens.paragraphs[last_start]
    if start == end:  # a speech that runs over paragraphs closes only the last; but a short line may be a slip
        return turn[IS_UNCLOSED] and (is_beside or end - last_start > SHORT_LINE)
    if not is_beside or turn[SUBJECT_AFTER] >= 0:
        return False
    # Where paragraphs keep the speakers apart, the tag between two quotations may end in a stop.
    for token in range(end, start - (tokens.paragraphs[tokens.count - 1] > 0)):
        if is_stop(tokens, token):
            return False
    return True


cdef bint read_cues(const Scene* scene, Py_ssize_t start, Py_ssize_t end, Py_ssize_t previous, Py_ssize_t following,
                    bint was_tagged, int32_t* cues) noexcept nogil:
    """One quotation's row of the table of turns, with mentions for anchors. Returns whether a tag follows it.

    The narration around it runs from ``previous`` to ``following``.
    """
    cdef const Tokens* tokens = scene.tokens
    cdef Py_ssize_t limit = end, sentence = start, paragraph = start, column
    while limit < min(following, end + LONGEST_TAG) and tokens.paragraphs[limit] == tokens.paragraphs[start]:
        limit += 1
    while paragraph > previous and tokens.paragraphs[paragraph - 1] == tokens.paragraphs[start - 1]:
        paragraph -= 1
        if tokens.sentences[paragraph] == tokens.sentences[start - 1] and start - paragraph <= 2 * LONGEST_TAG:
            sentence = paragraph
    for column in range(TURN_COLUMNS):
        cues[column] = -1
    cues[TURN_START], cues[TURN_END], cues[IS_UNCLOSED] = start, end, tokens.edges[end - 1] & 1
    cues[CALL], cues[TAG] = find_calls(scene, start, end), tag_after(scene, end, limit)
    cdef bint is_tagged = cues[TAG] >= 0
    cdef int32_t before = -1
    if is_tagged:
        cues[ADDRESSED] = addressed(scene, cues[TAG], limit)
    else:
        cues[SUBJECT_AFTER] = subject(scene, end, limit, False)
    cues[OPENING_SUBJECT] = subject(scene, paragraph, min(start, paragraph + LONGEST_TAG), False)
    if sentence < start and not (was_tagged and sentence == previous):
        # In ‘Ida said, "Go," and Tom went’, what follows is no tag, for it has no verb of speech.
        if not (is_stop(tokens, start - 1) or (is_tagged and is_reported(scene, cues[TAG], end))):
            before = tag_before(scene, sentence, start)
        if before >= 0:
            cues[TAG], cues[ADDRESSED] = before, addressed(scene, before, start)
        else:
            cues[SUBJECT_BEFORE] = subject(scene, sentence, start, True)
    return is_tagged and before < 0


cdef inline bint is_reported(const Scene* scene, Py_ssize_t tag, Py_ssize_t end) noexcept nogil:
    """Whether a verb of speech opens the tag that starts at ``end``, or follows a subject that does."""
    cdef const Profile* row = scene.rows + tag
    if row.start > end + 1:
        return speech_verb(scene.tokens, row.start, -1, row.start - end) >= 0
    return listed(scene.tokens, end, SPEECH_VERB) or (
        row.start == end and speech_verb(scene.tokens, row.end - 1, 1, 3) >= 0
    )


cdef Py_ssize_t first_from(const Scene* scene, Py_ssize_t token) noexcept nogil:
    """The first mention that starts there or later."""
    cdef Py_ssize_t low = 0, high = scene.count, middle
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if scene.rows[middle].start < token else (low, middle)
    return low


cdef inline bint only_modifies(const Scene* scene, Py_ssize_t k) noexcept nogil:
    """As "Norvex" and "boss" do in "Norvex boss Ida Lund", where the detector has found no mention of the whole."""
    cdef const Profile* row = scene.rows + k
    cdef Py_ssize_t token = row.end, other = first_from(scene, row.end)
    if is_pronoun(row) or other == scene.count or scene.rows[other].start > token + 4:
        return False
    while token < scene.rows[other].start:
        if listed(scene.tokens, token, FUNCTION_WORD) or listed(scene.tokens, token, SPEECH_VERB):
            return False
        if <Py_UCS4>sign_at(scene.tokens, token) not in "\0-":
            return False
        token += 1
    return scene.rows[other].is_person and not is_pronoun(scene.rows + other) and (
        row.role == COMPOUND or row.role == POSSESSOR or not row.is_person
    )


cdef int32_t tag_after(const Scene* scene, Py_ssize_t end, Py_ssize_t limit) noexcept nogil:
    cdef const Tokens* tokens = scene.tokens
    cdef const Profile* row
    cdef Py_ssize_t k = first_from(scene, end), first = end, token
    cdef bint runs_on = <Py_UCS4>sign_at(tokens, end - 2) in ",;" or <Py_UCS4>sign_at(tokens, end) in ",-—"
    cdef bint is_inverted = False
    runs_on |= word(tokens, end, SHAPE) & CASE_AND_DIGITS == HAS_LOWER
    while first < limit and <Py_UCS4>sign_at(tokens, first) in ",-—([":
        first += 1
    while k < scene.count and (
        only_modifies(scene, k) or (scene.rows[k].role == OBLIQUE and not scene.rows[k].is_person)
    ):
        k = first_from(scene, scene.rows[k].end)
    row = scene.rows + k
    if k == scene.count or row.start >= min(limit, first + NEAREST_TAG):
        return -1
    for token in range(first, row.start):
        if is_stop(tokens, token):
            return -1
        is_inverted |= listed(tokens, token, SPEECH_VERB) != 0
    cdef Py_ssize_t verb = speech_verb(tokens, row.end - 1, 1, 20 if row.speaks else 3)
    if not runs_on:
        if verb < 0 or row.start > first:
            return -1
        # After a full stop, "Ida said" is a tag only if that is all: it may well lead on to the next quotation.
        return <int32_t>k if <Py_UCS4>sign_at(tokens, end - 2) != "." or is_stop(tokens, verb + 1) else -1
    if not row.is_person and row.owner and scene.rows[k + 1].is_person:  # was Ida's answer
        return <int32_t>k + 1
    if row.role != SUBJECT and row.start > first and listed(tokens, row.start - 1, FUNCTION_WORD):
        return <int32_t>k if listed(tokens, row.start - 2, SPEECH_VERB) and row.start == first + 2 else -1
    return <int32_t>k if is_inverted or verb >= 0 or (row.is_person and row.start < first + 4) else -1


cdef int32_t tag_before(const Scene* scene, Py_ssize_t sentence, Py_ssize_t start) noexcept nogil:
    """The subject of the last verb of speech; failing the tagger, the phrase beside it, or the last subject."""
    cdef Py_ssize_t verb = start - 1, k = first_from(scene, sentence)
    cdef int32_t beside = -1, antecedent = -1
    cdef const Profile* row
    while verb >= sentence and not listed(scene.tokens, verb, SPEECH_VERB):
        verb -= 1
    if verb < sentence:
        return -1
    while k < scene.count and scene.rows[k].start < start:
        row = scene.rows + k
        if row.role == SUBJECT and row.parent == verb and row.anchor < verb:
            return <int32_t>k
        if beside < 0 and (row.start == verb + 1 if verb == sentence else row.end == verb and row.is_person):
            if not listed(scene.tokens, row.start - 1, FUNCTION_WORD) or row.role == SUBJECT:
                beside = <int32_t>k
        if row.is_person and is_relative_at(scene.tokens, row.anchor + 1, min(row.anchor + 5, verb)):
            antecedent = <int32_t>k  # "Ida, who in a cold voice said"
        k += 1
    if beside < 0:
        beside = subject(scene, sentence, verb, True)
    return antecedent if antecedent > beside else beside


cdef inline bint is_relative_at(const Tokens* tokens, Py_ssize_t token, Py_ssize_t end) noexcept nogil:
    while token < end and (is_name_part(tokens, token) or sign_at(tokens, token) == ord(",")):
        token += 1
    return token < end and listed(tokens, token, RELATIVE_PRONOUN)


cdef int32_t subject(const Scene* scene, Py_ssize_t start, Py_ssize_t end, bint last) noexcept nogil:
    """The first or last person who is a subject between two tokens, and not within another subject."""
    cdef Py_ssize_t k = first_from(scene, start)
    cdef int32_t found = -1
    cdef const Profile* row
    while k < scene.count and scene.rows[k].start < end and (last or found < 0):
        row = scene.rows + k
        if row.is_person and (row.role == SUBJECT or (row.start == start and row.role != POSSESSOR)):
            found, k = <int32_t>k, first_from(scene, row.end)
        else:
            k += 1
    return found


cdef int32_t addressed(const Scene* scene, Py_ssize_t tag, Py_ssize_t limit) noexcept nogil:
    """The person who follows the tag in "she told Tom" or "said Ida, turning to Tom"."""
    cdef Py_ssize_t end = scene.rows[tag].end, k = first_from(scene, end), token
    cdef const Profile* row = scene.rows + k
    if k == scene.count or row.start >= min(limit, end + 5) or not row.is_person:
        return -1
    for token in range(end, row.start):
        if <Py_UCS4>sign_at(scene.tokens, token) not in "\0,":
            return -1
    return <int32_t>k if row.role == OBLIQUE or (row.role == OBJECT and row.start == end + 1) else -1


cdef int32_t find_calls(const Scene* scene, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    """Marks the mentions by which a quotation calls its hearer, as in "Come in, my dear Ida". Returns the last name
    among them, or else the last."""
    cdef const Tokens* tokens = scene.tokens
    cdef Py_ssize_t k = first_from(scene, start), before
    cdef int32_t found = -1
    cdef Profile* row
    while k < scene.count and scene.rows[k].start < end:
        row, before = scene.rows + k, scene.rows[k].start - 1
        row.is_call = (
            row.is_person and not is_pronoun(row) and tokens.depths[row.anchor] == 1 and row.end - row.start < 6
            and sign_at(tokens, row.end) and (sign_at(tokens, before) or listed(tokens, before, NAME_PART) == NO_NAME)
            and not listed(tokens, row.start, ARTICLE) and not row.has_tail
            and not (k and scene.rows[k - 1].end == before and scene.rows[k - 1].group == NAME
                     and <Py_UCS4>sign_at(tokens, before) == ",")  # a list
        )
        if row.is_call and (found < 0 or row.group == NAME or scene.rows[found].group != NAME):
            found = <int32_t>k
        k += 1
    return found


cdef void give_speakers(const Scene* scene, int32_t* turns, Py_ssize_t count) noexcept nogil:
    """Tells the mentions of each tagged turn who speaks and who spoke before, and puts anchors for the mentions."""
    cdef uint64_t current = 0, previous = 0
    cdef Py_ssize_t number, k, column
    cdef int32_t* turn
    cdef Profile* rows = scene.rows
    for number in range(count):
        turn = turns + number * TURN_COLUMNS
        if turn[TAG] >= 0:
            rows[turn[TAG]].is_tag = True
            if rows[turn[TAG]].head != current:
                current, previous = rows[turn[TAG]].head, current
            k = first_from(scene, turn[TURN_START])
            while k < scene.count and rows[k].start < turn[TURN_END]:
                if rows[k].turn & 1:
                    rows[k].quoted_from, rows[k].speaker, rows[k].addressee = turn[TAG], current, previous
                k += 1
        for column in range(TAG, TURN_COLUMNS):
            turn[column] = named_anchor(scene, turn[column]) if turn[column] >= 0 else -1


cdef int32_t named_anchor(const Scene* scene, Py_ssize_t k) noexcept nogil:
    """Of "her brother Tom", that of the name, where the detector has found two mentions."""
    cdef const Profile* row = scene.rows + k
    cdef Py_ssize_t following = first_from(scene, row.anchor + 1)
    cdef const Profile* name = scene.rows + following
    if row.group == COMMON and following < scene.count and name.start == row.anchor + 1:
        return name.anchor if name.group == NAME and name.is_person else row.anchor
    return row.anchor
