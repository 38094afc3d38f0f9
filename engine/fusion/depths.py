"""One sparse least-squares problem in the depths of all foreground pixels of all views.

Its four terms ask that a depth stays near its prediction, that the depth's slope is square to the predicted
normal, that matched pixels lie on one surface, and that the slope is square to the matched pixel's normal.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from ..frame import Array
from .cloud import Cloud, Matches

#: The weights of the four squared terms, in the order above. Predicted normals are much smoother than predicted
#: depths, so they decide the relief over about sqrt(SLOPE / PREDICTION) pixels.
PREDICTION, SLOPE, OTHER_DEPTH, OTHER_SLOPE = 0.25, 1.0, 0.3, 0.3
#: A pixel is matched in one of every this many neighbouring views. It is also the target of as many matches.
MATCH_STRIDE = 2
#: Adjacent pixels are on either side of a silhouette if their depths differ by this many pixels more than
#: their normals explain.
JUMP_PX = 2.0
TOLERANCE, MOST_ITERATIONS = 0.02, 30


def _adjacent(cloud: Cloud) -> list[tuple[Array, Array]]:
    """For right and for up: pairs of adjacent pixels with no silhouette between them."""
    pairs = []
    for axis, (right, up) in enumerate(((1, 0), (0, 1))):
        second = cloud.index[cloud.view, cloud.pixel[:, 1] + 1 + up, cloud.pixel[:, 0] + 1 + right]
        first = np.flatnonzero(second >= 0)
        second = second[first]
        normals = (cloud.normals.take(first, axis=0) + cloud.normals.take(second, axis=0)) / 2
        rise = (cloud.depth[second] - cloud.depth[first]) / cloud.pitch
        misfit = np.abs(rise + normals[:, axis] / np.maximum(normals[:, 2], 0.1))
        usual = np.median(misfit[::7]) if len(misfit) else 0
        smooth = misfit < JUMP_PX + 4 * usual
        pairs.append((first[smooth], second[smooth]))
    return pairs


def _slope_terms(cloud: Cloud, matches: Matches) -> tuple[Array, list[Array]]:
    """Per pixel, the weighted sums of n_z^2, and of n_z n_x and n_z n_y, over its own and matched normals."""
    theirs = cloud.points.normals.take(matches.target, axis=0)
    ends = np.searchsorted(cloud.view[matches.source], np.arange(1, len(cloud.cameras)))
    local = np.concatenate(
        [part @ camera.T for part, camera in zip(np.split(theirs, ends), cloud.cameras, strict=True)]
    )
    along_x, along_y, along_z = (
        SLOPE * cloud.normals[:, 2] * cloud.normals[:, axis]
        + OTHER_SLOPE * MATCH_STRIDE * np.bincount(matches.source, local[:, 2] * local[:, axis], len(cloud.depth))
        for axis in range(3)
    )
    return along_z + 1e-6, [along_x, along_y]


def _round(cloud: Cloud, predicted: Array, adjacent: list[tuple[Array, Array]]) -> Array:
    """The change of depths that minimises the energy for the present matches."""
    matches = cloud.match(MATCH_STRIDE)
    # Every row of the system has two unknowns: `columns` names them and `factors` multiplies them.
    columns, factors, residuals = [], [], []
    stiffness, tilts = _slope_terms(cloud, matches)
    for (first, second), tilt in zip(adjacent, tilts, strict=True):
        weight = np.sqrt((stiffness[first] + stiffness[second]) / 2)
        wanted = -cloud.pitch * (tilt[first] + tilt[second]) / (2 * weight**2)
        columns.append(np.column_stack([first, second]))
        factors.append(np.column_stack([-weight, weight]))
        residuals.append(weight * (wanted - cloud.depth[second] + cloud.depth[first]))
    pair, weight = np.column_stack([matches.source, matches.target]), np.sqrt(OTHER_DEPTH * MATCH_STRIDE)
    rays = cloud.cameras[:, 2].take(cloud.view[pair], axis=0)
    columns.append(pair)
    factors.append(np.einsum("npi,ni->np", rays, matches.normals) * (weight, -weight))
    residuals.append(-weight * matches.gap)

    column, factor = np.concatenate(columns).ravel(), np.concatenate(factors, dtype=np.float32).ravel()
    count, starts = len(predicted), np.arange(0, len(column) + 1, 2, dtype=np.int32)
    system = sparse.csr_array((factor, column.astype(np.int32), starts), shape=(len(starts) - 1, count))
    trust = (PREDICTION * cloud.confidence).astype(np.float32)
    diagonal = (np.bincount(column, factor**2, count) + trust).astype(np.float32)
    normal = LinearOperator((count, count), lambda x: system.T @ (system @ x) + trust * x, dtype=np.float32)
    jacobi = LinearOperator((count, count), lambda x: x / diagonal, dtype=np.float32)
    wanted = system.T @ np.concatenate(residuals, dtype=np.float32) + trust * (predicted - cloud.depth)
    return cg(normal, wanted, rtol=TOLERANCE, maxiter=MOST_ITERATIONS, M=jacobi)[0]


def solve_depths(cloud: Cloud, rounds: int) -> Cloud:
    """`cloud` after `rounds` of matching and solving."""
    predicted, adjacent = cloud.depth, _adjacent(cloud)
    for _ in range(rounds):
        cloud = replace(cloud, depth=cloud.depth + _round(cloud, predicted, adjacent))
    return cloud
