"""Muon for the weight matrices and AdamW for the rest, on one or several processes."""

from typing import Any

import torch
from torch import Tensor, distributed, nn

#: The rate rises for this many steps, holds, and falls to zero over this last share of the run.
WARM_UP_STEPS, DECAY_SHARE = 60, 0.6
MOMENTUM, WEIGHT_DECAY = 0.95, 0.03


def _as_matrix(weight: Tensor) -> Tensor:
    """A channels-last kernel as a matrix that shares its memory, since Muon takes matrices only."""
    return weight.movedim(1, -1).reshape(len(weight), -1)


def has_bfloat16(device: torch.device) -> bool:
    """Where it is emulated, bfloat16 is many times slower than float32."""
    return device.type == "cuda" or (device.type == "cpu" and torch.cpu._is_avx512_bf16_supported())


def _orthogonalised(matrix: Tensor) -> Tensor:
    """`matrix` with its singular values moved near 1, by Newton-Schulz iteration."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = (matrix / (matrix.norm() + 1e-7)).to(torch.bfloat16 if has_bfloat16(matrix.device) else torch.float32)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix


class Muon(torch.optim.Optimizer):
    """Jordan and others' Muon, with steps as large as AdamW's. torch's own insists on bfloat16."""

    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for weight in group["params"]:
            mean = self.state[weight].setdefault("momentum_buffer", torch.zeros_like(weight))
            direction = _orthogonalised(weight.grad.lerp(mean.lerp_(weight.grad, 1 - MOMENTUM), MOMENTUM))
            weight.mul_(1 - group["lr"] * WEIGHT_DECAY)
            weight.sub_(direction, alpha=group["lr"] * 0.2 * max(weight.shape) ** 0.5)


class Optimiser:
    """Steps a module whose convolutions are laid out channels last."""

    def __init__(self, module: nn.Module, rate: float) -> None:
        self.rate = rate
        self.weights = list(module.parameters())
        layers = (m for m in module.modules() if isinstance(m, nn.Linear | nn.Conv2d | nn.Conv3d))
        self.matrices = {m.weight: _as_matrix(m.weight.detach()) for m in layers if len(m.weight) > 8}
        self.parts: list[torch.optim.Optimizer] = [
            Muon(self.matrices.values(), {}),
            torch.optim.AdamW(
                [w for w in self.weights if w not in self.matrices], betas=(0.9, 0.99), weight_decay=WEIGHT_DECAY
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
