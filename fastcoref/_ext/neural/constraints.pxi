# What the user knows, during one pass: groups of mentions that are one entity, and groups that are not.
# core/constraints.py describes the arrays. These outrank every rule and score.

ctypedef struct Holding:  # the groups in one entity
    int32_t families
    int32_t ring  # one of those that have opponents, or -1; Bonds.next_in_ring leads round them all
    Py_ssize_t opponents  # of all of those together


cdef class Bonds:
    cdef const int32_t[::1] groups, families
    cdef Py_ssize_t[::1] first_opponent
    cdef int32_t[::1] opponents, next_in_ring, entity_of_group
    cdef uint8_t[::1] whole_memory, holding_memory
    cdef Entity* wholes  # each group as an entity, with the mentions that are still to come
    cdef Holding* holdings
    cdef Entity* entities  # the pass's

    def __cinit__(self, Profiles profiles not None, const int32_t[::1] groups not None,
                  const int32_t[::1] families not None, const int32_t[:, ::1] apart not None):
        cdef Py_ssize_t count = families.shape[0], k
        numbers, pairs = np.asarray(groups), np.asarray(apart)
        if not (
            groups.shape[0] == profiles.count and ((numbers >= -1) & (numbers < count)).all() and apart.shape[1] == 2
            and ((pairs >= 0) & (pairs < count)).all() and (pairs[:, 0] != pairs[:, 1]).all()
        ):
            raise ValueError("the constraints do not fit the mentions")
        self.groups, self.families = groups, families
        order = np.argsort(pairs.ravel())
        self.opponents = pairs[:, ::-1].ravel()[order]
        self.first_opponent = np.searchsorted(pairs.ravel()[order], np.arange(count + 1))
        self.next_in_ring = np.arange(count, dtype=np.int32)
        self.entity_of_group = np.full(count, -1, dtype=np.int32)
        self.whole_memory = np.zeros((count + 1) * sizeof(Entity), dtype=np.uint8)
        self.holding_memory = np.zeros((profiles.count + 1) * sizeof(Holding), dtype=np.uint8)
        self.wholes, self.holdings = <Entity*>&self.whole_memory[0], <Holding*>&self.holding_memory[0]
        for k in range(profiles.count):
            self.holdings[k].ring = -1
            if groups[k] >= 0:
                add_mention(self.wholes + groups[k], profiles.rows + k, <int32_t>k)

    cdef int32_t enter(self, int32_t k) noexcept nogil:
        """The entity that holds k's group, or -1. A group's first mention holds it alone until it has been placed."""
        cdef int32_t group = self.groups[k]
        cdef Py_ssize_t opponents
        if group < 0:
            return -1
        if self.entity_of_group[group] < 0:
            opponents = self.first_opponent[group + 1] - self.first_opponent[group]
            self.entity_of_group[group] = self.entities[k].merged_into = k
            self.holdings[k] = Holding(self.families[group], group if opponents else -1, opponents)
        return root(self.entities, self.entity_of_group[group])

    cdef bint clash(self, int32_t a, int32_t b) noexcept nogil:
        """Whether a constraint keeps two entities apart."""
        cdef int32_t group, other
        cdef Py_ssize_t i
        if self.holdings[a].families & self.holdings[b].families:
            return True
        if self.holdings[a].opponents > self.holdings[b].opponents:
            a, b = b, a
        group = self.holdings[a].ring
        while group >= 0:
            for i in range(self.first_opponent[group], self.first_opponent[group + 1]):
                other = self.entity_of_group[self.opponents[i]]
                if other >= 0 and root(self.entities, other) == b:
                    return True
            group = self.next_in_ring[group]
            if group == self.holdings[a].ring:
                break
        return False

    cdef void hand_over(self, int32_t source, int32_t target) noexcept nogil:
        cdef Holding* given = self.holdings + source
        cdef Holding* held = self.holdings + target
        held.families |= given.families
        held.opponents += given.opponents
        if held.ring < 0:
            held.ring = given.ring
        elif given.ring >= 0:  # swapping two successors makes one ring of two
            self.next_in_ring[held.ring], self.next_in_ring[given.ring] = (
                self.next_in_ring[given.ring], self.next_in_ring[held.ring]
            )

    cdef void foresee(self, int32_t k, int32_t number) noexcept nogil:
        """Tells the entity that a group has entered the gender and the names of the mentions that are still to come."""
        cdef const Entity* whole = self.wholes + self.groups[k]
        cdef Entity* entity = self.entities + number
        if leaning(whole) and not leaning(entity):
            entity.groups[MASCULINE if leaning(whole) > 0 else FEMININE] += 1
        absorb(&entity.names, whole.names)

    cdef bint may_lead(self, int32_t k, const Profile* mention, int32_t number) noexcept nogil:
        """Whether a group's first mention may take the group into an entity. The ranker sees only that mention, but
        a "she" who is known to be Ann must not join Beth."""
        cdef const Entity* whole = self.wholes + self.groups[k]
        cdef const Entity* entity = self.entities + number
        return not (
            self.clash(k, number) or genders_differ(whole, entity)
            or (mention.group != NAME and compare_sets(whole.names, entity.names) == 4)
        )

    cdef bint may_bring(self, int32_t k, const Profile* mention, int32_t number, int32_t home) noexcept nogil:
        """Whether a later mention, which must go to ``home``, takes along the entity that the ranker chose for it.

        A second "Smith" brings the first. But the user may be correcting that very choice, so "she" brings no noun.
        """
        cdef const Entity* entity = self.entities + number
        cdef const Entity* target = self.entities + home
        if genders_differ(entity, target) or (entity.form >= 0 and target.form >= 0):
            return False
        if not (entity.heads.low and self.wholes[self.groups[k]].heads.low | target.heads.low):
            return True  # one of them has only pronouns
        return not is_pronoun(mention) and (not entity.names.low or shared(entity.names, mention.names) > 0)


cdef inline bint genders_differ(const Entity* a, const Entity* b) noexcept nogil:
    return leaning(a) * leaning(b) < 0


cdef inline int leaning(const Entity* entity) noexcept nogil:
    return (entity.groups[MASCULINE] > 0) - (entity.groups[FEMININE] > 0)
