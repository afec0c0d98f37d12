"""Who is who among a text's names, settled before ranking.

The ranker sees a few dozen mentions at a time. Over a long text its rare slips would split one entity in several and
fuse others. So a learned scorer weighs each pair of forms of names, from the whole text, and the ILP partitions them.
_ext/neural/names.pyx has the parser and the features.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.neural import names
from fastcoref._ext.neural.names import Names
from fastcoref._ext.neural.profiles import Profiles
from fastcoref._ext.text.words import WordTable
from fastcoref.core.clustering import NONE, IntArray, int_array, number_by_appearance
from fastcoref.core.constraints import Constraints, Partition
from fastcoref.models.base import FromLaterRelease
from fastcoref.models.neural.weights import Weights, floats
from fastcoref.solvers.ilp import partition

_TYPE_CLASSES = {
    **dict.fromkeys(("person", "per"), names.PERSON),
    **dict.fromkeys(("organization", "organisation", "org"), names.ORGANISATION),
    **dict.fromkeys(("place", "location", "loc", "gpe"), names.PLACE),
}
_SECONDS = 2.0  # for one family of forms. Those of novels take a millisecond


class Identifier:
    log: list[tuple[int, int, int, list[float]]] | None = None  # set by training, to see what is scored

    def __init__(self, weights: Weights, fewest_uses: int, types: Sequence[str], nicknames: WordTable) -> None:
        matrix = floats(weights, "names.weights", None, None)
        if len(matrix) > len(names.FEATURES):
            raise FromLaterRelease("more features of names")
        matrix = np.pad(matrix, ((0, len(names.FEATURES) - len(matrix)), (0, 0)))
        classes = int_array([_TYPE_CLASSES.get(kind.lower(), names.OTHER_TYPE) for kind in ("", *types)])
        self._scorer = names.Scorer(matrix, floats(weights, "names.output", None), classes, nicknames, fewest_uses)

    def __call__(self, profiles: Profiles) -> tuple[Names, IntArray]:
        """The forms, and for each mention the number of its identity or NONE."""
        found = Names(profiles, self._scorer, self.log)
        return found, found.identify(_labels)


def _labels(weights: NDArray[np.float64]) -> list[int]:
    return partition(weights, "highs", _SECONDS).labels.tolist()


def reconciled(identities: IntArray, known: Constraints) -> tuple[IntArray, Constraints]:
    """Identities and constraints that agree, as the linker needs them: a group is one whole identity, or has none.

    What is known of one "Lizzy" then holds for all. But a name that the constraints split is no longer one entity.
    """
    groups, count, size = known.groups, len(known.families), int(identities.max(initial=0)) + 1
    rows = np.flatnonzero((groups != NONE) & (identities != NONE))
    if not len(rows):
        return identities, known
    ties = sorted(set(zip(groups[rows].tolist(), (count + identities[rows]).tolist(), strict=True)))
    trial = Partition(known, size)
    split = {identity for group, identity in ties if not trial.join(group, identity)}
    joined = Partition(known, size)
    for group, identity in ties:
        if identity not in split:
            joined.join(group, identity)
    roots, items = joined.roots(), np.where(identities == NONE, NONE, count + identities)
    is_split = np.isin(items, list(split))
    is_tied = np.isin(items, [identity for _, identity in ties]) & ~is_split
    merged = np.where(groups != NONE, roots[groups], np.where(is_tied, roots[items], NONE))
    identity_of_root = np.full(len(roots) + 1, NONE)  # the extra slot maps NONE to NONE
    identity_of_root[merged[is_tied]] = identities[is_tied]
    identities = np.where((merged != NONE) | is_split, identity_of_root[merged], identities)
    identities[identities >= 0] = number_by_appearance(identities[identities >= 0])
    return int_array(identities), joined.constraints(merged)
