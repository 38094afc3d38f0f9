"""Quads and hard edges, as the operator leaves them."""

import bpy
import numpy as np
import pytest
from orthosketch.engine import Mesh
from orthosketch.scene import quads
from paper import box, hat, oval
from solids import assert_solid, is_symmetric
from stage import add_stroke, bounds, mesh_of

ops = bpy.ops.orthosketch


@pytest.mark.parametrize("name", ["PIG", "TEAPOT"])
def test_quads_are_closed_and_on_the_outlines(name, blender):
    ops.load_example(example=name)
    ops.reconstruct()
    triangles, settings = mesh_of(bpy.context.object), bpy.context.scene.orthosketch
    settings.quads, settings.faces = True, 2000
    ops.draw(view="FRONT")
    ops.reconstruct()
    faces, mesh = bpy.context.object.data.polygons, mesh_of(bpy.context.object)
    assert {len(face.vertices) for face in faces} == {4}
    assert len(faces) == pytest.approx(2000, rel=0.25)
    assert_solid(mesh)
    assert bounds(mesh) == pytest.approx(bounds(triangles), abs=0.02)
    assert is_symmetric(mesh.vertices) == (name == "PIG")
    assert len(bpy.data.meshes) == 1


@pytest.mark.parametrize(("line_up", "in_quads"), [(True, False), (True, True), (False, False)])
def test_a_brim_drawn_at_two_heights_is_level_unless_lining_up_is_off(line_up, in_quads, blender):
    ops.add_planes()
    for view, raised in (("front", 0), ("side", 0.08)):
        for stroke in hat(raised):
            add_stroke(view, stroke)
    settings = bpy.context.scene.orthosketch
    settings.line_up, settings.quads = line_up, in_quads
    ops.reconstruct()
    assert len(bpy.context.object.data.polygons[0].vertices) == 3 + in_quads
    vertices = mesh_of(bpy.context.object).vertices
    assert (np.ptp(vertices[np.abs(vertices[:, :2]).max(axis=1) > 0.7, 2]) < 0.09) == line_up


def test_a_round_shape_gets_rings_of_quads_without_a_remesher(blender, monkeypatch):
    monkeypatch.delattr(quads, "_quadriflow")
    ops.add_planes()
    for view in ("front", "side"):
        add_stroke(view, oval(0.6))
    bpy.context.scene.orthosketch.quads = True
    ops.reconstruct()
    faces, mesh = bpy.context.object.data.polygons, mesh_of(bpy.context.object)
    assert {len(face.vertices) for face in faces} == {4}
    assert len(faces) == pytest.approx(4000, rel=0.2)
    assert_solid(mesh)
    assert np.linalg.norm(mesh.vertices / (0.6, 0.6, 1), axis=1) == pytest.approx(1, abs=0.01)


def test_when_remeshing_fails_the_triangles_stay_and_the_user_is_told(blender, monkeypatch, capfd):
    monkeypatch.setattr(quads, "_quadriflow", lambda *_: Mesh(np.eye(4, 3), np.arange(4)[None]))
    ops.load_example(example="PIG")
    bpy.context.scene.orthosketch.quads = True
    ops.reconstruct()
    assert_solid(mesh_of(bpy.context.object))
    assert "keeps its triangles" in capfd.readouterr().out


def test_hard_edges_shade_crisply_and_marking_one_counts_as_an_edit(blender):
    ops.add_planes()
    for view in ("front", "side", "top"):
        add_stroke(view, box())
    ops.reconstruct()
    first = bpy.context.object
    normals = np.array([normal.vector for normal in first.data.corner_normals])
    assert np.mean(np.abs(normals).max(axis=1) > 0.99) > 0.98
    first.data.edges[0].use_edge_sharp ^= True
    ops.reconstruct()
    assert bpy.context.object != first
