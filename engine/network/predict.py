"""Run the network on a drawing."""

import torch
from torch import Tensor

from ..data import Maps, Points
from ..frame import CAMERAS, MAP_PX, Array
from ..sketches.drawing import Drawing
from .decoder import STRIDE
from .features import SketchBatch
from .model import Network
from .tracing import CLEARANCE, TRACED, trace
from .volume import LEVELS, evaluate, surface_points


def _batch(network: Network, drawing: Drawing) -> SketchBatch:
    return SketchBatch(*(torch.from_numpy(part)[None] for part in drawing.canvas)).to(network.device)


@torch.inference_mode()
def predict_silhouettes(network: Network, drawing: Drawing) -> Array:
    """For each sketch view (3, n, n), the probability that a ray through a pixel meets the shape."""
    return network.field.encode(_batch(network, drawing)).silhouettes[0].sigmoid().cpu().numpy()


def window(traced: Tensor) -> tuple[slice, slice]:
    """The rows and columns of traced pictures that hold anything, rounded up for the decoder."""
    seen = traced[:, TRACED].amax(dim=0) > 0
    spans = []
    for axis in (1, 0):
        used = seen.any(dim=axis).nonzero()
        first, last = (int(used[0]), int(used[-1])) if len(used) else (0, 0)
        length = min(-(-(last - first + 9) // STRIDE) * STRIDE, MAP_PX)
        start = min(max(first - 4, 0), MAP_PX - length)
        spans.append(slice(start, start + length))
    return spans[0], spans[1]


@torch.inference_mode()
def predict_maps(network: Network, drawing: Drawing) -> Maps:
    """Depth, normal and foreground maps of the 12 views."""
    sketches = _batch(network, drawing)
    grids = evaluate(network.field, sketches, drawing.symmetric)
    traced, radius = trace(*grids, sketches, list(range(len(CAMERAS))))
    rows, columns = window(traced)
    parts = [network.decoder(views) for views in traced[:, :, rows, columns].split(2 if traced.is_cpu else 12)]
    depth, normals, logits = (torch.cat(part) for part in zip(*parts, strict=True))
    # The decoder would erase a thin part that it suspects is misplaced, but a wing a little off beats no wing.
    # So where the field was hit, its doubt only lowers the pixel's weight in fusion.
    hit = (traced[:, TRACED, rows, columns] > 0) & (traced[:, CLEARANCE, rows, columns] == 0)
    logits = torch.where(hit, logits.clamp(min=0.1), logits)
    maps = traced.new_zeros(len(CAMERAS), MAP_PX, MAP_PX, 5)
    maps[:, rows, columns] = torch.cat([depth[..., None], normals, logits.sigmoid()[..., None]], dim=-1)
    channels = maps.cpu().numpy()
    return Maps(channels[..., 0], channels[..., 1:4], channels[..., 4], radius)


@torch.inference_mode()
def predict_points(network: Network, drawing: Drawing) -> Points:
    """Points on the field's surface, from a coarse grid and with no view decoder."""
    grids = evaluate(network.field, _batch(network, drawing), drawing.symmetric, LEVELS[:-1])
    return Points(*(part.cpu().numpy() for part in surface_points(*grids)))
