"""Mesh a cloud of oriented points by screened Poisson reconstruction."""

import numpy as np
import open3d

from .data import Mesh, OrthosketchError, Points, unit
from .frame import Array
from .solid import make_solid

OCTREE_DEPTH = 7
#: The octree's cube is this much larger than the points' box.
PADDING = 1.08
#: A short axis is stretched by up to this factor while meshing, which gives wings and fins finer cells.
MOST_STRETCH = 2.0
#: Points within this many cells are merged. Each then makes about two faces.
MERGE_CELLS = 0.9
MOST_POINTS = 42_000


def _merge(points: Points, cell: float) -> Points:
    """One mean point per cell and facing, so that the two sides of a thin part do not cancel."""
    cells = ((points.positions - points.positions.min(axis=0)) / cell).astype(np.int64)
    axis = np.abs(points.normals).argmax(axis=1)
    facing = 2 * axis + (np.take_along_axis(points.normals, axis[:, None], axis=1)[:, 0] > 0)
    _, group = np.unique(np.ravel_multi_index(tuple(cells.T), cells.max(axis=0) + 1) * 6 + facing, return_inverse=True)

    def mean(values: Array) -> Array:
        return np.column_stack([np.bincount(group, column) for column in values.T]) / np.bincount(group)[:, None]

    return Points(mean(points.positions), unit(mean(points.normals)))


def mesh_points(points: Points, depth: int = OCTREE_DEPTH) -> Mesh:
    """A closed surface through `points`."""
    # Open3D crashes, rather than raises, on points that are not finite or all equal.
    size = np.ptp(points.positions, axis=0) if len(points.positions) else np.zeros(3)
    if not (np.isfinite(size).all() and np.isfinite(points.normals).all() and size.max() > 0):
        raise OrthosketchError("The sketches gave no points to make a surface from.")
    stretch = (0.8 * size.max() / np.maximum(size, 1e-9)).clip(1, MOST_STRETCH)
    stretched = Points(points.positions * stretch, unit(points.normals / stretch))
    cell = PADDING * size.max() / 2**depth
    merged = _merge(stretched, MERGE_CELLS * cell)
    # A bulky shape gets larger cells, which bounds its faces and the time.
    coarser = max(len(merged.positions) / MOST_POINTS, 1) ** 0.5
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(merged.positions))
    cloud.normals = open3d.utility.Vector3dVector(merged.normals)
    # One thread is as fast as several, and gives the same mesh every time.
    with open3d.utility.VerbosityContextManager(open3d.utility.VerbosityLevel.Error):
        raw, _ = open3d.geometry.TriangleMesh.create_from_point_cloud_poisson(
            cloud, depth=depth, scale=PADDING * coarser, n_threads=1
        )
    mesh = make_solid(Mesh(np.asarray(raw.vertices) / stretch, np.asarray(raw.triangles)))
    if not len(mesh.faces):
        raise OrthosketchError("The sketches enclose too little to make a shape of.")
    return mesh
