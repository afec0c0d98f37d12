"""An encoder as a newcomer would add it: each token's state is a row of a table, whatever its context."""

import numpy as np
import torch

from fastcoref._ext.text.words import HASH

ROWS, WIDTH = 509, 400  # three states side by side are wider than a batch of the quantised layers


def rows_of(tokens):
    return (tokens.words[tokens.index, HASH] % np.uint64(ROWS)).astype(np.int64)


class Table:
    width = WIDTH

    def __init__(self, settings, weights, lexicon, markers):
        self.table = weights["encoder.table"].astype(np.float32)

    def load(self, device):
        pass

    def blocks(self, tokens, markers, device):
        yield 0, self.table[rows_of(tokens)]


class TrainableTable(torch.nn.Module):
    width = WIDTH

    def __init__(self, options, lexicon, markers):
        super().__init__()
        self.table = torch.nn.Parameter(torch.randn(ROWS, WIDTH) * 0.3)

    def forward(self, batch, dropout, random):
        return self.table[np.concatenate([rows_of(tokens) for tokens, _ in batch])]

    def export(self):
        return {}, {"encoder.table": self.table.detach().numpy()}
