"""Where a mesh's silhouette is, in a sketch view."""

import numpy as np
from scipy.special import ndtri

from ..data import Mesh, unit
from ..frame import VIEW_AXES, Array
from ..sketches import raster
from ..topology import Wiring

SILHOUETTE_PX, BLUR_PX = 640, 1.5


def cover(corners: Array, faces: Array, wiring: Wiring, shape: tuple[int, ...]) -> Array:
    """Which pixel centres lie in any triangle, for `corners` (n, 2) in pixels and a picture [up, right]."""
    x, y = (np.ascontiguousarray(axis) for axis in corners.T)
    (xa, xb, xc), (ya, yb, yc) = x.take(faces.T), y.take(faces.T)
    # An edge adds to the winding number of all pixels to its right, unless the faces on its two sides cancel.
    adds = wiring.sides @ np.sign((xb - xa) * (yc - ya) - (yb - ya) * (xc - xa)).astype(np.int8)
    contours = np.flatnonzero(adds)
    start, end = wiring.edges.take(contours, axis=0).T
    first, last = (np.ceil(y[ends] - 0.5).clip(0, shape[0]).astype(np.int32) for ends in (start, end))
    steps = np.abs(last - first)
    edge = np.repeat(np.arange(len(steps)), steps)
    row = (np.minimum(first, last) - np.cumsum(steps) + steps)[edge] + np.arange(len(edge))
    start, end = start[edge], end[edge]
    at = x[start] + (row + 0.5 - y[start]) / (y[end] - y[start]) * (x[end] - x[start])
    winding = np.zeros(shape[0] * (shape[1] + 1), np.int16)
    pixel = row * (shape[1] + 1) + np.ceil(at - 0.5).clip(0, shape[1]).astype(np.int32)
    np.add.at(winding, pixel, (adds[contours] * np.sign(first - last)).astype(np.int16)[edge])
    return winding.cumsum(dtype=np.int16).reshape(shape[0], -1)[:, :-1] > 0


def silhouette_vertices(mesh: Mesh, wiring: Wiring, view: str) -> tuple[Array, Array, Array]:
    """The vertices at the silhouette, rims of holes included, and its points and outward directions (k, 2) there."""
    flat = np.ascontiguousarray(mesh.vertices.T[list(VIEW_AXES[view])])
    pitch = max(np.ptp(flat, axis=1).max() / SILHOUETTE_PX, 1e-12)
    corners = (flat - flat.min(axis=1, keepdims=True)) / pitch + 8
    covered = cover(corners.T, mesh.faces, wiring, tuple(corners.max(axis=1)[::-1].astype(int) + 8))

    # Paper shows beside a silhouette vertex. Beside a hidden contour it does not.
    width = covered.shape[1]
    pixel = corners[1].astype(np.int32) * width + corners[0].astype(np.int32)
    rim = np.flatnonzero(raster.grow(~covered, 1).take(pixel))
    blurred, pixel = raster.blur(covered.astype(np.float32), BLUR_PX), pixel[rim]
    slope = np.column_stack([blurred.take(pixel - step) - blurred.take(pixel + step) for step in (1, width)])
    clear = np.linalg.norm(slope, axis=1) > 0.15
    rim, pixel, outward = rim[clear], pixel[clear], unit(slope[clear])
    # A vertex may lie a pixel inside. Pulling it onto the outline would push the silhouette past it.
    inside_px = BLUR_PX * ndtri(blurred.take(pixel)) - np.einsum("in,ni->n", corners[:, rim] % 1 - 0.5, outward)
    return rim, flat[:, rim].T + outward * pitch * inside_px.clip(0, 2)[:, None], outward
