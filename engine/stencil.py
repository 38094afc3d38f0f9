"""Hold a Poisson grid to the drawn outlines, which show slots and struts that are finer than its cells.

Lengths are in cells. The grid's level runs from about -0.5 deep inside the shape to 0.5 far outside.
"""

import numpy as np

from .frame import CANVAS_PITCH, CANVAS_RADIUS, FRINGE, GRID_AXIS, VIEW_AXES, Array
from .sketches import raster

#: On the middle line of a slot or a limb, the distance to the outline grows by less than this slope.
RIDGE_SLOPE = 0.3
#: A slot up to this wide may pass between the nodes. One that is shorter than the second figure is only a corner.
WIDEST_SLOT, SHORTEST_SLOT = 1.5, 1.5
#: The level in a slot, and in a part that was about to be lost.
SLOT_LEVEL, PART_LEVEL = 0.05, -0.14
#: A ray has all but met the shape if its level falls below this ...
NEAR_MISS = 0.4
#: ... but tells at what depth only if no more nodes than this would turn solid. More would make a needle.
DEEPEST_PART = 14
#: A body with room for a ball of this radius, in shape units, would get teeth if its fringe were made solid ray by ray.
BROAD = 0.15


def _ridge(distance: Array) -> Array:
    return raster.greatest(distance, raster.disc(1)) - distance < RIDGE_SLOPE * CANVAS_PITCH


class Stencil:
    """One view's outline, laid over a grid [z, y, x]."""

    def __init__(self, view: str, outline: Array, origin: Array, pitch: float, shape: tuple[int, ...]) -> None:
        """`outline` is a canvas of signed distances. The grid has that `shape`, and its first node at `origin`."""
        self.view, self.outline, self.pitch = view, outline, pitch
        right, up = VIEW_AXES[view]
        corner = origin[[right, up]] - pitch / 2 + CANVAS_RADIUS
        self._to_canvas = raster.affine(pitch / CANVAS_PITCH, corner / CANVAS_PITCH)
        self._shape = shape[2 - up], shape[2 - right]

    def rays(self, grid: Array) -> Array:
        """A view of `grid` as [up, right, depth]."""
        return np.moveaxis(grid, GRID_AXIS[self.view], -1)

    def _nearest_rays(self, pixels: Array) -> Array:
        """Which rays are the nearest to any of the canvas's `pixels`."""
        at = raster.apply(np.linalg.inv(self._to_canvas), np.argwhere(pixels)[:, ::-1] + 0.5).astype(int)[:, ::-1]
        found = np.zeros(self._shape, bool)
        found[tuple(at.clip(0, np.subtract(self._shape, 1)).T)] = True
        return found

    def beyond(self) -> Array:
        """How far the nodes lie outside the outline, in a form that broadcasts to the grid. Inside it is negative."""
        outside = raster.warp(self.outline, self._to_canvas, self._shape, outside=-1)
        return np.expand_dims(np.where(outside < 0, -np.inf, outside / self.pitch), GRID_AXIS[self.view])

    def slots(self) -> Array:
        """The rays along the middle of each narrow slot."""
        middles = _ridge(self.outline) & (self.outline > 0) & (self.outline < WIDEST_SLOT / 2 * self.pitch)
        slots, _ = raster.label(middles, diagonally=True)
        long = np.bincount(slots.ravel()) > SHORTEST_SLOT * self.pitch / CANVAS_PITCH
        return self._nearest_rays(middles & long[slots])

    def complete(self, grid: Array, seen: Array) -> None:
        """Make `grid` solid where a ray through a drawn part just misses it, among the nodes that are `seen`."""
        broad = raster.depth(self.outline > -BROAD) * CANVAS_PITCH < BROAD
        drawn = (_ridge(-self.outline) & (self.outline < 0)) | (self.outline < -np.where(broad, FRINGE, self.pitch))
        rays = self.rays(grid)
        missing = self._nearest_rays(drawn) & (rays.min(axis=-1) > PART_LEVEL)
        levels = np.where(self.rays(seen)[missing], rays[missing], np.inf)
        least = levels.min(axis=1, keepdims=True)
        sure = (least < NEAR_MISS) & ((levels < least - PART_LEVEL).sum(axis=1, keepdims=True) <= DEEPEST_PART)
        rays[missing] -= np.where(sure & np.isfinite(levels), least - PART_LEVEL, 0)


def stencils(outlines: Array, origin: Array, pitch: float, shape: tuple[int, ...]) -> list[Stencil]:
    """One for each of a canvas's `outlines` that was drawn."""
    views = zip(VIEW_AXES, outlines, strict=True)
    return [Stencil(view, outline, origin, pitch, shape) for view, outline in views if outline.max() > 0]


def keep_fine_detail(grid: Array, seen: Array, views: list[Stencil]) -> None:
    """Open the drawn slots in `grid` and mend the drawn parts. `seen` tells which nodes have points near them."""
    cuts = [(view.rays(grid), view.slots()) for view in views]
    levels = [rays[slots].clip(SLOT_LEVEL) for rays, slots in cuts]
    # A slot in one view must not pass for the likeliest depth of a part in another.
    for rays, slots in cuts:
        rays[slots] = 1
    for view in views:
        view.complete(grid, seen)
    for (rays, slots), level in zip(cuts, levels, strict=True):
        rays[slots] = level
