"""Close the gaps where strokes do not quite meet, and trim those that run too far."""

import numpy as np
from scipy import ndimage

from ..frame import Array
from . import raster
from .tremor import trembles

#: Radii of the balls that try to roll in through a gap, as shares of the figure's size.
BALLS = (0.005, 0.01, 0.018, 0.03, 0.05, 0.08)
#: Likewise, the balls for an outline that is still open after those, and the length of bare line that shows it.
WIDE_BALLS, WIDE_OPEN = (0.12, 0.17), 0.75
#: A chamber is a leak if it is this many times wider than the ball that it traps ...
ROOMY = 1.5
#: ... and this share of its wall is a bare line. The walls between two legs have a body behind them.
BARE_WALL = 0.2
#: A gap that traps a ball of up to this size is a slip if the hand is unsteady, or if so many pixels of the wall are
#: bare, as at the end of a stroke that stops short.
SLIP_BALL, STUB_PX = 0.01, 3
#: The longest overshoot, as a share of the figure's size.
OVERSHOOT = 0.07
#: A stroke that stays this close to the body doubles its outline, as a share of the figure's size.
DOUBLED = 0.035
#: A gap in an inner line is closed if a ball of this radius cannot pass, and a larger fits on both sides, in pixels.
NECK_PX, ROOM_PX = 2.5, 4


def bare_lines(filled: Array, pen_px: float) -> Array:
    """The strokes of `filled` that have paper on both sides."""
    reach = int(pen_px * 0.6) + 1
    return filled & ~raster.grow(raster.shrink(filled, reach), reach + 1)


def loose_ends(filled: Array, pen_px: float) -> Array:
    """(k, 2) the rows and columns at which bare lines end."""
    ends = raster.tips(filled, round(pen_px) + 2)
    return ends[bare_lines(filled, pen_px)[tuple(ends.T)]]


def fill_outline(marked: Array, pen_px: float, size_px: float) -> Array:
    """All that `marked` encloses, or would if its gaps were closed."""
    filled = raster.fill(marked)
    careless, bare_px = trembles(filled), bare_lines(filled, pen_px).sum() / pen_px
    largest = BALLS[-1] if bare_px >= 0.05 * size_px else SLIP_BALL * (careless or bare_px > 0)
    if largest:
        filled = _without_leaks(filled, tuple(share for share in BALLS if share <= largest), pen_px, size_px, careless)
    if bare_px >= WIDE_OPEN * size_px and bare_lines(filled, pen_px).sum() / pen_px >= WIDE_OPEN * size_px:
        filled = _without_leaks(filled, WIDE_BALLS, pen_px, size_px, careless)
    return filled


def _without_leaks(filled: Array, balls: tuple[float, ...], pen_px: float, size_px: float, careless: bool) -> Array:
    """`filled` and each leak that traps one of the `balls`."""
    margin = int(balls[-1] * size_px) + 4
    filled = np.pad(filled, margin)
    clearance = None
    for share in balls:
        ball = max(share * size_px, 1.5)
        if clearance is None:
            clearance = raster.depth(~filled)
            bare = raster.depth(~bare_lines(filled, pen_px)) <= clearance
        rooms, count = raster.label(clearance > ball)
        if count == 1:
            continue
        wall = (rooms > 0) & (clearance <= ball + 1.5)
        bare_wall, whole_wall = (np.bincount(rooms[wall], weights, count + 1) for weights in (bare[wall], None))
        slips = (share <= SLIP_BALL) & (careless | (bare_wall > STUB_PX))
        inner = rooms[(clearance > ROOMY * ball) & (rooms != rooms[0, 0])]
        leaks = ((bare_wall > BARE_WALL * whole_wall) | slips) & (np.bincount(inner, None, count + 1) > 0)
        if leaks.any():
            # Each room gets the paper nearest to it, which shuts a gap along a straight line.
            away = raster.depth(~leaks.take(rooms))
            filled = raster.fill(filled | (away <= np.minimum(raster.depth(rooms == 0), ball + 1.5)))
            clearance = None
    return filled[margin:-margin, margin:-margin]


def necks(blank: Array) -> Array:
    """The pixels that plug each small gap in a line between two roomy parts of a `blank` area."""
    rooms, count = raster.label(raster.least(blank, raster.disc(NECK_PX)), diagonally=True)
    roomy, areas = raster.shrink(blank, ROOM_PX), raster.label(blank)[0]
    area_of = np.zeros(count + 1, int)
    area_of[rooms[roomy]] = areas[roomy]
    joined = (np.bincount(area_of)[area_of] > 1) & (area_of > 0)
    found = np.zeros_like(blank)
    if joined.any():
        rooms = np.where(joined, np.arange(count + 1), 0)[rooms]
        first, last = raster.parts_in_reach(rooms, raster.disc(2.2 * NECK_PX))
        at = np.nonzero(blank & (first < last) & (rooms == 0))
        found[at] = (area_of[first[at].astype(int)] == areas[at]) & (area_of[last[at].astype(int)] == areas[at])
    return found


def join_doubled(filled: Array, depth: Array, pen_px: float, size_px: float) -> Array:
    """`filled` with the slit closed behind each stroke that runs close alongside the body."""
    reach = int(DOUBLED * size_px)
    lines, count = raster.label(bare_lines(filled, pen_px), diagonally=True)
    strays = np.bincount(lines[~raster.grow(depth > 3 * pen_px, reach + int(3 * pen_px))], minlength=count + 1) > 0
    long = np.array([False] + [max(lines[window].shape) > 2 * reach for window in ndimage.find_objects(lines)])
    doubled = (long & ~strays)[lines]
    if not doubled.any():
        return filled
    closed = raster.shrink(raster.grow(filled, reach // 2), reach // 2)
    return raster.fill(filled | (closed & raster.grow(doubled, reach)))


def overshoots(filled: Array, depth: Array, pen_px: float, size_px: float) -> Array:
    """Short bare lines that continue the outline past a corner. An aerial or a tapering tip is none."""
    stubs, _ = raster.label(bare_lines(filled, pen_px), diagonally=True)
    found = np.zeros_like(filled)
    for index, window in enumerate(ndimage.find_objects(stubs), 1):
        pixels = np.argwhere(stubs[window] == index) + [span.start for span in window]
        if not 1.5 * pen_px < max(stubs[window].shape) < OVERSHOOT * size_px or len(pixels) < 4:
            continue
        middle = pixels.mean(axis=0)
        along = np.linalg.svd(pixels - middle, full_matrices=False)[2][0]
        length = np.ptp(pixels @ along)
        probe = max(length, 4 * pen_px)
        ends = middle + np.outer((1, -1), along) * (length / 2 + probe)
        across = along[::-1] * (1, -1) * probe
        ahead, left, right = (ndimage.map_coordinates(depth, (ends + k * across).T, order=0) for k in (0, 1, -1))
        end = int(np.argmax(left + right + ahead))
        runs_on_outline = ahead[end] < 0.35 * probe and min(left[end], right[end]) == 0
        if runs_on_outline and max(left[end], right[end]) > 0.5 * probe and ahead[1 - end] == 0:
            found[tuple(pixels.T)] = True
    return found
