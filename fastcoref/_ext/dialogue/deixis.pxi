# From who speaks each turn and to whom, to what its "I" and "you" stand for.

# The probabilities from which a turn's "I" is its speaker, its "you" its addressee, and its tag's "she" its speaker.
cdef float SURE_SPEAKER = 0.3, SURE_ADDRESSEE = 0.4, SURE_TAG = 0.6


cdef void choose(Scene scene, const double[:, ::1] table, int role, int32_t[:, ::1] pairs,
                 float[:, ::1] chances) noexcept:
    cdef Py_ssize_t turn, best, c
    for turn in range(table.shape[0]):
        best = 0
        for c in range(CANDIDATES):
            best = c if table[turn, c] > table[turn, best] else best
        pairs[role, turn], chances[role, turn] = max(scene.candidates[turn, best], -1), min(table[turn, best], 1)


cdef void move_pronouns(Scene scene, const int32_t[:, ::1] pairs, const float[:, ::1] chances, int32_t[::1] moves,
                        float[::1] stated) noexcept:
    cdef Py_ssize_t turn = 0, k
    cdef int32_t anchor, entity, other, size = <int32_t>scene.entities.shape[0], moved_in = -1, moved_from = -1
    cdef int group, role
    moves[:], stated[:] = STAY, NAN
    for turn in range(scene.turns.shape[0]):
        k, entity = scene.mention(turn, TAG), pairs[0, turn]
        if scene.by_turn[0, turn] == BY_PRONOUN and chances[0, turn] > SURE_TAG and entity >= 0:
            if MASCULINE <= scene.attributes[k, AT_GROUP] == scene.known(entity, GENDER):
                moves[k], stated[k] = entity, chances[0, turn]
    turn = 0
    for k in range(scene.labels.shape[0]):
        anchor, group = scene.attributes[k, AT_ANCHOR], scene.attributes[k, AT_GROUP]
        while turn + 1 < scene.turns.shape[0] and scene.turns[turn, TURN_END] <= anchor:
            turn += 1
        if moves[k] >= 0:
            moved_in, moved_from = scene.tokens.paragraphs[anchor], scene.labels[k]
        elif MASCULINE <= group <= FEMININE:  # the pronouns that go on from a tag go with it
            if scene.tokens.paragraphs[anchor] == moved_in and scene.labels[k] == moved_from:
                moves[k] = FOLLOW
        elif (group == SPEAKER or group == ADDRESSEE) and scene.tokens.depths[anchor] == 1:
            if scene.turns[turn, TURN_START] <= anchor < scene.turns[turn, TURN_END]:
                role = group == ADDRESSEE
                entity, other = pairs[role, turn], pairs[1 - role, turn]
                if chances[role, turn] > (SURE_ADDRESSEE if role else SURE_SPEAKER) and (
                    scene.known(entity, IS_ONE_PERSON) or (entity >= 0 and not role and chances[0, turn] > SURE_TAG)
                ):
                    moves[k], stated[k] = entity, chances[role, turn]
                elif scene.labels[k] == other and chances[1 - role, turn] > 0.5:
                    moves[k] = size + other  # where the text names only one of the two, the ranker takes both for it


cdef void name_pairs(Scene scene, int32_t[:, ::1] pairs, const float[:, ::1] chances, uint8_t[::1] is_shown) noexcept:
    """Puts mentions for the entities. An addressee stays only if the text shows one: by a call, by "said to", or by a
    "you" or a question between the same two; and then for as long as they talk to each other."""
    cdef Py_ssize_t count = scene.turns.shape[0], turn, other, token
    cdef int32_t addressee
    cdef int step
    for turn in range(count):
        addressee = pairs[1, turn]
        if addressee < 0 or addressee == pairs[0, turn] or chances[1, turn] <= SURE_ADDRESSEE:
            pairs[1, turn] = -1
            continue
        is_shown[turn] = scene.turns[turn, CALL] >= 0 or addressee == scene.entity(scene.mention(turn, ADDRESSED))
        if (turn and pairs[0, turn - 1] == addressee) or (turn + 1 < count and pairs[0, turn + 1] == addressee):
            for token in range(scene.turns[turn, TURN_START], scene.turns[turn, TURN_END]):
                if <Py_UCS4>sign_at(&scene.tokens, token) == "?" or listed(&scene.tokens, token, PRONOUN) == ADDRESSEE:
                    is_shown[turn] = True
    for step in range(2):
        for turn in range(1, count):
            turn, other = count - 1 - turn if step else turn, count - turn if step else turn - 1
            if is_shown[other] and min(pairs[0, turn], pairs[1, turn]) == min(pairs[0, other], pairs[1, other]):
                is_shown[turn] |= max(pairs[0, turn], pairs[1, turn]) == max(pairs[0, other], pairs[1, other])
    for turn in range(count):
        addressee = pairs[1, turn] if is_shown[turn] and scene.known(pairs[1, turn], IS_ONE_PERSON) else -1
        pairs[0, turn] = scene.entities[pairs[0, turn], REPRESENTATIVE] if pairs[0, turn] >= 0 else -1
        pairs[1, turn] = scene.entities[addressee, REPRESENTATIVE] if addressee >= 0 else -1
