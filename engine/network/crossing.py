"""Let the three planes inform each other at full resolution, without a volume."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..frame import VIEWS
from .layers import Residual


class Crossing(nn.Module):
    """Adds to each pixel the sum, along its ray, of the other two planes' products. Starts as the identity.

    If those two hold silhouettes, this is the thickness of their visual hull. It is one matrix product per channel,
    like the triangle update of AlphaFold (Jumper and others, 2021).
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.factors = nn.ModuleList(nn.Linear(channels, channels, bias=False) for _ in VIEWS)
        self.norm = nn.BatchNorm1d(3 * channels)
        self.out = nn.ModuleList(nn.Linear(channels // 2, channels, bias=False) for _ in VIEWS)
        self.mix = Residual(channels)
        for weight in self.out.parameters():
            nn.init.zeros_(weight)

    def forward(self, planes: Tensor) -> Tensor:
        """`planes` are (3b, c, n, n): front [z, x], side [z, y] and top [y, x] of each shape in turn."""
        count, size = len(planes) // 3, planes.shape[-1]
        # Batched products change the layout on the way, where a copy would take longer than they do.
        into, out = (torch.stack([*layers.parameters()]).repeat(count, 1, 1) for layers in (self.factors, self.out))
        factors = functional.relu(self.norm((into @ planes.flatten(2)).view(count, -1, size * size)), inplace=True)
        front_a, front_b, side_a, side_b, top_a, top_b = factors.view(count, 6, -1, size, size).unbind(1)
        sums = torch.stack([side_a @ top_a, front_a @ top_b.mT, side_b.mT @ front_b], dim=1)
        # The logarithm lets a thin wing count beside a deep body.
        change = sums.log1p().view(len(planes), -1, size * size).mT @ out.mT
        return self.mix(planes + change.unflatten(1, (size, size)).movedim(-1, 1))
