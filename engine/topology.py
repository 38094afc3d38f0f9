"""Questions about a triangle mesh's connectivity and normals."""

from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from .data import Mesh, dot, unit
from .frame import Array


def half_edges(faces: Array) -> Array:
    """(cm, 2) for faces of c corners: row cf + k runs from corner k of face f to its next corner."""
    return faces[:, np.roll(np.arange(faces.shape[1]).repeat(2), -1)].reshape(-1, 2).astype(np.int64)


def triangles(quads: Mesh) -> Mesh:
    """`quads` split from their first corners, as Blender does."""
    return Mesh(quads.vertices, quads.faces[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))


def components(pairs: Array, count: int) -> Array:
    """A label for each of `count` items, equal where `pairs` (n, 2) connect them."""
    links = sparse.coo_array((np.ones(len(pairs), bool), pairs.T), shape=(count, count))
    return connected_components(links, directed=False)[1]


def vertex_parts(mesh: Mesh) -> Array:
    """A label for each vertex of a closed `mesh`, equal within each loose part."""
    edges = half_edges(mesh.faces)
    return components(edges[edges[:, 0] < edges[:, 1]], len(mesh.vertices))


def face_areas(mesh: Mesh) -> Array:
    """(m, 3) normals whose lengths are the faces' areas."""
    a, b, c = (mesh.vertices.take(corner, axis=0) for corner in mesh.faces.T)
    return np.cross(b - a, c - a) / 2


def to_vertices(mesh: Mesh, per_face: Array) -> Array:
    """(n, c) the sum of `per_face` (m, c) over the faces at each vertex."""
    starts = np.arange(0, mesh.faces.size + 1, 3)
    corners = np.ones(mesh.faces.size, per_face.dtype), mesh.faces.ravel(), starts
    return sparse.csc_array(corners, shape=(len(mesh.vertices), len(mesh.faces))) @ per_face


def vertex_normals(mesh: Mesh) -> Array:
    """(n, 3) unit vectors."""
    return unit(to_vertices(mesh, face_areas(mesh)))


def only_faces(mesh: Mesh, kept: Array) -> Mesh:
    """The `kept` faces, and only the vertices that they use."""
    faces = mesh.faces[kept]
    used = np.bincount(faces.ravel(), minlength=len(mesh.vertices)) > 0
    return Mesh(mesh.vertices[used], (np.cumsum(used) - 1)[faces])


def without_collapsed(mesh: Mesh) -> Mesh:
    """`mesh` less the faces that have an edge from a vertex to itself."""
    return only_faces(mesh, (mesh.faces != np.roll(mesh.faces, 1, axis=1)).all(axis=1))


class Wiring:
    """A mesh's edges, which stay as they are while its vertices move."""

    def __init__(self, mesh: Mesh) -> None:
        start, end = half_edges(mesh.faces).T
        self.count, low, high = len(mesh.vertices), np.minimum(start, end), np.maximum(start, end)
        keys = low * self.count + high
        order = np.argsort(keys, kind="stable")
        first = np.flatnonzero(np.diff(keys[order], prepend=-1))
        #: (e, 2) each edge once, the lower vertex first
        self.edges = np.column_stack([low[order[first]], high[order[first]]])
        sides = (
            np.where(start < end, 1, -1).astype(np.int8)[order],
            order // mesh.faces.shape[1],
            np.append(first, len(order)),
        )
        #: (e, m) 1 where a face runs along an edge and -1 where it runs against it
        self.sides = sparse.csr_array(sides, shape=(len(first), len(mesh.faces)))

    @cached_property
    def neighbours(self) -> sparse.csr_array:
        """(n, n) 1 for each pair of vertices that share an edge."""
        ends = self.edges.ravel(), self.edges[:, ::-1].ravel()
        return sparse.csr_array((np.ones(self.edges.size, np.float32), ends), shape=(self.count, self.count))

    def beside(self, chosen: Array) -> Array:
        """Which vertices have a `chosen` neighbour."""
        return self.neighbours @ chosen > 0

    def within(self, chosen: Array) -> Array:
        """The edges between `chosen` vertices."""
        return self.edges.compress(np.logical_and(*chosen.take(self.edges.T)), axis=0)

    def areas(self, chosen: Array) -> Array:
        """A label for each vertex, shared by `chosen` ones that are connected."""
        return components(self.within(chosen), self.count)

    @cached_property
    def averaging(self) -> sparse.csr_array:
        """`neighbours`, with each row scaled to a sum of 1."""
        counts = np.diff(self.neighbours.indptr)
        shares = self.neighbours.data / counts.repeat(counts).astype(np.float32)
        return sparse.csr_array((shares, self.neighbours.indices, self.neighbours.indptr), shape=self.neighbours.shape)

    def mean(self, values: Array) -> Array:
        """(n, c) the mean of `values` over each vertex's neighbours."""
        return self.averaging @ values

    def spread(self, normals: Array) -> Array:
        """(n,) about how far the unit `normals` round each vertex stray from their mean, in radians."""
        mean = self.mean(normals)
        return np.sqrt((2 - 2 * np.sqrt(dot(mean, mean))).clip(0))
