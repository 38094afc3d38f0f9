"""Random things as a workshop makes them: turned, sawn, bent or set round a hub."""

import numpy as np
from scipy.interpolate import CubicSpline

from ..engine.data import Mesh, unit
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
    limb,
    pair,
    place,
    polygon,
    prism,
    skin,
    turned,
)


def _on_any_side(mesh: Mesh, upright: float, rng: Random) -> Mesh:
    return place(mesh, up=2 if rng.random() < upright else int(rng.integers(2)))


def turning(rng: Random) -> Mesh:
    """A stack of drums, cones, domes and beads, round or faceted, perhaps hollow or with a bail."""
    profile, level, radius = [], 0.0, rng.uniform(0.2, 1)
    for _ in range(rng.integers(1, 6)):
        radius = rng.uniform(0.08, 1) if rng.random() < 0.5 else np.clip(radius * rng.uniform(0.8, 1.2), 0.06, 1)
        height, end = rng.exponential(0.4) + 0.04, rng.choice([radius, rng.uniform(0.06, 1)])
        along = np.linspace(0, 1, rng.choice([2, 7]))
        bulge = rng.uniform(-0.1, 0.4) * min(height, radius) * np.sin(np.pi * along)
        radii = (radius + (end - radius) * along ** rng.choice([1, 2, 3]) + bulge).clip(0.03)
        profile.append(np.column_stack([radii, level + height * along]))
        level, radius = level + height, end
    outer = np.vstack(profile)
    if radius > 0.4 and rng.random() < 0.5:
        inner = outer[outer[:, 1] > level * rng.uniform(0.03, 0.5)][::-1] * (rng.uniform(0.75, 0.93), 1)
        outer = np.vstack([outer, inner, inner[-1:] - (0, 0.3 * height)])
    section = [CIRCLE, CIRCLE, polygon(rng.choice([6, 8, 10, 12, 16])), polygon(rng.choice([4, 4, 6, 8]))]
    parts = [lathe(outer[:, 0], outer[:, 1], section[rng.integers(4)])]
    if rng.random() < 0.15:
        arch = CIRCLE[:17:4] * (radius, rng.uniform(0.3, 0.9)) + (0, level - 0.05)
        parts.append(limb(np.insert(arch, 1, 0, axis=1), np.full(2, rng.uniform(0.025, 0.08))))
    return _on_any_side(join(*parts), 0.85, rng)


def _sweep(path: Array, section: Array) -> Mesh:
    """`section` (n, 2), as (across the path, along Z), carried along a flat `path` (m, 2)."""
    along = unit(np.gradient(path, axis=0))
    flat = path[:, None] + section[:, :1] * (along[:, None, ::-1] * (1, -1))
    return skin(np.dstack([flat, np.broadcast_to(section[:, 1], flat.shape[:2])]))


def bent(rng: Random) -> Mesh:
    """A wire, band or sheet bent to a loop, a hook or a wave, perhaps with knobs at its ends."""
    if rng.random() < 0.55:
        angles = np.linspace(-1, 1, 41) * rng.choice([np.pi, rng.uniform(1.3, 2.8)])
        path = np.column_stack([np.sin(angles), np.cos(angles)])
        path = path / np.linalg.norm(path, rng.choice([2, 2, 5]), axis=1, keepdims=True) * rng.uniform(0.5, 1, 2)
    else:
        turns = np.cumsum(rng.normal(0, 0.9, rng.integers(3, 6)))
        knots = np.cumsum(0.6 * np.column_stack([np.cos(turns), np.sin(turns)]), axis=0)
        path = CubicSpline(np.linspace(0, 1, len(knots)), knots)(np.linspace(0, 1, 30))
    thick = rng.uniform(0.025, 0.16)
    size = (thick, rng.choice([thick, rng.uniform(0.1, 0.8)]))
    parts = [_sweep(path, (CIRCLE[::2] if rng.random() < 0.5 else SQUARE) * size)]
    if rng.random() < 0.35:
        knob = place(ball(rng.uniform(0.3, 1)), thick + rng.uniform(0.08, 0.35, 3))
        parts += [place(knob, at=(*end, 0)) for end in path[[0, -1]]]
    return _on_any_side(join(*parts), 0.3, rng)


def sawn(rng: Random) -> Mesh:
    """Outlines cut from boards of several thicknesses and glued together."""
    parts, mirrored = [], rng.random() < 0.5
    for k in range(rng.integers(1, 4)):
        count = rng.integers(4, 12)
        rim = polygon(count) * rng.uniform(0.45, 1, (count, 1))
        if rng.random() < 0.45:
            rim = CubicSpline(np.arange(count + 1), np.vstack([rim, rim[:1]]), bc_type="periodic")(
                np.arange(5 * count) / 5
            )
        elif rng.random() < 0.5:
            rim = np.round(rim * 3) / 3 + 0.01 * rim
        size = rng.uniform((0.3, 0.3, 0.03), (1, 1, 0.5)) * 0.8**k
        board = place(prism(rim), size, rng.normal(0, 0.35, 3) * (1, 1, 0) * bool(k))
        parts.append(pair(board) if mirrored else board)
    return _on_any_side(join(*parts), 0.25, rng)


def radial(rng: Random) -> Mesh:
    """Teeth, blades, spokes or legs round a hub, perhaps with a rim or a shaft."""
    hub, deep = rng.uniform(0.12, 0.8), rng.uniform(0.04, 0.3)
    size = np.array([(1 - hub) * 0.6, rng.uniform(0.04, 0.3) * (1.1 - hub), deep * rng.uniform(0.15, 1)])
    spoke = place(prism() if rng.random() < 0.5 else ball(), size)
    angles = rng.normal(0, 0.5, 2) * (rng.random(2) < 0.4)
    spoke = place(turned(spoke, np.degrees(angles), "xy"), at=(1 - size[0], 0, 0))
    parts = [place(prism(CIRCLE), (hub, hub, deep)), around(spoke, int(rng.integers(3, int(6 + 12 * hub))))]
    if rng.random() < 0.35 and not angles[1]:
        parts.append(_sweep(np.vstack([CIRCLE, CIRCLE[:1]]), CIRCLE[::4] * (rng.uniform(0.05, 0.2), deep)))
    if rng.random() < 0.4:
        shaft = hub * rng.uniform(0.3, 0.7)
        parts.append(block((-shaft, -shaft, 0), (shaft, shaft, rng.normal(0, 1)), prism(CIRCLE)))
    return _on_any_side(join(*parts), 0.5, rng)


def cup(rng: Random) -> Mesh:
    """Mugs, cups, pots and pails: a plain round wall on a flat base, open, with handles or a bail."""
    top, along = rng.uniform(0.45, 1.1) * rng.choice([1, 1, 1, 1.6]), np.linspace(0, 1, 9)
    base, bow = top * rng.choice([1, 1, rng.uniform(0.5, 1), rng.uniform(0.7, 1.25)]), rng.choice([1, 1, 2.5])
    radii, heights = top + (base - top) * (1 - along) ** bow, 2 * along - 1
    profile, wall = np.column_stack([radii, heights]), rng.uniform(0.05, 0.14)
    profile = np.vstack([profile, np.column_stack([radii - wall, heights.clip(wall - 1)])[::-1]])
    body, thick, kind = lathe(profile[:, 0], profile[:, 1]), rng.uniform(0.04, 0.12), rng.random()
    section = (CIRCLE[::2] if rng.random() < 0.6 else SQUARE) * (thick, thick * rng.uniform(1, 1.8))
    half = CIRCLE[: len(CIRCLE) // 2 + 1, ::-1]
    arch = half / np.linalg.norm(half, rng.choice([2, 2, 3, 6]), axis=1, keepdims=True)
    if kind < 0.15:
        path = arch[:, ::-1] * (top + thick / 2, rng.uniform(0.5, 1.1)) + (0, 0.9)
    else:
        span = rng.uniform(0.3, 0.75)
        level = span * arch[:, 1] + rng.uniform(-0.3, 1) * (0.85 - span)
        path = np.column_stack([np.interp(level, heights, radii) + arch[:, 0] * rng.uniform(0.35, 0.8), level])
        path[:, 0] -= wall / 2
    handle = turned(_sweep(path, section), 90, "x")
    return join(body, pair(handle) if kind > 0.85 else handle)


def vessel(rng: Random) -> Mesh:
    """A turned form, perhaps hollow, perhaps with handles and a spout."""
    knots, heights = rng.integers(3, 8), np.linspace(-1, 1, 28)
    widths = rng.uniform(0.25, 1, knots) * rng.uniform(0.45, 1.3)
    radii = CubicSpline(np.linspace(-1, 1, knots), widths, bc_type="natural")(heights).clip(0.08)
    if rng.random() < 0.4:
        radii *= np.sqrt(1 - (1 - (heights + 1.02).clip(0, 0.5) / 0.5) ** 2)
    profile = np.column_stack([radii, heights])
    if rng.random() < 0.35:
        profile = np.vstack([profile, (profile * (0.85, 1))[: rng.integers(2, 20) : -1]])
    parts = [lathe(profile[:, 0], profile[:, 1], CIRCLE * (1, rng.choice([1, 1, rng.uniform(0.6, 1)])))]
    if rng.random() < 0.65:
        low, high, reach = rng.integers(4, 13), rng.integers(18, 26), rng.uniform(0.3, 0.65)
        out, lift = radii[low:high].max() + reach * 0.8, rng.uniform(-0.1, 0.25)
        path = [(radii[low] - 0.03, heights[low]), (out - 0.1, heights[low + 2] + lift)]
        path += [(out, heights[high - 1] + lift), (radii[high] - 0.03, heights[high])]
        handle = limb([(x, 0, z) for x, z in path], rng.uniform(0.05, 0.12) * rng.uniform(0.8, 1.2, 3))
        parts.append(pair(handle) if rng.random() < 0.25 else handle)
        if rng.random() < 0.3:
            root = -radii[10]
            path = [(root + 0.1, -0.3), (root - 0.3, 0), (root - reach - 0.1, 0.6)]
            parts.append(limb([(x, 0, z) for x, z in path], [0.2, 0.11, 0.07]))
    return join(*parts)
