from fastcoref.core.clustering import IntArray

SIZE: int
NAMES: int
PRONOUNS: int
GENDER: int
IS_ONE_PERSON: int
IS_NARRATOR: int
IS_DESCRIBED: int
REPRESENTATIVE: int

def tabulate(labels: IntArray, attributes: IntArray) -> IntArray: ...
