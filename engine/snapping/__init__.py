"""Pull a mesh's silhouettes onto the drawn outlines."""

from ..data import Mesh, Outline
from .deformation import Deformer
from .handles import find_handles

#: Coarse to fine, in shape units: the deformation's cell, how far a handle may reach, and the rounds.
Schedule = tuple[tuple[float, float, int], ...]
#: For a fresh reconstruction, which is already close.
TOUCH_UP: Schedule = ((0.08, 0.06, 1), (0.045, 0.035, 2))
#: For any mesh.
FROM_AFAR: Schedule = ((0.3, 0.7, 3), (0.15, 0.3, 3), (0.08, 0.12, 2), (0.045, 0.05, 2))


def snap(mesh: Mesh, outlines: list[Outline], schedule: Schedule = TOUCH_UP) -> Mesh:
    """`mesh`, in shape units, with only its positions changed."""
    for cell, reach, rounds in schedule:
        deformer = Deformer(mesh, cell)
        for _ in range(rounds):
            handles = [find_handles(mesh, outline, reach) for outline in outlines]
            mesh = Mesh(mesh.vertices + deformer.displacement(handles), mesh.faces)
    return mesh
