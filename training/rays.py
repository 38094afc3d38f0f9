"""Ray casting against a mesh that may be open, self-intersecting or inconsistently wound."""

import itertools

import numpy as np
from embreex import mesh_construction, rtcore_scene

from ..engine.data import Maps, Mesh, unit
from ..engine.frame import CAMERAS, Array, pixel_centres

#: Rays start this far from the centre, in units of the mesh's radius.
EYE_DISTANCE = 1.5
#: A point is outside if it sees the sky in one of these directions. None points down, so that a house
#: modelled without a floor is solid. The skew keeps rays from running along axis-aligned faces.
ESCAPES = unit(
    np.array([d for d in itertools.product((1, 0, -1), repeat=3) if d[2] >= 0 and 0 < np.abs(d).sum() < 3])
    + np.array([0.003, 0.002, 0.001])
)


class Caster:
    """A mesh made ready for rays."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh = mesh
        self.radius = float(np.linalg.norm(mesh.vertices, axis=1).max())
        corners = mesh.vertices[mesh.faces]
        self._normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
        self._scene = rtcore_scene.EmbreeScene()
        mesh_construction.TriangleMesh(self._scene, corners.astype(np.float32))

    def _run(self, origins: Array, directions: Array, **options: object) -> Array:
        directions = np.ascontiguousarray(np.broadcast_to(directions, origins.shape), dtype=np.float32)
        return self._scene.run(np.ascontiguousarray(origins, dtype=np.float32), directions, **options)

    def blocked(self, origins: Array, directions: Array) -> Array:
        """Whether each ray from `origins` (n, 3) hits the mesh."""
        return self._run(origins, directions, query="OCCLUDED") != -1

    def inside(self, points: Array) -> Array:
        """Whether each of `points` (n, 3) is enclosed by the mesh."""
        enclosed = np.arange(len(points))
        for direction in ESCAPES:
            enclosed = enclosed[self.blocked(points[enclosed], direction)]
        return np.bincount(enclosed, minlength=len(points)) > 0

    def look(self, camera: Array, across: Array) -> tuple[Array, Array, Array]:
        """Hit (n,), depth (n,) and camera-frame normal (n, 3) at picture coordinates `across` (n, 2)."""
        eye = EYE_DISTANCE * self.radius
        found = self._run(across @ camera[:2] + eye * camera[2], -camera[2], output=True)
        hit = found["primID"] >= 0
        normals = self._normals[found["primID"]] @ camera.T
        normals *= np.where(normals[:, 2:] < 0, -1, 1) * hit[:, None]
        return hit, np.where(hit, eye - found["tfar"], 0), normals

    def picture(self, camera: Array, size: int, radius: float) -> tuple[Array, Array, Array]:
        """`look` for every pixel of a square picture."""
        centres = pixel_centres(size, radius)
        seen = self.mesh.vertices @ camera[:2].T
        columns, rows = (np.flatnonzero((centres >= s.min()) & (centres <= s.max())) for s in seen.T)
        row, column = np.repeat(rows, len(columns)), np.tile(columns, len(rows))
        hit, depth = np.zeros((size, size), bool), np.zeros((size, size), np.float32)
        normals = np.zeros((size, size, 3), np.float32)
        hit[row, column], depth[row, column], normals[row, column] = self.look(
            camera, np.column_stack([centres[column], centres[row]])
        )
        return hit, depth, normals

    def maps(self, radius: float, size: int = 256) -> Maps:
        """The true maps of the 12 cameras."""
        pictures = [self.picture(camera, size, radius) for camera in CAMERAS]
        hit, depth, normals = (np.stack(channel) for channel in zip(*pictures, strict=True))
        return Maps(depth, normals, hit.astype(np.float32), radius)
