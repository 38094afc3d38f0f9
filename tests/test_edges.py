"""Thin boards and slim legs get hard edges, unless they are drawn round."""

import numpy as np
import pytest
from orthosketch.engine import Sketch
from orthosketch.engine.data import Outline
from orthosketch.engine.isosurface import isosurface, relax
from orthosketch.engine.sketches.drawing import prepare
from orthosketch.engine.snapping.planes import keep_flat
from orthosketch.engine.snapping.stretches import smooth_stretches
from orthosketch.engine.topology import Wiring
from paper import box, line, oval, pixels
from scipy import ndimage
from solids import assert_solid, judged

PITCH = 0.02
Z, Y, X = np.meshgrid(*[np.arange(-54, 55) * PITCH + 0.003] * 3, indexing="ij")


def block(*half, z=0.0):
    return np.max([np.abs(axis) - size for axis, size in zip((X, Y, Z - z), half, strict=True)], axis=0)


def finished(level, **views):
    """The shape with its edges rounded as a grid does, and after it is fitted to the `views`."""
    mesh = isosurface(ndimage.gaussian_filter(level, 0.7), np.full(3, X.min()), PITCH)
    wiring = Wiring(mesh)
    mesh = relax(mesh, wiring, 0)
    result = keep_flat(mesh, wiring, prepare({view: Sketch(pixels(*s)) for view, s in views.items()}).outlines())
    assert_solid(result)
    return judged(mesh), judged(result)


def slanted(mesh, chosen=slice(None)):
    """The share of the area that faces along no axis."""
    return np.average(np.abs(mesh.face_normals[chosen]).max(axis=1) < 0.98, weights=mesh.area_faces[chosen])


def test_a_thin_board_gets_a_square_rim_on_its_outlines():
    before, after = finished(block(1, 0.6, 0.04), front=[box(1, 0.04)], side=[box(0.6, 0.04)])
    assert slanted(after) < 0.05 * slanted(before)
    assert after.extents == pytest.approx([2, 1.2, 0.08], abs=0.002)


def test_a_rim_that_is_drawn_round_stays_round():
    ends = oval(0.05, 0.05, (0.95, 0), -np.pi / 2, np.pi / 2)
    level = np.maximum(np.hypot((np.abs(X) - 0.95).clip(0), Z) - 0.05, np.abs(Y) - 0.6)
    _, after = finished(level, front=[np.vstack([ends, -ends, ends[:1]])], side=[box(0.6, 0.05)])
    x, _, z = after.vertices.T
    assert np.hypot((np.abs(x) - 0.95).clip(0), z).max() < 0.062


@pytest.mark.parametrize("square", [True, False])
def test_a_slim_leg_is_squared_only_if_it_is_nearly_so(square):
    leg = block(0.04, 0.04, 1) if square else np.maximum(np.hypot(X, Y) - 0.04, np.abs(Z) - 1)
    view = [box(0.5, 0.1, (0, 0.9)), line((-0.04, 0.8), (-0.04, -1), (0.04, -1), (0.04, 0.8))]
    _, after = finished(np.minimum(leg, block(0.5, 0.5, 0.1, z=0.9)), front=view, side=view)
    share = slanted(after, np.abs(after.triangles_center[:, 2]) < 0.6)
    assert share < 0.01 if square else share > 0.5


def test_stretches_lose_an_outlines_jitter_and_keep_its_size():
    angles = np.linspace(0, 2 * np.pi, 400, endpoint=False)
    outward = np.column_stack([np.cos(angles), np.sin(angles)])
    radii = 0.25 + np.random.default_rng(0).uniform(-0.002, 0.002, (400, 1))
    smooth = np.linalg.norm(smooth_stretches(Outline("front", radii * outward, outward))[0], axis=1)
    assert smooth.std() < 0.3 * radii.std()
    assert smooth.mean() == pytest.approx(0.25, abs=0.0005)


@pytest.mark.parametrize("samples", [0, 1, 20])
def test_an_outline_with_no_stretches_gives_no_walls(samples):
    mesh = isosurface(block(1, 0.6, 0.04), np.full(3, X.min()), PITCH)
    angles = np.arange(samples)
    outward = np.column_stack([np.cos(angles), np.sin(angles)])
    result = keep_flat(mesh, Wiring(mesh), [Outline("front", 0.01 * outward, outward)])
    assert judged(result).volume == pytest.approx(judged(mesh).volume, rel=0.03)
