"""Strokes are read as the user sees them."""

import bpy
import numpy as np
import pytest
from orthosketch.scene import sketches
from paper import line, oval
from stage import add_stroke

ops = bpy.ops.orthosketch


@pytest.fixture
def pencil(blender):
    ops.add_planes()
    return bpy.data.objects["Sketch Front"]


def strokes(view="front"):
    return sketches.read_all(bpy.context.scene.orthosketch.active, bpy.context)[view].strokes


def test_transforms_of_layer_and_object_count_and_depth_does_not(pencil):
    add_stroke("front", oval())
    pencil.data.layers[0].translation, pencil.data.layers[0].scale = (1, 5, 0), (2, 1, 1)
    pencil.location.z = 3
    pencil.data.materials.clear()
    assert strokes()[0] == pytest.approx(oval(2, 1, (1, 3)), abs=1e-5)


def test_a_cyclic_bezier_is_followed_between_its_points(pencil):
    corners = np.array([(1, 0), (0, 1), (-1, 0), (0, -1.0)])
    add_stroke("front", corners, kind="BEZIER").cyclic = True
    drawing = pencil.data.layers[0].current_frame().drawing
    for name, sign in (("handle_left", -1), ("handle_right", 1)):
        handles = np.insert(corners + sign * 0.5523 * corners[:, ::-1] * (-1, 1), 1, 0, axis=1)
        attribute = drawing.attributes.get(name) or drawing.attributes.new(name, "FLOAT_VECTOR", "POINT")
        attribute.data.foreach_set("vector", handles.ravel())
    (circle,) = strokes()
    assert len(circle) > 40
    assert np.linalg.norm(circle, axis=1) == pytest.approx(1, abs=0.002)
    assert circle[0] == pytest.approx(circle[-1])


def test_hidden_layers_groups_and_other_frames_are_left_out(pencil):
    layers = pencil.data.layers
    add_stroke("front", oval())
    for name in ("hidden", "grouped"):
        add_stroke("front", oval(2, 2), layers.new(name))
    layers["hidden"].hide = True
    group = pencil.data.layer_groups.new("group")
    layers.move_to_layer_group(layers["grouped"], group)
    group.hide = True
    layers["Lines"].frames.new(10)
    assert len(strokes()) == 1
    bpy.context.scene.frame_set(10)
    assert not strokes()


def test_mirrored_drawing_and_other_modifiers_count(pencil):
    add_stroke("front", line((0.2, 0), (1, 1)))
    pencil.parent.orthosketch.mirror = True
    assert [stroke[-1].tolist() for stroke in strokes()] == [[1, 1], [-1, 1]]
    pencil.parent.orthosketch.mirror = False
    pencil.modifiers.new("Offset", "GREASE_PENCIL_OFFSET").location = (0, 0, 1)
    assert [stroke[-1].tolist() for stroke in strokes()] == [[1, 2]]


def test_any_pencil_can_be_assigned_to_a_view(pencil):
    bpy.ops.object.grease_pencil_add(type="STROKE")
    pencil.parent.orthosketch.front.pencil = bpy.context.object
    assert len(strokes()) == 1


def test_a_hidden_view_counts_and_a_cleared_one_does_not(pencil):
    add_stroke("front", oval())
    ops.toggle_view(view="FRONT")
    assert not pencil.visible_get()
    assert len(strokes()) == 1
    ops.clear(view="FRONT")
    assert not strokes()


def test_draw_locks_the_plane_and_gives_the_settings_back(pencil):
    tools = bpy.context.scene.tool_settings
    tools.gpencil_sculpt.lock_axis, tools.gpencil_stroke_placement_view3d = "CURSOR", "SURFACE"
    for view, axis in (("FRONT", "AXIS_Y"), ("TOP", "AXIS_Z"), ("SIDE", "AXIS_X")):
        ops.draw(view=view)
        assert (bpy.context.mode, bpy.context.object.name) == ("PAINT_GREASE_PENCIL", f"Sketch {view.title()}")
        assert (tools.gpencil_sculpt.lock_axis, tools.gpencil_stroke_placement_view3d) == (axis, "ORIGIN")
    ops.draw(view="SIDE")
    assert bpy.context.mode == "OBJECT"
    assert (tools.gpencil_sculpt.lock_axis, tools.gpencil_stroke_placement_view3d) == ("CURSOR", "SURFACE")


def test_marks_reach_the_engine(pencil):
    ops.mark_region(view="TOP", location=(0.5, 0.25), hole=True)
    assert sketches.read_view(pencil.parent, "top", bpy.context).marks == ((0.5, 0.25, True),)
