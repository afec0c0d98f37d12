"""Looking up, for many entities at once, when each was last named or will next speak."""

import numpy as np

from fastcoref.core.clustering import NONE


class Events:
    """Places where something happens to an entity, to be looked up by entity and place."""

    def __init__(self, places: np.ndarray, entities: np.ndarray) -> None:
        known = entities != NONE
        self.places, self.entities = places[known], entities[known]
        self._keys = np.concatenate([[-(2**62)], np.sort(self._key(self.entities, self.places)), [2**62]])

    @staticmethod
    def _key(entities: np.ndarray, places: np.ndarray) -> np.ndarray:
        return (entities.astype(np.int64) << 33) + places

    def since(self, people: np.ndarray, places: np.ndarray) -> np.ndarray:
        """How far back each candidate's last event lies; huge if there is none."""
        keys = self._key(people, places[:, None])
        return keys - self._keys[np.searchsorted(self._keys, keys) - 1]

    def until(self, people: np.ndarray, places: np.ndarray) -> np.ndarray:
        keys = self._key(people, places[:, None])
        return self._keys[np.searchsorted(self._keys, keys)] - keys

    def around(self, places: np.ndarray, steps: list[int]) -> np.ndarray:
        """The entities so many changes of entity on from each place; -1 is the last before it."""
        changes = np.flatnonzero(np.diff(self.entities, prepend=NONE))
        rows = np.searchsorted(self.places[changes], places)[:, None] + steps
        return np.append(self.entities[changes], NONE)[np.where((rows >= 0) & (rows < len(changes)), rows, NONE)]
