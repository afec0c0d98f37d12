"""The keys under which a profile is filed, and those under which it looks for others. Stored tables hold the former."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.neural import names as parts
from fastcoref.linking.profile import Profile
from fastcoref.linking.scoring import parsed

_MOST_NAMES = 3  # of a profile, by which it is found
_RARE = 10  # times fewer clusters than the profile has: such a name may be a resolver's slip


class Keys(NamedTuple):
    same: list[int]  # the very words of its names, less titles and endings; the first is that of its best
    alike: list[int]  # shared by longer names that may be one: a surname, near spellings, the first or last two words
    holding: list[int]  # of a longer name, where the short ones in it look
    short: list[int]  # where its own short forms are filed, or else the longer names that hold it

    @property
    def filed(self) -> set[int]:
        return {*self.same, *self.alike, *self.holding}


def keys_of(profiles: Sequence[Profile]) -> list[Keys]:
    names = [_names(each) for each in profiles]
    are_persons = [each.is_person for each in profiles]
    table = parsed(
        [name for own in names for name in own], np.repeat(are_persons, list(map(len, names))).tolist()
    ).parts

    def key(kind: int, one: int, other: int | None = None) -> NDArray[np.int64]:
        mixed = table[:, one] * np.uint64(2 * kind + 1) + np.uint64(kind)
        return (mixed if other is None else mixed * np.uint64(0x9E3779B97F4A7C15) + table[:, other]).view(np.int64)

    rows = np.column_stack([
        table[:, parts.WORD_COUNT].view(np.int64), key(0, parts.ALL_WORDS),
        key(0, parts.FIRST_WORD), key(0, parts.LAST_WORD), key(0, parts.ACRONYM),
        key(1, parts.FIRST_WORD), key(1, parts.LAST_WORD), key(1, parts.ACRONYM),
        key(2, parts.LAST_WORD), key(3, parts.FIRST_WORD, parts.LAST_ENDING), key(4, parts.FIRST_STEM, parts.LAST_STEM),
        key(5, parts.FIRST_WORD, parts.SECOND_WORD), key(6, parts.LAST_BUT_ONE, parts.LAST_WORD),
        key(7, parts.LAST_STEM, parts.LAST_ENDING),
    ]).tolist()  # fmt: skip
    found, place = [], 0
    for each, own, is_person in zip(profiles, names, are_persons, strict=True):
        count, same, first, last, acronym, in_first, in_last, in_acronym = rows[place][:8]
        surname, misspelt, stems, opening, closing, spelling = rows[place][8:]
        if count < 2:
            keys = Keys([same], [spelling], [], [in_last])
        elif is_person:
            keys = Keys([same], [surname, misspelt, stems], [in_last], [last])
        else:
            keys = Keys([same], [opening, closing, stems], [in_first, in_last, in_acronym], [first, last, acronym])
        # A person's other names of one word are for no one else to go by.
        keys.same.extend(row[1] for row in rows[place + 1 : place + len(own)] if row[0] > is_person and row[1] != same)
        if each.given:
            keys.same.insert(0, int.from_bytes(hashlib.sha256(each.given.encode()).digest()[:8], "little", signed=True))
        found.append(keys)
        place += len(own)
    return found


def _names(profile: Profile) -> list[str]:
    if len(profile.names) == 1:
        return list(profile.names)
    common = (name for name, count in profile.names.items() if _RARE * count >= profile.size)
    commonest = sorted(common, key=profile.names.__getitem__, reverse=True)
    return list(dict.fromkeys([profile.name, *commonest]))[:_MOST_NAMES]
