"""The default model's cluster ranker: one left-to-right pass, in which each mention joins an entity or starts one.

Training runs this same pass with a Trace, and so learns from the entities that the model itself builds.
"""

import numpy as np

from libc.float cimport FLT_MAX
from libc.math cimport INFINITY, NAN, expf, logf
from libc.stdint cimport int16_t, int32_t, uint8_t, uint64_t

from fastcoref._ext.cpu cimport Kernels, active
from fastcoref._ext.neural.layers cimport Linear
from fastcoref._ext.neural.profiles cimport (
    ADDRESSEE, COMMON, CONNECTORS, FEMININE, KEYS, MASCULINE, NAME, PLURAL, SPEAKER, SPEAKERS, Profile, Profiles,
    WordSet, coarse, holds, insert,
)
from fastcoref._ext.text.words cimport table_size

include "pairs.pxi"

cpdef enum:  # a mention's row of projections: these parts, each as wide as a feature's weights, then "new entity"
    AS_MENTION, MENTION_GATE, AS_ANTECEDENT, ANTECEDENT_GATE, AS_DESCRIPTION, PARTS

cpdef enum:
    MOST_CANDIDATES = 64
    NO_CHARACTER = -2
    NARRATOR = -3

cdef enum:
    NEAREST_FOR_PRONOUN = 20
    NEAREST = 12
    RECENT_ENTITIES = 12
    SEARCHED_FOR_LIKENESS = 80
    STEPS_PER_KEY = 16
    ENTITIES_PER_KEY = 5

cdef float LIKE_ENOUGH = 0.5
cdef float BY_RULE = INFINITY

FEATURE_OFFSETS = np.cumsum([0] + [size for _, size in FEATURES]).astype(np.int32)
cdef const int32_t[::1] feature_offsets = FEATURE_OFFSETS


cdef class Trace:
    """What the pass saw for the mentions from ``first`` to ``last`` (exclusive). Unused candidates are -1."""

    cdef Py_ssize_t first, last
    cdef readonly int32_t[:, ::1] candidates, descriptions
    cdef readonly int16_t[:, :, ::1] features

    def __cinit__(self, Py_ssize_t first, Py_ssize_t last):
        self.first, self.last = first, last
        self.candidates = np.full((last - first, MOST_CANDIDATES), -1, dtype=np.int32)
        self.descriptions = np.zeros_like(self.candidates)
        self.features = np.zeros((last - first, MOST_CANDIDATES, FEATURE_COUNT), dtype=np.int16)


def link(Profiles profiles not None, const float[:, ::1] projections not None, const int32_t[::1] persons not None,
         const float[:, ::1] feature_weights not None, Linear hidden not None, const float[::1] output not None,
         bint parsed, float bias, Trace trace=None):
    """Returns, for each mention: its entity's first mention, its antecedent or -1, and that link's log-odds.
    These are infinite for a link that a rule made.

    Mentions with the same number in ``persons`` end in one entity, and those with different ones never do; -1 is free.
    NO_CHARACTER may join any entity but those, and a NARRATOR shares an entity only with "I" and "you".
    """
    cdef Py_ssize_t count = profiles.count, width = feature_weights.shape[1]
    if not (
        feature_weights.shape[0] == FEATURE_OFFSETS[FEATURE_COUNT] and width == hidden.inputs and width % 64 == 0
        and output.shape[0] == hidden.outputs and projections.shape[1] > PARTS * width
        and projections.shape[0] == persons.shape[0] == count and (not count or np.max(persons) < count)
    ):
        raise ValueError("the linker's weights and mentions do not fit together")
    cdef Pass state = Pass(profiles, hidden)
    state.projections, state.persons = projections, persons
    state.feature_weights, state.output = feature_weights, output
    state.parsed, state.bias, state.trace = parsed, bias, trace
    with nogil:
        state.run()
    return np.asarray(state.entity_of), np.asarray(state.antecedents), np.asarray(state.log_odds)


cdef class Pass:
    cdef Profiles profiles
    cdef Linear hidden
    cdef Trace trace
    cdef const float[:, ::1] projections, feature_weights
    cdef const float[::1] output
    cdef const int32_t[::1] persons
    cdef bint parsed
    cdef float bias

    cdef int32_t[::1] entity_of, antecedents  # an entity's number is that of its first mention
    cdef float[::1] log_odds
    cdef uint8_t[::1] entity_memory
    cdef Entity* entities
    cdef int32_t most_recent
    cdef int32_t[::1] entity_of_person
    # Mentions that share a key form a chain of postings, newest first. A posting is mention * KEYS + key.
    cdef int32_t[::1] newest_posting, older_posting
    cdef int32_t[::1] offered_to, entity_offered_to  # the mention that last had this one as a candidate

    cdef int32_t candidates[64]
    cdef float scores[64]
    cdef int candidate_count
    cdef float[::1] layers, shares

    def __cinit__(self, Profiles profiles, Linear hidden):
        count = profiles.count
        self.profiles, self.hidden, self.most_recent = profiles, hidden, -1
        self.entity_of, self.antecedents, self.entity_of_person, self.offered_to, self.entity_offered_to = np.full(
            (5, count), -1, dtype=np.int32
        )
        self.log_odds, self.shares = np.zeros((2, count), dtype=np.float32)
        self.entity_memory = np.zeros((count + 1) * sizeof(Entity), dtype=np.uint8)
        self.entities = <Entity*>&self.entity_memory[0]
        self.newest_posting = np.full(table_size(count * KEYS), -1, dtype=np.int32)
        self.older_posting = np.empty(count * KEYS, dtype=np.int32)
        self.layers = np.empty(MOST_CANDIDATES * (hidden.inputs + hidden.outputs), dtype=np.float32)

    cdef void run(self) noexcept nogil:
        cdef int32_t k
        for k in range(<int32_t>self.profiles.count):
            self.gather_candidates(k)
            self.score_candidates(k)
            self.decide(k)
        self.settle()

    cdef inline int32_t entity(self, int32_t mention) noexcept nogil:
        return self.entities[self.entity_of[mention]].merged_into

    cdef inline void offer(self, int32_t k, int32_t j) noexcept nogil:
        if self.offered_to[j] != k and self.candidate_count < MOST_CANDIDATES:
            self.offered_to[j] = self.entity_offered_to[self.entity(j)] = k
            self.candidates[self.candidate_count] = j
            self.candidate_count += 1

    cdef inline float likeness(self, const Profile* k, const Profile* j) noexcept nogil:
        return active().dot_bytes(k.vector, j.vector, self.profiles.vector_width) * k.inverse_norm * j.inverse_norm

    cdef void gather_candidates(self, int32_t k) noexcept nogil:
        cdef const Profile* rows = self.profiles.rows
        cdef int32_t j, entity = self.most_recent, nearest = NEAREST_FOR_PRONOUN if is_pronoun(rows + k) else NEAREST
        cdef int key
        self.candidate_count = 0
        for j in range(k - 1, max(k - nearest, 0) - 1, -1):
            self.offer(k, j)
        if self.persons[k] >= 0 and self.entity_of_person[self.persons[k]] >= 0:
            self.offer(k, self.entities[self.entity_of_person[self.persons[k]]].described)
        for key in range(KEYS):
            if rows[k].keys[key]:
                self.follow_key(k, key)
        for _ in range(RECENT_ENTITIES):
            if entity >= 0:
                self.offer(k, self.entities[entity].last)
                entity = self.entities[entity].less_recent
        if not is_pronoun(rows + k):
            for j in range(k - nearest - 1, max(k - SEARCHED_FOR_LIKENESS, 0) - 1, -1):
                if not is_pronoun(rows + j) and self.likeness(rows + k, rows + j) > LIKE_ENOUGH:
                    if self.entity_offered_to[self.entity(j)] != k:
                        self.offer(k, j)

    cdef void follow_key(self, int32_t k, int key) noexcept nogil:
        """Offers the latest mentions that have this key, one for each entity, and then posts k under it."""
        cdef const Profile* rows = self.profiles.rows
        cdef uint64_t wanted = rows[k].keys[key]
        cdef Py_ssize_t mask = self.newest_posting.shape[0] - 1, slot = (wanted >> 8) & mask
        cdef int32_t posting = self.newest_posting[slot], j
        cdef int32_t found[ENTITIES_PER_KEY]
        cdef int count = 0, i
        while posting >= 0 and rows[posting // KEYS].keys[posting % KEYS] != wanted:
            slot = (slot + 1) & mask
            posting = self.newest_posting[slot]
        self.older_posting[k * KEYS + key], self.newest_posting[slot] = posting, k * KEYS + key
        for _ in range(STEPS_PER_KEY):
            if posting < 0 or count == ENTITIES_PER_KEY:
                break
            j, posting = posting // KEYS, self.older_posting[posting]
            if j == k:
                continue
            found[count], i = self.entity(j), 0
            while found[i] != found[count]:
                i += 1
            if i == count:
                count += 1
                self.offer(k, j)

    cdef void score_candidates(self, int32_t k) noexcept nogil:
        cdef const Kernels* kernels = active()
        cdef const Profile* rows = self.profiles.rows
        cdef int width = self.hidden.inputs, c, f
        cdef float* first = &self.layers[0]
        cdef float* second = first + MOST_CANDIDATES * width
        cdef const float* weights = &self.feature_weights[0, 0]
        cdef const float* terms[FEATURE_COUNT + 3]
        cdef int values[FEATURE_COUNT]
        cdef Entity* entity
        cdef int32_t j, agreeing = 0
        cdef float to_mention = 0, to_entity = 0
        cdef bint traced = self.trace is not None and self.trace.first <= k < self.trace.last
        terms[FEATURE_COUNT] = &self.projections[k, AS_MENTION * width]
        for c in range(self.candidate_count):
            j = self.candidates[c]
            entity = self.entities + self.entity(j)
            if not is_pronoun(rows + k):
                to_mention = self.likeness(rows + k, rows + j)
                to_entity = to_mention if entity.described == j else self.likeness(rows + k, rows + entity.described)
            describe_pair(rows + k, rows + j, to_mention, self.parsed, values)
            describe_entity(rows + k, rows + j, rows + entity.last, entity, to_entity, values)
            if entity.ranked_for != k and same_type(rows + k, rows + j) and rows[k].is_plural == rows[j].is_plural:
                entity.ranked_for, entity.rank = k, agreeing
                agreeing += 1
            describe_types(rows + k, rows + j, rows + entity.described,
                           entity.rank if entity.ranked_for == k else -1, values)
            for f in range(FEATURE_COUNT):
                terms[f] = weights + (feature_offsets[f] + values[f]) * width
            terms[FEATURE_COUNT + 1] = &self.projections[j, AS_ANTECEDENT * width]
            terms[FEATURE_COUNT + 2] = &self.projections[entity.described, AS_DESCRIPTION * width]
            kernels.gated_sum(&self.projections[k, MENTION_GATE * width],
                              &self.projections[j, ANTECEDENT_GATE * width],
                              terms, FEATURE_COUNT + 3, width, first + c * width)
            if traced:
                self.trace.candidates[k - self.trace.first, c] = j
                self.trace.descriptions[k - self.trace.first, c] = entity.described
                for f in range(FEATURE_COUNT):
                    self.trace.features[k - self.trace.first, c, f] = <int16_t>(feature_offsets[f] + values[f])
        self.hidden.apply(first, self.candidate_count, 0, second)
        for c in range(self.candidate_count):
            self.scores[c] = kernels.dot(second + c * self.hidden.outputs, &self.output[0], self.hidden.outputs)

    cdef inline bint may_join(self, int32_t k, const Entity* entity) noexcept nogil:
        cdef const Profile* mention = self.profiles.rows + k
        cdef int32_t person = self.persons[k]
        if entity.person == NARRATOR:
            return mention.group == SPEAKER or mention.group == ADDRESSEE
        if person == NARRATOR:
            return entity.size == entity.groups[SPEAKER] + entity.groups[ADDRESSEE]
        return not (
            (person != -1 and entity.person != -1 and max(person, entity.person) >= 0)
            or contradicts_title(mention, entity)
            or names_another(mention, entity) or is_piece_of(mention, self.profiles.rows + entity.last)
        )

    cdef void decide(self, int32_t k) noexcept nogil:
        """An entity's share is the summed probability of its mentions; the largest must beat "new entity"."""
        cdef float new = self.projections[k, PARTS * self.hidden.inputs], top = new, total, best_score = -FLT_MAX
        cdef int32_t person = self.persons[k], known = self.entity_of_person[person] if person >= 0 else -1
        cdef int32_t entity, best = -1
        cdef int c
        for c in range(self.candidate_count):
            top = max(top, self.scores[c])
            self.shares[self.entity(self.candidates[c])] = 0
        total = expf(new - top)
        for c in range(self.candidate_count):
            entity = self.entity(self.candidates[c])
            if entity == known or self.may_join(k, self.entities + entity):
                self.shares[entity] += expf(self.scores[c] - top)
                total += expf(self.scores[c] - top)
                if best < 0 or self.shares[entity] > self.shares[best]:
                    best = entity
        if best >= 0 and not logf(self.shares[best]) + self.bias > new - top:
            best = -1
        self.log_odds[k] = NAN if best < 0 else logf(self.shares[best] / max(total - self.shares[best], 1e-6 * total))
        for c in range(self.candidate_count):
            if self.entity(self.candidates[c]) == best and self.scores[c] > best_score:
                best_score, self.antecedents[k] = self.scores[c], self.candidates[c]
        if known >= 0 and best != known:
            # A named entity is never merged away, so merged_into needs to be followed only once.
            if best >= 0 and self.log_odds[k] > 0:
                self.entities[best].merged_into = known
                if self.entities[best].size > 1:
                    self.unlist(best)
            else:
                self.antecedents[k], self.log_odds[k] = self.entities[known].described, BY_RULE
            best = known
        self.join(k, k if best < 0 else best)

    cdef void settle(self) noexcept nogil:
        """Gives a quotation's "I" to its speaker, who is often named only afterwards. Then numbers the entities by
        their first mentions, and mends the links that this and merging have broken."""
        cdef const Profile* rows = self.profiles.rows
        cdef int32_t k, count = <int32_t>self.profiles.count
        cdef Entity* entity
        for k in range(count):
            self.entity_of[k] = self.entity(k)
        for k in range(count):
            self.entities[k].size = 0
            if rows[k].group == SPEAKER and rows[k].quoted_from >= 0:
                self.entity_of[k] = self.entity_of[rows[k].quoted_from]
        for k in range(count):
            entity = self.entities + self.entity_of[k]
            if not entity.size:
                entity.merged_into, self.antecedents[k], self.log_odds[k] = k, -1, NAN
            elif self.antecedents[k] < 0 or self.entity_of[self.antecedents[k]] != entity.merged_into:
                self.antecedents[k], self.log_odds[k] = entity.last, BY_RULE
            entity.size += 1
            entity.last, self.entity_of[k] = k, entity.merged_into

    cdef void join(self, int32_t k, int32_t number) noexcept nogil:
        cdef Entity* entity = self.entities + number
        self.entity_of[k] = number
        if number == k:
            entity.merged_into, entity.described, entity.person = k, k, -1
        else:
            if entity.size > 1:
                self.unlist(number)
            entity.more_recent, entity.less_recent = -1, self.most_recent
            if self.most_recent >= 0:
                self.entities[self.most_recent].more_recent = number
            self.most_recent = number
        if self.persons[k] >= 0:
            entity.person, self.entity_of_person[self.persons[k]] = self.persons[k], number
        elif self.persons[k] != -1:
            entity.person = self.persons[k]
        add_mention(entity, self.profiles.rows + k, k)

    cdef void unlist(self, int32_t number) noexcept nogil:
        cdef const Entity* entity = self.entities + number
        if entity.less_recent >= 0:
            self.entities[entity.less_recent].more_recent = entity.more_recent
        if entity.more_recent >= 0:
            self.entities[entity.more_recent].less_recent = entity.less_recent
        else:
            self.most_recent = entity.less_recent
