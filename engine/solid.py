"""Turn a raw isosurface into a closed, manifold solid with no inner shells or crumbs."""

import numpy as np

from .data import Mesh, dot
from .frame import Array
from .topology import components, face_areas, half_edges, only_faces, vertex_parts, without_collapsed

#: A loose part with less than this share of the whole area is a crumb.
CRUMB = 0.004


def twins_of(mesh: Mesh) -> Array:
    """For each half edge the one that runs the other way, or -1 unless there is exactly one of each."""
    edges, count = half_edges(mesh.faces), len(mesh.vertices)
    keys = np.minimum(*edges.T) * count + np.maximum(*edges.T)
    order = np.argsort(keys)
    same = np.concatenate([[False], np.diff(keys[order]) == 0, [False, False]])
    first = np.flatnonzero(same[1:-1] & ~same[:-2] & ~same[2:])
    one, other = order[first], order[first + 1]
    opposed = edges[one, 0] == edges[other, 1]
    twins = np.full(len(edges), -1)
    twins[one[opposed]], twins[other[opposed]] = other[opposed], one[opposed]
    return twins


def _split_fans(mesh: Mesh, twins: Array) -> Mesh:
    """`mesh` with a vertex of its own for each fan of faces, so that sheets that only touch come apart."""
    corner = np.flatnonzero(twins >= 0)
    following = twins[corner] - twins[corner] % 3 + (twins[corner] + 1) % 3
    fans = components(np.column_stack([corner, following]), len(twins))
    vertices = np.zeros((fans.max() + 1, 3))
    vertices[fans] = mesh.vertices[mesh.faces.ravel()]
    return Mesh(vertices, fans.reshape(-1, 3))


def _cap(mesh: Mesh, twins: Array) -> Mesh:
    """`mesh` with a fan of faces over each hole."""
    border = half_edges(mesh.faces)[twins < 0]
    _, hole = np.unique(components(border, len(mesh.vertices))[border[:, 0]], return_inverse=True)
    centres = np.column_stack([np.bincount(hole, axis) / np.bincount(hole) for axis in mesh.vertices[border[:, 0]].T])
    caps = np.column_stack([border[:, ::-1], len(mesh.vertices) + hole])
    return Mesh(np.vstack([mesh.vertices, centres]), np.vstack([mesh.faces, caps]))


def make_solid(mesh: Mesh, crumb: float = CRUMB) -> Mesh:
    """Every edge of the result has two faces, and every part faces outward."""
    mesh = without_collapsed(mesh)
    twins = twins_of(mesh)
    if (twins < 0).any():
        # Cut out the faces around each flaw, and cover the holes.
        flawed = np.bincount(mesh.faces.ravel()[twins < 0], minlength=len(mesh.vertices)) > 0
        mesh = only_faces(mesh, ~flawed[mesh.faces].any(axis=1))
        if not len(mesh.faces):
            return mesh
        twins = twins_of(mesh)
        mesh = _split_fans(mesh, twins)
        if (twins < 0).any():
            mesh = _cap(mesh, twins)
    return outer_parts(mesh, crumb)


def _parts(mesh: Mesh) -> tuple[Array, Array, Array]:
    """Each face's part of a closed `mesh`, and each part's share of the area and whether it faces outward."""
    part, areas = vertex_parts(mesh)[mesh.faces[:, 0]], face_areas(mesh)
    area = np.bincount(part, np.linalg.norm(areas, axis=1))
    volume = np.bincount(part, dot(areas, mesh.vertices[mesh.faces[:, 0]]))
    return part, area / max(area.sum(), 1e-30), volume > 0


def crumb_beside(mesh: Mesh) -> float:
    """The share of the area that makes a crumb, if all the parts of `mesh` are wanted."""
    return float(_parts(mesh)[1].min(initial=2 * CRUMB) / 2)


def outer_parts(mesh: Mesh, crumb: float = CRUMB) -> Mesh:
    """A closed `mesh` less its inner shells and crumbs."""
    part, shares, outward = _parts(mesh)
    return only_faces(mesh, (outward & (shares > crumb))[part])
