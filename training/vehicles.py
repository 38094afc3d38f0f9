"""Random wheeled vehicles."""

import numpy as np

from ..engine.data import Mesh
from .parts import CIRCLE, SQUARE, Random, ball, block, join, lathe, pair, place, prism, rod, skin


def _cabin(x: float, front: float, back: float, high: float, rng: Random) -> Mesh:
    """From Z = 0 up: closed and glazed, or a roof on pillars."""
    low = np.c_[SQUARE * (x, (back - front) / 2) + (0, (back + front) / 2), np.zeros(4)]
    top = low * (rng.uniform(0.75, 1), 1, 1) + (0, 0, high)
    top[:, 1] += np.repeat(rng.uniform(0, 0.3, 2) * (-1, 1), 2) * (back - front)
    if rng.random() < 0.3:
        pillars = (rod(a * (0.92, 1, 1), b * (0.92, 1, 1), 0.025) for a, b in zip(low, top, strict=True))
        return join(*pillars, skin(np.array([top - (0, 0, 0.02), top + np.array((0, 0, 0.03))])))
    shell = skin(np.array([low, top]))
    middle = shell.vertices.mean(axis=0)
    panes = (place(place(shell, at=-middle), scale, middle) for scale in ((1.04, 0.8, 0.7), (0.8, 1.04, 0.7)))
    return join(shell, *panes)


def vehicle(rng: Random) -> Mesh:
    """Cars, trucks, tractors and carts."""
    x, high, radius = rng.uniform(0.3, 0.55), rng.uniform(0.12, 0.45), rng.uniform(0.13, 0.3)
    parts = [block((-x, -1, 0), (x, 1, high), ball(rng.uniform(0.2, 0.6)) if rng.random() < 0.5 else None)]
    front, tall = rng.uniform(-0.95, -0.2), rng.uniform(0.2, 0.6)
    back = rng.uniform(front + 0.5, 0.95)
    parts.append(place(_cabin(x * 0.92, front, back, tall, rng), at=(0, 0, high * 0.9)))
    if back < 0.4:
        wall = high + tall * 0.4
        loads = (
            block((-x, back + 0.05, high), (x, 1, high + tall * rng.uniform(0.9, 1.6))),
            block((-x, back + 0.05, high), (x, 1, high + 2 * x), place(prism(CIRCLE), up=1)),
            pair(join(block((x - 0.04, back, 0), (x, 1, wall)), block((0, 0.96, 0), (x, 1, wall)))),
        )
        parts.append(loads[rng.integers(3)])
    wheel = lathe(np.array([0.55, 0.6, 1, 1, 0.6, 0.55]), np.array([-0.6, -1, -1, 1, 1, 0.6]), CIRCLE[::2])
    wide = rng.uniform(0.04, 0.12)
    track, axles = x + wide * rng.uniform(-0.7, 1.3), [rng.uniform(-0.7, -0.5), rng.uniform(0.5, 0.75)]
    for y in axles + ([axles[1] - 2.2 * radius] if rng.random() < 0.25 else []):
        parts += [
            pair(place(wheel, (wide, radius, radius), (track, y, 0), up=0)),
            rod((-track, y, 0), (track, y, 0), 0.03),
        ]
    extras = [
        pair(place(ball(), (0.07, 0.04, 0.05), (x * 0.65, -0.98, high * 0.6))),
        block((-x, -1.05, 0), (x, -0.9, 0.07)),
        pair(block((x * 0.8, front, high + 0.05), (x + 0.1, front + 0.04, high + 0.12))),
    ]
    return join(*parts, *(part for part in extras if rng.random() < 0.5))
