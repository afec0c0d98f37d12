"""The forms in which a text names its entities, and the log-odds that two forms name the same.

models/neural/names.py partitions the forms into identities. The ranker keeps to those, and asks the same scorer
wherever it would join two.
"""

import numpy as np

from libc.math cimport INFINITY, logf
from libc.stdint cimport uint8_t
from libc.stdlib cimport abs, calloc, free
from libc.string cimport memset

from fastcoref._ext.cpu cimport active
from fastcoref._ext.neural.profiles cimport (
    ADDRESSED, APPOSITION, AT_FORM, AT_GENDER, AT_IS_PERSON, AT_IS_PLURAL, AT_NAME_END, AT_NAME_START, AT_SURNAME, BOY,
    CALL, CLASSIFIER, COMPOUND, DEFINITE, FEMININE, FIRM_ENDING, GENERATION, INDEFINITE, IS_UNCLOSED, JOB, LINK, MAN,
    MASCULINE, NAME, NAME_WORD, NO_NAME, OBJECT, OF_GIVEN_NAME, OF_SEVERAL, PARTICLE, RANK, RELATIVE, SPEAKER, SUBJECT,
    TAG, TURN_END, TURN_START, WIFE, WOMAN, Profile, Tokens, insert, is_name_part, is_pronoun, listed, mark_gender,
    sign_at, view_tokens, word,
)
from fastcoref._ext.text.words cimport (
    ARTICLE, BEGINNING, CAPITAL, COORDINATOR, FUNCTION_WORD, HASH, HAS_DIGIT, INITIAL, INNER_CAPITAL, LAST_TWO,
    LIKELY_GENDER, NAME_PART, SHAPE, SYNONYM, TITLE, TITLE_GENDER, TITLE_KIND, UNDOTTED, VECTOR_ROW, all_below, mix,
    table_size,
)

include "name_parser.pxi"
include "name_features.pxi"
include "name_list.pxi"

cdef enum:
    MOST_HIDDEN = 128
    # These keep a directory of Smiths linear. A form is compared with the commonest and with those just before it.
    COMMONEST = 300
    LATEST = 60
    MOST_RELATED = 24
    LARGEST_FAMILY = 40
    SAME_TALK = 80  # tokens between two turns
    SHORTEST_STRETCH = 500
    RAREST_NARRATOR = 10  # uses of "he" and "she" for each of "I"

cdef enum:  # groups of the language's connectors
    COMMA = 1
    BRACKET = 2
    COPULA = 6
    AS = 8
    CALLED = 11

cdef float NEAR_TIE = 3  # in log-odds. A short form that fits two entities so evenly is decided at each place


cdef class Scorer:
    """``weights`` has a row for each of FEATURES: what it adds to the log-odds, and then to each hidden unit.

    ``type_classes`` has the class of each of the tagger's types, from 1. Forms with fewer uses than ``fewest_uses``
    are left to the ranker.
    """

    def __cinit__(self, const float[:, ::1] weights not None, const float[::1] output not None,
                  const int32_t[::1] type_classes not None, WordTable nicknames not None, int fewest_uses):
        if not (weights.shape[0] == FEATURE_COUNT and weights.shape[1] == output.shape[0] + 1 <= MOST_HIDDEN
                and all_below(type_classes, TYPE_CLASSES)):
            raise ValueError("the weights for names do not fit their features")
        self.weights, self.output, self.type_classes = weights, output, type_classes
        self.nicknames, self.fewest_uses = nicknames, fewest_uses

    cdef float score(self, const float* features) noexcept nogil:
        cdef float sums[MOST_HIDDEN]
        cdef Py_ssize_t width = self.weights.shape[1], f, unit
        cdef const float* row
        memset(sums, 0, sizeof(sums))
        for f in range(FEATURE_COUNT):
            if features[f]:
                row = &self.weights[f, 0]
                for unit in range(width):
                    sums[unit] += features[f] * row[unit]
        for unit in range(1, width):
            sums[0] += max(sums[unit], 0) * self.output[unit - 1]
        return sums[0]


cdef class Names:
    """Fills in the names among the profiles' attributes. With a ``log``, training gets each pair that is scored: its
    forms, the mention or -1, and its features."""

    def __cinit__(self, Profiles profiles not None, Scorer scorer not None, list log=None):
        self.profiles, self.scorer, self.log, self.attributes = profiles, scorer, log, profiles.attributes
        self.narrator = -1
        self.read_forms()
        cdef const int32_t[:, ::1] turns = profiles.turns
        with nogil:
            self.read_usage()
            self.read_turns(turns)

    def __dealloc__(self):
        free(self.forms)
        free(self.pairs)

    cdef inline int32_t form_of(self, int32_t mention) noexcept nogil:
        return self.attributes[mention, AT_FORM] if mention >= 0 else -1

    cdef int read_forms(self) except -1:
        cdef const Tokens* tokens = &self.profiles.tokens
        cdef const Profile* row
        cdef Py_ssize_t count = self.profiles.count, words = 0, found = 0, first_person = 0, mask, slot, k
        cdef uint64_t key
        cdef int32_t* attributes
        for k in range(count):
            words = max(words, tokens.index[self.profiles.rows[k].anchor] + 1)
        # The tagger takes some uses of a name for a common word; the others decide.
        cdef int* votes = <int*>calloc(words + 1, sizeof(int))
        if not votes:
            raise MemoryError
        for k in range(count):
            row = self.profiles.rows + k
            votes[tokens.index[row.anchor]] += 2 if row.group == NAME else -1
            if not tokens.depths[row.anchor]:  # the "I" of a few letters in a novel is no narrator's
                first_person += RAREST_NARRATOR * (row.group == SPEAKER) - (MASCULINE <= row.group <= FEMININE)
        for k in range(count):
            row, attributes = self.profiles.rows + k, &self.attributes[k, 0]
            if row.group == SPEAKER and not tokens.depths[row.anchor] and not row.speaker:
                attributes[AT_FORM] = 0 if first_person > 0 else -1
            elif not is_pronoun(row) and find_name(
                tokens, row, row.group == NAME or (has_capital(tokens, row.anchor) and (
                    votes[tokens.index[row.anchor]] > 0 or (row.is_tag and row.anchor == row.start and row.is_person)
                )), attributes + <int>AT_NAME_START,
            ):
                attributes[AT_FORM] = 0
            found += attributes[AT_FORM] == 0
        free(votes)
        mask, self.pair_slots = table_size(found) - 1, table_size(2 * found + 4 * len(self.profiles.turns))
        self.forms, self.pairs = <Form*>calloc(found + 1, sizeof(Form)), <Pair*>calloc(self.pair_slots, sizeof(Pair))
        cdef int32_t* slots = <int32_t*>calloc(mask + 1, sizeof(int32_t))  # forms count from 1 there
        if not (self.forms and self.pairs and slots):
            free(slots)
            raise MemoryError
        for k in range(count):
            attributes = &self.attributes[k, 0]
            if attributes[AT_FORM] == 0:
                key = key_of(tokens, attributes[AT_NAME_START], attributes[AT_NAME_END])
                slot = (key >> 8) & mask
                while slots[slot] and self.forms[slots[slot] - 1].key != key:
                    slot = (slot + 1) & mask
                if not slots[slot]:
                    self.forms[self.count].key, self.forms[self.count].first = key, <int32_t>k
                    slots[slot] = self.count = self.count + 1
                attributes[AT_FORM] = slots[slot] - 1
                if attributes[AT_NAME_START] < 0:
                    self.narrator = attributes[AT_FORM]
        free(slots)
        return 0

    cdef void read_usage(self) noexcept nogil:
        cdef const Tokens* tokens = &self.profiles.tokens
        cdef const Profile* row
        cdef const Profile* last = NULL
        cdef Form* form
        cdef Form* voted = NULL  # the form that a next "he" or "she" most likely stands for
        cdef int32_t k, number, previous = -1, gap, first
        cdef Py_ssize_t stretch, length = max(SHORTEST_STRETCH, tokens.count // (64 * STRETCHES) + 1)
        for k in range(<int32_t>self.profiles.count):
            row, number = self.profiles.rows + k, self.form_of(k)
            if voted and MASCULINE <= row.group <= FEMININE and row.role != OBJECT and row.turn == last.turn:
                if row.start < last.end + 12 if row.sentence == last.sentence else (
                    row.sentence == last.sentence + 1 and row.role == last.role == SUBJECT
                ):
                    voted.he, voted.she = voted.he + (row.group == MASCULINE), voted.she + (row.group == FEMININE)
            if row.is_person and (last == NULL or row.start >= last.end):
                voted = NULL
            if number < 0:
                continue
            form, stretch = self.forms + number, row.anchor // length
            form.count += 1
            form.types[PERSON if row.is_person else self.scorer.type_classes[row.entity_type]
                       if row.entity_type < self.scorer.type_classes.shape[0] else OTHER_TYPE] += 1
            form.articles += listed(tokens, self.attributes[k, AT_NAME_START] - 1, ARTICLE) == DEFINITE
            form.plurals, form.compounds = form.plurals + row.is_plural, form.compounds + (row.role == COMPOUND)
            form.quoted, form.tags = form.quoted + (row.turn & 1), form.tags + row.is_tag
            form.calls += row.is_call
            form.stretches[stretch // 64] |= <uint64_t>1 << stretch % 64
            if number == self.narrator:
                continue
            if previous >= 0 and self.profiles.rows[previous].sentence == row.sentence:
                gap = self.attributes[k, AT_NAME_START] - self.attributes[previous, AT_NAME_END]
                if gap < 12:
                    self.note(self.form_of(previous), number, encounter(tokens, row, gap))
            previous = k
            if row.is_person and not row.is_call:
                voted, last = form, row
        for number in range(<int32_t>self.count):
            form = self.forms + number
            form.identity = form.next = number
            first = self.attributes[form.first, AT_NAME_START]
            if number != self.narrator:
                parse_name(tokens, first, self.attributes[form.first, AT_NAME_END], is_personal(form), &form.name)
                form.gender = gender_of(tokens, form, form.he, form.she)

    cdef void read_turns(self, const int32_t[:, ::1] turns) noexcept nogil:
        cdef const Tokens* tokens = &self.profiles.tokens
        cdef int32_t tag, call, last_tag = -1, last_call = -1, form, k = 0
        cdef Py_ssize_t turn, lines
        for turn in range(turns.shape[0]):
            tag = self.form_of(self.profiles.mention_at[turns[turn, TAG]] if turns[turn, TAG] >= 0 else -1)
            call = self.form_of(self.profiles.mention_at[turns[turn, CALL]] if turns[turn, CALL] >= 0 else -1)
            if turns[turn, ADDRESSED] >= 0:
                self.note(tag, self.form_of(self.profiles.mention_at[turns[turn, ADDRESSED]]), SPEAKS_OF)
            while k < self.profiles.count and self.profiles.rows[k].start < turns[turn, TURN_END]:
                form = self.form_of(k)
                if form >= 0 and self.profiles.rows[k].start > turns[turn, TURN_START]:
                    # People seldom name themselves, and then mostly in full.
                    if tokens.depths[self.profiles.rows[k].anchor] == 1 and self.forms[form].name.count == 1:
                        self.note(tag, form, SPEAKS_OF)
                k += 1
            if turn and turns[turn, TURN_START] - turns[turn - 1, TURN_END] < SAME_TALK:
                lines = tokens.paragraphs[turns[turn, TURN_START]] - tokens.paragraphs[turns[turn - 1, TURN_END] - 1]
                if lines == 1 and not turns[turn - 1, IS_UNCLOSED]:
                    self.note(last_tag, tag, CONVERSES)
                if lines:
                    self.note(last_call, tag, ANSWERS)
                    self.note(call, last_tag, ANSWERS)
            last_tag, last_call = tag, call

    cdef Pair* pair(self, int32_t one, int32_t other) noexcept nogil:
        """Its slot, which is empty if they never met. A form has no pair with itself, so that (0, 0) marks those."""
        one, other = min(one, other), max(one, other)
        cdef Py_ssize_t slot = mix(one, <uint64_t>other << 32) >> 8 & (self.pair_slots - 1)
        while self.pairs[slot].other and (self.pairs[slot].one != one or self.pairs[slot].other != other):
            slot = (slot + 1) & (self.pair_slots - 1)
        return self.pairs + slot

    cdef void note(self, int32_t one, int32_t other, int kind) noexcept nogil:
        cdef Pair* pair
        if one >= 0 and other >= 0 and one != other:
            pair = self.pair(one, other)
            pair.one, pair.other = min(one, other), max(one, other)
            pair.encounters[kind] += pair.encounters[kind] < 65535

    cdef bint may_match(self, int32_t one, int32_t other) noexcept nogil:
        """By their words alone."""
        cdef const Name* a = &self.forms[one].name
        cdef const Name* b = &self.forms[other].name
        cdef const Tokens* tokens = &self.profiles.tokens
        cdef int i, j
        if not a.count or not b.count:
            return False
        if a.stems.low & b.stems.low and a.stems.high & b.stems.high:
            for i in range(a.count):
                for j in range(b.count):
                    if word(tokens, a.tokens[i], BEGINNING) == word(tokens, b.tokens[j], BEGINNING):
                        return True
        if a.words[0] == b.acronym or b.words[0] == a.acronym or a.words[0] == b.words[0]:
            return True
        return is_personal(self.forms + one) and is_personal(self.forms + other) and (
            compare_words(tokens, a, 0, b, 0, self.scorer.nicknames) not in (UNLIKE, BY_INITIAL)
        )

    cdef list related(self):
        """The pairs that are worth scoring, as (short, full)."""
        cdef list found = [], commonest = []
        cdef int32_t one, other, taken
        cdef Py_ssize_t slot
        cdef int32_t[::1] early
        if self.count > LATEST:
            commonest = sorted([(-self.forms[one].count, one) for one in range(self.count)])[:COMMONEST]
            early = np.array([number for _, number in commonest], dtype=np.int32)
        for one in range(<int32_t>self.count):
            taken = 0
            for slot in range(-min(one, LATEST), len(commonest)):
                other = one + slot if slot < 0 else early[slot]
                if (slot < 0 or abs(one - other) > LATEST) and self.may_match(one, other):
                    found.append((one, other) if is_shorter(self.forms + one, self.forms + other) else (other, one))
                    taken += 1
                    if taken == MOST_RELATED:
                        break
        for slot in range(self.pair_slots if len(self.profiles.turns) > 2 else 0):
            one, other = self.pairs[slot].one, self.pairs[slot].other
            if self.pairs[slot].encounters[<int>ANSWERS] > 2:
                found.append((one, other) if is_shorter(self.forms + one, self.forms + other) else (other, one))
        return list(dict.fromkeys(found))

    cdef int count_fuller(self, list pairs) except -1:
        """For each form: the identities that it could be short for, as they stand."""
        cdef int32_t short, full
        cdef set seen = set()
        cdef Form* form
        cdef Form whole
        for short in range(<int32_t>self.count):
            form = self.forms + short
            form.fuller = form.fuller_uses = form.shorter_uses = 0
        for short, full in pairs:
            form, whole = self.forms + short, self.whole(full)
            if holds_name(&whole, form) and (short, whole.identity) not in seen:
                seen.add((short, whole.identity))
                form.first_fuller = min(full, form.first_fuller) if form.fuller else full
                form.fuller, form.fuller_uses = form.fuller + 1, form.fuller_uses + whole.count
                self.forms[full].shorter_uses += form.count
        return 0

    cdef Form whole(self, int32_t number) noexcept nogil:
        """A form with the uses of its whole identity."""
        cdef Form whole = self.forms[number]
        cdef const Form* form = self.forms + whole.next
        cdef int i
        while form != self.forms + number:
            whole.count, whole.articles = whole.count + form.count, whole.articles + form.articles
            whole.plurals, whole.compounds = whole.plurals + form.plurals, whole.compounds + form.compounds
            whole.quoted, whole.tags = whole.quoted + form.quoted, whole.tags + form.tags
            whole.calls, whole.first = whole.calls + form.calls, min(whole.first, form.first)
            whole.gender = whole.gender or self.forms[whole.identity].gender or form.gender
            for i in range(4):  # as many classes of types as words of stretches
                whole.types[i] += form.types[i]
                whole.stretches[i] |= form.stretches[i]
            form = self.forms + form.next
        return whole

    cdef float odds(self, int32_t one, int32_t other, const Place* place) noexcept nogil:
        """That the identities of two forms are one. At a ``place``, ``one`` is the mention's form."""
        cdef float features[FEATURE_COUNT]
        cdef uint16_t encounters[ENCOUNTERS]
        cdef const Tokens* tokens = &self.profiles.tokens
        cdef const Form* own = self.forms + one
        cdef int32_t full = other if is_shorter(own, self.forms + other) else one, mine = one, theirs = other
        cdef bint is_one = own.identity == self.forms[other].identity, clashes = False
        cdef Form a = self.whole(one + other - full), b = self.whole(full)
        cdef int tags = 0, i
        memset(encounters, 0, sizeof(encounters))
        while True:  # round both rings; but a shared form answers for itself alone
            for i in range(ENCOUNTERS):
                encounters[i] = min(encounters[i] + self.pair(mine, theirs).encounters[i], 65535)
            clashes |= clash(tokens, self.forms + mine, self.forms + theirs, self.scorer.nicknames)
            if not words_within(&self.forms[mine].name, &self.forms[theirs].name, False):
                tags = max(tags, min(self.forms[mine].tags, self.forms[theirs].tags))
            theirs = self.forms[theirs].next
            if theirs == other and not own.is_shared:
                mine = self.forms[mine].next
            if is_one or (theirs == other and mine == one):
                break
        memset(features, 0, sizeof(features))
        cdef float* out = describe_words(tokens, &a, &b, self.scorer.nicknames, features)
        out = describe_usage(self.profiles, &a, &b, full, encounters, describe_persons(tokens, &a, &b, out))
        out = put(out, min(apart(encounters) / (1.0 + min(a.count, b.count)), 2))
        out = describe_habits(tokens, &a, &b, min(own.count, self.forms[other].count), features, out)
        out = describe_form(tokens, &b, describe_form(tokens, &a, put(out, scaled(tags))))
        if place:
            out = put(put(put(out, 1), min(max(place.log_odds, -6), 6) / 3), scaled(place.gap))
            out = put(put(out, own.first == place.mention), self.profiles.rows[place.mention].role == APPOSITION)
            put(put(out, is_one), own.is_shared)
        if clashes and not is_one:
            return -INFINITY
        if self.log is not None:
            with gil:
                self.log.append((one, other, place.mention if place else -1, features))
        return self.scorer.score(features)

    cdef int32_t counterpart(self, int32_t form, int32_t other) noexcept nogil:
        """Of the forms that share an identity with ``other``, the one to compare ``form`` with: the commonest whose
        words match, if any, and a fuller one before the rest."""
        cdef int32_t best = self.forms[other].identity, each = other
        cdef long weight, most = 0
        while True:
            if each != form and self.may_match(form, each):
                weight = self.forms[each].count + (<long>1 << 30) * is_shorter(self.forms + form, self.forms + each)
                best, most = (each, weight) if weight > most else (best, most)
            each = self.forms[each].next
            if each == other:
                return best

    cdef void unite(self, int32_t one, int32_t other) noexcept nogil:
        cdef int32_t a = self.forms[one].identity, b = self.forms[other].identity, each = one
        if a != b:
            self.forms[one].next, self.forms[other].next = self.forms[other].next, self.forms[one].next
            a = a if (self.forms[a].count - self.forms[b].count or b - a) > 0 else b
            while True:
                self.forms[each].identity, each = a, self.forms[each].next
                if each == one:
                    break

    def identify(self, partition):
        """For each mention, the number of its identity or -1. ``partition`` gives a label to each row of log-odds.

        The forms that begin with one word are partitioned first, and then the identities that they make. In one round,
        "Fred Vincy" and "Mr. Fred Vincy" would be two reasons to take "Mr. Vincy" for Fred.
        """
        cdef int32_t one, other
        cdef dict scores = {}
        cdef list early = [], late = [], related = self.related()
        cdef Form* form
        for one in range(<int32_t>self.count):
            form = self.forms + one
            form.own_odds = self.odds(one, one, NULL) if form.count > 1 else 0
            form.own_odds = form.own_odds if form.count >= self.scorer.fewest_uses else -1
        for one, other in related:
            form = self.forms + one
            if min(form.own_odds, self.forms[other].own_odds) >= 0:
                (early if form.name.count and compare_words(
                    &self.profiles.tokens, &form.name, 0, &self.forms[other].name, 0, self.scorer.nicknames
                ) else late).append((one, other))
        for pairs in (early, late):
            self.count_fuller(related)
            self.cluster(pairs, scores, partition)
        for (one, other), odds in scores.items():
            form = self.forms + one
            if form.identity != self.forms[other].identity and holds_name(self.forms + other, form):
                form.is_shared |= odds > max(form.odds - NEAR_TIE, -1)
        return describe_identities(self)

    cdef int cluster(self, list pairs, dict scores, partition) except -1:
        """Joins identities, each pair of which its commonest pair of forms speaks for. Those that positive log-odds
        connect are a family, and only a family with a negative pair needs ``partition``."""
        cdef dict between = {}, families = {}
        cdef int32_t one, other, a, b
        cdef list family
        cdef double[:, ::1] weights
        cdef float odds
        cdef Py_ssize_t i, j
        for _, _, one, other in sorted([
            (not self.may_match(a, b), -min(self.forms[a].count, self.forms[b].count), a, b) for a, b in pairs
        ]):
            a, b = self.forms[one].identity, self.forms[other].identity
            if a != b and (min(a, b), max(a, b)) not in between:
                odds = scores[one, other] = self.odds(one, other, NULL)
                between[min(a, b), max(a, b)] = odds, one, other
        for a, b in sorted([pair for pair in between if between[pair][0] > 0], key=between.get, reverse=True):
            family, more = families.get(a) or [a], families.get(b) or [b]
            if family is not more and len(family) + len(more) <= LARGEST_FAMILY:
                family += more
                families.update(dict.fromkeys(family, family))
        for family in [families[first] for first in families if families[first][0] == first]:
            labels = [0, 0]
            if len(family) > 2:
                weights = matrix = np.zeros((len(family), len(family)))
                for i in range(len(family)):
                    for j in range(i):
                        a, b = min(family[i], family[j]), max(family[i], family[j])
                        # Two with nothing in common are here by way of a third, whose own pairs speak for them.
                        odds = between[a, b][0] if (a, b) in between else min(self.odds(a, b, NULL), 0)
                        # A mistake costs more between common names.
                        weights[j, i] = odds * (1 + logf(min(self.whole(a).count, self.whole(b).count)))
                labels = partition(matrix) if matrix.min() < 0 else [0] * len(family)
            firsts = {}
            for one, label in zip(family, labels):
                self.unite(one, firsts.setdefault(label, one))
        for odds, one, other in between.values():
            if self.forms[one].identity == self.forms[other].identity:
                self.forms[one].odds = max(self.forms[one].odds, odds)
                self.forms[other].odds = max(self.forms[other].odds, odds)
        return 0


cdef bint holds_name(const Form* full, const Form* short) noexcept nogil:
    if differ(short.gender, full.gender) or differ(short.name.title, full.name.title):
        return False
    return words_within(&short.name, &full.name, True) == short.name.count > 0


cdef int encounter(const Tokens* tokens, const Profile* row, int gap) noexcept nogil:
    """How a name stands to the one that ends so many tokens before it."""
    if gap <= 0:
        return NESTED
    if gap <= 2 and listed(tokens, row.start - 1, COORDINATOR):
        return COORDINATED
    if gap <= 6 and (row.leader == BRACKET or row.leader == CALLED or row.leader == AS):
        return GLOSSED
    return APPOSED if gap <= 2 and (row.leader == COMMA or row.leader == COPULA) else IN_ONE_CLAUSE


cdef int gender_of(const Tokens* tokens, const Form* form, float he, float she) noexcept nogil:
    """By its title; or by its given name and the pronouns that follow it, if chance would not explain their lead."""
    if form.name.title_gender or not form.name.count or not is_personal(form):
        return form.name.title_gender
    cdef int usual = listed(tokens, form.name.tokens[0], LIKELY_GENDER)
    cdef float weight = 4 if form.name.count > 1 else 1.5  # a lone word may be a surname
    he, she = he + weight * (usual == MASCULINE), she + weight * (usual == FEMININE)
    return 0 if (he - she) ** 2 < max(2.5 * (he + she), 1) else MASCULINE if he > she else FEMININE


cdef object describe_identities(Names names):
    """Tells each name what all the uses of its identity show: whether it is a person's, and of which gender."""
    result = np.empty(names.profiles.count, dtype=np.int32)
    cdef int32_t[::1] identities = result
    cdef float[:, ::1] traits = names.profiles.traits
    cdef Form* form
    cdef Profile* row
    cdef int32_t k, number
    cdef int* sums = <int*>calloc(4 * names.count + 1, sizeof(int))  # uses, as a person, as "he", as "she"
    if not sums:
        raise MemoryError
    for number in range(<int32_t>names.count):
        form = names.forms + number
        sums[4 * form.identity] += form.count
        sums[4 * form.identity + 1] += form.count if is_personal(form) else form.types[<int>PERSON]
        if form.gender and not form.is_shared:
            sums[4 * form.identity + 2 + (form.gender == FEMININE)] += form.count
    for k in range(<int32_t>names.profiles.count):
        number, row, identities[k] = names.form_of(k), names.profiles.rows + k, -1
        if number < 0:
            continue
        form = names.forms + number
        number = 4 * form.identity
        identities[k] = form.identity if form.own_odds >= 0 else -1
        if not form.name.count:
            continue
        row.is_person = 2 * sums[number + 1] > sums[number] and not (form.name.has_ending and not form.name.title)
        if row.is_person and not row.gender and not form.is_shared and sums[number + 2] != sums[number + 3]:
            row.likely_gender = MASCULINE if sums[number + 2] > sums[number + 3] else FEMININE
            mark_gender(row, &traits[k, 0])
        names.attributes[k, AT_IS_PERSON] = row.is_person
        names.attributes[k, AT_IS_PLURAL] = 2 * form.plurals > form.count or form.name.title_kind == OF_SEVERAL
        names.attributes[k, AT_GENDER] = (form.name.title_gender or row.likely_gender) * row.is_person
        if form.name.count > 1 or form.name.title:
            names.attributes[k, AT_SURNAME] = form.name.words[form.name.count - 1] >> 33
    free(sums)
    return result
