"""Building blocks of the field and the view decoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional

#: Keeps a transformer's branches from drowning its input early in training.
BRANCH_GAIN = 0.25


class Residual(nn.Module):
    """A 3-wide and a 1-wide convolution, in 2D or 3D, added to their input. Starts as the identity."""

    def __init__(self, channels: int, dimensions: int = 2) -> None:
        super().__init__()
        convolution = nn.Conv2d if dimensions == 2 else nn.Conv3d
        self.first = convolution(channels, channels, 3, padding=1, bias=False)
        # Without the norm, Muon drives most of these units below zero for good.
        self.norm = nn.BatchNorm2d(channels) if dimensions == 2 else nn.BatchNorm3d(channels)
        self.second = convolution(channels, channels, 1, bias=False)
        nn.init.zeros_(self.second.weight)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.second(functional.relu(self.norm(self.first(features)), inplace=True))


class Attention(nn.Module):
    """A transformer block over tokens (batch, tokens, channels)."""

    def __init__(self, channels: int, heads: int = 4) -> None:
        super().__init__()
        self.heads = heads
        self.before_mixing, self.before_mlp = nn.LayerNorm(channels), nn.LayerNorm(channels)
        self.qkv, self.out = nn.Linear(channels, 3 * channels), nn.Linear(channels, channels)
        self.mlp = nn.Sequential(nn.Linear(channels, 3 * channels), nn.ReLU(), nn.Linear(3 * channels, channels))

    def forward(self, tokens: Tensor) -> Tensor:
        query, key, value = self.qkv(self.before_mixing(tokens)).unflatten(2, (3, self.heads, -1)).unbind(2)
        mixed = functional.scaled_dot_product_attention(*(t.transpose(1, 2) for t in (query, key, value)))
        tokens = tokens + BRANCH_GAIN * self.out(mixed.transpose(1, 2).flatten(2))
        return tokens + BRANCH_GAIN * self.mlp(self.before_mlp(tokens))


def double(features: Tensor) -> Tensor:
    """A picture or volume at twice the resolution."""
    return functional.interpolate(features, scale_factor=2.0)


def halve(pictures: Tensor) -> Tensor:
    """Pictures (..., n, n) at half the resolution."""
    rows = pictures[..., ::2, :] + pictures[..., 1::2, :]
    return (rows[..., ::2] + rows[..., 1::2]) / 4


def sample(grid: Tensor, at: Tensor) -> Tensor:
    """Interpolate pictures or volumes (b, c, ...) at (b, n, 2 or 3) in [-1, 1], giving (b, n, c)."""
    at = at[:, None] if at.shape[-1] == 2 else at[:, None, None]
    found = functional.grid_sample(grid.float(), at, align_corners=False, padding_mode="border")
    return found.flatten(2).transpose(1, 2)


def sample_wide(grid: Tensor, at: Tensor) -> Tensor:
    """`sample` for a square, channels-last grid with many channels, which is twice as fast read by rows."""
    side = grid.shape[-1]
    cell = ((at + 1) * (side / 2) - 0.5).clamp(0, side - 1.001)
    low = cell.int()
    share = cell - low
    first = torch.arange(len(grid), device=at.device, dtype=torch.int32)[:, None] * side ** at.shape[-1]
    rows, weights = [first], [torch.ones_like(share[..., 0])]
    for axis in range(at.shape[-1]):
        rows = [row + (low[..., axis] + step) * side**axis for step in (0, 1) for row in rows]
        weights = [weight * part for part in (1 - share[..., axis], share[..., axis]) for weight in weights]
    table = grid.movedim(1, -1).flatten(0, -2).float()
    bags, bag_weights = (torch.stack(corners, dim=-1).flatten(0, 1) for corners in (rows, weights))
    found = functional.embedding_bag(bags, table, mode="sum", per_sample_weights=bag_weights)
    return found.unflatten(0, at.shape[:2])


def channels_last(module: nn.Module) -> None:
    """Lay out convolution weights the way that is fastest on the CPU."""
    for weight in module.parameters():
        if weight.ndim > 3:
            layout = torch.channels_last if weight.ndim == 4 else torch.channels_last_3d
            weight.data = weight.data.contiguous(memory_format=layout)
