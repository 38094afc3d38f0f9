"""Snap to Contours on a user's own mesh."""

import bmesh
import bpy
import numpy as np
import pytest
from mathutils import Matrix
from paper import line, oval
from solids import judged
from stage import add_stroke, bounds, mesh_of

pytestmark = pytest.mark.usefixtures("blender")
ops = bpy.ops.orthosketch
HALF_PIXEL = 0.5 * 2.4 / 512


@pytest.fixture
def sphere(blender):
    ops.add_planes()
    bpy.ops.mesh.primitive_uv_sphere_add(segments=64, ring_count=32)
    return bpy.context.object


def structure(obj):
    return [face.vertices[:] for face in obj.data.polygons], [loop.uv[:] for loop in obj.data.uv_layers[0].data]


def assert_no_flips(before, after):
    assert np.einsum("ni,ni->n", judged(before).face_normals, judged(after).face_normals).min() > 0


def test_a_turned_scaled_sphere_snaps_to_an_ellipse_and_stays(sphere):
    sphere.rotation_euler, sphere.scale = (0.4, 0.7, 0.2), (0.8, 0.9, 0.85)
    add_stroke("front", oval(1.15, 0.65))
    before, kept = mesh_of(sphere), structure(sphere)
    ops.snap_to_contours()
    after = mesh_of(sphere)
    angle = np.linspace(0, 2 * np.pi, 72)
    reach = (after.vertices[:, [0, 2]] / (1.15, 0.65)) @ np.array([np.cos(angle), np.sin(angle)])
    assert reach.max(axis=0) == pytest.approx(1, abs=0.01)
    assert structure(sphere) == kept
    assert_no_flips(before, after)
    ops.snap_to_contours()
    assert np.abs(mesh_of(sphere).vertices - after.vertices).max() < HALF_PIXEL


def test_a_stroke_round_one_ear_leaves_the_face_alone():
    ops.add_planes()
    bpy.ops.mesh.primitive_monkey_add()
    monkey = bpy.context.object
    add_stroke("front", oval(0.45, 0.42, (1.1, 0.22), start=-1.5, end=1.6))
    before, kept = mesh_of(monkey), structure(monkey)
    ops.snap_to_contours()
    after = mesh_of(monkey)
    assert after.vertices[:, 0].max() == pytest.approx(1.55, abs=0.02)
    face = (before.vertices[:, 1] < -0.3) | (before.vertices[:, 0] < 0)
    assert np.abs(after.vertices - before.vertices)[face].max() < 1e-3
    assert structure(monkey) == kept
    assert_no_flips(before, after)


def test_shape_keys_keep_their_offsets_and_strength_scales_the_pull(sphere):
    sphere.shape_key_add()
    key = sphere.shape_key_add()
    key.data[5].co.y += 0.25
    add_stroke("front", oval(1.2, 1))
    ops.snap_to_contours(strength=0.5)
    basis = sphere.data.shape_keys.reference_key
    assert max(point.co.x for point in basis.data) == pytest.approx(1.1, abs=0.01)
    assert (key.data[5].co - basis.data[5].co)[:] == pytest.approx((0, 0.25, 0), abs=1e-5)


@pytest.mark.parametrize("by", ["group", "selection"])
def test_a_group_or_the_selection_limits_what_moves(by, sphere):
    add_stroke("front", oval(1.2, 1))
    before = mesh_of(sphere).vertices
    right = before[:, 0] > 0.2
    if by == "group":
        sphere.vertex_groups.new(name="Right").add(np.flatnonzero(right).tolist(), 1, "REPLACE")
        ops.snap_to_contours(vertex_group="Right")
    else:
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.select_all(action="DESELECT")
        edited = bmesh.from_edit_mesh(sphere.data)
        for vertex in edited.verts:
            vertex.select = vertex.co.x > 0.2
        ops.snap_to_contours()
        assert sphere.mode == "EDIT"
        bpy.ops.object.mode_set(mode="OBJECT")
    after = mesh_of(sphere).vertices
    assert np.array_equal(after[~right], before[~right])
    assert after[:, 0].max() == pytest.approx(1.2, abs=0.015)


def test_a_half_under_a_mirror_modifier_follows_a_stroke_on_the_other_side(sphere):
    half = bmesh.new()
    half.from_mesh(sphere.data)
    bmesh.ops.delete(half, geom=[vertex for vertex in half.verts if vertex.co.x < -1e-4])
    half.to_mesh(sphere.data)
    sphere.modifiers.new("Mirror", "MIRROR")
    seam = np.abs(mesh_of(sphere).vertices[:, 0]) < 1e-4
    add_stroke("front", oval(1.2, 1.1, start=1.7, end=4.2))
    ops.snap_to_contours()
    after = mesh_of(sphere).vertices
    assert after[:, 0].max() == pytest.approx(1.2, abs=0.015)
    assert np.abs(after[seam, 0]).max() < 1e-4


def test_symmetry_repeats_a_stroke_on_the_other_side(sphere):
    add_stroke("front", oval(1.2, 1, start=-1, end=1))
    ops.snap_to_contours(symmetric=True)
    assert bounds(mesh_of(sphere))[:, 0] == pytest.approx((-1.2, 1.2), abs=0.015)


def test_a_hole_that_the_mesh_lacks_is_reported(sphere, capfd):
    add_stroke("front", oval())
    add_stroke("front", oval(0.4, 0.4))
    ops.mark_region(view="FRONT", hole=True)
    ops.snap_to_contours()
    assert "was not reached" in capfd.readouterr().out


def test_a_mesh_far_from_the_sketches_is_left_alone(sphere):
    add_stroke("front", oval(at=(9, 0)))
    with pytest.raises(RuntimeError, match="No outline is near"):
        ops.snap_to_contours()


@pytest.mark.parametrize("crease", [-1, 1])
def test_an_inner_stroke_is_pressed_in_or_raised_on_the_side_that_faces_it(crease):
    ops.add_planes()
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=7)
    add_stroke("front", oval())
    add_stroke("front", line((-0.4, 0.2), (0.4, 0.2)))
    before = mesh_of(bpy.context.object).vertices
    ops.snap_to_contours(crease=crease)
    rise = np.linalg.norm(mesh_of(bpy.context.object).vertices, axis=1) - 1
    away = np.hypot((np.abs(before[:, 0]) - 0.4).clip(0), before[:, 2] - 0.2)
    assert rise[(away < 0.004) & (before[:, 1] < 0)] == pytest.approx(0.019 * crease, abs=0.004)
    assert np.abs(rise[(away > 0.06) | (before[:, 1] > 0)]).max() < 0.004


def test_a_tremor_is_not_copied(sphere):
    angle = np.linspace(0, 2 * np.pi, 900)
    add_stroke("front", np.column_stack([np.cos(angle), np.sin(angle)]) * (1.1 + 0.008 * np.sin(50 * angle))[:, None])
    rim = np.abs(mesh_of(sphere).vertices[:, 1]) < 1e-4
    ops.snap_to_contours()
    radii = np.linalg.norm(mesh_of(sphere).vertices[rim], axis=1)
    assert radii.mean() == pytest.approx(1.1, abs=0.005)
    assert radii.std() < 0.002


def test_open_borders_loose_parts_and_faces_without_area(sphere):
    edited = bmesh.new()
    edited.from_mesh(sphere.data)
    bmesh.ops.delete(edited, geom=[vertex for vertex in edited.verts if vertex.co.y > 0.3])
    eye = bmesh.ops.create_icosphere(edited, subdivisions=2, radius=0.08, matrix=Matrix.Translation((0.9, -0.4, 0)))
    edited.faces.new([edited.verts.new((0, -1, 0)) for _ in range(3)])
    edited.verts.new((0, 0, 0))
    edited.verts.index_update()
    eye = [vertex.index for vertex in eye["verts"]]
    edited.to_mesh(sphere.data)
    add_stroke("front", oval(1.2, 1))
    ops.snap_to_contours()
    after = mesh_of(sphere).vertices
    assert after[:, 0].max() == pytest.approx(1.2, abs=0.015)
    assert after[eye, 0].mean() > 1
