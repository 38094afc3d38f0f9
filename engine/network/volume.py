"""Evaluate the field on a grid, finely only where the surface is."""

import torch
from torch import Tensor
from torch.nn import functional

from ..frame import CANVAS_PX, CANVAS_RADIUS, FRINGE, GRID_AXIS, VIEW_AXES, VIEWS
from .doubt import settle
from .features import SketchBatch
from .grid import Grid, doubled, read
from .hollows import fill_doubtful
from .shape import Shape
from .valleys import reach_floors
from .walls import close_tunnels

Levels = tuple[tuple[int, float], ...]
#: Each level's cells across the canvas, and the distance to the surface within which they are asked about.
LEVELS = ((32, torch.inf), (64, 0.048), (128, 0.02))
#: The last level does not ask where the level before has normals that agree this well.
SMOOTH = 0.99
#: Nor where that level has this much doubt. Its answers fade out over so much less.
MOST_DOUBT, DOUBT_FADE = 0.9, 0.4
#: The field may bulge this far beyond a drawn outline while it is evaluated, in shape units ...
HULL_MARGIN = 0.02
#: ... and this far in the end.
LOWERED_MARGIN = 0.006
#: A ray through a silhouette gets this deep into the shape, and the field is lowered by at most so much for it.
LEAST_DEPTH, MOST_SHORTFALL = 0.005, 0.04
#: On a silhouette's spine, the distance to the outline grows by less than this slope in any direction.
SPINE_SLOPE = 0.4
#: Along a ray through struts, the field is this near its least value for no more than this length, in shape units.
NEARLY_LEAST, DEEPEST_STRUT = 0.01, 0.15
#: A part is thin up to about twice the first figure. That is judged down to the second's depth, in shape units.
THIN, SKIN = 0.06, 0.02


def _extruded(pictures: list[Tensor]) -> Tensor:
    """The greatest of three pictures, each extruded along its view's axis, as a volume [z, y, x]."""
    front, side, top = pictures
    return torch.maximum(torch.maximum(front[:, None], side[:, :, None]), top)


def _widest(picture: Tensor, reach: int) -> Tensor:
    """The greatest value within `reach` pixels each way."""
    rows = functional.max_pool2d(picture[None], (1, 2 * reach + 1), 1, (0, reach))
    return functional.max_pool2d(rows, (2 * reach + 1, 1), 1, (reach, 0))[0]


def _bulk(outline: Tensor, pitch: float) -> Tensor:
    """An `outline` without its thin parts, down to a depth of SKIN."""
    reach = round(THIN / pitch)
    return -_widest(-_widest(outline.clamp(min=-SKIN), reach), reach)


def _shortfall(distance: Tensor, view: str, outline: Tensor, pitch: float) -> Tensor:
    """How far to lower each ray of a drawn view so that all rays through its silhouette meet the shape.

    Where the network cannot tell at what depth a thin part lies, it is nowhere more likely than not, and a wing
    would vanish. Lowering the whole ray makes the part appear where it is most likely.
    """
    along = GRID_AXIS[view]
    least = distance.amin(dim=along)
    spine = (outline < pitch / 4) & (outline + _widest(-outline, 1) < SPINE_SLOPE * pitch)
    # A wing seen edge-on has a spine too, but lowering that would widen the wing all round.
    likely = (distance < least.unsqueeze(along) + NEARLY_LEAST).sum(dim=along, dtype=torch.int16)
    spine &= likely * pitch < DEEPEST_STRUT
    wanted = torch.where(spine, -LEAST_DEPTH, outline.clamp(min=-LEAST_DEPTH))
    missing = (least - wanted).clamp(0, MOST_SHORTFALL) * (wanted < 0)
    # A narrow fringe beside what is already there comes from views that disagree. Snapping does better with it.
    # A gap as narrow on the spine is a broken strut, and one far from the outline is a hole in a wall.
    fringe = max(round(FRINGE / pitch), 1)
    lost = missing * (_widest(-least, fringe) < 0)
    missing = missing * ((_widest(lost, 2 * fringe) > 0) | spine | (outline < -FRINGE))
    return functional.avg_pool2d(_widest(missing, 1)[None], 3, 1, 1)[0]


def _cropped(outlines: Tensor) -> list[Tensor]:
    """The three `outlines`, cut down by whole coarse cells to a centred box that holds their hull."""
    step, margins = CANVAS_PX // LEVELS[0][0], [0, 0, 0]
    for view, near in zip(VIEWS, (outlines < 2.5 * HULL_MARGIN).cpu(), strict=True):
        for axis, used in zip(VIEW_AXES[view], (near.any(dim=0), near.any(dim=1)), strict=True):
            margins[axis] = max(margins[axis], int((used | used.flip(0)).int().argmax()) // step * step)
    spans = [slice(margin, CANVAS_PX - margin) for margin in margins]
    return [outline[spans[up], spans[right]] for outline, (right, up) in zip(outlines, VIEW_AXES.values(), strict=True)]


def _twice(picture: Tensor) -> Tensor:
    return functional.interpolate(picture[None, None], scale_factor=2.0, mode="bilinear")[0, 0]


def _refine(shape: Shape, grid: Grid, cells: Tensor, coarser: Grid, doubt: Tensor) -> Tensor:
    """Ask about those `cells` where the `coarser` grid is neither smooth nor in `doubt`, and return them."""
    at, distance = grid.centres(cells) / grid.reach(), grid.distance.view(-1)
    normals, trust = read(coarser.normals, at), (MOST_DOUBT - read(doubt[None], at)[:, 0]) / DOUBT_FADE
    grid.normals.flatten(1)[:, cells] = normals.T
    # A mean of unit vectors is as long as they agree.
    asked = ((normals.norm(dim=1) <= SMOOTH) & (trust > 0)).nonzero()[:, 0]
    cells = cells[asked]
    settled = distance[cells]
    shape.fill(grid, cells)
    distance[cells] = settled.lerp(distance[cells], trust[asked].clamp(max=1))
    return cells


def _symmetrise(grid: Grid) -> None:
    """Average the grid with its mirror image in X."""
    grid.distance.lerp_(grid.distance.flip(2), 0.5)
    mirrored = grid.normals.flip(3)
    mirrored[0].neg_()
    grid.normals.lerp_(mirrored, 0.5)


def evaluate(shape: Shape, sketches: SketchBatch, symmetric: bool, levels: Levels = LEVELS) -> Grid:
    """The `shape` that one set of `sketches` stands for, on a grid."""
    outlines, drawn = _cropped(sketches.outline[0]), sketches.drawn[0]
    grid: Grid | None = None
    lowered: list[Tensor] = []
    doubt = torch.empty(0)
    for cells, band in levels:
        pitch, pixels = 2 * CANVAS_RADIUS / cells, CANVAS_PX // cells
        hull = _extruded([-functional.max_pool2d(-outline[None], pixels)[0] - HULL_MARGIN for outline in outlines])
        distance = hull.clamp(min=0) if grid is None else torch.maximum(doubled(grid.distance), hull)
        lowest = distance - _extruded([_twice(picture) for picture in lowered]) if lowered else distance
        near = ((distance > -band) & (lowest < band) & (hull < 1.5 * pitch)).flatten().nonzero()[:, 0]
        exact = [functional.avg_pool2d(outline[None], pixels)[0] for outline in outlines]
        bulk = [_bulk(outline, pitch) for outline in exact]
        coarser, grid = grid, Grid(distance, distance.new_zeros(*distance.shape, 3).movedim(-1, 0), pitch)
        if coarser and cells == LEVELS[-1][0]:
            near = _refine(shape, grid, near, coarser, doubt)
        else:
            thin = _extruded([broad - whole.clamp(min=-SKIN) for broad, whole in zip(bulk, exact, strict=True)])
            shape.survey(grid, near, (1 - thin / SKIN).clamp(0, 1))
        if last := cells == levels[-1][0]:
            reach_floors(grid, near, lambda points: shape.at(points)[0])
        torch.maximum(distance, hull, out=distance)
        if symmetric:
            _symmetrise(grid)
        if cells == LEVELS[-2][0]:
            doubt = settle(grid)
        # A top view shows a hollow's rim, so it is not left to a guess.
        if last and not drawn[VIEWS.index("top")]:
            fill_doubtful(grid, _extruded(bulk))
        # A mirror would double a wall that faces the side.
        for k, view in enumerate(VIEWS[: 1 if symmetric else 2]):
            if last and drawn[k]:
                close_tunnels(grid, view, exact[k])
        lowered = [_shortfall(distance, view, exact[k], pitch) * drawn[k] for k, view in enumerate(VIEWS)]
    assert grid
    torch.maximum(distance.sub_(_extruded(lowered)), hull + (HULL_MARGIN - LOWERED_MARGIN), out=distance)
    # Close what reaches the grid's border.
    for axis in range(3):
        for layer in (0, -1):
            distance.select(axis, layer).clamp_(min=pitch)
    return grid
