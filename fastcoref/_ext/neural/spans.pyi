from fastcoref.core.clustering import FloatArray, IntArray

FIRST: int
LAST: int
PARENT: int
POINTERS: int
REACH: int
DISTANCES: int
DISTANCE_BINS: IntArray

def point(keys: FloatArray, queries: FloatArray, anchors: IntArray, sentences: IntArray) -> IntArray: ...
def untangle(anchors: IntArray, starts: IntArray, ends: IntArray) -> None: ...
