"""Snap to Contours."""

from collections.abc import Iterable

import bpy
import numpy as np
from bpy.props import BoolProperty, FloatProperty, StringProperty
from bpy.types import Context, Object

from ..engine.data import SnapOptions
from ..scene import drawing, meshes, planes, results, sketches
from ..scene.client import Job
from .base import NO_SKETCH, Verb, active_set


def _target(context: Context) -> Object | None:
    """The active mesh, or while drawing, the latest result."""
    obj, root = context.view_layer.objects.active, planes.active_set(context.scene)
    if root and obj and obj.type == "GREASEPENCIL":
        obj = planes.in_scene(root.orthosketch.result, context.scene)
    return obj if obj and obj.type == "MESH" else None


class ORTHOSKETCH_OT_snap_to_contours(Verb):
    """Pull the active mesh's silhouettes onto the sketches. Only the positions of its vertices change"""

    bl_idname = "orthosketch.snap_to_contours"
    bl_label = "Snap to Contours"
    bl_options = {"REGISTER", "UNDO"}
    strength: FloatProperty(
        name="Strength",
        description="How much of the way the mesh moves",
        default=1,
        min=0,
        max=1,
        subtype="FACTOR",
    )
    stiffness: FloatProperty(
        name="Stiffness",
        description="Higher values follow only the larger forms of the outline",
        default=1,
        min=0.5,
        max=5,
    )
    symmetric: BoolProperty(name="Symmetry", description="What is drawn on the left also holds on the right")
    crease: FloatProperty(
        name="Creases",
        description="Press the strokes inside the outline into the surface (below 0), or raise them (above 0)",
        min=-3,
        max=3,
        soft_min=-1,
        soft_max=1,
        options={"SKIP_SAVE"},
    )
    vertex_group: StringProperty(
        name="Vertex Group",
        description="Move only this group, as far as its weights allow",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        obj = _target(context)
        if not sketches.has_any_sketch(context):
            return NO_SKETCH
        if not obj:
            return "Select the mesh to snap"
        return None if obj.data.is_editable else "A linked mesh cannot be changed"

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        for name in ("strength", "stiffness", "crease", "symmetric"):
            self.layout.prop(self, name)
        if obj := _target(context):
            self.layout.prop_search(self, "vertex_group", obj, "vertex_groups")

    def run(self, context: Context) -> Iterable[str]:
        obj = _target(context)
        assert obj
        mode = obj.mode
        if mode == "OBJECT":
            notes = self.snap(obj, False, context)
            # Undo and the redo panel do not reach a mesh from Draw mode.
            if context.mode != "OBJECT":
                planes.make_active(obj, context)
                drawing.restore_settings(context)
            return notes
        bpy.ops.object.mode_set(mode="OBJECT")
        try:
            return self.snap(obj, mode == "EDIT", context)
        finally:
            bpy.ops.object.mode_set(mode=mode)

    def snap(self, obj: Object, selected_only: bool, context: Context) -> Iterable[str]:
        root = active_set(context)
        views = sketches.read_all(root, context)
        to_set = planes.world_to_set(root) @ np.array(obj.matrix_world)
        before = meshes.read(obj, to_set)
        freedom = meshes.freedom(obj, self.vertex_group, selected_only)
        manner = SnapOptions(self.strength, self.stiffness, self.symmetric, freedom, self.crease)
        options = context.scene.orthosketch.options()
        after = Job("snap", sketches=views, options=options, mesh=before, manner=manner).result()
        unedited = freedom is None and not self.crease and results.replaceable(root, context) == obj
        meshes.write(obj, to_set, before, after)
        if unedited:
            results.remember(root, obj)
        return after.notes


CLASSES = (ORTHOSKETCH_OT_snap_to_contours,)
