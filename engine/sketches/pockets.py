"""Close the mouth of a deep pocket where a stroke stops short.

`gaps` finds a leak by the roomy chamber behind it. A band or a leg that is left open is no wider than its mouth, and
differs from a slot only by the loose end of a stroke.
"""

import numpy as np

from ..frame import Array
from . import raster
from .gaps import loose_ends

#: Radii of the balls that sweep the paper round the figure and leave the pockets, as shares of the figure's size.
BALLS = (0.005, 0.012, 0.03)
#: A pocket is a leak if its wall is this many times as long as its mouths are wide on average ...
DEEP = 20
#: ... and a loose end lies this near to one.
AT_MOUTH_PX = 7


def _leaks(paper: Array, clearance: Array, near_end: Array, ball: float) -> Array:
    """The deep pockets of `paper` that a `ball` cannot enter, and whose mouth is `near_end`."""
    rooms = raster.label(clearance > ball)[0]
    swept = paper & (raster.depth(rooms != rooms[0, 0]) <= ball + 0.7)
    pockets, count = raster.label(paper & ~swept)
    mouth = (pockets > 0) & raster.grow(swept, 1)
    parts = paper & (clearance < 1.5), mouth, mouth & near_end
    wall, width, loose = (np.bincount(pockets[part], minlength=count + 1) for part in parts)
    one_of_each = np.unique(raster.label(mouth, diagonally=True)[0][mouth], return_index=True)[1]
    mouths = np.bincount(pockets[mouth][one_of_each], minlength=count + 1)
    return ((loose > 0) & (wall * mouths > DEEP * width)).take(pockets)


def close_pockets(filled: Array, pen_px: float, size_px: float) -> Array:
    """`filled` and each pocket that is a leak."""
    ends = np.zeros_like(filled)
    ends[tuple(loose_ends(filled, pen_px).T)] = True
    if not ends.any():
        return filled
    margin = int(BALLS[-1] * size_px) + 2
    paper, near_end = ~np.pad(filled, margin), raster.greatest(np.pad(ends, margin), raster.disc(AT_MOUTH_PX))
    clearance = raster.depth(paper)
    leaks = np.logical_or.reduce([_leaks(paper, clearance, near_end, share * size_px) for share in BALLS])
    return filled | leaks[margin:-margin, margin:-margin]
