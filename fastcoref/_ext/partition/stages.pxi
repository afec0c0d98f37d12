# The order of the stages: the cheapest first, and back to the start whenever one of them shrinks the graph.
#
# A stage improves the graph's partition and lowers its gap, to 0 once the partition is proven optimal. It returns
# whether it merged nodes, in which case the graph has to be split and taken up again.

cdef Py_ssize_t MAX_ENUMERATED = 10  # nodes, which have 115,975 partitions before pruning
cdef Py_ssize_t ROUNDS_PER_SEARCH = 5, ROUNDS_PER_REVIEW = 20
cdef Py_ssize_t MIN_ANNEALING = 10  # passes
cdef double ANNEALING_PER_UNIT = 6, MAX_ANNEALING = 4000  # further passes: for each unit of the gap, and at most
cdef double STALLED = 0.9  # of the gap is still there at the next review


cdef int presolve_all(Graph** pending, Graph** cores, Decided* decided, double deadline) except -1 nogil:
    """Settle the pending graphs, but for the cores: those whose partition stays unproven."""
    cdef Graph* graph
    cdef double own_deadline
    while pending[0] != NULL:
        graph = pop(pending)
        own_deadline = deadline if pending[0] == NULL else (perf_counter() + deadline) / 2  # leave time for others
        try:
            if contract(graph, decided, any_rule, own_deadline) or prove(graph, decided, own_deadline):
                split(graph, pending)
            elif graph.gap == 0:
                settle(graph, decided)
            else:
                insert_by_size(cores, graph)
                graph = NULL
        finally:
            free(graph)
    return 0


cdef bint prove(Graph* graph, Decided* decided, double deadline) except -1 nogil:
    cdef Search* search = new_search(graph)
    cdef double* residual = NULL
    cdef double cost
    try:
        cost = local_search(search, deadline)
        graph.gap = min(graph.gap, cost)
        if graph.gap > 0 and graph.size <= MAX_ENUMERATED:
            branch_and_bound(search, 0, 0, 0, cost)
            graph.gap = 0
        if graph.gap == 0 or expired(deadline):
            return False
        residual = <double*>allocate(graph.size * graph.size, sizeof(double))
        if bound_greedily(graph, decided, residual, cost, deadline):
            return True
        return graph.gap > 0 and not expired(deadline) and tighten(graph, decided, search, residual, cost, deadline)
    finally:
        free(search)
        free(residual)


cdef bint bound_greedily(
    Graph* graph, Decided* decided, double* residual, double cost, double deadline
) noexcept nogil:
    cdef double gap = pack_greedily(graph, residual, deadline)
    lower_gap(graph, gap, cost)
    return graph.gap > 0 and not expired(deadline) and fix(graph, decided, residual, gap + TOLERANCE * cost)


cdef bint tighten(
    Graph* graph, Decided* decided, Search* search, double* residual, double cost, double deadline
) except -1 nogil:
    """Improve packing and partition in turn, until the gap lets nodes merge or stops closing."""
    cdef Packing* packing = new_packing(graph, cost)
    cdef double gap = gap_of(packing, graph, residual), least_gap = gap, earlier_gap = INFINITY, earlier_cost
    cdef Py_ssize_t rounds = 0, passes
    cdef bint stalled = False
    try:
        while graph.gap > 0 and not stalled and not expired(deadline):
            repack(packing, graph.size, residual, deadline)
            rounds += 1
            if rounds % ROUNDS_PER_REVIEW == 0:
                stalled, earlier_gap = least_gap > STALLED * earlier_gap, least_gap
            if rounds % ROUNDS_PER_SEARCH == 0 and not expired(deadline):
                earlier_cost = cost
                cost = round_links(search, packing.links, cost, deadline)
                if stalled:  # the partition may be at fault: the wider the gap, the longer the search
                    passes = MIN_ANNEALING + <Py_ssize_t>min(ANNEALING_PER_UNIT * gap / packing.unit, MAX_ANNEALING)
                    cost = anneal(search, passes, cost, deadline)
                graph.gap -= earlier_cost - cost
            gap = gap_of(packing, graph, residual)
            least_gap = min(least_gap, gap)
            lower_gap(graph, gap, cost)
            if graph.gap > 0 and (stalled or gap < packing.unit / 2):
                if fix(graph, decided, residual, gap + TOLERANCE * cost):
                    return True
        return False
    finally:
        free(packing)


cdef inline void lower_gap(Graph* graph, double gap, double cost) noexcept nogil:
    gap = min(gap, graph.gap)
    graph.gap = gap if gap > TOLERANCE * cost else 0
