"""Mend a view that falls into pieces where another view shows the shape whole.

Two views share an axis, so a stretch of it that is empty in one is empty in both. If it is not, the background has got
in through missing bits of outline.
"""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..frame import VIEW_AXES, Array
from . import raster
from .figure import Figure
from .registration import HAND_ERROR, shared_axes

#: In shape units: a gap that both views show may be drawn this far off in one, and the widest that is bridged.
MISPLACED, WIDEST = 6 * HAND_ERROR, 0.3


def _rows(figure: Figure, view: str, axis: int) -> Array:
    """The filled area, with the 3D `axis` first."""
    return figure.filled if VIEW_AXES[view][1] == axis else figure.filled.T


def _gaps(rows: Array) -> list[slice]:
    """The runs of empty rows between filled ones."""
    return [run for (run,) in ndimage.find_objects(ndimage.label(~rows.any(axis=1))[0])[1:-1]]


def _place(gap: slice, view: str, axis: int, to_shape: Array) -> Array:
    """Where a gap starts and ends, in shape units."""
    return raster.apply(to_shape, np.outer((gap.start, gap.stop), (1, 1)))[:, VIEW_AXES[view].index(axis)]


def _fill(rows: Array, gap: slice) -> None:
    """Join up each column that is filled on both sides of the `gap`, no further off than the gap is wide."""
    reach = 2 * (gap.stop - gap.start)
    sides = rows[: gap.stop][::-1][:reach], rows[gap.start :][:reach]
    facing = sides[0].any(axis=0) & sides[1].any(axis=0)
    for side, blank in [(side, ~np.logical_or.accumulate(side)) for side in sides]:
        side |= facing & blank


def bridged(figures: dict[str, Figure], to_shape: dict[str, Array]) -> dict[str, Figure]:
    """`figures` with each gap that only one view shows filled, where the pieces on its two sides face each other."""
    mended = dict(figures)
    for first, second, axis in shared_axes(list(figures)):
        for view, other in ((first, second), (second, first)):
            theirs = [_place(gap, other, axis, to_shape[other]) for gap in _gaps(_rows(figures[other], other, axis))]
            for gap in _gaps(_rows(figures[view], view, axis)):
                start, end = _place(gap, view, axis, to_shape[view])
                if end - start > WIDEST or any(a - MISPLACED < end and start < b + MISPLACED for a, b in theirs):
                    continue
                mended[view] = replace(mended[view], filled=mended[view].filled.copy())
                _fill(_rows(mended[view], view, axis), gap)
    return mended
