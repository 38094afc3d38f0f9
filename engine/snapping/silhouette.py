"""Where a mesh's silhouette is, in a sketch view."""

import numpy as np
from scipy import ndimage

from ..data import Mesh, unit
from ..frame import VIEW_AXES, Array
from ..topology import half_edges

SILHOUETTE_PX = 640


def cover(corners: Array, faces: Array, shape: tuple[int, ...]) -> Array:
    """Which pixel centres lie in any triangle, for `corners` (n, 2) in pixels and a picture [up, right]."""
    edges = half_edges(faces)
    x, y = (np.ascontiguousarray(axis) for axis in corners.T)
    a, b, c = faces.T
    turn = np.sign((x[b] - x[a]) * (y[c] - y[a]) - (y[b] - y[a]) * (x[c] - x[a]))
    # Each edge adds to the winding number of all pixels to its right, in each row that it crosses.
    rows = np.ceil(y - 0.5).clip(0, shape[0]).astype(np.int32)
    start, end = edges.T
    crossed = rows[end] - rows[start]
    steps = np.abs(crossed)
    edge = np.repeat(np.arange(len(edges)), steps)
    low, high = np.where(crossed > 0, start, end)[edge], np.where(crossed > 0, end, start)[edge]
    row = rows[low] + np.arange(len(edge)) - (np.cumsum(steps) - steps)[edge]
    at = x[low] + (row + 0.5 - y[low]) / (y[high] - y[low]) * (x[high] - x[low])
    column = np.ceil(at - 0.5).clip(0, shape[1]).astype(np.int32)
    winding = np.bincount(
        row * (shape[1] + 1) + column, -np.sign(crossed[edge]) * turn[edge // 3], shape[0] * (shape[1] + 1)
    )
    return winding.reshape(shape[0], -1).cumsum(axis=1)[:, :-1] > 0.5


def silhouette_vertices(mesh: Mesh, view: str) -> tuple[Array, Array]:
    """The vertices on the silhouette and on the rims of its holes, and the outward direction (k, 2) at each."""
    flat = mesh.vertices[:, VIEW_AXES[view]]
    pitch = max(np.ptp(flat, axis=0).max() / SILHOUETTE_PX, 1e-12)
    corners = (flat - flat.min(axis=0)) / pitch + 8
    covered = cover(corners, mesh.faces, tuple(corners.max(axis=0)[::-1].astype(int) + 8))

    # Paper shows beside a silhouette vertex. Beside a hidden contour it does not.
    column, row = corners.astype(int).T
    rim = np.flatnonzero(ndimage.maximum_filter(~covered, 3)[row, column])
    blurred = ndimage.gaussian_filter(covered.astype(np.float32), 1.5, truncate=3)
    row, column = row[rim], column[rim]
    slope = np.column_stack(
        [
            blurred[row, column - 1] - blurred[row, column + 1],
            blurred[row - 1, column] - blurred[row + 1, column],
        ]
    )
    clear = np.linalg.norm(slope, axis=1) > 0.15
    return rim[clear], unit(slope[clear])
