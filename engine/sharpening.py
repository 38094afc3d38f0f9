"""Turn the narrow bevel between two faces into an edge, once the flat ones are flat.

A grid rounds every edge over a few cells. Limbs are as tightly curved, but have no faces beside them, so they stay
round. Lengths are in mean edge lengths.
"""

from collections.abc import Callable

import numpy as np
from scipy.spatial import KDTree

from .data import Mesh
from .flattening import Face, flat_faces, flatten
from .frame import Array
from .topology import Wiring, components, vertex_normals

#: A vertex is on a face if its neighbours' normals spread by less than this, in radians.
CALM = 0.075
#: A bevel reaches this far from a face.
BEVEL = 4.5
#: An edge has at least so many vertices, which move at most so far on average and each.
SHORTEST_EDGE, USUAL_MOVE, FARTHEST_MOVE = 14, 0.85, 2.0
#: Two faces make an edge if the cosine between their normals is within this.
EDGE_COSINE = 0.8


def _dot(one: Array, other: Array) -> Array:
    return np.einsum("ni,ni->n", one, other)


def _areas(chosen: Array, wiring: Wiring) -> Array:
    """A label for each vertex, shared by `chosen` ones that are connected."""
    return components(wiring.edges.compress(np.logical_and(*chosen.take(wiring.edges.T)), axis=0), wiring.count)


def _sources(vertices: Array, normals: Array, calm: Array, wiring: Wiring, length: float) -> Array:
    """For each vertex the `calm` one whose face it continues, or -1 if none is near."""
    border = np.flatnonzero(calm & (wiring.neighbours @ ~calm > 0))
    source = np.where(calm, np.arange(len(calm)), -1)
    if len(border):
        places = np.hstack([vertices / length, 4 * normals])
        _, nearest = KDTree(places[border], balanced_tree=False).query(
            places[~calm], eps=0.1, distance_upper_bound=1.3 * BEVEL
        )
        source[~calm] = np.append(border, -1)[nearest]
    return source


def _onto_edges(on_plane: Array, normal: Array, offset: Array, flat: Array, wiring: Wiring) -> tuple[Array, Array]:
    """Of each mesh edge from a `flat` face to another face: the end nearer to where they meet, and that place."""
    one, other = wiring.edges.T
    cosine = _dot(normal.take(one, axis=0), normal.take(other, axis=0))
    known = normal.any(axis=1)
    one, other = wiring.edges[(np.abs(cosine) < EDGE_COSINE) & known[one] & known[other] & (flat[one] | flat[other])].T
    gaps = [offset[b] - _dot(normal[b], on_plane[a]) for a, b in ((one, other), (other, one))]
    first = np.abs(gaps[0]) <= np.abs(gaps[1])
    moved, slot = np.unique(np.where(first, one, other), return_inverse=True)
    theirs = normal[np.where(first, other, one)]
    # The small ridge keeps a vertex from sliding along the edge.
    system, wanted = np.einsum("ni,nj->nij", normal[moved], normal[moved]) + 0.01 * np.eye(3), np.zeros((len(moved), 3))
    np.add.at(system, slot, np.einsum("ni,nj->nij", theirs, theirs))
    np.add.at(wanted, slot, theirs * np.where(first, gaps[0], gaps[1])[:, None])
    return moved, on_plane[moved] + np.linalg.solve(system, wanted[..., None])[..., 0]


def _middles(vertices: Array, faces: Array) -> Array:
    """The corner opposite the longest side of each of `faces` that is nearly a line."""
    sides = np.linalg.norm(vertices[faces[:, [1, 2, 0]]] - vertices[faces[:, [2, 0, 1]]], axis=2)
    return faces[np.arange(len(faces)), sides.argmax(axis=1)][sides.max(axis=1) > 0.48 * sides.sum(axis=1)]


def sharpen(
    mesh: Mesh, wiring: Wiring, review: Callable[[list[Face]], list[Face]] = list, usual_move: float = USUAL_MOVE
) -> Mesh:
    """`mesh` with only its positions changed. `review` may shift or drop the flat faces that are found."""
    vertices, normals = mesh.vertices, vertex_normals(mesh)
    length = float(np.linalg.norm(np.subtract(*vertices[wiring.edges[::7].T]), axis=1).mean())
    calm = wiring.spread(normals) < CALM
    calm &= wiring.neighbours @ calm >= 3
    if not (faces := review(flat_faces(vertices, normals, _areas(calm, wiring), length))):
        return mesh
    vertices, normals, flat = flatten(vertices, normals, faces, wiring, length)
    calm |= flat

    source = _sources(vertices, normals, calm, wiring, length)
    normal = normals[source] * (source >= 0)[:, None]
    offset = _dot(normal, vertices[source])

    def projected(points: Array) -> Array:
        return points + normal * (offset - _dot(normal, points))[:, None]

    on_plane = projected(vertices)
    moved, places = _onto_edges(on_plane, normal, offset, flat[source], wiring)
    way = np.linalg.norm(places - vertices[moved], axis=1) / length
    found = np.bincount(moved, minlength=len(vertices)) > 0
    run = _areas(found, wiring)[moved]
    # A short run would only make a spike, and a wide bevel is meant to be round.
    good = (np.bincount(run)[run] >= SHORTEST_EDGE) & (np.bincount(run, way)[run] < usual_move * np.bincount(run)[run])
    good &= way < FARTHEST_MOVE
    on_edge = beside = np.bincount(moved[good], minlength=len(vertices)) > 0
    for _ in range(3):
        beside = (wiring.neighbours @ beside > 0) & ~calm & (source >= 0) & ~on_edge
    sharp = np.where(beside[:, None], on_plane, vertices)
    sharp[moved[good]] = places[good]
    loose = _middles(sharp, mesh.faces[on_edge[mesh.faces.T].all(axis=0)])
    for _ in range(2):
        mean = wiring.mean(sharp)
        sharp[beside], sharp[loose] = projected(mean)[beside], mean[loose]

    # An edge fades out where it runs into something round.
    doubt = ((found & ~on_edge) | (source < 0)).astype(np.float32)[:, None]
    for _ in range(4):
        doubt = np.maximum(doubt, 1.3 * wiring.mean(doubt)).clip(0, 1)
    return Mesh(sharp + (2 * doubt).clip(0, 1) * (vertices - sharp), mesh.faces)
