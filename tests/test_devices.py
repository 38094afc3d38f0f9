"""What the GPU path does differently, as far as a CPU can show it."""

import time
from functools import partial
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from orthosketch.engine import reconstruct
from orthosketch.engine.network import devices, tracing
from orthosketch.training.dice import Dice
from orthosketch.training.poses import Poses
from orthosketch.training.prefetch import prefetched
from orthosketch.training.records import RECORD, Records
from orthosketch.training.samples import draw_sketches
from paper import example
from solids import assert_solid, chamfer


@pytest.mark.parametrize(
    ("error", "trouble"),
    [
        (torch.OutOfMemoryError("CUDA out of memory."), "is out of memory"),
        (RuntimeError("CUBLAS_STATUS_ALLOC_FAILED"), "is out of memory"),
        (RuntimeError("no kernel image\nmore"), "failed (no kernel image)"),
    ],
)
def test_when_the_gpu_fails_the_cpu_finishes_and_says_so(error, trouble, monkeypatch):
    def network_for(model, device, original=devices.network_for):
        if device == "cuda":
            raise error
        return original(model, device)

    monkeypatch.setattr(devices, "best_device", lambda: "cuda")
    monkeypatch.setattr(devices, "network_for", network_for)
    mesh = reconstruct(**example("pig"))
    assert_solid(mesh)
    assert (mesh.device, mesh.notes) == ("cpu", (f"The GPU {trouble}, so the network ran on the CPU.",))


def test_marching_every_ray_to_the_end_gives_the_same_maps(monkeypatch):
    usual, march = reconstruct(**example("chair")), tracing.march
    monkeypatch.setattr(tracing, "march", lambda *arguments, drop_finished: march(*arguments, drop_finished=False))
    assert reconstruct(**example("chair")).maps.depth == pytest.approx(usual.maps.depth, abs=1e-5)


def test_training_sketches_are_drawn_without_reading_from_their_device():
    """Tensors on the meta device hold no values, and do not mix with the CPU's."""
    dice, corpus = Dice(np.random.default_rng(0), torch.device("meta")), np.ones(1, RECORD)
    records = Records.load(corpus, np.zeros(40, int), dice.device)
    sketches, truth = draw_sketches(records, Poses.random(records.box, records.has_front, dice.rng), 0.5, dice)
    assert {part.device.type for part in (sketches.ink, sketches.outline, sketches.drawn, truth)} == {"meta"}


def test_batches_that_are_made_ahead_arrive_in_order_and_finished(monkeypatch):
    monkeypatch.setattr(torch, "cuda", cuda := Mock())

    def make(number):
        time.sleep(0.01 * (number % 3 == 0))
        return number

    assert list(prefetched((partial(make, number) for number in range(9)), torch.device("cuda"))) == list(range(9))
    assert len(cuda.current_stream.return_value.synchronize.call_args_list) == 9


@pytest.mark.skipif(devices.best_device() == "cpu", reason="needs a GPU")
def test_the_gpu_agrees_with_the_cpu(monkeypatch):
    on_gpu = reconstruct(**example("chair"))
    monkeypatch.setattr(devices, "best_device", lambda: "cpu")
    assert chamfer(on_gpu, reconstruct(**example("chair"))) < 0.005
