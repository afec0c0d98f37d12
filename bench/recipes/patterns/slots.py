"""Fill the slots of a pattern from the word lists.

In ``fillers/*.txt`` a line ``## firm kind`` opens a list and names its fields. Rows end at ``;`` or at the end of a
line, ``=`` parts their fields and ``/`` a field's alternatives. A slot in a row takes the number of the slot it fills.
"""

import random
import re
from pathlib import Path

Lists = dict[str, list[dict[str, list[str]]]]


def read_lists() -> Lists:
    """Each list's rows, as alternatives by field; the first field is named ""."""
    lists: Lists = {}
    for file in sorted((Path(__file__).parent / "fillers").glob("*.txt")):
        for section in file.read_text(encoding="utf-8").split("## ")[1:]:
            header, body = section.split("\n", 1)
            name, *fields = header.split()
            rows = dict.fromkeys(row.strip() for row in re.split(r"[;\n]", body) if row.strip())
            lists[name] = [
                {field: cell.split("/") for field, cell in zip(["", *fields], row.split("="), strict=True)}
                for row in rows
            ]
    return lists


def _plural(noun: str) -> str:
    if noun.endswith(("s", "x", "ch", "sh")):
        return noun + "es"
    return re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(?<=ni)fe$|(?<=ar|el)f$", "ve", noun)) + "s"


class Filler:
    """The choices made for one text."""

    def __init__(self, rng: random.Random, lists: Lists, nicknames: dict[str, list[str]]) -> None:
        self.rng, self.lists, self.nicknames = rng, lists, nicknames
        self.rows: dict[str, dict[str, dict[str, str]]] = {}
        self.people: dict[int, dict[str, str]] = {}
        self.flip = rng.randrange(2)

    def fill(self, pattern: str) -> str:
        """The pattern with every person and slot written out."""
        text, entities = "", []
        for piece in re.split(r"(\[\d+ |\]|@[A-Za-z]*)", pattern):
            if piece.startswith("["):
                entities.append(int(piece[1:]))
            elif piece == "]":
                entities.pop()
            text += self._person(entities[-1])[piece[1:]] if piece.startswith("@") else piece
        while "{" in text:
            text = re.sub(r"\{([a-z]+)(\d*)\.?([a-z]*)\}|\{", self._slot, text)
        return text

    def _row(self, name: str, number: str) -> dict[str, str]:
        drawn = self.rows.setdefault(name, {})
        if number not in drawn:
            taken = {value for other in drawn.values() for value in other.values() if "{" not in value}
            for _ in range(100):  # a short list may have no row left that shares nothing
                row = {field: self.rng.choice(cell) for field, cell in self.rng.choice(self.lists[name]).items()}
                if taken.isdisjoint(row.values()):
                    break
            drawn[number] = row
        return drawn[number]

    def _slot(self, match: re.Match[str]) -> str:
        name, number, field = match.groups()
        if name is None:
            raise ValueError(f"malformed slot in {match.string!r}")
        if name not in self.lists:
            return _plural(self._row(name.removesuffix("s"), number)[field])
        value = self._row(name, number)["" if field in ("abbr", "lower") else field]
        value = re.sub(r"\{([a-z]+)\}", lambda m: self.fill(f"{{{m[1]}{number}}}"), value)
        if field == "abbr":
            return "".join(word[0] for word in value.split() if word[0].isupper())
        return value.lower() if field == "lower" else value

    def _person(self, entity: int) -> dict[str, str]:
        if entity not in self.people:
            rng, key = self.rng, f"person {entity}"
            gender = ("man", "woman")[(entity + self.flip) % 2 if entity < 5 else rng.randrange(2)]
            words = {row[""][0]: rng.choice(row[gender]) for row in self.lists["gendered"]}
            first = self._row("unisex" if rng.random() < 0.12 else gender, key)[""]
            last = self._row("surname", key)[""]
            formal = self._row(f"formal{gender}", key)
            # The table has rare forms too, which no reader would link: keep the familiar ones and plain clippings.
            nicks = [nick for nick in self.nicknames.get(formal[""], []) if formal[""][:-1].startswith(nick)]
            names = [first, f"{first} {last}", f"{words['Mr']} {last}", last]
            self.people[entity] = words | {
                "": rng.choices(names, [78, 12, 7, 3])[0],
                "first": first,
                "last": last,
                "full": f"{first} {last}",
                "formal": formal[""],
                "nick": rng.choice([formal["nick"]] * 3 + [nick for nick in nicks if len(nick) > 2]),
                "handle": rng.choice(["@", "@", ""])
                + rng.choice([f"{first}_{last}", f"{first[0]}{last}", f"{first}{rng.randrange(100)}"]).lower(),
            }
        return self.people[entity]
