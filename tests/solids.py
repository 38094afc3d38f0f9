"""Analytic shapes, and judgements of meshes by trimesh, which did not make them."""

import numpy as np
import trimesh
from orthosketch.engine import Mesh
from scipy.spatial import KDTree


def _box_distance(points):
    beyond = np.abs(points) - (1, 0.6, 0.4)
    return np.linalg.norm(beyond.clip(0), axis=1) + beyond.max(axis=1).clip(max=0)


#: A fine mesh and the exact signed distance of each shape.
SHAPES = {
    "sphere": (trimesh.creation.icosphere(5), lambda p: np.linalg.norm(p, axis=1) - 1),
    "box": (trimesh.creation.box((2, 1.2, 0.8)), _box_distance),
    "torus": (
        trimesh.creation.torus(0.7, 0.3, 160, 80),
        lambda p: np.hypot(np.hypot(p[:, 0], p[:, 1]) - 0.7, p[:, 2]) - 0.3,
    ),
}


def plain(mesh):
    return Mesh(np.asarray(mesh.vertices), np.asarray(mesh.faces))


def judged(mesh):
    return trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)


def assert_solid(mesh):
    solid = judged(mesh)
    assert np.isfinite(solid.vertices).all()
    assert solid.is_watertight
    assert solid.is_winding_consistent
    assert solid.volume > 0


def chamfer(one, other):
    """Between the vertices of two dense meshes, over the second's radius."""
    gaps = [KDTree(b.vertices).query(a.vertices)[0].mean() for a, b in ((one, other), (other, one))]
    return np.mean(gaps) / np.linalg.norm(other.vertices, axis=1).max()


def is_symmetric(vertices):
    return KDTree(vertices).query(vertices * (-1, 1, 1))[0].max() < 1e-6
