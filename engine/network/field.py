"""The shape field: sketches in, signed distance and normal at any point out.

Orthographic sketches make projection free, since a point's three pixels are known. A shared 2D encoder reads
each sketch, the features meet in a coarse volume, and the volume is projected back to be decoded into three
planes. So a view that was not drawn gets a plane too. The planes are refined against each other and along the
cells between the lines. An MLP reads the planes and the volume at a point and corrects the visual hull's distance.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..frame import CANVAS_PX, CANVAS_RADIUS, VIEW_AXES, VIEWS
from .cells import CellNetwork, Cells
from .crossing import Crossing
from .features import HINT_CHANNELS, SketchBatch, drawn_logits, hints
from .layers import Attention, Residual, double, sample, sample_wide

#: Voxels along each side of the volume.
VOXELS = CANVAS_PX // 16
#: One unit of the MLP's output, in shape units.
CORRECTION_SCALE = 0.05
#: The hull's distance levels off at this depth, in shape units.
HULL_DEPTH = 0.03


@dataclass(frozen=True)
class Encoding:
    """All that the field needs to answer for any point."""

    outline: Tensor  #: as in SketchBatch
    planes: Tensor  #: (b, 3, c, n/4, n/4)
    volume: Tensor  #: (b, c, VOXELS, VOXELS, VOXELS), indexed [z, y, x]
    silhouettes: Tensor  #: (b, 3, n/2, n/2) logits of the true silhouettes, holes and missing views included
    cells: Cells
    cell_changes: Tensor  #: what the cells' own network adds to their logits

    def cell_logits(self) -> Tensor:
        """The log odds that each cell is solid."""
        return self.cells.mean(double(self.silhouettes.detach().sigmoid())).logit(0.01) + self.cell_changes


class Context(nn.Module):
    """A 3D U-Net with attention at its coarsest level."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.place = nn.Parameter(torch.randn(VOXELS, VOXELS, VOXELS, width) * 0.02)
        self.token_place = nn.Parameter(torch.randn(1, (VOXELS // 4) ** 3, 5 * width) * 0.4)
        self.fine_in = nn.Sequential(nn.BatchNorm3d(width), nn.ReLU(inplace=True), nn.Conv3d(width, width, 1))
        self.to_middle = nn.Sequential(nn.Conv3d(width, 2 * width, 2, 2), Residual(2 * width, 3))
        self.to_tokens = nn.Sequential(nn.Conv3d(2 * width, 5 * width, 2, 2), nn.BatchNorm3d(5 * width))
        self.attend = nn.Sequential(*(Attention(5 * width) for _ in range(3)), nn.LayerNorm(5 * width))
        self.from_tokens = nn.Linear(5 * width, 8 * 2 * width)
        self.middle_out = Residual(2 * width, 3)
        self.from_middle = nn.Linear(2 * width, 8 * width)
        self.fine_out = Residual(width, 3)

    def forward(self, lifted: Tensor) -> Tensor:
        """`lifted` is (b, z, y, x, c); the result is (b, c, z, y, x)."""
        fine = self.fine_in((lifted + self.place.to(lifted.dtype)).movedim(-1, 1))
        middle = self.to_middle(fine)
        coarse = self.to_tokens(middle).movedim(1, -1)
        tokens = self.attend(coarse.flatten(1, 3) + self.token_place).view(coarse.shape)
        middle = self.middle_out(middle + _unfolded(self.from_tokens(tokens)))
        return self.fine_out(fine + _unfolded(self.from_middle(middle.movedim(1, -1))))


def _unfolded(voxels: Tensor) -> Tensor:
    """(b, n, n, n, 8c) to (b, c, 2n, 2n, 2n)."""
    batch, side = voxels.shape[:2]
    split = voxels.unflatten(-1, (2, 2, 2, -1)).permute(0, 1, 4, 2, 5, 3, 6, 7)
    return split.reshape(batch, 2 * side, 2 * side, 2 * side, -1).movedim(-1, 1)


class Field(nn.Module):
    """`encode` the sketches once, then `query` any number of points."""

    def __init__(self, width: int) -> None:
        super().__init__()
        fine, middle, coarse, hidden = width, 3 * width // 2, 3 * width, 3 * width
        self.stem = nn.Sequential(nn.Conv2d(HINT_CHANNELS, fine, 4, 2, 1), nn.BatchNorm2d(fine))
        self.view_place = nn.Parameter(torch.randn(3, 2, CANVAS_PX // 4, fine) * 0.02)
        self.to_middle = nn.Sequential(nn.Conv2d(fine, middle, 3, 2, 1), Residual(middle))
        self.to_coarse = nn.Sequential(nn.Conv2d(middle, coarse, 2, 2), Residual(coarse))
        # Each sketch says something different about each quarter of the depth behind it.
        self.lift = nn.ModuleList(nn.Linear(coarse, 4 * width) for _ in VIEWS)
        self.context = Context(width)
        self.project = nn.ModuleList(nn.Linear(VOXELS * width, coarse) for _ in VIEWS)
        self.from_coarse = nn.Sequential(Residual(coarse), nn.Conv2d(coarse, 4 * middle, 1))
        self.from_middle = nn.Sequential(Residual(middle), nn.Conv2d(middle, fine, 1))
        self.to_planes = Residual(fine)
        self.cross_middle = nn.Sequential(Crossing(middle), Crossing(middle))
        self.cell_network, self.cross_fine = CellNetwork(fine), Crossing(fine)
        self.to_silhouettes = nn.Conv2d(fine, 4, 1)
        self.read = nn.Linear(4 * width + 6, 2 * hidden)
        self.think = nn.ModuleList(nn.Linear(hidden, hidden) for _ in range(2))
        self.answer = nn.Linear(hidden, 4)
        nn.init.zeros_(self.answer.weight[0])
        nn.init.zeros_(self.to_silhouettes.weight)

    def encode(self, sketches: SketchBatch) -> Encoding:
        count = len(sketches.drawn)
        stem = self.stem(hints(sketches)).movedim(1, -1).unflatten(0, (count, 3))
        place = (self.view_place[:, 0, :, None] + self.view_place[:, 1, None]).to(stem.dtype)
        fine = functional.relu(stem + place).flatten(0, 1).movedim(-1, 1)
        middle = self.to_middle(fine)
        coarse = self.to_coarse(middle).movedim(1, -1).unflatten(0, (count, 3))

        front, side, top = (
            lift(coarse[:, k]).unflatten(-1, (4, -1)).repeat_interleave(VOXELS // 4, dim=3)
            for k, lift in enumerate(self.lift)
        )
        volume = self.context(front.transpose(2, 3) + side + top.movedim(3, 1))
        voxels = volume.movedim(1, -1)
        along_rays = (voxels.transpose(2, 3), voxels, voxels.movedim(1, 3))
        seen = [project(rays.flatten(3)) for project, rays in zip(self.project, along_rays, strict=True)]
        coarse = (coarse + torch.stack(seen, dim=1)).flatten(0, 1).movedim(-1, 1)

        middle = self.cross_middle(middle + functional.pixel_shuffle(self.from_coarse(coarse), 2))
        cells = Cells.of(sketches)
        planes, cell_changes = self.cell_network(self.to_planes(fine + double(self.from_middle(middle))), cells)
        planes = self.cross_fine(planes)
        silhouettes = functional.pixel_shuffle(self.to_silhouettes(planes), 2)[:, 0].float()
        silhouettes = silhouettes + drawn_logits(sketches)
        return Encoding(
            sketches.outline,
            planes.unflatten(0, (count, 3)),
            volume,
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
