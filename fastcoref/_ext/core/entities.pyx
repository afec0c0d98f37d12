"""What the attributes of its mentions say of each entity."""

import numpy as np

from libc.stdint cimport int32_t

from fastcoref._ext.neural.profiles cimport (
    ADDRESSEE, AT_FORM, AT_GENDER, AT_GROUP, AT_IS_PERSON, AT_IS_PLURAL, AT_NAME_START, AT_SURNAME, ATTRIBUTES, COMMON,
    FEMININE, MASCULINE, NAME, PLURAL, SPEAKERS,
)
from fastcoref._ext.text.words cimport all_below

cdef enum:  # sums that the table leaves out
    HE, SHE, PERSONS, BEST_RANK, SUMS


def tabulate(const int32_t[::1] labels not None, const int32_t[:, ::1] attributes not None):
    """The table that entities.pxd lists. A last row of zeros answers for entity -1."""
    cdef Py_ssize_t count = labels.shape[0], size = 0, k
    if (attributes.shape[0], attributes.shape[1]) != (count, ATTRIBUTES) or not all_below(labels, count):
        raise ValueError("the labels do not fit the mentions")
    for k in range(count):
        size = max(size, labels[k] + 1)
    result = np.zeros((size + 1, ENTITY_COLUMNS), dtype=np.int32)
    cdef int32_t[:, ::1] table = result, all_sums = np.zeros((size + 1, SUMS), dtype=np.int32)
    cdef int32_t* entity
    cdef int32_t* sums
    cdef const int32_t* mention
    cdef int group, rank
    cdef bint is_one, is_name
    for k in range(count):
        entity, sums, mention = &table[labels[k], 0], &all_sums[labels[k], 0], &attributes[k, 0]
        group = mention[AT_GROUP]
        is_one = mention[AT_IS_PERSON] and not (mention[AT_IS_PLURAL] or group == PLURAL or group == SPEAKERS)
        is_name = is_one and mention[AT_FORM] >= 0
        entity[<int>SIZE] += 1
        entity[<int>NAMES] += is_name
        entity[<int>PRONOUNS] += MASCULINE <= group <= FEMININE
        entity[<int>IS_NARRATOR] |= mention[AT_FORM] >= 0 and mention[AT_NAME_START] < 0
        entity[<int>IS_DESCRIBED] |= group == COMMON or group == NAME or is_name
        entity[<int>SURNAME] = mention[AT_SURNAME] if mention[AT_SURNAME] > 0 else entity[<int>SURNAME]
        sums[PERSONS] += is_one
        if mention[AT_GENDER]:
            sums[SHE if mention[AT_GENDER] == FEMININE else HE] += 3 if is_name else 1
        rank = 4 if is_name else 3 if group == COMMON or group == NAME else 2 if group > ADDRESSEE else 1
        if rank > sums[BEST_RANK]:
            sums[BEST_RANK], entity[<int>REPRESENTATIVE] = rank, <int32_t>k
    for k in range(size):
        entity, sums = &table[k, 0], &all_sums[k, 0]
        entity[<int>GENDER] = MASCULINE if sums[HE] > 2 * sums[SHE] else FEMININE if sums[SHE] > 2 * sums[HE] else 0
        entity[<int>IS_ONE_PERSON] = max(2 * sums[PERSONS], 4 * entity[<int>NAMES]) > entity[<int>SIZE]
    table[size, REPRESENTATIVE] = -1
    return result
