"""One shape that the field stands for, to be asked about at any point."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from .field import Encoding, Field
from .grid import Grid, doubled, read

#: The field is raised by this much, in shape units. That hardly moves a surface that it is sure of, and trims the
#: doubtful parts, which are more often wrong than right.
CAUTION = 0.002
#: The share of the answer from before a view was guessed.
HEDGE = 0.5
#: Points per call of the MLP. Its activations then stay in the CPU's cache.
CHUNK_POINTS = 8192


@dataclass
class Shape:
    """A guessed view makes a shape clean, but may be wrong. So the answer from before the guess keeps a share.

    That share varies slowly, and is only measured on coarse grids.
    """

    field: Field
    encoding: Encoding
    unguessed: Encoding | None = None
    _hedge: tuple[Tensor, Tensor] | None = None  #: the volume that is added, and how far it reaches

    def _ask(self, encoding: Encoding, points: Tensor) -> tuple[Tensor, Tensor]:
        chunks = points.split(CHUNK_POINTS) if points.is_cpu else [points]
        distances, normals = zip(*(self.field.query(encoding, chunk[None]) for chunk in chunks), strict=True)
        return torch.cat(distances, dim=1)[0] + CAUTION, functional.normalize(torch.cat(normals, dim=1)[0], dim=1)

    def at(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """The distance (k,) and the unit normal (k, 3) at `points` (k, 3)."""
        distance, normals = self._ask(self.encoding, points)
        if self._hedge:
            volume, reach = self._hedge
            distance += read(volume[None], points / reach)[:, 0]
        return distance, normals

    def fill(self, grid: Grid, cells: Tensor) -> None:
        """Write the answers into a `grid` at the flat indices `cells`."""
        if len(cells):
            grid.distance.view(-1)[cells], normals = self.at(grid.centres(cells))
            grid.normals.flatten(1)[:, cells] = normals.T

    def survey(self, grid: Grid, cells: Tensor, broad: Tensor) -> None:
        """`fill`, and measure the hedge anew. Each `grid` must be twice as fine as the last.

        The hedge holds only where the shape is `broad`, since the mean of a thin leg in two places is no leg.
        """
        coarser, self._hedge = self._hedge, None
        self.fill(grid, cells)
        if self.unguessed and len(cells):
            hedge = doubled(coarser[0]) if coarser else torch.zeros_like(grid.distance)
            change = HEDGE * (self._ask(self.unguessed, grid.centres(cells))[0] - grid.distance.view(-1)[cells])
            hedge.view(-1)[cells] = change
            grid.distance.view(-1)[cells] += hedge.mul_(broad).view(-1)[cells]
            self._hedge = hedge, grid.reach()
