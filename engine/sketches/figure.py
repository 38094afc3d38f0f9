"""One view's figure: its ink, the area that it encloses, and its outline through the middle of the pen."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import ndimage

from ..frame import Array
from . import raster
from .centring import outward_shift
from .gaps import fill_outline, join_doubled, necks, overshoots
from .ink import LINE, Page
from .pockets import close_pockets
from .tremor import intended_box, steadied, trembles
from .undershoots import run_on

#: Every figure is resampled to this many pixels on its longest side, with a margin all round.
FIGURE_PX, MARGIN_PX = 512, 24
#: A single line becomes a limb as thick as the pen, but of no smaller radius than this.
THINNEST_LIMB_PX = 2.0
FINE_PEN_PX, WIDEST_PEN_PX = 4, 40


@dataclass(frozen=True, eq=False)
class Figure:
    """Pictures are indexed [up, right]."""

    page: Page
    filled: Array  #: booleans, out to the outer edge of the pen
    pen_px: float  #: the outline's width; 0 for a filled silhouette
    to_source: Array  #: (3, 3) from these pixels to plane coordinates, or to the image's own pixels
    paper_px: tuple[int, ...] = ()  #: the image's own width and height
    unsteady: bool | None = None  #: whether its hand trembled, where that is known and the outline would mislead
    as_drawn: "Figure | None" = None  #: this figure before a missing side was added

    @classmethod
    def trace(cls, page: Page, to_source: Array) -> "Figure":
        """The figure on a `page` that holds nothing else and is FIGURE_PX across."""
        figure = cls.outlined(page, to_source)
        return replace(figure, page=run_on(page, figure.filled, figure.pen_px, FIGURE_PX)) if figure.pen_px else figure

    @classmethod
    def outlined(cls, page: Page, to_source: Array) -> "Figure":
        """`trace`, with the gaps in inner lines left open."""
        marked = page.marked()
        lines = page.ink > LINE
        # Twice the area over the perimeter is a stroke's width.
        rough_pen_px = min(2 * marked.sum() / max(raster.rim(marked).sum(), 1), WIDEST_PEN_PX)
        solid_ink = raster.shrink(marked, 6).sum() > 0.5 * marked.sum()
        rough_pen_px = 2 if solid_ink and rough_pen_px == WIDEST_PEN_PX else rough_pen_px
        filled = close_pockets(fill_outline(marked, rough_pen_px, FIGURE_PX), rough_pen_px, FIGURE_PX)
        depth = raster.depth(filled)
        pen_px = _outline_width(lines, filled, depth)
        if pen_px:
            filled = filled & ~overshoots(filled, depth, pen_px, FIGURE_PX)
            filled = join_doubled(filled, depth, pen_px, FIGURE_PX)
        return cls(page, filled, pen_px, to_source)

    @cached_property
    def lines(self) -> Array:
        """The ink as the network knows it: no flat colour, no line wider than FINE_PEN_PX, and a whole outline."""
        ink = self.page.ink * raster.grow(self.filled, 1)
        reach = int(1.5 * self.pen_px) + 4
        tone = raster.grow(raster.shrink(ink, reach), reach)
        lines = (ink - tone) / np.maximum(1 - tone, 0.5)
        if self.pen_px > FINE_PEN_PX + 2:
            lines = raster.least(lines, raster.disc((self.pen_px - FINE_PEN_PX) / 2))
        return np.maximum(lines, (1.5 - np.abs(self.distance)).clip(0, 1))

    @cached_property
    def cells(self) -> Array:
        """The blank areas between the lines, numbered from 1. Each is either solid or a hole."""
        blank = self.filled & (self.page.ink <= LINE)
        inner = blank & raster.shrink(self.filled, 1)
        cells, count = raster.label(inner & ~necks(inner))
        roomy = np.bincount(cells[raster.shrink(blank, 1)], minlength=count + 1) > 0
        return cells * roomy[cells]

    def cell_means(self, picture: Array) -> Array:
        """The mean of a `picture` of the figure in each of its cells."""
        cells = self.cells.ravel()
        return np.bincount(cells, picture.ravel()) / np.bincount(cells).clip(1)

    def marked_pixels(self, marks: Iterable[tuple[float, float, bool]]) -> Iterator[tuple[tuple[int, int], bool]]:
        """The row and column of each of a sketch's `marks` that is on this figure's page, and whether it is a hole."""
        for right, up, is_hole in marks:
            column, row = raster.apply(np.linalg.inv(self.to_source), np.array([right, up])).astype(int)
            if 0 <= row < self.filled.shape[0] and 0 <= column < self.filled.shape[1]:
                yield (row, column), is_hole

    def with_holes(self, holes: Array) -> "Figure":
        """This figure less the cells for which `holes` is true."""
        if not holes[1:].any():
            return self
        opened = (self.cells > 0) & holes[self.cells]
        return replace(self, filled=self.filled & ~(raster.grow(opened, 1) & (self.page.ink <= LINE)))

    @cached_property
    def _depth(self) -> Array:
        return raster.depth(self.filled) - 0.5

    @property
    def _body(self) -> Array:
        """The area inside the pen's middle."""
        return self._depth > self.pen_px / 2

    @cached_property
    def _core(self) -> tuple[Array, Array, bool]:
        """The body without its tremor, the spines of parts too thin to have one, and whether it is steady."""
        depth, body, half = self._depth, self._body, self.pen_px / 2
        thin = self.filled & (depth < half + THINNEST_LIMB_PX) & (depth >= 0.25 * half)
        spines = thin & (depth >= raster.grow(depth, 1) - 0.3)
        # A blot on the outline has a spine too, but a short one.
        parts, _ = raster.label(raster.grow(spines, 1), diagonally=True)
        lengths = np.array([0] + [max(parts[window].shape) for window in ndimage.find_objects(parts)])
        calm = steadied(body) if self.trembles else body
        return calm, spines & (lengths > 1.2 * self.pen_px + 4)[parts], calm is body

    @cached_property
    def trembles(self) -> bool:
        return trembles(self._body) if self.unsteady is None else self.unsteady

    @cached_property
    def _outline(self) -> tuple[Array, Array]:
        """The distance to the outline in whole pixels, and how much further out the pen's middle lies."""
        body, spines, steady = self._core
        radius = max(min(self.pen_px / 2, 0.015 * FIGURE_PX), THINNEST_LIMB_PX)
        reach = raster.disc(radius)
        limbs = raster.greatest(spines, reach)
        if spines.any():
            # Where single lines meet, a spine can stop short of the others.
            first, last = raster.parts_in_reach(raster.label(body | limbs)[0], reach)
            joints = (first < last) & raster.grow(spines, 3) & (self._depth > 0.25 * self.pen_px)
            limbs |= raster.greatest(joints, reach)
        distance = raster.signed_distance(body | limbs if (body | limbs).any() else self.filled, 1.0)
        if not (steady and self.pen_px):
            return distance, np.zeros_like(distance)
        return distance, outward_shift(distance, self.page.ink, self.pen_px) * ~raster.grow(limbs, 2)

    @cached_property
    def box(self) -> Array:
        """[[left, bottom], [right, top]] in pixels."""
        body, spines, _ = self._core
        core, shift = body | spines if (body | spines).any() else self.filled, self._outline[1]
        if self.trembles:
            return intended_box(core)
        box = raster.bounds(core)
        for side, axis in np.ndindex(2, 2):
            last = int(box[side, axis]) - side
            box[side, axis] += (2 * side - 1) * np.median(shift.take(last, 1 - axis)[core.take(last, 1 - axis)])
        return box

    @cached_property
    def distance(self) -> Array:
        """Pixels to the outline, negative inside."""
        return np.subtract(*self._outline)

    @property
    def opposite(self) -> Array:
        """For each column, the one that mirrors it across the middle of the box."""
        return (round(self.box[:, 0].sum()) - 1 - np.arange(self.filled.shape[1])).clip(0, self.filled.shape[1] - 1)

    def mirrored(self) -> "Figure":
        """This figure and its mirror image from left to right, in the same box."""
        columns = self.opposite
        page = Page(np.maximum(self.page.ink, self.page.ink[:, columns]))
        return replace(self, page=page, filled=self.filled | self.filled[:, columns])

    def turned(self, turn: Array) -> "Figure":
        """This figure after a quarter turn or a mirror, given as a (2, 2) matrix on right and up."""
        flips = tuple(axis for axis in (0, 1) if turn[1 - axis].sum() < 0)

        def moved(picture: Array) -> Array:
            return np.flip(picture if turn[0, 0] else picture.T, flips)

        forward = np.eye(3)
        forward[:2, :2], forward[:2, 2] = turn, -np.minimum(turn @ self.filled.shape[::-1], 0)
        page = Page(moved(self.page.ink), None if self.page.opaque is None else moved(self.page.opaque))
        return replace(self, page=page, filled=moved(self.filled), to_source=self.to_source @ np.linalg.inv(forward))


def by_one_hand(figures: dict[str, Figure]) -> dict[str, Figure]:
    """`figures`, none of which is smoothed unless they tremble on average. Hair or spikes look like a tremor."""
    restless = {view: figure for view, figure in figures.items() if figure.trembles}
    if not 0 < len(restless) < len(figures) or trembles(*(figure._body for figure in figures.values())):
        return figures
    return figures | {view: replace(figure, unsteady=False) for view, figure in restless.items()}


def _outline_width(lines: Array, filled: Array, depth: Array) -> float:
    """The depth at which the outline's inner edge most often lies."""
    inner_edge = raster.rim(lines) & (raster.grow(depth * ~lines, 1) > depth + 0.3) & (depth > 1.2)
    counts = np.bincount(np.rint(depth[inner_edge]).astype(int), minlength=WIDEST_PEN_PX + 2)
    counts = np.convolve(counts[:WIDEST_PEN_PX], (1, 2, 1), "same")
    length = raster.rim(filled).sum()
    if counts.sum() < 0.1 * 4 * length:
        # Nothing blank inside: bare lines are as wide as they are deep, and a filled silhouette has no pen.
        return float(2 * np.percentile(depth[filled], 90)) if depth.max() < 0.02 * FIGURE_PX else 0.0
    # What lies past a range of depths with few edges is a second line, however long it is.
    most = np.maximum.accumulate(counts)
    counts[np.logical_or.accumulate((most > 0.4 * length) & (counts < most / 3))] = 0
    peak = int(np.argmax(counts >= 0.7 * counts.max()))
    near = depth[inner_edge & (np.abs(depth - peak) <= 1.5 + 0.25 * peak)]
    return float(near.mean()) if len(near) else float(peak)


def figure_window(box: Array) -> tuple[Array, tuple[int, int]]:
    """The map from a figure's pixels to the coordinates of its `box`, and the figure's rows and columns."""
    size = box[1] - box[0]
    pitch = size.max() / FIGURE_PX
    columns, rows = np.ceil(size / pitch - 1e-6).astype(int) + 2 * MARGIN_PX
    return raster.affine(pitch, box.mean(axis=0) - pitch * np.array([columns, rows]) / 2), (rows, columns)
