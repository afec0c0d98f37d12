"""What the user knows of one tokenised document, and what that asks of any list of its mentions."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from fastcoref.core.clustering import NONE, IntArray, Mentions, int_array
from fastcoref.core.constraints import ALIASED, DEFINED, KNOWN_CLUSTER, Constraints, Partition
from fastcoref.core.errors import InputError
from fastcoref.core.known import Known, Span


class FactError(InputError):
    """A fact that cannot hold. The resolver adds the document's place."""


class Grade(IntEnum):
    EXACT = 0  # a mention with these very ends
    NAME = 1  # a listed name: the mention that has its head there, or else a new one
    DOUBTFUL = 2  # perhaps a listed name, as "Will" at the start of a sentence: only a mention that starts with it


class Name(NamedTuple):
    """A listed name in a text."""

    start: int
    end: int
    grade: Grade
    entity: str
    type: str = ""  # if the aliases give one
    is_defined: bool = False  # by the text, and not by the user


class Facts:
    """``known`` and ``names`` count tokens. ``shown`` has each span of ``known`` in the words of a message.

    ``table`` has a row of start, end and grade for every span, in the order of mentions.
    """

    def __init__(self, known: Known, names: Sequence[Name], shown: Mapping[Span, str]) -> None:
        self._known, self._names, self._shown = known, names, shown
        self.types = {name.entity: name.type for name in names if name.type}
        rows = [(*span, Grade.EXACT) for span in shown] + [name[:3] for name in names if name[:2] not in shown]
        self.table = int_array(sorted(rows, key=lambda row: (row[0], -row[1]))).reshape(-1, 3)

    def missing_from(self, mentions: Mentions, grade: Grade = Grade.EXACT) -> Mentions:
        """The spans of that grade or a surer one which none of the mentions stands for. Their heads are unknown."""
        is_missing = (self.table[:, 2] <= grade) & (find(self.table, mentions) == NONE)
        starts, ends = int_array(self.table[is_missing, :2].T)
        return Mentions(starts, ends, np.full_like(starts, NONE))

    def constraints(self, mentions: Mentions) -> Constraints | None:
        """None if nothing is known of their links. Raises FactError if the facts contradict each other."""
        known = self._known
        spans = sorted({span for group in (*known.must_link, *known.cannot_link, *known.clusters) for span in group})
        table = int_array([(*span, Grade.EXACT) for span in spans] + [name[:3] for name in self._names])
        found = find(table.reshape(-1, 3), mentions).tolist()
        # The items: those spans, then the known clusters, then the aliased entities.
        item = {span: number for number, span in enumerate(spans)}
        entities = list(dict.fromkeys(name.entity for name in self._names))
        aliased = {entity: number for number, entity in enumerate(entities, len(spans) + len(known.clusters))}
        ties = [(item[span], len(spans) + number) for number, group in enumerate(known.clusters) for span in group]
        items = {mention: number for number, mention in enumerate(found[: len(spans)]) if mention != NONE}
        bound = set(items)
        for name, mention in zip(self._names, found[len(spans) :], strict=True):
            if mention in bound:
                bound.remove(mention)
                ties.append((items[mention], aliased[name.entity]))
            elif mention != NONE:
                items.setdefault(mention, aliased[name.entity])
        if not items:
            return None
        listed = {name.entity for name in self._names if not name.is_defined}
        families = (
            [0] * len(spans)
            + [KNOWN_CLUSTER] * len(known.clusters)
            + [ALIASED if entity in listed else DEFINED for entity in entities]
        )
        labels = [self._shown[span] for span in spans]
        labels += [f"known cluster {number}" for number in range(len(known.clusters))]
        labels += [f"the aliases of {entity!r:.80}" for entity in entities]
        apart = int_array([(item[one], item[other]) for one, other in known.cannot_link]).reshape(-1, 2)
        if len(same := apart[apart[:, 0] == apart[:, 1], 0]):
            raise FactError(f"cannot_link asks to keep {labels[same[0]]} apart from itself; drop that pair")
        stated = Constraints(int_array([]), int_array(families), apart, {n: name for name, n in aliased.items()})
        partition = Partition(stated)
        for one, other in [*ties, *((item[one], item[other]) for one, other in known.must_link)]:
            if not partition.join(one, other):
                raise _contradiction(stated, partition, one, other, labels)
        groups = np.full(len(mentions), NONE)
        groups[list(items)] = list(items.values())
        return partition.constraints(groups)


def _contradiction(stated: Constraints, partition: Partition, one: int, other: int, labels: list[str]) -> FactError:
    roots, sides = partition.roots(), {partition.find(one), partition.find(other)}
    rivals = [pair for pair in stated.apart.tolist() if set(roots[pair].tolist()) == sides]
    if rivals:
        reason = f"cannot_link keeps {labels[rivals[0][0]]} apart from {labels[rivals[0][1]]}"
    else:
        members = (
            np.flatnonzero(np.isin(roots, list(sides)) & (stated.families == f))
            for f in (KNOWN_CLUSTER, ALIASED, DEFINED)
        )
        first, second = next(pair for pair in members if len(pair) == 2)
        reason = f"{labels[first]} and {labels[second]} are different entities"
    return FactError(f"contradiction: {labels[one]} must be linked with {labels[other]}, but {reason}; drop one fact")


def find(table: IntArray, mentions: Mentions) -> IntArray:
    """For each row of start, end and grade: the mention that stands for it, or NONE."""
    starts, ends, grades = table.T
    found = mentions.index(Mentions(starts, ends, starts))
    loose = np.flatnonzero((found == NONE) & (grades != Grade.EXACT))
    if len(loose):
        by_head = np.lexsort((mentions.ends - mentions.starts, mentions.heads))  # "Ida" before "Ida and Tom"
        lows, highs = np.searchsorted(mentions.heads[by_head], table[loose, :2].T).tolist()
        for row, low, high in zip(loose.tolist(), lows, highs, strict=True):
            for mention in by_head[low:high].tolist():
                lead = starts[row] - mentions.starts[mention]
                if mentions.ends[mention] >= ends[row] and (lead == 0 or (lead > 0 and grades[row] == Grade.NAME)):
                    found[row] = mention
                    break
    return found
