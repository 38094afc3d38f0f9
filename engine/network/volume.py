"""Evaluate the field on a grid, finely only where the surface is."""

import torch
from torch import Tensor
from torch.nn import functional

from ..frame import CANVAS_RADIUS, DEPTH_AXIS, VIEWS
from .features import SketchBatch
from .field import Field
from .inflation import cannot_tell, inflate
from .layers import sample

#: Cells along each side of the finished grid, and a cell's width in shape units.
GRID_CELLS = 128
GRID_PITCH = 2 * CANVAS_RADIUS / GRID_CELLS
#: Each level's cells, and the distance to the surface within which its cells are asked about.
LEVELS = ((32, torch.inf), (64, 0.06), (GRID_CELLS, 0.024))
#: The field may bulge this far beyond a drawn outline while it is evaluated, in shape units ...
HULL_MARGIN = 0.02
#: ... and this far in the end.
LOWERED_MARGIN = 0.006
#: A ray through a silhouette gets this deep into the shape, and the field is lowered by at most so much for it.
LEAST_DEPTH, MOST_SHORTFALL = 0.005, 0.04
#: A gap in a silhouette is a lost part if it reaches this far from what is there, in shape units.
FRINGE = 0.05
#: Points per call of the MLP. Its activations then stay in the CPU's cache.
CHUNK_POINTS = 8192


def _extruded(pictures: Tensor) -> Tensor:
    """The greatest of three pictures, each extruded along its view's axis, as a volume [z, y, x]."""
    front, side, top = pictures
    return torch.maximum(torch.maximum(front[:, None], side[:, :, None]), top)


def _shortfall(distance: Tensor, outline: Tensor, drawn: Tensor) -> Tensor:
    """How far to lower the field so that every ray through a drawn silhouette meets the shape.

    Where the network cannot tell at what depth a thin part lies, it is nowhere more likely than not, and a wing
    would vanish. Lowering the whole ray makes the part appear where it is most likely.
    """
    least = torch.stack([distance.amin(dim=2 - DEPTH_AXIS[view]) for view in VIEWS])
    missing = (least - outline.clamp(min=-LEAST_DEPTH)).clamp(0, MOST_SHORTFALL) * (outline < 0) * drawn[:, None, None]
    # A narrow fringe beside what is already there comes from views that disagree. Snapping does better with it.
    fringe = max(round(FRINGE * len(distance) / (2 * CANVAS_RADIUS)), 1)
    lost = missing * (functional.max_pool2d(-least, 2 * fringe + 1, 1, fringe) < 0)
    missing = missing * (functional.max_pool2d(lost, 4 * fringe + 1, 1, 2 * fringe) > 0)
    return _extruded(functional.avg_pool2d(functional.max_pool2d(missing, 3, 1, 1), 3, 1, 1))


def cell_centres(cells: Tensor, count: int) -> Tensor:
    """Shape units for the indices `cells` of a grid with `count` cells a side."""
    return ((cells + 0.5) * 2 / count - 1) * CANVAS_RADIUS


def evaluate(
    field: Field, sketches: SketchBatch, symmetric: bool, levels: tuple[tuple[int, float], ...] = LEVELS
) -> tuple[Tensor, Tensor]:
    """Signed distances (n, n, n) and, near the surface, predicted normals (3, n, n, n), indexed [z, y, x]."""
    encoding, outlines = field.encode(sketches), sketches.outline[0]
    if cannot_tell(encoding.silhouettes[0], sketches.drawn[0]):
        return inflate(outlines, sketches.drawn[0], levels[-1][0])
    distance = lowered = outlines.new_zeros(1, 1, 1)
    for cells, band in levels:
        distance, lowered = (
            functional.interpolate(grid[None, None], size=cells, mode="trilinear")[0, 0] for grid in (distance, lowered)
        )
        hull = _extruded(-functional.adaptive_max_pool2d(-outlines, cells))
        distance = torch.maximum(distance, hull - HULL_MARGIN)
        near = (distance > -band) & (distance - lowered < band) & (hull - HULL_MARGIN < 3 * CANVAS_RADIUS / cells)
        z, y, x = near.nonzero(as_tuple=True)
        points = cell_centres(torch.stack([x, y, z], dim=1), cells)
        answers = [
            field.query(encoding, chunk[None])
            for chunk in points.split(CHUNK_POINTS if points.is_cpu else len(points) + 1)
        ]
        found, normals = (torch.cat(column, dim=1)[0] for column in zip(*answers, strict=True))
        distance[z, y, x] = torch.maximum(found, hull[z, y, x] - HULL_MARGIN)
        if symmetric:
            distance = (distance + distance.flip(2)) / 2
        lowered = _shortfall(distance, functional.adaptive_avg_pool2d(outlines, cells), sketches.drawn[0])
    distance = torch.maximum(distance - lowered, hull - LOWERED_MARGIN)
    normal_grid = distance.new_zeros(3, *distance.shape)
    normal_grid[:, z, y, x] = functional.normalize(normals, dim=1).T
    if symmetric:
        normal_grid = normal_grid + normal_grid.flip(3) * distance.new_tensor([-1, 1, 1])[:, None, None, None]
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
    both = functional.normalize(read(normals, points), dim=1) + functional.normalize(read(slope, points), dim=1)
    return points, functional.normalize(both, dim=1)
