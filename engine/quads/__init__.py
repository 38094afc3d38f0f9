"""Finish what a quad remesher made of a reconstruction."""

from dataclasses import replace

import numpy as np

from ..data import Mesh, Reconstruction, SnapOptions
from ..sketches.drawing import Drawing
from ..snapping.refine import refine
from ..solid import crumb_beside, outer_parts
from ..symmetry import doubled
from ..topology import face_areas, only_faces, triangles
from .closing import closed, open_edges, pinned
from .draping import drape

#: A remesher has failed if the area changed by more than this share.
MOST_LOSS = 0.2


def finish_quads(quads: Mesh, original: Reconstruction, drawing: Drawing, snap: bool) -> Mesh | None:
    """Closed `quads` on the drawing's outlines, or None if they are not a likeness of the `original`.

    Of a symmetric original, the quads are the right half.
    """
    if not len(quads.faces) or not np.isfinite(quads.vertices).all():
        return None
    surface = Mesh(drawing.off_planes(original.vertices), original.faces)
    quads = closed(Mesh(drawing.off_planes(quads.vertices), quads.faces), original.symmetric)
    ours, theirs = (np.linalg.norm(face_areas(mesh), axis=1).sum() for mesh in (triangles(quads), surface))
    if len(open_edges(quads)) or abs(ours / theirs - 1) > MOST_LOSS:
        return None
    kept = outer_parts(triangles(quads), crumb_beside(surface))
    vertices, across = kept.vertices, kept.vertices[:, 0]
    if snap:
        # However far the views are at odds, the quads belong on the outlines that the original was made for.
        placed, agreeing = Mesh(drawing.on_planes(vertices), kept.faces), replace(drawing, at_odds=False)
        vertices = drawing.off_planes(refine(placed, agreeing, SnapOptions(symmetric=original.symmetric)).vertices)
    quads = drape(Mesh(vertices, kept.faces.reshape(-1, 6)[:, [0, 1, 2, 5]]), surface)
    if original.symmetric:
        quads = doubled(only_faces(pinned(quads, across == 0), across[quads.faces].sum(axis=1) > 0))
    return Mesh(drawing.on_planes(quads.vertices), quads.faces)
