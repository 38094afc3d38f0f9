"""A shape as signed distances on a grid."""

from dataclasses import dataclass

import torch
from torch import Tensor

from .layers import sample

#: torch gives each batch entry of a volume lookup one thread, so points are dealt into this many.
HANDS = 4


@dataclass(frozen=True)
class Grid:
    """A box of cells centred on the origin, indexed [z, y, x]."""

    distance: Tensor
    normals: Tensor  #: (3, z, y, x), set only near the surface and not of unit length
    pitch: float  #: a cell's width in shape units

    def centres(self, cells: Tensor) -> Tensor:
        """(k, 3) shape units for flat indices of `cells`."""
        _, rows, columns = self.distance.shape
        index = torch.stack([cells % columns, cells // columns % rows, cells // (columns * rows)], dim=1)
        return (index + 0.5) * self.pitch - self.reach()

    def reach(self) -> Tensor:
        """(3,) half of the box's size."""
        return self.distance.new_tensor(self.distance.shape[::-1]) * (self.pitch / 2)


def read(volume: Tensor, at: Tensor) -> Tensor:
    """`volume` (c, z, y, x) interpolated at (k, 3) in [-1, 1], as (k, c)."""
    dealt = torch.cat([at, at.new_zeros(-len(at) % HANDS, 3)]).unflatten(0, (HANDS, -1))
    return sample(volume.expand(HANDS, *volume.shape), dealt).flatten(0, 1)[: len(at)]


def neighbours(volume: Tensor, cells: Tensor) -> tuple[Tensor, Tensor]:
    """(k, 3) the values before the flat `cells` along X, Y and Z, and those after. On the border they mean nothing."""
    flat, strides = volume.view(-1), cells.new_tensor(volume.stride()[::-1])
    before, after = (flat[(cells[:, None] + way * strides).clamp(0, len(flat) - 1)] for way in (-1, 1))
    return before, after


def slopes(volume: Tensor, cells: Tensor, pitch: float) -> Tensor:
    """(k, 3) the gradient at the flat `cells` of a `volume` whose cells are `pitch` wide."""
    before, after = neighbours(volume, cells)
    return (after - before) / (2 * pitch)


def doubled(volume: Tensor) -> Tensor:
    """Trilinear upsampling, an axis at a time, which is several times as fast as torch's own."""
    for axis in (2, 1, 0):
        count = volume.shape[axis]
        padded = torch.cat([volume.narrow(axis, 0, 1), volume, volume.narrow(axis, count - 1, 1)], axis)
        halves = [volume.lerp(padded.narrow(axis, start, count), 0.25) for start in (0, 2)]
        volume = torch.stack(halves, axis + 1).flatten(axis, axis + 1)
    return volume
