"""Patch a remesher's holes, and weld a half to its mirror image. Lengths are in shape units."""

import numpy as np

from ..data import Mesh
from ..frame import Array
from ..solid import twins_of
from ..symmetry import CLEARANCE, doubled
from ..topology import half_edges, only_faces

#: A border this near to the mirror plane is the seam.
SEAM = 0.01
#: Of two chords in one face, a round turns only one away.
CHORD_ROUNDS = 4


def open_edges(quads: Mesh) -> Array:
    """(k, 2) the half edges that have no twin."""
    return half_edges(quads.faces)[twins_of(quads) < 0]


def _patched(quads: Mesh, border: Array) -> Mesh:
    """`quads` with each simple loop of `border` half edges filled with quads, if its length is even."""
    following, faces = dict(border[:, ::-1].tolist()), [quads.faces]
    while following:
        loop = [next(iter(following))]
        while loop[-1] in following:
            loop.append(following.pop(loop[-1]))
        if loop.pop() == loop[0] and len(loop) % 2 == 0:
            strip = [(loop[k], loop[k + 1], loop[-k - 2], loop[-k - 1]) for k in range(len(loop) // 2 - 1)]
            faces.append(np.array(strip, int).reshape(-1, 4))
    return Mesh(quads.vertices, np.vstack(faces))


def _without_chords(half: Mesh) -> Mesh:
    """`half` with each inner edge that has both ends on the seam turned away, since its mirror image is itself."""
    faces, twins, on_seam = half.faces.copy(), twins_of(half), half.vertices[:, 0] == 0
    for edge in np.flatnonzero(on_seam[half_edges(faces)].all(axis=1) & (twins > np.arange(len(twins)))):
        both = [edge // 4, twins[edge] // 4]
        hexagon = np.concatenate([np.roll(faces[side // 4], -1 - side % 4)[:3] for side in (edge, twins[edge])])
        turns = [turn for turn in (1, 2) if not on_seam[hexagon[[turn, turn + 3]]].all()]
        if turns and np.array_equal(faces[both], half.faces[both]):
            faces[both] = np.roll(hexagon, -turns[0])[[[0, 1, 2, 3], [3, 4, 5, 0]]]
    return Mesh(half.vertices, faces)


def _uncapped(half: Mesh) -> Mesh:
    """`half` less the faces with which the remesher closes a short seam. They would part it from its mirror image."""
    inner = ~np.isin(half.faces, open_edges(half)).any(axis=1)
    return only_faces(half, ~(inner & (half.vertices[half.faces, 0].max(axis=1) < CLEARANCE / 2)))


def pinned(half: Mesh, on_seam: Array) -> Mesh:
    """`half` with just those vertices at X = 0 that are `on_seam`, or the halves would be welded elsewhere too."""
    vertices = half.vertices.copy()
    vertices[:, 0] = np.where(on_seam, 0, vertices[:, 0].clip(1e-4))
    return Mesh(vertices, half.faces)


def closed(quads: Mesh, symmetric: bool) -> Mesh:
    """`quads` with their holes patched, and with their mirror image if they are `symmetric`."""
    quads = _uncapped(quads) if symmetric else only_faces(quads, np.ones(len(quads.faces), bool))
    border = open_edges(quads)
    # Any other border is a hole that the remesher left.
    seam = (quads.vertices[border, 0].max(axis=1) < SEAM) & symmetric
    quads = _patched(quads, border[~seam])
    if not symmetric:
        return quads
    half = pinned(quads, np.isin(np.arange(len(quads.vertices)), border[seam]))
    for _ in range(CHORD_ROUNDS):
        half = _without_chords(half)
    return doubled(half)
