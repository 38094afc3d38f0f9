"""Small operations on pictures that several steps of sketch preparation share."""

import numpy as np
from PIL import Image
from scipy import ndimage

from ..frame import Array

EIGHT_WAYS = np.ones((3, 3), bool)


def fill(mask: Array) -> Array:
    """`mask` and all that it encloses."""
    paper = ndimage.label(np.pad(~mask, 1, constant_values=True))[0]
    return paper[1:-1, 1:-1] != paper[0, 0]


def grow(mask: Array, pixels: int) -> Array:
    """`mask` widened by a square that reaches `pixels` each way."""
    return ndimage.maximum_filter(mask, 2 * pixels + 1)


def shrink(mask: Array, pixels: int) -> Array:
    """The opposite of `grow`."""
    return ~grow(~mask, pixels)


def disc(radius: float) -> Array:
    """A round footprint."""
    reach = np.arange(-int(radius), int(radius) + 1)
    return np.hypot(reach, reach[:, None]) <= radius


def rim(mask: Array) -> Array:
    """The outermost pixels of `mask`."""
    return mask & ~ndimage.binary_erosion(mask)


def bounds(mask: Array) -> Array:
    """[[left, bottom], [right, top]] of the set pixels' outer edges."""
    columns, rows = np.flatnonzero(mask.any(axis=0)), np.flatnonzero(mask.any(axis=1))
    return np.array([[columns[0], rows[0]], [columns[-1] + 1, rows[-1] + 1]], float)


def signed_distance(solid: Array, blur_px: float) -> Array:
    """Pixels to the edge of `solid`, negative inside, with the staircase blurred away."""
    to_rim = ndimage.distance_transform_edt(~rim(solid)).astype(np.float32)
    return ndimage.gaussian_filter(np.where(solid, -to_rim, to_rim) - np.float32(0.5), blur_px)


def resize(picture: Array, shape: tuple[int, ...]) -> Array:
    """A float picture resampled to `shape` (rows, columns), without aliasing."""
    image = Image.fromarray(picture.astype(np.float32))
    return np.asarray(image.resize((shape[1], shape[0]), Image.Resampling.BILINEAR))


def warp(picture: Array, to_source: Array, shape: tuple[int, ...], outside: float = 0) -> Array:
    """A picture of `shape` read from `picture` through `to_source`, an affine map of (right, up) pixels."""
    image, size = Image.fromarray(picture.astype(np.float32)), (shape[1], shape[0])
    # Read finely and average, or thin lines would fall between the samples.
    fine = int(np.clip(np.ceil(np.abs(to_source[:2, :2]).max() - 0.2), 1, 4))
    matrix = (to_source[:2] / (fine, fine, 1)).ravel().tolist()
    large = (size[0] * fine, size[1] * fine)
    found = image.transform(large, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR, fillcolor=outside)
    return np.asarray(found.reduce(fine))


def affine(scale: Array | float, shift: Array | float) -> Array:
    """The (3, 3) matrix that scales each axis and then shifts."""
    matrix = np.diag([*np.broadcast_to(scale, 2), 1.0])
    matrix[:2, 2] = shift
    return matrix


def apply(matrix: Array, points: Array) -> Array:
    """`points` (..., 2) through an affine `matrix`."""
    return points @ matrix[:2, :2].T + matrix[:2, 2]
