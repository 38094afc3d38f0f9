"""Teaching a trained field some kinds of shapes."""

import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import trimesh
from orthosketch import cli
from orthosketch.engine import OrthosketchError
from orthosketch.engine.network.model import BUNDLED_WEIGHTS, load_network
from orthosketch.training.dice import Dice
from orthosketch.training.lessons import Lessons, plan_lessons
from orthosketch.training.records import render_record
from orthosketch.training.samples import random_batch
from orthosketch.training.shapes import Recipe


@pytest.fixture
def meshes(tmp_path):
    for kind, mesh in (("crate", trimesh.creation.box()), ("ball", trimesh.creation.icosphere(2))):
        (tmp_path / "meshes" / kind).mkdir(parents=True)
        mesh.export(tmp_path / "meshes" / kind / "one.obj")
    return tmp_path / "meshes"


@pytest.mark.parametrize("kinds", [["crate"], ["axle"], ["crate", "shell"]])
def test_lessons_and_other_kinds_take_turns(kinds, meshes):
    planned = [Path(recipe.source).parent.name or recipe.source for recipe in plan_lessons(meshes, kinds, 41, 0)]
    assert len(planned) == 41
    assert set(planned[::2]) == set(kinds)
    assert "ball" in planned[1::2]
    assert not set(planned[1::2]) & set(kinds)


def test_a_misspelt_kind_is_named(meshes):
    with pytest.raises(OrthosketchError, match=r"named crates; choose from .* crate, "):
        plan_lessons(meshes, ["crates"], 8, 0)


def test_straying_costs_nothing_until_the_field_changes():
    field = load_network().field
    records = np.stack([render_record(Recipe("bracket", 0, False, False))])
    batch = random_batch(records, 1, 256, Dice(np.random.default_rng(0), torch.device("cpu")))
    lessons = Lessons(field)
    with torch.no_grad():
        assert float(lessons.losses((batch, batch))["straying"]) == pytest.approx(0, abs=1e-4)
        field.answer.bias += 0.2
        assert lessons.losses((batch, batch))["straying"] > 0.1


def test_a_run_of_lessons_changes_the_field_but_not_its_statistics(meshes, tmp_path, monkeypatch):
    model, sizes = tmp_path / "own.safetensors", ["--shapes=9", "--field-steps=2", "--batch=2"]
    command = ["orthosketch", "train", str(meshes), "-o", str(model), *sizes, "--lessons", "crate"]
    monkeypatch.setattr(sys, "argv", command)
    cli.main()
    ours, bundled = (load_network(path).state_dict() for path in (model, BUNDLED_WEIGHTS))
    changed = [name for name in ours if not torch.equal(ours[name], bundled[name])]
    assert {name.split(".")[0] for name in changed} == {"field"}
    assert not any("running" in name for name in changed)
