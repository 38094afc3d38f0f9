"""The losses of the field and of the view decoder."""

import torch
from torch import Tensor
from torch.nn import functional

from ..engine.frame import CANVAS_PITCH, CANVAS_RADIUS
from ..engine.network.decoder import DEPTH_REACH, ViewDecoder
from ..engine.network.field import Field
from ..engine.network.layers import halve
from ..engine.network.tracing import DEPTH, TRACED
from .samples import Batch

#: Distances become probabilities of being inside over this width, in shape units.
SOFTNESS = 0.012
#: Distances beyond this need not be exact, in shape units.
EXACT_WITHIN = 0.06


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1)


def field_losses(field: Field, batch: Batch, device: torch.device) -> dict[str, Tensor]:
    """Weighted terms, to be summed."""
    points = batch.points.to(device)
    encoding = field.encode(batch.sketches.to(device))
    distance, normals = field.query(encoding, points[..., :3])
    true, on_canvas = points[..., 3], points[..., :3].abs().amax(dim=-1) <= CANVAS_RADIUS
    inside = functional.binary_cross_entropy_with_logits(
        -distance / SOFTNESS, torch.sigmoid(-true / SOFTNESS), reduction="none"
    )
    # Far from the surface only falling short of the limit is wrong.
    limited = true.clamp(-EXACT_WITHIN, EXACT_WITHIN)
    error = (distance - limited) / EXACT_WITHIN
    error = torch.where(true == limited, error.abs(), (-error * true.sign()).clamp(min=0))
    turned = 1 - functional.cosine_similarity(normals, points[..., 4:], dim=-1)
    cover = 0.5 - halve(batch.silhouettes.to(device)) / (2 * CANVAS_PITCH)
    return {
        "inside": _mean(inside, on_canvas),
        "distance": 0.5 * _mean(error, on_canvas),
        "normal": 0.3 * _mean((turned + 0.01).sqrt(), on_canvas & (true.abs() < 0.025)),
        "silhouette": functional.binary_cross_entropy_with_logits(encoding.silhouettes, cover.clamp(0, 1)),
    }


def view_losses(decoder: ViewDecoder, traced: Tensor, truth: Tensor) -> dict[str, Tensor]:
    """The paper's terms: L1 depth, normal angle and foreground cross-entropy, weighted to be summed."""
    depth, normals, logits = decoder(traced)
    seen, error = traced[:, TRACED], (depth - truth[..., 0]).abs()
    # Where the field saw another part of the shape than the ray does, the true normal is not this part's.
    same_part = seen * truth[..., 4] * ((traced[:, DEPTH] - truth[..., 0]).abs() < 1.5 * DEPTH_REACH)
    turned = 1 - (normals * truth[..., 1:4]).sum(dim=-1)
    foreground = functional.binary_cross_entropy_with_logits(logits, truth[..., 4], reduction="none")
    return {
        "depth": 20 * _mean(error, same_part),
        "normal": 2 * _mean((turned + 0.002).sqrt(), same_part),
        "foreground": _mean(foreground, seen),
    }
