"""Put a reconstruction into the scene, replacing the last one unless the user has worked on it."""

import hashlib

import bpy
import numpy as np
from bpy.types import Context, Object
from mathutils import Matrix

from ..engine.data import Mesh
from ..engine.frame import Array
from . import planes

NAME = "Reconstruction"
#: Faces that meet at more than this angle shade crisply, in radians.
HARD_EDGE = np.radians(50)


def read_array(items: bpy.types.bpy_prop_collection, name: str, dtype: type, width: int = 1) -> Array:
    """One property of all `items`, as (n, width)."""
    values: Array = np.empty((len(items), width), dtype)
    items.foreach_get(name, values.ravel())
    return values


def _digest(obj: Object) -> str:
    """Changes with any edit that a new mesh would lose. Selecting is no edit."""
    mesh = obj.data
    layers = sorted(name for name in mesh.attributes.keys() if not name.startswith((".select", ".hide")))  # noqa: SIM118
    digest = hashlib.sha1(
        repr((layers, len(obj.vertex_groups), mesh.shape_keys is None, mesh.has_custom_normals)).encode()
    )
    digest.update(read_array(mesh.attributes["position"].data, "vector", np.float32, 3).data)
    digest.update(read_array(mesh.attributes[".corner_vert"].data, "value", np.int32).data)
    if "sharp_edge" in layers:
        digest.update(read_array(mesh.attributes["sharp_edge"].data, "value", bool).data)
    return digest.hexdigest()


def _matrices(root: Object, obj: Object) -> Array:
    return np.array([obj.matrix_world, planes.world_to_set(root) @ np.array(obj.matrix_world)])


def replaceable(root: Object, context: Context) -> Object | None:
    """The set's last result, unless the user has edited it or moved it aside."""
    stored = root.orthosketch
    obj = planes.in_scene(stored.result, context.scene)
    if not obj or obj.type != "MESH" or obj.mode != "OBJECT" or obj.orthosketch.made_by != root:
        return None
    # It has not moved if it stayed where it was, or travelled with the planes.
    unmoved = np.isclose(_matrices(root, obj), np.reshape(stored.result_matrices, (2, 4, 4)), 1e-4, 1e-5)
    sculpted = any(modifier.type == "MULTIRES" and modifier.total_levels for modifier in obj.modifiers)
    intact = len(obj.data.polygons) and not sculpted and _digest(obj) == stored.result_digest
    return obj if unmoved.all(axis=(1, 2)).any() and intact else None


def remember(root: Object, obj: Object) -> None:
    """Record `obj`, as it is now, as the set's unedited result."""
    stored = root.orthosketch
    stored.result, stored.result_digest, obj.orthosketch.made_by = obj, _digest(obj), root
    stored.result_matrices = _matrices(root, obj).ravel()


def build_mesh(vertices: Array, faces: Array) -> bpy.types.Mesh:
    """Triangles or quads, shaded smooth except at hard edges."""
    mesh = bpy.data.meshes.new(NAME)
    mesh.vertices.add(len(vertices))
    mesh.loops.add(faces.size)
    mesh.polygons.add(len(faces))
    mesh.attributes["position"].data.foreach_set("vector", vertices.astype(np.float32).ravel())
    mesh.attributes[".corner_vert"].data.foreach_set("value", faces.astype(np.int32).ravel())
    mesh.polygons.foreach_set("loop_start", np.arange(0, faces.size, faces.shape[1], dtype=np.int32))
    mesh.update(calc_edges=True)
    mesh.shade_smooth()
    mesh.set_sharp_from_angle(angle=HARD_EDGE)
    sharp = mesh.attributes.get("sharp_edge")
    if sharp and not read_array(sharp.data, "value", bool).any():
        # Leaving Edit Mode would drop the empty layer, which would count as an edit.
        mesh.attributes.remove(sharp)
    return mesh


def deliver(root: Object, result: Mesh, context: Context) -> Object:
    """The object that now shows `result`, which is in the set's coordinates. Its own scale is 1."""
    context.view_layer.update()
    location, rotation, _ = root.matrix_world.decompose()
    pose = Matrix.LocRotScale(location, rotation, None)
    scaling = np.array(pose.to_3x3()).T @ np.array(root.matrix_world.to_3x3())
    mesh = build_mesh(result.vertices @ scaling.T, result.faces[:, :: 1 if np.linalg.det(scaling) > 0 else -1])
    if obj := replaceable(root, context):
        old, name = obj.data, obj.data.name
        for material in old.materials:
            mesh.materials.append(material)
        obj.data = mesh
        if not old.users:
            bpy.data.meshes.remove(old)
            mesh.name = name
    else:
        obj = bpy.data.objects.new(NAME, mesh)
        # Not among the planes, which the user will want to hide or delete as a whole.
        collection = context.scene.collection if context.collection in root.users_collection else context.collection
        collection.objects.link(obj)
    obj.matrix_world = pose
    context.view_layer.update()
    remember(root, obj)
    return obj
