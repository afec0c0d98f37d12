from fastcoref._ext.neural.layers import Linear
from fastcoref._ext.neural.profiles import Profiles
from fastcoref.core.clustering import FloatArray, IntArray

AS_MENTION: int
MENTION_GATE: int
AS_ANTECEDENT: int
ANTECEDENT_GATE: int
AS_DESCRIPTION: int
PARTS: int
NO_CHARACTER: int
NARRATOR: int
FEATURES: tuple[tuple[str, int], ...]
FEATURE_OFFSETS: IntArray

class Trace:
    candidates: memoryview
    descriptions: memoryview
    features: memoryview
    def __init__(self, first: int, last: int) -> None: ...

def link(
    profiles: Profiles,
    projections: FloatArray,
    persons: IntArray,
    feature_weights: FloatArray,
    hidden: Linear,
    output: FloatArray,
    parsed: bool,
    bias: float,
    trace: Trace | None = None,
) -> tuple[IntArray, IntArray, FloatArray]: ...
