"""Arcs from each mention to its candidates: scored for decoding, or written out for training, by one loop."""

from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from libc.string cimport memset

import numpy as np

include "pair_features.pxi"

cdef enum:
    NONE = -1
    FAR_NAMESAKES = 8  # past the reach, this many mentions with the same head word are still candidates
    RECENT_MEMBERS = 20  # where the reach is limited, the latest members stand for their cluster

cpdef enum Candidate:  # what a mention is compared with
    MENTIONS  # each earlier mention
    CLUSTERS  # each cluster so far
    HISTORY  # all earlier mentions as one group: the anaphoricity classifier's view

cpdef enum Choice:  # which of the candidates above the floor a mention joins
    CLOSEST
    BEST
    EVERY

cpdef enum Sample:  # which candidates become training instances
    ANAPHORS  # Soon's: an anaphor's closest true candidate and those after it
    JOINT  # these, and all candidates of a mention that starts an entity
    COMPLETE

# Each value of each feature has a slot. A column is a slot in one of three blocks, by how many of a group's members
# have that value: ALL, MOST-TRUE (half or more) or MOST-FALSE. A single mention has columns only in the first.
cdef enum:
    QUANTIFIERS = 3
    MAX_SLOTS = 1024

_VALUES = {"kind": KINDS, "form": FORMS, "number": NUMBERS, "gender": GENDERS, "animacy": ANIMACIES, "role": ROLES,
           "determiner": DETERMINERS, "semantic_class": CLASSES, "reflexive": 2, "nested": 2}


ctypedef struct Walk:
    const Row* rows
    const int32_t* words
    const int32_t* namesakes  # the previous mention with the same head word
    int size, feature_set, slots, reach, member_limit
    Candidate candidate
    # The clusters so far, and room for one mention's work. Each has a place for every mention.
    int32_t* labels
    int32_t* latest  # by label
    int32_t* previous  # in the same cluster
    int32_t* visited_by  # by label
    int32_t* candidates
    int32_t* members
    int32_t counts[MAX_SLOTS]
    int32_t columns[MAX_SLOTS]
    # Decoding:
    const float* weights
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


cdef inline float score_pair(const Walk* walk, int j, int k) noexcept nogil:
    cdef Sum sink
    sink.weights = walk.weights
    sink.total = 0
    extract(&sink, walk.feature_set, &walk.rows[j], &walk.rows[k], walk.words)
    return sink.total


cdef int describe_group(Walk* walk, const int32_t* members, int size, int k) noexcept nogil:
    """Fill `walk.columns` for mention k and a group of earlier ones. A value that no member has (NONE) gets none."""
    cdef Tally sink
    cdef int i, slot, count
    sink.counts = walk.counts
    sink.seen = walk.columns
    sink.n_seen = 0
    for i in range(size):
        extract(&sink, walk.feature_set, &walk.rows[members[i]], &walk.rows[k], walk.words)
    for i in range(sink.n_seen):
        slot = sink.seen[i]
        count = sink.counts[slot]
        sink.counts[slot] = 0
        sink.seen[i] = slot + walk.slots * ((count < size) + (2 * count < size))
    return sink.n_seen


cdef inline float score_group(Walk* walk, const int32_t* members, int size, int k) noexcept nogil:
    if size == 1:
        return score_pair(walk, members[0], k)
    cdef float total = 0
    cdef int i
    for i in range(describe_group(walk, members, size, k)):
        total += walk.weights[walk.columns[i]]
    return total


cdef int list_candidates(Walk* walk, int k) noexcept nogil:
    """Nearest first."""
    cdef int count = min(k, walk.reach), j
    for j in range(count):
        walk.candidates[j] = k - 1 - j
    if k > walk.reach and walk.rows[k].kind != PRONOUN:
        j = walk.namesakes[k]
        while j != NONE and count < walk.reach + FAR_NAMESAKES:
            if j < k - walk.reach:
                walk.candidates[count] = j
                count += 1
            j = walk.namesakes[j]
    return count


cdef inline int list_members(Walk* walk, int latest) noexcept nogil:
    cdef int size = 0
    while latest != NONE and size < walk.member_limit:
        walk.members[size] = latest
        latest = walk.previous[latest]
        size += 1
    return size


cdef inline void add_member(Walk* walk, int k, int label) noexcept nogil:
    walk.labels[k] = label
    walk.previous[k] = walk.latest[label]
    walk.latest[label] = k


cdef inline int root(int32_t* labels, int k) noexcept nogil:
    while labels[k] != k:
        labels[k] = labels[labels[k]]
        k = labels[k]
    return k


cdef bint decide(Walk* walk, const int32_t* members, int size, int k) noexcept nogil:
    """Weigh one candidate. True if no other need be seen."""
    cdef float score = score_group(walk, members, size, k)
    if not score > walk.floors[k]:
        return False
    if score > walk.scores[k]:
        walk.scores[k] = score
        walk.antecedents[k] = members[0]
    if walk.choice == EVERY:
        walk.labels[root(walk.labels, k)] = root(walk.labels, members[0])
    return walk.choice == CLOSEST


cdef bint record(Walk* walk, const int32_t* members, int size, int k) noexcept nogil:
    """Write one training instance. True if it is the mention's last."""
    cdef int i, n_columns = describe_group(walk, members, size, k)
    if walk.out_arcs != NULL:
        for i in range(n_columns):
            walk.out_columns[walk.n_columns + i] = walk.columns[i]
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
    for k in range(walk.size):
        walk.latest[k] = walk.visited_by[k] = NONE
    for k in range(walk.size):
        walk.labels[k] = k
        if training:
            count = 0 if walk.sample == ANAPHORS and walk.latest[walk.gold[k]] == NONE else list_candidates(walk, k)
        else:
            count = 0 if walk.floors[k] == INFINITY else list_candidates(walk, k)
        for i in range(min(count, 1) if walk.candidate == HISTORY else count):
            members = &walk.candidates[i]
            size = count if walk.candidate == HISTORY else 1
            if walk.candidate == CLUSTERS:
                label = walk.labels[members[0]]
                if walk.visited_by[label] == k:
                    continue
                walk.visited_by[label] = k
                members, size = walk.members, list_members(walk, walk.latest[label])
            if record(walk, members, size, k) if training else decide(walk, members, size, k):
                break
        if training:
            add_member(walk, k, walk.gold[k])
        elif walk.choice != EVERY:
            add_member(walk, k, k if walk.antecedents[k] == NONE else walk.labels[walk.antecedents[k]])


def count_slots(int feature_set):
    """How many values the features of a set have in all."""
    cdef Walk walk
    cdef Tally sink
    cdef Row row
    memset(&walk, 0, sizeof(Walk))
    memset(&row, 0, sizeof(Row))
    sink.counts, sink.seen, sink.n_seen = walk.counts, walk.columns, 0
    extract(&sink, feature_set, &row, &row, NULL)
    return sink.offset


def _check_range(values, limit, name):
    if len(values) and not (0 <= values.min() and values.max() < limit):
        raise ValueError(f"{name} is out of range")


cdef class Arcs:
    """The arcs of one document under one feature set. Not for sharing between threads.

    A mention's candidates are the `reach` mentions before it, and a few farther ones with its head word.
    """

    cdef Walk walk
    cdef const Row[::1] rows
    cdef const int32_t[::1] words
    cdef const float[::1] weights
    cdef int32_t[:, ::1] room

    def __cinit__(self, rows, const int32_t[::1] word_ids not None, int feature_set, int reach):
        if not SOON <= feature_set <= FULL or reach < 1:
            raise ValueError("no such feature set or reach")
        self.rows = rows = rows.copy()  # what is checked here cannot change afterwards
        self.words = word_ids
        for column, limit in _VALUES.items():
            _check_range(rows[column], limit, column)
        _check_range(rows["start"], len(word_ids), "start")
        _check_range(rows["end"], len(word_ids) + 1, "end")
        size = len(rows)
        room = np.full((7, size + 1), NONE, dtype=np.int32)
        if size > reach:
            order = np.argsort(rows["head_word"], kind="stable")
            repeats = np.diff(rows["head_word"][order]) == 0
            room[6, order[1:][repeats]] = order[:size - 1][repeats]
        self.room = room
        self.walk.size, self.walk.feature_set, self.walk.slots = size, feature_set, count_slots(feature_set)
        self.walk.reach = min(reach, size)
        self.walk.member_limit = size if size <= reach else RECENT_MEMBERS
        if size:
            self.walk.rows, self.walk.words = &self.rows[0], &self.words[0]
        self.walk.labels, self.walk.latest = &self.room[0, 0], &self.room[1, 0]
        self.walk.previous, self.walk.visited_by = &self.room[2, 0], &self.room[3, 0]
        self.walk.candidates, self.walk.members = &self.room[4, 0], &self.room[5, 0]
        self.walk.namesakes = &self.room[6, 0]

    cdef void set_weights(self, const float[::1] weights):
        if weights is None or len(weights) != QUANTIFIERS * self.walk.slots:
            raise ValueError("the weights do not fit the feature set")
        self.weights = weights
        self.walk.weights = &weights[0]

    cdef const int32_t[::1] checked_labels(self, labels):
        if len(labels) != self.walk.size:
            raise ValueError("there must be one label for each mention")
        _check_range(labels, self.walk.size, "a label")
        return np.append(labels, 0).astype(np.int32)  # one more, so that there is always a first

    def link(self, weights, Candidate candidate, Choice choice, floors):
        """Labels, antecedents and their scores (-inf for none). A link needs a score above its mention's floor."""
        cdef int k, size = self.walk.size
        if len(floors) != size or (choice == EVERY and candidate != MENTIONS):
            raise ValueError("there must be one floor for each mention, and a closure needs pairs")
        self.set_weights(weights)
        cdef const float[::1] floor_view = np.append(floors, 0).astype(np.float32)
        cdef int32_t[::1] antecedents = np.full(size + 1, NONE, dtype=np.int32)
        cdef float[::1] scores = np.full(size + 1, -np.inf, dtype=np.float32)
        self.walk.candidate, self.walk.choice, self.walk.gold = candidate, choice, NULL
        self.walk.floors, self.walk.antecedents, self.walk.scores = &floor_view[0], &antecedents[0], &scores[0]
        with nogil:
            left_to_right(&self.walk)
            for k in range(size):
                self.walk.labels[k] = root(self.walk.labels, k)
        return np.array(self.room[0, :size]), np.asarray(antecedents[:size]), np.asarray(scores[:size])

    def instances(self, gold_labels, Candidate candidate, Sample sample):
        """(instances, 2) mentions with their candidate's latest member, and the instances' columns in CSR form."""
        cdef const int32_t[::1] gold = self.checked_labels(gold_labels)
        self.walk.candidate, self.walk.sample, self.walk.gold = candidate, sample, &gold[0]
        self.walk.out_arcs = NULL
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
                for j in range(k):
                    scores[k, j] = scores[j, k] = score_pair(&self.walk, j, k)
        return result

    def best_within(self, weights, labels):
        """For a given partition, each mention's best antecedent in its own cluster, and that link's score."""
        self.set_weights(weights)
        cdef const int32_t[::1] given = self.checked_labels(labels)
        cdef int32_t[::1] antecedents = np.full(self.walk.size, NONE, dtype=np.int32)
        cdef float[::1] scores = np.full(self.walk.size, -np.inf, dtype=np.float32)
        cdef int i, k
        cdef float score
        self.room[1, :] = NONE
        with nogil:
            for k in range(self.walk.size):
                for i in range(list_members(&self.walk, self.walk.latest[given[k]])):
                    score = score_pair(&self.walk, self.walk.members[i], k)
                    if score > scores[k]:
                        scores[k], antecedents[k] = score, self.walk.members[i]
                add_member(&self.walk, k, given[k])
        return np.asarray(antecedents), np.asarray(scores)

    def describe(self, members, int mention):
        """The columns for a mention and a group of earlier ones, of which the latest count."""
        cdef const int32_t[::1] group = np.sort(members)[::-1][:self.walk.member_limit].astype(np.int32)
        if not len(group) or not 0 <= mention < self.walk.size:
            raise ValueError("no such mention or group")
        _check_range(np.asarray(group), mention, "a member")
        cdef int count = describe_group(&self.walk, &group[0], len(group), mention)
        return np.array([self.walk.columns[i] for i in range(count)], dtype=np.int32)
