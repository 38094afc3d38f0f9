"""Draw strokes onto a page. A newer stroke that runs along the outline replaces that stretch of it."""

import cv2
import numpy as np
from scipy.spatial import KDTree

from ..data import unit
from ..frame import Array
from ..lines import lengths
from . import raster
from .figure import FIGURE_PX, Figure
from .gaps import bare_lines
from .ink import LINE, Page

PEN_PX, OVERSAMPLING = 3, 3
#: A correction's ends lie this close to the outline, and it is at least this long.
JOIN_PX, SHORTEST_PX = 0.035 * FIGURE_PX, 0.12 * FIGURE_PX
#: A correction leaves the outline at a shallow angle. If it bows more than the outline did, a steeper one
#: will do: a straight line at that angle is a belt or a lid.
SHALLOW_DEGREES, STEEP_DEGREES = 32, 68
#: A stroke ends on a line if it comes about this close.
TOUCH_PX = 5
#: Only so many of the longest strokes are tried as corrections, which bounds the time for a scribble.
MOST_CORRECTIONS = 40


def _length(stroke: Array) -> float:
    return float(lengths(stroke).sum())


def _ink(strokes: list[Array], shape: tuple[int, ...]) -> Array:
    page = np.zeros((shape[0] * OVERSAMPLING, shape[1] * OVERSAMPLING), np.uint8)
    # OpenCV takes fixed-point coordinates, and draws a lone point only if it is given twice.
    lines = [np.rint((s * OVERSAMPLING - 0.5) * 16).astype(np.int32).repeat(1 + (len(s) == 1), axis=0) for s in strokes]
    cv2.polylines(page, lines, False, (255,), PEN_PX * OVERSAMPLING - 1, shift=4)
    return cv2.resize(page, (shape[1], shape[0]), interpolation=cv2.INTER_AREA) / np.float32(255)


def draw_strokes(page: Page, strokes: list[Array]) -> Page:
    """`page` with `strokes`, given in its pixels and oldest first, drawn on it."""
    chords = np.array([np.linalg.norm(stroke[-1] - stroke[0]) for stroke in strokes])
    candidates = np.sort([k for k in np.argsort(-chords)[:MOST_CORRECTIONS] if chords[k] > SHORTEST_PX])
    drawn, outline = 0, None
    for index in candidates:
        if outline is None or not outline.holds(strokes[drawn:index]):
            page = Page(np.maximum(page.ink, _ink(strokes[drawn:index], page.ink.shape)), page.opaque)
            drawn, outline = index, _Outline(page) if page.marked().any() else None
        correction = outline and outline.correction(strokes[index])
        if correction:
            strokes[index], erased = correction
            page = Page(np.maximum(page.ink, _ink(strokes[drawn:index], page.ink.shape)), page.opaque).only(~erased)
            drawn, outline = index, None
    return Page(np.maximum(page.ink, _ink(strokes[drawn:], page.ink.shape)), page.opaque)


class _Outline:
    """The outline of what is drawn so far."""

    def __init__(self, page: Page) -> None:
        figure = Figure.outlined(page, np.eye(3))
        self.filled, self.pen_px, self.lines = figure.filled, figure.pen_px, np.argwhere(page.ink > LINE)[:, ::-1] + 0.5
        self.body = figure.distance < 0
        self.tree = KDTree(np.argwhere(raster.rim(self.body))[:, ::-1] + 0.5)

    def holds(self, strokes: list[Array]) -> bool:
        """Whether `strokes` leave this outline as it is."""
        return all(self.filled[tuple(stroke.astype(int).T[::-1])].all() for stroke in strokes)

    def correction(self, stroke: Array) -> tuple[Array, Array] | None:
        """If `stroke` replaces a stretch: the stroke, joined to the outline, and the area to erase."""
        gaps, nearest = self.tree.query(stroke[[0, -1]])
        if gaps.max() > JOIN_PX or self._abuts(resample(stroke)):
            return None
        ends = self.tree.data[nearest]
        joined = np.vstack([ends[:1], stroke, ends[1:]])
        stretch = self._stretch(ends, joined)
        length = _length(joined)
        if stretch is None or not 0.45 * length < len(stretch) < 1.7 * length:
            return None
        # A stroke beside a bare line is the other side of a thin limb.
        if bare_lines(self.body, 2 * PEN_PX)[tuple(stretch.astype(int).T[::-1])].mean() > 0.5:
            return None
        chord = unit(ends[1] - ends[0])
        old_bow, new_bow = (np.abs((path - ends[0]) @ (chord[1], -chord[0])).max() for path in (stretch, joined))
        limit = np.cos(np.radians(STEEP_DEGREES if new_bow > old_bow else SHALLOW_DEGREES))
        for end in ends:
            old, new = (_heading(path, end, 0.2 * length) for path in (stretch, resample(stroke)))
            if abs(old @ new) < limit:
                return None
        old_line, new_line = np.zeros_like(self.body), _ink([joined], self.body.shape) > 0.3
        old_line[tuple(stretch.astype(int).T[::-1])] = True
        reach = int(self.pen_px / 2) + 3
        between = raster.fill(raster.grow(old_line, 2) | new_line)
        erased = (raster.grow(old_line, reach) | (between & self.body)) & ~new_line
        # The old line stays where it leads up to the joints.
        rows, columns = np.indices(erased.shape) + 0.5
        for end in ends:
            inward = _heading(stretch, end, 3 * reach)
            behind = (columns - end[0]) * inward[0] + (rows - end[1]) * inward[1] < 1
            erased &= ~(behind & (np.hypot(columns - end[0], rows - end[1]) < 2 * reach))
        return joined, erased

    def _abuts(self, stroke: Array) -> bool:
        """Whether `stroke` ends squarely on a line, as the second line of a handle does, close beside the first."""
        for end in stroke[[0, -1]]:
            near = self.lines[np.linalg.norm(self.lines - end, axis=1) < TOUCH_PX + self.pen_px]
            if len(near) > 2 * TOUCH_PX:
                (_, width), (along, _) = np.linalg.svd(near - near.mean(axis=0), full_matrices=False)[1:]
                straight = width < self.pen_px * len(near) ** 0.5 / 2
                if straight and abs(along @ _heading(stroke, end, JOIN_PX)) < np.cos(np.radians(STEEP_DEGREES)):
                    return True
        return False

    def _stretch(self, ends: Array, stroke: Array) -> Array | None:
        """Of the outline's pieces from one of `ends` to the other, the one that stays nearest to `stroke`."""
        line = raster.rim(self.body)
        for x, y in ends.astype(int):
            line[max(y - 2, 0) : y + 3, max(x - 2, 0) : x + 3] = False
        pieces, _ = raster.label(line, diagonally=True)
        first, second = (set(pieces[max(y - 3, 0) : y + 4, max(x - 3, 0) : x + 4].flat) for x, y in ends.astype(int))
        paths = [np.argwhere(pieces == piece)[:, ::-1] + 0.5 for piece in sorted(first & second - {0})]
        if len(paths) != 2:
            return None
        near = KDTree(resample(stroke))
        gaps = [near.query(path)[0].max() for path in paths]
        return paths[int(np.argmin(gaps))] if min(gaps) < 0.75 * max(gaps) else None


def resample(stroke: Array, spacing: float = 1.0) -> Array:
    """`stroke` with evenly spaced points."""
    along = np.concatenate([[0], lengths(stroke).cumsum()])
    return np.column_stack([np.interp(np.arange(0, along[-1] + spacing, spacing), along, axis) for axis in stroke.T])


def _heading(path: Array, end: Array, reach: float) -> Array:
    """The direction in which `path` leaves its `end`."""
    away = np.linalg.norm(path - end, axis=1)
    return unit((path[away <= away.min() + reach] - path[away.argmin()]).mean(axis=0))
