"""The graph of a figure's cells, the judge that reads it, and its training."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
import trimesh
from orthosketch import cli
from orthosketch.engine import Sketch
from orthosketch.engine.frame import MIRROR
from orthosketch.engine.network.devices import network_for
from orthosketch.engine.network.judge import Graphs
from orthosketch.engine.network.model import load_network
from orthosketch.engine.network.predict import predict_cells
from orthosketch.engine.sketches.drawing import prepare
from orthosketch.engine.sketches.rims import describe
from orthosketch.training.hole_samples import draw_samples
from orthosketch.training.shapes import Recipe
from paper import box, example, line, oval

CPU = torch.device("cpu")
#: A box with a wall down it, and a round window in its larger room.
ROOMS = (box(), line((-0.4, -1), (-0.4, 1)), oval(0.3, 0.3, (0.3, 0.2)))


def figure(*strokes):
    return prepare({"front": Sketch(strokes=strokes)}).figures["front"]


@torch.inference_mode()
def verdicts(*shapes):
    return network_for(None, "cpu").judge(Graphs.of(shapes, CPU)).sigmoid().numpy()


def test_cells_are_linked_across_their_lines():
    graph = describe(figure(*ROOMS), "front")
    paper, window, small, large = graph.areas.argsort()
    touching = [(paper, small), (paper, large), (small, large), (window, large)]
    assert {tuple(pair) for pair in graph.pairs} == {*touching, *(pair[::-1] for pair in touching)}
    (share,) = graph.shares[(graph.pairs == (small, large)).all(axis=1)]
    assert share == pytest.approx(2 / 5.2, abs=0.02)


@pytest.mark.parametrize(("gap", "rooms"), [(0.025, 2), (0.1, 1)])
def test_an_inner_line_that_stops_just_short_still_parts_two_cells(gap, rooms):
    cells = figure(box(), line((0.3, -1), (0.3, 1 - gap))).cells
    assert len(np.unique(cells[cells > 0])) == rooms


def test_a_mirrored_figure_gets_the_same_verdicts():
    side = prepare({"side": Sketch(example("chair")["side"])}).figures["side"]
    graphs = [describe(one, "side") for one in (side, side.turned(MIRROR))]
    ours, mirrored = (np.average(verdicts([graph]), weights=graph.areas) for graph in graphs)
    assert ours == pytest.approx(mirrored, abs=0.02)


def test_shapes_in_one_batch_do_not_affect_each_other():
    one, other = [describe(figure(*ROOMS), view) for view in ("front", "side")], [describe(figure(oval()), "top")]
    assert verdicts(one, other) == pytest.approx(np.append(verdicts(one), verdicts(other)), abs=1e-4)


def test_a_model_from_before_the_judge_goes_by_its_field_alone():
    drawing = prepare({"front": Sketch(strokes=ROOMS)})
    stored = Path(__file__).parent / "stored/model-format-3.safetensors"
    # Each load gives the judge other random weights.
    once, again = (predict_cells(load_network(stored), drawing)["front"] for _ in range(2))
    assert np.array_equal(once, again)


@pytest.fixture
def ring(tmp_path):
    (tmp_path / "meshes/chair").mkdir(parents=True)
    torus = trimesh.creation.torus(1, 0.3)
    torus.apply_transform(trimesh.transformations.rotation_matrix(np.pi / 2, (1, 0, 0)))
    torus.export(path := tmp_path / "meshes/chair/ring.ply")
    return Recipe(str(path), 0, False, True)


def test_the_middle_of_a_ring_is_labelled_a_hole_in_every_manner_of_drawing(ring):
    for seed in range(8):
        graph, solid = draw_samples(replace(ring, seed=seed))[0]
        assert graph.areas @ (1 - solid) / graph.areas.sum() == pytest.approx((0.7 / 1.3) ** 2, abs=0.04)


def test_training_the_judge_gives_it_a_say_and_leaves_the_rest_of_a_model(ring, tmp_path, monkeypatch):
    start, output = Path(__file__).parent / "stored/model-format-3.safetensors", tmp_path / "own.safetensors"
    command = ["orthosketch", "train-holes", tmp_path / "meshes", "-o", output, "--start", start, "--workers=1"]
    monkeypatch.setattr(sys, "argv", [*map(str, command), "--shapes=3", "--steps=150", "--batch=2", "--rate=0.02"])
    cli.main()
    before, after = load_network(start), load_network(output)
    assert all(map(torch.equal, before.field.state_dict().values(), after.field.state_dict().values()))
    drawing = prepare({"front": Sketch(strokes=(oval(), oval(0.54, 0.54)))})
    cells = drawing.figures["front"].cells
    hole = cells[len(cells) // 2, len(cells) // 2]
    assert predict_cells(after, drawing)["front"][hole] < predict_cells(before, drawing)["front"][hole]

    monkeypatch.setattr(sys, "argv", [*map(str, command), "--shapes=4"])
    with pytest.raises(SystemExit, match="other shapes"):
        cli.main()
