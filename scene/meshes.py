"""A user's own mesh to arrays, and new positions back, with everything else left as it is."""

import numpy as np
from bpy.types import Object

from ..engine.data import Mesh, OrthosketchError
from ..engine.frame import Array
from .results import read_array


def _positions(obj: Object) -> Array:
    keys = obj.data.shape_keys
    return read_array(keys.reference_key.data if keys else obj.data.vertices, "co", np.float32, 3).astype(float)


def _mirrors(obj: Object) -> list[tuple[Array, float]]:
    """Each reflection (4, 4) of the object's Mirror modifiers, and its merge distance."""
    found = []
    for modifier in obj.modifiers:
        if modifier.type == "MIRROR" and modifier.show_viewport:
            pivot = modifier.mirror_object or obj
            frame = np.array(obj.matrix_world.inverted() @ pivot.matrix_world)
            for axis in np.flatnonzero(modifier.use_axis[:]):
                flip = np.diag(np.where(np.arange(4) == axis, -1.0, 1.0))
                found.append((frame @ flip @ np.linalg.inv(frame), modifier.merge_threshold))
    return found


def _through(matrix: Array, points: Array) -> Array:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def read(obj: Object, to_set: Array) -> Mesh:
    """The object's triangles, then their mirror images, in the set's coordinates."""
    if np.linalg.matrix_rank(to_set[:3, :3]) < 3:
        raise OrthosketchError(f"{obj.name} is scaled to zero.")
    vertices, faces = _positions(obj), read_array(obj.data.loop_triangles, "vertices", np.int32, 3)
    for reflection, _ in _mirrors(obj):
        faces = np.vstack([faces, faces + len(vertices)])
        vertices = np.vstack([vertices, _through(reflection, vertices)])
    return Mesh(_through(to_set, vertices), faces)


def freedom(obj: Object, group: str, selected_only: bool) -> Array | None:
    """How freely each vertex that `read` gives may move, or None if all are free."""
    if not group and not selected_only:
        return None
    weights = np.ones(len(obj.data.vertices))
    if group:
        if group not in obj.vertex_groups:
            raise OrthosketchError(f"{obj.name} has no vertex group called {group}.")
        index = obj.vertex_groups[group].index
        weights *= [
            sum(entry.weight for entry in vertex.groups if entry.group == index) for vertex in obj.data.vertices
        ]
    if selected_only:
        weights *= read_array(obj.data.vertices, "select", bool)[:, 0]
    if not weights.any():
        raise OrthosketchError(f"No vertex of {obj.name} may move: select some, or give the group some weight.")
    return np.tile(weights, 2 ** len(_mirrors(obj)))


def write(obj: Object, to_set: Array, before: Mesh, after: Mesh) -> None:
    """Move the vertices as `before` moved to `after`. Shape keys keep their offsets, and mirror seams stay shut."""
    shift = (after.vertices - before.vertices) @ np.linalg.inv(to_set[:3, :3]).T
    positions = _positions(obj)
    for reflection, _ in reversed(_mirrors(obj)):
        own, mirrored = np.split(shift, 2)
        mirrored = mirrored @ reflection[:3, :3].T
        # A stroke on either side moves both.
        pulls = [np.square(side).sum(axis=1, keepdims=True) for side in (own, mirrored)]
        shift = (own * pulls[0] + mirrored * pulls[1]) / np.maximum(pulls[0] + pulls[1], 1e-30)
    for reflection, merge in _mirrors(obj):
        seam = np.linalg.norm(_through(reflection, positions) - positions, axis=1) <= merge
        shift[seam] = (shift[seam] + shift[seam] @ reflection[:3, :3].T) / 2
    keys = obj.data.shape_keys.key_blocks if obj.data.shape_keys else []
    for points in (obj.data.vertices, *(key.data for key in keys)):
        points.foreach_set("co", (read_array(points, "co", np.float32, 3) + shift).astype(np.float32).ravel())
    obj.data.update()
