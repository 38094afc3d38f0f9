"""Redraw a line drawing with its proportions judged by eye, for evaluation. Training's manner is in misjudging.py."""

import numpy as np
from scipy import ndimage

from ..engine.frame import Array
from ..engine.sketches import raster

#: The usual error of a place, as a share of the figure's longest side. A shorter side errs as its square root.
ERROR = 0.02
#: The error turns over this share of the longest side, and changes by at most so many pixels from one to the next.
TURN, STEEPEST = 0.025, 0.4


def by_eye(pixels: Array, rng: np.random.Generator) -> Array:
    """Black on white bytes, like `pixels`, with the columns and the rows moved."""
    box = raster.bounds(pixels < 160)
    longest, sources = np.ptp(box, axis=0).max(), []
    for (low, high), count in zip(box.T, pixels.shape[::-1], strict=True):
        places = np.arange(count) + 0.5
        errors = np.pad(rng.normal(0, ERROR * np.sqrt(longest * (high - low)), rng.integers(2, 5)), 1)
        errors = np.interp(places, np.linspace(low, high, len(errors)), errors)
        errors = ndimage.gaussian_filter1d(errors, TURN * longest)
        sources.append(places + errors / max(np.abs(np.diff(errors)).max() / STEEPEST, 1))
    return np.rint(raster.pick(pixels, *sources)).astype(np.uint8)
