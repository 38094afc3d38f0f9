"""The shapes that teach the network which areas are holes."""

import numpy as np
import pytest
from orthosketch.training import openwork
from orthosketch.training.parts import ball, block, join, limb, pair
from orthosketch.training.rays import Caster
from orthosketch.training.records import sketch_camera
from orthosketch.training.variation import lower_arms
from scipy import ndimage


def holes(mesh):
    solid = Caster(mesh).picture(sketch_camera("front", 1), 256, 1.2)[0]
    return ndimage.label(~solid)[1] - 1


@pytest.mark.parametrize("name", ["_slats", "_rungs", "_grid", "_truss", "_boards"])
def test_all_infills_but_boards_divide_a_frame_into_holes(name, monkeypatch):
    monkeypatch.setattr(openwork, "INFILLS", {getattr(openwork, name): 1})
    counts = [holes(openwork.screen(0.8, 0.1, 0.9, 0.02, np.random.default_rng(seed))) for seed in range(6)]
    assert max(counts) == 0 if name == "_boards" else min(counts) > 1


def test_fittings_add_to_a_mesh_and_often_enclose_a_hole():
    fitted = [openwork.fit_out(block((-0.5,) * 3, (0.5,) * 3, ball()), np.random.default_rng(k)) for k in range(20)]
    assert all(len(mesh.faces) > len(ball().faces) and np.isfinite(mesh.vertices).all() for mesh in fitted)
    assert sum(holes(mesh) > 0 for mesh in fitted) >= 5


def test_only_outstretched_arms_are_lowered():
    body, rng = block((-0.2, -0.1, -1), (0.2, 0.1, 1)), np.random.default_rng(0)
    lowered = lower_arms(join(body, pair(limb([(0.1, 0, 0.5), (0.9, 0, 0.5)], [0.05, 0.05]))), rng).vertices
    assert np.abs(lowered[:, 0]).max() < 0.7
    assert lowered[len(body.vertices) :, 2].min() < 0.1
    assert lowered[: len(body.vertices)] == pytest.approx(body.vertices)
    assert lower_arms(sphere := ball(), rng) is sphere
