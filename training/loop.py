"""The resumable training loop that both stages share."""

import itertools
import logging
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, distributed, nn

from .dice import Dice
from .optimiser import Optimiser, has_bfloat16
from .prefetch import prefetched

Batch = TypeVar("Batch")
#: A run is saved after so many steps, unless that would be more often than this.
SAVE_EVERY_STEPS, SAVE_EVERY_SECONDS = 200, 60
log = logging.getLogger(__name__)


def rank() -> int:
    """This process's number under torchrun, else 0."""
    return distributed.get_rank() if distributed.is_initialized() else 0


@dataclass(frozen=True)
class Stage:
    """How one module is trained: for so many `steps`, or if `minutes` are given, by the clock."""

    checkpoint: Path
    rate: float
    seed: int
    steps: int
    minutes: float | None = None

    def left(self, step: int, seconds: float) -> float:
        """The share of the stage that is still to come."""
        return 1 - (seconds / (60 * self.minutes) if self.minutes else step / self.steps)


def fit(
    module: nn.Module,
    draw: Callable[[Dice], Batch],
    losses: Callable[[Batch], dict[str, Tensor]],
    stage: Stage,
    on_save: Callable[[], None] = lambda: None,
) -> None:
    """Train `module` to the end of the `stage`, going on from its checkpoint if that exists.

    Each step draws from its own seed, so a resumed run equals an unbroken one.
    """
    device = next(module.parameters()).device
    optimiser, step, seconds = Optimiser(module.train(), stage.rate), 0, 0.0
    if stage.checkpoint.exists():
        saved = torch.load(stage.checkpoint, map_location=device, weights_only=True)
        module.load_state_dict(saved["weights"])
        optimiser.restore(saved["optimiser"])
        step, seconds = saved["step"], saved["seconds"]
    totals: Counter[str] = Counter()
    began, saved_step, saved_seconds = time.monotonic() - seconds, step, seconds
    dice = (Dice(np.random.default_rng([stage.seed, rank(), k]), device) for k in itertools.count(step))
    with closing(prefetched((partial(draw, one) for one in dice), device)) as batches:
        while stage.left(step, seconds) > 0:
            batch = next(batches)
            with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
                terms = losses(batch)
            values = torch.stack(list(terms.values()))
            optimiser.step(values.sum(), step, stage.left(step, seconds))
            totals.update(dict(zip(terms, values.tolist(), strict=True)))
            step, seconds = step + 1, time.monotonic() - began
            due = step % SAVE_EVERY_STEPS == 0 and seconds - saved_seconds >= SAVE_EVERY_SECONDS
            if rank() == 0 and (due or stage.left(step, seconds) <= 0):
                state = {"weights": module.state_dict(), "optimiser": optimiser.state()}
                torch.save(state | {"step": step, "seconds": seconds}, stage.checkpoint.with_suffix(".partial"))
                stage.checkpoint.with_suffix(".partial").replace(stage.checkpoint)
                means = ", ".join(f"{name} {total / (step - saved_step):.4f}" for name, total in totals.items())
                pace, done = (seconds - saved_seconds) / (step - saved_step), min(1 - stage.left(step, seconds), 1)
                log.info("%s step %d, %.0f %%: %s; %.3f s a step", stage.checkpoint.stem, step, 100 * done, means, pace)
                module.eval()
                on_save()
                module.train()
                totals.clear()
                saved_step, saved_seconds = step, seconds
    module.eval()
