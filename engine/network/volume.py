"""Evaluate the field on a grid, finely only where the surface is."""

import torch
from torch import Tensor
from torch.nn import functional

from ..frame import CANVAS_RADIUS
from .field import Encoding, Field
from .layers import sample

#: Cells along each side of the finished grid, and a cell's width in shape units.
GRID_CELLS = 128
GRID_PITCH = 2 * CANVAS_RADIUS / GRID_CELLS
#: Each level's cells, and the distance to the surface within which its cells are asked about.
LEVELS = ((32, torch.inf), (64, 0.06), (GRID_CELLS, 0.024))
#: Nothing is solid this far outside a drawn outline, in shape units.
HULL_MARGIN = 0.02
#: Points per call of the MLP. Its activations then stay in the CPU's cache.
CHUNK_POINTS = 8192


def _hull(outline: Tensor, cells: int) -> Tensor:
    """The visual hull's signed distance [z, y, x]."""
    front, side, top = -functional.adaptive_max_pool2d(-outline, cells)
    return torch.maximum(torch.maximum(front[:, None], side[:, :, None]), top)


def cell_centres(cells: Tensor, count: int) -> Tensor:
    """Shape units for the indices `cells` of a grid with `count` cells a side."""
    return ((cells + 0.5) * 2 / count - 1) * CANVAS_RADIUS


def evaluate(
    field: Field, encoding: Encoding, levels: tuple[tuple[int, float], ...] = LEVELS
) -> tuple[Tensor, Tensor]:
    """Signed distances (n, n, n) and, near the surface, predicted normals (3, n, n, n), indexed [z, y, x]."""
    distance = encoding.outline.new_zeros(1, 1, 1)
    for cells, band in levels:
        distance = functional.interpolate(distance[None, None], size=cells, mode="trilinear")[0, 0]
        floor = _hull(encoding.outline[0], cells) - HULL_MARGIN
        distance = torch.maximum(distance, floor)
        z, y, x = ((distance.abs() < band) & (floor < 3 * CANVAS_RADIUS / cells)).nonzero(as_tuple=True)
        points = cell_centres(torch.stack([x, y, z], dim=1), cells)
        chunks = points.split(CHUNK_POINTS if points.is_cpu else len(points) + 1)
        answers = [field.query(encoding, chunk[None]) for chunk in chunks]
        found, normals = (torch.cat(column, dim=1)[0] for column in zip(*answers, strict=True))
        distance[z, y, x] = torch.maximum(found, floor[z, y, x])
    normal_grid = distance.new_zeros(3, *distance.shape)
    normal_grid[:, z, y, x] = functional.normalize(normals, dim=1).T
    # Close what reaches the grid's border.
    for axis in range(3):
        for layer in (0, -1):
            distance.select(axis, layer).clamp_(min=GRID_PITCH)
    return distance, normal_grid


def read(grid: Tensor, points: Tensor) -> Tensor:
    """`grid` (c, n, n, n) interpolated at `points` (k, 3), as (k, c)."""
    return sample(grid[None], points[None] / CANVAS_RADIUS)[0]


def surface_points(distance: Tensor, normals: Tensor) -> tuple[Tensor, Tensor]:
    """Positions and normals (k, 3) where the edges of a grid from `evaluate` cross the surface."""
    crossings = []
    for axis in range(3):
        low, high = (distance.narrow(axis, start, len(distance) - 1) for start in (0, 1))
        crossed = (low < 0) != (high < 0)
        cells = crossed.nonzero().float()
        cells[:, axis] += low[crossed] / (low[crossed] - high[crossed])
        crossings.append(cells)
    points = cell_centres(torch.cat(crossings).flip(1), len(distance))
    slope = torch.stack(torch.gradient(distance)[::-1])
    both = functional.normalize(read(normals, points), dim=1) + functional.normalize(
        read(slope, points), dim=1
    )
    return points, functional.normalize(both, dim=1)
