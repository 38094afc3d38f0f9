"""The foreground pixels of all views, and how a pixel of one view is found in another."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..data import Maps, Points, dot
from ..frame import CAMERAS, Array

#: (12, 5) the views next to each on the icosahedron.
NEIGHBOURS = np.argsort(-CAMERAS[:, 2] @ CAMERAS[:, 2].T, axis=1)[:, 1:6]
#: Two pixels show the same spot only if the cosine between their normals is above this ...
ALIKE = 0.6
#: ... and neither view sees it at a cosine below this.
GRAZING = 0.15


@dataclass(frozen=True)
class Matches:
    """Pairs of pixels in neighbouring views that show the same spot."""

    source: Array
    target: Array
    normals: Array  #: (n, 3) the pair's mean normal
    gap: Array  #: how far the source lies above the target, along that normal


@dataclass(frozen=True)
class Cloud:
    """One entry per foreground pixel, sorted by view. A pixel lies at `local @ cameras[view] + origins[view]`."""

    view: Array
    pixel: Array  #: (n, 2) column and row
    depth: Array
    normals: Array  #: (n, 3) in the camera's frame
    confidence: Array
    cameras: Array  #: (12, 3, 3)
    origins: Array  #: (12, 3)
    size: int
    radius: float

    @classmethod
    def lift(cls, maps: Maps) -> "Cloud":
        usable = (maps.foreground > 0.5) & np.isfinite(maps.depth + maps.normals.sum(axis=-1))
        view, row, column = np.nonzero(usable)
        depth, normals, odds = (part[usable].astype(np.float32) for part in (maps.depth, maps.normals, maps.foreground))
        pixel, origins = np.column_stack([column, row]), np.zeros((len(CAMERAS), 3), np.float32)
        return cls(view, pixel, depth, normals, odds, CAMERAS, origins, usable.shape[-1], maps.radius)

    @property
    def pitch(self) -> float:
        return 2 * self.radius / self.size

    @cached_property
    def spans(self) -> list[slice]:
        """Each view's entries."""
        ends = np.searchsorted(self.view, np.arange(len(CAMERAS) + 1))
        return [slice(ends[k], ends[k + 1]) for k in range(len(CAMERAS))]

    @cached_property
    def index(self) -> Array:
        """(12, size + 2, size + 2) each pixel's entry or -1, with a blank border."""
        index = np.full((len(CAMERAS), self.size + 2, self.size + 2), -1, np.int32)
        index[self.view, self.pixel[:, 1] + 1, self.pixel[:, 0] + 1] = np.arange(len(self.view))
        return index

    def only(self, kept: Array) -> "Cloud":
        names = ("view", "pixel", "depth", "normals", "confidence")
        return replace(self, **{name: getattr(self, name)[kept] for name in names})

    @cached_property
    def points(self) -> Points:
        across = (self.pixel.astype(np.float32) + 0.5) * self.pitch - self.radius
        local = np.column_stack([across, self.depth])
        poses = list(zip(self.spans, self.cameras, self.origins, strict=True))
        return Points(
            np.concatenate([local[span] @ camera + origin for span, camera, origin in poses]),
            np.concatenate([self.normals[span] @ camera for span, camera, _ in poses]),
        )

    def look_up(self, pictures: Array, view: int, positions: Array) -> Array:
        """What `pictures`, shaped like `index`, hold where `view` sees `positions`."""
        across = self.cameras[view, :2] @ (positions - self.origins[view]).T
        column, row = ((across + self.radius) / self.pitch + 1).clip(0, self.size + 1).astype(np.int32)
        return pictures[view].take(row * (self.size + 2) + column)

    def match(self, stride: int = 1) -> Matches:
        """Look for every `stride`-th pixel in each neighbouring view. Pixels that are hidden there stay alone."""
        points = self.points
        sources, targets = [], []
        for span, neighbours in zip(self.spans, NEIGHBOURS, strict=True):
            for turn, other in enumerate(neighbours):
                start = span.start + turn % stride
                facing = points.normals[start : span.stop : stride] @ self.cameras[other, 2] > GRAZING
                source = start + stride * np.flatnonzero(facing)
                target = self.look_up(self.index, other, points.positions.take(source, axis=0))
                sources.append(source[target >= 0])
                targets.append(target[target >= 0])
        source, target = np.concatenate(sources), np.concatenate(targets)
        ours, theirs = points.normals.take(source, axis=0), points.normals.take(target, axis=0)
        offset = points.positions.take(source, axis=0) - points.positions.take(target, axis=0)
        apart = np.sqrt(dot(offset, offset))
        alike = dot(ours, theirs) > ALIKE
        # The visibility test: a far larger offset than is usual means that something else is in front.
        usual = np.median(apart[alike][::7]) if alike.any() else 0
        seen = np.flatnonzero(alike & (apart < 3 * usual + 2 * self.pitch))
        normals = (ours.take(seen, axis=0) + theirs.take(seen, axis=0)) / 2
        return Matches(source[seen], target[seen], normals, dot(offset.take(seen, axis=0), normals))
