"""Mesh the zero level of a grid."""

import numpy as np
from skimage.measure import marching_cubes

from .data import EmptyShapeError, Mesh, dot, unit
from .frame import Array
from .solid import CRUMB, make_solid
from .topology import Wiring, vertex_normals

RELAXATIONS = 3


def isosurface(level: Array, origin: Array, pitch: float, crumb: float = CRUMB) -> Mesh:
    """The solid where `level` [z, y, x] is negative. Its border is positive, and its first node lies at `origin`."""
    mesh = Mesh(np.zeros((0, 3)), np.zeros((0, 3), int))
    if level.min() < 0:
        vertices, faces, _, _ = marching_cubes(level, 0, gradient_direction="ascent")
        mesh = make_solid(Mesh((origin + pitch * vertices[:, ::-1]).astype(np.float32), faces), crumb)
    if not len(mesh.faces):
        raise EmptyShapeError
    return mesh


def relax(mesh: Mesh, wiring: Wiring, inset: float) -> Mesh:
    """`mesh` moved inward by `inset`, without the slivers and the ripples that a grid leaves."""
    vertices, normals = mesh.vertices, unit(wiring.mean(vertex_normals(mesh)))
    for _ in range(RELAXATIONS):
        pull = wiring.mean(vertices) - vertices
        # The part of the pull that the neighbours share is the surface's own curvature, which must stay.
        shrinking = wiring.mean(dot(pull, normals)[:, None])
        vertices = vertices + 0.7 * (pull - shrinking * normals)
    return Mesh(vertices - inset * normals, mesh.faces)
