"""Small operations on pictures that several steps of sketch preparation share."""

import cv2
import numpy as np
from PIL import Image
from scipy import ndimage

from ..frame import Array


def _bytes(mask: Array) -> Array:
    return np.ascontiguousarray(mask).view(np.uint8)


def label(mask: Array, diagonally: bool = False) -> tuple[Array, int]:
    """The connected parts of `mask`, numbered from 1, and their count."""
    count, parts = cv2.connectedComponents(_bytes(mask), connectivity=8 if diagonally else 4)
    return parts, count - 1


def meeting(parts: Array, area: Array) -> Array:
    """The pixels of those numbered `parts` that reach into an `area`."""
    return (np.bincount(parts[area], minlength=parts.max() + 1) > 0)[parts]


def parts_in_reach(parts: Array, footprint: Array) -> tuple[Array, Array]:
    """The first and the last of the numbered `parts` under `footprint`. The first is lower only between two."""
    parts = parts.astype(np.float32)
    return least(np.where(parts > 0, parts, np.inf), footprint), greatest(parts, footprint)


def depth(mask: Array) -> Array:
    """Each pixel's distance to the nearest one that is not set."""
    found = cv2.distanceTransform(_bytes(mask), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    # OpenCV's last bit depends on where the picture lies in memory, but the squares are whole numbers.
    return np.sqrt(np.rint(cv2.multiply(found, found, found), out=found), out=found)


def fill(mask: Array) -> Array:
    """`mask` and all that it encloses."""
    page = np.pad(_bytes(mask), 1)
    cv2.floodFill(page, None, (0, 0), (2,))
    return page[1:-1, 1:-1] != 2


def greatest(picture: Array, footprint: Array) -> Array:
    """The greatest value under `footprint` at each pixel of a float picture or a mask."""
    source = _bytes(picture) if picture.dtype == bool else picture
    return cv2.dilate(source, footprint.astype(np.uint8)).view(picture.dtype)


def least(picture: Array, footprint: Array) -> Array:
    """The opposite of `greatest`."""
    return ~greatest(~picture, footprint) if picture.dtype == bool else -greatest(-picture, footprint)


def grow(picture: Array, pixels: int) -> Array:
    """`picture` widened by a square that reaches `pixels` each way."""
    return greatest(picture, np.ones((2 * pixels + 1,) * 2))


def shrink(picture: Array, pixels: int) -> Array:
    """The opposite of `grow`."""
    return least(picture, np.ones((2 * pixels + 1,) * 2))


def blur(picture: Array, pixels: float) -> Array:
    """A Gaussian blur with a standard deviation of `pixels`."""
    return cv2.GaussianBlur(picture, (0, 0), pixels, borderType=cv2.BORDER_REFLECT)


def disc(radius: float) -> Array:
    """A round footprint."""
    reach = np.arange(-int(radius), int(radius) + 1)
    return np.hypot(reach, reach[:, None]) <= radius


def rim(mask: Array) -> Array:
    """The outermost pixels of `mask`."""
    return mask & greatest(~np.pad(mask, 1), disc(1))[1:-1, 1:-1]


def contours(mask: Array, holes: bool = True) -> list[Array]:
    """The pixels (k, 2) round each part of `mask`, and each of its `holes`, in order, as columns and rows."""
    found = cv2.findContours(_bytes(mask), cv2.RETR_LIST if holes else cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    return [contour[:, 0] for contour in found]


def turns_back(mask: Array, curve: Array, reach: int) -> Array:
    """At which rows and columns of a `curve` round `mask` it turns right back within `reach` pixels."""
    before, after = np.roll(curve, reach, axis=0), np.roll(curve, -reach, axis=0)
    span = np.linalg.norm(after - before, axis=1)
    tightest = span <= ndimage.minimum_filter1d(span, reach, mode="wrap")
    # At the end of a slit the edge turns back too, but round paper.
    return tightest & (span < reach) & mask[tuple((before + after).T // 2)]


def tips(mask: Array, reach: int) -> Array:
    """(k, 2) the rows and columns at which the outer edge of `mask` turns right back within `reach` pixels."""
    curves = (contour[:, ::-1] for contour in contours(mask, holes=False) if len(contour) > 2 * reach)
    return np.concatenate([np.zeros((0, 2), int), *(curve[turns_back(mask, curve, reach)] for curve in curves)])


def convex_hull(mask: Array) -> Array:
    """(k, 2) the rows and columns of the corners of the set pixels' convex hull, in order."""
    return cv2.convexHull(np.concatenate(contours(mask, holes=False)))[:, 0, ::-1]


def polygon_area(corners: Array) -> float:
    """The area inside `corners` (k, 2)."""
    return cv2.contourArea(corners.astype(np.float32))


def in_polygon(corners: Array, spot: tuple[int, int]) -> bool:
    """Whether a `spot` lies inside the polygon with these `corners` (k, 2)."""
    return cv2.pointPolygonTest(corners.astype(np.float32), (float(spot[0]), float(spot[1])), False) > 0


def with_line(mask: Array, ends: Array, width_px: float = 1) -> Array:
    """`mask` and a straight line between two `ends`, which are rows and columns."""
    start, end = ends[:, ::-1].tolist()
    return cv2.line(mask.astype(np.uint8), start, end, (1,), max(round(width_px), 1)).view(bool)


def bounds(mask: Array) -> Array:
    """[[left, bottom], [right, top]] of the set pixels' outer edges."""
    columns, rows = np.flatnonzero(mask.any(axis=0)), np.flatnonzero(mask.any(axis=1))
    return np.array([[columns[0], rows[0]], [columns[-1] + 1, rows[-1] + 1]], float)


def signed_distance(solid: Array, blur_px: float) -> Array:
    """Pixels to the edge of `solid`, negative inside, with the staircase blurred away."""
    to_rim = depth(~rim(solid))
    return blur(np.where(solid, -to_rim, to_rim) - np.float32(0.5), blur_px)


def resize(picture: Array, shape: tuple[int, ...]) -> Array:
    """A float picture resampled to `shape` (rows, columns), without aliasing."""
    image = Image.fromarray(picture.astype(np.float32))
    return np.asarray(image.resize((shape[1], shape[0]), Image.Resampling.BILINEAR))


def warp(picture: Array, to_source: Array, shape: tuple[int, ...], outside: float = 0) -> Array:
    """A picture of `shape` read from `picture` through `to_source`, an affine map of (right, up) pixels."""
    # Read finely and average, or thin lines would fall between the samples.
    fine = int(np.clip(np.ceil(np.abs(to_source[:2, :2]).max() - 0.2), 1, 4))
    # OpenCV puts whole coordinates at the pixels' centres.
    matrix = affine(1, -0.5) @ to_source @ affine(1 / fine, 0.5 / fine)
    flags, large = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (shape[1] * fine, shape[0] * fine)
    source = np.pad(picture.astype(np.float32), 1, "edge")
    found = cv2.warpAffine(source, (affine(1, 1) @ matrix)[:2], large, flags=flags, borderValue=(outside,))
    return cv2.resize(found, (shape[1], shape[0]), interpolation=cv2.INTER_AREA)


def remap(picture: Array, right: Array, up: Array) -> Array:
    """A float picture read at a place for each pixel. Whole coordinates are the pixels' centres."""
    return cv2.remap(picture.astype(np.float32), right, up, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def pick(picture: Array, columns: Array, rows: Array) -> Array:
    """A float picture read at these `columns` and `rows`, which are counted from its corner and need not be whole."""
    return remap(picture, *np.meshgrid(columns.astype(np.float32) - 0.5, rows.astype(np.float32) - 0.5))


def affine(scale: Array | float, shift: Array | float) -> Array:
    """The (3, 3) matrix that scales each axis and then shifts."""
    matrix = np.diag([*np.broadcast_to(scale, 2), 1.0])
    matrix[:2, 2] = shift
    return matrix


def apply(matrix: Array, points: Array) -> Array:
    """`points` (..., 2) through an affine `matrix`."""
    return points @ matrix[:2, :2].T + matrix[:2, 2]
