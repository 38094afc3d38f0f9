"""Random thin round shells: plates, hats, bells, funnels, goblets, lampshades and umbrellas."""

import numpy as np

from ..engine.data import Mesh, unit
from ..engine.frame import Array
from .parts import Random, ball, join, lathe, place, uncapped


def _wall(brimmed: bool, rng: Random) -> Array:
    """Radii and heights (n, 2) from the edge of the floor at height 0 to the rim."""
    along, floor = np.linspace(0, 1, 12), rng.choice([rng.uniform(0.07, 0.2), rng.uniform(0.3, 0.95)])
    angle = along * rng.choice([1.57, rng.uniform(1, 2.2)])
    bowl, cone, flare = (np.sin(angle), (1 - np.cos(angle)) / (1 - np.cos(angle[-1]))), (along,) * 2, (along**3, along)
    out, up = (bowl, cone, flare)[rng.choice(3, p=[0.45, 0.4, 0.15])]
    wall = np.column_stack([floor + (1 - floor) * out, up * rng.choice([rng.uniform(0.2, 1), rng.uniform(0.8, 2.2)])])
    if brimmed:
        curl = rng.choice([0, 0, rng.uniform(-0.5, 0.3)])
        wall = np.vstack([wall, wall[-1] + rng.uniform(0.2, 1) * np.column_stack([along, curl * along**2])[1::2]])
    return wall


def _stem(start: float, end: float, rng: Random) -> Mesh:
    """A stick from the height `start` to `end`, where it mostly has a foot."""
    thick, foot = rng.uniform(0.04, 0.12), rng.uniform(0.5, 0.9) * (rng.random() < 0.8)
    above = np.array([rng.uniform(0.05, 0.3), rng.uniform(0.03, 0.05), 0]) * np.sign(start - end)
    return lathe(np.array([thick, thick, foot, foot]).clip(thick), np.append(start, end + above))


def shell(rng: Random) -> Mesh:
    """A wall that opens upward or downward: bare, or with a spout, a knob or a stem."""
    brimmed, fitting = rng.random() < 0.3, rng.choice(["none", "spout", "knob", "stem"], p=[0.35, 0.15, 0.1, 0.4])
    wall, thick, length = _wall(brimmed, rng), rng.uniform(0.025, 0.09), rng.uniform(0.7, 2.5)
    # A bare cone or dome that stands on its rim is meant to be solid.
    upright = fitting != "knob" and (rng.random() < 0.5 or (fitting == "none" and not brimmed))
    spouted = fitting == "spout"
    if spouted:
        wall = np.vstack([(0.8 * wall[0, 0], -length / 2), wall])
    outside = wall + thick * unit(np.gradient(wall, axis=0))[:, ::-1] * (1, -1)
    outside[0, 1] = min(outside[0, 1], -thick)
    body = lathe(*np.vstack([outside, wall[::-1], outside[: int(spouted)]]).T)
    parts = [uncapped(body) if spouted else body]
    if fitting == "stem":
        parts.append(_stem(-thick / 2, -length if upright else wall[:, 1].max() + length, rng))
    elif fitting == "knob":
        parts.append(place(ball(), rng.uniform(0.1, 0.25), (0, 0, -thick - 0.08)))
    return place(join(*parts), (1, 1, 1 if upright else -1))
