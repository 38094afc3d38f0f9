"""Random cabinets, shelves, stands, seats and sofas."""

import itertools

import numpy as np

from ..engine.data import Mesh
from .parts import CIRCLE, SQUARE, Random, around, ball, block, join, lathe, limb, pair, place, prism, rod


def _feet(x: float, y: float, high: float, rng: Random) -> Mesh:
    """Four legs from Z = 0 down."""
    size, inset = rng.uniform(0.025, 0.06), rng.choice([0, rng.uniform(0, 0.1)])
    leg = place(prism(SQUARE if rng.random() < 0.6 else CIRCLE[::2], rng.choice([1, 0.6])), (size, size, -high / 2))
    return pair(join(*(place(leg, at=(x - size - inset, s * (y - size - inset), -high / 2)) for s in (-1, 1))))


def cabinet(rng: Random) -> Mesh:
    """A carcass whose bays have doors, drawers or nothing, with or without a back."""
    x, y, high, board = rng.uniform(0.35, 1), rng.uniform(0.2, 0.5), rng.uniform(0.5, 2), rng.uniform(0.012, 0.04)
    walls, closed = np.linspace(-x, x, rng.integers(2, 5)), rng.choice([0, 0.5, 1])
    parts = [block((at - board, -y, 0), (at + board, y, high)) for at in walls]
    lip = board + rng.choice([0, 0.04])
    parts.append(block((-x - lip, -y - lip + board, high), (x + lip, y, high + 2 * board)))
    backed, shelves = rng.random() < 0.6, rng.integers(1, 6)
    for left, right in itertools.pairwise(walls):
        if len(walls) > 2 and rng.random() < 0.15:
            continue
        shelves = rng.integers(1, 6) if rng.random() < 0.3 else shelves
        for low, top in itertools.pairwise(np.linspace(0, high, shelves + 1)):
            parts.append(block((left, -y, low), (right, y, low + 2 * board)))
            shut = rng.random() < closed
            if backed or shut:
                parts.append(block((left, y - board, low), (right, y, top)))
            if shut:
                parts.append(block((left + board, -y - 0.015, low + board), (right - board, y, top - board)))
                at = ((left + right) / 2, -y - 0.03, (low + top) / 2)
                parts.append(place(prism(), (0.3 * (right - left) * board / 0.04, 0.025, 0.015), at))
            elif rng.random() < 0.2:
                end = (
                    left + (right - left) * rng.uniform(0.3, 0.8),
                    y * 0.7,
                    low + (top - low) * rng.uniform(0.4, 0.8),
                )
                parts.append(block((left + 2 * board, -y * 0.7, low), end))
    if rng.random() < 0.55:
        parts.append(_feet(x + board, y, rng.uniform(0.25, 0.9) ** 2, rng))
    return join(*parts)


def shelves(rng: Random) -> Mesh:
    """Boards between four posts or two sides: racks, trolleys and side tables."""
    x, y, bar = rng.uniform(0.4, 1.2), rng.uniform(0.2, 0.6), rng.uniform(0.02, 0.06)
    count, board = rng.integers(2, 6), rng.uniform(0.012, 0.05)
    levels = np.linspace(rng.uniform(-1, -0.4), 1 - board - rng.choice([0, 0, 0.15]), count)
    levels[1:-1] += rng.normal(0, 0.06, count - 2)
    over = rng.choice([-bar, 0, 0, bar])
    boards = [place(prism(), (x + over, y + over, board), (0, 0, level)) for level in levels]
    if rng.random() < 0.2:
        return join(*boards, pair(place(prism(), (bar, y, 1), (x - bar, 0, 0))))
    post = prism(SQUARE if rng.random() < 0.7 else CIRCLE[::2])
    return join(*boards, *(pair(place(post, (bar, bar, 1), (x - bar, side * (y - bar), 0))) for side in (-1, 1)))


def stand(rng: Random) -> Mesh:
    """A top, shade or seat on a column or on splayed legs: tables, lamps, stools and office chairs."""
    radius, high, bar = rng.uniform(0.25, 0.9), rng.uniform(0.6, 1.6), rng.uniform(0.02, 0.07)
    section = CIRCLE if rng.random() < 0.7 else SQUARE
    spread, count, kind = radius * rng.uniform(0.5, 1), rng.choice([3, 4, 4, 5]), rng.integers(4)
    if kind == 0:
        leg = rod((0, spread, 0), (0, radius * rng.uniform(0.3, 0.7), high), bar, CIRCLE[::4])
        parts = [around(leg, count)]
    else:
        radii = bar * (rng.uniform(0.7, 2.5, 9) if rng.random() < 0.3 else np.ones(2))
        parts = [lathe(radii, np.linspace(0.05, high, len(radii)))]
        spoke = limb([(0, 0, rng.uniform(0.08, 0.35)), (0, spread * 0.7, 0.1), (0, spread, 0)], [bar, bar * 0.7])
        foot = lathe(np.array([spread, spread, bar]), np.array([0, 0.05, rng.choice([0.051, 0.25])]), section)
        parts.append(around(spoke, count) if kind == 1 else foot)
    top = rng.integers(4)
    if top == 0:
        taper, tall = rng.uniform(0.3, 1), radius * rng.uniform(0.5, 1.2)
        shade = lathe(radius * np.array([0.9, 1, taper, taper * 0.9]), np.array([0.02, 0, tall, tall]), section)
        parts.append(place(shade, at=(0, 0, high - 0.05)))
    else:
        slab = ball(rng.uniform(0.3, 0.7)) if top == 1 else prism(section)
        parts.append(place(slab, (radius, radius, rng.uniform(0.02, 0.1)), (0, 0, high)))
        if top == 1:
            back = radius * rng.uniform(0.5, 1.2)
            parts.append(rod((0, radius * 0.9, high), (0, radius, high + back * 1.5), bar))
            parts.append(place(slab, (radius * 0.9, 0.07, back), (0, radius, high + back * rng.uniform(1, 1.5))))
    return join(*parts)


def sofa(rng: Random) -> Mesh:
    """Armchairs, sofas and beds."""
    x, y, seat = rng.uniform(0.4, 1.2), rng.choice([0.4, 0.45, 0.5, 1.1]), rng.uniform(0.15, 0.4)
    cushion, thick = prism() if rng.random() < 0.4 else ball(rng.uniform(0.2, 0.5)), rng.uniform(0.06, 0.25)
    parts = [block((-x, -y, 0), (x, y, seat * 0.7)), _feet(x, y, rng.uniform(0.2, 0.65) ** 2, rng)]
    high = seat + rng.uniform(0.25, 0.8)
    back = [block((-x, y - thick, 0), (x, y, high), cushion)]
    for left, right in itertools.pairwise(np.linspace(-x, x, max(round(x * rng.uniform(1, 2.5)), 1) + 1)):
        parts.append(block((left, -y - 0.02, seat * 0.5), (right, y - thick, seat), cushion))
        back.append(block((left, y - 1.7 * thick, seat), (right, y - 0.5 * thick, high), cushion))
    rest = join(*back[: None if rng.random() < 0.5 else 1])
    parts.append(place(rest, at=rng.choice([0, 0.1, 0.25]) * rest.vertices[:, 2:] * (0, 1, 0)))
    arm, kind = seat + (high - seat) * rng.uniform(0.3, 0.9), rng.integers(4)
    if kind == 0:
        parts.append(
            pair(join(block((x, -y, arm - 0.05), (x + 0.08, y, arm)), block((x, -y, 0), (x + 0.05, 0.05 - y, arm))))
        )
    elif kind < 3:
        parts.append(pair(block((x - 0.02, -y, 0), (x + thick, y, arm), cushion)))
    return join(*parts)


def seat(rng: Random) -> Mesh:
    """A table, stool or chair."""
    wide, deep, high = rng.uniform(0.4, 1), rng.uniform(0.4, 0.6), rng.uniform(0.5, 1.1)
    bar, rod = rng.uniform(0.025, 0.07), prism(SQUARE if rng.random() < 0.6 else CIRCLE[::2])
    x, y, splay = wide - bar * 1.5, deep - bar * 1.5, rng.choice([0, 0, rng.uniform(0, 0.2)])
    legs = [place(rod, (bar, bar, high / 2), (x, side * y, -high / 2)) for side in (-1, 1)]
    if rng.random() < 0.5:
        level = -high * rng.uniform(0.4, 0.8)
        legs.append(place(rod, (bar * 0.7, y, bar * 0.7), (x, 0, level), up=1))
        legs += [place(rod, (x / 2, bar * 0.7, bar * 0.7), (x / 2, s * y, level), up=0) for s in (-1, 1)]
    base = pair(join(*legs))
    base = place(base, 1 - splay * base.vertices[:, 2:] * (1, 1, 0))
    parts = [base, place(prism(), (wide, deep, rng.uniform(0.025, 0.09)))]
    if rng.random() < 0.7:
        back = rng.uniform(0.6, 1.3)
        rest = [pair(place(rod, (bar, bar, back / 2), (x, y, back / 2)))]
        slat = back * rng.uniform(0.04, 0.25)
        rest.append(place(prism(), (x, bar * 0.7, slat), (0, y, back - slat)))
        count, upright = rng.integers(0, 5), rng.random() < 0.5
        for share in np.arange(1, count + 1) / (count + 1):
            size = (bar, bar / 2, back / 2) if upright else (x, bar / 2, bar)
            at = (x * (2 * share - 1), y, back / 2) if upright else (0, y, share * (back - 2 * slat))
            rest.append(place(prism(), size, at))
        if rng.random() < 0.3:
            rest.append(pair(place(prism(), (bar, y, bar * 0.7), (x, 0, 0.4))))
            rest.append(pair(place(rod, (bar, bar, 0.2), (x, -y, 0.2))))
        joined = join(*rest)
        parts.append(place(joined, at=rng.uniform(0, 0.2) * joined.vertices[:, 2:] * (0, 1, 0)))
    return join(*parts)
