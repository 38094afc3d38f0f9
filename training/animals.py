"""Random animals, people and robots. They face -Y and are mirrored in X."""

import numpy as np

from ..engine.data import Mesh, unit
from ..engine.frame import Array
from .parts import CIRCLE, SQUARE, Random, ball, join, lathe, limb, pair, place, polygon, prism, rod


def _chain(root: Array, bones: object, radii: object, section: Array | None) -> tuple[Mesh, Array]:
    """A jointed limb and its tip. The bones are round, or bars of the given `section`."""
    joints = root + np.cumsum(np.vstack([np.zeros(3), np.asarray(bones, float)]), axis=0)
    widths = np.asarray(radii, float)
    if section is None:
        return join(*(limb(joints[k : k + 2], widths[k : k + 2]) for k in range(len(joints) - 1))), joints[-1]
    bars = [rod(joints[k], joints[k + 1], 0.85 * widths[k], section) for k in range(len(joints) - 1)]
    return join(*bars, *(place(ball(), widths[k], joints[k]) for k in range(len(bars)))), joints[-1]


def _leg(hip: Array, floor: float, thick: float, sprawl: float, section: Array | None, rng: Random) -> Mesh:
    """A pair of legs with feet, folded like a Z, that reach out sideways by `sprawl`."""
    drop = hip[2] - floor
    fold, out = rng.normal(0, 0.16) * drop, np.array([1, rng.normal(0, 0.25) + hip[1], 0]) * sprawl
    knee = min(sprawl / drop, 1) * rng.uniform(0.3, 1) * drop
    bones = np.array([(0, -fold, knee - 0.4 * drop), (0, 1.6 * fold, -0.35 * drop), (0, -0.5 * fold, -0.25 * drop)])
    bones += np.outer((0.5, 0.35, 0.15), out) - np.outer((0, 0.6, 0.4), (0, 0, knee))
    radii = thick * rng.uniform((0.9, 0.55, 0.4, 0.35), (1.6, 1, 0.85, 0.9))
    leg, ankle = _chain(hip, bones, radii, section)
    foot = radii[-1] * rng.uniform((1, 1.1, 0.6), (1.5, 2.8, 1))
    return pair(join(leg, place(ball(0.7) if section is None else prism(), foot, ankle - (0, foot[1] - foot[0], 0))))


def _head(at: Array, size: Array, roundness: float, rng: Random) -> Mesh:
    """A skull, perhaps with a snout, eyes, and ears or horns."""
    parts = [ball(roundness)]
    if rng.random() < 0.7:
        tip = (0, -rng.uniform(0.8, 2.2), rng.uniform(-0.7, 0))
        parts.append(limb([(0, -0.2, -0.2), tip], rng.uniform((0.4, 0.08), (0.8, 0.55))))
    if rng.random() < 0.6:
        parts.append(pair(place(ball(), rng.uniform(0.1, 0.3), unit(rng.uniform((0.3, -1, 0), (0.9, -0.5, 0.6))))))
    for _ in range(rng.integers(3)):
        root = unit(rng.uniform((0.3, -0.2, 0.1), (1, 0.4, 1)))
        path = np.cumsum([0.8 * root, *(rng.uniform(0.2, 0.7) * (root + rng.normal(0, 0.5, (2, 3))))], axis=0)
        ear = limb(path - path[0], rng.uniform(0.1, 0.35) * np.array([1, rng.uniform(0.7, 1.3), rng.uniform(0.1, 0.7)]))
        parts.append(pair(place(ear, (1, rng.choice([1, 0.45]), 1), path[0])))
    return place(join(*parts), size, at)


def _wings(root: Array, span: float, rng: Random) -> Mesh:
    """A pair of flat wings or fins at any angle."""
    out = unit(rng.uniform((0.5, -0.1, -0.6), (1, 0.8, 1)))
    chord = unit(np.cross(out, rng.uniform((0, -1, 0), (0, 0.2, 1))))
    rim = (CIRCLE[::4] * rng.uniform(0.75, 1.1, (8, 1)) + (0.7, 0)) * (span / 2, span * rng.uniform(0.12, 0.35))
    wing = place(prism(rim), (1, 1, rng.uniform(0.012, 0.04)))
    return pair(Mesh(wing.vertices @ np.array([out, chord, np.cross(out, chord)]) + root, wing.faces))


def animal(rng: Random) -> Mesh:
    """A trunk at any slope on up to four pairs of legs, with a neck, a head, and perhaps a tail, wings and spines."""
    legs = rng.choice(5, p=(0.13, 0.24, 0.48, 0.09, 0.06))
    slope = rng.uniform(0, 1.3) if legs == 1 or rng.random() < 0.2 else rng.normal(0, 0.1)
    spine = rng.uniform(0.25, 0.7) * np.array([0, -np.cos(slope), np.sin(slope)])
    girth, wide = rng.uniform(0.17, 0.45), rng.uniform(0.7, 1.2 if legs < 3 else 1.5)
    section = polygon(rng.integers(4, 8)) if rng.random() < 0.2 else None
    widths = girth * rng.uniform(0.65, 1.15, 4)
    parts = [place(limb([-spine, (0, 0, rng.normal(0, 0.06)), spine], widths), (wide, 1, 1))]

    floor = -abs(spine[2]) - girth - rng.uniform(0.03, 0.8 if legs < 3 else 0.35)
    sprawl = rng.uniform(0.3, 0.9) if legs > 2 or rng.random() < 0.15 else rng.uniform(0, 0.08)
    thick = girth * rng.uniform(0.25, 0.55) if legs < 3 else rng.uniform(0.03, 0.08)
    for along in np.linspace(-0.85, 0.85, legs) if legs > 1 else rng.uniform(-0.8, 0, legs):
        parts.append(_leg(along * spine + (girth * wide * 0.6, 0, -0.2 * girth), floor, thick, sprawl, section, rng))

    rise = slope + rng.uniform(-0.3, 1.2 - 0.6 * slope)
    neck = (0.7 * girth + rng.exponential(0.22)) * np.array([0, -np.cos(rise), np.sin(rise)])
    skull = girth * rng.uniform(0.4, 1.1) * rng.uniform(0.8, 1.2, 3)
    parts.append(limb([spine, spine + neck], [widths[-1] * 0.7 * min(wide, 1), skull[0] * rng.uniform(0.55, 0.95)]))
    parts.append(_head(spine + neck, skull, rng.uniform(0.6, 1), rng))
    if rng.random() < 0.8:
        turns = np.cumsum(rng.normal(0, 0.5, 3))
        steps = rng.uniform(0.12, 0.5) * np.column_stack([np.zeros(3), np.cos(turns), np.sin(turns)])
        root = widths[0] * min(wide, 1) * rng.choice([0.25, 0.8])
        path = np.cumsum([-spine, *steps], axis=0)
        parts.append(limb(path, root * rng.uniform((1, 0.5, 0.1), (1.1, 0.9, 0.35)) + 0.01))
        if not legs:
            parts.append(place(prism(polygon(3)), (0.03, 0.25, rng.uniform(0.2, 0.45)), path[-1], up=0))
    if rng.random() < (0.6 if legs < 2 else 0.12):
        parts.append(_wings(0.4 * spine + (girth * wide * 0.7, 0, 0), rng.uniform(0.3, 1.4), rng))
    if rng.random() < 0.2:
        size, apart = rng.uniform((0.02, 0.06, 0.06), (0.08, 0.14, 0.2)), rng.choice([0, 0.4 * girth])
        for along in np.linspace(-1, 1, rng.integers(2, 7)):
            parts.append(pair(place(prism(CIRCLE[::4], 0.1), size, along * spine + (apart, 0, girth + 0.3 * size[2]))))
    return join(*parts)


def figure(rng: Random) -> Mesh:
    """A person or a robot, of any proportions from a lanky one's to a big-headed toy's."""
    section = [None, None, SQUARE, polygon(8)][rng.integers(4)]
    roundness = rng.uniform(0.55, 1) if section is None else rng.uniform(0.1, 0.5)
    chest = rng.uniform((0.2, 0.14, 0.25), (0.5, 0.36, 0.45))
    hips = chest * rng.uniform(0.6, 1.1, 3) * (1, 1, 0.6)
    parts = [place(ball(roundness), chest), place(ball(roundness), hips, (0, 0, -chest[2]))]
    skull = rng.uniform(0.14, 0.6) * rng.uniform(0.85, 1.15, 3)
    head = np.array([0, rng.uniform(-0.15, 0.03), chest[2] + skull[2] * rng.uniform(0.5, 1.05)])
    parts.append(limb([(0, 0, 0), head], [0.08, 0.08]))
    parts.append(_head(head, skull, roundness, rng) if rng.random() < 0.4 else place(ball(roundness), skull, head))
    if rng.random() < 0.3:
        brim, crown = rng.uniform(1, 1.9), rng.uniform(0.6, 1.8)
        hat = lathe(np.array([brim, brim, 0.9, rng.uniform(0.05, 0.9)]), np.array([0.45, 0.53, 0.6, 0.6 + crown]))
        parts.append(place(hat, skull, head))
    elif rng.random() < 0.5:
        parts.append(place(ball(roundness), skull * rng.uniform(0.9, 1.15, 3), head + skull * (0, 0.25, 0.2)))

    thick, floor = hips[0] * rng.uniform(0.3, 0.55), -chest[2] - hips[2] - rng.uniform(0.15, 1.2)
    parts.append(_leg(np.array([hips[0] * 0.6, 0, -chest[2]]), floor, thick, rng.exponential(0.06), section, rng))
    upper = unit(np.array([1, rng.normal(0, 0.12), -np.tan(rng.choice([0, rng.uniform(0.4, 1.35)]))]))
    lower = unit(upper - (0, rng.choice([0, rng.uniform(0, 1.5)]), 0))
    shoulder, radii = chest * (0.85, 0, 0.6), thick * rng.uniform(0.5, 1.15, 3)
    arm, wrist = _chain(shoulder, np.array([upper, lower]) * rng.uniform(0.2, 0.55), radii, section)
    parts.append(pair(join(arm, place(ball(roundness), radii[-1] * rng.uniform(0.8, 1.7, 3), wrist))))
    extras = [
        pair(place(ball(roundness), radii[0] * rng.uniform(1.2, 2, 3), shoulder)),
        place(ball(roundness), chest * rng.uniform(0.5, 0.9, 3), (0, chest[1], 0)),
        place(prism(CIRCLE, 0.65), hips * (1.5, 1.5, 1.2), (0, 0, -chest[2] - 0.7 * hips[2])),
    ]
    return join(*parts, *(part for part in extras if rng.random() < 0.25))


def cartoon(rng: Random) -> Mesh:
    """A soft, plain animal or figure."""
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
