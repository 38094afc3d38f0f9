"""Iron a hand's tremor out of an outline. A steady outline is left as it is."""

import cv2
import numpy as np
from scipy import ndimage

from ..frame import Array
from . import raster

#: Along the outline, in pixels: the blur that hides the pixels' staircase, and the one that hides a tremor.
FINE_PX, COARSE_PX = 2.5, 11.0
#: An outline trembles if even its calmest third strays this far from its smooth course, in pixels ...
STEADY_PX = 0.115
#: ... and further by this share of how far its wildest tenth does, since corners disturb the stretches between them.
SPILL = 0.08
#: What strays this many times as far as that, or further than the second figure, is a corner or a detail.
DETAIL, DETAIL_PX = 12.0, 7.0
#: A trembling outline runs along a side of its box where it is this near, and strays beyond it this often.
ALONG_PX, BEYOND_SHARE = 5, 0.3


def _smooth(points: Array, blur_px: float) -> Array:
    """A closed curve blurred along its length, and then the remainder too, so that bends do not shrink."""
    once = ndimage.gaussian_filter1d(points, blur_px, axis=0, mode="wrap")
    return once + ndimage.gaussian_filter1d(points - once, blur_px, axis=0, mode="wrap")


def _across(points: Array, course: Array) -> Array:
    along = np.roll(course, 1, axis=0) - np.roll(course, -1, axis=0)
    return np.abs(((points - course) * along[:, ::-1]) @ (1, -1)) / np.linalg.norm(along, axis=1).clip(1e-9)


def _measured(solid: Array) -> tuple[list[Array], dict[int, Array], dict[int, Array]]:
    """The curves round `solid`, the long ones' smooth courses, and how far they stray."""
    curves = [contour.astype(float) for contour in raster.contours(solid)]
    courses = {k: _smooth(curve, COARSE_PX) for k, curve in enumerate(curves) if len(curve) > 12 * COARSE_PX}
    strays = {k: _across(_smooth(curves[k], FINE_PX), course) for k, course in courses.items()}
    return curves, courses, strays


def _tremor(*outlines: dict[int, Array]) -> float:
    """The mean tremor of `outlines` by one hand, given how far each of their curves strays. It is 0 if steady."""
    spreads = [np.percentile(np.concatenate(list(strays.values())), (33, 90)) for strays in outlines if strays]
    calm, wild = np.mean(spreads, axis=0) if spreads else (0, 0)
    return float(calm) if calm >= STEADY_PX + SPILL * wild else 0


def trembles(*solids: Array) -> bool:
    """Whether the edges of the masks `solids` were drawn by an unsteady hand."""
    return _tremor(*(_measured(solid)[2] for solid in solids)) > 0


def steadied(solid: Array) -> Array:
    """The mask `solid` with a calmer edge."""
    curves, courses, strays = _measured(solid)
    if not (tremor := _tremor(strays)):
        return solid
    limit = min(DETAIL * tremor, DETAIL_PX)
    for k, course in courses.items():
        detail = ndimage.maximum_filter1d((2 * strays[k] / limit - 1).clip(0, 1), int(2 * COARSE_PX), mode="wrap")
        kept = ndimage.gaussian_filter1d(detail, COARSE_PX / 3, mode="wrap")
        curves[k] = course + kept[:, None] * (curves[k] - course)
    page = np.zeros(solid.shape, np.uint8)
    return cv2.fillPoly(page, [np.rint(curve * 16).astype(np.int32) for curve in curves], (1,), shift=4).view(bool)


def intended_box(solid: Array) -> Array:
    """[[left, bottom], [right, top]] of a mask with a trembling edge, whose furthest crests would make it too large."""
    box = np.zeros((2, 2))
    for axis, rows in enumerate((solid[solid.any(axis=1)], solid.T[solid.any(axis=0)])):
        for side, seen in enumerate((rows, rows[:, ::-1])):
            gaps = seen.argmax(axis=1)
            gap = np.quantile(gaps[gaps <= gaps.min() + ALONG_PX], BEYOND_SHARE)
            box[side, axis] = rows.shape[1] - gap if side else gap
    return box
