"""The figures of Venkateshan (2011)."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from fastcoref.scoring.metrics import TITLES, Scores
from fastcoref.scoring.scores import measures

_PANEL = (3.1, 3.1)  # inches
_KINDS = {"links": ("coreference", "o", "tab:blue"), "non-links": ("non-coreference", "x", "tab:orange")}


def _panels(count: int, share_y: bool) -> tuple[Figure, Any]:
    figure = Figure(figsize=(_PANEL[0] * count, _PANEL[1]), dpi=90, layout="constrained")
    return figure, figure.subplots(1, count, sharey=share_y)


def gamma_sweep(curves: Mapping[str, Mapping[float, float]], path: Path) -> None:
    """Figure 4.1: each metric's F1 on dev against γ, with the best γ in red."""
    figure, panels = _panels(len(curves), share_y=True)
    for panel, (metric, curve) in zip(panels, curves.items(), strict=True):
        best = max(curve, key=curve.__getitem__)
        panel.plot(list(curve), [100 * f1 for f1 in curve.values()], marker=".")
        panel.plot(best, 100 * curve[best], "o", color="red")
        panel.set(title=f"{TITLES[metric]}: best at γ = {best:g}", xlabel="γ", xscale="log", ylim=(0, 100))
        panel.set_xticks([0.25, 1, 4, 16, 64], ["0.25", "1", "4", "16", "64"])
        panel.minorticks_off()
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("F1 on dev")
    figure.savefig(path)


def links_by_size(systems: Mapping[str, Scores], sizes: Sequence[int], path: Path) -> dict[str, Any]:
    """Figures 4.2 and 5.1. What the thesis calls precision there is the share of the key's pairs that a system gets
    right, so that is what is drawn. The figures returned have BLANC's precision too."""
    figure, panels = _panels(len(systems), share_y=True)
    figures: dict[str, Any] = {"mentions": list(sizes)}
    for panel, (name, scores) in zip(panels, systems.items(), strict=True):
        by_document = measures(scores.counts)
        figures[name] = {}
        for kind, (label, marker, colour) in _KINDS.items():
            of_key, of_response = by_document[kind][:, 0], by_document[kind][:, 1]
            panel.scatter(sizes, 100 * np.asarray(of_key), s=16, marker=marker, color=colour, label=label)
            figures[name][label] = {"of the key's pairs": of_key.tolist(), "of the response's": of_response.tolist()}
        panel.set(title=name, xlabel="mentions in the document", ylim=(-3, 103))
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("precision: % of the key's pairs")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    figure.savefig(path)
    return figures
