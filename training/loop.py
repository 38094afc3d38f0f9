"""The resumable training loop that both stages share."""

import logging
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, distributed, nn

from .optimiser import Optimiser, has_bfloat16

Losses = Callable[[np.random.Generator], dict[str, Tensor]]
SAVE_EVERY_STEPS = 200
log = logging.getLogger(__name__)


def rank() -> int:
    """This process's number under torchrun, else 0."""
    return distributed.get_rank() if distributed.is_initialized() else 0


def fit(
    module: nn.Module,
    losses: Losses,
    steps: int,
    rate: float,
    seed: int,
    checkpoint: Path,
    on_save: Callable[[], None] = lambda: None,
) -> None:
    """Train `module` up to step `steps`, going on from `checkpoint` if it exists.

    Each step draws from its own seed, so a resumed run equals an unbroken one.
    """
    device = next(module.parameters()).device
    optimiser, start = Optimiser(module.train(), rate), 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device, weights_only=True)
        module.load_state_dict(saved["weights"])
        optimiser.restore(saved["optimiser"])
        start = saved["step"]
    totals: Counter[str] = Counter()
    since, clock = start, time.monotonic()
    for step in range(start, steps):
        with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
            terms = losses(np.random.default_rng([seed, rank(), step]))
        optimiser.step(torch.stack(list(terms.values())).sum(), step, steps)
        totals.update({name: term.item() for name, term in terms.items()})
        done = step + 1
        if rank() == 0 and (done % SAVE_EVERY_STEPS == 0 or done == steps):
            partial = checkpoint.with_suffix(".partial")
            torch.save({"weights": module.state_dict(), "optimiser": optimiser.state(), "step": done}, partial)
            partial.replace(checkpoint)
            means = ", ".join(f"{name} {total / (done - since):.4f}" for name, total in totals.items())
            pace = (time.monotonic() - clock) / (done - since)
            log.info("%s %d/%d: %s; %.2f s a step", checkpoint.stem, done, steps, means, pace)
            module.eval()
            on_save()
            module.train()
            totals.clear()
            since, clock = done, time.monotonic()
    module.eval()
