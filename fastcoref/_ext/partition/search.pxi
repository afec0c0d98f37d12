# Finding partitions: a greedy start, local search, annealing out of its optima, and for tiny graphs trying all.

cdef int MAX_PASSES = 100  # of one descent; few need more than five
cdef double START_TEMPERATURE = 0.6
cdef uint64_t MULTIPLIER = 6364136223846793005ULL, INCREMENT = 1442695040888963407ULL  # of Knuth's MMIX

cdef struct Search:
    const Graph* graph
    int* labels  # the partition being changed; the graph's own is the best so far
    int* counts  # of each label
    int* group  # the nodes being moved
    double* pull  # of each cluster on the group
    double temperature  # the largest share of its cluster's pull that a node may give up by moving
    uint64_t random


cdef Search* new_search(const Graph* graph) except NULL nogil:
    cdef Py_ssize_t size = graph.size
    cdef Search* search = <Search*>allocate(1, sizeof(Search) + size * (sizeof(double) + 3 * sizeof(int)))
    search.graph = graph
    search.pull = <double*>(search + 1)
    search.labels = <int*>(search.pull + size)
    search.counts = search.labels + size
    search.group = search.counts + size
    return search


cdef inline double uniform(Search* search) noexcept nogil:
    """From 0 to 1, by Knuth's linear congruential generator. Its seed is fixed, so results repeat."""
    search.random = search.random * MULTIPLIER + INCREMENT
    return (search.random >> 32) / <double>(1ULL << 32)  # the high bits are the random ones


cdef inline void relabel(Search* search, Py_ssize_t node, int label) noexcept nogil:
    search.counts[search.labels[node]] -= 1
    search.counts[label] += 1
    search.labels[node] = label


cdef void recount(Search* search) noexcept nogil:
    cdef Py_ssize_t node
    memset(search.counts, 0, search.graph.size * sizeof(int))
    for node in range(search.graph.size):
        search.counts[search.labels[node]] += 1


cdef void restart(Search* search) noexcept nogil:
    """Go back to the best partition."""
    memcpy(search.labels, search.graph.labels, search.graph.size * sizeof(int))
    recount(search)


cdef bint move_group(Search* search, Py_ssize_t count) noexcept nogil:
    """Move the group, one node or a whole cluster, where it gains most. Returns whether it moved."""
    cdef Py_ssize_t size = search.graph.size, member, node
    cdef int home = search.labels[search.group[0]], best = home, label
    cdef double* pull = search.pull
    cdef double to_beat
    cdef const double* row
    memset(pull, 0, size * sizeof(double))
    for member in range(count):
        row = row_of(search.graph, search.group[member])
        for node in range(size):
            pull[search.labels[node]] += row[node]
    to_beat = pull[home] if count == 1 else 0
    if to_beat > 0:
        to_beat *= 1 + TOLERANCE - search.temperature * uniform(search)  # so that rounding moves no node
    for label in range(<int>size):  # an unused label pulls with 0, and so offers a new cluster
        if pull[label] > to_beat and label != home:
            best, to_beat = label, pull[label]
    for member in range(count):
        relabel(search, search.group[member], best)
    return best != home


cdef bint move_nodes(Search* search) noexcept nogil:
    cdef int node
    cdef bint moved = False
    for node in range(<int>search.graph.size):
        search.group[0] = node
        moved |= move_group(search, 1)
    return moved


cdef bint move_clusters(Search* search) noexcept nogil:
    cdef int label, node, size = <int>search.graph.size
    cdef Py_ssize_t count
    cdef bint moved = False
    for label in range(size):
        if search.counts[label] > 1:
            count = 0
            for node in range(size):
                if search.labels[node] == label:
                    search.group[count] = node
                    count += 1
            moved |= move_group(search, count)
    return moved


cdef double descend(Search* search, double best_cost, double deadline) noexcept nogil:
    """Make moves while any gains, and keep the result if it beats the best. Returns the best cost.

    One pass is made even after the deadline. From single nodes that pass is the greedy start, and from any
    partition it takes apart every forbidden pair.
    """
    cdef const Graph* graph = search.graph
    cdef double cost
    cdef int _
    for _ in range(MAX_PASSES):
        if not (move_nodes(search) or move_clusters(search)) or expired(deadline):
            break
    cost = cost_of(graph.weights, graph.size, search.labels)
    if cost < best_cost * (1 - TOLERANCE):
        memcpy(graph.labels, search.labels, graph.size * sizeof(int))
        return cost
    return best_cost


cdef double local_search(Search* search, double deadline) noexcept nogil:
    """Improve the graph's partition. Returns its cost."""
    restart(search)
    return descend(search, INFINITY, deadline)


cdef double round_links(Search* search, const double* links, double best_cost, double deadline) noexcept nogil:
    """Search from fractional links: each node in turn takes the free ones that it is over half linked to."""
    cdef Py_ssize_t size = search.graph.size, pivot, node
    memset(search.labels, -1, size * sizeof(int))
    for pivot in range(size):
        if search.labels[pivot] < 0:
            search.labels[pivot] = <int>pivot
            for node in range(pivot + 1, size):
                if links[pivot * size + node] > 0.5 and search.labels[node] < 0:
                    search.labels[node] = <int>pivot
    recount(search)
    return descend(search, best_cost, deadline)


cdef double anneal(Search* search, Py_ssize_t passes, double best_cost, double deadline) noexcept nogil:
    """Leave a local optimum: let nodes move at a loss, less and less so, and then descend."""
    cdef Py_ssize_t left
    restart(search)
    for left in range(passes, 0, -1):
        if expired(deadline):
            break
        search.temperature = START_TEMPERATURE * left / passes
        move_nodes(search)
    search.temperature = 0
    return descend(search, best_cost, deadline)


cdef double branch_and_bound(
    Search* search, Py_ssize_t node, int clusters, double cost, double best_cost
) noexcept nogil:
    """Place the nodes from this one on in every way that could still beat the best partition."""
    cdef const Graph* graph = search.graph
    cdef Py_ssize_t earlier
    cdef int label
    cdef double total
    if node == graph.size:
        memcpy(graph.labels, search.labels, graph.size * sizeof(int))
        return cost
    for label in range(clusters + 1):
        total = cost
        for earlier in range(node):
            total += disagreement(row_of(graph, node)[earlier], search.labels[earlier] == label)
        if total < best_cost:
            search.labels[node] = label
            best_cost = branch_and_bound(search, node + 1, max(clusters, label + 1), total, best_cost)
    return best_cost
