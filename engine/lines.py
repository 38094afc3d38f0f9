"""Lines in a plane, as (n, 2) points."""

import numpy as np

from .frame import Array


def lengths(points: Array) -> Array:
    """The length of each edge."""
    return np.linalg.norm(np.diff(points, axis=0), axis=1)


def bends(coming: Array, leaving: Array) -> Array:
    """The angles between pairs of unit vectors."""
    return np.arccos((coming * leaving).sum(axis=1).clip(-1, 1))


def spaced(points: Array, costs: Array) -> Array:
    """Points along the same line and with the same ends, at even steps of at most 1 in the `costs` of its edges."""
    total = np.append(0, costs.cumsum())
    steps = np.linspace(0, total[-1], int(np.ceil(total[-1])) + 1)
    return np.column_stack([np.interp(steps, total, axis) for axis in points.T])
