"""Flat faces come out flat, curved ones stay curved, and doubt makes no rubble."""

import numpy as np
import pytest
import torch
from orthosketch.engine import reconstruct
from orthosketch.engine.data import Mesh
from orthosketch.engine.ironing import iron
from orthosketch.engine.isosurface import isosurface, relax
from orthosketch.engine.network.doubt import settle
from orthosketch.engine.network.grid import Grid
from orthosketch.engine.sharpening import sharpen
from orthosketch.engine.snapping.polishing import without_ripples
from orthosketch.engine.topology import Wiring
from orthosketch.training.shaky import shaky
from paper import box, line, pixels
from solids import judged

PITCH = 0.025
Z, Y, X = np.meshgrid(*[np.arange(-44, 45) * PITCH] * 3, indexing="ij")


def unevenness(relief):
    """The range of heights on the top of a block with `relief`, before and after it is sharpened."""
    level = np.maximum(np.maximum(np.abs(X), np.abs(Y)) - 0.91, np.maximum(-Z - 0.31, Z - 0.31 - relief))
    mesh = isosurface(level, np.full(3, -44 * PITCH), PITCH)
    wiring = Wiring(mesh)
    mesh = relax(mesh, wiring, 0)
    top = (mesh.vertices[:, 2] > 0) & (np.abs(mesh.vertices[:, :2]) < 0.75).all(axis=1)
    return [np.ptp(one.vertices[top, 2]) for one in (mesh, sharpen(mesh, wiring))]


def bump(height, radius):
    return height * np.exp(-((X - 0.2) ** 2 + Y**2) / radius**2)


@pytest.mark.parametrize(
    "relief", [0.009 * np.cos(X / 0.09), bump(0.017, 0.03), bump(-0.017, 0.03)], ids=["ripples", "scab", "pit"]
)
def test_a_flawed_face_comes_out_flat(relief):
    before, after = unevenness(relief)
    assert after < 0.1 * before


@pytest.mark.parametrize("relief", [bump(0.04, 0.05), 0.04 * (1 - X**2)], ids=["knob", "vault"])
def test_relief_that_is_meant_stays(relief):
    before, after = unevenness(relief)
    assert after == pytest.approx(before, rel=0.25)


@pytest.mark.parametrize("firmly", [False, True])
def test_ironing_takes_the_ripples_off_a_ball_and_keeps_its_size(firmly):
    level = np.sqrt(X**2 + Y**2 + Z**2) - 1 + 0.002 * np.sin(Z / 0.03)
    mesh = isosurface(level, np.full(3, -44 * PITCH), PITCH)
    wiring = Wiring(mesh)
    mesh = relax(mesh, wiring, 0)
    belt = np.abs(mesh.vertices[:, 2]) < 0.6
    before, after = (np.linalg.norm(one.vertices[belt], axis=1) for one in (mesh, iron(mesh, wiring, firmly)))
    assert after.std() < (0.3 if firmly else 0.6) * before.std()
    assert after.mean() == pytest.approx(before.mean(), abs=0.0003)


def test_shaky_squares_give_a_cube_with_flat_faces():
    cube = judged(reconstruct(*(shaky(pixels(box()), np.random.default_rng(seed)) for seed in range(3))))
    assert cube.area_faces[np.abs(cube.face_normals).max(axis=1) > np.cos(np.radians(2))].sum() > 0.95 * cube.area


def test_squares_with_a_slow_wobble_give_a_cube_with_true_faces():
    square = box()
    views = (pixels(square + 0.006 * np.sin(7 * square[:, ::-1] + phase)) for phase in (0, 2, 4))
    cube = judged(reconstruct(*views))
    for side in np.vstack([np.eye(3), -np.eye(3)]):
        normals = cube.face_normals[cube.face_normals @ side > 0.9]
        assert np.percentile(np.linalg.norm(normals - side, axis=1), 90) < 0.001


def test_a_slight_camber_beside_ruled_lines_stays():
    x = np.linspace(1, -1, 60)
    top = np.column_stack([x, 0.5 + 0.012 * (1 - x**2)])
    front = pixels(top, line((-1, 0.5), (-1, -0.5), (1, -0.5), (1, 0.5)))
    x, y, z = reconstruct(front, pixels(box(0.6, 0.506))).vertices.T
    middle, ends = (z[(np.abs(np.abs(x) - at) < 0.05) & (np.abs(y) < 0.3)].max() for at in (0, 0.85))
    assert middle - ends > 0.002


def test_a_polished_limb_loses_its_ripples_but_keeps_its_girth_and_a_drawn_ring():
    limb = isosurface(np.maximum(np.hypot(X, Y) - 0.1, np.abs(Z) - 1), np.full(3, -44 * PITCH), PITCH)
    outward, z = limb.vertices * (10, 10, 0), limb.vertices[:, 2]
    ring, plain = np.abs(z - 0.5) < 0.01, np.abs(z) < 0.3
    moves = 0.003 + 0.0006 * np.cos(np.pi * z / PITCH) + 0.01 * ring
    calm = without_ripples(Mesh(limb.vertices + outward * moves[:, None], limb.faces), limb, Wiring(limb))
    left = np.linalg.norm(calm.vertices - limb.vertices, axis=1)
    assert left[plain].std() < 0.2 * moves[plain].std()
    assert left[plain].mean() == pytest.approx(0.003, rel=0.15)
    assert left[ring] == pytest.approx(moves[ring], rel=0.05)


@pytest.mark.parametrize(("slope", "in_doubt"), [(0.01, True), (1, False)])
def test_noise_is_smoothed_only_where_the_field_is_shallow(slope, in_doubt):
    noise = torch.from_numpy(np.random.default_rng(0).normal(0, 0.0005, Z.shape))
    true = slope * torch.from_numpy(Z)
    grid = Grid(true + noise, torch.empty(0), PITCH)
    settle(grid)
    left = (grid.distance - true)[42:47].std() / noise.std()
    assert left == pytest.approx(0 if in_doubt else 1, abs=0.1)
