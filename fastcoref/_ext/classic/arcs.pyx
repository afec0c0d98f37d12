"""Arcs from each mention to its candidates: scored for decoding, or written out for training, by one loop."""

from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.math cimport INFINITY, NAN, isnan
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy, memset

from fastcoref._ext.classic.row cimport *  # no-cython-lint

import numpy as np

cdef extern from *:
    """
    /* Left to itself, GCC calls the pair's score from the loops, and reloads all that the mention has in common. */
    #if defined(__GNUC__)
    #undef CYTHON_INLINE
    #define CYTHON_INLINE inline __attribute__((always_inline))
    #endif
    """

include "pair_features.pxi"
include "group_features.pxi"

cdef enum:
    FAR_HEAD_MATCHES = 8  # past the reach, so many mentions with the same head word are still candidates
    RECENT_MEMBERS = 20  # where the reach is limited, a cluster's latest members stand for it in matches and placement

cpdef enum Candidate:  # what a mention is compared with
    MENTIONS  # each earlier mention
    CLUSTERS  # each cluster so far
    HISTORY  # all earlier mentions as one group: the anaphoricity classifier's view

cpdef enum Choice:  # which of the candidates above the threshold a mention joins
    CLOSEST
    BEST
    EVERY

cpdef enum Sample:  # which candidates become training instances
    ANAPHORS  # Soon's: an anaphor's closest true candidate, and those that are closer still
    JOINT  # these, and all candidates of a mention that starts an entity
    COMPLETE

cdef enum:  # the rows of `Arcs.scratch`, each a field of `State`
    SAME_HEAD_ROW, LABELS_ROW, LATEST_ROW, PREVIOUS_ROW, LISTED_FOR_ROW, CANDIDATES_ROW, MEMBERS_ROW, SCRATCH_ROWS

ctypedef struct State:  # of one pass from left to right
    Scorer scorer
    int size, reach, member_limit
    Candidate candidate
    Group* groups  # by label
    Group single  # for a group that is no cluster
    # Each of these has a place for every mention.
    int32_t* same_head  # the previous mention with the same head word
    int32_t* labels
    int32_t* latest  # by label
    int32_t* previous  # in the same cluster
    int32_t* listed_for  # the last mention that had this one as a far candidate
    int32_t* candidates
    int32_t* members
    # Decoding:
    const float* thresholds
    Choice choice
    int32_t* antecedents
    float* scores
    # Training. Without a place to write to, the instances are only counted.
    const int32_t* gold
    Sample sample
    int64_t n_instances, n_columns
    int32_t* out_arcs
    int64_t* out_ends
    int32_t* out_columns


cdef int list_candidates(State* state, int k) noexcept nogil:
    """Nearest first. A cluster is listed once, by its latest member."""
    cdef int count = 0, far = 0, first = max(k - state.reach, 0), j, latest
    cdef bint by_cluster = state.candidate == CLUSTERS
    for j in range(k - 1, first - 1, -1):
        state.candidates[count] = j
        count += (state.latest[state.labels[j]] == j) | (not by_cluster)
    j = state.same_head[k] if first > 0 and state.scorer.rows[k].kind != PRONOUN else NONE
    while j != NONE and far < FAR_HEAD_MATCHES:
        latest = state.latest[state.labels[j]] if by_cluster else j
        far += j < first
        if latest < first and state.listed_for[latest] != k:
            state.listed_for[latest] = k
            state.candidates[count] = latest
            count += 1
        j = state.same_head[j]
    return count


cdef inline int list_members(State* state, int label) noexcept nogil:
    """Latest first."""
    cdef int size = 0, member = state.latest[label]
    while member != NONE and size < state.member_limit:
        state.members[size] = member
        member = state.previous[member]
        size += 1
    return size


cdef void clear_clusters(State* state) noexcept nogil:
    cdef int k
    state.single.size = 0
    for k in range(state.size):
        state.latest[k] = state.listed_for[k] = NONE


cdef inline void add_member(State* state, int k, int label) noexcept nogil:
    if state.candidate == CLUSTERS:
        if state.latest[label] == NONE:
            state.groups[label].size = 0
        join(&state.scorer, &state.groups[label], k)
    elif state.candidate == HISTORY:
        join(&state.scorer, &state.single, k)
    state.labels[k] = label
    state.previous[k] = state.latest[label]
    state.latest[label] = k


cdef inline int root(int32_t* labels, int k) noexcept nogil:
    while labels[k] != k:
        labels[k] = labels[labels[k]]
        k = labels[k]
    return k


cdef inline bint decide(State* state, Group* group, const int32_t* members, int size, int k) noexcept nogil:
    """Weigh one candidate. True if no other need be seen."""
    cdef float score
    if size == 1:
        score = score_pair(&state.scorer, members[0], k)
    else:
        score = score_group(&state.scorer, group, members, size, k)
    if not score > state.thresholds[k]:
        return False
    if score > state.scores[k]:
        state.scores[k] = score
        state.antecedents[k] = members[0]
    if state.choice == EVERY:
        state.labels[root(state.labels, k)] = root(state.labels, members[0])
    return state.choice == CLOSEST


cdef bint record(State* state, Group* group, const int32_t* members, int size, int k) noexcept nogil:
    """Write one training instance. True if it is the mention's last."""
    if state.candidate == MENTIONS:
        group.size = 0
        join(&state.scorer, group, members[0])
    cdef int n_columns = group_columns(&state.scorer, group, members, size, k)
    if state.out_arcs != NULL:
        memcpy(state.out_columns + state.n_columns, state.scorer.columns, n_columns * sizeof(int32_t))
        state.out_arcs[2 * state.n_instances] = k
        state.out_arcs[2 * state.n_instances + 1] = members[0]
        state.out_ends[state.n_instances + 1] = state.n_columns + n_columns
    state.n_instances += 1
    state.n_columns += n_columns
    return state.sample != COMPLETE and state.gold[members[0]] == state.gold[k]


cdef void left_to_right(State* state) noexcept nogil:
    """Show each mention its candidates, nearest first, then put it in a cluster: the chosen one, or the gold one."""
    cdef bint training = state.gold != NULL
    cdef int k, i, count, label, size
    cdef const int32_t* members
    cdef Group* group = &state.single
    clear_clusters(state)
    for k in range(state.size):
        state.labels[k] = k
        if training:
            count = 0 if state.sample == ANAPHORS and state.latest[state.gold[k]] == NONE else list_candidates(state, k)
        else:
            count = 0 if state.thresholds[k] == INFINITY else list_candidates(state, k)
            take_mention(&state.scorer, k)
        size = count if state.candidate == HISTORY else 1
        for i in range(min(count, 1) if state.candidate == HISTORY else count):
            members = &state.candidates[i]
            if state.candidate == CLUSTERS:
                label = state.labels[members[0]]
                group, members, size = &state.groups[label], state.members, list_members(state, label)
            if record(state, group, members, size, k) if training else decide(state, group, members, size, k):
                break
        if training:
            add_member(state, k, state.gold[k])
        elif state.choice != EVERY:
            add_member(state, k, k if state.antecedents[k] == NONE else state.labels[state.antecedents[k]])


cdef void number_clusters(State* state, int32_t* numbers) noexcept nogil:
    """0, 1, 2, ... in order of first appearance. `numbers` starts as NONE."""
    cdef int k, label, count = 0
    for k in range(state.size):
        label = root(state.labels, k)
        if numbers[label] == NONE:
            numbers[label] = count
            count += 1
        numbers[k] = numbers[label]


cdef inline bint outside(int value, Py_ssize_t limit) noexcept nogil:
    return value < 0 or value >= limit


cdef bint is_damaged(const Row* row, Py_ssize_t n_words) noexcept nogil:
    return (
        outside(row.start, n_words) or outside(row.end, n_words + 1) or outside(row.kind, KINDS)
        or outside(row.form, FORMS) or outside(row.number, NUMBERS) or outside(row.gender, GENDERS)
        or outside(row.semantic_class, CLASSES) or outside(row.determiner, DETERMINERS) or outside(row.role, ROLES)
        or outside(row.reflexive, 2) or outside(row.nested, 2)
    )


cdef class Arcs:
    """The arcs of one document under one feature set. Not for sharing between threads.

    A mention's candidates are the `reach` mentions before it, and a few farther ones with its head word.
    """

    cdef State state
    cdef const Row[::1] rows
    cdef const int32_t[::1] words
    cdef const float[::1] weights
    cdef uint8_t[:, ::1] keys
    cdef int32_t[:, ::1] scratch

    def __cinit__(self, rows, const int32_t[::1] word_ids not None, int sets, int reach):
        cdef State* state = &self.state
        cdef int size = len(rows), k, trait
        if reach < 1:
            raise ValueError("the reach must be at least 1")
        self.rows = rows.copy()  # what is checked here cannot change afterwards
        self.words = word_ids
        self.keys = np.empty((size + 1, TRAITS), dtype=np.uint8)
        for k in range(size):
            if is_damaged(&self.rows[k], len(word_ids)):
                raise ValueError(f"row {k} has a value out of range")
            for trait in range(TRAITS):
                self.keys[k, trait] = trait_key(trait, &self.rows[k])
                state.scorer.holders[trait][self.keys[k, trait]] = &self.rows[k]
        if size:
            state.scorer.rows, state.scorer.words = &self.rows[0], &self.words[0]
        state.scorer.keys, state.scorer.sets = &self.keys[0, 0], sets
        lay_out(&state.scorer)
        state.size, state.reach, state.member_limit = size, min(reach, size), size if size <= reach else RECENT_MEMBERS

        self.scratch = scratch = np.full((SCRATCH_ROWS, size + 1), NONE, dtype=np.int32)
        if size > reach:
            order = np.argsort(rows["head_word"], kind="stable")
            repeats = np.diff(rows["head_word"][order]) == 0
            scratch[SAME_HEAD_ROW, order[1:][repeats]] = order[:size - 1][repeats]
        state.same_head, state.labels = &self.scratch[SAME_HEAD_ROW, 0], &self.scratch[LABELS_ROW, 0]
        state.latest, state.previous = &self.scratch[LATEST_ROW, 0], &self.scratch[PREVIOUS_ROW, 0]
        state.listed_for = &self.scratch[LISTED_FOR_ROW, 0]
        state.candidates, state.members = &self.scratch[CANDIDATES_ROW, 0], &self.scratch[MEMBERS_ROW, 0]

    def __dealloc__(self):
        PyMem_Free(self.state.groups)

    cdef void compare_with(self, Candidate candidate):
        self.state.candidate = candidate if candidate in (CLUSTERS, HISTORY) else MENTIONS
        # How far away the start of the document is says nothing about a mention.
        self.state.scorer.placement_limit = RECENT_MEMBERS if candidate == HISTORY else self.state.size
        if candidate == CLUSTERS and self.state.groups == NULL:
            self.state.groups = <Group*>PyMem_Calloc(self.state.size + 1, sizeof(Group))
            if self.state.groups == NULL:
                raise MemoryError()

    cdef void set_weights(self, const float[::1] weights):
        if weights is None or len(weights) != QUANTIFIERS * self.state.scorer.offsets[PARTS] or not len(weights):
            raise ValueError("the weights do not fit the feature set")
        self.weights = weights
        self.state.scorer.weights = &weights[0]
        tabulate_traits(&self.state.scorer)

    cdef const int32_t[::1] checked_indices(self, indices, int count, int limit):
        """A copy with one more item, so that there is always a first."""
        cdef const int32_t[::1] copy = np.append(indices, 0).astype(np.int32)
        if len(copy) != count + 1 or any(outside(copy[i], limit) for i in range(count)):
            raise ValueError("the labels or members do not fit the mentions")
        return copy

    def link(self, weights, Candidate candidate, Choice choice, thresholds):
        """Labels, antecedents and their scores (-inf for none). A link needs a score above its mention's threshold."""
        cdef int size = self.state.size
        cdef const float[::1] threshold_view = np.append(thresholds, 0).astype(np.float32)
        if len(threshold_view) != size + 1 or (choice == EVERY and candidate != MENTIONS):
            raise ValueError("there must be one threshold for each mention, and a closure needs pairs")
        self.set_weights(weights)
        self.compare_with(candidate)
        antecedents, scores = np.full(size + 1, NONE, dtype=np.int32), np.full(size + 1, -np.inf, dtype=np.float32)
        labels = antecedents.copy()
        cdef int32_t[::1] antecedent_view = antecedents, label_view = labels
        cdef float[::1] score_view = scores
        self.state.choice, self.state.gold, self.state.thresholds = choice, NULL, &threshold_view[0]
        self.state.antecedents, self.state.scores = &antecedent_view[0], &score_view[0]
        with nogil:
            left_to_right(&self.state)
            number_clusters(&self.state, &label_view[0])
        return labels[:size], antecedents[:size], scores[:size]

    def instances(self, gold_labels, Candidate candidate, Sample sample):
        """(instances, 2) mentions with their candidate's latest member, and the instances' columns in CSR form."""
        cdef const int32_t[::1] gold = self.checked_indices(gold_labels, self.state.size, self.state.size)
        self.compare_with(candidate)
        self.state.sample, self.state.gold, self.state.out_arcs = sample, &gold[0], NULL
        self.state.n_instances = self.state.n_columns = 0
        with nogil:
            left_to_right(&self.state)
        cdef int64_t n_instances = self.state.n_instances, n_columns = self.state.n_columns
        cdef int32_t[:, ::1] arcs = np.empty((n_instances + 1, 2), dtype=np.int32)
        cdef int64_t[::1] ends = np.zeros(n_instances + 1, dtype=np.int64)
        cdef int32_t[::1] columns = np.empty(n_columns + 1, dtype=np.int32)
        self.state.out_arcs, self.state.out_ends, self.state.out_columns = &arcs[0, 0], &ends[0], &columns[0]
        self.state.n_instances = self.state.n_columns = 0
        with nogil:
            left_to_right(&self.state)
        return np.asarray(arcs)[:n_instances], np.asarray(columns)[:n_columns], np.asarray(ends)

    def matrix(self, weights):
        """The score of every pair: symmetric, with zeros on the diagonal."""
        self.set_weights(weights)
        result = np.zeros((self.state.size, self.state.size), dtype=np.float32)
        cdef float[:, ::1] scores = result
        cdef int j, k
        with nogil:
            for k in range(self.state.size):
                take_mention(&self.state.scorer, k)
                for j in range(k):
                    scores[k, j] = scores[j, k] = score_pair(&self.state.scorer, j, k)
        return result

    def best_within(self, weights, labels):
        """For a given partition, each mention's best antecedent in its own cluster, and that link's score."""
        cdef const int32_t[::1] given = self.checked_indices(labels, self.state.size, self.state.size)
        cdef int32_t[::1] antecedents = np.full(self.state.size, NONE, dtype=np.int32)
        cdef float[::1] scores = np.full(self.state.size, -np.inf, dtype=np.float32)
        cdef int i, k
        cdef float score
        self.set_weights(weights)
        self.compare_with(MENTIONS)
        with nogil:
            clear_clusters(&self.state)
            for k in range(self.state.size):
                take_mention(&self.state.scorer, k)
                for i in range(list_members(&self.state, given[k])):
                    score = score_pair(&self.state.scorer, self.state.members[i], k)
                    if score > scores[k]:
                        scores[k], antecedents[k] = score, self.state.members[i]
                add_member(&self.state, k, given[k])
        return np.asarray(antecedents), np.asarray(scores)

    def describe(self, members, int mention):
        """The columns for a mention and a group of earlier ones."""
        cdef int i, size = len(members)
        if size == 0 or outside(mention, self.state.size):
            raise ValueError("no such mention or group")
        cdef const int32_t[::1] latest_first = self.checked_indices(np.sort(members)[::-1], size, mention)
        self.compare_with(MENTIONS)
        self.state.single.size = 0
        for i in range(size):
            join(&self.state.scorer, &self.state.single, latest_first[i])
        size = min(size, self.state.member_limit)
        size = group_columns(&self.state.scorer, &self.state.single, &latest_first[0], size, mention)
        return np.array([self.state.scorer.columns[i] for i in range(size)], dtype=np.int32)
