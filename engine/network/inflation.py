"""A rounded body for a single view whose depth the network cannot tell."""

import torch
from torch import Tensor
from torch.nn import functional

from ..frame import CANVAS_PITCH, CANVAS_PX, GRID_AXIS, VIEWS
from .grid import Grid
from .layers import halve

#: A single line still gets this radius, in shape units.
THINNEST = 0.016


def _parabolas(heights: Tensor) -> Tensor:
    """At each pixel, the greatest of all `heights` (n, n) less their squared distance from it."""
    places = torch.arange(CANVAS_PX, device=heights.device) * CANVAS_PITCH
    apart = (places[:, None] - places) ** 2
    for _ in range(2):
        heights = torch.cat([(rows[:, None] - apart).amax(dim=2) for rows in heights.split(16)]).T.contiguous()
    return heights


def inflate(outlines: Tensor, drawn: Tensor, cells: int) -> Grid:
    """A grid with `cells` across the canvas, of all balls that fit inside the one drawn outline."""
    view = int(drawn.int().argmax())
    inside = outlines[view] < 0
    radius = (-_parabolas(torch.where(inside, -9.0, 0.0))).sqrt() - CANVAS_PITCH / 2
    # Were the rim of a thick part widened too, it would stand out as a seam.
    thin = functional.max_pool2d(radius[None], 5, 1, 2)[0] < THINNEST
    half_depth_squared = _parabolas(torch.where(inside, torch.where(thin, THINNEST, radius) ** 2, -9.0))
    # Blurring the thick parts alone removes the balls' ribs and keeps the limbs.
    blurred = functional.avg_pool2d(functional.avg_pool2d(half_depth_squared[None], 9, 1, 4), 9, 1, 4)[0]
    half_depth_squared = torch.lerp(half_depth_squared, blurred, (half_depth_squared / 0.02).clamp(0, 1))
    while len(half_depth_squared) > cells:
        half_depth_squared = halve(half_depth_squared)
    pitch, axis = CANVAS_PITCH * CANVAS_PX / cells, GRID_AXIS[VIEWS[view]]
    layers = int(radius.max() / pitch) + 4
    depth = (torch.arange(-layers, layers, device=outlines.device) + 0.5) * pitch
    level = (depth[:, None, None] ** 2 - half_depth_squared).movedim(0, axis).contiguous()
    slope = torch.stack(torch.gradient(level, spacing=pitch)[::-1])
    steepness = slope.square().sum(dim=0).sqrt().clamp(min=THINNEST)
    return Grid(level / steepness, slope / steepness, pitch)
