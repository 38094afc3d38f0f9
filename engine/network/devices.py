"""Run the network on the best device, or on the CPU when the GPU is full or fails."""

import contextlib
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import torch

from .model import BUNDLED_WEIGHTS, Network, load_network

Result = TypeVar("Result")


def best_device() -> str:
    """CUDA or MPS when present, else the CPU."""
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def network_for(model: Path | None, device: str) -> Network:
    """The network in the file `model`, or the bundled one. Loaded once."""
    path = model or BUNDLED_WEIGHTS
    return _load(path, path.stat().st_mtime_ns if path.is_file() else 0, device)


@lru_cache(maxsize=2)
def _load(path: Path, _changed: int, device: str) -> Network:
    return load_network(path).to(device)


def with_network(model: Path | None, work: Callable[[Network], Result]) -> tuple[Result, str, tuple[str, ...]]:
    """What `work` returns, the device that it ran on, and notes for the user."""
    device = best_device()
    try:
        return work(network_for(model, device)), device, ()
    except RuntimeError as error:
        if device == "cpu":
            raise
        # Only CUDA's allocator has an exception type for this. Its driver, cuBLAS and MPS say so in words.
        full = any(words in str(error) for words in ("out of memory", "ALLOC_FAILED"))
        trouble = "is out of memory" if full else f"failed ({str(error).partition(chr(10))[0]})"
    with contextlib.suppress(RuntimeError):
        torch.get_device_module(device).empty_cache()
    return work(network_for(model, "cpu")), "cpu", (f"The GPU {trouble}, so the network ran on the CPU.",)
