"""Makes the shipped list of nicknames: ``python -m bench.recipes.nicknames``."""

import csv
from collections import defaultdict

from bench.common import data_folder
from fastcoref.text.story_words import NICKNAMES


def main() -> None:
    nicknames = defaultdict(set)
    with (data_folder() / "nicknames.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if row["relationship"] == "has_nickname" and (row["name1"] + row["name2"]).isalpha():
                nicknames[row["name1"]].add(row["name2"])
    lines = (f"{name} {' '.join(sorted(nicknames[name]))}\n" for name in sorted(nicknames))
    NICKNAMES.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
