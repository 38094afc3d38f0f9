"""Read one view: decode, find the ink, drop the clutter, add the strokes and trace the figure."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..data import Sketch
from ..frame import Array
from . import raster
from .clutter import find_figure
from .figure import Figure, figure_window
from .images import Unusable, naming, read_image
from .ink import Page, find_ink, full_strength
from .rulings import without_rulings
from .strokes import draw_strokes

#: Clutter is judged on a copy with at most this many pixels a side.
SURVEY_PX = 1024


def read_figure(view: str, sketch: Sketch) -> Figure:
    """The figure of one view. Its `to_source` leads to plane coordinates if the sketch has any."""
    with naming(f"{view} sketch", sketch.name or sketch.image):
        return _read(sketch)


def survey(page: Page) -> tuple[Array, int]:
    """The marked pixels of a page at a lower resolution, and how many of its pixels make one."""
    factor = -(-max(page.ink.shape) // SURVEY_PX)
    marked = np.pad(page.marked(), [(0, -side % factor) for side in page.ink.shape])
    rows = np.logical_or.reduce([marked[k::factor] for k in range(factor)])
    return np.logical_or.reduce([rows[:, k::factor] for k in range(factor)]), factor


def _clean_page(source: Path | Array | bytes) -> tuple[Page, Array]:
    """The image's figure alone, and its box in pixels."""
    page = without_rulings(find_ink(read_image(source)))
    marked, factor = survey(page)
    area = find_figure(marked)
    rows, columns = page.ink.shape
    page = page.only(area.repeat(factor, axis=0).repeat(factor, axis=1)[:rows, :columns])
    return page, raster.bounds(marked & area) * factor


def _read(sketch: Sketch) -> Figure:
    extent = list(sketch.strokes)
    if sketch.image is not None:
        source, box = _clean_page(sketch.image)
        to_plane = raster.affine(1.0, 0.0)
        if sketch.placement is not None:
            to_plane = np.vstack([sketch.placement, (0, 0, 1)]) @ raster.affine(1 / np.array(source.ink.shape[::-1]), 0)
            if np.linalg.cond(to_plane[:2, :2]) > 50:
                raise Unusable("stands edge-on to its plane")
        extent.append(raster.apply(to_plane, np.array([(x, y) for x in box[:, 0] for y in box[:, 1]])))
    points = np.concatenate(extent)
    if not np.isfinite(points).all():
        raise Unusable("has points that are not finite numbers")
    if np.ptp(points, axis=0).max() <= 1e-6 * max(np.abs(points).max(), 1e-6):
        raise Unusable("holds no outline, only dots or smudges")
    to_source, shape = figure_window(np.array([points.min(axis=0), points.max(axis=0)]))
    page = Page(np.zeros(shape, np.float32))
    if sketch.image is not None:
        page = source.warped(np.linalg.inv(to_plane) @ to_source, shape)
        # A hairline pales as it shrinks.
        page = Page(full_strength(page.ink), page.opaque)
    if sketch.strokes:
        to_pixels = np.linalg.inv(to_source)
        page = draw_strokes(page, [raster.apply(to_pixels, stroke) for stroke in sketch.strokes])
    if not page.marked().any():
        raise Unusable("holds no outline, only dots or smudges")
    figure = Figure.trace(page, to_source)
    return figure if sketch.image is None else replace(figure, paper_px=source.ink.shape[::-1])
