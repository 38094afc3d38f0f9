"""The field's layers, and stored models."""

from pathlib import Path

import numpy as np
import pytest
import torch
from orthosketch.engine.frame import CANVAS_PX, pixel_centres
from orthosketch.engine.network.cells import BACKGROUND, CellNetwork, Cells
from orthosketch.engine.network.crossing import Crossing
from orthosketch.engine.network.features import SketchBatch, hints
from orthosketch.engine.network.model import load_network, save_network
from orthosketch.engine.network.regions import label_regions
from scipy import ndimage


def two_rooms(views):
    """A box with a wall down it, 20 and 40 pixels wide and 50 high inside."""
    ink, outline = torch.zeros(1, 3, CANVAS_PX, CANVAS_PX), torch.ones(1, 3, CANVAS_PX, CANVAS_PX)
    ink[0, views, 100:152, 100:163], outline[0, views, 100:152, 100:163] = 1, -1
    ink[0, views, 101:151, 101:121] = ink[0, views, 101:151, 122:162] = 0
    return SketchBatch(ink, outline, torch.tensor([[view in views for view in range(3)]]))


def test_cells_know_their_areas_and_neighbours_in_each_view():
    cells = Cells.of(two_rooms([0, 2]))
    assert cells.area.tolist() == [0, 1000, 2000, 1000, 2000]
    assert {tuple(pair) for pair in cells.pairs.T.tolist()} == {(1, 2), (2, 1), (3, 4), (4, 3)} | {
        (cell, BACKGROUND) for cell in range(1, 5)
    }
    views = torch.arange(3.0).view(1, 3, 1, 1).expand(1, 3, CANVAS_PX, CANVAS_PX)
    assert cells.mean(views)[1:].tolist() == [0, 0, 2, 2]


@pytest.mark.parametrize("share", [0, 0.3, 0.6, 0.8, 1])
def test_regions_are_numbered_as_scipy_numbers_them(share):
    masks = np.random.default_rng(0).random((3, 90, 70)) < share
    within_pictures = np.pad(ndimage.generate_binary_structure(2, 1)[None], ((1, 1), (0, 0), (0, 0)))
    (labels, count), (true_labels, true_count) = (
        label_regions(torch.from_numpy(masks)),
        ndimage.label(masks, within_pictures),
    )
    assert count == true_count
    assert np.array_equal(labels, true_labels)


def test_a_drawing_with_no_cells_passes_through_their_network():
    sketches = two_rooms([0])
    planes, network = torch.rand(3, 4, 64, 64), CellNetwork(4)
    torch.nn.init.normal_(network.to_planes.weight)
    assert not torch.equal(network(planes, Cells.of(sketches))[0], planes)
    sketches.ink.fill_(1)
    assert torch.equal(network(planes, Cells.of(sketches))[0], planes)


@pytest.mark.parametrize("blank", range(3))
def test_a_point_seen_in_two_planes_appears_in_the_third(blank):
    crossing, (x, y, z) = Crossing(2).eval(), (1, 3, 6)
    for weight in (*crossing.factors.parameters(), *crossing.out.parameters()):
        torch.nn.init.ones_(weight)
    planes, pixels = torch.zeros(3, 2, 8, 8), [(z, x), (z, y), (y, x)]
    for view, (row, column) in enumerate(pixels):
        planes[view, :, row, column] = view != blank
    assert crossing(planes)[blank, 0].nonzero().tolist() == [list(pixels[blank])]


def test_runs_end_at_the_outline_and_at_inner_lines():
    found = hints(two_rooms([0]))
    whole, part = (found[0, channel, 60] * CANVAS_PX / 2 for channel in (5, 10))
    assert whole[[55, 70]].tolist() == pytest.approx([63, 63], abs=1)
    assert part[[55, 70]].tolist() == pytest.approx([20, 40], abs=2)
    assert not found[1:].any()


@pytest.mark.parametrize(
    ("version", "answers"),
    [
        (1, [0.3818, -0.1244, -0.0124, 0.2508, -0.1418, 0.0303, 0.2904, -0.1282, 0.1565]),
        (2, [0.3561, -0.1132, 0.0627, 0.1971, -0.167, 0.0656, 0.2715, -0.0551, 0.2169]),
        (3, [0.0227, 0.2183, 0.2182, 0.0252, 0.3323, 0.1408, 0.0621, 0.3248, 0.2551]),
    ],
)
def test_a_model_in_an_earlier_format_answers_as_it_did_and_saves_again(version, answers, tmp_path):
    across = torch.tensor(pixel_centres(CANVAS_PX, 1.1)).float()
    circles = (torch.hypot(across, across[:, None]) - 0.9).expand(1, 3, CANVAS_PX, CANVAS_PX)
    sketches = SketchBatch((circles.abs() < 0.01).float(), circles.clamp(-0.3, 0.3), torch.ones(1, 3, dtype=bool))
    stored, again = Path(__file__).parent / f"stored/model-format-{version}.safetensors", tmp_path / "again.safetensors"
    save_network(load_network(stored), again)
    for field in (load_network(stored).field, load_network(again).field):
        _, normals = field.query(
            field.encode(sketches), torch.tensor([[[0, 0, 0], [0.5, 0.2, -0.6], [-0.9, 0.1, 0.1]]])
        )
        assert normals.flatten().tolist() == pytest.approx(answers, abs=2e-4)
