"""Random buildings and open structures."""

import itertools

import numpy as np

from ..engine.data import Mesh
from ..engine.frame import Array
from .parts import (
    CIRCLE,
    SQUARE,
    Random,
    around,
    ball,
    block,
    join,
    lathe,
    pair,
    place,
    polygon,
    prism,
    rod,
    skin,
    turned,
    walls,
)


def _roof(half: Array, rng: Random) -> Mesh:
    """Gabled, hipped, vaulted or flat, over walls that reach `half` (x, y) from the centre and end at Z = 0."""
    kind, (x, y), rise = (
        rng.integers(6),
        half + rng.choice([0, rng.uniform(0.03, 0.15)]),
        half[0] * rng.uniform(0.4, 1.4),
    )
    if kind == 0:
        rim = pair(
            join(
                block((x - 0.06, -y, 0), (x, y, 0.1)),
                *(block((0, s - 0.03, 0), (x, s + 0.03, 0.1)) for s in (0.03 - y, y - 0.03)),
            )
        )
        return rim if x == half[0] else block((-x, -y, 0), (x, y, rng.uniform(0.04, 0.15)))
    if kind == 1:
        ridge = np.array([x * rng.choice([0.01, 0.5]), max(y - x * rng.uniform(0.5, 1), 0.01)])
        return skin(np.array([np.c_[SQUARE * size, np.full(4, z)] for size, z in (((x, y), 0), (ridge, rise))]))
    profiles = (CIRCLE[:17], [(1, 0), (-1, 0.8), (-1, 0)], [(1, 0), (0.6, 0.7), (0, 1), (-0.6, 0.7), (-1, 0)])
    profile = np.array(profiles[rng.integers(3)] if kind == 2 else [(1, 0), (0, 1), (-1, 0)]) * (x, rise)
    gable = skin(np.array([np.insert(profile, 1, end, axis=1) for end in (-half[1], half[1])]))
    if y == half[1]:
        return gable
    slopes = [
        np.array([a, b, b + np.array((0, 0.06)), a + np.array((0, 0.06))]) for a, b in itertools.pairwise(profile)
    ]
    return join(gable, *(skin(np.array([np.insert(slope, 1, end, axis=1) for end in (-y, y)])) for slope in slopes))


def _facade(wide: float, high: float, floors: int, rng: Random) -> Mesh:
    """Windows, and perhaps ledges and a door, on the wall Y = 0."""
    count, out = max(round(2 * wide * floors / high * rng.uniform(0.6, 1.5)), 1), rng.uniform(0.008, 0.04)
    size = np.array([wide / count * rng.uniform(0.35, 0.8), out, high / floors * rng.uniform(0.15, 0.33)])
    window = place(prism(CIRCLE[::2] if rng.random() < 0.1 else SQUARE), size, up=1)
    if rng.random() < 0.5:
        window = join(window, place(window, rng.choice([0.75, 0.08]) ** np.array((1, 0, 0)) * (1, 1.4, 0.8)))
    door, parts = rng.integers(2 * count), []
    for column, floor in itertools.product(range(count), range(floors)):
        at = np.array([wide * ((2 * column + 1) / count - 1), 0, high * (floor + 0.55) / floors])
        parts.append(place(window, at=at))
        if (column, floor) == (door, 0):
            parts[-1] = block((at[0] - size[0], -out, 0), at + size)
            if rng.random() < 0.5:
                parts.append(block(at + size * (-1.4, 0, 1) - (0, rng.uniform(0.1, 0.3), 0), at + size * (1.4, 0, 1.3)))
    if rng.random() < 0.35:
        levels = high * np.arange(floors) / floors
        parts += [block((-wide - out, -out, z), (wide + out, 0, z + 0.04)) for z in levels]
    return join(*parts)


def _wing(half: Array, high: float, storey: float, rng: Random) -> Mesh:
    parts = [block((*-half, 0), (*half, high)), place(_roof(half, rng), at=(0, 0, high))]
    for quarter in range(4):
        if rng.random() < 0.7:
            facade = _facade(half[quarter % 2], high, max(round(high / storey), 1), rng)
            parts.append(turned(place(facade, at=(0, -half[1 - quarter % 2], 0)), 90 * quarter))
    return join(*parts)


def house(rng: Random) -> Mesh:
    """Roofed blocks with windows, and perhaps a chimney, a porch and a plinth."""
    half, high, storey = rng.uniform((0.5, 0.5), (0.9, 1.3)), rng.uniform(0.5, 1.5) ** 2 + 0.4, rng.uniform(0.5, 0.9)
    parts = [_wing(half, high, storey, rng)]
    for _ in range(rng.choice(3, p=(0.45, 0.4, 0.15))):
        size, quarter = half.min() * rng.uniform(0.35, 0.95, 2), rng.integers(4)
        at = (rng.choice((-1, 0, 1)) * (half[quarter % 2] - size[0]), -half[1 - quarter % 2] - size[1] * 0.7, 0)
        parts.append(turned(place(_wing(size, high * rng.uniform(0.4, 1.2), storey, rng), at=at), 90 * quarter))
    for _ in range(rng.integers(3)):
        spot, wide = rng.uniform(-0.7, 0.7, 2) * half, rng.uniform(0.05, 0.16)
        parts.append(block((*spot - wide, high), (*spot + wide, high + half[0] * rng.uniform(0.3, 1.3))))
    if rng.random() < 0.3:
        y, z, x = -half[1] - rng.uniform(0.25, 0.6), min(storey, high), half[0] * rng.uniform(0.4, 0.95)
        porch = join(block((-x, y, z - 0.06), (x, 0, z)), pair(block((x - 0.07, y, 0), (x, y + 0.07, z))))
        parts.append(porch)
    if rng.random() < 0.3:
        corners, margin = join(*parts).vertices, rng.uniform(0, 0.25)
        parts.append(block((*corners.min(axis=0)[:2] - margin, -0.08), (*corners.max(axis=0)[:2] + margin, 0)))
    return join(*parts)


def tower(rng: Random) -> Mesh:
    """Round, square or many-sided tiers, under a spire, a dome or battlements."""
    sides = rng.choice([4, 4, 6, 8, 12, 32, 32])
    section, radius, level, parts = SQUARE if sides == 4 else polygon(sides), rng.uniform(0.4, 1), 0.0, []
    for _ in range(rng.integers(1, 5)):
        high, top = rng.uniform(0.3, 1.2), radius * rng.choice([1, 1, rng.uniform(0.65, 1)])
        if rng.random() < 0.2:
            post = rod((radius * 0.85, 0, level), (top * 0.85, 0, level + high), rng.uniform(0.03, 0.08))
            parts.append(
                turned(place(around(post, 4), (1.4, 1.4, 1)), 45) if sides == 4 else around(post, min(sides, 8))
            )
        else:
            parts.append(lathe(np.array([radius, top]), level + np.array([0, high]), section))
            if rng.random() < 0.5:
                parts.append(
                    around(place(prism(), (0.1, top, high / 5), (0, -0.03, level + high / 2)), rng.choice([1, 4]))
                )
        ledge = rng.uniform(0.04, 0.2)
        parts.append(lathe(np.full(2, top * rng.uniform(1, 1.3)), level + high + np.array([0, ledge]), section))
        radius, level = top * rng.uniform(0.6, 1), level + high + ledge
    caps = (
        lathe(np.array([1.2, 0.01]), np.array([0, rng.uniform(0.5, 2.5)]), section),
        place(ball(), (1, 1, rng.uniform(0.5, 1))),
        around(block((-0.25, 0.75, 0), (0.25, 1, 0.3)), 4 if sides == 4 else 8),
    )
    return join(*parts, place(caps[rng.integers(3)], radius, (0, 0, level - 0.01)))


def _trellis(wide: float, high: float, bar: float, rng: Random) -> Mesh:
    """Posts, rails and braces in the plane Y = 0."""
    section = SQUARE if rng.random() < 0.7 else CIRCLE[::3]
    posts, thin = np.linspace(-wide, wide, rng.choice([2, 2, 3, 4, 7])), bar * rng.uniform(0.3, 0.9)
    rails = np.linspace(high * rng.uniform(0.02, 0.5), high * rng.uniform(0.8, 1), rng.choice([2, 2, 3, 5]))
    parts = [rod((x, 0, 0), (x, 0, high), bar if abs(x) == wide else thin, section) for x in posts]
    parts += [rod((-wide, 0, z), (wide, 0, z), thin, section) for z in rails]
    fill = rng.integers(5)
    if fill < 2 and len(posts) * len(rails) < 13:
        for (left, right), (low, top) in itertools.product(itertools.pairwise(posts), itertools.pairwise(rails)):
            braces = [(left, right), (right, left)][: fill + 1]
            parts += [rod((a, 0, low), (b, 0, top), thin * 0.8, section) for a, b in braces]
    elif fill == 2:
        parts.append(block((-wide, -thin / 2, rails[-2]), (wide, thin / 2, rails[-1])))
    return join(*parts)


def frame(rng: Random) -> Mesh:
    """Fences, scaffolds, stalls and pylons."""
    (x, y), high, bar = rng.uniform(0.3, 1, 2), rng.uniform(0.6, 2), rng.uniform(0.02, 0.08)
    long, short = _trellis(x, high, bar, rng), _trellis(y, high, bar, rng)
    if rng.random() < 0.15:
        return join(long, pair(block((x - bar, -0.3, 0), (x + bar, 0.3, bar))))
    parts = [walls(x, y, long, short, int(rng.integers(3)))]
    for level in (high, 0, high * rng.uniform(0.3, 0.6))[: rng.integers(1, 4)]:
        parts.append(block((-x - bar, -y - bar, level - bar), (x + bar, y + bar, level + bar)))
    body = join(*parts)
    if rng.random() < 0.25:
        return place(body, 1 - rng.uniform(0.2, 0.7) * body.vertices[:, 2:] / high * (1, 1, 0))
    return join(body, place(_roof(np.array([x, y]), rng), at=(0, 0, high))) if rng.random() < 0.4 else body
