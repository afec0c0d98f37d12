cpdef enum:  # the moves that name no entity
    FOLLOW = -1
    STAY = -2
