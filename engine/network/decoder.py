"""The view decoder: one U-Net, shared by the 12 views, that turns a traced view into the five channels."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from .layers import Residual, double
from .tracing import CHANNELS, CLEARANCE, DEPTH, NORMAL, TRACED

#: The decoder moves a traced point along its ray by at most this, in shape units.
DEPTH_REACH = 0.08
#: A picture's sides must be multiples of this.
STRIDE = 16


class ViewDecoder(nn.Module):
    """Untrained, it passes the traced view through."""

    def __init__(self, width: int) -> None:
        super().__init__()
        widths = (width, 3 * width // 2, 2 * width, 3 * width)
        steps = list(pairwise(widths))
        self.stem = nn.Conv2d(CHANNELS + 1, width, 2, 2)
        self.down = nn.ModuleList(nn.Sequential(nn.Conv2d(a, b, 2, 2), Residual(b)) for a, b in steps)
        self.up = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in steps)
        self.mix = nn.ModuleList(Residual(a) for a, _ in steps)
        self.head = nn.Conv2d(width, 4 * 5, 1)
        for weight in self.head.parameters():
            nn.init.zeros_(weight)

    def forward(self, traced: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Depth (v, h, w), unit normals (v, h, w, 3) and foreground logits (v, h, w)."""
        depth = traced[:, DEPTH]
        # Fine relief would drown in the depth's range, so it gets a channel of its own.
        relief = (20 * (depth - functional.avg_pool2d(depth, 3, 1, 1))).clamp(-1, 1)
        levels = [functional.relu(self.stem(torch.cat([traced.movedim(1, -1), relief[..., None]], -1).movedim(-1, 1)))]
        for down in self.down:
            levels.append(down(levels[-1]))
        features = levels.pop()
        for up, mix in zip(self.up[::-1], self.mix[::-1], strict=True):
            features = mix(levels.pop() + double(up(features)))
        change = functional.pixel_shuffle(self.head(features), 2).float()
        normals = (traced[:, NORMAL] + 0.3 * change[:, 1:4]).movedim(1, -1)
        logits = 2 - 8 * traced[:, CLEARANCE].sqrt() + 2 * change[:, 4]
        return (
            depth + DEPTH_REACH * torch.tanh(0.2 * change[:, 0]),
            functional.normalize(normals, dim=-1),
            torch.where(traced[:, TRACED] > 0, logits, -20),
        )
