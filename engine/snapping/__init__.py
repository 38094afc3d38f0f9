"""Pull a mesh's silhouettes onto the drawn outlines."""

from ..data import Mesh, Outline
from .deformation import Deformer
from .handles import find_handles

#: Coarse to fine, in shape units: the deformation's cell, how far a handle may reach, and the rounds.
LEVELS = ((0.08, 0.06, 1), (0.045, 0.035, 2))


def snap(mesh: Mesh, outlines: list[Outline]) -> Mesh:
    """A fresh reconstruction, which is already close, with only its positions changed. See also `refine`."""
    for cell, reach, rounds in LEVELS:
        deformer = Deformer(mesh, cell)
        for _ in range(rounds):
            handles = [find_handles(mesh, outline, reach) for outline in outlines]
            mesh = Mesh(mesh.vertices + deformer.displacement(handles), mesh.faces)
    return mesh
