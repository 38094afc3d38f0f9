"""The lines inside a drawing, in the paper's styles, found in a picture of the shape's normals."""

from collections.abc import Callable

import numpy as np
from scipy import ndimage

from ..engine.data import unit
from ..engine.frame import Array


def _crests(height: Array, across: Array, least: float) -> Array:
    """Ink where `height` is above `least` and peaks in the direction `across` (2, n, n)."""
    step = np.rint(across / np.maximum(np.abs(across).max(axis=0), 1e-9)).astype(int)
    pixel = np.indices(height.shape)
    ahead, behind = (height[tuple((pixel + sign * step).clip(0, len(height) - 1))] for sign in (1, -1))
    return (2 * height / least - 2).clip(0, 1) * (height > ahead) * (height >= behind)


def _principal(xx: Array, xy: Array, yy: Array) -> tuple[Array, Array]:
    """The greater eigenvalue of a symmetric matrix at each pixel, and its direction (2, n, n)."""
    angle = np.arctan2(2 * xy, xx - yy) / 2
    return (xx + yy) / 2 + np.hypot((xx - yy) / 2, xy), np.array([np.cos(angle), np.sin(angle)])


def suggestive_contours(normals: Array, rng: np.random.Generator) -> Array:
    """Valleys in the surface's cosine to the eye: where a contour would appear if the eye moved a little."""
    facing = normals[..., 2]
    bends = (ndimage.gaussian_filter(facing, 1.5, order) for order in ((2, 0), (1, 1), (0, 2)))
    return _crests(*_principal(*bends), rng.uniform(0.004, 0.012)) * (facing < 0.9)


def ridges(normals: Array, rng: np.random.Generator) -> Array:
    """Suggestive contours, and where the normal turns fastest on the page: ridges, valleys and apparent ridges."""
    up, right = (ndimage.gaussian_filter(normals, 1, order, axes=(0, 1)) for order in ((1, 0), (0, 1)))
    turning, across = _principal(*((a * b).sum(axis=2) for a, b in ((up, up), (up, right), (right, right))))
    return np.maximum(_crests(np.sqrt(turning), across, rng.uniform(0.05, 0.14)), suggestive_contours(normals, rng))


def shaded_edges(normals: Array, rng: np.random.Generator) -> Array:
    """The edges of a Phong-shaded picture."""
    lit = (normals @ unit(rng.normal((0, 0.5, 1), 0.4))).clip(0)
    slope = np.array([ndimage.gaussian_filter(lit + 0.3 * lit**20, 0.8, order) for order in ((1, 0), (0, 1))])
    return _crests(np.hypot(*slope), slope, rng.uniform(0.02, 0.06))


#: Each takes normals (n, n, 3) in the camera's frame and gives ink (n, n), to be added to the contours.
STYLES: tuple[Callable[[Array, np.random.Generator], Array], ...] = (suggestive_contours, ridges, shaded_edges)
