"""Enter and leave Draw mode on a plane."""

import json

import bpy
from bpy.types import Context, Object, Scene

from ..engine.frame import DEPTH_AXIS, VIEWS
from . import pencil, planes

DRAW_MODE = "PAINT_GREASE_PENCIL"


def _swap_settings(scene: Scene, lock_axis: str, placement: str) -> list[str]:
    tools = scene.tool_settings
    before = [tools.gpencil_sculpt.lock_axis, tools.gpencil_stroke_placement_view3d]
    tools.gpencil_sculpt.lock_axis, tools.gpencil_stroke_placement_view3d = lock_axis, placement
    return before


def view_being_drawn(context: Context) -> str | None:
    root, obj = planes.active_set(context.scene), context.view_layer.objects.active
    if not root or not obj or obj.mode != DRAW_MODE:
        return None
    return next((view for view in VIEWS if planes.view_of(root, view).pencil == obj), None)


def face(root: Object, view: str, context: Context) -> None:
    """Turn the viewport to look straight at a plane."""
    if context.area and context.area.type == "VIEW_3D":
        region = context.space_data.region_3d
        region.view_perspective = "ORTHO"
        region.view_rotation = (root.matrix_world @ planes.view_matrix(view)).to_quaternion()
        region.view_location = root.matrix_world.translation
        size = planes.PLANE_RADIUS * max(map(abs, root.matrix_world.to_scale()))
        # An orthographic viewport's longer side spans 72 / lens of its distance.
        aspect = max(context.area.width / context.area.height, 1)
        region.view_distance = 2.5 * size * aspect * context.space_data.lens / 72
        region.update()


def begin(root: Object, view: str, context: Context) -> None:
    obj = planes.pencil_of(root, view, context)
    pencil.make_drawable(obj, context.scene.frame_current)
    for part in planes.parts(root, view, context.scene):
        part.hide_set(False)
    planes.make_active(obj, context)
    # The lock follows the pencil's own axes, which an assigned object may have turned.
    normal = (obj.matrix_world.inverted_safe() @ root.matrix_world).to_3x3().col[DEPTH_AXIS[view]]
    axis = max(range(3), key=lambda k: abs(normal[k]))
    before = _swap_settings(context.scene, f"AXIS_{'XYZ'[axis]}", "ORIGIN")
    settings = context.scene.orthosketch
    settings.saved_tool_settings = settings.saved_tool_settings or json.dumps(before)
    face(root, view, context)
    bpy.ops.object.mode_set(mode=DRAW_MODE)


def restore_settings(context: Context) -> None:
    """Give the scene its own drawing settings back, once no view is being drawn."""
    settings = context.scene.orthosketch
    if settings.saved_tool_settings and not view_being_drawn(context):
        _swap_settings(context.scene, *json.loads(settings.saved_tool_settings))
        settings.saved_tool_settings = ""
