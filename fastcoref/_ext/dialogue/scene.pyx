"""Each turn's candidates, and the features of each as speaker or addressee. A feature is a small integer."""

import numpy as np

from libc.math cimport NAN, exp, logf, sqrtf
from libc.stdint cimport int32_t, uint8_t, uint64_t

from fastcoref._ext.core.entities cimport (
    ENTITY_COLUMNS, GENDER, IS_DESCRIBED, IS_NARRATOR, IS_ONE_PERSON, NAMES, REPRESENTATIVE, SIZE, SURNAME,
)
from fastcoref._ext.core.labels cimport FOLLOW, STAY
from fastcoref._ext.neural.profiles cimport (
    ADDRESSED, ADDRESSEE, ATTRIBUTES, AT_ANCHOR, AT_FORM, AT_GENDER, AT_GROUP, AT_IS_CALL, AT_ROLE, CALL, COMMON,
    FEMININE, INDEFINITE, IS_UNCLOSED, MASCULINE, NAME, OPENING_SUBJECT, POSSESSOR, SPEAKER, SUBJECT_AFTER,
    SUBJECT_BEFORE, TAG, TURN_COLUMNS, TURN_END, TURN_START, Tokens, is_stop, listed, sign_at, view_tokens,
)
from fastcoref._ext.text.words cimport ARTICLE, KIN, PRONOUN, SPEECH_VERB, all_below

include "events.pxi"
include "deixis.pxi"

# A stored model has weights for each value of each of these, in this order.
OF_CANDIDATES = (
    "standing, by tag", "is the tag", "gender of the tag", "is the description", "owns the description",
    "is of the family", "is spoken to", "subject before", "gender of the subject before", "subject after",
    "gender of the subject after", "opening subject", "is called", "is called before", "is called after",
    "gender of the call", "mentions", "speaks", "is told of", "is one person", "is spoken of", "was spoken of",
    "last told of", "last told of, by tag", "last named", "next told of", "last spoke", "next speaks", "last called",
    "words", "way of calling",
)
OF_STEPS = ("setting", "tag", "tag before", "question", "verb")

cpdef enum:
    CANDIDATES = 12  # for a turn. The first stands for anyone else
    VALUES = 32  # more than any feature has

cpdef enum:  # the kinds of tag. Only training hides any; steps also mark an untagged turn with narration beside it
    UNTAGGED, BY_NAME, BY_PRONOUN, BY_DESCRIPTION, HIDDEN, BY_ACTION

cdef enum:
    IS_SPOKEN_OF = 20  # the first of the features that need a sweep over all turns
    FEATURE_COUNT = 31
    STEP_COUNT = 5
    ANYONE = -2
    NARRATOR = 1  # beside the genders: a narrator is neither "he" nor "she"

cdef enum:  # kinds of event
    SPOKE, TOLD, TOLD_BY_NAME, CALLED, SPOKEN_OF, EVENT_KINDS

# Further candidates, likeliest first: a kind of event, and so many changes of entity on from the turn.
cdef int[:, ::1] SEARCH = np.array([
    (kind, step) for kind, steps in [
        (SPOKE, (-1, -2, 0)), (TOLD, (-1, -2, 0)), (TOLD_BY_NAME, (-1, -2, -3, 0)), (CALLED, (-1, -2, 0)),
        (SPOKE, (1, -3, -4)), (TOLD, (-3, -4, -5, 1, -6)), (TOLD_BY_NAME, (-4, -5, 1, -6, -7, -8)),
        (SPOKE, (2, -5, -6, -7)),
    ] for step in steps
], dtype=np.intc)


cdef inline int bucket(float value, float a, float b, float c, float d=FAR + 1e3, float e=FAR + 1e3,
                       float f=FAR + 1e3) noexcept nogil:
    return (value >= a) + (value >= b) + (value >= c) + (value >= d) + (value >= e) + (value >= f)


cdef inline int agreement(int gender, int wanted) noexcept nogil:
    """0 where no gender is wanted; else 1 for the same, 2 for an unknown one and 3 for another."""
    return 0 if not wanted else 1 if gender == wanted else 3 if gender else 2


cdef class Scene:
    """By turn: ``kinds`` of tag, the entities in ``tags`` and ``calls``, and the candidates in ``people``, where -1
    fills up; ``values`` and ``steps`` have the features. ``hidden`` marks the tags and the calls that training wants
    predicted, in a row for each."""

    cdef Tokens tokens
    cdef const int32_t[:, ::1] turns, attributes, entities
    cdef const int32_t[::1] labels
    cdef const uint8_t[:, ::1] hidden
    cdef int32_t[::1] mention_at, spoke, told
    cdef int32_t[:, ::1] by_turn, candidates
    cdef uint8_t[:, :, ::1] features
    cdef Events events[EVENT_KINDS]
    cdef object sources
    cdef int32_t narrator
    cdef readonly object kinds, tags, calls, people, values, steps

    def __cinit__(self, const int32_t[::1] index not None, const uint64_t[:, ::1] words not None,
                  const uint8_t[:, ::1] lists not None, const int32_t[::1] sentences not None,
                  const int32_t[:, ::1] quotations not None, const int32_t[:, ::1] turns not None,
                  const int32_t[:, ::1] attributes not None, const int32_t[::1] labels not None,
                  const int32_t[:, ::1] entities not None, const uint8_t[:, ::1] hidden=None):
        cdef Py_ssize_t count = turns.shape[0], size = entities.shape[0], room = count + labels.shape[0], k, turn
        self.tokens = view_tokens(index, words, lists, sentences, quotations)
        if not (
            count and (turns.shape[1], attributes.shape[1], entities.shape[1])
            == (TURN_COLUMNS, ATTRIBUTES, ENTITY_COLUMNS) and attributes.shape[0] == labels.shape[0] and size
            and all_below(labels, size - 1) and (hidden is None or (hidden.shape[0], hidden.shape[1]) == (2, count))
            and all_fit(turns, attributes, index.shape[0])
        ):
            raise ValueError("the turns do not fit the mentions")
        self.turns, self.attributes, self.labels, self.entities = turns, attributes, labels, entities
        self.hidden = hidden
        self.mention_at = np.full(index.shape[0], -1, dtype=np.int32)
        self.spoke, self.told = np.zeros((2, size), dtype=np.int32)
        self.by_turn = table = np.empty((4, count), dtype=np.int32)
        self.kinds, self.tags, self.calls = table[0], table[1], table[2]
        self.candidates = self.people = np.full((count, CANDIDATES), -1, dtype=np.int32)
        self.features = self.values = np.zeros((count, CANDIDATES, FEATURE_COUNT), dtype=np.uint8)
        self.steps = np.empty((count, STEP_COUNT), dtype=np.uint8)
        cdef uint8_t[:, ::1] steps = self.steps
        cdef int32_t[:, :, ::1] memory = np.empty((EVENT_KINDS, 3, room), dtype=np.int32)
        cdef int32_t[:, ::1] found = np.empty((count, CANDIDATES), dtype=np.int32)
        cdef int32_t[::1] nearest = np.empty(size, dtype=np.int32)
        self.sources, self.narrator = (index, words, lists, sentences, quotations, memory), -1
        with nogil:
            for k in range(EVENT_KINDS):
                self.events[k] = Events(0, 0, &memory[k, 0, 0], &memory[k, 1, 0], &memory[k, 2, 0])
            for k in range(labels.shape[0]):
                self.mention_at[attributes[k, AT_ANCHOR]] = <int32_t>k
                if entities[labels[k], IS_NARRATOR]:
                    self.narrator = labels[k]
            self.read_events()
            self.gather_candidates()
            for turn in range(count):
                self.describe_step(turn, &steps[turn, 0])
                for k in range(CANDIDATES):
                    if self.candidates[turn, k] != -1:
                        self.describe(turn, max(self.candidates[turn, k], -1), &self.features[turn, k, 0])
            self.describe_presence(nearest, found)
        if self.events[<int>SPOKE].count >= 10:  # fewer would hardly move the counts
            self.describe_habits(Habits(self.spoke, words.shape[0]), Habits(self.spoke, words.shape[0]))

    cdef inline int32_t mention(self, Py_ssize_t turn, int cue) noexcept nogil:
        return self.mention_at[self.turns[turn, cue]] if self.turns[turn, cue] >= 0 else -1

    cdef inline int32_t entity(self, int32_t mention) noexcept nogil:
        return self.labels[mention] if mention >= 0 else -1

    cdef inline int attribute(self, int32_t mention, int column) noexcept nogil:
        return self.attributes[mention, column] if mention >= 0 else 0

    cdef inline int known(self, int32_t entity, int column) noexcept nogil:
        return self.entities[entity, column] if entity >= 0 else 0

    cdef inline bint is_name(self, int32_t mention) noexcept nogil:
        return mention >= 0 and self.attributes[mention, AT_FORM] >= 0

    cdef inline int gender(self, int32_t entity) noexcept nogil:
        return NARRATOR if entity == self.narrator >= 0 else self.known(entity, GENDER)

    cdef inline int32_t of_turn(self, int row, Py_ssize_t turn) noexcept nogil:
        return self.by_turn[row, turn] if 0 <= turn < self.by_turn.shape[1] else -1

    cdef inline int32_t gap_before(self, Py_ssize_t turn) noexcept nogil:
        if not 0 <= turn < self.turns.shape[0]:
            return FAR
        return self.turns[turn, TURN_START] - (self.turns[turn - 1, TURN_END] if turn else 0)

    cdef void read_events(self) noexcept nogil:
        cdef int32_t turn, k, tag, call, anchor, entity, group, place = 0, tagged_sentence = -1
        cdef int kind
        for turn in range(<int32_t>self.turns.shape[0]):
            tag, call = self.mention(turn, TAG), self.mention(turn, CALL)
            group = self.attribute(tag, AT_GROUP)
            kind = UNTAGGED if tag < 0 else BY_NAME if self.is_name(tag) else (
                BY_DESCRIPTION if group == COMMON or group == NAME else BY_PRONOUN
            )
            if self.hidden is not None:
                kind, tag = HIDDEN if self.hidden[0, turn] else kind, -1 if self.hidden[0, turn] else tag
                call = -1 if self.hidden[1, turn] else call
            self.by_turn[0, turn], self.by_turn[1, turn] = kind, self.entity(tag)
            self.by_turn[2, turn], self.by_turn[3, turn] = self.entity(call) if self.is_name(call) else -1, turn
            add_event(self.events + <int>CALLED, turn, self.by_turn[2, turn])
            if kind == BY_NAME:
                add_event(self.events + <int>SPOKE, turn, self.entity(tag))
                self.spoke[self.entity(tag)] += 1
        turn = 0
        for k in range(<int32_t>self.labels.shape[0]):
            anchor, entity = self.attributes[k, AT_ANCHOR], self.labels[k]
            place = max(place, anchor)
            while turn + 1 < self.turns.shape[0] and max(self.turns[turn, TAG], self.turns[turn, TURN_START]) < anchor:
                turn += 1
            if self.turns[turn, TAG] == anchor and self.by_turn[0, turn] != BY_NAME:
                # In "said she, lifting her head", the pronouns are right or wrong together, and so count once.
                tagged_sentence = self.tokens.sentences[anchor]
            elif not self.entities[entity, IS_ONE_PERSON]:
                pass
            elif self.tokens.depths[anchor]:
                if self.is_name(k) and not self.attributes[k, AT_IS_CALL]:
                    add_event(self.events + <int>SPOKEN_OF, place, entity)
            elif self.is_name(k):
                add_event(self.events + <int>TOLD, place, entity)
                add_event(self.events + <int>TOLD_BY_NAME, place, entity)
                self.told[entity] += 1
            elif self.tokens.sentences[anchor] != tagged_sentence:
                if not SPEAKER <= self.attributes[k, AT_GROUP] <= ADDRESSEE:
                    add_event(self.events + <int>TOLD, place, entity)

    cdef void gather_candidates(self) noexcept nogil:
        cdef Py_ssize_t changes[EVENT_KINDS]
        cdef int32_t first[7]
        cdef Py_ssize_t turn, i, change
        cdef int count, c
        cdef int32_t entity
        cdef const Events* events
        for i in range(EVENT_KINDS):
            changes[i] = 0
        for turn in range(self.turns.shape[0]):
            for i in range(EVENT_KINDS):
                changes[i] = next_change(self.events + i, changes[i],
                                         turn if i == SPOKE or i == CALLED else self.turns[turn, TURN_START])
            first[0], first[1], first[2] = self.of_turn(1, turn), self.narrator, self.of_turn(2, turn)
            first[3], first[4] = self.of_turn(2, turn - 1), self.of_turn(2, turn + 1)
            first[5], first[6] = self.of_turn(1, turn - 1), self.of_turn(1, turn - 2)
            self.candidates[turn, 0], count = ANYONE, 1
            for i in range(-7, SEARCH.shape[0]):
                if i < 0:
                    entity = first[7 + i]
                else:
                    events, change = self.events + SEARCH[i, 0], changes[SEARCH[i, 0]] + SEARCH[i, 1]
                    entity = events.entities[events.firsts[change]] if 0 <= change < events.changes else -1
                c = 1
                while c < count and self.candidates[turn, c] != entity:
                    c += 1
                if entity >= 0 and c == count < CANDIDATES:
                    self.candidates[turn, c], count = entity, count + 1

    cdef void describe(self, Py_ssize_t turn, int32_t entity, uint8_t* values) noexcept nogil:
        """By the tag, by who acts just before or after the turn, by calls, and by the size of their part."""
        cdef int kind = self.by_turn[0, turn], gender = self.gender(entity), wanted = 0, manner, place, cue, i
        cdef int32_t tag = self.mention(turn, TAG), owner = -1, other, start = self.turns[turn, TURN_START]
        cdef bint is_named = self.known(entity, NAMES) > 0, is_tag = entity == self.by_turn[1, turn] >= 0
        cdef bint is_indefinite = False
        # Anyone else, the narrator, someone with a name, with a description, or with only pronouns.
        cdef int standing = 0 if entity < 0 else 1 if gender == NARRATOR else 2 if is_named else (
            3 if self.known(entity, IS_DESCRIBED) else 4
        )
        if kind == BY_PRONOUN or kind == BY_DESCRIPTION:
            wanted = self.attribute(tag, AT_GENDER)
        elif kind == HIDDEN and turn % 2 == 0:  # every other keeps its gender, as if a pronoun stood there
            wanted = self.gender(self.entity(tag))
        for i in range(1, 4 if kind == BY_DESCRIPTION else 0):
            place = max(self.turns[turn, TAG] - i, 0)
            is_indefinite |= listed(&self.tokens, place, ARTICLE) == INDEFINITE
            if self.attribute(self.mention_at[place], AT_ROLE) == POSSESSOR and not self.tokens.depths[place]:
                owner = self.entity(self.mention_at[place])
        values[0], values[1] = standing * 5 + kind, is_tag * (kind * 3 + min(4 - standing, 2))
        values[2] = agreement(gender, wanted)
        # "His wife", "a voice", "the girl", "the waiter".
        i = 0 if owner >= 0 else 1 if is_indefinite else 2 if wanted else 3
        values[3], values[4] = (is_tag and kind == BY_DESCRIPTION) * (1 + 2 * i + is_named), entity == owner >= 0
        values[5] = entity != owner and self.known(owner, SURNAME) == self.known(entity, SURNAME) != 0 and (
            listed(&self.tokens, self.turns[turn, TAG], KIN) != 0
        )
        values[6] = entity == self.entity(self.mention(turn, ADDRESSED)) >= 0
        manner = 3 if kind == HIDDEN else 2 if kind != UNTAGGED else not is_stop(&self.tokens, start - 1)
        for i in range(3):
            cue = SUBJECT_BEFORE if i == 0 else SUBJECT_AFTER if i == 1 else OPENING_SUBJECT
            other = self.mention(turn, cue)
            if other >= 0:
                place = self.tokens.paragraphs[self.turns[turn, cue]] == self.tokens.paragraphs[start]
                place = place if self.tokens.paragraphs[self.tokens.count - 1] else 2
                values[7 + 2 * i] = (entity == self.labels[other]) * (1 + manner * 6 + place * 2 + self.is_name(other))
                if i < 2 and place == 1 and manner < 2 and MASCULINE <= self.attributes[other, AT_GROUP] <= FEMININE:
                    values[8 + 2 * i] = agreement(gender, self.attributes[other, AT_GROUP])
        values[12] = 2 * (entity == self.of_turn(2, turn) >= 0)
        values[13] = (entity == self.of_turn(2, turn - 1) >= 0) * (1 + (self.gap_before(turn) < 60))
        values[14] = (entity == self.of_turn(2, turn + 1) >= 0) * (1 + (self.gap_before(turn + 1) < 60))
        other = self.mention(turn, CALL)
        values[15] = 0 if self.is_name(other) else agreement(
            self.known(entity, GENDER), self.attribute(other, AT_GENDER)
        )
        if entity >= 0:
            values[16] = bucket(self.entities[entity, SIZE], 2, 4, 10, 30, 100)
            values[17] = bucket(self.spoke[entity], 1, 2, 5, 15, 50)
            values[18] = bucket(self.told[entity] / <float>self.entities[entity, NAMES], 0.01, 0.15, 0.4) * is_named
            values[19] = 1 + self.entities[entity, IS_ONE_PERSON]

    cdef void describe_presence(self, int32_t[::1] nearest, int32_t[:, ::1] found) noexcept nogil:
        """How near each is named or speaks, in tokens or in turns."""
        cdef Py_ssize_t turn, c
        cdef int f, kind, step, far
        cdef int32_t* places
        for f in range(9):
            kind = SPOKEN_OF if f < 2 else TOLD_BY_NAME if f == 4 else TOLD if f < 6 else SPOKE if f < 8 else CALLED
            places = &self.by_turn[3, 0] if f > 5 else <int32_t*>&self.turns[0, TURN_END if f == 5 else TURN_START]
            step = -1 if f == 0 or f == 5 or f == 7 else 1
            if f == 7:  # after the turn itself
                for turn in range(self.turns.shape[0]):
                    self.by_turn[3, turn] = <int32_t>turn + 1
            distances(self.events + kind, places, 1 if f > 5 else TURN_COLUMNS, step, self.candidates, nearest, found)
            for turn in range(self.turns.shape[0]):
                self.by_turn[3, turn] = <int32_t>turn
                for c in range(CANDIDATES):
                    far = found[turn, c]
                    self.features[turn, c, IS_SPOKEN_OF + f] = (
                        far < self.turns[turn, TURN_END] - self.turns[turn, TURN_START] if f == 0
                        else bucket(far, 30, 100, 400) if f == 1
                        else bucket(far, 10, 25, 60, 150, 400, 1200) if f == 2
                        else bucket(far, 25, 150, 1200) * 5 + self.by_turn[0, turn] if f == 3
                        else bucket(far, 25, 80, 250, 800, 3000) if f == 4
                        else bucket(far, 10, 30, 100, 300, 1000) if f == 5
                        else bucket(far, 2, 3, 5, 10, 25, 100) if f == 6
                        else bucket(far, 1, 2, 4, 9, 24, 100) if f == 7
                        else bucket(far, 2, 5, 15, 50)
                    )

    cdef void describe_habits(self, Habits speech, Habits calling) noexcept nogil:
        """By a turn's words, and by its form of address: only his daughter says "papa"."""
        cdef Py_ssize_t turn, token, c, length
        cdef int32_t speaker, call
        cdef float sums[CANDIDATES]
        cdef float ratio
        cdef int sweep
        for sweep in range(2):  # count, and then compare
            for turn in range(self.turns.shape[0]):
                speaker, length = self.by_turn[1, turn] if self.by_turn[0, turn] == BY_NAME else -1, 0
                call = -1 if self.hidden is not None and self.hidden[1, turn] else self.turns[turn, CALL]
                if sweep and speaker >= 0:
                    continue
                for c in range(CANDIDATES):
                    sums[c] = 0
                for token in range(self.turns[turn, TURN_START], self.turns[turn, TURN_END]):
                    if self.tokens.depths[token] and not self.is_name(self.mention_at[token]):
                        length += 1
                        if not sweep:
                            speech.hear(self.tokens.index[token], speaker)
                        for c in range(1, CANDIDATES * sweep):
                            sums[c] += speech.log_ratio(self.tokens.index[token], self.candidates[turn, c], SMOOTHING)
                if call >= 0 and not sweep:
                    calling.hear(self.tokens.index[call], speaker)
                for c in range(1, CANDIDATES * sweep):
                    ratio = sums[c] / sqrtf(max(length, 1))
                    self.features[turn, c, FEATURE_COUNT - 2] = signed_bucket(ratio, 0.1, 0.3, 0.6)
                    ratio = calling.log_ratio(self.tokens.index[call], self.candidates[turn, c], 10) if call >= 0 else 0
                    self.features[turn, c, FEATURE_COUNT - 1] = signed_bucket(ratio, 0.3, 0.8, 1.5)

    cdef void describe_step(self, Py_ssize_t turn, uint8_t* values) noexcept nogil:
        """The way from the turn before."""
        cdef const int32_t* paragraphs = self.tokens.paragraphs
        cdef int32_t start = self.turns[turn, TURN_START], gap = self.gap_before(turn), end = start - gap, token
        cdef int lines = paragraphs[start] - paragraphs[max(end - 1, 0)], kind = self.by_turn[0, turn]
        cdef bint opens = not start or paragraphs[start - 1] != paragraphs[start]
        cdef bint was_short = turn and end - self.turns[turn - 1, TURN_START] < 25
        # In the midst of an exchange, a short line without its closing mark is a slip, and no speech that goes on.
        cdef bint is_open = turn and self.turns[turn - 1, IS_UNCLOSED] and not gap and not (
            was_short and turn > 1 and self.gap_before(turn - 1) < 12
        )
        cdef bint is_next = lines == 1 and not is_open
        values[0] = (
            was_short if is_open else 2 + bucket(gap, 1, 8, 30, 120) if not paragraphs[self.tokens.count - 1]
            else 7 + (gap >= 1) + (gap >= 60) if not lines
            else 10 + bucket(gap, 1, 12, 50) + 4 * (not opens) if lines == 1
            else 18 + bucket(gap, 20, 50, 120, 300, 800)
        )
        if kind == UNTAGGED and (not opens or self.turns[turn, SUBJECT_AFTER] >= 0):
            kind = BY_ACTION
        values[1], values[2] = kind * 3 + 2 * (lines > 1) + is_next, max(self.of_turn(0, turn - 1), 0) * 2 + is_next
        values[3], values[4] = (<Py_UCS4>sign_at(&self.tokens, end - 2) == "?") * (1 + is_next), 0
        for token in range(max(self.turns[turn, TAG] - 3, 0), min(self.turns[turn, TAG] + 3, self.tokens.count)):
            if self.turns[turn, TAG] >= 0 and not self.tokens.depths[token]:
                values[4] = max(values[4], listed(&self.tokens, token, SPEECH_VERB) - 1)

    def potentials(self, const float[:, :, :, ::1] roles not None, const float[:, :, :, ::1] moves not None,
                   float blend):
        """The weights of each candidate as speaker and as addressee, and of each move. ``roles`` and ``moves`` have
        two sets of logarithms by feature and value, of which the second counts for ``blend``."""
        if not (roles.shape[0] == moves.shape[0] == roles.shape[3] == 2 and roles.shape[2] == moves.shape[2] == VALUES
                and (roles.shape[1], moves.shape[1]) == (FEATURE_COUNT, STEP_COUNT)):
            raise ValueError("the weights for speakers do not fit their features")
        results = np.zeros((2, self.turns.shape[0], CANDIDATES)), np.empty((self.turns.shape[0], moves.shape[3]))
        cdef double[:, :, ::1] of_roles = results[0]
        cdef double[:, ::1] of_moves = results[1]
        cdef const uint8_t[:, ::1] steps = self.steps
        cdef Py_ssize_t turn, c, part
        with nogil:
            for turn in range(self.turns.shape[0]):
                for c in range(2 * CANDIDATES):
                    if self.candidates[turn, c // 2] != -1:
                        of_roles[c % 2, turn, c // 2] = weigh(roles, &self.features[turn, c // 2, 0], c % 2, blend)
                for part in range(moves.shape[3]):
                    of_moves[turn, part] = weigh(moves, &steps[turn, 0], part, blend)
        return results[0][0], results[0][1], results[1]

    def decide(self, const double[:, ::1] speaking not None, const double[:, ::1] hearing not None):
        """From the candidates' probabilities. By turn: a mention of the speaker and of the addressee, or -1, and the
        speaker's probability. By mention: its move for core/editor.py, and the probability of that."""
        cdef Py_ssize_t count = self.turns.shape[0], mentions = self.labels.shape[0]
        if not np.shape(speaking) == np.shape(hearing) == (count, CANDIDATES):
            raise ValueError("the probabilities do not fit the turns")
        pairs, chances = np.empty((2, count), np.int32), np.empty((2, count), np.float32)
        moves, stated = np.empty(mentions, np.int32), np.empty(mentions, np.float32)
        choose(self, speaking, 0, pairs, chances)
        choose(self, hearing, 1, pairs, chances)
        move_pronouns(self, pairs, chances, moves, stated)
        name_pairs(self, pairs, chances, np.zeros(count, np.uint8))
        return pairs[0], pairs[1], chances[0], moves, stated


cdef inline double weigh(const float[:, :, :, ::1] weights, const uint8_t* values, Py_ssize_t part,
                         float blend) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t f
    for f in range(weights.shape[1]):
        total += (1 - blend) * weights[0, f, values[f], part] + blend * weights[1, f, values[f], part]
    return exp(min(max(total, -60), 60))


cdef inline int signed_bucket(float value, float a, float b, float c) noexcept nogil:
    return 0 if not value else 1 + bucket(abs(value), a, b, c) + 4 * (value > 0)


cdef bint all_fit(const int32_t[:, ::1] turns, const int32_t[:, ::1] attributes, Py_ssize_t tokens) noexcept nogil:
    cdef Py_ssize_t row, column
    for row in range(turns.shape[0]):
        if not 0 <= turns[row, TURN_START] < turns[row, TURN_END] <= tokens:
            return False
        for column in range(TAG, TURN_COLUMNS):
            if turns[row, column] >= tokens:
                return False
    for row in range(attributes.shape[0]):
        if not 0 <= attributes[row, AT_ANCHOR] < tokens:
            return False
    return True
