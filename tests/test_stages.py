"""Fusion, meshing and snapping on analytic shapes."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from orthosketch.engine import Mesh, OrthosketchError, Sketch, pipeline, reconstruct
from orthosketch.engine.data import Outline, Points, unit
from orthosketch.engine.frame import CAMERAS
from orthosketch.engine.fusion import fuse
from orthosketch.engine.fusion.alignment import align
from orthosketch.engine.fusion.cloud import Cloud
from orthosketch.engine.poisson import mesh_points
from orthosketch.engine.sketches.drawing import prepare
from orthosketch.engine.snapping import snap
from orthosketch.engine.solid import make_solid
from orthosketch.engine.topology import Wiring
from orthosketch.training.rays import Caster
from paper import oval, pixels
from solids import SHAPES, assert_solid, judged, plain


def true_maps(name):
    caster = Caster(plain(SHAPES[name][0]))
    return caster.maps(1.1 * caster.radius)


def test_the_cameras_are_an_icosahedron():
    cosines = np.sort(CAMERAS[:, 2] @ CAMERAS[:, 2].T, axis=1)
    assert cosines == pytest.approx(np.tile([-1, *[-(5**-0.5)] * 5, *[5**-0.5] * 5, 1], (12, 1)), abs=1e-6)
    assert np.linalg.det(CAMERAS) == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("name", SHAPES)
def test_true_maps_come_back_within_one_pixel(name):
    maps, (truth, distance) = true_maps(name), SHAPES[name]
    mesh, _ = mesh_points(fuse(maps))
    assert_solid(mesh)
    assert np.abs(distance(mesh.vertices)).max() < maps.pitch
    assert judged(mesh).euler_number == truth.euler_number
    assert judged(mesh).volume == pytest.approx(truth.volume, rel=0.01)


@pytest.mark.parametrize("name", SHAPES)
def test_fusion_halves_the_error_of_noisy_offset_maps(name):
    rng, maps, distance = np.random.default_rng(0), true_maps(name), SHAPES[name][1]
    shifts = rng.integers(-1, 2, (12, 2))

    def shifted(pictures):
        return np.stack([np.roll(picture, shift, (0, 1)) for picture, shift in zip(pictures, shifts, strict=True)])

    noisy = replace(
        maps,
        depth=shifted(maps.depth) + rng.normal(0, 0.015, maps.depth.shape) + rng.normal(0, 0.02, (12, 1, 1)),
        normals=unit(shifted(maps.normals) + rng.normal(0, 0.1, maps.normals.shape)),
        foreground=shifted(maps.foreground),
    )
    before, after = (np.abs(distance(points.positions)).mean() for points in (noisy.points(), fuse(noisy)))
    assert after < before / 2


def test_views_that_agree_are_not_moved():
    maps = true_maps("torus")
    noise = np.random.default_rng(0).normal(0, 0.1 * maps.pitch, maps.depth.shape)
    assert not align(Cloud.lift(replace(maps, depth=maps.depth + noise))).origins.any()


def test_fusion_drops_what_most_views_call_background():
    maps = true_maps("torus")
    maps.foreground[0, 20:40, 20:40], maps.normals[0, 20:40, 20:40] = 1, (0, 0, 1)
    distance = SHAPES["torus"][1]
    assert distance(maps.points().positions).max() > 0.2
    assert distance(fuse(maps).positions).max() < maps.pitch


def test_snapping_lowers_the_outline_error():
    drawing = prepare({"front": Sketch(pixels(oval(1, 0.96))), "side": Sketch(pixels(oval(0.97, 0.96)))})
    sphere = plain(SHAPES["sphere"][0])

    def outline_error(mesh):
        angle = np.linspace(0, 2 * np.pi, 90)
        directions = np.column_stack([np.cos(angle), np.sin(angle)])
        reach = (mesh.vertices[:, [0, 2]] @ directions.T).max(axis=0)
        return np.abs(reach - np.linalg.norm(directions * (1, 0.96), axis=1)).mean()

    snapped = snap(sphere, Wiring(sphere), drawing.outlines())
    assert outline_error(snapped) < outline_error(sphere) / 5
    assert np.array_equal(snapped.faces, sphere.faces)


def test_snapping_follows_a_long_swelling_more_than_a_short_one():
    sphere = plain(trimesh.creation.icosphere(5, 0.6))
    angle = np.linspace(-np.pi, np.pi, 1500)
    normals = np.column_stack([np.cos(angle), np.sin(angle)])

    def share_followed(height, length):
        outline = Outline("front", normals * (0.6 + height * np.exp(-((angle / length) ** 4)))[:, None], normals)
        return (snap(sphere, Wiring(sphere), [outline]).vertices[:, 0].max() - 0.6) / height

    assert share_followed(0.02, 0.6) > 0.8
    assert share_followed(0.02, 0.08) < 0.4


def test_the_final_mesh_follows_the_predicted_maps(monkeypatch):
    sketches = {"front": pixels(oval()), "side": pixels(oval())}
    assert np.ptp(reconstruct(**sketches).vertices[:, 2]) > 1
    monkeypatch.setattr(pipeline, "predict_maps", lambda *_: true_maps("torus"))
    assert np.abs(SHAPES["torus"][1](reconstruct(**sketches).vertices)).mean() < 0.02


@pytest.mark.parametrize("positions", [np.zeros((0, 3)), np.ones((50, 3)), np.full((50, 3), np.nan)])
def test_points_that_span_no_surface_are_refused(positions):
    with pytest.raises(OrthosketchError):
        mesh_points(Points(positions, np.ones_like(positions)))


def test_a_flawed_surface_becomes_one_solid():
    ball, cavity, crumb = (trimesh.creation.icosphere(3, radius) for radius in (1, 0.5, 0.01))
    cavity.invert()
    raw = plain(trimesh.util.concatenate([ball, cavity, crumb.apply_translation((2, 0, 0))]))
    solid = make_solid(Mesh(raw.vertices, np.vstack([raw.faces[1:], raw.faces[300:301]])))
    assert_solid(solid)
    assert judged(solid).body_count == 1
    assert judged(solid).volume == pytest.approx(ball.volume, rel=0.01)
