"""Muon for the weight matrices and AdamW for the rest, on one or several processes."""

from typing import Any

import torch
from torch import Tensor, distributed, nn

#: The rate rises for this many steps, holds, and falls to zero over this last share of the run.
WARM_UP_STEPS, DECAY_SHARE = 60, 0.6


def _as_matrix(weight: Tensor) -> Tensor:
    """A channels-last kernel as a matrix that shares its memory, since Muon takes matrices only."""
    return weight.movedim(1, -1).reshape(len(weight), -1)


class Optimiser:
    """Steps a module whose convolutions are laid out channels last."""

    def __init__(self, module: nn.Module, rate: float) -> None:
        self.rate = rate
        self.weights = list(module.parameters())
        layers = (m for m in module.modules() if isinstance(m, nn.Linear | nn.Conv2d | nn.Conv3d))
        self.matrices = {m.weight: _as_matrix(m.weight.detach()) for m in layers if len(m.weight) > 8}
        self.parts: list[torch.optim.Optimizer] = [
            torch.optim.Muon(self.matrices.values(), weight_decay=0.03, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(
                [w for w in self.weights if w not in self.matrices], betas=(0.9, 0.99), weight_decay=0.03
            ),
        ]

    def step(self, loss: Tensor, step: int, steps: int) -> None:
        gradients = torch.autograd.grad(loss, self.weights)
        flat = torch.cat([gradient.flatten() for gradient in gradients])
        if distributed.is_initialized():
            distributed.all_reduce(flat)
        flat = flat.div_(flat.norm() + 1e-12).nan_to_num_(0, 0, 0)
        for weight, gradient in zip(self.weights, flat.split([w.numel() for w in self.weights]), strict=True):
            if weight in self.matrices:
                self.matrices[weight].grad = _as_matrix(gradient.view(weight.shape))
            else:
                weight.grad = gradient.view(weight.shape)
        for part in self.parts:
            share = min((step + 1) / WARM_UP_STEPS, 1, (steps - step) / (DECAY_SHARE * steps))
            part.param_groups[0]["lr"] = self.rate * share
            part.step()

    def state(self) -> list[dict[str, Any]]:
        return [part.state_dict() for part in self.parts]

    def restore(self, state: list[dict[str, Any]]) -> None:
        for part, saved in zip(self.parts, state, strict=True):
            part.load_state_dict(saved)
