"""The row of integers that stands for a mention, and the values of its columns.

``_ext/classic/row.pxd`` mirrors both. Stored models refer to values by these names, so a name never changes.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

Kind = IntEnum("Kind", "common proper pronoun clause", start=0)
Form = IntEnum("Form", "none i you he she it we they this other", start=0)  # a pronoun's nominative
Number = IntEnum("Number", "unknown singular plural", start=0)
Gender = IntEnum("Gender", "unknown male female neuter", start=0)
Determiner = IntEnum("Determiner", "none definite indefinite demonstrative quantifier possessive", start=0)
Role = IntEnum("Role", "other subject object possessor modifier conjunct appositive predicate", start=0)
# Entity divides into person (male, female) and object (all the rest).
SemanticClass = IntEnum(
    "SemanticClass",
    "entity person male female object organization location date time money percent "
    "artifact organism substance event abstraction",
    start=0,
)

ROW = np.dtype(
    [
        ("word_mask", np.uint64),  # two bits set for each word: rules out most substring tests at once
        *(
            (column, np.int32)
            for column in (
                "index",
                "start",
                "end",
                "sentence",
                "speaker",
                "governor",  # the head's parent token
                "outermost",  # the index of the largest mention around this one, or its own
                "appositive_of",  # the index of a mention, or NONE
                "predicate_of",
                "first_neighbour",  # the first mention that these three tie this one to, in either direction
                # Keys that stand for strings. Where there is none, a negative number that no other mention has.
                "string",
                "bare_string",  # without articles and demonstratives
                "head_word",
                "modifiers",
                "name",  # without titles and company suffixes; for a date, its parts
                "surname",
                "initials",
                "year",  # of a date, or 0
                "semantic_class",
                "kind",
                "form",
                "reflexive",
                "number",
                "gender",
                "determiner",
                "role",
                "nested",
            )
        ),
    ],
    align=True,
)
Rows = NDArray[np.void]
