"""Thin sheets stay whole, narrow slots stay open, and loose parts are tied on, left apart or dropped."""

import numpy as np
import pytest
import torch
from orthosketch.engine.data import Points, Sketch, unit
from orthosketch.engine.frame import CANVAS_PX, CANVAS_RADIUS, OUTLINE_REACH, pixel_centres
from orthosketch.engine.loose import tied_isosurface
from orthosketch.engine.network.grid import Grid
from orthosketch.engine.network.valleys import reach_floors
from orthosketch.engine.poisson import mesh_points
from orthosketch.engine.sketches.drawing import prepare
from orthosketch.engine.stencil import keep_fine_detail, stencils
from paper import box
from solids import assert_solid, judged

NODES = pixel_centres(80, CANVAS_RADIUS)
PIXELS = pixel_centres(CANVAS_PX, CANVAS_RADIUS)


@pytest.mark.parametrize("floor", [-0.003, 0.001])
def test_a_sloping_sheet_between_the_nodes_is_found_only_if_it_is_there(floor):
    def sheet(points):
        return (points[:, 2] - 0.2 * points[:, 0] - 0.0026).abs() + floor

    grid, cells = Grid(torch.empty(24, 24, 24), torch.empty(0), 0.02), torch.arange(24**3)
    grid.distance.view(-1)[:] = sheet(grid.centres(cells))
    assert (grid.distance.amin(dim=0) > 0).any()
    reach_floors(grid, cells, sheet)
    assert ((grid.distance.amin(dim=0)[1:-1, 1:-1] < 0) == (floor < 0)).all()


@pytest.mark.parametrize(("half_width", "place"), [(0.025, 0.2), (0.005, 0.2), (0.005, 0.21), (0.005, 0.22)])
def test_a_drawn_slot_that_no_point_shows_goes_right_through(half_width, place):
    ball = unit(np.random.default_rng(0).normal(size=(60_000, 3)))
    outlines = np.full((3, CANVAS_PX, CANVAS_PX), -OUTLINE_REACH, np.float32)
    outlines[0] = np.minimum(half_width - np.abs(PIXELS - place), 0.5 - np.abs(PIXELS)[:, None]).clip(-OUTLINE_REACH)
    mesh, _ = mesh_points(Points(ball, ball), outlines)
    assert_solid(mesh)
    assert judged(mesh).euler_number == 0


@pytest.mark.parametrize(("length", "mended"), [(3, True), (40, False)])
def test_a_drawn_part_that_the_grid_just_misses_is_mended_unless_it_would_be_a_needle(length, mended):
    outlines = np.full((3, CANVAS_PX, CANVAS_PX), -OUTLINE_REACH, np.float32)
    outlines[0] = np.abs(PIXELS - NODES[50]) - 0.01
    grid = np.full((80, 80, 80), 0.5)
    grid[10:70, 20 : 20 + length, 50] = 0.2
    keep_fine_detail(grid, grid < 0.5, stencils(outlines, np.full(3, NODES[0]), NODES[1] - NODES[0], grid.shape))
    assert (grid < 0).sum() == (grid[10:70, 20:23, 50] < 0).sum() == 60 * 3 * mended


@pytest.mark.parametrize(("radius", "mended"), [(0.12, True), (0.6, False)])
def test_a_broad_body_that_falls_short_of_its_outline_gets_no_teeth(radius, mended):
    outlines = np.full((3, CANVAS_PX, CANVAS_PX), -OUTLINE_REACH, np.float32)
    outlines[0] = np.hypot(PIXELS, PIXELS[:, None]) - radius
    grid = np.full((80, 80, 80), 0.5)
    grid[:, 40] = np.where(np.hypot(NODES, NODES[:, None]) < radius - 0.07, -0.5, 0.2)
    keep_fine_detail(grid, grid < 0.5, stencils(outlines, np.full(3, NODES[0]), NODES[1] - NODES[0], grid.shape))
    assert (grid[:, 40] < 0)[np.hypot(NODES, NODES[:, None]) > radius - 0.028].any() == mended


def capsule(points, start, end, radius):
    way = np.subtract(end, start)
    along = ((points - start) @ way / max(way @ way, 1e-9)).clip(0, 1)
    return np.linalg.norm(points - start - along[..., None] * way, axis=-1) - radius


def meshed(balls, drawn):
    """The surface of `balls`, under front and side outlines of the `drawn` capsules."""
    nodes = np.stack(np.meshgrid(NODES, NODES, NODES, indexing="ij")[::-1], axis=-1)
    pixels, pitch = np.stack(np.meshgrid(PIXELS, PIXELS), axis=-1), NODES[1] - NODES[0]
    level = np.min([capsule(nodes, centre, centre, radius) for centre, radius in balls], axis=0)
    outlines = np.full((3, CANVAS_PX, CANVAS_PX), -OUTLINE_REACH)
    for view, axes in enumerate(([0, 2], [1, 2])):
        outlines[view] = np.min([capsule(pixels, np.take(a, axes), np.take(b, axes), r) for a, b, r in drawn], axis=0)
    mesh = tied_isosurface(level / (2 * pitch), np.full(3, NODES[0]), pitch, outlines)
    assert_solid(mesh)
    return judged(mesh)


BODY, HAND, FINGER = ((0, 0, 0), 0.45), ((0.6, 0, 0.2), 0.07), ((0.85, 0, 0.2), 0.07)
APART = [(centre, centre, radius) for centre, radius in (BODY, HAND, FINGER)]


def test_pieces_of_a_drawn_limb_are_tied_on_link_by_link():
    mesh = meshed([BODY, HAND, FINGER], [APART[0], ((0, 0, 0.2), FINGER[0], 0.07)])
    assert mesh.body_count == 1
    assert mesh.bounds[1, 0] == pytest.approx(0.92, abs=0.01)


def test_a_drawn_aerial_that_comes_out_as_crumbs_is_tied_on():
    beads = [((0, 0, height), 0.035) for height in (0.8, 0.95)]
    mesh = meshed([((0, 0, 0), 0.7), *beads], [((0, 0, 0), (0, 0, 0), 0.7), ((0, 0, 0), *beads[1])])
    assert mesh.body_count == 1
    assert mesh.bounds[1, 2] == pytest.approx(0.98, abs=0.015)


def test_small_parts_that_were_drawn_apart_are_neither_tied_nor_dropped():
    assert meshed([BODY, HAND, FINGER], APART).body_count == 3


def test_a_flake_that_no_view_shows_is_dropped():
    mesh = meshed([((0, 0, 0), 0.8), ((0.7, 0.7, 0), 0.08)], [((0, 0, 0), (0, 0, 0), 0.8)])
    assert mesh.body_count == 1
    assert np.linalg.norm(mesh.vertices, axis=1).max() < 0.81


def test_all_four_legs_stay_though_none_touches_the_seat():
    legs = [box(0.03, 0.3, (x, -0.6)) for x in (-0.6, 0.6)]
    outlines = prepare({view: Sketch(strokes=(box(0.9, 0.5, (0, 0.4)), *legs)) for view in ("front", "side")}).canvas[1]
    z, y, x = np.meshgrid(*[np.linspace(-1.1, 1.1, 111)] * 3, indexing="ij")
    seat = np.maximum(np.maximum(np.abs(x), np.abs(y)) - 1, np.abs(z - 0.445) - 0.555)
    posts = np.maximum(np.hypot(np.abs(x) - 0.667, np.abs(y) - 0.667) - 0.035, np.abs(z + 0.667) - 0.333)
    mesh = tied_isosurface(np.minimum(seat, posts) / 0.04, np.full(3, -1.1), 0.02, outlines)
    assert len(np.unique(np.sign(mesh.vertices[mesh.vertices[:, 2] < -0.5, :2]), axis=0)) == 4
