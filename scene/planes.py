"""A set of reference planes: one parent empty, and a frame, a pencil and perhaps an image for each view."""

import bpy
import numpy as np
from bpy.types import Context, Object, Scene
from mathutils import Matrix

from ..engine.data import OrthosketchError
from ..engine.frame import VIEW_AXES, VIEWS, Array
from . import pencil
from .properties import FORMAT_VERSION, OrthosketchView

#: Half the side of a plane, in the set's own units. A loaded figure reaches to 1.
PLANE_RADIUS = 1.2


def in_scene(obj: Object | None, scene: Scene) -> Object | None:
    """`obj` unless the user has deleted it. Our own reference keeps a deleted object in the file."""
    return obj if obj is not None and scene.objects.get(obj.name) == obj else None


def active_set(scene: Scene) -> Object | None:
    """The parent of the set that the panel works on."""
    chosen = in_scene(scene.orthosketch.active, scene)
    return chosen or next((obj for obj in scene.objects if obj.type == "EMPTY" and obj.orthosketch.version), None)


def view_of(root: Object, view: str) -> OrthosketchView:
    return getattr(root.orthosketch, view)


def parts(root: Object, view: str, scene: Scene) -> list[Object]:
    """The objects that show a view."""
    stored = view_of(root, view)
    return [obj for obj in (stored.plane, stored.pencil, stored.image) if in_scene(obj, scene)]


def view_matrix(view: str) -> Matrix:
    """From a plane's right, up and towards the viewer, to the set's frame."""
    right, up = np.eye(3)[list(VIEW_AXES[view])]
    return Matrix(np.column_stack([right, up, np.cross(right, up)])).to_4x4()


def world_to_set(root: Object) -> Array:
    """(4, 4), in double precision."""
    matrix = np.array(root.matrix_world, float)
    if np.linalg.matrix_rank(matrix[:3, :3]) < 3:
        raise OrthosketchError(f"The planes' parent {root.name} is scaled to zero.")
    return np.linalg.inv(matrix)


def adopt(obj: Object, root: Object) -> Object:
    """Make `obj` a part of the set that never renders."""
    obj.parent, obj.hide_render = root, True
    root.users_collection[0].objects.link(obj)
    return obj


def pencil_of(root: Object, view: str, context: Context) -> Object:
    """The view's Grease Pencil object, made anew if it has none."""
    stored = view_of(root, view)
    if not in_scene(stored.pencil, context.scene):
        stored.pencil = adopt(pencil.create(f"Sketch {view.title()}", context), root)
        pencil.set_mirror(stored.pencil, root, root.orthosketch.mirror and view != "side")
    return stored.pencil


def add_set(context: Context) -> Object:
    """A new, active set at the 3D cursor."""
    collection = bpy.data.collections.new("Sketch Planes")
    context.scene.collection.children.link(collection)
    root = bpy.data.objects.new("Sketch Planes", None)
    collection.objects.link(root)
    root.location, root.empty_display_size, root.hide_render = context.scene.cursor.location, 0.25, True
    root.orthosketch.version = FORMAT_VERSION
    for view in VIEWS:
        plane = adopt(bpy.data.objects.new(f"{view.title()} Plane", None), root)
        plane.empty_display_type, plane.empty_display_size, plane.hide_select = "CUBE", PLANE_RADIUS, True
        plane.rotation_euler, plane.scale = view_matrix(view).to_euler(), (1, 1, 1e-4)
        view_of(root, view).plane = plane
        pencil_of(root, view, context)
    context.scene.orthosketch.active = root
    context.view_layer.update()
    return root


def make_active(obj: Object, context: Context) -> None:
    """Leave any other mode, and select `obj` alone."""
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for other in list(context.view_layer.objects.selected):
        other.select_set(False)
    if context.view_layer.objects.get(obj.name) == obj:
        obj.hide_viewport = False
        obj.hide_set(False)
        obj.select_set(True)
        context.view_layer.objects.active = obj
