"""What a remesher made is closed, welded and laid back on the reconstruction."""

import numpy as np
import pytest
import trimesh
from orthosketch.engine import Mesh, Sketch
from orthosketch.engine.data import Reconstruction, unit
from orthosketch.engine.quads import finish_quads
from orthosketch.engine.sketches.drawing import prepare
from orthosketch.engine.topology import triangles
from paper import box
from solids import SHAPES, assert_solid, is_symmetric, judged

BOX, distance = SHAPES["box"]


def quad_cube(count=12):
    """The faces of a cube from -1 to 1, each in `count` by `count` quads."""
    steps = np.stack(np.meshgrid(*[np.arange(count)] * 2), axis=2).reshape(-1, 1, 2)
    square = np.pad(steps + np.array([(0, 0), (1, 0), (1, 1), (0, 1)]), ((0, 0), (0, 0), (0, 1)), constant_values=count)
    corners = [np.roll(side, axis, 2) for side in (square, count - square[:, ::-1]) for axis in range(3)]
    vertices, faces = np.unique(np.reshape(corners, (-1, 3)), axis=0, return_inverse=True)
    return Mesh(2 * vertices / count - 1, faces.reshape(-1, 4))


def finished(vertices, faces, symmetric, snap=True, fine=None):
    fine = fine or BOX.subdivide(iterations=3)
    original = Reconstruction(np.asarray(fine.vertices), np.asarray(fine.faces), symmetric=symmetric)
    drawing = prepare({"front": Sketch(strokes=(box(1, 0.4),)), "side": Sketch(strokes=(box(0.6, 0.4),))})
    return triangles(finish_quads(Mesh(vertices, faces), original, drawing, snap))


@pytest.mark.parametrize("snap", [True, False])
def test_quads_that_cut_across_hard_edges_get_them_back(snap):
    cube = quad_cube()
    worn = cube.vertices / np.linalg.norm(cube.vertices, 20, axis=1, keepdims=True) * (1, 0.6, 0.4)
    mesh = finished(worn + np.random.default_rng(0).normal(0, 0.005, worn.shape), cube.faces, False, snap)
    assert_solid(mesh)
    assert np.abs(distance(mesh.vertices)).max() < 0.001
    assert judged(mesh).volume == pytest.approx(BOX.volume, rel=0.002)


def test_quads_on_a_smooth_form_lose_their_crumbs():
    cube, (ball, to_ball) = quad_cube(), SHAPES["sphere"]
    vertices = np.vstack([0.98 * unit(cube.vertices), 0.02 * cube.vertices + 0.9])
    mesh = finished(vertices, np.vstack([cube.faces, cube.faces + len(cube.vertices)]), False, False, ball)
    assert len(mesh.vertices) == len(cube.vertices)
    assert np.abs(to_ball(mesh.vertices)).max() < 0.001


def test_quads_keep_a_tip():
    cube, ball = quad_cube(), trimesh.creation.icosphere(4)
    tip = np.argmax(ball.vertices @ (0.3, 0.2, 1))
    ball.vertices *= 1 + 0.1 * np.exp(-np.sum((ball.vertices - ball.vertices[tip]) ** 2, axis=1) / 0.1**2)[:, None]
    mesh = finished(unit(cube.vertices), cube.faces, False, False, ball)
    assert_solid(mesh)
    assert np.linalg.norm(mesh.vertices - ball.vertices[tip], axis=1).min() < 0.002


def test_a_half_whose_seam_was_capped_is_welded_to_its_mirror_image():
    cube = quad_cube()
    mesh = finished((cube.vertices + np.array([1, 0, 0])) * (0.5, 0.6, 0.4), cube.faces, True)
    assert_solid(mesh)
    assert is_symmetric(mesh.vertices)
    assert judged(mesh).body_count == 1
    assert judged(mesh).area == pytest.approx(BOX.area, rel=0.005)
