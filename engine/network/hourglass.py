"""One pass from the three planes down to a coarse volume, where the views meet, and back up."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..frame import CANVAS_PX, VIEWS
from .crossing import Crossing
from .layers import Attention, Residual, double

#: Voxels along each side of the volume.
VOXELS = CANVAS_PX // 16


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


class Hourglass(nn.Module):
    """The volume is projected back onto all three planes, so a view that was not drawn gets one too."""

    def __init__(self, width: int) -> None:
        super().__init__()
        middle, coarse = 3 * width // 2, 3 * width
        self.to_middle = nn.Sequential(nn.Conv2d(width, middle, 3, 2, 1), Residual(middle))
        self.to_coarse = nn.Sequential(nn.Conv2d(middle, coarse, 2, 2), Residual(coarse))
        # Each sketch says something different about each quarter of the depth behind it.
        self.lift = nn.ModuleList(nn.Linear(coarse, 4 * width) for _ in VIEWS)
        self.context = Context(width)
        self.project = nn.ModuleList(nn.Linear(VOXELS * width, coarse) for _ in VIEWS)
        self.from_coarse = nn.Sequential(Residual(coarse), nn.Conv2d(coarse, 4 * middle, 1))
        self.cross_middle = nn.Sequential(Crossing(middle), Crossing(middle))
        self.from_middle = nn.Sequential(Residual(middle), nn.Conv2d(middle, width, 1))

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        """`planes` (3b, c, n/4, n/4) with what the pass has found added, and the volume (b, c, z, y, x)."""
        middle = self.to_middle(planes)
        coarse = self.to_coarse(middle).movedim(1, -1).unflatten(0, (-1, 3))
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
        return planes + double(self.from_middle(middle)).to(planes.dtype), volume
