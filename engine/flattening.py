"""Press the ripples out of a mesh's flat faces. Lengths are in mean edge lengths."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .data import Mesh, dot
from .frame import Array
from .topology import Wiring, vertex_normals

#: A vertex is on a face if its neighbours' normals spread by less than this, in radians.
CALM = 0.075
#: A smaller area is no face.
FEWEST_VERTICES = 50
#: An area is flat if it departs from a plane by less than this on average, and its normals by less than this angle.
SLIGHT, SLIGHT_TILT = 0.2, 0.078
#: It may depart by these if that is only ripples: less than this share of the angle is a steady turn across it.
RIPPLE, RIPPLE_TILT, STEADY_SHARE = 0.35, 0.14, 0.6
#: A face also takes in what lies within so many edges of it, such as a scab too rough to be part of the area.
RINGS = 4
#: Between these cosines with the face's normal, such a vertex goes from being left alone to being flattened.
TURNED_AWAY, FACING = 0.7, 0.88
#: Relief of up to this height is pressed out there, and none of twice that.
RELIEF = 0.5
#: The other vertices follow over so many edges, so that no step is left.
SWEEPS = 4


class Face(NamedTuple):
    """A flat area of a mesh."""

    members: Array  #: its vertices
    plane: Array  #: (4,) the outward normal, and the distance along it in the mesh's units


class Surface(NamedTuple):
    """A mesh whose flat faces are planes, and what is known of each vertex."""

    mesh: Mesh
    normals: Array
    calm: Array  #: it is on a face, flat or curved
    flat: Array
    length: float  #: of an edge on average, in the mesh's units


def _plane(points: Array, normals: Array, length: float) -> Array | None:
    """The plane of an area that is flat."""
    centre = points.mean(axis=0)
    offsets = points - centre
    spreads, axes = np.linalg.eigh(offsets.T @ offsets / len(points))
    spreads, mean = np.sqrt(spreads.clip(1e-12)), normals.mean(axis=0)
    normal = np.copysign(1, mean @ axes[:, 0]) * axes[:, 0]
    turn = np.linalg.norm((offsets @ axes[:, 1:] / spreads[1:]).T @ normals) / len(points)
    tilt = np.arccos(min(mean @ normal, 1))
    most, most_tilt = (RIPPLE, RIPPLE_TILT) if turn < STEADY_SHARE * tilt else (SLIGHT, SLIGHT_TILT)
    return np.append(normal, centre @ normal) if spreads[0] < most * length and tilt < most_tilt else None


def _flat_faces(points: Array, normals: Array, areas: Array, length: float) -> list[Face]:
    """Those of the labelled `areas` that are flat. `length` is the mesh's mean edge length."""
    large = [np.flatnonzero(areas == area) for area in np.flatnonzero(np.bincount(areas) >= FEWEST_VERTICES)]
    return [Face(area, plane) for area in large if (plane := _plane(points[area], normals[area], length)) is not None]


def widened(facing: Array, normals: Array, wiring: Wiring) -> tuple[Array, Array]:
    """For each vertex, the one whose face it joins, and how firmly. Those on a face have its normal as `facing`."""
    start, end = np.vstack([wiring.edges, wiring.edges[:, ::-1]]).T
    source, reached = np.arange(len(facing)), facing.any(axis=1)
    hold = reached.astype(np.float32)
    for ring in range(RINGS):
        out = np.flatnonzero(reached[start] & ~reached[end])
        cosines = dot(facing[source[start[out]]], normals[end[out]])
        # Of several faces the last counts, which is the one that the vertex is most in line with.
        order = np.argsort(cosines)[(cosines <= TURNED_AWAY).sum() :]
        target = end[out[order]]
        source[target], reached[target] = source[start[out[order]]], True
        hold[target] = np.interp(cosines[order], (TURNED_AWAY, FACING), (0, min((RINGS - ring) / 3, 1)))
    return source, hold


def flattened(mesh: Mesh, wiring: Wiring, review: Callable[[list[Face]], list[Face]] = list) -> Surface | None:
    """`mesh` with its flat faces pressed onto their planes, if it has any. `review` may shift or drop them."""
    points, normals = mesh.vertices, vertex_normals(mesh)
    length = float(np.linalg.norm(np.subtract(*points[wiring.edges[::7].T]), axis=1).mean())
    calm = wiring.spread(normals) < CALM
    calm &= wiring.neighbours @ calm >= 3
    if not (faces := review(_flat_faces(points, normals, wiring.areas(calm), length))):
        return None
    planes = np.zeros((len(points), 4), np.float32)
    for members, plane in faces:
        planes[members] = plane
    source, hold = widened(planes[:, :3], normals, wiring)
    facing, offsets = planes[source, :3], planes[source, 3]
    heights = dot(points, facing) - offsets
    relief = heights - heights[source]
    kept = relief * (np.abs(relief) / (RELIEF * length) - 1).clip(0, 1)
    wanted = moves = facing * (hold * (kept - heights))[:, None]
    for _ in range(SWEEPS):
        moves = wanted + (1 - hold)[:, None] * wiring.mean(moves)
    flat = (hold == 1) & (kept == 0)
    return Surface(
        Mesh(points + moves, mesh.faces), np.where(flat[:, None], facing, normals), calm | flat, flat, length
    )
