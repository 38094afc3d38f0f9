"""Find the views on a turnaround or a blueprint."""

from pathlib import Path

import numpy as np
from scipy import ndimage

from ..data import SheetView
from ..frame import Array
from . import raster
from .clutter import is_writing, without_frames
from .images import Unusable, naming, read_image
from .ink import find_ink
from .reading import survey
from .roles import propose_roles
from .rulings import without_rulings

SHEET_PX = 2400
#: Marks this close together belong to one view, as a share of the sheet's longest side.
SAME_VIEW = 0.008
#: A view is at least this long, as a share of the longest one.
SMALLEST_VIEW = 0.2


def _view_areas(marked: Array) -> list[Array]:
    """For each view, the area of the sheet that it takes."""
    marked = without_frames(marked)
    pieces, _ = raster.label(marked, diagonally=True)
    shapes = np.array([(0, 0)] + [pieces[window].shape for window in ndimage.find_objects(pieces)])
    lengths = shapes.max(axis=1)
    drawn = (lengths > 0.15 * lengths.max()) & (shapes.min(axis=1) > 0.008 * max(marked.shape))
    reach = max(round(SAME_VIEW * max(marked.shape) / 2), 1)
    groups, _ = raster.label(raster.fill(raster.grow(drawn[pieces], reach)))
    windows = ndimage.find_objects(groups)
    longest = max((max(groups[window].shape) for window in windows), default=0)
    areas: list[Array] = []
    for index in np.argsort([-groups[window].size for window in windows]):
        area, window = groups == index + 1, windows[index]
        host = next((other for other in areas if _lies_in(area, other)), None)
        if host is not None:
            host |= area
        elif max(groups[window].shape) > SMALLEST_VIEW * longest and not is_writing(marked[window], longest):
            areas.append(area)
    return areas


def _lies_in(area: Array, other: Array) -> bool:
    box, middle = raster.bounds(other), raster.bounds(area).mean(axis=0)
    return bool(((box[0] < middle) & (middle < box[1])).all())


def _reading_order(boxes: list[Array]) -> list[int]:
    rows: list[list[int]] = []
    for index in sorted(range(len(boxes)), key=lambda k: -boxes[k][1, 1]):
        if rows and boxes[index][:, 1].mean() > boxes[rows[-1][0]][0, 1]:
            rows[-1].append(index)
        else:
            rows.append([index])
    return [index for row in rows for index in sorted(row, key=lambda k: boxes[k][0, 0])]


def split(source: Path | Array | bytes) -> list[SheetView]:
    """See `engine.split_sheet`."""
    with naming("sheet", source):
        image = read_image(source, SHEET_PX)
        page = without_rulings(find_ink(image), is_sheet=True)
        marked, factor = survey(page)
        areas = _view_areas(marked)
        if not areas or np.ptp(raster.bounds(areas[0]), axis=0).max() < 16:
            raise Unusable("holds no drawing")
    rows, columns = page.ink.shape
    boxes, inks = [], []
    for area in areas:
        own = page.only(area.repeat(factor, axis=0).repeat(factor, axis=1)[:rows, :columns])
        boxes.append(raster.bounds(own.marked()))
        (left, bottom), (right, top) = boxes[-1].astype(int)
        inks.append(own.ink[bottom:top, left:right])
    order = _reading_order(boxes)
    boxes, inks = [boxes[k] for k in order], [inks[k] for k in order]
    roles = propose_roles(boxes, inks)

    # One size of paper tells `reconstruct` that the views are drawn to one scale.
    side = round(1.2 * max(max(ink.shape) for ink in inks))
    views = []
    for box, ink, role in zip(boxes, inks, roles, strict=True):
        paper = np.pad(ink[::-1], [((side - n) // 2, (side - n + 1) // 2) for n in ink.shape])
        if role == "top" and "front" not in roles:
            paper = np.rot90(paper)  # It faces left, like the side view that it is drawn with.
        left, top, right, bottom = (
            round(image.info["shrunk"] * edge) for edge in (box[0, 0], rows - box[1, 1], box[1, 0], rows - box[0, 1])
        )
        views.append(SheetView((left, top, right, bottom), role, np.rint(255 * (1 - paper)).astype(np.uint8)))
    return views
