"""Look at the field from the 12 cameras, and gather what the view decoder needs to know at each pixel."""

import torch
from torch import Tensor
from torch.nn import functional

from ..data import EmptyShapeError
from ..frame import CAMERAS, CANVAS_RADIUS, VIEW_AXES, VIEWS
from .features import SketchBatch
from .grid import Grid, read
from .layers import halve, sample

#: The channels of a traced view. Distances are in units of CLOSE.
DEPTH, NORMAL, CLEARANCE, TRACED, CHANNELS = 0, slice(1, 4), 4, 5, 16
#: A ray that passes within this distance of the surface is kept, for the decoder to judge, in shape units.
CLOSE = 0.015
#: Rays start and end where a picture with tiles of this many pixels says that the shape does.
TILE_PX = 4
#: The maps get one of these sides, so that all 12 hold about so many pixels of the shape. Thin shapes get the most.
MAP_SIDES, FOREGROUND_PIXELS = range(112, 193, 16), 75_000
LONGEST_STEP = 0.07
#: A ray takes at most this many rounds of this many steps.
ROUNDS, STEPS = 16, 4


def projected(points: Tensor, cameras: Tensor, radius: float, size: int) -> tuple[Tensor, Tensor]:
    """(views, k) each point's flat pixel in pictures `size` pixels wide, and its depth."""
    right, up, depth = (cameras @ points.T).unbind(1)
    column, row = (((axis / radius + 1) * (size / 2)).int().clamp(0, size - 1) for axis in (right, up))
    return (row * size + column).long(), depth


def _ray_spans(shell: Tensor, cameras: Tensor, radius: float, slack: float, size: int) -> tuple[Tensor, Tensor]:
    """Per pixel (views, n, n), depths `slack` before and behind all of the `shell` points."""
    tiles = size // TILE_PX
    index, depth = projected(shell, cameras, radius, tiles)
    empty = shell.new_full((len(cameras), tiles**2), -torch.inf)
    extremes = torch.stack([empty.scatter_reduce(1, index, side, "amax") for side in (depth, -depth)], dim=1)
    extremes = functional.max_pool2d(extremes.unflatten(2, (tiles, tiles)), 3, 1, 1) + slack
    extremes = functional.interpolate(extremes, size=size)
    return extremes[:, 0], -extremes[:, 1]


def march(grid: Grid, origins: Tensor, towards: Tensor, span: Tensor, drop_finished: bool) -> Tensor:
    """(2, k) each ray's depth at its first hit, or else where it came closest, and the least distance that it met.

    `span` (2, k) is the near and far depth. Dropping finished rays saves a CPU work, but would make a GPU wait.
    """
    found, rays = torch.empty_like(span), torch.arange(len(origins), device=span.device)
    origins, towards = origins / grid.reach(), towards / grid.reach()
    (at, far), depth, best = span, span[0], torch.full_like(span[0], torch.inf)
    last, step, running = torch.ones_like(at), torch.zeros_like(at), torch.ones_like(at, dtype=torch.bool)
    for turn in range(ROUNDS):
        for _ in range(STEPS):
            here = read(grid.distance[None], torch.addcmul(origins, at[:, None], towards))[:, 0]
            hit, closer = here < 0, running & (here < best)
            depth = torch.where(closer, at + step * here / (here - last).clamp(max=-1e-9) * hit, depth)
            best, running = torch.where(closer, here, best), running & ~hit & (at > far)
            # A ray that skims along a face speeds up.
            step = (1.2 * here).clamp(grid.pitch * (0.6 + 0.2 * turn), LONGEST_STEP)
            at, last = at - step, here
        found.index_copy_(1, rays, torch.stack([depth, best]))
        if drop_finished:
            left = running.nonzero()[:, 0]
            if not len(left):
                break
            rays, origins, towards, at, far, depth, best, last, step, running = (
                part.index_select(0, left)
                for part in (rays, origins, towards, at, far, depth, best, last, step, running)
            )
    return found


def _slope(grid: Grid, at: Tensor) -> Tensor:
    steps = torch.diag(grid.pitch / grid.reach())
    ahead, behind = read(grid.distance[None], (at + torch.cat([steps, -steps])[:, None]).flatten(0, 1)).view(2, 3, -1)
    return (ahead - behind).T / (2 * grid.pitch)


def trace(grid: Grid, sketches: SketchBatch, views: list[int]) -> tuple[Tensor, float]:
    """Pictures (views, CHANNELS, n, n) of a grid, and how far they reach."""
    cameras = torch.from_numpy(CAMERAS[views]).to(grid.distance.device)
    cells = ((grid.distance < CLOSE / 2) & (grid.distance > -0.6 * grid.pitch)).flatten().nonzero()[:, 0]
    if not len(cells):
        raise EmptyShapeError("The sketches enclose no shape that all of their views agree on.")
    shell = grid.centres(cells)
    radius = float(shell.norm(dim=1).max()) + 3 * grid.pitch
    # The cameras together see each bit of surface three times, and the shell is 1.3 cells thick.
    wanted = 2 * radius / grid.pitch * (FOREGROUND_PIXELS * 1.3 / 3 / len(cells)) ** 0.5
    size = min(MAP_SIDES, key=lambda side: abs(side - wanted))
    near, far = _ray_spans(shell, cameras, radius, grid.pitch, size)
    pixel = (near > far).flatten().nonzero()[:, 0]
    right, up = (((index[:, None] + 0.5) * 2 / size - 1) * radius for index in (pixel % size, pixel // size % size))
    basis = cameras.index_select(0, pixel // size**2)
    origins, span = right * basis[:, 0] + up * basis[:, 1], torch.stack([near.take(pixel), far.take(pixel)])
    depth, clearance = march(grid, origins, basis[:, 2], span, drop_finished=pixel.is_cpu)[..., None]

    kept = (clearance[:, 0] < CLOSE).nonzero()[:, 0]
    pixel, origins, depth, clearance, basis = (
        p.index_select(0, kept) for p in (pixel, origins, depth, clearance, basis)
    )
    points = origins + depth * basis[:, 2]
    at = points / grid.reach()
    # The slope is shallow where the field is unsure, so its length is kept.
    directions = functional.normalize(read(grid.normals, at), dim=1), _slope(grid, at)
    flat = torch.stack([points[:, list(VIEW_AXES[name])] for name in VIEWS]) / CANVAS_RADIUS
    drawing = sample(torch.stack([halve(sketches.ink[0]), halve(sketches.outline[0]) / (3 * CLOSE)], dim=1), flat)
    predicted, gradient = ((basis * vector[:, None]) @ vector.new_ones(3) for vector in directions)
    channels = [
        depth,
        predicted,
        clearance.clamp(min=0) / CLOSE,
        torch.ones_like(depth),
        gradient.clamp(-2, 2),
    ]
    channels += [basis[:, 2, 2:], *drawing.clamp(-1, 1)]
    pictures = depth.new_zeros(len(views) * size**2, CHANNELS).index_copy_(0, pixel, torch.cat(channels, dim=1))
    return pictures.view(len(views), size, size, CHANNELS).movedim(-1, 1), radius
