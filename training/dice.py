"""Random choices for a stack of pictures. They are made on the host, so that a GPU is never asked and waited for."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..engine.frame import CANVAS_PX, Array


@dataclass(frozen=True)
class Dice:
    """A generator whose numbers arrive on a `device`."""

    rng: np.random.Generator
    device: torch.device

    def put(self, values: Array) -> Tensor:
        """`values` on the device, real numbers in single precision."""
        tensor = torch.tensor(values, dtype=torch.float32 if values.dtype.kind == "f" else None)
        return tensor.to(self.device, non_blocking=True)

    def uniform(self, low: float, high: float, count: int) -> Tensor:
        """(count, 1, 1), a number for each picture."""
        return self.put(self.rng.uniform(low, high, (count, 1, 1)))

    def some(self, share: float, count: int) -> Tensor:
        """The indices of about this `share` of `count` pictures."""
        return self.put(np.flatnonzero(self.rng.random(count) < share))

    def noise(self, knots: int, count: int) -> Tensor:
        """Smooth noise (count, CANVAS_PX, CANVAS_PX) of about unit strength, with `knots` bumps across."""
        coarse = self.put(self.rng.standard_normal((count, 1, knots, knots), dtype=np.float32))
        coarse = functional.interpolate(coarse, size=CANVAS_PX // 4, mode="bicubic")
        return functional.interpolate(coarse, size=CANVAS_PX, mode="bilinear")[:, 0]
