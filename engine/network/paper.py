"""ShapeMVD's own network: a shared encoder, and a U-Net decoder for each of the 12 views."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..frame import CAMERAS
from .features import SketchBatch
from .layers import channels_last, double

#: The published width: the channels of the finest layers.
PAPER_WIDTH = 64
#: The maps reach this far, in shape units, which holds the corners of the largest cube.
PAPER_RADIUS = 1.8


def _widths(width: int) -> list[int]:
    return [width * factor for factor in (1, 2, 4, 8, 8, 8, 8)]


class Encoder(nn.ModuleList):
    """Seven halvings, from 256 pixels to 2. Gives every level's features."""

    def __init__(self, channels: int, width: int) -> None:
        layers = [nn.Sequential(nn.Conv2d(channels, width, 4, 2, 1), nn.LeakyReLU(0.2))]
        for before, after in pairwise(_widths(width)):
            layers.append(nn.Sequential(nn.Conv2d(before, after, 4, 2, 1), nn.BatchNorm2d(after), nn.LeakyReLU(0.2)))
        super().__init__(layers)

    def forward(self, pictures: Tensor) -> list[Tensor]:
        levels = [pictures]
        for layer in self:
            levels.append(layer(levels[-1]))
        return levels[1:]


class _Decoder(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        skips = _widths(width)[::-1]
        inputs = [skips[0], *(2 * channels for channels in skips[1:])]
        self.steps = nn.ModuleList(
            nn.Sequential(nn.Conv2d(before, after, 4), nn.BatchNorm2d(after), nn.Dropout(0.5 * (k < 3)), nn.ReLU())
            for k, (before, after) in enumerate(zip(inputs, skips[1:], strict=False))
        )
        self.out = nn.Conv2d(inputs[-1], 5, 4)

    def forward(self, levels: list[Tensor]) -> Tensor:
        features = levels[-1]
        for step, skip in zip(self.steps, levels[-2::-1], strict=True):
            features = torch.cat([step(functional.pad(double(features), (1, 2, 1, 2))), skip], dim=1)
        return self.out(functional.pad(double(features), (1, 2, 1, 2)))


class PaperNetwork(nn.Module):
    """Unlike the published one it has a channel for each of three sketches, so that it takes any subset."""

    architecture = "paper"

    def __init__(self, width: int = PAPER_WIDTH) -> None:
        super().__init__()
        self.width = width
        self.encoder = Encoder(6, width)
        self.decoders = nn.ModuleList(_Decoder(width) for _ in CAMERAS)
        channels_last(self)

    def forward(self, sketches: SketchBatch, views: list[int]) -> tuple[Tensor, Tensor, Tensor]:
        """Depth (b, v, n, n), unit normals (b, v, n, n, 3) and foreground logits (b, v, n, n)."""
        levels = self.encoder(torch.cat([sketches.ink, sketches.ink.flip(3)], dim=1))
        maps = torch.stack([self.decoders[view](levels) for view in views], dim=1).float().movedim(2, -1)
        return PAPER_RADIUS * maps[..., 0].tanh(), functional.normalize(maps[..., 1:4], dim=-1), maps[..., 4]
