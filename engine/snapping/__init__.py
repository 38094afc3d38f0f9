"""Pull a mesh's silhouettes onto the drawn outlines."""

import numpy as np

from ..data import Mesh, Outline
from ..topology import face_areas
from .deformation import Deformer
from .handles import find_handles

#: Coarse to fine, in shape units: the deformation's cell, how far a handle may reach, and the rounds.
LEVELS = ((0.08, 0.06, 1), (0.045, 0.035, 2))
#: A larger surface than this gets larger cells, which bounds the time.
USUAL_AREA = 5.0


def snap(mesh: Mesh, outlines: list[Outline]) -> Mesh:
    """A fresh reconstruction, which is already close, with only its positions changed. See also `refine`."""
    coarser = max(np.linalg.norm(face_areas(mesh), axis=1).sum() / USUAL_AREA, 1) ** 0.5
    for cell, reach, rounds in LEVELS:
        deformer = Deformer(mesh, cell * coarser)
        for _ in range(rounds):
            handles = [find_handles(mesh, outline, reach) for outline in outlines]
            mesh = Mesh(mesh.vertices + deformer.displacement(handles), mesh.faces)
    return mesh
