"""Views that draw the same part at different places, and the matcher that lines them up."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
import trimesh
from orthosketch import cli
from orthosketch.engine import Sketch, reconstruct
from orthosketch.engine.data import Options, SnapOptions
from orthosketch.engine.frame import CANVAS_PX, CANVAS_RADIUS, VIEWS, pixel_centres
from orthosketch.engine.network.devices import network_for
from orthosketch.engine.network.matcher import ROWS
from orthosketch.engine.network.model import load_network
from orthosketch.engine.network.predict import predict_cells
from orthosketch.engine.pipeline import interpret
from orthosketch.engine.sketches import raster
from orthosketch.engine.sketches.drawing import prepare
from orthosketch.engine.snapping.refine import refine
from orthosketch.training.by_eye import by_eye
from orthosketch.training.dice import Dice
from orthosketch.training.matcher_samples import draw_shape
from orthosketch.training.rays import Caster
from orthosketch.training.shapes import Recipe
from orthosketch.training.train_matcher import random_pairs
from paper import box, example, hat, line, oval, pixels
from solids import assert_solid, judged

FORMAT_4 = Path(__file__).parent / "stored/model-format-4.safetensors"


def shelves(wide, *heights):
    return (box(0.04, 1, (-wide, 0)), box(0.04, 1, (wide, 0)), *(box(wide - 0.04, 0.03, (0, z)) for z in heights))


def read(*views, model=None, **options):
    sketches = {name: Sketch(strokes=view) for name, view in zip(VIEWS, views, strict=False)}
    return interpret(prepare(sketches), Options(**options), network_for(model, "cpu"))


def brim(outline):
    return outline.positions[np.abs(outline.positions[:, 0]) > 0.7, 1].mean()


@pytest.mark.parametrize("error", [0.04, -0.07, 0.1])
def test_a_brim_at_two_heights_is_built_once_and_midway(error):
    mesh = reconstruct(pixels(*hat(0)), pixels(*hat(error)))
    assert_solid(mesh)
    assert judged(mesh).euler_number == 2
    heights = mesh.vertices[np.abs(mesh.vertices[:, :2]).max(axis=1) > 0.65, 2]
    assert (heights.min(), heights.max()) == pytest.approx(np.array([-0.43, -0.37]) + error / 2, abs=0.02)
    assert np.ptp(mesh.vertices[:, 2]) == pytest.approx(1.4, abs=0.01)


def test_shelves_at_different_heights_keep_their_boards_and_the_user_is_told():
    mesh = reconstruct(Sketch(strokes=shelves(0.7, 0.97, 0.3, -0.4)), Sketch(strokes=shelves(0.35, 0.97, 0.38, -0.34)))
    assert Caster(mesh).inside(np.array([[0, 0, 0.34], [0.3, 0.1, -0.37]])).all()
    assert mesh.notes == ("Parts of the front and side views are 4% out of line and meet halfway.",)


def test_snapping_leaves_a_mesh_that_was_built_midway_where_it_is():
    mesh = reconstruct(Sketch(strokes=hat(0)), Sketch(strokes=hat(0.08)))
    assert np.abs(refine(mesh, read(hat(0), hat(0.08)), SnapOptions()).vertices - mesh.vertices).max() < 0.02


def test_snapping_takes_any_other_mesh_to_the_strokes_as_drawn():
    mesh, drawing = reconstruct(Sketch(strokes=hat(0)), Sketch(strokes=hat(0))), read(hat(0.08), hat(0))
    assert drawing.warps
    snapped, as_drawn = (refine(mesh, one, SnapOptions()) for one in (drawing, replace(drawing, warps={})))
    assert np.array_equal(snapped.vertices, as_drawn.vertices)


def test_the_canvas_and_the_outlines_move_alike():
    drawing = read(hat(0), hat(0.1))
    for outline, distance in zip(drawing.outlines(), drawing.canvas[1], strict=False):
        assert brim(outline) == pytest.approx(-0.35, abs=0.008)
        columns, rows = ((outline.positions / CANVAS_RADIUS + 1) * CANVAS_PX / 2).astype(int).T
        assert np.abs(distance[rows, columns]).max() < 0.012
        figure = drawing.figures[outline.view]
        assert np.mean((drawing.onto_figure(outline.view, distance) < 0) != (figure.distance < 0)) < 0.01


@pytest.mark.parametrize("options", [{"line_up": False}, {"model": FORMAT_4}])
def test_switched_off_or_with_a_model_from_before_the_matcher_each_part_stays_as_drawn(options):
    assert list(map(brim, read(hat(0), hat(0.1), **options).outlines())) == pytest.approx([-0.4, -0.3], abs=0.005)


def test_a_model_from_before_the_matcher_keeps_its_judge():
    odds = predict_cells(load_network(FORMAT_4), prepare({"front": Sketch(strokes=(oval(), oval(0.5, 0.5)))}))
    assert odds["front"][1:] == pytest.approx([0.8277, 0.8291], abs=2e-4)


@pytest.mark.parametrize("name", ["chair", "pig", "teapot"])
def test_views_that_agree_are_not_moved(name):
    drawing = prepare({view: Sketch(path) for view, path in example(name).items()})
    assert not interpret(drawing, Options(), network_for(None, "cpu")).warps


def test_views_with_nothing_in_common_are_not_moved():
    assert not read((line((-1, -1), (1, -1), (0, 1), (-1, -1)),), (oval(0.6, 1),)).warps
    assert not read(hat(0), (box(0.5, 0.7),)).warps


def test_a_symmetric_drawing_stays_symmetric():
    def dumbbell(inner):
        ends = [box((1 - inner) / 2, 0.4, (side * (1 + inner) / 2, 0)) for side in (-1, 1)]
        return (*ends, box(inner, 0.1))

    drawing = read(dumbbell(0.5), (oval(0.4, 0.4),), dumbbell(0.58))
    assert set(drawing.warps) == {"front", "top"}
    moved = drawing.warps["front"].points(np.array([[-0.5, 0], [0.5, 0]]))[:, 0]
    assert moved[0] == pytest.approx(-moved[1])
    assert moved[1] == pytest.approx(0.54, abs=0.008)


def test_a_mark_stays_on_its_area():
    front = Sketch(strokes=(*hat(0), box(0.3, 0.02, (0, -0.25))), marks=((0, -0.25, True),))
    drawing = interpret(
        prepare({"front": front, "side": Sketch(strokes=hat(0.1))}), Options(), network_for(None, "cpu")
    )
    heights = pixel_centres(CANVAS_PX, CANVAS_RADIUS)
    slot = heights[(drawing.canvas[1][0, :, CANVAS_PX // 2] > 0) & (np.abs(heights) < 0.6)]
    assert slot.mean() == pytest.approx(-0.205, abs=0.015)


@pytest.fixture
def stepped(tmp_path):
    (tmp_path / "meshes/chair").mkdir(parents=True)
    plate = trimesh.creation.box((1.6, 1.6, 0.05))
    (trimesh.creation.box((0.4, 0.4, 2)) + plate).export(path := tmp_path / "meshes/chair/plate.ply")
    return Recipe(str(path), 0, False, True)


def test_training_offsets_lead_from_a_part_in_one_view_to_that_part_in_the_other(stepped, monkeypatch):
    monkeypatch.setattr("orthosketch.training.matcher_samples.BY_HAND_SHARE", 0)
    pairs = random_pairs(draw_shape(stepped)[None], 60, Dice(np.random.default_rng(0), torch.device("cpu")))
    places, errors, offsets = pixel_centres(CANVAS_PX, CANVAS_RADIUS), [], []
    for measures, offset in zip(pairs.measures[pairs.axes == 2].numpy(), pairs.offsets[pairs.axes == 2], strict=True):
        first, second = (places[reach > (reach.max() + np.median(reach)) / 2].mean() for reach in measures[:, -1])
        offsets.append(np.interp(first, pixel_centres(ROWS, CANVAS_RADIUS), offset))
        errors.append(second - first - offsets[-1])
    assert np.abs(offsets).mean() > 0.01
    assert np.median(np.abs(errors)) < 0.004


def test_training_the_matcher_leaves_the_rest_of_a_model(stepped, tmp_path, monkeypatch):
    output = tmp_path / "own.safetensors"
    command = ["orthosketch", "train-matcher", tmp_path / "meshes", "-o", output, "--start", FORMAT_4, "--workers=1"]
    monkeypatch.setattr(sys, "argv", [*map(str, command), "--shapes=2", "--steps=20", "--batch=4"])
    cli.main()
    before, after = load_network(FORMAT_4).state_dict(), load_network(output).state_dict()
    changed = {name.partition(".")[0] for name in before if not torch.equal(before[name], after[name])}
    assert changed == {"matcher"}
    assert after["matcher.to_verdict.2.weight"].any()


def test_drawing_by_eye_moves_the_parts_but_keeps_the_box():
    clean = pixels(*hat(0))
    redrawn = [by_eye(clean, np.random.default_rng(seed)) < 160 for seed in range(8)]
    assert max(np.abs(raster.bounds(ink) - raster.bounds(clean < 160)).max() for ink in redrawn) <= 3
    assert 2 < np.std([np.flatnonzero(ink[:, 80]).mean() for ink in redrawn]) < 15
