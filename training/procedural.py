"""Random shapes of the kinds that people draw first. Parts overlap; only the outer surface counts."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from ..engine.data import Mesh
from .animals import animal, cartoon, figure
from .buildings import frame, house, tower
from .craft import aeroplane, boat, flyer
from .furniture import cabinet, seat, shelves, sofa, stand
from .hardware import axle, bracket
from .openwork import chair, pen
from .parts import CIRCLE, SQUARE, Random, ball, join, lathe, limb, pair, place, prism, uncapped
from .shells import shell
from .vehicles import vehicle
from .wares import bent, cup, radial, sawn, turning, vessel


def primitive(rng: Random) -> Mesh:
    """A ball, box, drum, cone, pyramid or ring."""
    kind, taper = rng.integers(8), rng.choice([1, 1, 1, 0.02, rng.uniform(0.3, 1)])
    if kind < 3:
        shape = ball(1 if kind < 2 else rng.uniform(0.25, 0.7))
    elif kind < 7:
        shape = prism(SQUARE if kind < 5 else CIRCLE, taper)
    else:
        tube = rng.uniform(0.1, 0.4) * np.vstack([CIRCLE[::2], CIRCLE[:1]])
        shape = uncapped(lathe(1 + tube[:, 0], tube[:, 1]))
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


def row(rng: Random) -> Mesh:
    """Two or three primitives that stand apart."""
    parts, end = [], 0.0
    for _ in range(rng.choice([2, 2, 3])):
        part = place(primitive(rng), rng.uniform(0.4, 1))
        low = part.vertices.min(axis=0)
        parts.append(place(part, at=(end - low[0], rng.choice([0, rng.normal(0, 0.4)]), -low[2])))
        end = parts[-1].vertices[:, 0].max() + rng.uniform(0.15, 0.8)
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
    "row": Generator(row, False, 1),
    "vessel": Generator(vessel, False, 2),
    "cup": Generator(cup, False, 3),
    "shell": Generator(shell, False, 3),
    "blob": Generator(blob, False, 1),
    "turning": Generator(turning, False, 3),
    "bent": Generator(bent, False, 2),
    "sawn": Generator(sawn, False, 1),
    "radial": Generator(radial, False, 1),
    "bracket": Generator(bracket, False, 2),
    "axle": Generator(axle, False, 1),
    "cartoon": Generator(cartoon, True, 1),
    "animal": Generator(animal, True, 6),
    "figure": Generator(figure, True, 3),
    "flyer": Generator(flyer, True, 1),
    "aeroplane": Generator(aeroplane, True, 3),
    "boat": Generator(boat, True, 1),
    "vehicle": Generator(vehicle, True, 2),
    "seat": Generator(seat, True, 1),
    "chair": Generator(chair, True, 4),
    "pen": Generator(pen, False, 3),
    "sofa": Generator(sofa, True, 2),
    "cabinet": Generator(cabinet, False, 2),
    "shelves": Generator(shelves, False, 2),
    "stand": Generator(stand, False, 2),
    "house": Generator(house, False, 4),
    "tower": Generator(tower, False, 2),
    "frame": Generator(frame, False, 1),
}
