"""Redraw a clean line drawing with an unsteady hand, for evaluation. Training's own manner is in hand.py."""

import cv2
import numpy as np
from scipy import ndimage
from skimage.morphology import skeletonize

from ..engine.frame import Array
from ..engine.sketches import raster

#: In pixels, for a drawing of 512: the pen, the tremor's size and wavelength, the shortest stroke that is kept,
#: and how far a stroke may run past its ends.
PEN_PX, TREMOR_PX, TREMOR_LENGTH_PX, SHORTEST_PX, OVERSHOOT_PX = 3, 1.5, 12, 8, 7


def _strokes(lines: Array) -> list[Array]:
    """The runs (n, 2) of a one-pixel drawing from one junction to the next."""
    neighbours = ndimage.convolve(lines.astype(np.uint8), np.ones((3, 3), np.uint8), mode="constant")
    strokes = []
    for points in raster.contours(lines & (neighbours <= 3)):
        # The contour of an open run goes there and back. A loop has two contours, one on each side.
        turns = np.flatnonzero((np.roll(points, 1, axis=0) == np.roll(points, -1, axis=0)).all(axis=1))
        strokes.append(points[turns[0] : turns[1] + 1] if len(turns) > 1 else np.vstack([points, points[:1]]))
    return strokes


def shaky(pixels: Array, rng: np.random.Generator) -> Array:
    """Black on white bytes, like `pixels`."""
    page = np.full_like(pixels, 255)
    # One tremor for the whole page keeps neighbouring strokes from crossing.
    tremor = ndimage.gaussian_filter(rng.normal(size=(*pixels.shape, 2)), (TREMOR_LENGTH_PX / 2,) * 2 + (0,))
    tremor *= TREMOR_PX / tremor.std()
    for stroke in (stroke for stroke in _strokes(skeletonize(pixels < 160)) if len(stroke) >= SHORTEST_PX):
        points = stroke + tremor[stroke[:, 1], stroke[:, 0]]
        start, end = (
            points[k] + (points[k] - points[j]) / 5 * rng.uniform(2, OVERSHOOT_PX) for k, j in ((0, 5), (-1, -6))
        )
        line = np.rint(np.vstack([start, points, end]) * 16).astype(np.int32)
        cv2.polylines(page, [line], False, (0,), PEN_PX - 1, cv2.LINE_AA, shift=4)
    return page
