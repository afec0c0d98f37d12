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
    FAR_NAMESAKES = 8  # past the reach, so many mentions with the same head word are still candidates
    RECENT_MEMBERS = 20  # where the reach is limited, a cluster's latest members stand for it in matches and placement

cpdef enum Candidate:  # what a mention is compared with
    MENTIONS  # each earlier mention
    CLUSTERS  # each cluster so far
    HISTORY  # all earlier mentions as one group: the anaphoricity classifier's view

cpdef enum Choice:  # which of the candidates above the floor a mention joins
    CLOSEST
    BEST
    EVERY

cpdef enum Sample:  # which candidates become training instances
    ANAPHORS  # Soon's: an anaphor's closest true candidate, and those that are closer still
    JOINT  # these, and all candidates of a mention that starts an entity
    COMPLETE

ctypedef struct Walk:
    Scorer scorer
    int size, reach, member_limit
    Candidate candidate
    Group* groups  # by label
    Group single  # for a group that is no cluster
    # Each of these has a place for every mention.
    int32_t* namesakes  # the previous mention with the same head word
    int32_t* labels
    int32_t* latest  # by label
    int32_t* previous  # in the same cluster
    int32_t* listed_for  # the last mention that had this one as a far candidate
    int32_t* candidates
    int32_t* members
    # Decoding:
    const float* floors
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


cdef int list_candidates(Walk* walk, int k) noexcept nogil:
    """Nearest first. A cluster is listed once, by its latest member."""
    cdef int count = 0, far = 0, first = max(k - walk.reach, 0), j, latest
    cdef bint by_cluster = walk.candidate == CLUSTERS
    for j in range(k - 1, first - 1, -1):
        walk.candidates[count] = j
        count += (walk.latest[walk.labels[j]] == j) | (not by_cluster)
    j = walk.namesakes[k] if first > 0 and walk.scorer.rows[k].kind != PRONOUN else NONE
    while j != NONE and far < FAR_NAMESAKES:
        latest = walk.latest[walk.labels[j]] if by_cluster else j
        far += j < first
        if latest < first and walk.listed_for[latest] != k:
            walk.listed_for[latest] = k
            walk.candidates[count] = latest
            count += 1
        j = walk.namesakes[j]
    return count


cdef inline int list_members(Walk* walk, int label) noexcept nogil:
    """Latest first."""
    cdef int size = 0, member = walk.latest[label]
    while member != NONE and size < walk.member_limit:
        walk.members[size] = member
        member = walk.previous[member]
        size += 1
    return size


cdef void forget_clusters(Walk* walk) noexcept nogil:
    cdef int k
    walk.single.size = 0
    for k in range(walk.size):
        walk.latest[k] = walk.listed_for[k] = NONE


cdef inline void add_member(Walk* walk, int k, int label) noexcept nogil:
    if walk.candidate == CLUSTERS:
        if walk.latest[label] == NONE:
            walk.groups[label].size = 0
        join(&walk.scorer, &walk.groups[label], k)
    elif walk.candidate == HISTORY:
        join(&walk.scorer, &walk.single, k)
    walk.labels[k] = label
    walk.previous[k] = walk.latest[label]
    walk.latest[label] = k


cdef inline int root(int32_t* labels, int k) noexcept nogil:
    while labels[k] != k:
        labels[k] = labels[labels[k]]
        k = labels[k]
    return k


cdef inline bint decide(Walk* walk, Group* group, const int32_t* members, int size, int k) noexcept nogil:
    """Weigh one candidate. True if no other need be seen."""
    cdef float score
    if size == 1:
        score = score_pair(&walk.scorer, members[0], k)
    else:
        score = score_group(&walk.scorer, group, members, size, k)
    if not score > walk.floors[k]:
        return False
    if score > walk.scores[k]:
        walk.scores[k] = score
        walk.antecedents[k] = members[0]
    if walk.choice == EVERY:
        walk.labels[root(walk.labels, k)] = root(walk.labels, members[0])
    return walk.choice == CLOSEST


cdef bint record(Walk* walk, Group* group, const int32_t* members, int size, int k) noexcept nogil:
    """Write one training instance. True if it is the mention's last."""
    if walk.candidate == MENTIONS:
        group.size = 0
        join(&walk.scorer, group, members[0])
    cdef int n_columns = group_columns(&walk.scorer, group, members, size, k)
    if walk.out_arcs != NULL:
        memcpy(walk.out_columns + walk.n_columns, walk.scorer.columns, n_columns * sizeof(int32_t))
        walk.out_arcs[2 * walk.n_instances] = k
        walk.out_arcs[2 * walk.n_instances + 1] = members[0]
        walk.out_ends[walk.n_instances + 1] = walk.n_columns + n_columns
    walk.n_instances += 1
    walk.n_columns += n_columns
    return walk.sample != COMPLETE and walk.gold[members[0]] == walk.gold[k]


cdef void left_to_right(Walk* walk) noexcept nogil:
    """Show each mention its candidates, nearest first, then put it in a cluster: the chosen one, or the gold one."""
    cdef bint training = walk.gold != NULL
    cdef int k, i, count, label, size
    cdef const int32_t* members
    cdef Group* group = &walk.single
    forget_clusters(walk)
    for k in range(walk.size):
        walk.labels[k] = k
        if training:
            count = 0 if walk.sample == ANAPHORS and walk.latest[walk.gold[k]] == NONE else list_candidates(walk, k)
        else:
            count = 0 if walk.floors[k] == INFINITY else list_candidates(walk, k)
            take_mention(&walk.scorer, k)
        size = count if walk.candidate == HISTORY else 1
        for i in range(min(count, 1) if walk.candidate == HISTORY else count):
            members = &walk.candidates[i]
            if walk.candidate == CLUSTERS:
                label = walk.labels[members[0]]
                group, members, size = &walk.groups[label], walk.members, list_members(walk, label)
            if record(walk, group, members, size, k) if training else decide(walk, group, members, size, k):
                break
        if training:
            add_member(walk, k, walk.gold[k])
        elif walk.choice != EVERY:
            add_member(walk, k, k if walk.antecedents[k] == NONE else walk.labels[walk.antecedents[k]])


cdef void number_clusters(Walk* walk, int32_t* numbers) noexcept nogil:
    """0, 1, 2, ... in order of first appearance. `numbers` starts as NONE."""
    cdef int k, label, count = 0
    for k in range(walk.size):
        label = root(walk.labels, k)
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

    cdef Walk walk
    cdef const Row[::1] rows
    cdef const int32_t[::1] words
    cdef const float[::1] weights
    cdef uint8_t[:, ::1] keys
    cdef int32_t[:, ::1] room

    def __cinit__(self, rows, const int32_t[::1] word_ids not None, int sets, int reach):
        cdef Walk* walk = &self.walk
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
                walk.scorer.holders[trait][self.keys[k, trait]] = &self.rows[k]
        if size:
            walk.scorer.rows, walk.scorer.words = &self.rows[0], &self.words[0]
        walk.scorer.keys, walk.scorer.sets = &self.keys[0, 0], sets
        lay_out(&walk.scorer)
        walk.size, walk.reach, walk.member_limit = size, min(reach, size), size if size <= reach else RECENT_MEMBERS

        self.room = room = np.full((7, size + 1), NONE, dtype=np.int32)
        if size > reach:
            order = np.argsort(rows["head_word"], kind="stable")
            repeats = np.diff(rows["head_word"][order]) == 0
            room[0, order[1:][repeats]] = order[:size - 1][repeats]
        walk.namesakes, walk.labels, walk.latest = &self.room[0, 0], &self.room[1, 0], &self.room[2, 0]
        walk.previous, walk.listed_for = &self.room[3, 0], &self.room[4, 0]
        walk.candidates, walk.members = &self.room[5, 0], &self.room[6, 0]

    def __dealloc__(self):
        PyMem_Free(self.walk.groups)

    cdef void compare_with(self, Candidate candidate):
        self.walk.candidate = candidate if candidate in (CLUSTERS, HISTORY) else MENTIONS
        # How far away the start of the document is says nothing about a mention.
        self.walk.scorer.placement_limit = RECENT_MEMBERS if candidate == HISTORY else self.walk.size
        if candidate == CLUSTERS and self.walk.groups == NULL:
            self.walk.groups = <Group*>PyMem_Calloc(self.walk.size + 1, sizeof(Group))
            if self.walk.groups == NULL:
                raise MemoryError()

    cdef void set_weights(self, const float[::1] weights):
        if weights is None or len(weights) != QUANTIFIERS * self.walk.scorer.offsets[PARTS] or not len(weights):
            raise ValueError("the weights do not fit the feature set")
        self.weights = weights
        self.walk.scorer.weights = &weights[0]
        tabulate_traits(&self.walk.scorer)

    cdef const int32_t[::1] checked_indices(self, indices, int count, int limit):
        """A copy with one more item, so that there is always a first."""
        cdef const int32_t[::1] copy = np.append(indices, 0).astype(np.int32)
        if len(copy) != count + 1 or any(outside(copy[i], limit) for i in range(count)):
            raise ValueError("the labels or members do not fit the mentions")
        return copy

    def link(self, weights, Candidate candidate, Choice choice, floors):
        """Labels, antecedents and their scores (-inf for none). A link needs a score above its mention's floor."""
        cdef int size = self.walk.size
        cdef const float[::1] floor_view = np.append(floors, 0).astype(np.float32)
        if len(floor_view) != size + 1 or (choice == EVERY and candidate != MENTIONS):
            raise ValueError("there must be one floor for each mention, and a closure needs pairs")
        self.set_weights(weights)
        self.compare_with(candidate)
        antecedents, scores = np.full(size + 1, NONE, dtype=np.int32), np.full(size + 1, -np.inf, dtype=np.float32)
        labels = antecedents.copy()
        cdef int32_t[::1] antecedent_view = antecedents, label_view = labels
        cdef float[::1] score_view = scores
        self.walk.choice, self.walk.gold, self.walk.floors = choice, NULL, &floor_view[0]
        self.walk.antecedents, self.walk.scores = &antecedent_view[0], &score_view[0]
        with nogil:
            left_to_right(&self.walk)
            number_clusters(&self.walk, &label_view[0])
        return labels[:size], antecedents[:size], scores[:size]

    def instances(self, gold_labels, Candidate candidate, Sample sample):
        """(instances, 2) mentions with their candidate's latest member, and the instances' columns in CSR form."""
        cdef const int32_t[::1] gold = self.checked_indices(gold_labels, self.walk.size, self.walk.size)
        self.compare_with(candidate)
        self.walk.sample, self.walk.gold, self.walk.out_arcs = sample, &gold[0], NULL
        self.walk.n_instances = self.walk.n_columns = 0
        with nogil:
            left_to_right(&self.walk)
        cdef int64_t n_instances = self.walk.n_instances, n_columns = self.walk.n_columns
        cdef int32_t[:, ::1] arcs = np.empty((n_instances + 1, 2), dtype=np.int32)
        cdef int64_t[::1] ends = np.zeros(n_instances + 1, dtype=np.int64)
        cdef int32_t[::1] columns = np.empty(n_columns + 1, dtype=np.int32)
        self.walk.out_arcs, self.walk.out_ends, self.walk.out_columns = &arcs[0, 0], &ends[0], &columns[0]
        self.walk.n_instances = self.walk.n_columns = 0
        with nogil:
            left_to_right(&self.walk)
        return np.asarray(arcs)[:n_instances], np.asarray(columns)[:n_columns], np.asarray(ends)

    def matrix(self, weights):
        """The score of every pair: symmetric, with zeros on the diagonal."""
        self.set_weights(weights)
        result = np.zeros((self.walk.size, self.walk.size), dtype=np.float32)
        cdef float[:, ::1] scores = result
        cdef int j, k
        with nogil:
            for k in range(self.walk.size):
                take_mention(&self.walk.scorer, k)
                for j in range(k):
                    scores[k, j] = scores[j, k] = score_pair(&self.walk.scorer, j, k)
        return result

    def best_within(self, weights, labels):
        """For a given partition, each mention's best antecedent in its own cluster, and that link's score."""
        cdef const int32_t[::1] given = self.checked_indices(labels, self.walk.size, self.walk.size)
        cdef int32_t[::1] antecedents = np.full(self.walk.size, NONE, dtype=np.int32)
        cdef float[::1] scores = np.full(self.walk.size, -np.inf, dtype=np.float32)
        cdef int i, k
        cdef float score
        self.set_weights(weights)
        self.compare_with(MENTIONS)
        with nogil:
            forget_clusters(&self.walk)
            for k in range(self.walk.size):
                take_mention(&self.walk.scorer, k)
                for i in range(list_members(&self.walk, given[k])):
                    score = score_pair(&self.walk.scorer, self.walk.members[i], k)
                    if score > scores[k]:
                        scores[k], antecedents[k] = score, self.walk.members[i]
                add_member(&self.walk, k, given[k])
        return np.asarray(antecedents), np.asarray(scores)

    def describe(self, members, int mention):
        """The columns for a mention and a group of earlier ones."""
        cdef int i, size = len(members)
        if size == 0 or outside(mention, self.walk.size):
            raise ValueError("no such mention or group")
        cdef const int32_t[::1] latest_first = self.checked_indices(np.sort(members)[::-1], size, mention)
        self.compare_with(MENTIONS)
        self.walk.single.size = 0
        for i in range(size):
            join(&self.walk.scorer, &self.walk.single, latest_first[i])
        size = min(size, self.walk.member_limit)
        size = group_columns(&self.walk.scorer, &self.walk.single, &latest_first[0], size, mention)
        return np.array([self.walk.scorer.columns[i] for i in range(size)], dtype=np.int32)
