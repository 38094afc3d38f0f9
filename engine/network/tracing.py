"""Look at the field from the 12 cameras, and gather what the view decoder needs to know at each pixel."""

import torch
from torch import Tensor
from torch.nn import functional

from ..data import OrthosketchError
from ..frame import CAMERAS, CANVAS_RADIUS, MAP_PX, VIEW_AXES, VIEWS
from .features import SketchBatch
from .layers import halve, sample
from .volume import GRID_CELLS, GRID_PITCH, cell_centres, read

#: The channels of a traced view. Distances are in units of CLOSE.
DEPTH, NORMAL, CLEARANCE, TRACED, CHANNELS = 0, slice(1, 4), 4, 5, 16
#: A ray that passes within this distance of the surface is kept, for the decoder to judge, in shape units.
CLOSE = 0.015
#: Rays start and end where a picture of this many tiles a side says that the shape does.
TILES = 64
LONGEST_STEP = 0.07


def _ray_spans(shell: Tensor, cameras: Tensor, radius: float) -> tuple[Tensor, Tensor]:
    """Per pixel (views, n, n), depths before and behind all of the `shell` points."""
    local = torch.einsum("pj,vij->vpi", shell, cameras)
    tile = ((local[..., :2] / radius + 1) * TILES / 2).long().clamp(0, TILES - 1)
    index = (tile[..., 1] * TILES + tile[..., 0])[:, None].expand(-1, 2, -1)
    both = torch.stack([local[..., 2], -local[..., 2]], dim=1)
    extremes = shell.new_full((len(cameras), 2, TILES**2), -torch.inf).scatter_reduce(2, index, both, "amax")
    extremes = functional.max_pool2d(extremes.unflatten(2, (TILES, TILES)), 3, 1, 1) + GRID_PITCH
    extremes = functional.interpolate(extremes, size=MAP_PX)
    return extremes[:, 0], -extremes[:, 1]


def _march(distance: Tensor, origins: Tensor, towards: Tensor, near: Tensor, far: Tensor) -> tuple[Tensor, Tensor]:
    """Each ray's depth at its first hit, or else where it came closest, and the least distance that it met."""
    depth, clearance = near.clone(), torch.full_like(near, torch.inf)
    rays, at = torch.arange(len(near), device=near.device), near
    last, step = torch.ones_like(near), torch.zeros_like(near)
    while len(rays):
        here = read(distance[None], torch.addcmul(origins[rays], at[:, None], towards[rays]))[:, 0]
        hit, best = here < 0, clearance[rays]
        crossing = at + step * here / (here - last).clamp(max=-1e-9) * hit
        depth[rays] = torch.where(here < best, crossing, depth[rays])
        clearance[rays] = torch.minimum(here, best)
        step = (1.2 * here).clamp(GRID_PITCH / 2, LONGEST_STEP)
        go_on = (~hit & (at > far[rays])).nonzero()[:, 0]
        rays, at, last, step = rays[go_on], (at - step)[go_on], here[go_on], step[go_on]
    return depth, clearance


def trace(distance: Tensor, normals: Tensor, sketches: SketchBatch, views: list[int]) -> tuple[Tensor, float]:
    """Pictures (views, CHANNELS, n, n) of a grid from `volume.evaluate`, and how far they reach."""
    cameras = torch.from_numpy(CAMERAS[views]).to(distance.device)
    cells = ((distance < CLOSE / 2) & (distance > -GRID_PITCH)).nonzero().flip(1)
    if not len(cells):
        raise OrthosketchError("The sketches enclose no shape that all of their views agree on.")
    shell = cell_centres(cells, GRID_CELLS)
    radius = float(shell.norm(dim=1).max()) + 3 * GRID_PITCH
    near, far = _ray_spans(shell, cameras, radius)
    view, row, column = (near > far).nonzero(as_tuple=True)
    across = ((torch.stack([column, row], dim=1) + 0.5) * 2 / MAP_PX - 1) * radius
    basis = cameras[view]
    origins, towards = (across[..., None] * basis[:, :2]).sum(dim=1), basis[:, 2].contiguous()
    depth, clearance = _march(distance, origins, towards, near[view, row, column], far[view, row, column])

    kept = (clearance < CLOSE).nonzero()[:, 0]
    depth, clearance, basis = depth[kept, None], clearance[kept, None], basis[kept]
    points = origins[kept] + depth * basis[:, 2]
    slope = torch.stack(torch.gradient(distance, spacing=GRID_PITCH)[::-1])
    # The slope is shallow where the field is unsure, so its length is kept.
    directions = torch.stack([functional.normalize(read(normals, points), dim=1), read(slope, points)], dim=1)
    flat = torch.stack([points[:, list(VIEW_AXES[name])] for name in VIEWS]) / CANVAS_RADIUS
    drawing = sample(torch.stack([halve(sketches.ink[0]), halve(sketches.outline[0]) / (3 * CLOSE)], dim=1), flat)
    predicted, gradient = (directions[:, :, None] * basis[:, None]).sum(dim=3).unbind(1)
    channels = [
        depth,
        predicted,
        clearance.clamp(min=0) / CLOSE,
        torch.ones_like(depth),
        gradient.clamp(-2, 2),
    ]
    channels += [basis[:, 2, 2:], *drawing.clamp(-1, 1)]
    pictures = depth.new_zeros(len(views), MAP_PX, MAP_PX, CHANNELS)
    pictures[view[kept], row[kept], column[kept]] = torch.cat(channels, dim=1)
    return pictures.movedim(-1, 1), radius
