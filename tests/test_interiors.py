"""The insides of shapes, which no camera sees whole."""

import numpy as np
import pytest
import torch
from orthosketch.engine import Sketch, reconstruct
from orthosketch.engine.frame import CANVAS_PX, CANVAS_RADIUS, pixel_centres
from orthosketch.engine.network.features import SketchBatch
from orthosketch.engine.network.grid import Grid
from orthosketch.engine.network.tracing import trace
from orthosketch.engine.network.unseen import unseen_points
from orthosketch.engine.network.walls import close_tunnels
from paper import box, line, oval, pixels
from solids import assert_solid, judged

CELLS = 96
PITCH = 2 * CANVAS_RADIUS / CELLS
Z, Y, X = np.meshgrid(*[pixel_centres(CELLS, CANVAS_RADIUS)] * 3, indexing="ij")


def block(x, y, z):
    return np.maximum(np.maximum(np.abs(X) - x, np.abs(Y) - y), np.abs(Z) - z)


def grid_of(distance):
    return Grid(torch.tensor(distance).float(), torch.tensor(np.array(np.gradient(distance)[::-1])).float(), PITCH)


def unseen(distance):
    grid, blank = grid_of(distance), torch.zeros(1, 3, CANVAS_PX, CANVAS_PX)
    with torch.inference_mode():
        return unseen_points(grid, *trace(grid, SketchBatch(blank, blank, torch.ones(1, 3).bool()), list(range(12))))


def test_the_depths_of_a_well_are_sampled_and_its_outside_is_not():
    points = unseen(np.maximum(block(0.5, 0.5, 0.9), -np.maximum(np.hypot(X, Y) - 0.3, -0.7 - Z)))
    radii, heights = np.hypot(*points.positions[:, :2].T), points.positions[:, 2]
    assert (np.minimum(np.abs(radii - 0.3), np.abs(heights + 0.7)) < PITCH).all()
    floor = (radii < 0.25) & (heights < 0)
    assert floor.sum() == pytest.approx(np.pi * (0.25 / PITCH) ** 2, rel=0.1)
    assert (points.normals[floor, 2] > 0.99).all()


def test_a_closed_hollow_is_not_sampled():
    assert not len(unseen(np.maximum(block(0.8, 0.8, 0.8), -block(0.6, 0.6, 0.6))).positions)


def tunnelled():
    """A block with a tunnel along Y, and a faint sheet across each end."""
    return np.minimum(np.maximum(block(0.8, 0.4, 0.8), -block(0.5, 2, 0.5)), 0.01 + np.abs(np.abs(Y) - 0.38))


def test_a_tunnel_that_is_not_drawn_gets_one_wall_at_the_back():
    grid = grid_of(tunnelled())
    close_tunnels(grid, "front", torch.tensor(block(0.8, 2, 0.8)[:, CELLS // 2]))
    solid = (grid.distance.numpy() < 0) & (block(0.45, 2, 0.45) < 0)
    assert np.array_equal(solid.any(axis=1), block(0.45, 2, 0.45)[:, CELLS // 2] < 0)
    assert Y[solid].min() > 0.3


def test_a_tunnel_through_the_side_view_gets_its_wall_at_the_far_side():
    grid = grid_of(tunnelled().swapaxes(1, 2))
    close_tunnels(grid, "side", torch.tensor(block(0.8, 2, 0.8)[:, CELLS // 2]))
    solid = (grid.distance.numpy() < 0) & (block(2, 0.45, 0.45) < 0)
    assert np.array_equal(solid.any(axis=2), block(2, 0.45, 0.45)[..., CELLS // 2] < 0)
    assert X[solid].max() < -0.3


def test_a_tunnel_that_is_drawn_stays_open():
    grid = grid_of(tunnelled())
    close_tunnels(grid, "front", torch.tensor(tunnelled()[:, CELLS // 2]))
    assert np.array_equal(grid.distance.numpy() < 0, tunnelled() < 0)


def test_a_mug_is_hollow_down_to_its_floor():
    handle = [oval(wide, high, (0.35, 0), -np.pi / 2, np.pi / 2) for wide, high in ((0.42, 0.5), (0.26, 0.33))]
    grip = line((0.34, 0.08), (0.77, 0.08), (0.77, -0.08), (0.34, -0.08))
    mesh = reconstruct(
        front=Sketch(strokes=(box(0.55, 0.7, (-0.2, 0)), *handle)),
        side=Sketch(strokes=(box(0.55, 0.7), box(0.08, 0.5))),
        top=Sketch(strokes=(oval(0.55, 0.55, (-0.2, 0)), oval(0.46, 0.46, (-0.2, 0)), grip)),
    )
    assert_solid(mesh)
    assert not judged(mesh).contains([(x, 0, -0.5) for x in (-0.55, -0.2, 0.15)]).any()
    assert judged(mesh).euler_number == 0


def test_a_bookcase_has_open_bays_and_whole_boards():
    bays = [box(0.53, 0.18, (0, z)) for z in (-0.68, -0.23, 0.23, 0.68)]
    mesh = reconstruct(front=pixels(box(0.6, 0.95), *bays), side=pixels(box(0.25, 0.95)))
    assert_solid(mesh)
    depths = np.linspace(-0.2, 0.18, 8)
    assert judged(mesh).contains([(0.1, y, z) for y in depths for z in (-0.48, 0, 0.48)]).all()
    assert not judged(mesh).contains([(0.1, y, z) for y in depths for z in (-0.72, -0.24, 0.24, 0.72)]).any()
    assert judged(mesh).euler_number == 2
