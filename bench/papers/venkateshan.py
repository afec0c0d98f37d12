"""The experiments of Venkateshan (2011), on any annotated corpus: ``python -m bench.papers.venkateshan [FOLDER]``.

FOLDER holds files or folders with "train", "dev" and "test" in their names, as GUM's split and the SemEval-2010
release do; the default is GUM. The setting is the thesis's: gold mentions and columns, singletons counted.
"""

import argparse
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import fastcoref
from bench.common import OUT, data_folder, report, table
from bench.papers import venkateshan_plots, venkateshan_times
from bench.papers.reports import Claim, evaluate, judge, percent, score_cells, score_header
from fastcoref.core.notes import TIME_RAN_OUT
from fastcoref.models.base import Options
from fastcoref.models.classic import LinearModel
from fastcoref.models.classic.dense import PREFERENCES
from fastcoref.models.classic.systems import PUBLISHED
from fastcoref.models.classic.training.instances import Example
from fastcoref.models.classic.training.linear import fit_anaphoricity
from fastcoref.models.classic.training.published import examples, fit
from fastcoref.models.classic.training.tuning import GAMMAS, tune
from fastcoref.scoring.metrics import TITLES, Scores, bootstrap, score_clusterings

METRICS = ("ceafm", "muc", "b3", "blanc")
PARTS = ("train", "dev", "test")

# R, P and F1 of each metric above, on SemEval-2010 English, as printed in tables 4.1 and 5.1.
_OTHERS = {
    "RelaxCor": "75.6 75.6 75.6 21.9 72.4 33.7 74.8 97 84.5 57 83.4 61.3",
    "SUCRE": "74.3 74.3 74.3 68.1 54.9 60.8 86.7 78.5 82.4 77.3 67 70.8",
    "TANL-1": "75 61.4 67.6 23.7 24.4 24 74.6 72.1 73.4 51.8 68.8 52.1",
    "UBIU": "63.4 68.2 65.7 17.2 25.5 20.5 67.8 83.5 74.8 52.6 60.8 54",
}
PUBLISHED_4_1 = _OTHERS | {
    "best-first": "73.15 73.15 73.15 19.69 56.97 29.27 73.65 95.65 83.22 52.57 77.5 54.38",
    "affinity for MUC and BLANC (γ = 6)": "74.14 74.14 74.14 35.97 48.83 41.43 76.75 87.44 81.75 57.05 69.84 60.25",
    "affinity for CEAF-m and B3 (γ = 10)": "74.18 74.18 74.18 36.76 49.18 41.41 76.65 87.66 81.79 56.88 69.78 60.06",
}
PUBLISHED_5_1 = _OTHERS | {
    "threshold": "73.9 73.9 73.9 30.58 61.01 40.74 76.75 87.07 81.59 55.56 77.45 59",
    "ilp": "73.45 73.45 73.45 35.51 46.03 40.09 76.84 86.12 81.26 56.74 67.94 59.66",
    "c-log": "74.23 74.23 74.23 35.76 47.74 40.97 75.17 93.76 83.44 56.78 68.88 59.84",
}


def find_part(folder: Path, part: str) -> list[Path]:
    """The shallowest files or folders whose name has the part as a word ("devel" and "training" count)."""
    word = re.compile(rf"(?<![a-z]){part}(?:ing|el|elopment)?(?![a-z])")
    found = [path for path in sorted(folder.rglob("*")) if word.search(path.name.lower())]
    if not found:
        raise SystemExit(f"{folder} has nothing named {part}; give its place with --{part}")
    return [path for path in found if len(path.parts) == min(len(other.parts) for other in found)]


class Experiments:
    """Each method runs one, and returns its Markdown. Later ones use the scores of earlier ones."""

    def __init__(self, train: list[Example], dev: list[Example], test: list[Example], time_limit: float) -> None:
        self.train, self.dev, self.test, self.time_limit = train, dev, test, time_limit
        logistic = fit("ilp", PUBLISHED["ilp"], train)
        self.printed = {
            name: replace(logistic, design=PUBLISHED[name]) for name in ("best-first", "affinity", "threshold", "ilp")
        } | {"c-log": fit("c-log", PUBLISHED["c-log"], train)}
        self.tuned = {name: tune(model, dev, "conll", model.design.decoder) for name, model in self.printed.items()}
        self.scores: dict[str, Scores] = {}
        self.figures: dict[str, Any] = {}

    def _row(self, key: str, label: str, model: LinearModel) -> list[str]:
        options = Options(time_limit=self.time_limit)
        responses = [model.decode(example.table, options) for example in self.test]
        scores = score_clusterings((e.document, e.gold, r) for e, r in zip(self.test, responses, strict=True))
        unproven = sum(any(TIME_RAN_OUT in note for note in response.notes) for response in responses)
        self.scores[key], self.figures[key] = scores, {**scores, "unproven_documents": unproven}
        if unproven:
            label += f"; {unproven} documents not solved in {self.time_limit:g} s"
        return [f"**{label}**", *score_cells(scores, METRICS), percent(scores["conll"])]

    def _both_forms(self, name: str) -> list[list[str]]:
        tuned = self.tuned[name]
        return [
            self._row(f"{name}, as printed", f"{name}, as printed", self.printed[name]),
            self._row(f"{name}, tuned", f"{name}, tuned ({tuned.thresholds[tuned.design.decoder]:g})", tuned),
        ]

    @staticmethod
    def _table(published: dict[str, str], rows: list[list[str]]) -> str:
        theirs = [[name, *cells.split(), ""] for name, cells in published.items()]
        return table(["System", *score_header(METRICS), "CoNLL"], theirs + rows)

    def table_4_1(self) -> str:
        model = self.printed["affinity"]
        sweep = {gamma: evaluate(replace(model, gamma=gamma), self.dev) for gamma in sorted(GAMMAS)}
        curves = {metric: {gamma: scores.f1(metric) for gamma, scores in sweep.items()} for metric in METRICS}
        self.figures["gamma sweep"] = curves
        venkateshan_plots.gamma_sweep(curves, OUT / "thesis-figure-4.1.png")
        rows = self._both_forms("best-first")
        for metric, curve in curves.items():
            gamma = max(curve, key=curve.__getitem__)
            label = f"affinity for {TITLES[metric]} (γ = {gamma:g})"
            rows.append(self._row(f"affinity for {metric}", label, replace(model, gamma=gamma)))
        return self._table(PUBLISHED_4_1, rows)

    def table_5_1(self) -> str:
        return self._table(PUBLISHED_5_1, [r for name in ("threshold", "ilp", "c-log") for r in self._both_forms(name)])

    def table_5_2(self, documents: int, mentions: int) -> str:
        models = {name: self.tuned[name] for name in ("threshold", "ilp", "c-log")}
        markdown, self.figures["solve times"] = venkateshan_times.measure(models, self.test, documents, mentions)
        return markdown

    def link_figures(self) -> str:
        sizes = [len(example.gold.labels) for example in self.test]
        for number, keys in {
            "4.2": ("best-first, as printed", "best-first, tuned", "affinity for blanc"),
            "5.1": ("threshold, tuned", "ilp, tuned", "c-log, tuned", "c-log, as printed"),
        }.items():
            self.figures[f"figure {number}"] = venkateshan_plots.links_by_size(
                {key: self.scores[key] for key in keys}, sizes, OUT / f"thesis-figure-{number}.png"
            )
        return "".join(f"![Figure {number}](thesis-figure-{number}.png)\n" for number in ("4.1", "4.2", "5.1"))

    def claims(self) -> str:
        scores, claims = self.scores, []
        for form in ("as printed", "tuned"):
            best_first = scores[f"best-first, {form}"]
            claims += [
                Claim(f"affinity beats best-first ({form}) on MUC", scores["affinity for muc"], best_first, ["muc"]),
                Claim(
                    f"affinity beats best-first ({form}) on BLANC", scores["affinity for blanc"], best_first, ["blanc"]
                ),
                Claim(f"best-first ({form}) beats affinity on B3", best_first, scores["affinity for b3"], ["b3"]),
                *(
                    Claim(
                        f"c-log beats {rival} (both {form})",
                        scores[f"c-log, {form}"],
                        scores[f"{rival}, {form}"],
                        METRICS,
                    )
                    for rival in ("threshold", "ilp")
                ),
            ]
        markdown, self.figures["claims"] = judge(claims, METRICS)
        return markdown

    def extensions(self) -> str:
        """The steps of 4.3.3, and the future work of 6.2, each against its system as `train` gives it."""
        affinity = self.printed["affinity"]
        variants: list[tuple[str, str, LinearModel, bool]] = []
        for preference in PREFERENCES:
            design = replace(affinity.design, preference=preference)
            classifier = fit_anaphoricity(design, self.train) if design.needs_anaphoricity else None
            model = tune(replace(affinity, design=design, anaphoricity=classifier), self.dev, "conll", "affinity")
            variants.append(("affinity", f"preference {preference}", model, False))
        variants += [(name, "with agreement", self.tuned[name], True) for name in ("affinity", "ilp", "c-log")]
        baselines = {name: evaluate(self.tuned[name], self.test) for name in ("affinity", "ilp", "c-log")}
        rows = []
        for name, change, model, agreement in variants:
            scores = evaluate(model, self.test, agreement=agreement)
            value, low, high = bootstrap(scores, baselines[name])["conll"]
            self.figures[f"{name}, {change}"] = {**scores, "change": [value, low, high]}
            difference = f"{100 * value:+.1f} [{100 * low:+.1f}, {100 * high:+.1f}]" if low or high else ""
            rows.append([f"{name}, {change}", *(percent(scores.f1(m)) for m in (*METRICS, "conll")), difference])
        return table(
            ["Variant", *(TITLES[metric] for metric in (*METRICS, "conll")), "CoNLL against the default"], rows
        )


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    for part in PARTS:
        parser.add_argument(f"--{part}", nargs="+", type=Path, metavar="PATH", help="in place of FOLDER's")
    parser.add_argument("--time-limit", type=float, default=0.5, help="seconds of ILP solving a document")
    parser.add_argument(
        "--all-triangles",
        nargs=2,
        type=int,
        default=(2, 50),
        metavar=("DOCUMENTS", "MENTIONS"),
        help="the subset for the ILP with every triangle stated, which grows with the cube of the mentions",
    )
    args = parser.parse_args(arguments)
    paths = {part: getattr(args, part) or find_part(args.folder or data_folder() / "gum", part) for part in PARTS}
    corpus = {part: examples(fastcoref.read(paths[part])) for part in PARTS}
    if min(map(len, corpus.values())) < 2:
        raise SystemExit("Each of train, dev and test needs at least two documents with coreference.")
    OUT.mkdir(exist_ok=True)
    run = Experiments(corpus["train"], corpus["dev"], corpus["test"], args.time_limit)
    sizes = ", ".join(f"{len(corpus[part])} {part}" for part in PARTS)
    sections = {
        "Setting": f"Our rows are bold: {sizes} documents, gold mentions, singletons counted. The others are as the "
        "thesis prints them, for SemEval-2010 English.\n",
        "Table 4.1": run.table_4_1(),
        "Table 5.1": run.table_5_1(),
        "Table 5.2": run.table_5_2(*args.all_triangles),
        "Claims": run.claims(),
        "Preferences and agreement": run.extensions(),
        "Figures": run.link_figures(),
    }
    report("thesis", "\n".join(f"## {title}\n\n{text}" for title, text in sections.items()), run.figures)


if __name__ == "__main__":
    try:
        main()
    except fastcoref.FastcorefError as error:
        raise SystemExit(str(error)) from error
