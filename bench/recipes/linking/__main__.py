"""Makes ``fastcoref/data/english.linking``: ``python -m bench.recipes.linking DATA``. It takes a minute."""

import sys
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from bench.recipes.linking.pairs import Pair, all_pairs
from fastcoref.core.clustering import FloatArray, int_array
from fastcoref.linking.scoring import WEIGHTS, Comparison
from fastcoref.models.base import ModelRecord
from fastcoref.models.file import write_record
from fastcoref.models.neural.training.fitting import repeatable

_HIDDEN, _STEPS, _BATCH, _DECAY = 32, 4000, 512, 1e-4


def fitted(pairs: list[Pair]) -> dict[str, FloatArray]:
    comparison = Comparison([profile for pair in pairs for profile in pair[:2]])
    features, clashes, _ = comparison.features(int_array(np.arange(2 * len(pairs)).reshape(-1, 2)))
    rows = torch.tensor(np.column_stack([features, [pair[2:] for pair in pairs]])[~clashes], dtype=torch.float32)
    with repeatable(0):
        hidden, output = torch.nn.Linear(features.shape[1], _HIDDEN), torch.nn.Linear(_HIDDEN, 1)
        optimiser = torch.optim.Adam([*hidden.parameters(), *output.parameters()], weight_decay=_DECAY)
        for step in range(_STEPS):
            batch = rows[torch.randint(len(rows), (_BATCH,))]
            optimiser.param_groups[0]["lr"] = 0.01 * (1 - step / _STEPS)
            optimiser.zero_grad()
            odds = output(hidden(batch[:, :-2]).relu())[:, 0]
            functional.binary_cross_entropy_with_logits(odds, batch[:, -2], batch[:, -1]).backward()
            optimiser.step()
    weights = {"hidden": hidden.weight.T, "hidden_bias": hidden.bias, "output": output.weight[0], "bias": output.bias}
    return {name: np.ascontiguousarray(each.detach().numpy()) for name, each in weights.items()}


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    write_record(ModelRecord("linking", {}, fitted(list(all_pairs(Path(sys.argv[1]))))), WEIGHTS)
