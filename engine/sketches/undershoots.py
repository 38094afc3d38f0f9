"""Run an inner line on to the line that it stops just short of. Else a handle and its hole would be one area."""

import numpy as np

from ..data import unit
from ..frame import Array
from . import raster
from .ink import LINE, Page

#: The widest gap, and the shortest stroke that is run on, as shares of the figure's size.
WIDEST_GAP, SHORTEST_STROKE = 0.04, 0.035
#: With more loose ends than this, the lines are hatching or texture.
MOST_ENDS = 40


def _ends(lines: Array, pen_px: float, length_px: int) -> list[tuple[Array, Array]]:
    """The row and column of each end of `lines` that runs free for `length_px`, and where it is heading."""
    reach, found = round(pen_px) + 3, []
    length_px = max(length_px, 3 * reach)
    for curve in (contour[:, ::-1] for contour in raster.contours(lines) if len(contour) > 2 * length_px):
        tips = np.flatnonzero(raster.turns_back(lines, curve, reach))
        for tip in tips[np.diff(tips, prepend=tips[-1:] - len(curve)) > reach]:
            before, after = curve.take([tip - length_px, tip + length_px], 0, mode="wrap")
            if np.linalg.norm(after - before) < 2 * reach:
                found.append((curve[tip], unit(curve[tip] - (before + after) / 2)))
    return found


def run_on(page: Page, filled: Array, pen_px: float, size_px: float) -> Page:
    """`page` with the small gaps closed ahead of the loose ends that lie in the `filled` area."""
    lines, added = page.ink > LINE, np.zeros_like(filled)
    ends = _ends(lines, pen_px, int(SHORTEST_STROKE * size_px))
    for tip, heading in ends if len(ends) <= MOST_ENDS else ():
        path = np.rint(tip + np.arange(WIDEST_GAP * size_px)[:, None] * heading).astype(int)
        at = tuple(path.clip(0, np.subtract(lines.shape, 1)).T)
        met = np.flatnonzero(lines[at][1:] & ~lines[at][:-1]) + 1
        if len(met) and filled[at][: met[0]].all():
            added = raster.with_line(added, path[[0, met[0]]], pen_px - 1)
    return Page(np.maximum(page.ink, added & filled), page.opaque)
