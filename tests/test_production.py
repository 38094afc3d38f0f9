"""What makes a result ready to use: crisp edges, symmetry and a face budget."""

import numpy as np
import pytest
from orthosketch.engine import Mesh, OrthosketchError, Sketch, pipeline, reconstruct
from orthosketch.engine.decimation import decimate
from orthosketch.engine.isosurface import isosurface
from orthosketch.engine.symmetry import mirrored
from orthosketch.training.drawings import line_drawing
from orthosketch.training.parts import block, join, rod
from orthosketch.training.score import silhouette_gap
from orthosketch.training.shapes import normalise
from paper import box, example, oval, pixels
from scipy.ndimage import gaussian_filter
from solids import assert_solid, is_symmetric, judged


def test_three_squares_give_a_cube_with_flat_faces_and_crisp_edges():
    cube = judged(reconstruct(*[pixels(box())] * 3))
    assert np.abs(np.abs(cube.vertices).max(axis=1) - 1).max() < 0.01
    assert cube.area_faces[np.abs(cube.face_normals).max(axis=1) > np.cos(np.radians(3))].sum() > 0.98 * cube.area
    edges = cube.vertices[cube.face_adjacency_edges[cube.face_adjacency_angles > np.radians(75)]]
    assert np.linalg.norm(edges[:, 0] - edges[:, 1], axis=1).sum() > 0.9 * 24


def test_two_squares_and_a_circle_give_a_drum():
    x, y, z = reconstruct(pixels(box()), pixels(box()), pixels(oval())).vertices.T
    assert np.abs(np.maximum(np.hypot(x, y), np.abs(z)) - 1).mean() < 0.01


def test_two_circles_give_a_smooth_ball():
    ball = judged(reconstruct(pixels(oval()), pixels(oval())))
    assert np.abs(np.linalg.norm(ball.vertices, axis=1) - 1).mean() < 0.01
    assert np.percentile(ball.face_adjacency_angles, 99) < np.radians(5)


def test_mirroring_leaves_no_shell_where_a_dent_opened_on_the_other_side():
    x = np.linspace(-1.2, 1.2, 40)
    z, y, x = np.meshgrid(x, x, x, indexing="ij")
    level = np.maximum(np.sqrt(x**2 + y**2 + z**2) - 1, -np.maximum(np.hypot(y, z) - 0.3, x - 0.4))
    mesh = mirrored(isosurface(level, np.full(3, -1.2), 2.4 / 39))
    assert_solid(mesh)
    assert judged(mesh).body_count == 1


@pytest.mark.parametrize("radius", [0.01, 0.012])
def test_thin_crossed_legs_stay_whole(radius):
    legs = [rod((-x, -y, 0.5), (x, y, -0.5), radius) for x, y in ((0.7, 0.3), (-0.7, 0.3), (0, -0.5))]
    table = join(block((-1, -0.6, 0.48), (1, 0.6, 0.54)), *legs)
    mesh = reconstruct(*(line_drawing(normalise(table), view) for view in ("front", "side")))
    assert judged(mesh).body_count == 1
    assert silhouette_gap(mesh, normalise(table), ("front", "side")) < 1.5


def test_parts_that_were_drawn_apart_stay_apart():
    front = Sketch(strokes=(oval(0.47, 0.47, (-0.53, 0)), oval(0.47, 0.47, (0.53, 0))))
    assert judged(reconstruct(front, Sketch(strokes=(oval(0.47, 0.47),)))).body_count == 2


def test_a_tiny_ball_drawn_above_a_box_is_no_crumb():
    sketch = Sketch(strokes=(box(0.7, 0.7), oval(0.04, 0.04, (0, 0.9))))
    mesh = judged(reconstruct(sketch, sketch))
    assert mesh.body_count == 2
    assert mesh.bounds[1, 2] == pytest.approx(0.94, abs=0.01)


def test_a_part_that_turned_inside_out_is_dropped(monkeypatch):
    def flip_left(mesh, *_):
        return Mesh(np.where(mesh.vertices[:, :1] < 0, mesh.vertices * (1, 1, -1), mesh.vertices), mesh.faces)

    monkeypatch.setattr(pipeline, "snap", flip_left)
    front = Sketch(strokes=(oval(0.47, 0.47, (-0.53, 0)), oval(0.47, 0.47, (0.53, 0))))
    mesh = reconstruct(front, Sketch(strokes=(oval(0.47, 0.47),)), symmetry=False)
    assert_solid(mesh)
    assert mesh.vertices[:, 0].min() > 0


@pytest.mark.parametrize(
    ("name", "symmetry", "expected"), [("teapot", None, False), ("teapot", True, True), ("pig", False, False)]
)
def test_symmetry_can_be_forced_or_switched_off(name, symmetry, expected):
    mesh = reconstruct(**example(name), symmetry=symmetry)
    assert_solid(mesh)
    assert mesh.symmetric == is_symmetric(mesh.vertices) == expected


@pytest.mark.parametrize(("name", "budget"), [("teapot", 1000), ("chair", 600), ("pig", 9001)])
def test_a_face_budget_keeps_the_shape_its_holes_and_its_symmetry(name, budget):
    full, lean = (reconstruct(**example(name), faces=faces) for faces in (None, budget))
    assert_solid(lean)
    assert 0.98 * budget < len(lean.faces) <= budget
    assert judged(lean).euler_number == judged(full).euler_number
    assert judged(lean).volume == pytest.approx(judged(full).volume, rel=0.02)
    assert is_symmetric(lean.vertices) == full.symmetric


@pytest.mark.parametrize("seed", range(4))
def test_a_tight_budget_leaves_the_seam_of_a_porous_shape_manifold(seed):
    noise = gaussian_filter(np.random.default_rng(seed).normal(size=(20, 20, 20)), 1.5)
    full = mirrored(isosurface(np.pad(noise, 2, constant_values=0.1), np.full(3, -1.15), 0.1))
    lean = decimate(full, 100, symmetric=True)
    assert_solid(lean)
    assert len(lean.faces) < 0.2 * len(full.faces)
    assert judged(lean).euler_number == judged(full).euler_number


def test_too_small_a_budget_is_refused():
    with pytest.raises(OrthosketchError, match="at least 100"):
        reconstruct(**example("pig"), faces=12)
