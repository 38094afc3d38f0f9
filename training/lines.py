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
    weight = length[edge] / steps[edge] / pitch
    weight[hidden] = 0
    pixels = (points[:, :2] + CANVAS_RADIUS) / pitch - 0.5
    return _splat(pixels, weight * contour[edge], size), _splat(pixels, weight * ~contour[edge], size)


def _splat(pixels: Array, weight: Array, size: int) -> Array:
    pixels, weight = pixels[weight > 0], weight[weight > 0]
    low = np.floor(pixels).astype(int)
    coverage = np.zeros(size * size)
    for step in ((0, 0), (0, 1), (1, 0), (1, 1)):
        corner = low + step
        share = (1 - np.abs(corner - pixels)).prod(axis=1)
        coverage += np.bincount(corner[:, 1] * size + corner[:, 0], weight * share, size * size)
    return np.minimum(coverage, 1).reshape(size, size)


def signed_distance(solid: Array) -> Array:
    """Shape units to the edge of `solid`, as the engine measures them, without the engine's OpenCV."""
    to_rim = ndimage.distance_transform_edt(~solid | ndimage.binary_erosion(solid)).astype(np.float32)
    return ndimage.gaussian_filter(np.where(solid, -to_rim, to_rim) - np.float32(0.5), 0.5) * CANVAS_PITCH


def silhouettes(caster: Caster, camera: Array, ink: Array) -> tuple[Array, Array]:
    """Signed distances to the true silhouette, and to the one that filling the outline would give."""
    solid = caster.picture(camera, CANVAS_PX, CANVAS_RADIUS)[0]
    # Parts thinner than a pixel slip between the rays, but their lines are drawn.
    solid |= (ink > 0.4) & ~ndimage.binary_dilation(ndimage.binary_opening(solid), iterations=2)
    paper = ndimage.label(~solid & (ink < 0.2))[0]
    filled = solid | ndimage.binary_erosion(paper != paper[0, 0], np.ones((3, 3)))
    true = signed_distance(solid)
    return true, true if (filled ^ solid).sum() < 8 else signed_distance(filled)
