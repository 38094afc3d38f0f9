"""Drawings, labels, training and evaluation."""

import json
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import trimesh
from orthosketch import cli
from orthosketch.engine import Mesh, OrthosketchError, Sketch, reconstruct
from orthosketch.engine.data import unit
from orthosketch.engine.frame import CANVAS_PITCH, CANVAS_PX, CANVAS_RADIUS, VIEW_AXES, VIEWS, pixel_centres
from orthosketch.engine.network.layers import sample, sample_wide
from orthosketch.engine.network.model import BUNDLED_WEIGHTS, FORMAT_VERSION, load_network, save_network
from orthosketch.engine.network.paper import PaperNetwork
from orthosketch.engine.network.predict import predict_maps
from orthosketch.engine.sketches import raster
from orthosketch.engine.sketches.drawing import prepare
from orthosketch.training import hand, loop, samples
from orthosketch.training.adversary import Critic
from orthosketch.training.corpus import Corpus, drawn_in
from orthosketch.training.dice import Dice
from orthosketch.training.evaluate import Trial, evaluate, table
from orthosketch.training.lines import signed_distance
from orthosketch.training.optimiser import WEIGHT_DECAY, Muon
from orthosketch.training.parts import block, join, pair
from orthosketch.training.poses import Poses
from orthosketch.training.procedural import GENERATORS
from orthosketch.training.records import OUTLINE_STEP, Records, render_record
from orthosketch.training.retrieval import near_duplicates
from orthosketch.training.samples import draw_sketches, random_batch
from orthosketch.training.score import Score, score, silhouette_gap
from orthosketch.training.shapes import Recipe
from orthosketch.training.styles import STYLES
from orthosketch.training.variation import resize_parts
from paper import example
from safetensors.torch import save_file
from solids import SHAPES, assert_solid, plain


def dice(seed):
    return Dice(np.random.default_rng(seed), torch.device("cpu"))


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
    batch = random_batch(corpus, 16, 2048, dice(0))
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
    monkeypatch.setattr(loop, "SAVE_EVERY_SECONDS", 0)

    def run(name, crash_at=None):
        torch.manual_seed(0)
        module, calls = torch.nn.Linear(12, 12), []

        def losses(batch):
            calls.append(1)
            if len(calls) == crash_at:
                raise KeyboardInterrupt
            return {"size": module(batch).float().square().mean()}

        loop.fit(
            module, lambda dice: dice.put(dice.rng.random((4, 12))), losses, loop.Stage(tmp_path / name, 0.1, 0, 8)
        )
        return module.weight, len(calls)

    with pytest.raises(KeyboardInterrupt):
        run("broken.pt", crash_at=5)
    (resumed, steps), (whole, _) = run("broken.pt"), run("whole.pt")
    assert steps == 5
    assert torch.equal(resumed, whole)


def test_a_run_by_the_clock_ends_on_time_and_is_not_run_again(tmp_path, monkeypatch):
    module, steps = torch.nn.Linear(12, 12), []
    monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=lambda: 10.0 * len(steps)))

    def losses(_):
        steps.append(1)
        return {"size": module(torch.ones(12)).float().square().mean()}

    for _ in range(2):
        loop.fit(module, lambda _: None, losses, loop.Stage(tmp_path / "run.pt", 0.1, 0, 3, minutes=2))
        assert len(steps) == 12


def test_drawing_goes_on_where_it_was_stopped(tmp_path):
    recipes = [Recipe("primitive", seed, False, False) for seed in range(20)]
    for wanted, drawn in ((1, 16), (20, 20)):
        with closing(Corpus(recipes, tmp_path)) as corpus:
            corpus.start(1)
            corpus.wait_for(wanted)
        assert drawn_in(tmp_path) == drawn
    records = Corpus(recipes, tmp_path).drawn()
    assert all(np.array_equal(records[k]["lines"], render_record(recipes[k])["lines"]) for k in (0, 15, 19))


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
    subprocess.run(
        [*command, "--field-steps=2", "--decoder-steps=2", "--batch=2", "--adversarial=0.01"], check=True, cwd=tmp_path
    )
    for part in ("field", "decoder"):
        ours, bundled = (next(getattr(load_network(path), part).stem.parameters()) for path in (model, BUNDLED_WEIGHTS))
        assert not torch.equal(ours, bundled)
    assert_solid(reconstruct(**example("pig"), model=model))
    assert (tmp_path / "own.work/field.png").exists()


def test_the_decoder_trains_alone(meshes, tmp_path, monkeypatch):
    model, sizes = tmp_path / "own.safetensors", ["--shapes=2", "--traced-shapes=1", "--decoder-steps=2", "--batch=2"]
    monkeypatch.setattr(sys, "argv", ["orthosketch", "train", str(meshes), "-o", str(model), "--decoder-only", *sizes])
    cli.main()
    ours, bundled = (load_network(path).state_dict() for path in (model, BUNDLED_WEIGHTS))
    assert {name.split(".")[0] for name in ours if not torch.equal(ours[name], bundled[name])} == {"decoder"}


def test_the_papers_network_has_its_published_size():
    with torch.device("meta"):
        assert sum(weight.numel() for weight in PaperNetwork().parameters()) == pytest.approx(333_181_052, rel=1e-3)


def test_the_papers_network_trains_loads_and_gives_12_maps(meshes, tmp_path, monkeypatch):
    model = tmp_path / "paper.safetensors"
    arguments = ["--architecture=paper", "--width=4", "--shapes=2", "--decoder-steps=1", "--batch=1"]
    monkeypatch.setattr(sys, "argv", ["orthosketch", "train", str(meshes), "-o", str(model), *arguments])
    cli.main()
    maps = predict_maps(load_network(model), prepare({"front": Sketch(example("pig")["front"])}))
    assert maps.normals.shape == (12, 256, 256, 3)
    assert np.isfinite(maps.depth).all()


def test_each_adversarial_term_trains_only_its_own_side():
    critic, depth = Critic(1), torch.rand(2, 16, 16, requires_grad=True)
    terms = critic.losses(
        torch.rand(2, 1, 16, 16), (depth, torch.rand(2, 16, 16, 3), depth), torch.rand(2, 16, 16, 5), 1
    )
    for name, reached in (("critic", [True, False]), ("adversarial", [False, True])):
        gradients = torch.autograd.grad(terms[name], [critic[0].weight, depth], allow_unused=True, retain_graph=True)
        assert [gradient is not None for gradient in gradients] == reached


def test_training_and_the_engine_measure_outlines_alike():
    solid = np.pad(raster.disc(20), 9)
    found = signed_distance(solid, np.zeros(solid.shape))
    assert found == pytest.approx(raster.signed_distance(solid, 0.5) * CANVAS_PITCH, abs=1e-5)


def test_a_stored_outline_is_true_to_a_fraction_of_a_pixel(tmp_path):
    trimesh.creation.cylinder(1, 1, 256).export(path := tmp_path / "drum.ply")
    outline = render_record(Recipe(str(path), 0, False, True))["outlines"][2, 0] * OUTLINE_STEP
    across = pixel_centres(CANVAS_PX, CANVAS_RADIUS)
    truth = np.hypot(across, across[:, None]) - 1
    assert (outline - truth)[np.abs(truth) < CANVAS_PITCH].std() < 0.15 * CANVAS_PITCH


@pytest.mark.parametrize("by_hand", [0, 1])
def test_the_ink_does_not_give_away_whether_a_window_is_open(by_hand, tmp_path, monkeypatch):
    # Hatching and a bare silhouette do show it, as in a person's drawing.
    monkeypatch.setattr(hand, "_hatching", lambda silhouette, _: torch.zeros_like(silhouette))
    monkeypatch.setattr(samples, "HAND_OMISSIONS", (1, 0, 0))

    def drawn(glazed):
        frame = trimesh.creation.annulus(0.5, 1, 0.6)
        mesh = frame + trimesh.creation.cylinder(0.7, 0.1) if glazed else frame
        mesh.export(path := tmp_path / "window.ply")
        corpus = np.array([render_record(Recipe(str(path), 0, False, True))])
        records = Records.load(corpus, np.zeros(30, int), torch.device("cpu"))
        sketches, truth = draw_sketches(records, Poses.plain(30, (False, False, True)), by_hand, dice(0))
        unknown = sketches.outline[:, 2, 128, 128] < 0
        return sketches.ink[unknown, 2, 60:-60, 60:-60], truth[:, 2, 128, 128]

    (open_ink, open_truth), (ink, truth) = drawn(False), drawn(True)
    assert 10 < len(open_ink) < 30
    assert open_truth.min() > 0 > truth.max()
    assert (open_ink[:, None] - ink).abs().amax(dim=(2, 3)).amin(dim=1).max() < 0.01


def test_a_stroke_overshoots_up_to_the_outline_and_a_dot_does_not():
    lines, outline = torch.zeros(1, 40, 40), torch.arange(40.0).expand(1, 40, 40) - 32
    lines[0, 10, 10:30] = lines[0, 30, 20] = 1
    longer = hand.overshot(lines, outline, 4)
    assert longer[0, 10].nonzero()[:, 0].tolist() == list(range(6, 32))
    assert longer.sum() == 27


def test_resizing_parts_keeps_twins_alike_and_open_parts_as_they_are():
    leg, sheet = block((0.5, 0, 0), (0.7, 0.3, 1)), Mesh(np.eye(3), np.array([[0, 1, 2]]))
    mesh = join(pair(leg), sheet)
    right, left, rest = np.split(resize_parts(mesh, np.random.default_rng(0)).vertices, [10, 20])
    assert np.abs(right - leg.vertices).max() > 0.01
    assert left == pytest.approx(right * (-1, 1, 1))
    assert rest == pytest.approx(sheet.vertices)


def test_training_needs_no_library_that_a_bare_gpu_machine_lacks():
    code = "import sys, orthosketch.training.train; assert not {'cv2', 'skimage', 'open3d', 'bpy'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("style", STYLES)
def test_line_styles_draw_a_fold_and_leave_a_plane_blank(style):
    slope = np.exp(-(((np.arange(64) - 32) / 3) ** 2)) * 2 * np.ones((64, 1))
    ink = style(unit(np.dstack([slope, 0 * slope, 1 + 0 * slope])), np.random.default_rng(0))
    assert ink[:, 24:40].max(axis=1).min() > 0.5
    assert not ink[:, :16].any()


def test_a_stretched_copy_is_a_near_duplicate_and_another_shape_is_not(meshes, tmp_path):
    (tmp_path / "others").mkdir()
    trimesh.creation.box((2, 1.2, 0.81)).export(tmp_path / "others/crate.ply")
    assert [(one.stem, other.stem) for one, other, *_ in near_duplicates(meshes, tmp_path / "others", 1)] == [
        ("box", "crate")
    ]


def test_damaged_weights_are_noticed(tmp_path):
    save_network(load_network(), path := tmp_path / "model.safetensors")
    path.write_bytes(path.read_bytes()[:-4000] + bytes(4000))
    with pytest.raises(OrthosketchError, match="damaged"):
        load_network(path)


def test_a_model_from_a_later_release_is_refused_by_name(tmp_path):
    save_file({}, tmp_path / "new.safetensors", {"orthosketch": json.dumps({"format": FORMAT_VERSION + 1})})
    with pytest.raises(OrthosketchError, match="needs a newer release"):
        load_network(tmp_path / "new.safetensors")


def test_the_score_measures_a_known_offset():
    sphere = plain(SHAPES["sphere"][0])
    found = score(Mesh(sphere.vertices * 1.05, sphere.faces), sphere)
    assert (found.chamfer, found.f_score) == pytest.approx((0.05, 0), abs=0.001)
    assert found.normal_degrees < 2
    assert (found.hausdorff, found.volumetric) == pytest.approx((0.05, 1 - 1.05**-3), abs=0.01)
    gap = silhouette_gap(Mesh(sphere.vertices * 1.05, sphere.faces), sphere, ("front",))
    assert gap == pytest.approx(0.05 * 512 / 2.2, abs=0.5)


def test_evaluation_finds_a_ball_and_a_box_well_made(meshes):
    outcomes = evaluate(meshes, Trial((VIEWS,)), 1)
    assert max(outcome.score.chamfer for outcome in outcomes) < 0.015
    assert "| front + side + top | all | 2 |" in table(outcomes)


def test_an_empty_result_is_named_and_the_others_are_scored(meshes, tmp_path):
    blind = PaperNetwork(4)
    for decoder in blind.decoders:
        torch.nn.init.constant_(decoder.out.bias, -99)
    save_network(blind, tmp_path / "blind.safetensors")
    empty = evaluate(meshes, Trial((VIEWS,), model=tmp_path / "blind.safetensors"), 1)[0]
    scored = replace(empty, score=Score(0.25, 1, 1, 1, 1, 1), silhouette_px=1, solid=True)
    text = table([empty, scored])
    assert "| all | 2 | 0.2500 |" in text
    assert text.endswith("| 1 |\n\nEmpty, and left out of the means: ball (front + side + top).")


@pytest.mark.parametrize(("method", "ball_is_close"), [("hull", False), ("retrieval", True)])
def test_the_baselines_from_shaky_drawings(method, ball_is_close, meshes):
    trial = Trial((("front", "side"),), shaky=True, method=method)
    ball, box = evaluate(meshes, trial, 1, meshes if method == "retrieval" else None)
    assert box.score.chamfer < 0.02
    assert (ball.score.chamfer < 0.02) == ball_is_close


@pytest.mark.parametrize("shape", [(12, 30), (30, 12)])
def test_muon_steps_as_torchs_own_does(shape):
    torch.manual_seed(0)
    start = torch.randn(shape)
    ours, theirs = start.clone(), start.clone()
    optimisers = (
        Muon([ours], {"lr": 0.1}),
        torch.optim.Muon([theirs], 0.1, WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
    )
    for _ in range(4):
        ours.grad = theirs.grad = torch.randn(shape)
        for optimiser in optimisers:
            optimiser.step()
    assert (ours - theirs).norm() < 0.05 * (theirs - start).norm()
