"""Press the ripples out of a mesh's flat faces. Lengths are in mean edge lengths."""

import numpy as np

from .frame import Array
from .topology import Wiring

#: A smaller area is no face.
FEWEST_VERTICES = 50
#: An area is flat if it departs from a plane by less than this on average, and its normals by less than this angle.
SLIGHT, SLIGHT_TILT = 0.2, 0.078
#: It may depart by these if that is only ripples: the steady turn of the normals across it stays below the last.
RIPPLE, RIPPLE_TILT, CURVED = 0.35, 0.14, 0.04
#: A face also takes in what lies within so many edges of it, such as a scab too rough to be part of the area.
RINGS = 4
#: Between these cosines with the face's normal, such a vertex goes from being left alone to being flattened.
TURNED_AWAY, FACING = 0.7, 0.88
#: So it does from twice this height off the face to once, since higher relief is meant.
RELIEF = 0.5
#: The rest follow over so many edges, so that no step is left.
SWEEPS = 4


def _plane(points: Array, normals: Array) -> Array | None:
    """The normal and offset (4,) of an area that is flat."""
    centre = points.mean(axis=0)
    offsets = points - centre
    spreads, axes = np.linalg.eigh(offsets.T @ offsets / len(points))
    spreads, mean = np.sqrt(spreads.clip(1e-12)), normals.mean(axis=0)
    normal = np.copysign(1, mean @ axes[:, 0]) * axes[:, 0]
    turn = np.linalg.norm((offsets @ axes[:, 1:] / spreads[1:]).T @ normals) / len(points)
    most, tilt = (RIPPLE, RIPPLE_TILT) if turn < CURVED else (SLIGHT, SLIGHT_TILT)
    return np.append(normal, centre @ normal) if spreads[0] < most and mean @ normal > np.cos(tilt) else None


def _widen(planes: Array, hold: Array, normals: Array, wiring: Wiring) -> None:
    """Hand the `planes` (n, 4) on to vertices that they do not yet `hold`, in place."""
    start, end = np.vstack([wiring.edges, wiring.edges[:, ::-1]]).T
    reached = hold > 0
    for ring in range(RINGS):
        out = np.flatnonzero(reached[start] & ~reached[end])
        cosines = np.einsum("ni,ni->n", planes[start[out], :3], normals[end[out]])
        # Of several faces, the last one counts, which is the one that the vertex is most in line with.
        order = np.argsort(cosines)[(cosines <= TURNED_AWAY).sum() :]
        source, target = start[out[order]], end[out[order]]
        firmness = ((cosines[order] - TURNED_AWAY) / (FACING - TURNED_AWAY)).clip(max=1)
        planes[target], hold[target], reached[target] = planes[source], firmness * min((RINGS - ring) / 3, 1), True


def flatten(points: Array, normals: Array, areas: Array, wiring: Wiring) -> tuple[Array, Array, Array]:
    """`points` and `normals` with the flat ones of the labelled `areas` made planes, and which vertices are on one."""
    planes, hold = np.zeros((len(points), 4), np.float32), np.zeros(len(points), np.float32)
    for area in np.flatnonzero(np.bincount(areas) >= FEWEST_VERTICES):
        members = np.flatnonzero(areas == area)
        if (plane := _plane(points[members], normals[members])) is not None:
            planes[members], hold[members] = plane, 1
    if not hold.any():
        return points, normals, hold > 0
    beside = hold == 0
    _widen(planes, hold, normals, wiring)
    facing = planes[:, :3]
    heights = np.einsum("ni,ni->n", points, facing) - planes[:, 3]
    hold[beside] *= (2 - np.abs(heights[beside]) / RELIEF).clip(0, 1)
    wanted = moves = -facing * (hold * heights)[:, None]
    flat = hold == 1
    for _ in range(SWEEPS):
        moves = wanted + (1 - hold)[:, None] * wiring.mean(moves)
    return points + moves, np.where(flat[:, None], facing, normals), flat
