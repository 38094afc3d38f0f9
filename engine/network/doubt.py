"""Smooth the field where it is unsure.

Where the network cannot tell solid from empty, as inside a mug that is drawn from the side, its distance stays near
zero throughout a volume. The least noise then moves the surface far, and it comes out as rubble.
"""

import torch
from torch import Tensor

from .grid import Grid

#: A node is wholly in doubt up to this slope to any neighbour and this distance in shape units, and not from twice as
#: much of either.
SHALLOW, NEAR = 0.18, 0.007
SWEEPS = 12


def _ends(volume: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    """Views of the lower and the upper node of each pair of neighbours along `axis`."""
    count = volume.shape[axis] - 1
    return volume.narrow(axis, 0, count), volume.narrow(axis, 1, count)


def settle(grid: Grid) -> Tensor:
    """Let the distance diffuse between the nodes that are in doubt. Returns each node's doubt, from 0 to 1."""
    distance, rise = grid.distance, torch.zeros_like(grid.distance)
    for axis in range(3):
        step = distance.diff(dim=axis).abs_()
        for end in _ends(rise, axis):
            end.clamp_(min=step)
    doubt = (2 - rise / (SHALLOW * grid.pitch)).clamp_(0, 1) * (2 - distance.abs() / NEAR).clamp_(0, 1)
    pairs = [(*_ends(distance, axis), torch.minimum(*_ends(doubt, axis)) / 4) for axis in range(3)]
    for lower, upper, opening in pairs * SWEEPS:
        flow = (upper - lower).mul_(opening)
        lower += flow
        upper -= flow
    return doubt
