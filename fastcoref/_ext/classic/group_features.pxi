# The features of a mention and a group of earlier ones: their columns for training, or their score.
#
# Each value of each feature has a slot. A column is a slot in one of three blocks, by how many members have that
# value: ALL, MOST-TRUE (half or more) or MOST-FALSE. A value that none has (NONE) gets no column, and a single mention
# has columns only in the first block.

cdef enum:
    QUANTIFIERS = 3
    MAX_SLOTS = 1024

ctypedef struct Group:  # kept up to date as members join
    int32_t size
    int32_t counts[TRAITS][KEYS]
    float scores[TRAITS][KEYS]  # against a mention with each key; NaN until asked for

ctypedef struct Scorer:
    const Row* rows
    const int32_t* words
    const uint8_t* keys  # TRAITS for each mention
    const Row* holders[TRAITS][KEYS]  # some mention with each key, or NULL
    int sets
    int placement_limit  # the most members, latest first, whose placement counts
    int offsets[PARTS + 1]  # each part's first slot, and the number of slots
    int32_t counts[MAX_SLOTS]  # zeros between uses
    int32_t columns[MAX_SLOTS]
    const float* weights
    float trait_scores[TRAITS][KEYS][KEYS]  # by the key of the mention, then of its candidate
    # For the mention in hand:
    float own_scores[TRAITS][KEYS]
    float unrelated_score


cdef inline void join(const Scorer* scorer, Group* group, int k) noexcept nogil:
    cdef int trait, key
    if group.size == 0:
        memset(group.counts, 0, sizeof(group.counts))
    group.size += 1
    for trait in range(TRAITS):
        group.counts[trait][scorer.keys[k * TRAITS + trait]] += 1
        for key in range(KEYS):
            group.scores[trait][key] = NAN


cdef inline Sum start_sum(const Scorer* scorer, int part) noexcept nogil:
    cdef Sum sink
    sink.offset, sink.weights, sink.total = scorer.offsets[part], scorer.weights, 0
    return sink


cdef inline Tally start_tally(Scorer* scorer, int32_t* columns) noexcept nogil:
    cdef Tally sink
    sink.offset, sink.members, sink.counts, sink.seen, sink.n_seen = 0, 1, scorer.counts, columns, 0
    return sink


cdef void lay_out(Scorer* scorer) noexcept nogil:
    """Find where each part's slots start, by running it."""
    cdef Row row
    cdef Tally sink = start_tally(scorer, scorer.columns)
    cdef int trait
    memset(&row, 0, sizeof(Row))
    for trait in range(TRAITS):
        trait_features(&sink, scorer.sets, trait, &row, &row)
        scorer.offsets[trait + 1] = sink.offset
    match_features(&sink, scorer.sets, 0, &row, &row)
    scorer.offsets[PLACEMENT] = sink.offset
    placement_features(&sink, scorer.sets, &row, &row)
    scorer.offsets[PARTS] = sink.offset
    memset(scorer.counts, 0, sizeof(scorer.counts))


cdef void tabulate_traits(Scorer* scorer) noexcept nogil:
    cdef Sum sink
    cdef int trait, a, b
    for trait in range(TRAITS):
        for b in range(KEYS):
            for a in range(KEYS):
                if scorer.holders[trait][a] != NULL and scorer.holders[trait][b] != NULL:
                    sink = start_sum(scorer, trait)
                    trait_features(&sink, scorer.sets, trait, scorer.holders[trait][a], scorer.holders[trait][b])
                    scorer.trait_scores[trait][b][a] = sink.total


cdef float score_matches(const Scorer* scorer, int ways, int j, int k) noexcept nogil:
    cdef Sum sink = start_sum(scorer, MATCHES)
    match_features(&sink, scorer.sets, ways, &scorer.rows[j], &scorer.rows[k])
    return sink.total


cdef inline void take_mention(Scorer* scorer, int k) noexcept nogil:
    """Before any score of mention k."""
    cdef int trait
    for trait in range(TRAITS):
        scorer.own_scores[trait] = scorer.trait_scores[trait][scorer.keys[k * TRAITS + trait]]
    scorer.unrelated_score = score_matches(scorer, 0, k, k)


cdef inline float score_pair(const Scorer* scorer, int j, int k) noexcept nogil:
    cdef Sum sink = start_sum(scorer, PLACEMENT)
    cdef int trait, ways = related(scorer.sets, &scorer.rows[j], &scorer.rows[k], scorer.words)
    placement_features(&sink, scorer.sets, &scorer.rows[j], &scorer.rows[k])
    for trait in range(TRAITS):
        sink.total += scorer.own_scores[trait][scorer.keys[j * TRAITS + trait]]
    return sink.total + (score_matches(scorer, ways, j, k) if ways else scorer.unrelated_score)


cdef inline int quantify(const Scorer* scorer, Tally* sink, int size) noexcept nogil:
    """Turn the slots that were seen into columns, and clear their counts."""
    cdef int i, slot, count, slots = scorer.offsets[PARTS]
    for i in range(sink.n_seen):
        slot = sink.seen[i]
        count = sink.counts[slot]
        sink.counts[slot] = 0
        sink.seen[i] = slot + slots * ((count < size) + (2 * count < size))
    return sink.n_seen


cdef int trait_columns(Scorer* scorer, const Group* group, int trait, int k, int32_t* columns) noexcept nogil:
    cdef Tally sink = start_tally(scorer, columns)
    cdef int key
    for key in range(KEYS):
        if group.counts[trait][key]:
            sink.offset, sink.members = scorer.offsets[trait], group.counts[trait][key]
            trait_features(&sink, scorer.sets, trait, scorer.holders[trait][key], &scorer.rows[k])
    return quantify(scorer, &sink, group.size)


cdef void tally_matches(const Scorer* scorer, Tally* sink, int ways, int members, int j, int k) noexcept nogil:
    sink.offset, sink.members = scorer.offsets[MATCHES], members
    match_features(sink, scorer.sets, ways, &scorer.rows[j], &scorer.rows[k])


cdef inline int match_columns(Scorer* scorer, const int32_t* members, int size, int k, int32_t* columns) noexcept nogil:
    """0 if no member is related to the mention, which spares the caller a tally that it may already know."""
    cdef Tally sink = start_tally(scorer, columns)
    cdef int i, ways, unrelated = size
    for i in range(size):
        ways = related(scorer.sets, &scorer.rows[members[i]], &scorer.rows[k], scorer.words)
        if ways:
            unrelated -= 1
            tally_matches(scorer, &sink, ways, 1, members[i], k)
    if 0 < unrelated < size:
        tally_matches(scorer, &sink, 0, unrelated, k, k)
    return quantify(scorer, &sink, size)


cdef inline int placement_columns(
    Scorer* scorer, const int32_t* members, int size, int k, int32_t* columns
) noexcept nogil:
    cdef Tally sink = start_tally(scorer, columns)
    cdef int i
    size = min(size, scorer.placement_limit)
    for i in range(size):
        sink.offset = scorer.offsets[PLACEMENT]
        placement_features(&sink, scorer.sets, &scorer.rows[members[i]], &scorer.rows[k])
    return quantify(scorer, &sink, size)


cdef int group_columns(Scorer* scorer, const Group* group, const int32_t* members, int size, int k) noexcept nogil:
    """Fill `scorer.columns`. Traits come from the group's counts, the rest from the members listed."""
    cdef int trait, count = match_columns(scorer, members, size, k, scorer.columns)
    cdef Tally sink
    if count == 0:
        sink = start_tally(scorer, scorer.columns)
        tally_matches(scorer, &sink, 0, 1, k, k)
        count = quantify(scorer, &sink, 1)
    count += placement_columns(scorer, members, size, k, scorer.columns + count)
    for trait in range(TRAITS):
        count += trait_columns(scorer, group, trait, k, scorer.columns + count)
    return count


cdef inline float sum_columns(const Scorer* scorer, int count) noexcept nogil:
    cdef float total = 0
    cdef int i
    for i in range(count):
        total += scorer.weights[scorer.columns[i]]
    return total


cdef inline float score_group(Scorer* scorer, Group* group, const int32_t* members, int size, int k) noexcept nogil:
    """The sum of the weights of `group_columns`."""
    cdef int trait, count = match_columns(scorer, members, size, k, scorer.columns)
    cdef float total = 0 if count else scorer.unrelated_score
    cdef float* known
    total += sum_columns(scorer, count + placement_columns(scorer, members, size, k, scorer.columns + count))
    for trait in range(TRAITS):
        known = &group.scores[trait][scorer.keys[k * TRAITS + trait]]
        if isnan(known[0]):
            known[0] = sum_columns(scorer, trait_columns(scorer, group, trait, k, scorer.columns))
        total += known[0]
    return total
