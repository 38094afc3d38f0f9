"""Close an outline that lacks a whole side, such as a house without a base line.

Its walls look just like stick legs, so it takes more to tell: a door or a window between them, or the user's mark.
A side is a (2, 2) array of the row and column of each end.
"""

from dataclasses import replace
from itertools import combinations

import numpy as np

from ..data import Sketch
from ..frame import Array
from . import raster
from .figure import FIGURE_PX, Figure
from .gaps import loose_ends

#: Strokes that come within twice this of each other touch.
REACH_PX = round(0.01 * FIGURE_PX)
#: A wall that ends this near to the figure's lowest point stands on the ground.
GROUND_PX = 0.06 * FIGURE_PX
#: A part stands in a bay if this share of it does.
WITHIN = 0.7
#: It spans this share of the square on its length, which a leg that misses its body does not.
BROAD = 0.25
#: Only so many loose ends are tried for a mark, the nearest first.
MOST_ENDS = 8


def _behind(walls: Array, side: Array) -> Array:
    """What a `side` adds to the area that `walls` enclose."""
    before, after = (raster.fill(raster.grow(mask, REACH_PX)) for mask in (walls, raster.with_line(walls, side)))
    return raster.grow(after & ~before, REACH_PX)


def _base_line(figure: Figure) -> Array | None:
    """The side between the outermost loose ends on the ground, if there are two."""
    ends = loose_ends(figure.filled, figure.pen_px)
    feet = ends[ends[:, 0] < raster.bounds(figure.filled)[0, 1] + GROUND_PX]
    return feet[[feet[:, 1].argmin(), feet[:, 1].argmax()]] if len(feet) > 1 else None


def _is_broad(part: Array) -> bool:
    hull = raster.convex_hull(part)
    return bool(raster.polygon_area(hull) > BROAD * max(*np.ptp(hull, axis=0), GROUND_PX) ** 2)


def _holds_a_part(filled: Array, side: Array) -> bool:
    """Whether something broad stands behind a `side` without touching its walls."""
    parts = raster.label(raster.grow(filled, REACH_PX))[0] * filled
    walls = np.isin(parts, parts[tuple(side.T)])
    sizes = np.bincount(parts.ravel())
    within = np.bincount(parts[_behind(walls, side) & filled & ~walls], None, len(sizes)) > WITHIN * sizes
    return any(_is_broad(parts == part) for part in np.flatnonzero(within))


def _side_round(figure: Figure, spot: tuple[int, int]) -> Array | None:
    """The shortest side between loose ends that encloses a `spot`, or else that side of the convex hull."""
    ends, hull = loose_ends(figure.filled, figure.pen_px), raster.convex_hull(figure.filled)
    if not raster.in_polygon(hull, spot):
        return None
    ends = ends[np.linalg.norm(ends - spot, axis=1).argsort()[:MOST_ENDS]]
    for pairs in (combinations(ends, 2), zip(hull, np.roll(hull, 1, axis=0), strict=True)):
        for side in sorted(map(np.array, pairs), key=lambda side: np.hypot(*np.ptp(side, axis=0))):
            if np.ptp(side, axis=0).max() > 2 * REACH_PX and _behind(figure.filled, side)[spot]:
                return side
    return None


def _with_side(figure: Figure, side: Array) -> Figure:
    """The side is not inked, so that a Hole mark opens the bay again."""
    rims = raster.with_line(figure.filled & ~raster.shrink(figure.filled, round(figure.pen_px)), side, figure.pen_px)
    traced = Figure.trace(replace(figure.page, ink=np.maximum(figure.page.ink, rims)), figure.to_source)
    pen_px = traced.pen_px if figure.pen_px else 0
    return replace(figure, filled=traced.filled | figure.filled, pen_px=pen_px, as_drawn=figure.as_drawn or figure)


def close_bays(figures: dict[str, Figure], sketches: dict[str, Sketch]) -> dict[str, Figure]:
    """`figures` with the base lines that they lack, and a side round each solid mark of the `sketches`."""
    bases = {view: base for view, f in figures.items() if view != "top" and (base := _base_line(f)) is not None}
    # Whoever leaves out the base line in one view does so in the other too.
    if not any(_holds_a_part(figures[view].filled, base) for view, base in bases.items()):
        bases = {}
    closed = {}
    for view, figure in figures.items():
        figure = _with_side(figure, bases[view]) if view in bases else figure
        for spot, is_hole in figure.marked_pixels(sketches[view].marks):
            if not (is_hole or figure.filled[spot]) and (side := _side_round(figure, spot)) is not None:
                figure = _with_side(figure, side)
        closed[view] = figure
    return closed
