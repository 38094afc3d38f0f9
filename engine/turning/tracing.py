"""Trace a profile as corners with smooth lines between them. Lengths are in its pixels."""

from itertools import compress, pairwise

import numpy as np
from scipy import linalg, ndimage
from skimage.measure import find_contours

from ..data import unit
from ..frame import Array
from ..lines import bends, lengths, spaced
from .sections import PITCH

#: A corner bends by at least this many radians between chords of this length, and by this share of what it bends
#: between chords that are twice as long. An arc bends by half. With under a pixel of slack, a lesser bend will do.
LEAST_BEND, CHORD, ABRUPT = 0.5, 5, 0.7
#: Blur has rounded this much on each side of a corner. Its sides meet no further off than the second figure.
ROUNDED, MOST_SHARPENING = 2, 3.0
#: A line is smoothed over about this length, and less where it would stray. That is mended in so many rounds.
SMOOTHING, ROUNDS = 24.0, 6
#: It strays by no more than about this share of its radius, or a thin rod would get a neck.
RADIAL_SLACK = 0.05


def _chords(loop: Array, near: int, far: int) -> tuple[Array, Array]:
    """The directions in which a `loop` comes to each point and leaves it, between `near` and `far` points away."""
    a, b, c, d = (np.roll(loop, shift, axis=0) for shift in (far, near, -near, -far))
    return unit(b - a), unit(d - c)


def _corners(loop: Array, slack: float) -> Array:
    """Which points of a `loop` are corners."""
    tight, wide = (bends(*_chords(loop, 0, chord)) for chord in (CHORD, 2 * CHORD))
    peaks = tight == ndimage.maximum_filter1d(tight, 2 * CHORD + 1, mode="wrap")
    least = LEAST_BEND * min(slack, 1)
    return peaks & ~np.roll(peaks, 1) & (tight > np.maximum(least, ABRUPT * wide.clip(max=np.pi / 2)))


def _sharpening(loop: Array, corners: Array) -> Array:
    """The moves that take the `corners` to where their sides meet."""
    normals = np.stack(_chords(loop, ROUNDED, ROUNDED + CHORD), axis=1)[corners, :, ::-1] * (1, -1)
    sides = np.stack([np.roll(loop, way * ROUNDED, axis=0) - loop for way in (1, -1)], axis=1)[corners]
    moves = (np.linalg.pinv(normals, 0.05) @ (normals * sides).sum(axis=2, keepdims=True))[..., 0]
    return moves * (np.linalg.norm(moves, axis=1, keepdims=True) < MOST_SHARPENING)


def _fair(points: Array, slack: float) -> Array:
    """The smoothest line with the same ends that keeps within about `slack` of `points`."""
    chord, count = np.linspace(points[0], points[-1], len(points)), len(points)
    if count < 4:
        return chord
    # The squared third differences, in banded form. They leave arcs alone.
    third = np.array([1.0, -3, 3, -1])
    stiffness = np.zeros((4, count))
    for k in range(4):
        stiffness[k, : count - k] = np.convolve(np.ones(count - 3), third[k:] * third[: 4 - k]) * SMOOTHING**6
    weights, slacks = (
        np.ones(count),
        np.column_stack([(RADIAL_SLACK * points[:, 0]).clip(0.1, slack), np.full(count, slack)]),
    )
    weights[[0, -1]] = SMOOTHING**6
    for _ in range(ROUNDS):
        system = np.vstack([stiffness[0] + weights, stiffness[1:]])
        fair = chord + linalg.solveh_banded(system, weights[:, None] * (points - chord), lower=True)
        strays = np.linalg.norm((fair - points) / slacks, axis=1)
        weights *= ndimage.gaussian_filter1d(strays, 2).clip(1, 2) ** 5
    return np.vstack([points[0], fair[1:-1], points[-1]])


def _is_straight(points: Array, slack: float) -> bool:
    span = points[-1] - points[0]
    strays = (points - points[0]) @ (span[1], -span[0])
    return bool(np.abs(strays).max() < min(slack, 0.03 * np.hypot(*span)) * np.hypot(*span))


def _right_half(loop: Array, corners: Array) -> tuple[Array, Array]:
    """The points of a `loop` from pole to pole, or else once round from a corner, and which of them are `corners`."""
    right = loop[:, 0] > 0
    if right.all():
        order = (np.arange(len(loop) + 1) + np.argmax(corners if corners.any() else -loop[:, 0])) % len(loop)
        return loop[order], corners[order]
    order = (np.arange(-1, right.sum() + 1) + np.argmax(right & ~np.roll(right, 1))) % len(loop)
    loop, corners = loop[order], corners[order]
    loop[[0, -1], 0] = 0
    return loop, corners


def trace(profile: Array, slack: float) -> list[Array] | None:
    """The lines from corner to corner, as radii and heights in shape units, if the `profile` has just one edge."""
    loops = [loop[:, ::-1] - (len(profile) - 1) / 2 for loop in find_contours(profile, 0)]
    loops = [loop for loop in loops if loop[:, 0].max() > 0]
    if len(loops) != 1:
        return None
    loop = spaced(loops[0], lengths(loops[0]))[:-1]
    corners = _corners(loop, slack) & (loop[:, 0] > 1)
    moved = loop.copy()
    moved[corners] += _sharpening(loop, corners)
    kept = corners | ~ndimage.maximum_filter1d(corners, 2 * ROUNDED - 1, mode="wrap")
    line, corners = _right_half(moved[kept], corners[kept])
    corners[[0, -1]] = True
    pieces = [line[start : end + 1] for start, end in pairwise(np.flatnonzero(corners))]
    straight = [_is_straight(piece, slack) for piece in pieces]
    for piece in compress(pieces, straight):
        # The pieces share their ends, so the neighbours follow.
        span = np.abs(piece[-1] - piece[0])
        square = span < np.minimum(2 * slack, 0.04 * span.max())
        piece[:, square] = piece[:, square].mean(axis=0)
    pieces = [piece[[0, -1]] if ruled else piece for piece, ruled in zip(pieces, straight, strict=True)]
    return [_fair(spaced(piece, lengths(piece)), slack) * PITCH for piece in pieces]
