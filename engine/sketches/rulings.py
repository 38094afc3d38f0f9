"""Erase guide lines and dimension lines, also where they touch the figure.

A ruling is a level or upright straight line with a free end. So is a table leg drawn as one line, so a line is
erased only on further evidence: it is lighter than the figure's pen, it crosses most of a sheet, or it frames a
measurement.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..frame import Array
from . import raster
from .ink import MARKED, Page

#: As shares of the page's longest side: the shortest and the thickest ruling, and the widest gap in a dashed one.
SHORTEST, THICKEST, DASH_GAP = 0.02, 0.008, 0.012
#: A line is lighter than the pen if it holds less than this share of the pen's ink.
#: A sheet is expected to have rulings; in a single view a thin line is more likely a part.
LIGHT, LIGHT_IN_ONE_VIEW = 0.6, 0.45


@dataclass(frozen=True)
class _Line:
    """A level line of the page, or of the transposed page."""

    upright: bool
    rows: slice
    columns: slice
    band: Array  #: its pixels within the rows and columns
    mass: Array  #: per column, the ink across it
    joined: Array  #: per column, whether other ink touches it

    @property
    def tails(self) -> tuple[int, int]:
        """The free length at each end."""
        joints = np.flatnonzero(self.joined)
        return (int(joints[0]), int(len(self.joined) - 1 - joints[-1])) if len(joints) else (len(self.joined),) * 2

    @property
    def weight(self) -> float:
        """The ink across it where it is free."""
        first, last = self.tails
        free = np.concatenate([self.mass[:first], self.mass[len(self.mass) - last :]])
        return float(np.median(free[free > 0.1])) if (free > 0.1).any() else np.inf


def _along(mask: Array, length: int, axis: int) -> Array:
    """The pixels of `mask` in runs of at least `length`."""
    run = np.ones((1, length | 1) if axis else (length | 1, 1))
    return raster.greatest(raster.least(mask, run), run)


def _lines(ink: Array, upright: bool) -> list[_Line]:
    ink = np.pad(ink.T if upright else ink, ((3, 3), (0, 0)))
    marked, size = ink > MARKED, max(ink.shape)
    thick = _along(marked, max(int(THICKEST * size), 7), 0)
    dashes = _along(marked & ~thick, 5, 1)
    bridged = ~_along(~(dashes | (marked & raster.grow(thick, 1))), int(DASH_GAP * size), 1)
    runs = _along(bridged | marked, max(int(SHORTEST * size), 15), 1)
    labels, _ = raster.label(runs & ~_along(runs, max(int(THICKEST * size), 7), 0))
    lines = []
    for index, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
        rows = slice(max(rows.start - 3, 0), rows.stop + 3)
        own = labels[rows, columns] == index
        band, around = (raster.greatest(own, np.ones((width, 1))) for width in (3, 5))
        joined = (around & ~band & marked[rows, columns]).any(axis=0)
        wider = marked[rows, max(columns.start - 2, 0) : columns.stop + 2]
        joined[0] |= wider[:, 0].any() and columns.start >= 2
        joined[-1] |= wider[:, -1].any() and columns.stop + 2 <= marked.shape[1]
        if marked[rows, columns][own].mean() > 0.4:
            lines.append(_Line(upright, rows, columns, band, (ink[rows, columns] * band).sum(axis=0), joined))
    return lines


def _pen_mass(ink: Array, lines: list[_Line]) -> float:
    """The ink across the lines that are surely the figure's. Crowded ones overstate it, hence a low percentile."""
    ink = ink.copy()
    for line in lines:
        _erase(ink, line, np.full(len(line.mass), max(line.tails) > 4))
    marked = ink > MARKED
    side = max(int(THICKEST * max(ink.shape)), 7) | 1
    across = np.minimum(*(ndimage.uniform_filter1d(ink, side, axis)[marked] for axis in (0, 1))) * side
    return float(np.percentile(across, 35)) if len(across) else 0.0


def _measurements(lines: list[_Line], ink: Array) -> dict[int, Array]:
    """The lines that frame a measurement, a bar with writing and two extension lines, and their columns to erase."""
    size = max(ink.shape)
    pieces, _ = raster.label(ink > MARKED, diagonally=True)
    windows = [w for w in ndimage.find_objects(pieces) if 4 < max(pieces[w].shape) < 0.04 * size]
    letters = np.array([[(span.start + span.stop) / 2 for span in window] for window in windows]).reshape(-1, 2)
    found, slack = {}, 0.022 * size
    for k, bar in enumerate(lines):
        level = (bar.rows.start + bar.rows.stop) / 2 - 3
        middle = np.array([level, (bar.columns.start + bar.columns.stop) / 2])[:: -1 if bar.upright else 1]
        if not (np.linalg.norm(letters - middle, axis=1) < 0.04 * size).any():
            continue
        ends = [
            {
                j
                for j, line in enumerate(lines)
                if line.upright != bar.upright
                and abs((line.rows.start + line.rows.stop) / 2 - 3 - end) < slack
                and any(
                    2 < tail < slack and abs(tip - level) < slack
                    for tail, tip in zip(line.tails, (line.columns.start, line.columns.stop), strict=True)
                )
            }
            for end in (bar.columns.start, bar.columns.stop)
        ]
        if all(ends) and ends[0] != ends[1]:
            found[k] = np.ones_like(bar.joined)
            found |= {j: _short_of_the_figure(lines[j], level) for j in ends[0] | ends[1]}
    return found


def _short_of_the_figure(extension: _Line, bar: float) -> Array:
    """An extension line's columns, less those where it runs on as an edge of the figure."""
    order = 1 if abs(extension.columns.start - bar) < abs(extension.columns.stop - bar) else -1
    joined = extension.joined[::order]
    joints = np.cumsum(joined & ~np.append(False, ndimage.maximum_filter1d(joined, 5, origin=2)[:-1]))
    # The first joint is with the bar, and the second with the figure.
    return ((joints < 2) | (joints == joints[-1]))[::order]


def _crosses_the_page(line: _Line, ink: Array) -> bool:
    """Whether `line` is part of one with two free ends that crosses most of the page, through figures too."""
    ink = ink.T if line.upright else ink
    row = line.rows.start - 3 + int(line.band.sum(axis=1).argmax()) + 1
    runs, _ = ndimage.label((ink[max(row - 1, 0) : row + 2] > MARKED).any(axis=0))
    run = np.flatnonzero(runs == np.bincount(runs[line.columns], runs[line.columns] > 0).argmax())
    across = (ink[max(row - 8, 0) : row + 9] > MARKED).sum(axis=0)
    thickness = np.median(across[run])
    return len(run) > 0.6 * ink.shape[1] and max(across[run[:5]].max(), across[run[-5:]].max()) <= thickness + 1


def _erase(ink: Array, line: _Line, columns: Array) -> None:
    target = ink.T if line.upright else ink
    rows, at = np.nonzero(line.band & columns)
    target[(rows + line.rows.start - 3).clip(0, len(target) - 1), at + line.columns.start] = 0


def _without_ruled_paper(ink: Array) -> Array:
    """A copy of `ink` less the pale lines that run right across the page."""
    rows, columns = (np.percentile(pixels[:, ::4], 15, axis=1) for pixels in (ink, ink.T))
    ruling = (rows * (rows < LIGHT))[:, None] + columns * (columns < LIGHT)
    return np.where(ink < np.minimum(1.3 * ruling, 0.8), np.float32(0), ink)


def without_rulings(page: Page, is_sheet: bool = False) -> Page:
    """`page` less its rulings. On a sheet, a line that crosses most of the page is a guide whatever its weight."""
    ink, pen = _without_ruled_paper(page.ink), None
    light = LIGHT if is_sheet else LIGHT_IN_ONE_VIEW
    for _ in range(3):
        lines = _lines(ink, False) + _lines(ink, True)
        if not any(max(line.tails) > 4 for line in lines):
            break
        pen = pen or _pen_mass(ink, lines)
        measuring, before, heavy = _measurements(lines, ink), ink.copy(), []
        for k, line in enumerate(lines):
            long = len(line.mass) > 0.6 * ink.shape[not line.upright] and min(line.tails) > 4
            crosses = is_sheet and (long or _crosses_the_page(line, before))
            if not (k in measuring or crosses or (max(line.tails) > 4 and line.weight < light * pen)):
                continue
            weight = min(line.weight, np.percentile(line.mass, 80))
            plain = ~line.joined & (line.mass < 1.35 * weight + 0.1) & measuring.get(k, True)
            _erase(ink, line, plain)
            if weight >= light * pen and (crosses or max(line.tails) > 2):
                heavy.append((line, plain))
        _restore_edges(ink, before, heavy)
        if np.array_equal(ink, before):
            break
    return Page(ink, page.opaque)


def _restore_edges(ink: Array, before: Array, erased: list[tuple[_Line, Array]]) -> None:
    """Put back each stretch of a full-weight ruling that has the same figure at both ends: it hid an edge."""
    pieces = raster.label(ink > MARKED, diagonally=True)[0] if erased else ink
    for line, plain in erased:
        target, source, labels = (picture.T if line.upright else picture for picture in (ink, before, pieces))
        rows = slice(max(line.rows.start - 3, 0), line.rows.stop - 3)
        for (span,) in ndimage.find_objects(ndimage.label(plain)[0]):
            left, right = line.columns.start + span.start, line.columns.start + span.stop
            if set(labels[rows, max(left - 2, 0) : left].flat) & set(labels[rows, right : right + 2].flat) - {0}:
                target[rows, left:right] = source[rows, left:right]
