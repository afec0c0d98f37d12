# When each entity was last named or will next speak, and how it talks.

cdef enum:
    VOICES = 40  # the people whose words are counted
    FAR = 1 << 30

cdef float SMOOTHING = 3000  # tokens of everyone's speech, added to each one's own

ctypedef struct Events:  # in order of their places, which are tokens or turns
    Py_ssize_t count, changes
    int32_t* places
    int32_t* entities
    int32_t* firsts  # the events whose entity differs from that of the one before


cdef inline void add_event(Events* events, int32_t place, int32_t entity) noexcept nogil:
    if entity >= 0:
        if not events.count or events.entities[events.count - 1] != entity:
            events.firsts[events.changes] = <int32_t>events.count
            events.changes += 1
        events.places[events.count], events.entities[events.count] = place, entity
        events.count += 1


cdef Py_ssize_t next_change(const Events* events, Py_ssize_t change, int32_t place) noexcept nogil:
    while change < events.changes and events.places[events.firsts[change]] < place:
        change += 1
    return change


cdef void distances(const Events* events, const int32_t* places, Py_ssize_t stride, int step,
                    const int32_t[:, ::1] people, int32_t[::1] nearest, int32_t[:, ::1] found) noexcept nogil:
    """For each turn's candidates: how far before its place their last event lies or, if ``step`` is -1, how far after
    it their next. ``nearest`` is room for a number for each entity."""
    cdef Py_ssize_t count = people.shape[0], turn = 0 if step > 0 else count - 1, c
    cdef Py_ssize_t event = 0 if step > 0 else events.count - 1
    cdef int32_t place
    nearest[:] = -1
    while 0 <= turn < count:
        place = places[turn * stride]
        while 0 <= event < events.count and (events.places[event] < place) == (step > 0):
            nearest[events.entities[event]] = events.places[event]
            event += step
        for c in range(CANDIDATES):
            found[turn, c] = FAR
            if people[turn, c] >= 0 and nearest[people[turn, c]] >= 0:
                found[turn, c] = (place - nearest[people[turn, c]]) * step
        turn += step


cdef class Habits:
    """How often each person uses each word, in the turns whose tags name them."""

    cdef int32_t[::1] voice_of, totals, uses
    cdef int32_t[:, ::1] counts
    cdef float tokens

    def __cinit__(self, const int32_t[::1] turns_of_entity, Py_ssize_t words):
        amounts = np.asarray(turns_of_entity)
        voices = np.argsort(-amounts, kind="stable")[:min(VOICES, np.count_nonzero(amounts))]
        numbers = np.full(len(amounts), -1, dtype=np.int32)
        numbers[voices] = np.arange(len(voices))
        self.voice_of, self.counts = numbers, np.zeros((len(voices), words), dtype=np.int32)
        self.totals, self.uses = np.zeros(len(voices), dtype=np.int32), np.zeros(words, dtype=np.int32)

    cdef inline void hear(self, int32_t word, int32_t speaker) noexcept nogil:
        self.uses[word] += 1
        self.tokens += 1
        if speaker >= 0 and self.voice_of[speaker] >= 0:
            self.counts[self.voice_of[speaker], word] += 1
            self.totals[self.voice_of[speaker]] += 1

    cdef inline float log_ratio(self, int32_t word, int32_t speaker, float smoothing) noexcept nogil:
        """How much likelier the word is from this speaker than from anyone."""
        cdef int32_t voice = self.voice_of[speaker] if speaker >= 0 else -1
        if voice < 0 or self.uses[word] < 5:
            return 0
        return logf(
            (self.counts[voice, word] * self.tokens / self.uses[word] + smoothing) / (self.totals[voice] + smoothing)
        )
