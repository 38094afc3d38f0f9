"""Move a view's columns and rows, so that its parts lie where the other views have them."""

from dataclasses import dataclass, replace

import numpy as np

from ..data import Outline, unit
from ..frame import Array
from . import raster

#: A warp is given out to this distance, in shape units, which no figure reaches.
FAR = 4.0


@dataclass(frozen=True)
class Warp:
    """Places (2, k) along a view's right and up, in shape units and rising. Those between them move in proportion."""

    drawn: Array
    moved: Array

    def undone(self) -> "Warp":
        return Warp(self.moved, self.drawn)

    def _along(self, axis: int, places: Array) -> Array:
        return np.interp(places, self.drawn[axis], self.moved[axis])

    def points(self, points: Array) -> Array:
        """Where `points` (n, 2) go."""
        return np.column_stack([self._along(axis, places) for axis, places in enumerate(points.T)])

    def outline(self, outline: Outline) -> Outline:
        """`outline`, moved."""
        stretch = self.points(outline.positions + 0.005) - self.points(outline.positions - 0.005)
        return replace(outline, positions=self.points(outline.positions), normals=unit(outline.normals / stretch))

    def picture(self, picture: Array, to_shape: Array) -> Array:
        """`picture`, moved. `to_shape` scales and shifts its pixels to shape units."""
        sources = []
        for axis, count in enumerate(picture.shape[::-1]):
            scale, shift = to_shape[axis, [axis, 2]]
            sources.append((self.undone()._along(axis, (np.arange(count) + 0.5) * scale + shift) - shift) / scale)
        return raster.pick(picture, *sources)
