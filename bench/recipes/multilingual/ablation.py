"""What each language's corpus adds: ``python -m bench.recipes.multilingual.ablation``.

A small model learns from a sample of all the corpora, and then with each language left out. Only one layer of its
encoder learns, so a run takes minutes. The steps are as many in each.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, TypeVar

from bench.common import OUT, data_folder, report, table
from bench.languages import dev_parts, measured
from bench.recipes.multilingual import corpora
from bench.recipes.multilingual.build import DESIGN, STAGES, Build
from fastcoref import Resolver
from fastcoref.models.base import Options
from fastcoref.models.neural import NeuralModel
from fastcoref.models.neural.training.fitting import fit, repeatable
from fastcoref.models.neural.training.network import Network

_LEFT_OUT = ("nothing", "english", "norwegian", "spanish", "french", "german", "dutch")
_EPOCHS, _SCORED = 4, 8000  # tokens of each dev part

_Item = TypeVar("_Item")


def sample(items: Sequence[_Item], tokens: float, length: Callable[[Any], int]) -> list[_Item]:
    drawn = random.Random(0).sample(list(items), len(items))
    return [
        item for item, before in zip(drawn, accumulate(map(length, drawn), initial=0), strict=False) if before < tokens
    ]


def main() -> None:
    build, (schedule, thousands), rows = Build(data_folder(), OUT / "training"), STAGES[1], []
    mix = {name: count for name, count in thousands.items() if name != "gap"}
    for name, count in mix.items():
        examples = sample(build.corpora[name][0].examples, 1000 * count, lambda each: len(each.tokens))
        build.corpora[name] = [replace(each, examples=examples) for each in build.corpora[name]]
    dev = {name: sample(own, _SCORED, lambda each: len(each.words)) for name, own in dev_parts().items()}
    design = replace(DESIGN, encoder={**DESIGN.encoder, "frozen": DESIGN.encoder["depth"] - 1})
    with repeatable(0):
        network = Network(design, build.lexicon, build.labels)
    start = {name: weight.detach().clone() for name, weight in network.named_parameters()}
    for left_out in _LEFT_OUT:
        kept = {name: count for name, count in mix.items() if not name.startswith(left_out)}
        network.load_state_dict(start, strict=False)  # the frozen layers' states are kept from run to run
        with repeatable(0):
            more = sum(mix.values()) / sum(kept.values())
            datasets = build.mixed({name: round(more * count) for name, count in kept.items()})
            fit(network, datasets, replace(schedule, epochs=_EPOCHS), f"without {left_out}", None)
        resolver = Resolver(NeuralModel(network.to_record({}, corpora.SCHEMES)), Options())
        rows.append([left_out.title(), *(measured(resolver, name, own)[0] for name, own in dev.items())])
        report("ablation", table(["Left out", *dev], rows), rows)


if __name__ == "__main__":
    main()
