"""What the GPU path does differently, as far as a CPU can show it."""

import pytest
import torch
from orthosketch.engine import reconstruct
from orthosketch.engine.network import devices, tracing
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


@pytest.mark.skipif(devices.best_device() == "cpu", reason="needs a GPU")
def test_the_gpu_agrees_with_the_cpu(monkeypatch):
    on_gpu = reconstruct(**example("chair"))
    monkeypatch.setattr(devices, "best_device", lambda: "cpu")
    assert chamfer(on_gpu, reconstruct(**example("chair"))) < 0.005
