"""Sweep traced lines round the Z axis. Lengths are in shape units."""

from bisect import bisect

import numpy as np

from ..data import Mesh, Options, unit
from ..frame import Array
from ..lines import bends, lengths, spaced
from ..symmetry import doubled, right_half
from ..topology import triangles, without_collapsed

#: The vertices in a ring. Decimation meets a tighter budget of triangles better than fewer would.
MOST_SEGMENTS, FEWEST_SEGMENTS, FEWEST_FOR_QUADS = 192, 20, 8
#: With no budget, a ring's vertices are halved up to so many times while they would be nearer than this.
HALVINGS, SHORTEST_EDGE = 4, 0.008
#: Rings are about as far apart as their vertices, but no nearer than this unless the line bends ...
RING_STEP = 0.02
#: ... by this many times a segment's angle. Even then they are this far apart.
RING_BEND, SHORTEST_STEP = 3.5, 0.004
#: Only a pole is nearer to the axis than this.
LEAST_RADIUS = 0.001


def _rings(lines: list[Array], segments: int) -> Array:
    """(n, 2) the radius and height of each ring."""
    angle, rings = 2 * np.pi / segments, [lines[0][:1]]
    step = max(angle * np.percentile(np.vstack(lines)[:, 0], 70), RING_STEP)
    for line in lines:
        directions, along = unit(np.diff(line, axis=0)), lengths(line)
        turns = bends(directions, np.vstack([directions[:1], directions[:-1]])) / (RING_BEND * angle)
        rings.append(spaced(line, turns.clip(along / step, along / SHORTEST_STEP))[1:])
    joined = np.vstack(rings)
    joined[1:-1, 0] = joined[1:-1, 0].clip(LEAST_RADIUS)
    return joined


def _with_equator(rings: Array) -> Array:
    """`rings` with one at each place where they cross Z = 0."""
    rings = rings.copy()
    rings[np.abs(rings[:, 1]) < SHORTEST_STEP / 2, 1] = 0
    before = np.flatnonzero(rings[:-1, 1] * rings[1:, 1] < 0)
    one, other = rings[before], rings[before + 1]
    return np.insert(rings, before + 1, (one + (other - one) * one[:, 1:] / (one - other)[:, 1:]) * (1, 0), axis=0)


def _sweep(rings: Array, segments: int, in_quads: bool, halvings: int) -> Mesh:
    """The surface of `rings`, which mirrors exactly across X = 0."""
    steps = np.arange(segments // 2 + 1)
    radii, heights, angles = np.broadcast_arrays(*rings.T[..., None], np.pi * steps / steps[-1])
    vertices = np.stack([radii * np.sin(angles) * (steps < steps[-1]), radii * np.cos(angles), heights], axis=2)
    crowding = SHORTEST_EDGE * steps[-1] / np.pi / radii.clip(LEAST_RADIUS)
    strides = 2 ** np.ceil(np.log2(crowding)).clip(0, halvings).astype(int)
    index = (steps + strides // 2) // strides * strides * (radii > 0) + len(steps) * np.arange(len(rings))[:, None]
    if rings[0, 0] > 0:
        index[-1] = index[0]
    quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=2)
    if in_quads and rings[0, 0] == 0:
        # At a pole, each pair of triangles makes a quad.
        quads[0, ::2, 1], quads[-1, ::2, 2] = index[1, 2::2], index[-2, 2::2]
    half = Mesh(vertices.reshape(-1, 3), quads.reshape(-1, 4))
    return doubled(without_collapsed(half if in_quads else triangles(half)))


def revolved(lines: list[Array], options: Options, both_ends_alike: bool) -> Mesh:
    """The closed surface of `lines`, as fine as the budget of the `options` allows."""

    def rings(segments: int) -> Array:
        return _with_equator(_rings(lines, segments)) if both_ends_alike else _rings(lines, segments)

    choices = range(FEWEST_FOR_QUADS if options.quads else FEWEST_SEGMENTS, MOST_SEGMENTS + 1, 4)
    budget = options.quads or (options.faces or np.inf) / 2
    segments = choices[bisect(choices, budget, 1, key=lambda count: count * (len(rings(count)) - 1)) - 1]
    halvings = HALVINGS if segments == MOST_SEGMENTS and not options.quads else 0
    mesh = _sweep(rings(segments), segments, bool(options.quads), halvings)
    if not both_ends_alike:
        return mesh
    whole = doubled(right_half(Mesh(np.roll(mesh.vertices, 1, axis=1), mesh.faces)))
    return Mesh(np.roll(whole.vertices, -1, axis=1), whole.faces)
