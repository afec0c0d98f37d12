"""The columns of mention rows that words decide: kind, number, gender, class, and the keys that find aliases.

This is string work and holds the GIL. It is compiled because in Python it took a third of the time of resolving.
"""

from libc.stdint cimport int32_t

from fastcoref._ext.classic.row cimport *  # no-cython-lint

import re

cdef enum:
    PHRASE_REACH = 6  # words on either side of a head that may belong to its name or date
    LONGEST_MINOR_WORD = 3  # "of", "the", "and": no part of a name's initials, unless capitalised

cdef object YEAR = re.compile(r"1[0-9]{3}|20[0-9]{2}").fullmatch
cdef object DAY = re.compile(r"([0-3]?[0-9])(?:st|nd|rd|th)?").fullmatch
cdef object ISO_DATE = re.compile(r"([0-9]{4})-([01][0-9])-([0-3][0-9])").fullmatch
cdef object SLASHED_DATE = re.compile(r"([0-9]{1,2})/([0-9]{1,2})(?:/([0-9]{4}))?").fullmatch
cdef object CLOCK = re.compile(r"[0-2]?[0-9]:[0-5][0-9]").fullmatch


cdef inline bint is_person(int semantic_class) noexcept:
    return PERSON <= semantic_class <= FEMALE_PERSON


cdef inline bint is_institution(int semantic_class) noexcept:
    return semantic_class in (ORGANIZATION, LOCATION)


cdef inline bint is_capitalised(str word):
    return len(word) > 0 and word[0].isupper()


cdef void set_class(Row* row, int semantic_class) noexcept:
    """The class also gives a gender, where the file's morphology gave none."""
    row.semantic_class = semantic_class
    if row.gender == NO_GENDER and semantic_class not in (ENTITY, PERSON, ORGANISM):
        row.gender = MALE if semantic_class == MALE_PERSON else FEMALE if semantic_class == FEMALE_PERSON else NEUTER


cdef class _Describer:
    """For one document. The lists are those of mentions/lexicon.py, in lower case."""

    cdef dict pronouns, nouns, names, first_names, titles, months, uses
    cdef frozenset reflexives, indefinite_pronouns, name_joiners, name_suffixes, company_suffixes
    cdef tuple plural_endings
    cdef dict keys

    def __cinit__(self, lexicon):
        self.pronouns, self.nouns, self.names = lexicon.pronouns, lexicon.nouns, lexicon.names
        self.first_names, self.titles, self.months = lexicon.first_names, lexicon.titles, lexicon.months
        self.uses, self.reflexives, self.plural_endings = lexicon.uses, lexicon.reflexives, lexicon.plural_endings
        self.indefinite_pronouns, self.name_joiners = lexicon.indefinite_pronouns, lexicon.name_joiners
        self.name_suffixes, self.company_suffixes = lexicon.name_suffixes, lexicon.company_suffixes
        self.keys = {}

    cdef int key(self, str text) except -1:
        return self.keys.setdefault(text, len(self.keys))

    cdef int noun_class(self, str word, bint plural) except -1:
        cdef str ending, singular_ending
        if plural:  # first, since some plurals are entries of their own with a rare sense ("years": old age)
            for ending, singular_ending in self.plural_endings:
                if word.endswith(ending):
                    found = self.nouns.get(word[:len(word) - len(ending)] + singular_ending)
                    if found is not None:
                        return found
        return self.nouns.get(word, ENTITY)

    cdef void word(self, Row* row, str word, int word_class, int given_class):
        """A mention that a pronoun, common noun or verb heads."""
        listed = None if word_class == NOUN else self.pronouns.get(word)
        if listed is not None:
            row.form, number, gender, row.semantic_class = listed
            row.kind, row.number, row.gender = PRONOUN, row.number or number, row.gender or gender
            row.reflexive |= word in self.reflexives
        elif word_class == PRONOUN_WORD and word not in self.indefinite_pronouns:
            row.kind, row.form = PRONOUN, OTHER_FORM
        elif word_class == VERB:
            row.kind, row.number, row.gender, row.semantic_class = CLAUSE, SINGULAR, NEUTER, EVENT
        else:
            set_class(row, self.noun_class(word, row.number == PLURAL) or given_class)

    cdef void phrase(self, Row* row, list phrase, int head, bint is_name, int given_class):
        """A mention that a name or a numeral heads. `phrase` is its words near the head."""
        row.kind = NAME if is_name else COMMON
        date = self.date(phrase, head) if given_class in (ENTITY, DATE) else None
        if date is not None:
            row.year, month, day = date
            row.name = self.key(f"{month}/{day}" if day else f"{row.year}-{month}")
            row.number, row.gender, row.semantic_class = SINGULAR, NEUTER, DATE
        elif is_name:
            self.name(row, phrase, head, given_class)
        else:
            set_class(row, TIME if CLOCK(phrase[head]) else given_class)

    cdef tuple date(self, list phrase, int head):
        """Year, month and day (0 where absent), if the head is part of a date."""
        cdef str word = phrase[head]
        cdef int year = 0, month = 0, day = 0, position
        if not word[:1].isdigit() and word.lower().rstrip(".") not in self.months:
            return None
        if written := ISO_DATE(word):
            return int(written[1]), int(written[2]), int(written[3])
        if (written := SLASHED_DATE(word)) and (written[3] or len(word) == len("MM/DD")):
            return int(written[3] or 0), int(written[1]), int(written[2])
        for position, word in enumerate(phrase):
            if is_capitalised(word) and (listed := self.months.get(word.lower().rstrip("."))):
                month = month or listed
            elif YEAR(word):
                year = year or int(word)
            elif written := DAY(word):
                day = day or int(written[1])
            elif position == head or (position == head + 1 and word.istitle()):  # "June Carter"
                return None
        return (year, month, day) if month or (year and not day) else None

    cdef void name(self, Row* row, list phrase, int head, int given_class):
        cdef list name = self.name_around(phrase, head)
        cdef bint has_article = phrase[0].lower() in self.uses
        cdef int semantic_class = self.name_class(name, phrase[head].lower(), row.number == PLURAL, has_article)
        cdef str last, word, initials
        if given_class != ENTITY and not (given_class == PERSON and is_person(semantic_class)):
            semantic_class = given_class
        set_class(row, semantic_class)
        while True:
            last = name[len(name) - 1]
            if len(name) == 1 or not (last in self.company_suffixes or last in self.name_suffixes):
                break
            name.pop()
        while len(name) > 1 and name[0] in self.titles and is_person(semantic_class):
            name.pop(0)
        if row.number == UNKNOWN or (is_institution(semantic_class) and len(name) > 1):  # "the United States"
            row.number = SINGULAR
        row.name = self.key(" ".join(name))
        if len(name) == 1 or semantic_class == ENTITY or is_person(semantic_class):
            if self.name_joiners.isdisjoint(name) and not last.isdigit():
                row.surname = self.key(last)
        if len(name) > 1 and not is_person(semantic_class):
            initials = "".join(
                [word[:1] for word in name if len(word) > LONGEST_MINOR_WORD or word.capitalize() in phrase]
            )
            if len(initials) > 1:
                row.initials = self.key(initials)

    cdef list name_around(self, list phrase, int head):
        """The capitalised words next to the head, in lower case and without full stops. "of" and "&" may join them."""
        cdef int first = head, last = head, step
        while first > 0 and is_capitalised(phrase[first - 1]) and phrase[first - 1].lower() not in self.uses:
            first -= 1
        while last + 1 < len(phrase):
            step = 2 if phrase[last + 1] in self.name_joiners and last + 2 < len(phrase) else 1
            if not is_capitalised(phrase[last + step]):
                break
            last += step
        if last + 1 < len(phrase) and phrase[last + 1].isdigit():  # "Table 4"
            last += 1
        cdef str text = " ".join(phrase[first:last + 1]).lower()
        # SemEval's Catalan and Spanish write a whole name as one token, with underscores.
        return text.replace(".", "").replace("_", " ").split() or [phrase[head]]

    cdef int name_class(self, list name, str head, bint plural, bint has_article) except -1:
        cdef str first = name[0]
        cdef int by_first_name = self.first_names.get(first, ENTITY), by_title = self.titles.get(first, ENTITY)
        cdef int by_head_noun, listed
        if len(name) == 1:
            listed = by_title or by_first_name or self.names.get(first) or self.names.get(first.removesuffix("s"), 0)
            if listed:
                return listed
            # Many surnames are also nouns ("Stone"), but they take no article.
            by_head_noun = self.noun_class(head, plural)
            return by_head_noun if plural or has_article or is_person(by_head_noun) else ENTITY
        listed = ORGANIZATION if name[len(name) - 1] in self.company_suffixes else self.names.get("_".join(name), 0)
        if listed or by_title:
            return listed or (self.first_names.get(name[1], PERSON) if by_title == PERSON else by_title)
        by_head_noun = self.noun_class(head, plural)
        if head != first:  # "John Lewis Partnership"
            return by_head_noun if is_institution(by_head_noun) else by_first_name or by_head_noun
        # UD heads a person's name by its first word, which is a noun only by chance: "Bent Simpson", but "Lake Erie".
        if has_article or is_person(by_head_noun) or is_institution(by_head_noun):
            return by_first_name or by_head_noun
        return by_first_name or (ENTITY if self.name_joiners.isdisjoint(name) else by_head_noun)


def describe_heads(
    Row[::1] rows not None,
    const int32_t[::1] heads not None,
    list words not None,
    const int32_t[::1] word_classes not None,
    lexicon,
):
    """Fill rows that have their spans, and what number, gender and class the file itself gives for their heads."""
    cdef _Describer describer = _Describer(lexicon)
    cdef int k, head, first, given_class
    cdef Row* row
    if len(heads) != len(rows) or len(word_classes) != len(words):
        raise ValueError("the layers differ in length")
    for k in range(len(rows)):
        row, head = &rows[k], heads[k]
        if not (0 <= row.start < row.end <= len(words) and 0 <= head < len(words)):
            raise ValueError(f"mention {k} lies outside the document")
        given_class, row.semantic_class = row.semantic_class, ENTITY
        row.name = row.surname = row.initials = NONE
        if word_classes[head] in (PROPER_NOUN, NUMERAL) and row.start <= head < row.end:
            first = max(row.start, head - PHRASE_REACH)
            phrase = [str(word) for word in words[first:min(row.end, head + PHRASE_REACH)]]
            describer.phrase(row, phrase, head - first, word_classes[head] == PROPER_NOUN, given_class)
        else:
            describer.word(row, words[head].lower(), word_classes[head], given_class)
