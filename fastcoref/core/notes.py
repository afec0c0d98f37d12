"""How each of a result's notes begins. Records carry them, and by these words ours are told from a user's own."""

NOT_ENGLISH = "this text does not look like English"
TIME_RAN_OUT = "the time limit ran out"
IN_WINDOWS = "a long document"
NOT_CONVERGED = "affinity propagation had not converged"

OPENINGS = (NOT_ENGLISH, TIME_RAN_OUT, IN_WINDOWS, NOT_CONVERGED)
