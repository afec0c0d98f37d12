"""What linking across documents needs of one: its named entities and its quotations, as plain data."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.neural import profiles
from fastcoref.analysis.cast import body_of
from fastcoref.analysis.entities import MentionTable
from fastcoref.core.clustering import NONE, Mentions
from fastcoref.core.dialogue import Dialogue
from fastcoref.core.document import FILLER
from fastcoref.models.registry import default_lexicon
from fastcoref.text import english

CONTEXT, DESCRIPTION = 48, 32  # of the word vectors' components, which stand in order of their variance
_COMMONEST = 300  # words, which say nothing of a topic
_LONGEST_NAME, _MOST_NAMES = 120, 8  # characters; names of one cluster
_MUCH_NAMED = 40  # times. Some of so many are slips, and the result's own slower choice of a name is worth its time.
_COLUMNS = [profiles.AT_NAME_START, profiles.AT_NAME_END, profiles.AT_GROUP, profiles.AT_GENDER, profiles.AT_IS_PERSON]
ORGANISATIONS = ("organization", "org")
_TRIMMED = "_\u200b\u200c\u200d\ufeff"
_SURROGATES = re.compile("[\ud800-\udfff\0]")

_Value = TypeVar("_Value")


class Named(NamedTuple):
    """A cluster that has a proper name."""

    names: list[str]  # the one that it votes for comes first
    type: str
    gender: int
    given: str  # what the user's aliases call it, or ""
    description: bytes  # the mean vector of the nouns that describe it, or b""
    mentions: list[tuple[int, int]]  # in characters


class Said(NamedTuple):
    start: int
    end: int
    cluster: int  # among the named ones, or NONE
    speaker: str  # in the document's own words, or ""
    probability: float


class Findings(NamedTuple):
    text: str
    context: bytes  # the mean vector of its words
    clusters: list[Named]
    quotations: list[Said]


def findings(table: MentionTable, dialogue: Dialogue | None) -> Findings:
    entities, lexicon, clustering = table.entities, default_lexicon(), table.clustering
    layout, offsets = table.document.layout, table.offsets
    shown, body = layout.shown if layout else table.text, body_of(table.text, offsets)
    rows, columns = lexicon.vector_rows(shown, offsets), entities.attributes[:, _COLUMNS]
    mentions, labels = clustering.mentions, clustering.labels
    is_name = (columns[:, 0] >= body.start) & (columns[:, 0] < body.stop)
    kept = np.flatnonzero(np.bincount(labels, is_name)[labels])
    places: list[NDArray[np.integer]] = [offsets[mentions.starts[kept], 0], offsets[mentions.ends[kept] - 1, 1]]
    places += [offsets[columns[kept, 0], 0], offsets[columns[kept, 1] - 1, 1]]
    places += [kept, mentions.starts[kept], entities.attributes[kept, profiles.AT_ANCHOR]]
    members: dict[int, list[list[int]]] = {}
    for label, row in zip(labels[kept].tolist(), np.vstack([*places, columns[kept].T]).T.tolist(), strict=True):
        members.setdefault(label, []).append(row)
    given, types, found = clustering.given_names(by_user=True), clustering.types, dict[int, Named]()
    for label, own in members.items():
        names, kinds, initials, genders, words = list[str](), list[str](), list[str](), list[int](), list[int]()
        for _, _, name_from, name_to, mention, start, anchor, name_start, name_end, group, gender, is_person in own:
            if name_start != NONE:
                names.append(name := shown[name_from:name_to])
                kind = "person" if is_person else types[mention] if types else ""
                (initials if name.isupper() else kinds).append(kind)
                words += range(start, name_start + (name_end - name_start > 2)) if is_person else ()  # "coach Lund"
            elif group == profiles.COMMON:
                words.append(anchor)
            genders += [gender] * (gender > 0)
        kind = _commonest(kinds or initials).lower()  # initials say little of what they stand for
        chosen = entities.name(label) if len(names) > _MUCH_NAMED else ""
        if (names := _ranked(names, kind, chosen)) and kind != "time":
            description = _direction(lexicon.vectors, rows[words], DESCRIPTION) if words else b""
            gender = _commonest(genders) if genders and kind == "person" else 0
            found[label] = Named(names, kind, gender, given.get(label, ""), description, [(a, b) for a, b, *_ in own])
    dialogue = dialogue or entities.late_dialogue
    quotations = _quotations(table, dialogue, body, {label: n for n, label in enumerate(found)}) if dialogue else []
    context = _direction(lexicon.vectors, rows[body.start : body.stop], CONTEXT)
    return Findings(storable(table.text), context, list(found.values()), quotations)


def storable(text: str) -> str:
    """With the same offsets, and nothing that SQLite cannot hold as text."""
    return text if text.isascii() and "\0" not in text else _SURROGATES.sub("\ufffd", text)


def _commonest(values: list[_Value]) -> _Value:
    return values[0] if len(values) < 3 else max(dict.fromkeys(values), key=values.count)


def _direction(vectors: NDArray[np.int8], rows: NDArray[np.integer], width: int) -> bytes:
    total = vectors[rows[rows > _COMMONEST], :width].sum(axis=0, dtype=np.float32)
    return (total / length).astype("<f2").tobytes() if (length := float(total @ total) ** 0.5) else b""


def _ranked(written: list[str], kind: str, chosen: str) -> list[str]:
    """The ``chosen`` first, if there is one; then the commonest, but short forms last."""
    counts = Counter(written) if written[1:] else {written[0]: 1}
    names = dict[str, int]()
    for name, count in counts.items():
        name = storable(" ".join(name.replace(FILLER, "").split()).strip(_TRIMMED))
        if len(name) <= _LONGEST_NAME and not name.islower() and any(map(str.isalpha, name)):
            name = _without_titles(name) if kind == "person" else name
            names[name] = names.get(name, 0) + count
    if len(names) < 2:
        return list(names)
    if chosen:
        return sorted(names, key=lambda name: (name != chosen, -names[name]))[:_MOST_NAMES]
    return sorted(names, key=lambda name: (is_short(name, kind, names), -names[name]))[:_MOST_NAMES]


def is_short(name: str, kind: str, others: Iterable[str]) -> bool:
    """An acronym, a surname, or "Supreme Court" beside "Wisconsin Supreme Court"."""
    if kind == "person":
        return " " not in name or name.isupper() or name.partition(" ")[0].lower() in english.NAME_TITLES
    endings, openings = f" {name}", f"{name} of "
    is_held = kind in ORGANISATIONS and any(each.endswith(endings) or each.startswith(openings) for each in others)
    return is_held or name.isupper()


def _without_titles(name: str) -> str:
    """Unless that leaves one word, or a wife with her husband's name: "Mr Ebbers" and "Mrs. John Ashby" stay."""
    words = name.split(" ")
    while len(words) > 2 and words[0].lower() in english.NAME_TITLES and not words[0].lower().startswith("mrs"):
        if words[1].islower():  # "King of Spain"
            break
        del words[0]
    return " ".join(words)


def _quotations(table: MentionTable, dialogue: Dialogue, body: range, numbers: dict[int, int]) -> list[Said]:
    entities, offsets, rows = (
        table.entities,
        table.offsets,
        (dialogue.spans[:, 0] >= body.start) & (dialogue.spans[:, 0] < body.stop),
    )
    spans, speakers = dialogue.spans[rows], dialogue.speakers[rows]
    mentions = table.clustering.mentions.index(Mentions(speakers[:, 0], speakers[:, 1], speakers[:, 0]))
    said, called = [], {NONE: ""}
    columns = offsets[spans[:, 0], 0], offsets[spans[:, 1] - 1, 1], mentions, dialogue.probabilities[rows]
    for start, end, mention, probability in zip(*(column.tolist() for column in columns), strict=True):
        label = NONE if mention == NONE else table.clustering.labels.item(mention)
        if label not in numbers and label not in called:
            called[label] = storable(entities.name(label) or entities.excerpt(mention))
        said.append(Said(start, end, numbers.get(label, NONE), called.get(label, ""), probability))
    return said
