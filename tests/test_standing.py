"""The field is told whether a view's holes are settled, and whether the view is only a guess."""

import numpy as np
import pytest
import torch
import trimesh
from orthosketch.engine.network.features import DRAWN, GUESSED, MISSING, SETTLED
from orthosketch.training.dice import Dice
from orthosketch.training.records import render_record
from orthosketch.training.samples import random_batch
from orthosketch.training.shapes import Recipe


@pytest.fixture(scope="module")
def rings(tmp_path_factory):
    trimesh.creation.annulus(0.5, 1, 0.6).export(path := tmp_path_factory.mktemp("meshes") / "ring.ply")
    corpus = np.array([render_record(Recipe(str(path), 0, False, True))])
    return random_batch(corpus, 120, 8, Dice(np.random.default_rng(0), torch.device("cpu")))


def test_in_training_a_settled_view_shows_its_holes_and_a_drawn_one_seldom_does(rings):
    top, is_open = rings.sketches.standing[:, 2], rings.sketches.outline[:, 2, 128, 128] > 0
    assert set(top.tolist()) == {MISSING, DRAWN, SETTLED, GUESSED}
    assert is_open[top >= SETTLED].all()
    assert is_open[top == DRAWN].float().mean() < 0.3


def test_in_training_a_guess_holds_the_shape_and_has_no_inner_lines(rings):
    sketches = rings.sketches
    guessed = sketches.standing == GUESSED
    assert not (guessed.any(dim=1) & (sketches.standing == DRAWN).any(dim=1)).any()
    assert (sketches.outline[guessed][rings.silhouettes[guessed] < 0] < 0).all()
    assert sketches.outline[guessed][sketches.ink[guessed] > 0].abs().max() < 0.011
