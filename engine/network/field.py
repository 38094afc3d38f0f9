"""The shape field: sketches in, signed distance and normal at any point out.

Orthographic sketches make projection free, since a point's three pixels are known. Each view becomes a plane of
features. The planes meet in a coarse volume, are refined along the cells between the lines, and meet again. An MLP
reads the planes and the volume at a point and corrects the visual hull's distance.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..frame import CANVAS_PX, CANVAS_RADIUS, VIEW_AXES, VIEWS
from .cells import CellNetwork, Cells
from .crossing import Crossing
from .features import HINT_CHANNELS, SketchBatch, drawn_logits, hints
from .hourglass import Hourglass
from .layers import Residual, double, sample, sample_wide

#: One unit of the MLP's output, in shape units.
CORRECTION_SCALE = 0.05
#: The hull's distance levels off at this depth, in shape units.
HULL_DEPTH = 0.03


@dataclass(frozen=True)
class Encoding:
    """All that the field needs to answer for any point."""

    outline: Tensor  #: as in SketchBatch
    planes: Tensor  #: (b, 3, c, n/4, n/4)
    volume: Tensor  #: (b, c, n/16, n/16, n/16), indexed [z, y, x]
    silhouettes: Tensor  #: (b, 3, n/2, n/2) logits of the true silhouettes, holes and missing views included
    cells: Cells
    cell_changes: Tensor  #: what the cells' own network adds to their logits

    def cell_logits(self) -> Tensor:
        """The log odds that each cell is solid."""
        return self.cells.mean(double(self.silhouettes.detach().sigmoid())).logit(0.01) + self.cell_changes


class Field(nn.Module):
    """`encode` the sketches once, then `query` any number of points."""

    def __init__(self, width: int) -> None:
        super().__init__()
        hidden = 3 * width
        self.stem = nn.Sequential(nn.Conv2d(HINT_CHANNELS, width, 4, 2, 1), nn.BatchNorm2d(width))
        self.view_place = nn.Parameter(torch.randn(3, 2, CANVAS_PX // 4, width) * 0.02)
        self.first, self.second = Hourglass(width), Hourglass(width)
        self.to_planes, self.to_volume = Residual(width), nn.Conv3d(width, width, 1, bias=False)
        self.cell_network, self.cross_fine = CellNetwork(width), Crossing(width)
        self.to_silhouettes = nn.Conv2d(width, 4, 1)
        self.read = nn.Linear(4 * width + 6, 2 * hidden)
        self.think = nn.ModuleList(nn.Linear(hidden, hidden) for _ in range(2))
        self.answer = nn.Linear(hidden, 4)
        nn.init.zeros_(self.answer.weight[0])
        nn.init.zeros_(self.to_silhouettes.weight)

    def encode(self, sketches: SketchBatch, cells: Cells | None = None) -> Encoding:
        """Training finds the sketches' `cells` ahead of time."""
        count = len(sketches.drawn)
        stem = self.stem(hints(sketches)).movedim(1, -1).unflatten(0, (count, 3))
        place = (self.view_place[:, 0, :, None] + self.view_place[:, 1, None]).to(stem.dtype)
        planes, volume = self.first(functional.relu(stem + place).flatten(0, 1).movedim(-1, 1))
        cells = cells or Cells.of(sketches)
        planes, cell_changes = self.cell_network(self.to_planes(planes), cells)
        planes, later_volume = self.second(planes)
        planes = self.cross_fine(planes)
        silhouettes = functional.pixel_shuffle(self.to_silhouettes(planes), 2)[:, 0].float()
        silhouettes = silhouettes + drawn_logits(sketches)
        return Encoding(
            sketches.outline,
            planes.unflatten(0, (count, 3)),
            volume + self.to_volume(later_volume),
            silhouettes.unflatten(0, (count, 3)),
            cells,
            cell_changes,
        )

    def query(self, encoding: Encoding, points: Tensor) -> tuple[Tensor, Tensor]:
        """Signed distance (b, n) and a normal (b, n, 3), not of unit length, at `points` (b, n, 3)."""
        at = points / CANVAS_RADIUS
        flat = torch.stack([at[..., list(VIEW_AXES[view])] for view in VIEWS], dim=1).flatten(0, 1)

        by_view = (len(points), 3)
        outline = sample(encoding.outline.flatten(0, 1)[:, None], flat).unflatten(0, by_view)
        planes = sample_wide(encoding.planes.flatten(0, 1), flat).unflatten(0, by_view)
        near = torch.tanh(outline / CORRECTION_SCALE)
        parts = [
            *planes.unbind(1),
            *(6 * outline).unbind(1),
            *near.unbind(1),
            sample_wide(encoding.volume, at),
        ]
        hidden = functional.glu(self.read(torch.cat(parts, dim=2)))
        for layer in self.think:
            hidden = hidden + functional.silu(layer(hidden))
        with torch.autocast(points.device.type, enabled=False):
            answer = self.answer(hidden.float())
        # Deep inside the hull says little, and the MLP should not have to cancel it.
        hull = outline[..., 0].amax(dim=1)
        hull = torch.where(hull > 0, hull, HULL_DEPTH * torch.tanh(hull / HULL_DEPTH))
        return hull + CORRECTION_SCALE * answer[..., 0], answer[..., 1:]
