"""Describe a figure's cells by their rims, as a graph for the judge of holes.

Where one part passes in front of another, its rim runs straight on and the other's ends. A hole is behind everything,
so its rim turns a corner at each junction. That shows in a few pixels, which the field's canvas is too coarse for.
No measure changes when the figure is mirrored from left to right.
"""

import numpy as np
from scipy import ndimage, sparse
from scipy.spatial import KDTree

from ..frame import VIEWS, Array
from . import raster
from .figure import Figure
from .graph import Graph

#: Turns, in radians towards the cell, and widths of line beyond the pen's, in pixels, are counted round these values.
TURNS, EXTRA_WIDTHS = np.radians([-90, -35, 0, 35, 90, 150]), np.array([0, 1.5, 3.5, 7])
#: A rim's curvature is taken over this many pixels each way. From the rim, the cell and the paper are sought this far.
CURVE_PX, PROBES_PX = 20, np.array([5, 11, 25, 60], np.float32)
#: The figure's profile is its width in so many bands.
BANDS = 8
#: Two cells are alike by a factor of e less for each so many pixels by which they differ.
LIKENESS_PX = 6.0
#: Cells are compared as mirror images, along rows and along columns.
LIKENESSES = 3
PAPER, INK = 0, -1


class _Rims:
    """The pixels round each blank area of `labels` in order, as complex numbers."""

    def __init__(self, labels: Array) -> None:
        curves = raster.contours(labels != INK)
        lengths = np.array([len(curve) for curve in curves])
        self._labels, self._lengths = labels, lengths.repeat(lengths)
        self._starts = (lengths.cumsum() - lengths).repeat(lengths)
        self.points = np.concatenate(curves).astype(np.float32).view(np.complex64).ravel()
        along = self.points[self.ahead(2)] - self.points[self.ahead(-2)]
        self.outward = 1j * along / np.abs(along).clip(1e-3)

    def ahead(self, steps: Array | int) -> Array:
        """For each point, the index of the one so many `steps` further round its rim."""
        return self._starts + (np.arange(len(self.points)) - self._starts + steps) % self._lengths

    def turns(self, reach: int) -> Array:
        """The angle by which the rim turns towards its cell, between chords of `reach` pixels."""
        steps = np.minimum(reach, self._lengths // 4)
        before, after = (self.points[self.ahead(way * steps)] - self.points for way in (-1, 1))
        return np.angle(-before * after.conj())

    def beyond(self, distances: Array) -> Array:
        """(points, distances) the labels straight out from each point."""
        at, (rows, columns) = self.points[:, None] + self.outward[:, None] * distances, self._labels.shape
        row, column = (np.rint(axis).astype(np.int32) for axis in (at.imag, at.real))
        return self._labels.take(row.clip(0, rows - 1) * columns + column.clip(0, columns - 1))


def _spread(values: Array, knots: Array) -> Array:
    """(values, knots) each value shared out between its two nearest knots."""
    places = np.arange(len(knots), dtype=np.float32)
    return (1 - np.abs(np.interp(values, knots, places).astype(np.float32)[:, None] - places)).clip(0)


def _borders(labels: Array, count: int, pen_px: float, middle: float) -> tuple[Array, Array, Array]:
    """The pairs (2, e) of areas that face each other across a line, how much of the first's rim that is, and how."""
    rims, steps = _Rims(labels), np.linspace(0, 2 * pen_px + 6, 13, dtype=np.float32)
    seen = rims.beyond(steps)
    own = seen[:, 0].astype(np.int64)
    crossed = np.logical_or.accumulate(seen != seen[:, :1], axis=1) & (seen != INK)
    step = crossed.argmax(axis=1)
    other = np.where(step > 0, seen[np.arange(len(step)), step], INK)
    facing = np.flatnonzero((other != INK) & ((own != PAPER) | (other != PAPER)))
    keys, pair = np.unique((own * count + other)[facing], return_inverse=True)
    total = sparse.csr_array((np.ones(len(pair), np.float32), (pair, facing)), shape=(len(keys), len(own)))

    right, up, reach = rims.outward.real, rims.outward.imag, int(pen_px) + 3
    ways = [up.clip(0) ** 2, (-up).clip(0) ** 2, (right * np.sign(rims.points.real - middle)).clip(0) ** 2]
    shapes = [_spread(steps[step] - pen_px, EXTRA_WIDTHS), _spread(rims.turns(CURVE_PX), TURNS / 2), *ways]
    shapes += [2 * np.abs(right * up), rims.beyond(-PROBES_PX) == seen[:, :1], rims.beyond(2 * PROBES_PX) == PAPER]
    before, after = (other[rims.ahead(way * reach)] for way in (-1, 1))
    at_paper = ((before == PAPER) | (after == PAPER)) & (other != PAPER)
    corners = _spread(rims.turns(reach + 2), TURNS) / reach
    counts = [total @ (corners * where[:, None]) for where in (before == after, before != after, at_paper)]

    (cell, neighbour), lengths = np.divmod(keys, count), np.bincount(pair, minlength=len(keys))
    shares = lengths / np.bincount(cell, lengths)[cell]
    means = total @ np.column_stack(shapes) / lengths[:, None]
    ours = np.column_stack([means, *np.log1p(counts), np.log(lengths) / 3, shares])
    back = np.searchsorted(keys, neighbour * count + cell).clip(0, len(keys) - 1)
    theirs = ours[back] * (keys[back] == neighbour * count + cell)[:, None]
    kinds = cell == PAPER, neighbour == PAPER, cell == neighbour
    return np.stack([cell, neighbour]), shares, np.column_stack([ours, theirs, *kinds])


def _likenesses(low: Array, high: Array, areas: Array) -> tuple[Array, Array]:
    """For each cell the most like it as a mirror image, in its row and in its column: pairs (2, e), and how alike."""
    (left, bottom), (right, top), side, cells = low.T, high.T, np.sqrt(areas), np.arange(len(areas))
    row, column = (bottom, top, right - left, side), (left, right, top - bottom, side)
    searches = ((left, right, bottom, top, side), (-right, -left, bottom, top, side)), (row, row), (column, column)
    pairs, measures = [], []
    for kind, (have, want) in enumerate(searches):
        gaps, nearest = KDTree(np.column_stack(have)).query(np.column_stack(want), 2)
        second = (nearest[:, 0] == cells).astype(int)
        near = gaps[cells, second] < 3 * LIKENESS_PX
        pairs.append(np.stack([cells, nearest[cells, second]])[:, near])
        measures.append(np.outer(np.exp(-gaps[cells, second][near] / LIKENESS_PX), np.eye(LIKENESSES)[kind]))
    return np.hstack(pairs), np.vstack(measures)


def describe(figure: Figure, view: str) -> Graph:
    """The graph of a `figure` that has cells."""
    areas = np.bincount(figure.cells.ravel())
    numbers = np.flatnonzero(areas)
    labels = (np.cumsum(areas > 0, dtype=np.int32) - 1).take(figure.cells)
    areas, blank, box = areas[numbers] * (numbers > 0), labels > 0, raster.bounds(figure.filled)
    middle, size, pen_px = box.mean(axis=0), box[1] - box[0], max(figure.pen_px, 1)
    pairs, shares, links = _borders(np.where(figure.filled & ~blank, INK, labels), len(areas), pen_px, middle[0] - 0.5)

    spans = [(across.start, up.start, across.stop, up.stop) for up, across in ndimage.find_objects(labels)]
    low, high = np.array(spans).reshape(-1, 2, 2).swapaxes(0, 1) - middle
    depths = (np.bincount(labels[blank], raster.depth(mask)[blank])[1:] / areas[1:] for mask in (blank, figure.filled))
    (left, bottom), (right, top) = (2 * end.T / size[:, None] for end in (low, high))
    sizes = [np.log(areas[1:]) / 5, np.log(high - low) / 3, areas[1:] / (high - low).prod(axis=1)]
    places = [np.abs(left + right) / 2, np.tanh(10 * np.abs(left + right)), np.maximum(-left, right), bottom, top]
    cells = np.column_stack([*sizes, *(np.log(depth) / 2 for depth in depths), *places, np.ones(len(low))])
    widths = figure.filled[int(box[0, 1]) : int(box[1, 1])].sum(axis=1, keepdims=True) / size[0]
    whole = [*(view == name for name in VIEWS), *np.log([*size / size.max(), pen_px, len(areas) ** 0.33])]
    whole += [areas.sum() / size.prod(), *raster.resize(widths, (BANDS, 1))[:, 0]]

    alike, likenesses = _likenesses(low, high, areas[1:])
    links = np.vstack([np.pad(links, ((0, 0), (0, LIKENESSES))), np.pad(likenesses, ((0, 0), (links.shape[1], 0)))])
    return Graph(
        numbers,
        areas.astype(np.float32),
        np.hstack([np.pad(cells, ((1, 0), (0, 0))), np.tile(whole, (len(areas), 1))]).astype(np.float32),
        np.hstack([pairs, alike + 1]).T.astype(np.int32),
        np.append(shares, likenesses.sum(axis=1) / LIKENESSES).astype(np.float32),
        links.astype(np.float32),
    )
