"""Find the middle of the pen to a fraction of a pixel, from the grey at its edge."""

import numpy as np

from ..frame import Array
from . import raster

#: Masks are right to within this, in pixels, so a larger shift comes from something else, such as a paler stroke.
MOST_SHIFT_PX = 0.75
#: The shift is averaged along the outline over about this many pixels.
BLUR_PX = 2.0


def outward_shift(distance: Array, ink: Array, pen_px: float) -> Array:
    """How far outside the zero line of `distance` the pen's middle lies, for the pixels near that line.

    Half the pen's ink belongs outside. The inner half is no guide at a single place, since other lines join it.
    """
    length = (1 - np.abs(distance)).clip(0)
    near = ink * (np.abs(distance) < pen_px / 2 + 1.5)
    weight = raster.blur(length, BLUR_PX) + 1e-6
    whole, outer = (raster.blur(part, BLUR_PX) / weight for part in (near, near * (distance + 0.5).clip(0, 1)))
    if not (on_line := length > 0.5).any():
        return np.zeros_like(distance)
    excess = raster.blur(length * (outer - np.percentile(whole[on_line], 30) / 2), BLUR_PX) / weight
    return excess.clip(-MOST_SHIFT_PX, MOST_SHIFT_PX)
