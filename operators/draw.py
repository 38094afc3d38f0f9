"""Add planes, draw on them, mark regions, hide and clear."""

import bpy
from bpy.props import BoolProperty, FloatVectorProperty
from bpy.types import Context, Event
from bpy_extras import view3d_utils
from mathutils import Vector, geometry

from ..scene import client, drawing, planes, sketches
from .base import Anytime, Verb, active_set, view_property


class ORTHOSKETCH_OT_add_planes(Anytime):
    """Add front, side and top planes at the 3D cursor, under one parent that you can move, turn and scale"""

    bl_idname = "orthosketch.add_planes"
    bl_label = "Add Sketch Planes"

    def run(self, context: Context) -> None:
        # The engine warms up while the user draws.
        client.start()
        planes.make_active(planes.add_set(context), context)
        drawing.restore_settings(context)


class ORTHOSKETCH_OT_draw(Verb):
    """Turn the viewport to this view and draw on its plane. Click again to finish"""

    bl_idname = "orthosketch.draw"
    bl_label = "Draw"
    view: view_property()

    def run(self, context: Context) -> None:
        if drawing.view_being_drawn(context) == self.view.lower():
            bpy.ops.object.mode_set(mode="OBJECT")
            drawing.restore_settings(context)
        else:
            drawing.begin(active_set(context), self.view.lower(), context)


class ORTHOSKETCH_OT_clear(Verb):
    """Remove this view's strokes, image and marks"""

    bl_idname = "orthosketch.clear"
    bl_label = "Clear"
    view: view_property()

    def run(self, context: Context) -> None:
        sketches.clear(active_set(context), self.view.lower(), context)


class ORTHOSKETCH_OT_toggle_view(Verb):
    """Hide or show this view in the viewport. A hidden view still counts"""

    bl_idname = "orthosketch.toggle_view"
    bl_label = "Hide or Show"
    view: view_property()

    def run(self, context: Context) -> None:
        parts = planes.parts(active_set(context), self.view.lower(), context.scene)
        parts = [part for part in parts if part.name in context.view_layer.objects]
        hide = any(not part.hide_get() for part in parts)
        if hide and drawing.view_being_drawn(context) == self.view.lower():
            bpy.ops.object.mode_set(mode="OBJECT")
        for part in parts:
            part.hide_set(hide)


class ORTHOSKETCH_OT_mark_region(Verb):
    """Settle whether a region is a hole or solid"""

    bl_idname = "orthosketch.mark_region"
    bl_label = "Mark Region"
    view: view_property()
    hole: BoolProperty(name="Hole", description="Mark a hole rather than solid", default=True)
    location: FloatVectorProperty(name="Location", description="Right and up on the view's plane", size=2)

    @classmethod
    def description(cls, context: Context, properties: "ORTHOSKETCH_OT_mark_region") -> str:
        if properties.hole:
            return "Then click a closed region of the drawing to make it a hole"
        return "Then click a region of the drawing to make it solid. An open one is closed by a straight line"

    def run(self, context: Context) -> None:
        root = active_set(context)
        mark = planes.view_of(root, self.view.lower()).marks.add()
        mark.location, mark.hole = self.location, self.hole
        root.update_tag()

    def invoke(self, context: Context, event: Event) -> set[str]:
        if not context.area or context.area.type != "VIEW_3D":
            return self.execute(context)
        context.window.cursor_modal_set("EYEDROPPER")
        context.workspace.status_text_set("Click a region of the drawing. Esc cancels")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        if event.type not in ("LEFTMOUSE", "RIGHTMOUSE", "ESC") or event.value != "PRESS":
            return {"PASS_THROUGH"}
        self.cancel(context)
        root = planes.active_set(context.scene)
        if event.type != "LEFTMOUSE" or not root or not context.area:
            return {"CANCELLED"}
        region = next(region for region in context.area.regions if region.type == "WINDOW")
        ray = (region, region.data, (event.mouse_x - region.x, event.mouse_y - region.y))
        origin, direction = (
            view3d_utils.region_2d_to_origin_3d(*ray),
            view3d_utils.region_2d_to_vector_3d(*ray),
        )
        to_plane = (root.matrix_world @ planes.view_matrix(self.view.lower())).inverted_safe()
        hit = geometry.intersect_line_plane(
            to_plane @ origin, to_plane @ (origin + direction), Vector(), Vector((0, 0, 1))
        )
        if hit is None:
            return {"CANCELLED"}
        self.location = hit.xy
        return self.execute(context)

    def cancel(self, context: Context) -> None:
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)


CLASSES = (
    ORTHOSKETCH_OT_add_planes,
    ORTHOSKETCH_OT_draw,
    ORTHOSKETCH_OT_clear,
    ORTHOSKETCH_OT_toggle_view,
    ORTHOSKETCH_OT_mark_region,
)
