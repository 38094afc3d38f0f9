"""The losses of the field and of the view decoder."""

import torch
from torch import Tensor
from torch.nn import functional

from ..engine.frame import CANVAS_PITCH
from ..engine.network.decoder import DEPTH_REACH
from ..engine.network.field import Field
from ..engine.network.layers import halve
from ..engine.network.tracing import DEPTH, TRACED
from .samples import Batch

#: Distances become probabilities of being inside over this width, in shape units.
SOFTNESS = 0.012
#: Distances beyond this need not be exact, in shape units.
EXACT_WITHIN = 0.06
#: Normals count this near to the surface, in shape units.
NORMALS_WITHIN = 0.025
#: The weights of three terms, against 1 for being inside.
DISTANCE_WEIGHT, NORMAL_WEIGHT, CELL_WEIGHT = 0.5, 0.3, 3


def weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1)


def field_losses(field: Field, batch: Batch) -> dict[str, Tensor]:
    """Weighted terms, to be summed."""
    points, sketches = batch.points, batch.sketches
    encoding = field.encode(sketches, batch.cells)
    distance, normals = field.query(encoding, points[..., :3])
    true, on_canvas = points[..., 3], batch.on_canvas
    inside = functional.binary_cross_entropy_with_logits(
        -distance / SOFTNESS, torch.sigmoid(-true / SOFTNESS), reduction="none"
    )
    # Far from the surface only falling short of the limit is wrong.
    limited = true.clamp(-EXACT_WITHIN, EXACT_WITHIN)
    error = (distance - limited) / EXACT_WITHIN
    error = torch.where(true == limited, error.abs(), (-error * true.sign()).clamp(min=0))
    turned = 1 - functional.cosine_similarity(normals, points[..., 4:], dim=-1)
    silhouettes, cells = batch.silhouettes, batch.cells
    cover = 0.5 - halve(silhouettes) / (2 * CANVAS_PITCH)
    wrong = functional.binary_cross_entropy_with_logits(encoding.silhouettes, cover.clamp(0, 1), reduction="none")
    # Whether a closed region is a hole is decided by few pixels, and shows more than anything else.
    enclosed = (halve(sketches.outline) < -CANVAS_PITCH) & sketches.drawn[..., None, None]
    solid = cells.mean(silhouettes < 0)
    misjudged = functional.binary_cross_entropy_with_logits(encoding.cell_logits(), solid, reduction="none")
    return {
        "inside": weighted_mean(inside, on_canvas),
        "distance": DISTANCE_WEIGHT * weighted_mean(error, on_canvas),
        "normal": NORMAL_WEIGHT * weighted_mean((turned + 0.01).sqrt(), on_canvas & (true.abs() < NORMALS_WITHIN)),
        "silhouette": wrong.mean(),
        "holes": weighted_mean(wrong, enclosed),
        "cells": CELL_WEIGHT * weighted_mean(misjudged, cells.area.sqrt()),
    }


def view_losses(maps: tuple[Tensor, Tensor, Tensor], truth: Tensor, traced: Tensor | None = None) -> dict[str, Tensor]:
    """The paper's terms: L1 depth, normal angle and foreground cross-entropy, weighted to be summed.

    The view decoder answers only for what was `traced`.
    """
    depth, normals, logits = maps
    seen, same_part, error = torch.ones_like(depth), truth[..., 4], (depth - truth[..., 0]).abs()
    if traced is not None:
        seen = traced[:, TRACED]
        # Where the field saw another part of the shape than the ray does, the true normal is not this part's.
        same_part = seen * same_part * ((traced[:, DEPTH] - truth[..., 0]).abs() < 1.5 * DEPTH_REACH)
    turned = 1 - (normals * truth[..., 1:4]).sum(dim=-1)
    foreground = functional.binary_cross_entropy_with_logits(logits, truth[..., 4], reduction="none")
    return {
        "depth": (2 if traced is None else 20) * weighted_mean(error, same_part),
        "normal": 2 * weighted_mean((turned + 0.002).sqrt(), same_part),
        "foreground": weighted_mean(foreground, seen),
    }
