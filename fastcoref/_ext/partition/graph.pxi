# The graph that every stage works on, and the two operations that shrink it: merging nodes and splitting it up.

cdef struct Graph:
    Py_ssize_t size
    double* weights  # size x size, symmetric, with a zero diagonal. -inf forbids a pair
    int* items  # for each node, one of the caller's items that it stands for
    int* labels  # the best partition known, with labels below size
    double gap  # the most by which another partition can beat that one
    Graph* next  # in a list of graphs


cdef struct Decided:
    # What has been decided about the caller's items.
    int* parents  # a union-find forest of the items that share a cluster
    double objective  # the weight of the pairs inside those trees


cdef void* allocate(size_t count, size_t item_size) except NULL nogil:
    cdef void* memory = calloc(count + 1, item_size)
    if memory == NULL:
        with gil:
            raise MemoryError
    return memory


cdef Graph* new_graph(Py_ssize_t size) except NULL nogil:
    """A graph without weights, each node alone. It is one block, for one ``free``."""
    cdef Graph* graph = <Graph*>allocate(1, sizeof(Graph) + size * size * sizeof(double) + 2 * size * sizeof(int))
    cdef Py_ssize_t node
    graph.size, graph.gap = size, INFINITY
    graph.weights = <double*>(graph + 1)
    graph.items = <int*>(graph.weights + size * size)
    graph.labels = graph.items + size
    for node in range(size):
        graph.items[node] = graph.labels[node] = <int>node
    return graph


cdef void insert_by_size(Graph** head, Graph* graph) noexcept nogil:
    """Keep a list in order of size: under a time limit, small graphs should not wait for large ones."""
    while head[0] != NULL and head[0].size < graph.size:
        head = &head[0].next
    graph.next = head[0]
    head[0] = graph


cdef Graph* pop(Graph** head) noexcept nogil:
    cdef Graph* graph = head[0]
    head[0] = graph.next
    return graph


cdef void free_all(Graph* head) noexcept nogil:
    while head != NULL:
        free(pop(&head))


cdef inline double* row_of(const Graph* graph, Py_ssize_t node) noexcept nogil:
    return graph.weights + node * graph.size


cdef inline void set_weight(Graph* graph, Py_ssize_t u, Py_ssize_t v, double weight) noexcept nogil:
    row_of(graph, u)[v] = row_of(graph, v)[u] = weight


cdef inline double positive(double value) noexcept nogil:
    return value if value > 0 else 0


cdef int find(int* parents, int item) noexcept nogil:
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return item


cdef void unite(int* parents, int first, int second) noexcept nogil:
    """The root of a tree is its earliest item."""
    first, second = find(parents, first), find(parents, second)
    parents[max(first, second)] = min(first, second)


cdef void merge(Graph* graph, Decided* decided, Py_ssize_t kept, Py_ssize_t absorbed) noexcept nogil:
    """Put two nodes together for good. The absorbed one is left with zero weights, so ``split`` drops it."""
    cdef Py_ssize_t other
    cdef double* gone = row_of(graph, absorbed)
    decided.objective += gone[kept]
    unite(decided.parents, graph.items[kept], graph.items[absorbed])
    if graph.labels[kept] != graph.labels[absorbed]:
        graph.gap = INFINITY  # it was measured from a partition that is now ruled out
    set_weight(graph, kept, absorbed, 0)
    for other in range(graph.size):
        if gone[other] != 0:
            set_weight(graph, kept, other, row_of(graph, kept)[other] + gone[other])
            set_weight(graph, absorbed, other, 0)


cdef Py_ssize_t component_of(
    const double* matrix, Py_ssize_t size, double threshold, int start, int* labels, int* members
) noexcept nogil:
    """Label with ``start`` the unlabelled (-1) nodes that entries above the threshold reach. Returns how many."""
    cdef Py_ssize_t count = 1, visited = 0, node
    cdef const double* row
    labels[start] = members[0] = start
    while visited < count:
        row = matrix + members[visited] * size
        visited += 1
        for node in range(start + 1, size):
            if row[node] > threshold and labels[node] < 0:
                labels[node] = start
                members[count] = <int>node
                count += 1
    return count


cdef int split(const Graph* graph, Graph** pending) except -1 nogil:
    """Add the components of the positive edges to a list. Some best partition has no cluster across two."""
    cdef Py_ssize_t size = graph.size, start, count
    cdef int* components = <int*>allocate(3 * size, sizeof(int))
    cdef int* members = components + size
    cdef int* renamed = members + size
    memset(components, -1, 3 * size * sizeof(int))
    try:
        for start in range(size):
            if components[start] < 0:
                count = component_of(graph.weights, size, 0, <int>start, components, members)
                if count > 1:
                    insert_by_size(pending, subgraph(graph, members, count, renamed))
    finally:
        free(components)
    return 0


cdef Graph* subgraph(const Graph* graph, const int* members, Py_ssize_t count, int* renamed) except NULL nogil:
    """A copy of some nodes, which keeps their partition and gap. ``renamed`` is scratch, -1 for each label."""
    cdef Graph* part = new_graph(count)
    cdef Py_ssize_t u, v
    cdef int label
    cdef const double* row
    part.gap = graph.gap
    for u in range(count):
        row = row_of(graph, members[u])
        for v in range(count):
            part.weights[u * count + v] = row[members[v]]
        part.items[u] = graph.items[members[u]]
        label = graph.labels[members[u]]
        if renamed[label] < 0:
            renamed[label] = <int>u
        part.labels[u] = renamed[label]
    for u in range(count):
        renamed[graph.labels[members[u]]] = -1
    return part


cdef inline double disagreement(double weight, bint together) noexcept nogil:
    return positive(-weight if together else weight)


cdef double cost_of(const double* weights, Py_ssize_t size, const int* labels) noexcept nogil:
    """What a partition loses against taking every positive pair and no other.

    Bounds are proven on this scale, not the objective's, where one huge weight would drown the rest in rounding.
    """
    cdef double cost = 0, row_cost
    cdef Py_ssize_t u, v
    for u in range(size):
        row_cost = 0
        for v in range(u):
            row_cost += disagreement(weights[u * size + v], labels[u] == labels[v])
        cost += row_cost
    return cost


cdef void settle(const Graph* graph, Decided* decided) noexcept nogil:
    """Make a graph's partition final."""
    cdef Py_ssize_t u, v, partner
    for u in range(graph.size):
        partner = u
        for v in range(u):
            if graph.labels[u] == graph.labels[v]:
                decided.objective += row_of(graph, u)[v]
                partner = v
        unite(decided.parents, graph.items[u], graph.items[partner])
