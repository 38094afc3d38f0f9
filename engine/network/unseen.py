"""Sample the field's surface where none of the 12 cameras sees it.

Poisson would otherwise make up the back of a shelf or the floor of a mug, and end the one short or fill in the other.
"""

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional

from ..data import Points
from ..frame import CAMERAS, SQUARELY_SEEN, Array
from .grid import Grid, slopes
from .tracing import DEPTH, TRACED, projected

#: The field is sure of a surface where its slope is above this, and its normal agrees with that by this cosine.
STEEP, AGREEING = 0.4, 0.7
#: A camera sees a point that is up to so many cells behind what it hits.
SLACK = 2
#: The open air is looked for so many cells from the surface.
HEADROOM = 2.5


def _surface(grid: Grid) -> tuple[Tensor, Tensor]:
    """Positions and normals (k, 3), about one for each cell of the surface that the field is sure of."""
    distance = grid.distance.view(-1)
    cells = (distance.abs() < grid.pitch / 2).nonzero()[:, 0]
    gradients = slopes(grid.distance, cells, grid.pitch)
    normals = functional.normalize(grid.normals.flatten(1).T[cells])
    steepness = gradients.norm(dim=1)
    rise = (gradients * normals).sum(dim=1)
    sure = (steepness > STEEP) & (rise > AGREEING * steepness) & (distance[cells].abs() < rise * grid.pitch / 2)
    cells, normals = cells[sure], normals[sure]
    return grid.centres(cells) - normals * (distance[cells] / rise[sure])[:, None], normals


def _seen(positions: Tensor, normals: Tensor, traced: Tensor, radius: float, slack: float) -> Tensor:
    cameras = positions.new_tensor(CAMERAS)
    pixels, depth = projected(positions, cameras, radius, traced.shape[-1])
    hits = torch.where(traced[:, TRACED] > 0, traced[:, DEPTH], -torch.inf).flatten(1).gather(1, pixels)
    return ((hits < depth + slack) & (cameras[:, 2] @ normals.T > SQUARELY_SEEN)).any(dim=0)


def _in_open_air(grid: Grid, points: Tensor) -> Array:
    """Whether a way at least two cells wide leads from each of the `points` to the outside."""
    air = grid.distance > 0
    air = air[::2] & air[1::2]
    air = air[:, ::2] & air[:, 1::2]
    rooms, _ = ndimage.label(np.pad((air[..., ::2] & air[..., 1::2]).cpu().numpy(), 1, constant_values=True))
    nodes = ((points + grid.reach()) / (2 * grid.pitch) + 1).long().cpu().numpy()[:, ::-1]
    return rooms.take(np.ravel_multi_index(tuple(nodes.T), rooms.shape, "clip")) == rooms[0, 0, 0]


def unseen_points(grid: Grid, traced: Tensor, radius: float) -> Points:
    """What the `traced` views of a `grid`, which reach as far as `radius`, leave out. Closed hollows do not count."""
    positions, normals = _surface(grid)
    hidden = ~_seen(positions, normals, traced, radius, SLACK * grid.pitch)
    positions, normals = positions[hidden], normals[hidden]
    reached = _in_open_air(grid, positions + HEADROOM * grid.pitch * normals)
    return Points(positions.cpu().numpy()[reached], normals.cpu().numpy()[reached])
