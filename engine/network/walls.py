"""Close the tunnels that a drawing does not show, each with one wall.

The field may take a bookcase's bays for holes although they were judged to be solid. It then has a faint sheet at each
end of the bay, and lowering whole rays would bring out patches of both.
"""

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from ..frame import DEPTH_AXIS, GRID_AXIS
from .grid import Grid

#: A ray misses the shape if it gets no deeper than this, in shape units.
GRAZE = 0.004
#: A tunnel has at least this cross-section, in square shape units.
NARROWEST = 0.02
#: A flat wall will do if the field on it is on average within this of its least values along the rays.
FLAT = 0.01
#: A wall at the back may be less likely than one at the front by this much, since the open side is what gets drawn.
BACK_FAVOURED = 0.008
#: A wall is this thick, in shape units.
WALL = 0.04
#: Which way is the back, along the depth axis of each view that gets walls.
BACK = {"front": 1, "side": -1}


def close_tunnels(grid: Grid, view: str, outline: Tensor) -> None:
    """Wall up the tunnels through a `view`'s `outline`, which is sampled like the `grid`."""
    rays, normals = grid.distance.movedim(GRID_AXIS[view], -1), grid.normals.movedim(1 + GRID_AXIS[view], -1)
    least, inside = rays.amin(dim=-1).cpu().numpy(), (outline < 0).cpu().numpy()
    misses, _ = ndimage.label((least > -GRAZE) | ~inside)
    tunnels = np.bincount(misses[least > 0], minlength=misses.max() + 1) * grid.pitch**2 > NARROWEST
    tunnels[0] = tunnels[misses[~inside]] = False
    depths = torch.arange(rays.shape[-1], device=rays.device)
    for number in np.flatnonzero(tunnels):
        tunnel = torch.from_numpy(misses == number).to(rays.device)
        field = rays[tunnel]
        profile = field.mean(dim=0)
        depth = (profile - BACK_FAVOURED * (BACK[view] * (2 * depths + 1 - len(depths)) > 0)).argmin()
        if profile[depth] - field.amin(dim=1).mean() > FLAT:
            continue
        # The sheet is the wall's outer face, so its middle lies further in.
        behind = (depths - depth + 0.5 * (2 * depth / len(depths) - 1).sign()) * grid.pitch
        wall = behind.abs() - WALL / 2
        rays[tunnel] = torch.minimum(field + GRAZE, wall)
        facing = torch.stack([behind.sign() * (axis == DEPTH_AXIS[view]) for axis in range(3)])[:, None]
        normals[:, tunnel] = torch.where(wall < grid.pitch, facing, normals[:, tunnel])
