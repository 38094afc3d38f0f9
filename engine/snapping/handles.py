"""Match silhouette vertices to the drawn outline."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.spatial import KDTree

from ..data import Mesh, Outline, dot, unit
from ..frame import VIEW_AXES, Array
from ..threads import in_parallel
from ..topology import Wiring
from .silhouette import silhouette_vertices

#: A right angle between two directions counts as much as this share of the reach between two positions.
DIRECTION_WEIGHT = 0.5
#: Matched directions have at least these cosines at these reaches, so that one leg never jumps to the other's outline.
REACHES, ALIKE = (0.06, 0.3), (0.8, 0.5)
#: Matches are this far apart at a reach of 1, and closer as its square root.
SPACING = 0.05


@dataclass(frozen=True)
class Handles:
    """Each vertex should move by `offsets` along `directions`, and may slide across them."""

    vertices: Array
    directions: Array  #: (k, 3) unit vectors
    offsets: Array
    weights: Array  #: the length of outline that each handle stands for
    reached: float = 0.0  #: the share of the outline that found a vertex


def joined(parts: list[Handles]) -> Handles:
    """The handles of several views as one set."""
    arrays = (
        np.concatenate([getattr(p, name) for p in parts]) for name in ("vertices", "directions", "offsets", "weights")
    )
    return Handles(*arrays)


def spots(positions: Array, normals: Array, spacing: float) -> tuple[Array, Array]:
    """One sample of each `spacing` of outline, and for every sample the number of the one that stands for it."""
    facing = np.rint(np.arctan2(*normals.T) * 2 / np.pi) % 4
    keys = (np.floor(positions / spacing).astype(float) @ (4, 2**22)) + facing
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def find_handles(mesh: Mesh, wiring: Wiring, outline: Outline, reach: float, flush: bool = False) -> Handles:
    """Handles for the parts of the silhouette that have an outline within `reach`.

    They take the silhouette there, or if `flush`, each vertex itself, which may lie a pixel or two inside it.
    """
    axes = list(VIEW_AXES[outline.view])
    rim, positions, normals = silhouette_vertices(mesh, wiring, outline.view)
    if not len(rim) or len(outline.positions) < 2:
        return Handles(rim[:0], np.zeros((0, 3)), np.zeros(0), np.zeros(0))
    positions = mesh.vertices[rim][:, axes] if flush else positions
    scale, spacing = DIRECTION_WEIGHT * reach, SPACING * np.sqrt(reach)
    # Where a flat side is seen edge-on, hundreds of vertices share one spot.
    (leaders, spot), (samples, _) = (
        spots(positions, normals, spacing),
        spots(outline.positions, outline.normals, spacing),
    )
    ours = np.hstack([positions, scale * normals])[leaders]
    theirs = np.hstack([outline.positions, scale * outline.normals])[samples]
    _, towards = KDTree(theirs, balanced_tree=False).query(ours)
    # Asking from the outline as well finds a tip or a bump that no vertex is nearest to.
    _, back = KDTree(ours, balanced_tree=False).query(theirs)
    vertex, sample = np.concatenate([np.arange(len(rim)), leaders[back]]), np.append(samples[towards[spot]], samples)
    offset = outline.positions[sample] - positions[vertex]
    apart = np.linalg.norm(offset, axis=1)
    cosines = dot(normals[vertex], outline.normals[sample])
    good = (apart < reach) & (cosines > np.interp(reach, REACHES, ALIKE))

    weights = 0.8 * spacing * np.append(1 / np.bincount(spot)[spot], np.ones(len(back)))
    good[: len(rim)] &= not outline.partial
    weights *= (1 - (apart / reach) ** 2).clip(0) ** 2
    flat = unit(normals[vertex] + outline.normals[sample])
    directions = np.zeros((len(vertex), 3))
    directions[:, axes] = flat
    offsets = dot(offset, flat)
    return Handles(rim[vertex[good]], directions[good], offsets[good], weights[good], good[len(rim) :].mean())


def all_handles(
    mesh: Mesh, wiring: Wiring, outlines: list[Outline], reach: float, flush: bool = False
) -> list[Handles]:
    """The handles of each outline."""
    return in_parallel(partial(find_handles, mesh, wiring, reach=reach, flush=flush), outlines)
