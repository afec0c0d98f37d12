"""The optimisation loop."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from fastcoref.core.files import atomic_write
from fastcoref.models.neural.training.examples import Dataset, Example
from fastcoref.models.neural.training.losses import Loss
from fastcoref.models.neural.training.network import Network

Batch = list[tuple[Example, Dataset]]
_PASS_THREADS = 6  # beside a GPU, which would otherwise wait for the compiled pass


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_tokens: int = 0  # examples are added to a step until it has more than so many
    learning_rate: float = 3e-3
    encoder_learning_rate: float = 3e-3  # at 0, each text is encoded once and its states are kept
    weight_decay: float = 0.1
    dropout: float = 0.25
    ranker_dropout: float = 0.3  # it has far fewer examples than the tagger, and soon knows them by heart
    link_weight: float = 1.0
    seed: int = 0


@contextmanager
def repeatable(seed: int, threads: int | None = 1) -> Iterator[None]:
    """A seed of our own; the caller's settings come back afterwards. A small network gains little from more threads."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads or before)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(before)


def fit(
    network: Network,
    datasets: Sequence[Dataset],
    schedule: Schedule,
    title: str | None = None,
    checkpoint: Path | None = None,
) -> None:
    """AdamW, with a rate that warms up and then falls in a straight line. A title shows progress.

    The state after each epoch goes to ``checkpoint``, and a later call carries on from there to the same result.
    """
    epochs = [_batches(datasets, schedule, epoch) for epoch in range(schedule.epochs)]
    steps = sum(map(len, epochs))
    warm_up = min(100, steps // 10) + 1
    rates = {True: schedule.encoder_learning_rate, False: schedule.learning_rate}
    groups = [
        {"params": [p for name, p in network.named_parameters() if name.startswith("encoder.") == in_encoder]}
        for in_encoder in rates
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=schedule.weight_decay, fused=True)
    done = 0
    if checkpoint is not None and checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["epochs"]
    step, parameters = sum(map(len, epochs[:done])), list(network.parameters())
    with (
        ThreadPoolExecutor(_PASS_THREADS) as pool,
        tqdm(total=steps, initial=step, desc=title, unit="step", disable=title is None, mininterval=1) as progress,
    ):
        each = pool.map if parameters[0].is_cuda else map
        encoder_learns = schedule.encoder_learning_rate > 0
        loss = Loss(network, schedule.dropout, schedule.ranker_dropout, schedule.link_weight, each, encoder_learns)
        for epoch in range(done, schedule.epochs):
            random = np.random.default_rng([schedule.seed, epoch])
            torch.manual_seed(random.integers(2**63))
            for batch in epochs[epoch]:
                for group, rate in zip(optimiser.param_groups, rates.values(), strict=True):
                    group["lr"] = rate * min((step + 1) / warm_up, 1 - step / steps)
                optimiser.zero_grad()
                loss(batch, random).backward()
                torch.nn.utils.clip_grad_norm_(parameters, 1.0)
                optimiser.step()
                progress.update()
                step += 1
            if checkpoint is not None:
                with atomic_write(checkpoint) as stream:
                    state = {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "epochs": epoch + 1}
                    torch.save(state, stream)


def _batches(datasets: Sequence[Dataset], schedule: Schedule, epoch: int) -> list[Batch]:
    """Each dataset is dealt from its own reshuffled decks, so that a small share still reaches all of its examples."""
    dealt: Batch = []
    for number, dataset in enumerate(datasets):
        count = len(dataset.examples)
        size = max(1, round(dataset.share * count))
        first, skipped = divmod(epoch * size, count)
        decks = range(first, first + (skipped + size - 1) // count + 1)
        order = np.concatenate([np.random.default_rng([schedule.seed, number, n]).permutation(count) for n in decks])
        dealt += [(dataset.examples[index], dataset) for index in order[skipped : skipped + size].tolist()]
    batches: list[Batch] = []
    room = -1
    for index in np.random.default_rng([schedule.seed, len(datasets), epoch]).permutation(len(dealt)).tolist():
        if room < 0:
            batches.append([])
            room = schedule.batch_tokens
        batches[-1].append(dealt[index])
        room -= len(dealt[index][0].tokens)
    return batches
