"""Line drawings and silhouettes of a mesh, on the network's canvas."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..engine.data import Mesh, unit
from ..engine.frame import CANVAS_PITCH, CANVAS_PX, CANVAS_RADIUS, Array
from .rays import Caster

#: An edge still shows when it lies this far behind the surface, in shape units.
HIDDEN_DEPTH = 0.006


@dataclass(frozen=True)
class Edges:
    """A mesh's edges, each with the two faces at it. Nothing here depends on the winding."""

    ends: Array  #: (n, 2, 3)
    wings: Array  #: (n, 2, 3), unit vectors square to the edge, one in each face; equal at a border

    @classmethod
    def of(cls, mesh: Mesh) -> "Edges":
        corners = np.concatenate([np.roll(mesh.faces, k, axis=1) for k in range(3)]).astype(np.int64)
        keys = corners[:, :2].min(axis=1) * len(mesh.vertices) + corners[:, :2].max(axis=1)
        order = np.argsort(keys)
        _, first, count = np.unique(keys[order], return_index=True, return_counts=True)
        one, other = corners[order[first]], corners[order[first + count - 1]]
        ends = mesh.vertices[one[:, :2]]
        along = unit(ends[:, 1] - ends[:, 0])[:, None]
        wings = mesh.vertices[np.column_stack([one[:, 2], other[:, 2]])] - ends[:, :1]
        return cls(ends, unit(wings - (wings * along).sum(axis=2, keepdims=True) * along))


def draw_lines(
    caster: Caster, edges: Edges, camera: Array, crease_degrees: float, size: int = CANVAS_PX
) -> tuple[Array, Array]:
    """Ink coverage (size, size) of the visible contours and of the visible creases, one pixel wide."""
    pitch = 2 * CANVAS_RADIUS / size
    ends = edges.ends @ camera.T
    span = ends[:, 1] - ends[:, 0]
    length = np.linalg.norm(span[:, :2], axis=1)
    sideways = unit(np.column_stack([-span[:, 1], span[:, 0]]))
    sides = np.einsum("nwi,ni->nw", edges.wings @ camera[:2].T, sideways)
    contour = (sides.prod(axis=1) > -1e-4) & (np.abs(sides).max(axis=1) > 1e-3)
    crease = (edges.wings[:, 0] * edges.wings[:, 1]).sum(axis=1) > -np.cos(np.radians(crease_degrees))

    steps = np.ceil(length / pitch).astype(int) * (contour | crease)
    edge = np.repeat(np.arange(len(steps)), steps)
    fraction = (np.arange(len(edge)) - (np.cumsum(steps) - steps)[edge] + 0.5) / steps[edge]
    points = ends[edge, 0] + fraction[:, None] * span[edge]
    # A ray exactly on the edge is a coin toss, so look just beside it, on either side.
    hidden = np.arange(len(edge))
    for offset in (1e-3, -1e-3):
        beside = points[hidden] + np.pad(offset * sideways[edge[hidden]], ((0, 0), (0, 1)))
        hidden = hidden[caster.blocked(beside @ camera + HIDDEN_DEPTH * camera[2], camera[2])]
    seen = np.ones(len(edge), bool)
    seen[hidden] = False
    middles, halves = (points[:, :2] + CANVAS_RADIUS) / pitch - 0.5, span[edge, :2] / (2 * pitch * steps[edge, None])
    contours, creases = (seen & kind[edge] for kind in (contour, ~contour))
    return _inked(middles[contours], halves[contours], size), _inked(middles[creases], halves[creases], size)


def _inked(middles: Array, halves: Array, size: int) -> Array:
    """Coverage of segments that are at most a pixel long.

    Edges that lie behind each other look like one. Were they darker, the network would read depth and holes off
    the weight of a line, which no drawing shows.
    """
    middles, halves = (part.T.astype(np.float32)[..., None] for part in (middles, halves))
    pixels = np.rint(middles) + np.indices((3, 3), np.float32).reshape(2, 1, 9) - 1
    offsets = pixels - middles
    along = ((offsets * halves).sum(axis=0) / (halves**2).sum(axis=0).clip(1e-12)).clip(-1, 1)
    column, row = pixels.astype(int).reshape(2, -1).clip(0, size - 1)
    coverage = np.zeros(size * size, np.float32)
    np.maximum.at(coverage, row * size + column, 1 - np.linalg.norm(offsets - along * halves, axis=0).ravel())
    return coverage.reshape(size, size)


def signed_distance(solid: Array, ink: Array) -> Array:
    """Shape units to the edge of `solid`, to a fraction of a pixel where the `ink` of its contours shows that."""
    core = ndimage.binary_erosion(solid)
    inner, outer = solid & ~core, ndimage.binary_dilation(solid) & ~solid
    to_rim = ndimage.distance_transform_edt(~inner).astype(np.float32)
    rough = ndimage.gaussian_filter(np.where(solid, -to_rim, to_rim) - np.float32(0.5), 0.5)
    # A part as thin as its line has no edge but the line's own, and reading keeps that width too.
    known = (inner | outer) & (ink > 0) & ndimage.binary_dilation(core, iterations=2)
    shift = np.where(known, np.where(solid, ink - 1, 1 - ink) - rough, 0)
    total, weight = (ndimage.uniform_filter(part, 3) for part in (shift, known.astype(np.float32)))
    return (rough + np.where(known, shift, total / (weight + 1e-2))) * CANVAS_PITCH


def silhouettes(caster: Caster, camera: Array, ink: Array) -> tuple[Array, Array]:
    """Signed distances to the true silhouette, and to the one that filling the outline would give."""
    solid = caster.picture(camera, CANVAS_PX, CANVAS_RADIUS)[0]
    # Parts thinner than a pixel slip between the rays, but their lines are drawn.
    solid |= (ink > 0.4) & ~ndimage.binary_dilation(ndimage.binary_opening(solid), iterations=2)
    paper = ndimage.label(~solid & (ink < 0.2))[0]
    filled = solid | ndimage.binary_erosion(paper != paper[0, 0], np.ones((3, 3)))
    true = signed_distance(solid, ink)
    return true, true if (filled ^ solid).sum() < 8 else signed_distance(filled, ink)
