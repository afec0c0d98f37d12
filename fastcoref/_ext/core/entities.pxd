cpdef enum:  # columns of the table of entities
    SIZE
    NAMES  # how many of its mentions are a person's name, or the narrator's "I"
    PRONOUNS  # and how many are "he" or "she"
    GENDER
    IS_ONE_PERSON, IS_NARRATOR
    IS_DESCRIBED  # by more than pronouns
    SURNAME
    REPRESENTATIVE  # a mention of it, of those that no speaker's "I" can take away
    ENTITY_COLUMNS
