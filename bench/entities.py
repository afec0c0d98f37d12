"""What linking costs beside resolving: ``python -m bench.entities [DOCUMENTS...]``.

The articles are Wikinews and TNE, again and again. Each copy gets other surnames, drawn so that a few are common and
most are rare, and one more person is named in every second article. Times are of a driver and its one worker.
"""

import json
import os
import random
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from itertools import cycle, islice, product
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import fastcoref
from bench.common import data_folder, report, table
from bench.recipes.naming.texts import texts_of

_EVERYWHERE = " Maria Lindqvist, the trade minister, declined to comment."
_SYLLABLES = [a + b for a, b in product("bdklm", ("ar", "en", "ol", "is", "un"))]


def articles(count: int) -> Iterator[str]:
    rng, texts = random.Random(0), texts_of(data_folder(), "wikinews") + texts_of(data_folder(), "tne")
    rng.shuffle(texts)
    surnames = ["".join(parts).title() for parts in product(_SYLLABLES, repeat=4)]
    rng.shuffle(surnames)
    people = [
        {cluster.name.rpartition(" ")[2] for cluster in result.clusters if cluster.type == "person"}
        for result in fastcoref.load(singletons=True).pipe(texts)
    ]
    for number, (text, names) in enumerate(islice(cycle(zip(texts, people, strict=True)), count)):
        for name in sorted(filter(str.istitle, names)):
            if len(name) > 4:
                text = re.sub(rf"\b{re.escape(name)}\b", surnames[int(len(surnames) ** rng.random()) - 1], text)
        yield json.dumps({"id": number, "text": text + _EVERYWHERE * (number % 2)}) + "\n"


def cost(*arguments: object) -> tuple[float, int]:
    """Processor seconds of a command and its workers, and the megabytes of the largest of them."""
    process = subprocess.Popen([sys.executable, "-m", "fastcoref", *map(str, arguments), "--workers", "1"])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"fastcoref {arguments[0]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024


@click.command()
@click.argument("sizes", nargs=-1, type=int)
def main(sizes: Sequence[int]) -> None:
    rows = []
    for size in sizes or (10_000, 100_000):
        with TemporaryDirectory() as folder:
            corpus, database = Path(folder, "news.jsonl"), Path(folder, "news.db")
            with corpus.open("w", encoding="utf-8") as file:
                file.writelines(articles(size))
            resolving, _ = cost("batch", corpus, "-o", Path(folder, "run"))
            linking, memory = cost("entities", corpus, "-o", database)
            again, _ = cost("entities", corpus, "-o", database)
            with fastcoref.link_entities(database) as entities:
                seconds = [f"{each:.0f}" for each in (resolving, linking, again)]
                megabytes = [memory, *(path.stat().st_size // 2**20 for path in (corpus, database))]
                rows.append([f"{size:,}", f"{len(entities):,}", *seconds, f"{linking / resolving - 1:.0%}", *megabytes])
    header = ["Articles", "Entities", "`batch`, s", "`entities`, s", "Again, s", "Added", "Memory, MB", "Input, MB"]
    report("entities", table([*header, "Table, MB"], rows), rows)


if __name__ == "__main__":
    main()
