"""Find the sheets and struts that pass between a grid's nodes.

Across a thin part the field is a narrow valley. The nodes read more or less than its floor as the part drifts between
them, so a sloping wing would come out scalloped or in pieces.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from .grid import Grid, neighbours

#: A node that stands for a thin part lies at most this deep inside it, in shape units.
THIN_DEPTH = 0.005
#: Differences of less than this between the two sides of a valley do not matter, in shape units.
SLIGHT = 0.002


def reach_floors(grid: Grid, cells: Tensor, field: Callable[[Tensor], Tensor]) -> None:
    """Give each of the flat `cells` that is lowest along an axis the `field`'s distance on the valley's floor.

    Cells on the grid's border may be passed over.
    """
    distance = grid.distance.view(-1)
    cells = cells[(distance[cells] > -THIN_DEPTH) & (distance[cells] < grid.pitch / 2)]
    here, (before, after) = distance[cells, None], neighbours(grid.distance, cells)
    tilts = (before - after) * (here <= torch.minimum(before, after))
    tilt, axis = tilts.abs().max(dim=1, keepdim=True)
    # If the valley is a V, its floor lies this many cells away and half the tilt lower.
    offsets = tilts / (2 * (torch.maximum(before, after) - here)).clamp(min=1e-6)
    offsets = torch.zeros_like(offsets).scatter(1, axis, offsets.gather(1, axis))
    worthwhile = ((tilt > SLIGHT) & (here - tilt / 2 < SLIGHT)).nonzero()[:, 0]
    if len(worthwhile):
        cells = cells[worthwhile]
        floors = field(grid.centres(cells) + grid.pitch * offsets[worthwhile])
        distance[cells] = torch.minimum(distance[cells], floors.clamp(min=-THIN_DEPTH))
