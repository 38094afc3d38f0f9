"""Add a chimney or an aerial to the view that leaves it out.

Otherwise that view would be stretched to the same height, and the part would become a wall.
"""

from dataclasses import replace

import numpy as np

from ..frame import Array
from . import raster
from .figure import FIGURE_PX, Figure
from .ink import Page
from .registration import HAND_ERROR

#: In pixels of the figure that shows it: a part is too slim for a ball of this radius, and rises so far above the rest.
BALL_PX, LEAST_RISE_PX = 0.1 * FIGURE_PX, 0.06 * FIGURE_PX
#: Both views start at the same height, to within this.
SLACK_PX = 2 * HAND_ERROR * FIGURE_PX


def _slim(filled: Array) -> Array:
    """What a ball that rolls inside `filled` does not reach."""
    return filled & (raster.depth(raster.depth(filled) <= BALL_PX) > BALL_PX + 1)


def _top_of_bulk(filled: Array, slim: Array) -> float:
    bulk = filled & ~slim
    return raster.bounds(bulk)[1, 1] if bulk.any() else -np.inf


def _omitted(figure: Figure, other: Figure, from_other: Array) -> Array | None:
    """The highest slim part of `figure`, if it is all that the `other` lacks in height."""
    bottom, top = raster.apply(from_other, other.box)[:, 1]
    rise = figure.box[1, 1] - top
    if abs(figure.box[0, 1] - bottom) > SLACK_PX or not LEAST_RISE_PX < rise < top - bottom:
        return None
    slim = _slim(figure.filled)
    bulk_top = _top_of_bulk(figure.filled, slim)
    if not abs(bulk_top - top) < LEAST_RISE_PX < figure.box[1, 1] - bulk_top:
        return None
    if _top_of_bulk(other.filled, _slim(other.filled)) < other.box[1, 1] - LEAST_RISE_PX:
        return None
    parts = raster.label(slim, diagonally=True)[0]
    return parts == parts[slim][-1]


def _with_part(figure: Figure, part: Array, ink: Array, to_part: Array) -> Figure:
    """`figure` with another's `part` and its `ink` on the middle of its top. `to_part` is right in height only."""
    summit = np.flatnonzero(figure.filled[int(figure.box[1, 1] - SLACK_PX / 2) :].any(axis=0))
    level = int(to_part[1] @ (0, figure.box[1, 1], 1))
    root, top = np.flatnonzero(part[max(level, int(raster.bounds(part)[0, 1]))]), raster.bounds(part)[1, 1]
    to_part = to_part.copy()
    to_part[0, 2] = root.mean() - to_part[0, 0] * summit[len(summit) // 2]
    more = ((0, int((top - to_part[1, 2]) / to_part[1, 1] - figure.box[1, 1])), (0, 0))
    filled, lines = np.pad(figure.filled, more), np.pad(figure.page.ink, more)
    added, added_ink = (raster.warp(picture, to_part, filled.shape) for picture in (part, part * ink))
    opaque = None if figure.page.opaque is None else np.maximum(np.pad(figure.page.opaque, more), added)
    return replace(figure, page=Page(np.maximum(lines, added_ink), opaque), filled=filled | (added > 0.5))


def add_omitted_part(figures: dict[str, Figure]) -> tuple[dict[str, Figure], list[str]]:
    """`figures`, whose front and side views are drawn level with each other, and a sentence for any change."""
    for view, other in (("front", "side"), ("side", "front")):
        from_other = np.linalg.inv(figures[view].to_source) @ figures[other].to_source
        if (part := _omitted(figures[view], figures[other], from_other)) is not None:
            mended = _with_part(figures[other], part, figures[view].page.ink, from_other)
            return figures | {other: mended}, [f"The {other} view lacks a part on top, so it was put in the middle."]
    return figures, []
