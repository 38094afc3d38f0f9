"""Cut a mesh through the Z axis.

A *profile* is a picture of signed distances in shape units. It covers the canvas, with the axis upright in its middle.
"""

import numpy as np
from scipy import ndimage

from ..data import Mesh
from ..frame import CANVAS_PX, CANVAS_RADIUS, Array
from ..sketches import raster

PROFILE_PX = 2 * CANVAS_PX
PITCH = 2 * CANVAS_RADIUS / PROFILE_PX
#: So many planes through the axis are averaged.
PLANES = 6


def _to_pixels(right: Array, up: Array) -> Array:
    """(2, n) rows and columns. Whole ones are the pixels' centres."""
    return (np.array([up, right]) + CANVAS_RADIUS) / PITCH - 0.5


def read(profile: Array, radii: Array, heights: Array) -> Array:
    """A `profile` at some places."""
    return ndimage.map_coordinates(profile, _to_pixels(radii, heights), order=1, mode="nearest")


def _section(mesh: Mesh, angle: float) -> Array:
    """Which pixels of a plane through the axis are inside a closed `mesh`."""
    x, y, z = mesh.vertices.T
    places, across = _to_pixels(x * np.cos(angle) + y * np.sin(angle), z), y * np.cos(angle) - x * np.sin(angle)
    ahead = across > 0
    cut = mesh.faces[ahead[mesh.faces.T].sum(axis=0) % 3 > 0]
    edges = np.stack([cut, np.roll(cut, 1, axis=1)], axis=2)
    # Sorted, so that both faces at an edge find the very same point on it.
    one, other = np.sort(edges[ahead[edges[..., 0]] != ahead[edges[..., 1]]]).T
    ends = places[:, one] + (places[:, other] - places[:, one]) * across[one] / (across[one] - across[other])
    first, last = np.sort(np.ceil(ends[0]).astype(int).reshape(-1, 2)).T
    line = np.repeat(np.arange(len(cut)), last - first)
    rows = np.arange(len(line)) + (last - np.cumsum(last - first))[line]
    (bottom, left), (top, right) = ends[:, 2 * line], ends[:, 2 * line + 1]
    columns = np.ceil(left + (right - left) * (rows - bottom) / (top - bottom)).astype(int)
    crossings = np.zeros((PROFILE_PX, PROFILE_PX), bool)
    np.logical_xor.at(crossings, tuple(np.clip([rows, columns], 0, PROFILE_PX - 1)), True)
    return np.logical_xor.accumulate(crossings, axis=1)


def mean_profile(mesh: Mesh) -> Array:
    """The mean of a closed `mesh`'s sections."""
    angles = (np.arange(PLANES) + 0.25) * np.pi / PLANES
    total = sum(raster.signed_distance(_section(mesh, angle), 1.0) for angle in angles)
    return np.add(total, np.fliplr(total)) * (PITCH / 2 / PLANES)
