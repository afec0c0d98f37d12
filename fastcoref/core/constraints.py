"""Which mentions must be one entity, and which must not."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastcoref.core.clustering import NONE, IntArray, int_array

KNOWN_CLUSTER, ALIASED, DEFINED = 1, 2, 4  # the families


@dataclass(frozen=True, eq=False)
class Constraints:
    """The mentions of a group are one entity. Two groups are not, if they are ``apart`` or share a family.

    A family, such as the entities of a list of aliases, saves listing all its pairs.
    """

    groups: IntArray  # per mention, or NONE
    families: IntArray  # per group: a bit for each
    apart: IntArray  # (pairs, 2) of groups
    names: Mapping[int, str] = field(default_factory=dict)  # what to call some of the groups

    def is_aliased(self, groups: IntArray) -> NDArray[np.bool_]:
        return self.families[groups] & ALIASED > 0

    def hold_in(self, labels: IntArray) -> bool:
        bound = self.groups != NONE
        entities = -1 - np.arange(len(self.families))  # a group without mentions is in an entity of its own
        entities[self.groups[bound]] = labels[bound]
        members = (entities[self.families >> bit & 1 > 0] for bit in range(int(self.families.max()).bit_length()))
        return bool(
            (entities[self.groups[bound]] == labels[bound]).all()
            and (entities[self.apart[:, 0]] != entities[self.apart[:, 1]]).all()
            and all(len(set(family.tolist())) == len(family) for family in members)
        )


class Partition:
    """Disjoint sets that refuse to break the constraints. The items are the groups, and then ``more`` free ones."""

    def __init__(self, constraints: Constraints, more: int = 0) -> None:
        self._constraints = constraints
        self._families: list[int] = constraints.families.tolist() + [0] * more
        self._parents = list(range(len(self._families)))
        self._opponents: dict[int, list[int]] = {}
        for one, other in constraints.apart.tolist():
            self._opponents.setdefault(one, []).append(other)
            self._opponents.setdefault(other, []).append(one)

    def find(self, item: int) -> int:
        parents = self._parents
        while parents[item] != item:
            parents[item] = item = parents[parents[item]]
        return item

    def clash(self, one: int, other: int) -> bool:
        one, other = self._fewer_opponents_first(one, other)
        return one != other and bool(
            self._families[one] & self._families[other] or other in map(self.find, self._opponents.get(one, ()))
        )

    def join(self, one: int, other: int) -> bool:
        """False, with nothing changed, if a constraint keeps the two apart."""
        if self.clash(one, other):
            return False
        one, other = self._fewer_opponents_first(one, other)
        if one != other:
            self._parents[one] = other
            self._families[other] |= self._families[one]
            if one in self._opponents:
                self._opponents[other] += self._opponents.pop(one)
        return True

    def _fewer_opponents_first(self, one: int, other: int) -> tuple[int, int]:
        one, other = self.find(one), self.find(other)
        is_in_order = len(self._opponents.get(one, ())) <= len(self._opponents.get(other, ()))
        return (one, other) if is_in_order else (other, one)

    def roots(self) -> IntArray:
        return int_array(list(map(self.find, range(len(self._parents)))))

    def constraints(self, items: ArrayLike) -> Constraints:
        """Those in which each set is a group. ``items`` has one for each mention, or NONE."""
        roots, old = np.append(self.roots(), np.int32(NONE)), self._constraints
        names = {self.find(group): name for group, name in old.names.items()}
        families = np.where(roots[:-1] == np.arange(len(self._families)), self._families, 0)
        return Constraints(roots[int_array(items)], int_array(families), roots[old.apart], names)
