"""Give a snapped mesh its hard edges. Lengths are in shape units unless they say otherwise.

The rim of a thin board and the sides of a slim leg are too narrow to show as faces in the mesh. But where they lie on
an outline, that tells their planes.
"""

from functools import partial

import numpy as np
from scipy.spatial import KDTree

from ..bevels import Bevels
from ..data import Mesh, Outline, dot
from ..flattening import Surface, widened
from ..frame import DEPTH_AXIS, VIEW_AXES, Array
from ..threads import in_parallel
from ..topology import Wiring
from .stretches import smooth_stretches

#: Any bevel beside a flat face is an edge if its vertices move at most so many edge lengths on average.
SLIGHT_MOVE = 0.25
#: Wider ones are edges only in a shape that is flat in this share of its vertices, which an animal is not.
FLAT_SHARE = 0.1
#: A calm area of so many vertices is a face of its own.
BROAD = 150
#: A vertex lies on a wall if it is within so many edge lengths of it, and their normals have this cosine.
ON_WALL, ALIGNED = 0.45, 0.92
#: A wider bevel's vertices move at most so many edge lengths: with no flat face beside it, and with one.
WIDEST_MOVES = (1.05, 1.35)
#: The cosine between its faces' normals is under this.
BLUNTEST = 0.4
#: The normals round it stray from their faces' by at most so many radians. Those of a round rod stray by 0.39.
MOST_TILT = 0.37
#: Moves and normals are judged over so many sweeps of the mesh, so that the four edges of a leg fare alike.
SWEEPS = 24
#: At most this share of its normals lean along it by the second figure. Else it is a curve that grazes the wall.
LEANING_SHARE, LEAN = 0.2, 0.12
#: It lies no further than this beyond an outline, whose corners are rounded a little. Else it was drawn round.
BEYOND = 0.009


def _walls(surface: Surface, chosen: Array, outlines: list[Outline]) -> tuple[Array, Array]:
    """For each vertex, the normal of the wall that it lies on if it is `chosen`, or else zero, and the way there."""
    vertices, normals, length = surface.mesh.vertices, surface.normals, surface.length
    facing, heights = np.zeros_like(normals), np.full_like(normals[:, 0], ON_WALL * length)
    for outline, (places, outward) in zip(outlines, in_parallel(smooth_stretches, outlines), strict=True):
        axes = list(VIEW_AXES[outline.view])
        asking = np.flatnonzero(chosen & (normals[:, DEPTH_AXIS[outline.view]] ** 2 < 1 - ALIGNED**2))
        ours = np.hstack([vertices[asking][:, axes], length * normals[asking][:, axes]])
        tree = KDTree(np.hstack([places, length * outward]), balanced_tree=False)
        gaps, nearest = tree.query(ours, distance_upper_bound=1.1 * length)
        asking, ours, nearest = (part[gaps < np.inf] for part in (asking, ours, nearest))
        outward, rise = outward[nearest], dot(places[nearest] - ours[:, :2], outward[nearest])
        # Of two views' walls, the inner one bounds the shape.
        good = (rise > -ON_WALL * length) & (rise < heights[asking]) & (dot(outward, ours[:, 2:]) > ALIGNED * length)
        facing[asking[good]], heights[asking[good]] = outward[good] @ np.eye(3)[axes], rise[good]
    return facing, heights


def _beyond(points: Array, outline: Outline) -> Array:
    if not len(outline.positions):
        return np.zeros(len(points))
    seen = points[:, list(VIEW_AXES[outline.view])]
    nearest = KDTree(outline.positions, balanced_tree=False).query(seen)[1]
    return dot(seen - outline.positions[nearest], outline.normals[nearest])


def _look_square(bevels: Bevels, normals: Array, wiring: Wiring, outlines: list[Outline]) -> Array:
    around = np.zeros((wiring.count, 3), np.float32)
    around[:, 0] = np.arccos(dot(normals, bevels.normals).clip(np.cos(0.8), 1))
    around[bevels.row, 1], around[bevels.row, 2] = bevels.ways, 1
    for _ in range(SWEEPS):
        around = wiring.mean(around)
    tilts, ways, weights = around[bevels.row].T
    leaning = (np.abs(dot(normals[bevels.row], bevels.directions)) > LEAN) & ~bevels.near_corners()
    return (
        (bevels.mean(ways / weights) < np.interp(bevels.mean(bevels.beside_flat), (0, 1), WIDEST_MOVES))
        & (bevels.mean(bevels.cosines) < BLUNTEST)
        & (bevels.mean(tilts) < MOST_TILT)
        & (bevels.mean(leaning) < LEANING_SHARE)
        & (bevels.mean(np.max(in_parallel(partial(_beyond, bevels.places), outlines), axis=0)) < BEYOND)
    )


def _with_walls(surface: Surface, wiring: Wiring, outlines: list[Outline]) -> Bevels:
    areas = wiring.areas(surface.calm & ~surface.flat)
    calm = surface.flat | (np.bincount(areas)[areas] >= BROAD)
    hold = widened(surface.normals * calm[:, None], surface.normals, wiring)[1]
    # A vertex with faces on both sides is on their edge, though it may point the way that a wall does.
    facing, heights = _walls(surface, (hold == 0) & (wiring.neighbours @ (hold > 0) < 4), outlines)
    walls = facing.any(axis=1)
    walls &= wiring.neighbours @ walls >= 2
    surface = surface._replace(normals=np.where(walls[:, None], facing, surface.normals), calm=calm | walls)
    return Bevels(surface, wiring, walls, heights * walls)


def squared(surface: Surface, wiring: Wiring, outlines: list[Outline]) -> Mesh:
    """The `surface`'s mesh with only its positions changed."""
    boxy = surface.flat.mean() > FLAT_SHARE
    bevels = _with_walls(surface, wiring, outlines) if boxy else Bevels(surface, wiring)
    slight = (bevels.mean(bevels.beside_flat) > 0.5) & (bevels.mean(bevels.ways) < SLIGHT_MOVE)
    return bevels.sharpened(slight | (boxy and _look_square(bevels, surface.normals, wiring, outlines)))
