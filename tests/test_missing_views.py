"""What one or two views become."""

import numpy as np
import pytest
import torch
from orthosketch.engine import Sketch, reconstruct
from orthosketch.engine.frame import CANVAS_PX, CANVAS_RADIUS, VIEWS, pixel_centres
from orthosketch.engine.network.features import SketchBatch
from orthosketch.engine.network.guessing import likeliest_outline
from orthosketch.engine.network.inflation import inflate
from orthosketch.engine.sketches.drawing import prepare
from paper import box, line, oval, pixels
from solids import assert_solid, judged

X, Y = np.meshgrid(*[pixel_centres(CANVAS_PX // 2, CANVAS_RADIUS)] * 2)


def batch(**strokes):
    drawing = prepare({view: Sketch(strokes=(stroke,)) for view, stroke in strokes.items()})
    return SketchBatch(*(torch.from_numpy(part)[None] for part in drawing.canvas))


def plan(odds, side):
    """Which spots of the top view are filled in, between a square from the front and the `side` stroke."""
    odds = torch.from_numpy(odds).float()
    return likeliest_outline(batch(front=box(), side=side), VIEWS.index("top"), odds, False)[::2, ::2].numpy() < 0


@pytest.mark.parametrize("corner_odds", [0.45, 0.5, 0.55])
def test_a_plan_that_may_be_round_or_square_becomes_one_of_them(corner_odds):
    square, disc = np.maximum(np.abs(X), np.abs(Y)) < 1, np.hypot(X, Y) < 1
    filled = plan(np.where(disc, 1, square * (corner_odds + 0.08 * np.sin(9 * X) * np.cos(7 * Y))), box())
    assert min((filled != shape).sum() for shape in (square, disc)) < 0.04 * disc.sum()


def test_a_drawn_part_that_is_unlikely_everywhere_goes_where_it_is_likeliest():
    body = (np.abs(X) < 0.3) & (np.abs(Y) < 1)
    wing = plan(np.where(body, 1, (np.abs(X) < 1) * 0.15 * np.exp(-(((Y - 0.4) / 0.2) ** 2))), box())
    outer = (np.abs(X) > 0.4) & (np.abs(X) < 0.95)
    assert wing[outer & (np.abs(Y - 0.4) < 0.05)].all()
    assert not wing[outer & (np.abs(Y - 0.4) > 0.2)].any()


@pytest.mark.parametrize("view", ["front", "side"])
def test_one_circle_gives_a_ball(view):
    mesh = reconstruct(**{view: pixels(oval())})
    assert np.abs(np.linalg.norm(mesh.vertices, axis=1) - 1).max() < 0.03


def test_one_view_of_a_mushroom_gives_a_round_cap():
    mesh = reconstruct(pixels(oval(1, 0.6, (0, 0.3), 0, np.pi), line((-1, 0.3), (1, 0.3)), box(0.25, 0.6, (0, -0.3))))
    assert_solid(mesh)
    directions = oval()
    assert (mesh.vertices[:, :2] @ directions.T).max(axis=0) == pytest.approx(1, abs=0.1)


def test_two_squares_give_a_whole_cube_or_a_drum():
    volume = judged(reconstruct(pixels(box()), pixels(box()))).volume
    assert min(abs(volume - 8), abs(volume - 2 * np.pi)) < 0.1


def test_an_inflated_body_has_no_seam_beyond_its_outline():
    sketches = batch(front=oval(0.6))
    grid = inflate(sketches.outline[0], sketches.drawn[0], 128)
    outside = sketches.outline[0, 0].view(128, 2, 128, 2).mean(dim=(1, 3)) > 0.004
    assert (grid.distance.amin(dim=1)[outside] > 0).all()


@pytest.mark.parametrize("hole", [0.3, 0.45])
def test_one_view_of_a_ring_marked_open_has_one_hole(hole):
    mesh = judged(reconstruct(Sketch(strokes=(oval(), oval(hole, hole)), marks=((0, 0, True),))))
    assert mesh.euler_number == 0
    assert mesh.extents[1] < 1.2
