"""Random aircraft, spaceships and boats. They face -Y and are mirrored in X."""

import numpy as np

from ..engine.data import Mesh
from .parts import CIRCLE, SQUARE, Random, ball, block, join, limb, pair, place, prism, rod, skin


def _wing(span: float, chord: float, tip: float, sweep: float, thick: float) -> Mesh:
    """A straight-edged wing along +X, whose leading edge starts at the origin and runs back by `sweep`."""
    section = np.array([(0, 0), (0.1, 0.8), (0.35, 1), (1, 0), (0.35, -0.6), (0.1, -0.5)])
    ribs = ((0, 0, chord, thick), (span, sweep, chord * tip, thick * (0.3 + 0.5 * tip)))
    return skin(np.array([np.insert(section * (c, t) + (y, 0), 0, x, axis=1) for x, y, c, t in ribs]))


def aeroplane(rng: Random) -> Mesh:
    """Straight, swept or delta wings on a fuselage, with a tail and perhaps engines, tanks and wheels."""
    girth, kind = rng.uniform(0.06, 0.15), rng.integers(3)
    widths = girth * rng.uniform((0.1, 0.75, 0.95, 0.9, 0.6, 0.15), (0.6, 1, 1.05, 1.05, 1, 0.7))
    parts = [limb([(0, -1, 0), (0, 0, 0), (0, 1, girth * rng.uniform(0, 0.7))], widths)]
    low, high = [((0.9, 0.25, 0.45, 0), (1.5, 0.45, 1, 0.15)), ((0.6, 0.35, 0.2, 0.4), (1.1, 0.65, 0.45, 0.9))][
        kind % 2
    ]
    span, chord, tip, sweep = rng.uniform(low, high)
    sweep, front = sweep * span, rng.uniform(-0.6, -0.3) + 0.25 * kind
    if kind == 2:
        span, chord, tip = rng.uniform((0.45, 0.8, 0.03), (0.8, 1.35, 0.2))
        sweep, front = chord * rng.uniform(0.75, 0.95), rng.uniform(0.65, 0.9) - chord
    level, dihedral = girth * rng.choice([-0.6, -0.6, 0, 0.85]), rng.uniform(-0.06, 0.12)
    wing = [_wing(span, chord, tip, sweep, rng.uniform(0.015, 0.035))]
    for share in np.sort(rng.uniform(0.25, 0.7, rng.choice(3, p=(0.45, 0.4, 0.15)))):
        size = rng.uniform(0.025, 0.06)
        pod = place(
            prism(CIRCLE[::2], 0.7) if rng.random() < 0.5 else ball(), (size, size * rng.uniform(2, 5), size), up=1
        )
        wing.append(place(pod, at=(share * span, share * sweep, -size * rng.uniform(0, 1.2))))
    if kind == 0 and level < 0 and rng.random() < 0.3:
        gap = girth * 2 + 0.1
        wing.append(place(wing[0], at=(0, -0.08, gap)))
        wing += [rod((0.7 * span, y, 0), (0.7 * span, y - 0.08, gap), 0.008) for y in (0.4 * chord, 0.7 * chord)]
    joined = join(*wing)
    parts.append(pair(place(joined, at=(0, front, level) + dihedral * joined.vertices[:, :1] * (0, 0, 1))))

    rise, root = girth + rng.uniform(0.15, 0.35), rng.uniform(0.25, 0.5)
    fin, lean = _wing(rise, root, rng.uniform(0.25, 0.6), root * rng.uniform(0.4, 1), 0.015), rng.uniform(0, 0.4)
    twin = (girth * 0.6 + lean * fin.vertices[:, :1]) * (1, 0, 0) * (rng.random() < 0.2)
    parts.append(pair(Mesh(fin.vertices[:, ::-1] + (0, 0.95 - root, 0) + twin, fin.faces)))
    if kind < 2 or rng.random() < 0.4:
        tail = _wing(rng.uniform(0.25, 0.45), 0.24, rng.uniform(0.3, 0.8), 0.05 + 0.3 * sweep, 0.014)
        parts.append(pair(place(tail, at=(0, 0.75, rise if rng.random() < 0.15 else girth * 0.3))))
    wheel = place(prism(CIRCLE[::2]), (0.015, 0.04, 0.04), (0, 0, -girth - 0.12), up=0)
    gear = join(wheel, rod((0, 0, level), (0, 0, -girth - 0.12), 0.01))
    extras = [
        place(ball(), girth * np.array([0.6, rng.uniform(1.5, 3), 0.7]), (0, rng.uniform(-0.65, -0.1), girth * 0.7)),
        join(pair(place(gear, at=(0.22, front + 0.55 * chord, 0))), place(gear, at=(0, -0.7, 0))),
        pair(
            place(prism(CIRCLE[::2], 0.8), (girth * 0.5, 0.25, girth * 0.6), (girth, rng.uniform(-0.2, 0.6), 0), up=1)
        ),
    ]
    return join(*parts, *(part for part in extras if rng.random() < 0.4))


def boat(rng: Random) -> Mesh:
    """A hull, open or with decks, and perhaps masts and sails."""
    beam, deep, is_open = rng.uniform(0.18, 0.45), rng.uniform(0.14, 0.35), rng.random() < 0.4
    along = np.linspace(-1, 1, 13)
    plan = np.where(along < 0, 1.02 - np.abs(along) ** rng.uniform(1.8, 4), 1 - rng.uniform(0, 0.95) * along**4)
    rim = np.column_stack([np.r_[plan, -plan[::-1]] * beam, np.r_[along, along[::-1]]])
    rings = [((rng.uniform(0.1, 0.7), 0.75), -1), ((0.88, 0.92), -0.55), ((1, 1), 0), ((0.85, 0.94), 0)]
    rings.append(((0.75, 0.88), -0.6 if is_open else -0.12))
    sheer = rng.uniform(0, 0.15) * rim[:, 1] ** 2
    parts = [skin(np.array([np.column_stack([rim * size, deep * z + sheer * (1 + z)]) for size, z in rings]))]
    half, at, level = np.array([beam * 0.7, rng.uniform(0.2, 0.55)]), rng.uniform(0, 0.3), -0.1 * deep
    for _ in range(0 if is_open else rng.integers(4)):
        high = rng.uniform(0.06, 0.22)
        parts.append(place(prism(SQUARE, 0.9), (*half, high / 2), (0, at, level + high / 2)))
        half, level = half * rng.uniform(0.55, 0.9, 2), level + high
    for y in np.linspace(-0.5, 0.5, rng.integers(2, 5))[1:] - 0.2 if rng.random() < 0.4 else ():
        high = rng.uniform(0.8, 1.5)
        parts.append(rod((0, y, -0.6 * deep), (0, y, high), 0.02, CIRCLE[::4]))
        if rng.random() < 0.5:
            parts.append(block((-beam * 1.3, y - 0.04, high * 0.35), (beam * 1.3, y - 0.02, high * 0.9)))
        else:
            sail = prism(np.array([(0.0, 0.25), (rng.uniform(0.4, 0.8), 0.25), (0, high)]))
            parts.append(place(sail, (0.01, 1, 1), (0, y, 0), up=0))
    return join(*parts)


def flyer(rng: Random) -> Mesh:
    """A body with curved wings and fins: spaceships, birds and fish."""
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
