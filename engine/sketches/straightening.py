"""Move all the ink of a hand-drawn figure to where its strokes were meant to run. Lengths are in pixels."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy import ndimage

from ..frame import Array
from . import raster
from .courses import Course, course, misfits
from .figure import Figure
from .ink import LINE, Page

#: An edge of the ink is followed if it is this long, up to a total length that bounds the time for hatching.
SHORTEST, TOTAL = 80, 12_000
#: The hand is judged by its calmest stretches: their length in steps, their share, and the scatter for a misfit of 1.
CALMEST = ((7, 0.15, 21), (17, 0.05, 7))
#: A smaller scatter comes from the pixels alone, and a larger one from what is drawn.
LEAST_SCATTER, MOST_SCATTER = 2.0, 6.0
#: A piece has its full say from so many steps on.
TRUSTED = 14
#: Ink moves with the edges that are about this near. Those within the second figure have a small say.
NEAR, FAR, FAR_SAY = 3.0, 10.0, 0.05
#: Nothing tells how far a line moves along itself, so it is held in place this firmly.
HOLD = 0.1


def _edges(mask: Array) -> list[Array]:
    """The contours to follow, the longest first."""
    edges = sorted((edge for edge in raster.contours(mask) if SHORTEST < len(edge) < TOTAL), key=len, reverse=True)
    return edges[: np.searchsorted(np.cumsum([len(edge) for edge in edges]), TOTAL) + 1]


def _scatter(figure: Figure) -> float:
    """How unsteady the hand is that drew the outline."""
    strays = misfits(max(raster.contours(figure.filled), key=len), CALMEST[-1][0])
    signs = [factor * np.quantile(strays[:, steps - 1], share) for steps, share, factor in CALMEST]
    return float(min(*signs, MOST_SCATTER))


def _sources(meant: Course, shape: tuple[int, ...]) -> tuple[Array, Array]:
    """The column and the row where each pixel finds its ink. Far from any edge, that is where it is."""
    rows, columns = -(-shape[0] // 2), -(-shape[1] // 2)
    points, weights = meant.points - meant.strays[:, None] * meant.normals, (meant.steps / TRUSTED).clip(max=1)
    column, row = ((points + 0.5) / 2).astype(int).clip(0, (columns - 1, rows - 1)).T

    def spread(values: Array) -> Array:
        sums = np.bincount(row * columns + column, weights * values, rows * columns).astype(np.float32)
        near, far = (raster.blur(sums.reshape(rows, columns), reach / 2) for reach in (NEAR, FAR))
        return near + FAR_SAY * far

    x, y = meant.normals.T
    xx, xy, yy, right, up = map(spread, (x * x, x * y, y * y, x * meant.strays, y * meant.strays))
    hold = HOLD * (xx + yy) + 1e-5
    xx, yy = xx + hold, yy + hold
    moves = (1 + HOLD) * np.array([yy * right - xy * up, xx * up - xy * right]) / (xx * yy - xy * xy)
    row, column = np.indices(shape, np.float32)
    right, up = (raster.resize(move, (2 * rows, 2 * columns))[: shape[0], : shape[1]] for move in moves)
    return column + right, row + up


def straighten(mask: Array, scatter: float, *pictures: Array) -> list[Array]:
    """`pictures` after the move that puts the edges of `mask` on their course, as floats."""
    if not (edges := _edges(mask)):
        return [picture.astype(np.float32) for picture in pictures]
    meant = course(edges, scatter)
    # What strays much further than the hand does is a detail.
    detail = ndimage.maximum_filter1d((3 * np.abs(meant.strays) / scatter - 3).clip(0, 1), 5)
    right, up = _sources(meant._replace(strays=meant.strays * (1 - detail)), mask.shape)
    return [raster.remap(picture, right, up) for picture in pictures]


@lru_cache(maxsize=6)
def straightened(figure: Figure) -> Figure:
    """`figure` as a steady hand would have drawn it. Remembered, since a stroke leaves other views as they were."""
    if (scatter := _scatter(figure)) < LEAST_SCATTER:
        return figure
    page, filled = figure.page, figure.filled
    layers = [page.ink] if page.opaque is None else [page.ink, page.opaque]
    cover, *layers = straighten(filled & ((page.ink > LINE) | raster.rim(filled)), scatter, filled, *layers)
    return replace(figure, page=Page(*layers), filled=cover > 0.5, unsteady=figure.trembles)
