"""The last pull, vertex by vertex, on parts too small for the deformation's cells: tips, corners and thin limbs."""

import numpy as np

from ..data import Mesh
from ..topology import Wiring, vertex_normals
from .handles import Handles, joined

#: A surface takes no part up to the first spread of normals, in radians, and a full part from the second.
#: On a broad form, what is left of the pull is a hand's tremor.
BROAD, TIGHT = 0.1, 0.3
SWEEPS = 6
#: How firmly a handle holds, against one for all of a vertex's neighbours together.
GRIP = 3.0
#: What moves a vertex apart from those within so many edges is noise up to this length, in shape units.
RIPPLE_RINGS, RIPPLE = 4, 0.0008


def polish(mesh: Mesh, wiring: Wiring, handles: list[Handles]) -> Mesh:
    """`mesh` with the `handles` on its tight curves moved, and their neighbours following."""
    spread = wiring.spread(wiring.mean(vertex_normals(mesh)))
    held = joined(handles)
    weights = held.weights / np.bincount(held.vertices, held.weights).clip(1e-12)[held.vertices]
    grips = (GRIP * weights * ((spread[held.vertices] - BROAD) / (TIGHT - BROAD)).clip(0, 1)) * np.abs(
        held.directions.T
    )
    grip, pull = (
        np.column_stack([np.bincount(held.vertices, axis, wiring.count) for axis in values]).astype(np.float32)
        for values in (grips, grips * held.directions.T * held.offsets)
    )
    moves = np.zeros_like(pull)
    for _ in range(SWEEPS):
        moves = (wiring.mean(moves) + pull) / (1 + grip)
    return Mesh(mesh.vertices + (moves + 2 * wiring.mean(moves)) / 3, mesh.faces)


def without_ripples(polished: Mesh, start: Mesh, wiring: Wiring) -> Mesh:
    """`polished` less the faint, fine part of its moves from `start`. The jitter of pixels would terrace a limb."""
    shared = moves = polished.vertices - start.vertices
    for _ in range(RIPPLE_RINGS):
        shared = wiring.mean(shared)
    own = moves - shared
    size = np.linalg.norm(own, axis=1, keepdims=True) / RIPPLE
    return Mesh(polished.vertices - own * (2 - np.maximum(size, wiring.mean(size))).clip(0, 1), polished.faces)
