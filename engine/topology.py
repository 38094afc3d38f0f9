"""Questions about a triangle mesh's connectivity and normals."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from .data import Mesh
from .frame import Array


def half_edges(faces: Array) -> Array:
    """(3m, 2): row 3f + k runs from corner k of face f to its next corner."""
    return np.column_stack([faces.ravel(), np.roll(faces, -1, axis=1).ravel()]).astype(np.int64)


def components(pairs: Array, count: int) -> Array:
    """A label for each of `count` items, equal where `pairs` (n, 2) connect them."""
    links = sparse.coo_array((np.ones(len(pairs), bool), pairs.T), shape=(count, count))
    return connected_components(links, directed=False)[1]


def face_areas(mesh: Mesh) -> Array:
    """(m, 3) normals whose lengths are the faces' areas."""
    a, b, c = (mesh.vertices.take(corner, axis=0) for corner in mesh.faces.T)
    return np.cross(b - a, c - a) / 2


def to_vertices(mesh: Mesh, per_face: Array) -> Array:
    """(n, c) the sum of `per_face` (m, c) over the faces at each vertex."""
    corners = mesh.faces.ravel()
    return np.column_stack([np.bincount(corners, np.repeat(c, 3), len(mesh.vertices)) for c in per_face.T])


def only_faces(mesh: Mesh, kept: Array) -> Mesh:
    """The `kept` faces, and only the vertices that they use."""
    faces = mesh.faces[kept]
    used = np.bincount(faces.ravel(), minlength=len(mesh.vertices)) > 0
    return Mesh(mesh.vertices[used], (np.cumsum(used) - 1)[faces])
