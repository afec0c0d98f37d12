"""The weights that choose the two members of a "they", from the cases in ``plurals.txt``."""

import re
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from bench.recipes.naming.texts import texts_of
from fastcoref.core.clustering import FloatArray
from fastcoref.core.document import Document
from fastcoref.models.base import Options
from fastcoref.models.registry import load_model
from fastcoref.models.revise.plurals import pairs_in

_CASES = Path(__file__).with_name("plurals.txt")
_READ = 13_000  # characters of a text


def learned(data: Path) -> FloatArray:
    """Prints how it does on cases that it was not fitted to."""
    cases, features, right, is_whole = map(np.array, zip(*_judged(data), strict=True))
    line = LogisticRegression(C=2, fit_intercept=False, max_iter=1000)
    held_out = cross_val_predict(line, features, right, groups=cases, cv=GroupKFold(10), method="predict_proba")[:, 1]
    best = list({cases[row]: row for row in held_out.argsort() if is_whole[row]}.values())
    for level in (0.5, 0.8):
        found = right[best][held_out[best] >= level]
        print(f"plurals from {level}: {found.sum()} right of {len(found)}, of {len(set(cases[right & is_whole]))}")
    return line.fit(features, right).coef_[0].astype(np.float32)


def _judged(data: Path) -> Iterator[tuple[int, list[float], bool, bool]]:
    """Each pair of each case: the case's number, its features, whether it is right, and whether the text is whole.

    A case with members also comes without the sentences before them, since users bring short texts too.
    """
    texts = cache(partial(texts_of, data))
    for case, line in enumerate(_CASES.read_text(encoding="utf-8").splitlines()):
        if not line.startswith("#"):
            source, number, offset, *listed = line.split()
            text, right = texts(source)[int(number)][:_READ], [set(map(int, pair.split(","))) for pair in listed]
            stops = [stop.end() for stop in re.finditer(r"[a-z]{3}[.?!]\W*\s", text[: min(map(min, right), default=0)])]
            for start in {0, *stops[-1:]}:
                for members, features in _pairs(text[start:], int(offset) - start):
                    yield case, features, {start + member for member in members} in right, not start


def _pairs(text: str, offset: int) -> Iterator[tuple[list[int], list[float]]]:
    model = load_model("default")
    document = model.tokenise(Document.from_text(text))
    assert document.offsets is not None
    clustering = model.cluster(document, None, Options())
    places = document.offsets[clustering.mentions.heads, 0].tolist()
    for pair in pairs_in(document, clustering):
        if places[pair.plural] == offset:
            yield [places[member] for member in pair.members], pair.features
