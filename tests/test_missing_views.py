"""What one or two views become."""

import numpy as np
import pytest
import torch
from orthosketch.engine import Sketch, reconstruct
from orthosketch.engine.frame import CANVAS_PX, CANVAS_RADIUS, VIEWS, pixel_centres
from orthosketch.engine.network.features import SketchBatch
from orthosketch.engine.network.grid import Grid
from orthosketch.engine.network.guessing import likeliest_outline
from orthosketch.engine.network.hollows import fill_doubtful
from orthosketch.engine.network.inflation import inflate
from orthosketch.engine.network.model import load_network
from orthosketch.engine.network.shape import Shape
from orthosketch.engine.network.volume import evaluate
from orthosketch.engine.sketches.drawing import prepare
from paper import box, line, oval, pixels
from solids import assert_solid, judged

X, Y = np.meshgrid(*[pixel_centres(CANVAS_PX // 2, CANVAS_RADIUS)] * 2)


def batch(**strokes):
    drawing = prepare({view: Sketch(strokes=(stroke,)) for view, stroke in strokes.items()})
    return SketchBatch.of(drawing.canvas, torch.device("cpu"))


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


def test_a_hollow_in_doubt_is_filled_and_a_sure_one_is_kept():
    z, y, x = torch.meshgrid(*[torch.from_numpy(pixel_centres(64, CANVAS_RADIUS)).float()] * 3, indexing="ij")
    hull = torch.stack([x, y, z]).abs().amax(dim=0) - 0.9
    faint, sure = (0.35 - torch.stack([x - middle, y, z - 0.9]).norm(dim=0) for middle in (-0.45, 0.45))
    grid = Grid(torch.stack([hull, 0.03 * faint, sure]).amax(dim=0), torch.zeros(3, 64, 64, 64), CANVAS_RADIUS / 32)
    fill_doubtful(grid, hull)
    assert (grid.distance[(faint > 0) & (hull < 0)] < 0).all()
    assert (grid.distance[sure > 0] > 0).all()
    lid = (faint > 0.1) & (hull < 0) & (hull > -0.05)
    assert grid.normals[:, lid].mean(dim=1) == pytest.approx([0, 0, 1], abs=0.05)


def test_a_plain_house_has_no_gash_under_its_gable():
    front = (
        line((-0.95, 0.2), (0, 0.9), (0.95, 0.2), (-0.95, 0.2)),
        box(0.8, 0.5, (0, -0.3)),
        box(0.2, 0.3, (0, -0.5)),
    )
    mesh = reconstruct(pixels(*front), pixels(box(1, 0.35, (0, 0.55)), box(0.9, 0.5, (0, -0.3))))
    x, y, z = mesh.vertices.T
    gables = np.abs(y[(np.abs(x) < 0.3) & (z > 0.25) & (z < 0.5)])
    assert gables == pytest.approx(1, abs=0.02)


def test_a_guess_is_hedged_with_the_answer_from_before_it():
    field, sketches = load_network().field, batch(front=box(), side=box())
    with torch.inference_mode():
        before, guessed = field.encode(sketches), field.encode(batch(front=box(), side=box(), top=oval()))
        shapes = Shape(field, before), Shape(field, guessed), Shape(field, guessed, before)
        first, second, hedged = (evaluate(shape, sketches, False).distance[64, 14:20, 14:20] for shape in shapes)
    assert (second - first).min() > 0.02
    assert (hedged > first).all()
    assert (hedged < second).all()


def test_a_thin_part_is_not_hedged():
    field, plate = load_network().field, {"front": box(1, 0.015), "side": box(1, 0.015)}
    with torch.inference_mode():
        before, guessed = field.encode(batch(**plate)), field.encode(batch(**plate, top=oval()))
        plain, hedged = (evaluate(Shape(field, guessed, other), batch(**plate), False) for other in (None, before))
    assert torch.equal(plain.distance < 0, hedged.distance < 0)
