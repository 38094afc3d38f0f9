"""Turn the narrow bevel between two faces into an edge, once the flat ones are flat.

A grid rounds every edge over a few cells. Limbs are as tightly curved, but have no faces beside them, so they stay
round.
"""

from .bevels import Bevels
from .data import Mesh
from .flattening import flattened
from .topology import Wiring

#: An edge's vertices move at most so many edge lengths on average. A wider bevel is meant to be round.
USUAL_MOVE = 0.85


def sharpen(mesh: Mesh, wiring: Wiring) -> Mesh:
    """`mesh` with only its positions changed."""
    if not (surface := flattened(mesh, wiring)):
        return mesh
    bevels = Bevels(surface, wiring)
    return bevels.sharpened(bevels.mean(bevels.ways) < USUAL_MOVE)
