"""What people leave out of a sketch: a base line, or a part in one of the views."""

import numpy as np
import pytest
import trimesh
from orthosketch.engine import Mesh, Sketch, reconstruct
from orthosketch.engine.data import SnapOptions
from orthosketch.engine.sketches.drawing import prepare
from orthosketch.engine.snapping.refine import refine
from paper import box, line, oval, pixels, read
from solids import assert_solid, judged

WALLS = (box(1, 0.3, (0, 0.5)), line((-0.8, 0.2), (-0.8, -0.8)), line((0.8, 0.2), (0.8, -0.8)))
DOOR, WINDOW = line((-0.1, -0.8), (-0.1, -0.4), (0.1, -0.4), (0.1, -0.8)), box(0.2, 0.2, (0, -0.3))
LOOSE_LEG = line((0.1, 0.12), (0.25, -0.8))
TREE = (oval(0.7, 0.6, (0, 0.4)), line((-0.15, -0.18), (-0.2, -1)), line((0.15, -0.18), (0.2, -1)))
BLOCK = box(0.6, 0.5, (0, -0.4))
AERIAL, CHIMNEY = line((0.3, 0.1), (0.3, 0.8)), box(0.1, 0.35, (0.3, 0.45))


@pytest.mark.parametrize("as_image", [False, True])
@pytest.mark.parametrize(("inside", "closed"), [((), False), ((DOOR,), True), ((WINDOW,), True), ((LOOSE_LEG,), False)])
def test_two_lines_are_walls_only_with_something_between_them(inside, closed, as_image):
    solid, bounds = read(image=pixels(*WALLS, *inside)) if as_image else read(*WALLS, *inside)
    assert solid(0.5, -0.6) == closed
    assert bounds[0, 1] == pytest.approx(-0.8, abs=0.02)


def test_a_door_in_front_closes_the_side_view_too():
    mesh = reconstruct(pixels(*WALLS, DOOR), pixels(*WALLS))
    assert_solid(mesh)
    assert judged(mesh).volume > 0.8 * (2 * 2 * 0.6 + 1.6 * 1.6 * 1)


def test_a_hole_mark_opens_the_space_round_a_window_again():
    solid, _ = read(*WALLS, WINDOW, marks=((0.5, -0.6, True),))
    assert solid(0, -0.3)
    assert not solid(0.5, -0.6)
    assert not solid(0.5, -0.79)


def test_a_solid_mark_closes_only_the_bay_that_it_is_in():
    legs = [line((x, 0.2), (x, -0.8)) for x in (-0.9, -0.7, 0.7, 0.9)]
    solid, _ = read(WALLS[0], *legs, marks=((-0.8, 0, False),))
    assert [solid(x, -0.7) for x in (-0.8, 0, 0.8)] == [True, False, False]


def test_a_solid_mark_fills_a_notch_that_has_no_loose_end():
    notched = line((-1, -1), (1, -1), (1, 1), (0.4, 1), (0.4, 0), (-0.4, 0), (-0.4, 1), (-1, 1), (-1, -1))
    assert not read(notched)[0](0, 0.9)
    assert read(notched, marks=((0, 0.3, False),))[0](0, 0.9)


@pytest.mark.parametrize("spot", [(0.65, -0.95), (5, 5)])
def test_a_solid_mark_beside_the_figure_changes_nothing(spot):
    plain, marked = (prepare({"front": Sketch(strokes=TREE, marks=marks)}) for marks in ((), ((*spot, False),)))
    assert (plain.canvas[1] == marked.canvas[1]).all()


def test_open_strokes_for_snapping_get_no_base_line():
    ball = trimesh.creation.icosphere(4)
    arch, inner = oval(1.08, 1.08, start=-0.7, end=np.pi + 0.7), oval(0.2, 0.2, start=0, end=4)
    drawing = prepare({"front": Sketch(strokes=(arch, inner))})
    assert drawing.figures["front"].cells.any()
    heights = refine(Mesh(ball.vertices, ball.faces), drawing, SnapOptions()).vertices[:, 2]
    assert heights.min() < -0.95


def test_steps_that_lead_away_from_the_figure_are_no_specks():
    steps = [box(0.03, 0.012, (0.45 + 0.06 * k, -0.2 - 0.05 * k)) for k in range(9)]
    _, bounds = read(image=pixels(box(0.7, 0.9, (-0.3, 0)), *steps, pen=2))
    assert bounds[1, 0] == pytest.approx(0.96, abs=0.02)


@pytest.mark.parametrize("part", [AERIAL, CHIMNEY])
@pytest.mark.parametrize("as_image", [False, True])
@pytest.mark.parametrize("views", [("front", "side"), ("side", "front")])
def test_a_part_on_top_is_added_to_the_view_that_lacks_it(part, as_image, views):
    sketches = [
        Sketch(pixels(*strokes)) if as_image else Sketch(strokes=strokes) for strokes in ((BLOCK, part), (BLOCK,))
    ]
    drawing = prepare(dict(zip(views, sketches, strict=True)))
    assert drawing.notes == (f"The {views[1]} view lacks a part on top, so it was put in the middle.",)
    shown, mended = (next(o for o in drawing.outlines() if o.view == view).positions for view in views)
    for outline in (shown, mended):
        assert outline[outline[:, 0] < -0.4, 1].max() == pytest.approx(0.15 / 0.85, abs=0.02)
    assert mended[mended[:, 1] > 0.5, 0].mean() == pytest.approx(0, abs=0.02)


def test_a_chimney_in_one_view_is_no_wall():
    mesh = reconstruct(Sketch(strokes=(BLOCK, CHIMNEY)), Sketch(strokes=(BLOCK,)))
    assert_solid(mesh)
    assert np.ptp(mesh.vertices[mesh.vertices[:, 2] > 0.4], axis=0) == pytest.approx([0.2, 0.2, 0.4], abs=0.05)


def test_a_view_at_a_smaller_scale_lacks_no_fin():
    front, side = (box(0.6, 0.5, (0, -0.35)), line((0, 0.15), (0, 0.85))), (box(1, 0.5),)
    assert not prepare({"front": Sketch(pixels(*front)), "side": Sketch(pixels(*side))}).notes
