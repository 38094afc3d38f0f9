"""Finish what a quad remesher made of a reconstruction."""

from dataclasses import replace

import numpy as np

from .data import Mesh, Reconstruction, SnapOptions
from .frame import Array
from .sketches.drawing import Drawing
from .snapping.refine import refine
from .solid import twins_of
from .symmetry import doubled
from .topology import face_areas, half_edges, only_faces

#: A remesher has failed if the area changed by more than this share.
MOST_LOSS = 0.2
#: A border this near to the mirror plane is the seam, in shape units.
SEAM = 0.01


def _triangles(quads: Mesh) -> Mesh:
    return Mesh(quads.vertices, quads.faces[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))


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


def finish_quads(quads: Mesh, original: Reconstruction, drawing: Drawing, snap: bool) -> Mesh | None:
    """Closed `quads` on the drawing's outlines, or None if they are not a likeness of the `original`.

    Of a symmetric original, the quads are the right half.
    """
    quads = only_faces(quads, np.ones(len(quads.faces), bool))
    middle = drawing.centre * (1, 0, 0)
    if not len(quads.faces) or not np.isfinite(quads.vertices).all():
        return None
    border = half_edges(quads.faces)[twins_of(quads) < 0]
    # Any other border is a hole that the remesher left.
    on_seam = (quads.vertices[border, 0].max(axis=1) - middle[0] < SEAM * drawing.scale) & original.symmetric
    quads = _patched(quads, border[~on_seam])
    if original.symmetric:
        half = quads.vertices - middle
        # Only the border may lie on the seam, or the halves would be welded elsewhere too.
        half[:, 0] = half[:, 0].clip(1e-4 * drawing.scale)
        half[border[on_seam], 0] = 0
        whole = doubled(_without_chords(Mesh(half, quads.faces)))
        quads = Mesh(whole.vertices + middle, whole.faces)
    ours, theirs = (np.linalg.norm(face_areas(mesh), axis=1).sum() for mesh in (_triangles(quads), original))
    if (twins_of(quads) < 0).any() or abs(ours / theirs - 1) > MOST_LOSS:
        return None
    if not snap:
        return quads
    # However far the views are at odds, the quads belong on the outlines that the original was made for.
    snapped = refine(_triangles(quads), replace(drawing, at_odds=False), SnapOptions(symmetric=original.symmetric))
    return Mesh(snapped.vertices, quads.faces)
