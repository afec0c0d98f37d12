# A mention's row and the values of its columns, as mentions/schema.py defines them.

from libc.stdint cimport int32_t, uint64_t

ctypedef struct Row:
    uint64_t word_mask
    int32_t index, start, end, sentence, speaker, governor, outermost, appositive_of, predicate_of, first_neighbour
    int32_t string, bare_string, head_word, modifiers, name, surname, initials, year
    int32_t semantic_class, kind, form, reflexive, number, gender, determiner, role, nested

cdef enum:
    NONE = -1

cdef enum:
    COMMON, NAME, PRONOUN, CLAUSE, KINDS

cdef enum:
    NO_FORM, FORM_I, FORM_YOU, FORM_HE, FORM_SHE, FORM_IT, FORM_WE, FORM_THEY, FORM_THIS, OTHER_FORM, FORMS

cdef enum:
    UNKNOWN, SINGULAR, PLURAL, NUMBERS

cdef enum:
    NO_GENDER, MALE, FEMALE, NEUTER, GENDERS

cdef enum:
    NO_DETERMINER, DEFINITE, INDEFINITE, DEMONSTRATIVE, QUANTIFIER, POSSESSIVE, DETERMINERS

cdef enum:
    OTHER_ROLE, SUBJECT, OBJECT, POSSESSOR, MODIFIER, CONJUNCT, APPOSITIVE, PREDICATE, ROLES

cdef enum:
    ENTITY, PERSON, MALE_PERSON, FEMALE_PERSON, THING, ORGANIZATION, LOCATION, DATE, TIME, MONEY, PERCENT
    ARTIFACT, ORGANISM, SUBSTANCE, EVENT, ABSTRACTION, CLASSES

cdef enum:  # a token's word class: mentions/syntax.py
    NOUN, PROPER_NOUN, PRONOUN_WORD, NUMERAL, VERB, ADJECTIVE
