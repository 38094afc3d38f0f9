"""Muon for the weight matrices and AdamW for the rest, on one or several processes."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, distributed, nn

#: The rate rises for this many steps, holds, and falls to zero over this last share of the run.
WARM_UP_STEPS, DECAY_SHARE = 60, 0.6
MOMENTUM, WEIGHT_DECAY = 0.95, 0.05
#: Less than this counts as zero. A dead unit's momentum fades into subnormal numbers, on which a CPU is very slow.
NEGLIGIBLE = 1e-12


def _as_matrix(weight: Tensor) -> Tensor:
    """A channels-last kernel as a matrix that shares its memory, since Muon takes matrices only."""
    return weight.movedim(1, -1).reshape(len(weight), -1)


def has_bfloat16(device: torch.device) -> bool:
    """Where it is emulated, bfloat16 is many times slower than float32."""
    return device.type == "cuda" or (device.type == "cpu" and torch.cpu._is_avx512_bf16_supported())


def _orthogonalised(matrices: Tensor) -> Tensor:
    """`matrices` (k, m, n) with their singular values moved near 1, by Newton-Schulz iteration."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalised(matrices.mT).mT
    matrices = nn.functional.hardshrink(matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7), NEGLIGIBLE)
    matrices = matrices.to(torch.bfloat16 if has_bfloat16(matrices.device) else torch.float32)
    for _ in range(5):
        gram = matrices.bmm(matrices.mT)
        matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), matrices, beta=3.4445)
    return matrices


class Muon(torch.optim.Optimizer):
    """Jordan and others' Muon, with steps as large as AdamW's.

    torch's own insists on bfloat16, and takes the matrices one by one, which leaves a GPU idle.
    """

    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        by_shape = defaultdict(list)
        for weight in group["params"]:
            by_shape[weight.shape].append(weight)
            if not self.state[weight]:
                self.state[weight]["momentum_buffer"] = torch.zeros_like(weight)
        torch._foreach_mul_(group["params"], 1 - group["lr"] * WEIGHT_DECAY)
        for shape, weights in by_shape.items():
            gradients, means = [w.grad for w in weights], [self.state[w]["momentum_buffer"] for w in weights]
            torch._foreach_lerp_(means, gradients, 1 - MOMENTUM)
            directions = _orthogonalised(torch.stack(gradients).lerp_(torch.stack(means), MOMENTUM))
            steps = directions.float().contiguous().unbind()
            torch._foreach_sub_(weights, steps, alpha=group["lr"] * 0.2 * max(shape) ** 0.5)


class Optimiser:
    """Steps a module whose convolutions are laid out channels last."""

    def __init__(self, module: nn.Module, rate: float) -> None:
        self.rate = rate
        self.weights = list(module.parameters())
        layers = (m for m in module.modules() if isinstance(m, nn.Linear | nn.Conv2d | nn.Conv3d))
        matrices = {m.weight: _as_matrix(m.weight.detach()) for m in layers if len(m.weight) > 8}
        others = [weight for weight in self.weights if weight not in matrices]
        self.parts: list[torch.optim.Optimizer] = [
            Muon(matrices.values(), {}),
            torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=WEIGHT_DECAY),
        ]
        # All gradients are views of one vector, which is summed over the processes and scaled at once.
        sizes = [weight.numel() for weight in self.weights]
        self.flat = self.weights[0].new_zeros(sum(sizes))
        self.gradients = [
            part.as_strided(w.shape, w.stride()) for w, part in zip(self.weights, self.flat.split(sizes), strict=True)
        ]
        for weight, gradient in zip(self.weights, self.gradients, strict=True):
            matrices.get(weight, weight).grad = _as_matrix(gradient) if weight in matrices else gradient

    def step(self, loss: Tensor, step: int, left: float) -> None:
        """Go down the `loss`, with the share `left` of the run to come."""
        torch._foreach_copy_(self.gradients, torch.autograd.grad(loss, self.weights))
        if distributed.is_initialized():
            distributed.all_reduce(self.flat)
        self.flat.div_(self.flat.norm() + 1e-12).nan_to_num_(0, 0, 0)
        for part in self.parts:
            part.param_groups[0]["lr"] = self.rate * min((step + 1) / WARM_UP_STEPS, 1, left / DECAY_SHARE)
            part.step()

    def state(self) -> list[dict[str, Any]]:
        return [part.state_dict() for part in self.parts]

    def restore(self, state: list[dict[str, Any]]) -> None:
        for part, saved in zip(self.parts, state, strict=True):
            part.load_state_dict(saved)
