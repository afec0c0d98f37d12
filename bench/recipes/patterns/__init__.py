"""Short training texts generated from patterns. The patterns, their labels and the word lists are model-written.

Each ``*.txt`` here holds one kind of pattern, one a line:

- ``[1 a phrase]`` is a mention of entity 1. Entity 0 is a word that refers to nothing: its mentions do not corefer.
- ``<a|b>`` is a choice. ``^`` forces a capital, which the start of a sentence gets anyway.
- ``{thing}``, ``{things}``, ``{firm2}`` and ``{firm2.kind}`` come from ``fillers/``; each number has its own row.
- ``@`` is the name of the person whose bracket it stands in; ``@first``, ``@last``, ``@full``, ``@formal`` and
  ``@nick`` are forms of it, and ``@he``, ``@Mr`` or ``@brother`` agree with it. Persons 1 and 3 share a gender, 2 and 4
  have the other, and 5 and up each have their own. Kin of one ``{surname}`` use that slot.
"""

import csv
import random
import re
from collections.abc import Iterator
from pathlib import Path

from bench.recipes.patterns.slots import Filler, read_lists

_OPEN = r"(?:\[\d+ )*"
_AN = re.compile(r"(?!uni|use|euro|one\b|uk|ur[ou]|ut[ai]|ug)[aeiou]|hour|honest|heir|x-", re.IGNORECASE)


def patterns() -> list[str]:
    """Every pattern of every kind."""
    files = sorted(Path(__file__).parent.glob("*.txt"))
    lines = (line for file in files for line in file.read_text(encoding="utf-8").splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def texts(count: int, seed: int, nicknames: Path) -> Iterator[tuple[str, list[tuple[int, int, int]]]]:
    """Yield texts, each with its mentions as (start, end, entity) in characters, end exclusive."""
    rng, lists, every = random.Random(seed), read_lists(), patterns()
    short: dict[str, list[str]] = {}
    with nicknames.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if row["relationship"] == "has_nickname":
                short.setdefault(row["name1"].title(), []).append(row["name2"].title())
    for index in range(count):
        if index % len(every) == 0:
            rng.shuffle(every)
        yield _unmark(_write(every[index % len(every)], Filler(rng, lists, short), rng))


def _write(pattern: str, filler: Filler, rng: random.Random) -> str:
    """One text for a pattern, with its brackets still in."""
    while "<" in pattern:
        pattern = re.sub(r"<([^<>]*)>", lambda m: rng.choice(m[1].split("|")), pattern)
    breaks = [m.end() for m in re.finditer(r"\. ", pattern) if pattern.count('"', 0, m.end()) % 2 == 0]
    if rng.random() < 0.15:
        at = rng.choice([0, *breaks])
        pattern = f"{pattern[:at]}{{neutral}} {pattern[at:]}"
    text = filler.fill(re.sub(r'^|[.!?] |\." ', r"\g<0>^", pattern))
    text = re.sub(rf"\b([Aa]) (?={_OPEN}([\w-]+))", lambda m: m[1] + ("n " if _AN.match(m[2]) else " "), text)
    text = re.sub(rf'\^+(["(]?\^?{_OPEN})(.)', lambda m: m[1].replace("^", "") + m[2].upper(), text)
    text = re.sub(r"(\.\]+)\.", r"\1", text)  # the full stop of "Inc." also ends the sentence
    if rng.random() < 0.06:
        return re.sub(r"'(?=t\b)|\.(?!\w)", "", text.lower())
    if rng.random() < 0.15:
        return re.sub(r'"([^"]*)"', r"“\1”", text).replace("'", "’")
    return text


def _unmark(marked: str) -> tuple[str, list[tuple[int, int, int]]]:
    text, mentions, opened = "", [], []
    for piece in re.split(r"(\[\d+ |\])", marked):
        if piece.startswith("["):
            opened.append((len(text), int(piece[1:])))
        elif piece == "]":
            start, entity = opened.pop()
            mentions.append((start, len(text), entity))
        else:
            text += piece
    if opened:
        raise ValueError(f"unclosed bracket in {marked!r}")
    return text, sorted(mentions)
