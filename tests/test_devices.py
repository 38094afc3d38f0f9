"""What the GPU path does differently, as far as a CPU can show it."""

import pytest
import torch
from orthosketch.engine import reconstruct
from orthosketch.engine.network import devices, tracing
from paper import example
from solids import assert_solid, chamfer


@pytest.fixture
def failing_gpu(monkeypatch):
    def fail_with(error):
        def network_for(model, device):
            if device == "cuda":
                raise error
            return original(model, device)

        monkeypatch.setattr(devices, "best_device", lambda: "cuda")
        monkeypatch.setattr(devices, "network_for", network_for)

    original = devices.network_for
    return fail_with


@pytest.mark.parametrize(
    "error", [torch.OutOfMemoryError("CUDA out of memory."), RuntimeError("CUBLAS_STATUS_ALLOC_FAILED")]
)
def test_a_full_gpu_finishes_on_the_cpu_and_says_so(error, failing_gpu):
    failing_gpu(error)
    mesh = reconstruct(**example("pig"))
    assert_solid(mesh)
    assert (mesh.device, mesh.notes) == ("cpu", (devices.GPU_FULL,))


def test_another_gpu_error_is_not_hidden(failing_gpu):
    failing_gpu(RuntimeError("illegal memory access"))
    with pytest.raises(RuntimeError, match="illegal"):
        reconstruct(**example("pig"))


def test_marching_every_ray_to_the_end_gives_the_same_maps(monkeypatch):
    usual, march = reconstruct(**example("chair")), tracing.march
    monkeypatch.setattr(tracing, "march", lambda *arguments, drop_finished: march(*arguments, drop_finished=False))
    assert reconstruct(**example("chair")).maps.depth == pytest.approx(usual.maps.depth, abs=1e-5)


@pytest.mark.skipif(devices.best_device() == "cpu", reason="needs a GPU")
def test_the_gpu_agrees_with_the_cpu(monkeypatch):
    on_gpu = reconstruct(**example("chair"))
    monkeypatch.setattr(devices, "best_device", lambda: "cpu")
    assert chamfer(on_gpu, reconstruct(**example("chair"))) < 0.005
