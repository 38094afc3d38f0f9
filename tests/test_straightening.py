"""A trembling hand's lines and arcs come out as they were meant, and what it drew on purpose stays."""

import numpy as np
import pytest
from orthosketch.engine import Sketch, reconstruct
from orthosketch.engine.sketches import raster
from orthosketch.engine.sketches.courses import course
from orthosketch.engine.sketches.drawing import prepare
from orthosketch.engine.sketches.reading import read_figure
from orthosketch.engine.sketches.straightening import straightened
from orthosketch.training.shaky import shaky
from paper import box, hat, line, oval, pixels
from solids import assert_solid


def by_hand(*strokes, seed=0):
    return shaky(pixels(*strokes), np.random.default_rng(seed))


def outline(image):
    return prepare({"front": Sketch(image)}).outlines()[0].positions


@pytest.mark.parametrize("seed", range(3))
def test_a_side_is_straight_and_a_circle_is_round(seed):
    x, z = outline(by_hand(box(1, 0.6), seed=seed)).T
    assert z[(z > 0.5) & (np.abs(x) < 0.9)].std() < 0.004
    assert np.hypot(*outline(by_hand(oval(), seed=seed)).T).std() < 0.005


def test_inner_lines_are_straightened_too():
    figure = straightened(read_figure("front", Sketch(by_hand(box(), line((-1, 0), (1, 0))))))
    ink = figure.page.ink[250:310, 60:500]
    assert (np.arange(60) @ ink / ink.sum(axis=0)).std() < 0.7


def test_a_knob_and_teeth_stay():
    teeth = [(x + step, z) for x in np.arange(-1, 1, 0.2) for step, z in ((0, 0.5), (0, 0.58), (0.1, 0.58), (0.1, 0.5))]
    knob = (0.05, -0.5), (0.05, -0.58), (-0.05, -0.58), (-0.05, -0.5)
    x, z = outline(by_hand(line((-1, -0.5), *teeth, (1, 0.5), (1, -0.5), *knob, (-1, -0.5)))).T
    assert np.median(z[(z < 0) & (np.abs(x) > 0.2)]) - z.min() > 0.06
    assert np.ptp(np.percentile(z[(z > 0.4) & (np.abs(x) < 0.8)], (20, 80))) > 0.06


@pytest.mark.parametrize("strokes", [(box(),), (oval(),), hat()])
def test_exact_strokes_are_left_as_they_are(strokes):
    figure = read_figure("front", Sketch(strokes=strokes))
    assert straightened(figure) is figure


def test_a_course_keeps_the_corners_of_a_steady_outline():
    rows, columns = np.indices((300, 300))
    meant = course(raster.contours((rows > 20) & (columns > 20) & (rows + columns < 280)), 5)
    assert np.abs(meant.strays).mean() < 0.3
    assert np.abs(meant.strays).max() < 3


def test_a_trembling_table_has_straight_legs():
    views = (
        by_hand(box(w, 0.05, (0, 0.55)), *(box(0.06, 0.55, (x, -0.05)) for x in (0.1 - w, w - 0.1))) for w in (1, 0.9)
    )
    mesh = reconstruct(*views)
    assert_solid(mesh)
    x, _, z = mesh.vertices.T
    assert np.std([x[np.abs(z - height) < 0.02].max() for height in np.linspace(-0.45, 0.35, 20)]) < 0.003


def test_a_guessed_plan_is_round():
    x, y, _ = reconstruct(pixels(*hat()), pixels(*hat())).vertices.T
    angles = np.linspace(0, 2 * np.pi, 90)
    reaches = (np.outer(np.cos(angles), x) + np.outer(np.sin(angles), y)).max(axis=1)
    assert np.ptp(reaches) < 0.03
