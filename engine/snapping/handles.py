"""Match silhouette vertices to the drawn outline."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ..data import Mesh, Outline, unit
from ..frame import VIEW_AXES, Array
from .silhouette import silhouette_vertices

#: A right angle between two directions counts as much as this share of the reach between two positions.
DIRECTION_WEIGHT = 0.5
#: Matched directions have at least this cosine, so that one leg never jumps to the other's outline.
ALIKE = 0.5


@dataclass(frozen=True)
class Handles:
    """Each vertex should move by `offsets` along `directions`, and may slide across them."""

    vertices: Array
    directions: Array  #: (k, 3) unit vectors
    offsets: Array
    weights: Array  #: the length of outline that each handle stands for


def find_handles(mesh: Mesh, outline: Outline, reach: float) -> Handles:
    """Handles for the parts of the silhouette that have an outline within `reach`."""
    axes = list(VIEW_AXES[outline.view])
    rim, normals = silhouette_vertices(mesh, outline.view)
    positions = mesh.vertices[rim][:, axes]
    if not len(rim) or len(outline.positions) < 2:
        return Handles(rim, np.zeros((0, 3)), np.zeros(0), np.zeros(0))
    scale = DIRECTION_WEIGHT * reach
    ours, theirs = (
        np.hstack([positions, scale * normals]),
        np.hstack([outline.positions, scale * outline.normals]),
    )
    _, towards = KDTree(theirs).query(ours)
    # Asking from the outline as well finds a tip or a bump that no vertex is nearest to.
    _, back = KDTree(ours).query(theirs)
    vertex, sample = (
        np.concatenate([np.arange(len(rim)), back]),
        np.concatenate([towards, np.arange(len(back))]),
    )
    offset = outline.positions[sample] - positions[vertex]
    apart = np.linalg.norm(offset, axis=1)
    good = (apart < reach) & (np.einsum("ni,ni->n", normals[vertex], outline.normals[sample]) > ALIKE)

    spacing = np.median(KDTree(outline.positions).query(outline.positions[::5], k=[2])[0])
    # Where a flat side is seen edge-on, hundreds of vertices share one bit of outline.
    _, tile, crowds = np.unique(np.floor(positions / (10 * spacing)) @ (1, 1j), return_inverse=True, return_counts=True)
    weights = np.concatenate([10 * spacing / crowds[tile], np.full(len(back), spacing)])
    good[: len(rim)] &= not outline.partial
    weights *= (1 - (apart / reach) ** 2).clip(0) ** 2
    flat = unit(normals[vertex] + outline.normals[sample])
    directions = np.zeros((len(vertex), 3))
    directions[:, axes] = flat
    return Handles(rim[vertex[good]], directions[good], np.einsum("ni,ni->n", offset, flat)[good], weights[good])
