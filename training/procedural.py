"""Random shapes of the kinds that people draw first. Parts overlap; only the outer surface counts."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation

from ..engine.data import Mesh, unit
from ..engine.frame import Array
from .animals import animal, figure
from .buildings import frame, house, tower
from .craft import aeroplane, boat
from .furniture import cabinet, sofa, stand
from .parts import CIRCLE, SQUARE, Random, ball, join, lathe, limb, pair, place, prism, skin
from .vehicles import vehicle
from .wares import bent, radial, sawn, turning


def primitive(rng: Random) -> Mesh:
    """A ball, box, drum, cone, pyramid or ring."""
    kind, taper = rng.integers(8), rng.choice([1, 1, 1, 0.02, rng.uniform(0.3, 1)])
    if kind < 3:
        shape = ball(1 if kind < 2 else rng.uniform(0.25, 0.7))
    elif kind < 7:
        shape = prism(SQUARE if kind < 5 else CIRCLE, taper)
    else:
        tube = rng.uniform(0.1, 0.4) * np.vstack([CIRCLE[::2], CIRCLE[:1]])
        ring = lathe(1 + tube[:, 0], tube[:, 1])
        shape = Mesh(ring.vertices, ring.faces[(ring.faces < len(ring.vertices) - 2).all(axis=1)])
    scale = [np.ones(3), np.array([1, 1, rng.uniform(0.3, 2.5)]), rng.uniform(0.3, 1, 3)][rng.integers(3)]
    return place(place(shape, scale), up=rng.choice(3, p=[0.15, 0.15, 0.7]))


def assembly(rng: Random) -> Mesh:
    """Primitives stuck on each other."""
    parts = [primitive(rng)]
    for _ in range(rng.integers(1, 6)):
        host = parts[rng.integers(len(parts))].vertices
        at = rng.uniform(host.min(axis=0), host.max(axis=0)) * (rng.random(3) < 0.5)
        axis = rng.integers(3)
        at[axis] = rng.choice([host[:, axis].min(), host[:, axis].max()])
        part = place(primitive(rng), rng.uniform(0.2, 0.7), at)
        parts.append(pair(part) if at[0] and rng.random() < 0.7 else part)
    return join(*parts)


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


def creature(rng: Random) -> Mesh:
    """A cartoon animal or figure."""
    upright, girth, leg = rng.random() < 0.5, rng.uniform(0.25, 0.6), rng.uniform(0.3, 1.1)
    spine = rng.uniform(0.2, 0.7) * np.array((0, 0, 1) if upright else (0, -1, rng.uniform(-0.1, 0.3)))
    torso = limb([-spine, rng.normal(0, 0.04, 3) * (0, 1, 1), spine], girth * rng.uniform(0.7, 1.1, 3))
    skull = rng.uniform(0.2, 0.55) * rng.uniform(0.85, 1.15, 3)
    lean = np.array((0, -0.1, 1) if upright else (0, -0.7, rng.uniform(0, 1)))
    head = spine + lean * (girth + skull[2] * rng.uniform(0.3, 1.1))
    parts = [place(torso, (rng.uniform(0.85, 1.3), 1, 1)), place(ball(rng.uniform(0.7, 1)), skull, head)]
    parts.append(limb([spine, head], skull[0] * rng.uniform(0.35, 0.8, 2)))

    def grow(root: Array, reach: object, radius: float) -> Mesh:
        span = np.asarray(reach, float)
        bend = rng.normal(0, 0.08, 3) * np.linalg.norm(span) * (root[0] != 0, 1, 1)
        return limb([root, root + span / 2 + bend, root + span], radius * rng.uniform((0.9, 0.6, 0.3), 1.1))

    thick, hip = girth * rng.uniform(0.2, 0.5), np.array([girth * 0.55, 0, 0])
    for root in [hip - spine] if upright else [hip - spine, hip + spine]:
        drop = root[2] + abs(spine[2]) + leg + girth / 2
        parts.append(pair(grow(root, (rng.uniform(0, 0.2), 0, -drop), thick)))
    if upright:
        arm = unit(np.array([1, rng.uniform(-0.5, 0.1), rng.uniform(-1.8, 0.6)])) * rng.uniform(0.6, 1.3)
        parts.append(pair(grow(hip + spine, arm, thick * 0.8)))
    if rng.random() < 0.6:
        ear = np.array([rng.uniform(0.1, 1), 0, rng.uniform(0.2, 1.3)]) * skull
        parts.append(pair(grow(head + skull * (0.5, 0, 0.6), ear, skull[0] * rng.uniform(0.15, 0.35))))
    if rng.random() < 0.6:
        parts.append(grow(head, skull * (0, -rng.uniform(0.8, 1.6), -0.3), skull[0] * rng.uniform(0.3, 0.6)))
    if rng.random() < 0.6:
        parts.append(grow(-spine, (0, girth + rng.uniform(0.2, 0.8), rng.uniform(-0.4, 0.7)), thick * 0.7))
    return join(*parts)


def craft(rng: Random) -> Mesh:
    """A fuselage with wings and fins: aircraft, spaceships and fish."""
    girth = rng.uniform(0.07, 0.25)
    body = limb([(0, -1, 0), (0, 1, 0)], girth * rng.uniform((0.2, 0.8, 0.9, 0.6, 0.2), (0.6, 1, 1.1, 1, 1)))

    def wing(span: float, chord: float, at: float, upright: bool = False) -> Mesh:
        out = np.linspace(0, 1, 8)[:, None]
        length = chord * (1 - rng.uniform(0.2, 0.95) * out ** rng.choice([1, 2, 3]))
        sweep = rng.uniform(-0.6, 0.9) * span * out ** rng.choice([1, 2])
        section = CIRCLE[::4] if rng.random() < 0.6 else SQUARE
        x, y = span * out + 0 * section[:, 0], at + sweep + length * section[:, 0]
        z = rng.uniform(0.012, 0.05) * section[:, 1] + (0 if upright else rng.uniform(-0.05, 0.12)) * x
        return skin(np.dstack([z, y, x] if upright else [x, y, z]))

    parts = [place(body, rng.uniform(0.8, 1.4, 3) ** (1, 0, 1))]
    parts.append(pair(wing(rng.uniform(0.5, 1.3), rng.uniform(0.12, 0.45), rng.uniform(-0.25, 0.5))))
    extras = [
        pair(wing(rng.uniform(0.25, 0.5), 0.12, 0.8)),
        wing(girth + rng.uniform(0.15, 0.35), 0.15, 0.75, upright=True),
        place(ball(), (girth * 0.6, rng.uniform(0.15, 0.4), girth * 0.7), (0, rng.uniform(-0.5, 0.3), girth)),
    ]
    return join(*parts, *(part for part in extras if rng.random() < 0.65))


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


def blob(rng: Random) -> Mesh:
    """A smooth lump, or a bent tube."""
    if rng.random() < 0.35:
        path = np.cumsum(rng.normal(size=(4, 3)) * (1, rng.choice([0, 1]), 1), axis=0)
        return limb(path, rng.uniform(0.2, 0.7, 3))
    sphere = ball()
    lobes = Rotation.random(5, rng).apply((0, 0, 1))
    lobes = np.vstack([lobes, lobes * (-1, 1, 1)])
    bumps = np.exp((sphere.vertices @ lobes.T - 1) * rng.uniform(2, 7)) @ np.tile(rng.uniform(-0.25, 0.6, 5), 2)
    return place(sphere, np.exp(bumps)[:, None] * rng.uniform(0.55, 1, 3))


class Generator(NamedTuple):
    """One kind of shape."""

    build: Callable[[Random], Mesh]
    has_front: bool
    weight: int  #: how often it is drawn, against the others


GENERATORS = {
    "primitive": Generator(primitive, False, 2),
    "assembly": Generator(assembly, False, 2),
    "vessel": Generator(vessel, False, 2),
    "blob": Generator(blob, False, 1),
    "turning": Generator(turning, False, 3),
    "bent": Generator(bent, False, 2),
    "sawn": Generator(sawn, False, 1),
    "radial": Generator(radial, False, 1),
    "creature": Generator(creature, True, 1),
    "animal": Generator(animal, True, 6),
    "figure": Generator(figure, True, 3),
    "craft": Generator(craft, True, 1),
    "aeroplane": Generator(aeroplane, True, 3),
    "boat": Generator(boat, True, 1),
    "vehicle": Generator(vehicle, True, 2),
    "seat": Generator(seat, True, 2),
    "sofa": Generator(sofa, True, 2),
    "cabinet": Generator(cabinet, False, 2),
    "stand": Generator(stand, False, 2),
    "house": Generator(house, False, 4),
    "tower": Generator(tower, False, 2),
    "frame": Generator(frame, False, 2),
}
