"""Random machined parts: drilled plates and brackets, and things on an axle."""

import numpy as np

from ..engine.data import Mesh
from .parts import CIRCLE, Random, ball, join, pair, pierced, place, polygon, prism


def _drilled(wide: float, long: float, thick: float, rng: Random) -> Mesh:
    """A plate round the origin with these half sizes, and mostly a grid of round holes along Z."""
    if rng.random() < 0.12:
        return place(prism(), (wide, long, thick))
    counts = np.maximum(np.rint(np.array([wide, long]) / min(wide, long) * rng.choice([0.6, 1, 1, 2])), 1).clip(max=4)
    half = (wide, long) / counts
    hole = CIRCLE * half.min() * rng.uniform(0.15, 0.65)
    hole += (half - np.abs(hole).max()) * (0, rng.choice([0, rng.uniform(-0.5, 0.5)]))
    tile = pierced(hole, CIRCLE, half, thick, 2)
    middles = (2 * np.array(list(np.ndindex(*counts.astype(int)))) + 1 - counts) * half
    return join(*(place(tile, at=(*middle, 0)) for middle in middles))


def bracket(rng: Random) -> Mesh:
    """A drilled plate, perhaps with one or two more standing on it."""
    (wide, long), thick = rng.uniform(0.25, 1, 2), rng.choice([rng.uniform(0.03, 0.12), rng.uniform(0.05, 0.25)])
    parts, high = [_drilled(wide, long, thick, rng)], rng.uniform(0.25, 0.9)
    upright = place(_drilled(wide, high, thick, rng), at=(0, high + thick, 0))
    upright = Mesh(upright.vertices[:, [0, 2, 1]], upright.faces)
    for side in ([], [1], [1], [1, -1])[rng.integers(4)]:
        parts.append(place(upright, at=(0, side * (long + thick), -2 * thick)))
    return place(join(*parts), up=2 if len(parts) > 1 and rng.random() < 0.8 else int(rng.integers(3)))


def axle(rng: Random) -> Mesh:
    """A round shaft with wheels, weights or flanges near both ends."""
    thick, at = rng.uniform(0.03, 0.14), rng.uniform(0.3, 0.7)
    radius, parts = thick + rng.uniform(0.1, 0.6), []
    disc = [prism(CIRCLE), prism(CIRCLE), prism(polygon(6)), ball()][kind := rng.integers(4)]
    for _ in range(1 if kind > 1 else rng.integers(1, 4)):
        deep = radius if kind == 3 else rng.uniform(0.03, 0.16)
        parts.append(pair(place(disc, (deep, radius, radius), (at + deep, 0, 0), up=0)))
        at, radius = at + 2 * deep, max(radius * rng.uniform(0.6, 0.9), 1.3 * thick)
    shaft = place(prism(CIRCLE), (at + rng.choice([-0.02, rng.uniform(0.05, 0.25)]), thick, thick), up=0)
    return place(join(shaft, *parts), up=int(rng.choice(3, p=[0.2, 0.2, 0.6])))
