"""Iron the ripples out of a mesh's broad forms. Edges, limbs and other tight curves stay as they are."""

import numpy as np
from scipy import sparse

from .data import Mesh, dot
from .frame import Array
from .topology import Wiring, vertex_normals

#: Ironing makes so many sweeps. It holds in full up to the first spread of a vertex's neighbours' normals, in radians,
#: and not at all from the second. A drawing by an unsteady hand gets the firm kind.
GENTLE, FIRM = (12, (0.05, 0.1)), (24, (0.08, 0.13))
#: A sweep moves a vertex this share of the way to its neighbours' mean.
STEP = 0.9


def iron(mesh: Mesh, wiring: Wiring, firmly: bool) -> Mesh:
    """`mesh` with only its positions changed."""
    (sweeps, spreads), normals = FIRM if firmly else GENTLE, vertex_normals(mesh)
    free = np.interp(wiring.spread(normals), spreads, (1, 0)).astype(np.float32)[:, None]
    free = np.minimum(free, wiring.mean(free))
    steps = STEP * free[:, 0]
    sweep = sparse.diags_array(steps) @ wiring.averaging + sparse.diags_array(1 - steps)

    def blurred(values: Array) -> Array:
        for _ in range(sweeps):
            values = sweep @ values
        return values

    heights = dot(mesh.vertices - blurred(mesh.vertices), normals)[:, None]
    # The height above the blurred surface that the neighbourhood shares is the form's own curvature, which must stay.
    moves = free * (blurred(heights) - heights)
    return Mesh(mesh.vertices + normals * (moves + wiring.mean(moves)) / 2, mesh.faces)
