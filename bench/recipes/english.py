import sys
from dataclasses import asdict, replace
from pathlib import Path
import csv
import numpy as np
from bench.recipes import corpora, sources
from bench.recipes.plans import TEACHER
from fastcoref._ext.text.words import hash_words
from fastcoref.models.neural.training.examples import collect_labels
from fastcoref.models.neural.training.fitting import fit, repeatable
from fastcoref.models.neural.training.network import Network
from fastcoref.models.registry import shipped_vectors
from fastcoref.text.language import Language
from fastcoref.text.lexicon import Lexicon

data, work = Path(sys.argv[1]), Path(sys.argv[2])
work.mkdir(parents=True, exist_ok=True)
lexicon = Lexicon.from_arrays(Language.read(), shipped_vectors().arrays)
labels = collect_labels(sources.gum(data, "train"))
datasets = corpora.datasets(data, lexicon, labels)
for name, d in datasets.items():
    n = sum(len(e.tokens) for e in d.examples)
    print(name, len(d.examples), n, [int(n * s.get(name, 0) * sc.epochs) for sc, s in TEACHER.stages], flush=True)
with (data / "nicknames.csv").open(encoding="utf-8", newline="") as lines:
    rows = [row for row in csv.DictReader(lines) if row["relationship"] == "has_nickname"]
formal, familiar = (hash_words([row[column] for row in rows]) for column in ("name1", "name2"))
with repeatable(0):
    network = Network(TEACHER.design, lexicon, labels, np.setdiff1d(formal ^ familiar, np.zeros(1, np.uint64)))
    for number, (schedule, shares) in enumerate(TEACHER.stages, 1):
        chosen = [replace(datasets[corpus], share=share) for corpus, share in shares.items()]
        fit(network, chosen, schedule, f"teacher, stage {number}", work / f"teacher.{number}.checkpoint")
