"""The course that a trembling stroke was meant to take: level, upright and slanted lines, and arcs.

All the ways to cut the stroke into such pieces are averaged, each by its odds. So a corner stays sharp where it is
certain, and the arcs that make up a free curve blend into each other. A piece is the zero line of
a (x² + y²) + b x + c y + d, which near it is the signed distance, so pieces are averaged by their four terms.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from ..data import unit
from ..frame import Array

#: A curve is followed in steps of so many pixels. A piece has at most so many steps.
STEP_PX, LONGEST = 7, 56
#: A closed curve is followed this many steps past its start, so that it does not break there.
OVERLAP = 9
#: What a piece costs, in log odds: a level or upright line, a slanted one, and an arc.
COSTS = (5.0, 8.0, 11.0)


class Course(NamedTuple):
    """Points along some contours, and how each strays from where it was meant to be."""

    points: Array  #: (n, 2)
    normals: Array  #: (n, 2) unit vectors across the course
    strays: Array  #: pixels along the normals
    steps: Array  #: how long the pieces are that this rests on


def _runs(values: Array, longest: int) -> Array:
    """(k, n, longest) the `values` (k, n) from each one on. Past the end, the last one repeats."""
    return sliding_window_view(np.pad(values, ((0, 0), (0, longest - 1)), "edge"), longest, axis=1)


def _moments(points: Array, longest: int) -> Array:
    """(8, n, longest) the means of x, y, z = x² + y² and their products over each run, by its start and length."""
    x, y = np.pad(points, ((0, longest - 1), (0, 0)), "edge").T
    z = x * x + y * y
    sums = np.pad(np.cumsum([x, y, z, x * x, x * y, x * z, y * z, z * z], axis=1), ((0, 0), (1, 0)))
    return (sliding_window_view(sums[:, 1:], longest, axis=1) - sums[:, :-longest, None]) / np.arange(1, longest + 1)


def _fits(points: Array, longest: int) -> tuple[Array, Array, Array]:
    """For each kind of piece and each run, the mean squared misfit (3, n, longest), and a, b and c about the run's
    middle (3, 3, n, longest). Also the run's mean x, y and z."""
    x, y, z, xx, xy, xz, yz, zz = _moments(points, longest)
    xx, yy, xy, xz, yz, zz = xx - x * x, z - xx - y * y, xy - x * y, xz - x * z, yz - y * z, zz - z * z
    # From here on z is the squared distance from the run's middle.
    zz += 4 * (x * x * xx + 2 * x * y * xy + y * y * yy - x * xz - y * yz)
    xz, yz = xz - 2 * (x * xx + y * xy), yz - 2 * (x * xy + y * yy)
    xx, yy, xy, xz, yz, zz = (moment.astype(np.float32) for moment in (xx, yy, xy, xz, yz, zz))
    right, up = (_runs(points.T, longest) - points.T[..., None]).astype(np.float32)

    # Each kind's a, b and c about the run's middle, signed by the way that it runs, so that neighbours agree.
    level = xx > yy
    square = np.zeros_like(xx), -np.copysign(~level, up), np.copysign(level, right)
    angle = np.arctan2(2 * xy, xx - yy) / 2
    cos, sin = np.cos(angle), np.sin(angle)
    cos, sin = np.copysign(1, cos * right + sin * up) * (cos, sin)
    spread = np.hypot(2 * xy, xx - yy)
    along, across = (xx + yy + spread) / 2 + 1e-6, (xx + yy - spread) / 2
    # An arc is what a multiple of z explains of the distance from the slanted line, by least squares.
    skew, bow = (cos * xz + sin * yz) / along, cos * yz - sin * xz
    bend = -bow / np.maximum(zz - skew * skew * along, 0.01 * along * along + 1)
    slope = np.sqrt(1 + bend * bend * (skew * skew + 4 * (xx + yy)))
    arc = np.array([bend, -sin - bend * skew * cos, cos - bend * skew * sin]) / slope

    squares = np.array([np.minimum(xx, yy), across, (across + bend * bow) / slope**2])
    return squares.clip(0), np.array([square, (square[0], -sin, cos), arc]).swapaxes(0, 1), np.array([x, y, z])


def _stepped(contour: Array) -> Array:
    return ndimage.gaussian_filter1d(contour.astype(float), 1.5, axis=0, mode="wrap")[::STEP_PX]


def misfits(contour: Array, longest: int) -> Array:
    """(n, longest) how far each run along a `contour` of pixels strays from the best single piece, on average."""
    curve = _stepped(contour)
    points = np.pad(curve - curve.mean(axis=0), ((0, longest), (0, 0)), "wrap")
    return np.sqrt(_fits(points, longest)[0].min(axis=0)[: len(curve)])


def _shares(odds: Array) -> Array:
    """How likely each run is to be a piece, given its own log `odds` (n, LONGEST)."""
    count, lengths = len(odds), np.arange(LONGEST)
    starts = np.arange(count)[:, None] - lengths
    ending = np.where(starts < 0, -np.inf, odds[starts.clip(0), lengths])
    # The odds of all that lies before each cut, and of all that lies after it, last cut first.
    steps, totals = np.stack([ending, odds[::-1]], axis=1)[..., ::-1], np.full((2, count + LONGEST), -np.inf)
    totals[:, LONGEST - 1] = 0
    for point, step in enumerate(steps):
        totals[:, point + LONGEST] = np.logaddexp.reduce(totals[:, point : point + LONGEST] + step, axis=1)
    before, after = totals[0, LONGEST - 1 :], sliding_window_view(totals[1, -2::-1], LONGEST)
    return np.exp(before[:-1, None] + odds + after - before[-1])


def _held(values: Array) -> Array:
    """For each point, the sum of `values` (k, n, LONGEST) over the runs that hold it."""
    count = values.shape[1]
    ends = (np.arange(count)[:, None] + np.arange(1, LONGEST + 1)).ravel()
    return np.cumsum(values.sum(axis=2) - [np.bincount(ends, one.ravel())[:count] for one in values], axis=1)


def course(contours: list[Array], scatter: float) -> Course:
    """The course of closed `contours` of pixels. A step that is off by `scatter` costs one unit of log odds."""
    curves, lengths = [_stepped(contour) for contour in contours], np.arange(1, LONGEST + 1)
    own = np.concatenate([np.pad(np.ones(len(curve), bool), OVERLAP) for curve in curves])
    points = np.concatenate([np.pad(curve, ((OVERLAP, OVERLAP), (0, 0)), "wrap") for curve in curves])
    squares, terms, (x, y, z) = _fits(points, LONGEST)
    odds = -squares * (lengths / scatter**2) - np.reshape(COSTS, (3, 1, 1))
    best = odds.max(axis=0)
    kinds = np.exp(odds - best)
    shares = _shares(best + np.log(kinds.sum(axis=0)))
    a, b, c = (terms * kinds).sum(axis=1) / kinds.sum(axis=0)
    b, c = b - 2 * a * x, c - 2 * a * y
    a, b, c, d, steps = _held(shares * np.broadcast_arrays(a, b, c, -(a * z + b * x + c * y), lengths))[:, own]
    x, y = points[own].T
    slopes = np.column_stack([2 * a * x + b, 2 * a * y + c])
    # At a tip, pieces that run opposite ways cancel.
    agreed = np.square(slopes).sum(axis=1).clip(max=1)
    return Course(points[own], unit(slopes), agreed * (a * (x * x + y * y) + b * x + c * y + d), agreed * steps)
