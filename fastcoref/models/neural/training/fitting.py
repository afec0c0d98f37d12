"""The optimisation loop."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from tqdm import tqdm

from fastcoref.models.neural.training.losses import Lesson, Loss

_LEARNING_RATE = 3e-3
_WEIGHT_DECAY = 0.1


def fit(
    loss: Loss,
    lessons: Sequence[Lesson],
    epochs: int,
    title: str | None,
    after_epoch: Callable[[int], None] | None = None,
) -> None:
    """AdamW, an example a step, with a rate that warms up and then falls in a straight line. A title shows progress."""
    sizes = [max(1, round(lesson.share * len(lesson.examples))) for lesson in lessons]
    steps = epochs * sum(sizes)
    parameters = list(loss.network.parameters())
    optimiser = torch.optim.AdamW(parameters, _LEARNING_RATE, (0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=True)
    warm_up = min(100, steps // 10) + 1
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / warm_up, 1 - step / steps))
    # Each lesson is dealt from its own reshuffled decks, so that a small share still reaches all of its examples.
    decks = [
        np.concatenate([loss.random.permutation(len(lesson.examples)) for _ in range(epochs)]).tolist()
        for lesson in lessons
    ]
    with tqdm(total=steps, desc=title, unit="step", disable=title is None, mininterval=1) as progress:
        for epoch in range(epochs):
            for choice in loss.random.permutation(np.repeat(np.arange(len(lessons)), sizes)).tolist():
                optimiser.zero_grad()
                loss(lessons[choice].examples[decks[choice].pop()], lessons[choice]).backward()
                torch.nn.utils.clip_grad_norm_(parameters, 1.0)
                optimiser.step()
                schedule.step()
                progress.update()
            if after_epoch:
                after_epoch(epoch)
