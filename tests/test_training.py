"""Drawings, labels, training and evaluation."""

import json
import subprocess
import sys

import numpy as np
import pytest
import torch
import trimesh
from orthosketch.engine import Mesh, OrthosketchError, reconstruct
from orthosketch.engine.frame import CANVAS_RADIUS, VIEW_AXES
from orthosketch.engine.network.layers import sample, sample_wide
from orthosketch.engine.network.model import BUNDLED_WEIGHTS, load_network
from orthosketch.training import loop
from orthosketch.training.corpus import render_record
from orthosketch.training.evaluate import evaluate, table
from orthosketch.training.procedural import GENERATORS
from orthosketch.training.samples import random_batch
from orthosketch.training.score import score
from orthosketch.training.shapes import Recipe
from paper import example
from safetensors.torch import save_file
from solids import SHAPES, assert_solid, plain


@pytest.fixture
def meshes(tmp_path):
    (tmp_path / "meshes/prop").mkdir(parents=True)
    SHAPES["box"][0].export(tmp_path / "meshes/prop/box.obj")
    trimesh.creation.icosphere(3).export(tmp_path / "meshes/prop/ball.stl")
    return tmp_path / "meshes"


def test_labels_are_signed_distances(meshes):
    points = render_record(Recipe(str(meshes / "prop/box.obj"), 0, False, True))["points"].astype(float)
    truth = SHAPES["box"][1](points[:, :3])
    near = np.abs(truth) < 0.05
    assert np.abs(points[near, 3] - truth[near]).mean() < 0.002


def test_after_any_pose_the_inside_lies_within_every_silhouette():
    corpus = np.array([render_record(Recipe(name, 1, False, False)) for name in GENERATORS])
    batch = random_batch(corpus, 16, 2048, np.random.default_rng(0))
    for view, axes in enumerate(VIEW_AXES.values()):
        distance = sample(batch.silhouettes[:, view, None], batch.points[..., list(axes)] / CANVAS_RADIUS)[..., 0]
        assert (distance[batch.points[..., 3] < -0.01] < 0.02).float().mean() > 0.995


@pytest.mark.parametrize("dimensions", [2, 3])
def test_both_ways_of_sampling_agree(dimensions):
    torch.manual_seed(0)
    grid, at = torch.rand(2, 5, *[6] * dimensions), torch.rand(2, 99, dimensions) * 2.2 - 1.1
    assert torch.allclose(sample_wide(grid, at), sample(grid, at), atol=0.005)


def test_a_resumed_run_equals_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "SAVE_EVERY_STEPS", 3)

    def run(name, crash_at=None):
        torch.manual_seed(0)
        module, calls = torch.nn.Linear(12, 12), []

        def losses(rng):
            calls.append(1)
            if len(calls) == crash_at:
                raise KeyboardInterrupt
            return {"size": module(torch.tensor(rng.random((4, 12))).float()).float().square().mean()}

        loop.fit(module, losses, 8, 0.1, 0, tmp_path / name)
        return module.weight

    with pytest.raises(KeyboardInterrupt):
        run("broken.pt", crash_at=5)
    assert torch.equal(run("broken.pt"), run("whole.pt"))


def test_two_processes_fine_tune_a_model_that_reconstructs(meshes, tmp_path):
    model = tmp_path / "own.safetensors"
    command = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--standalone",
        "--local-addr=127.0.0.1",
    ]
    command += ["-m", "orthosketch", "train", meshes, "-o", model, "--shapes=4", "--traced-shapes=1"]
    subprocess.run([*command, "--field-steps=2", "--decoder-steps=2", "--batch=2"], check=True, cwd=tmp_path)
    for part in ("field", "decoder"):
        ours, bundled = (next(getattr(load_network(path), part).stem.parameters()) for path in (model, BUNDLED_WEIGHTS))
        assert not torch.equal(ours, bundled)
    assert_solid(reconstruct(**example("pig"), model=model))


def test_a_model_from_a_later_release_is_refused_by_name(tmp_path):
    save_file({}, tmp_path / "new.safetensors", {"orthosketch": json.dumps({"format": 2})})
    with pytest.raises(OrthosketchError, match="needs a newer release"):
        load_network(tmp_path / "new.safetensors")


def test_the_score_measures_a_known_offset():
    sphere = plain(SHAPES["sphere"][0])
    found = score(Mesh(sphere.vertices * 1.05, sphere.faces), sphere)
    assert (found.chamfer, found.f_score) == pytest.approx((0.05, 0), abs=0.001)
    assert found.normal_degrees < 2


def test_evaluation_finds_a_ball_and_a_box_well_made(meshes):
    outcomes = evaluate(meshes, None, ["front", "side", "top"], True, None, 1)
    assert max(outcome.score.chamfer for outcome in outcomes) < 0.015
    assert "| all | 2 |" in table(outcomes)
