# The order of the stages: the cheapest first, and back to the start whenever one of them shrinks the graph.
#
# A stage improves the graph's partition and lowers its gap, to 0 once the partition is proven optimal. It returns
# whether it merged nodes, in which case the graph has to be split and taken up again.

cdef Py_ssize_t TINY = 10  # nodes, which have 115,975 partitions before pruning
cdef Py_ssize_t ROUNDS_A_SEARCH = 5, ROUNDS_A_REVIEW = 20
cdef double MOST_ANNEALING = 4000  # passes
cdef double STALLED = 0.9  # of the gap is still there at the next review


cdef int work_through(Graph** pending, Graph** cores, Ledger* ledger, double deadline) except -1 nogil:
    """Settle the pending graphs, but for the cores: those whose partition stays unproven."""
    cdef Graph* graph
    cdef double own_deadline
    while pending[0] != NULL:
        graph = pop(pending)
        own_deadline = deadline if pending[0] == NULL else (perf_counter() + deadline) / 2  # leave time for others
        try:
            if contract(graph, ledger, any_rule, own_deadline) or prove(graph, ledger, own_deadline):
                split(graph, pending)
            elif graph.gap == 0:
                settle(graph, ledger)
            else:
                enlist(cores, graph)
                graph = NULL
        finally:
            free(graph)
    return 0


cdef bint prove(Graph* graph, Ledger* ledger, double deadline) except -1 nogil:
    cdef Search* search = new_search(graph)
    cdef double* residual = NULL
    cdef double cost
    try:
        cost = polish(search, deadline)
        graph.gap = min(graph.gap, cost)
        if graph.gap > 0 and graph.size <= TINY:
            try_all(search, 0, 0, 0, cost)
            graph.gap = 0
        if graph.gap == 0 or expired(deadline):
            return False
        residual = <double*>allocate(graph.size * graph.size, sizeof(double))
        if bound_greedily(graph, ledger, residual, cost, deadline):
            return True
        return graph.gap > 0 and not expired(deadline) and tighten(graph, ledger, search, residual, cost, deadline)
    finally:
        free(search)
        free(residual)


cdef bint bound_greedily(Graph* graph, Ledger* ledger, double* residual, double cost, double deadline) noexcept nogil:
    cdef double gap = pack_greedily(graph, residual, deadline)
    lower_gap(graph, gap, cost)
    return graph.gap > 0 and not expired(deadline) and fix(graph, ledger, residual, gap + TOLERANCE * cost)


cdef bint tighten(
    Graph* graph, Ledger* ledger, Search* search, double* residual, double cost, double deadline
) except -1 nogil:
    """Improve packing and partition in turn, until the gap lets nodes merge or stops closing."""
    cdef Packing* packing = new_packing(graph, cost)
    cdef double gap = gap_of(packing, graph, residual), least_gap = gap, earlier_gap = INFINITY, earlier_cost
    cdef Py_ssize_t rounds = 0
    cdef bint stalled = False
    try:
        while graph.gap > 0 and not stalled and not expired(deadline):
            repack(packing, graph.size, residual, deadline)
            rounds += 1
            if rounds % ROUNDS_A_REVIEW == 0:
                stalled, earlier_gap = least_gap > STALLED * earlier_gap, least_gap
            if rounds % ROUNDS_A_SEARCH == 0 and not expired(deadline):
                earlier_cost = cost
                cost = round_links(search, packing.links, cost, deadline)
                if stalled:  # the partition may be at fault: the wider the gap, the longer the search
                    cost = anneal(search, 10 + <Py_ssize_t>min(6 * gap / packing.unit, MOST_ANNEALING), cost, deadline)
                graph.gap -= earlier_cost - cost
            gap = gap_of(packing, graph, residual)
            least_gap = min(least_gap, gap)
            lower_gap(graph, gap, cost)
            if graph.gap > 0 and (stalled or gap < packing.unit / 2):
                if fix(graph, ledger, residual, gap + TOLERANCE * cost):
                    return True
        return False
    finally:
        free(packing)


cdef inline void lower_gap(Graph* graph, double gap, double cost) noexcept nogil:
    gap = min(gap, graph.gap)
    graph.gap = gap if gap > TOLERANCE * cost else 0
