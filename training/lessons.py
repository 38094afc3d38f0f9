"""Teach a trained field some kinds of shapes, and hold its answers for all others.

In a short run with small batches, the truth about the other shapes is mostly noise, which undoes what a long run has
learnt. The field's own earlier answers pull only when it strays.
"""

from copy import deepcopy
from itertools import chain
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from ..engine.data import OrthosketchError
from ..engine.network.field import Field
from .losses import (
    CELL_WEIGHT,
    DISTANCE_WEIGHT,
    EXACT_WITHIN,
    NORMAL_WEIGHT,
    NORMALS_WITHIN,
    SOFTNESS,
    field_losses,
    weighted_mean,
)
from .procedural import GENERATORS
from .samples import Batch
from .shapes import Recipe, find_meshes, plan_shapes

#: Straying weighs so many times as much as an error in a lesson.
HOLD = 6


def plan_lessons(folder: Path, kinds: list[str], count: int, seed: int) -> list[Recipe]:
    """`count` recipes, of the `kinds` and of all others by turns. A kind is a category or a procedural generator."""
    known = {path.parent.name for path in find_meshes(folder)} | set(GENERATORS)
    if unknown := sorted(set(kinds) - known):
        raise OrthosketchError(f"There is no kind of shape named {unknown[0]}; choose from {', '.join(sorted(known))}.")
    if not (others := known - set(kinds)):
        raise OrthosketchError("Every kind of shape is a lesson, so none is left to hold. Leave out --lessons.")
    plans = (plan_shapes(folder, count // 2 + 1, seed, kinds=chosen) for chosen in (set(kinds), others))
    return list(chain.from_iterable(zip(*plans, strict=True)))[:count]


def _divergence(logits: Tensor, earlier: Tensor) -> Tensor:
    ours, least = (
        functional.binary_cross_entropy_with_logits(one, earlier.sigmoid(), reduction="none")
        for one in (logits, earlier)
    )
    return ours - least


class Lessons:
    """The losses of a `field` that is to stay as it is now, except on the lessons."""

    def __init__(self, field: Field) -> None:
        self._field, self._earlier = field, deepcopy(field).eval()

    def _straying(self, batch: Batch) -> Tensor:
        points = batch.points[..., :3]
        with torch.no_grad():
            before = self._earlier.encode(batch.sketches, batch.cells)
            distance_before, normals_before = self._earlier.query(before, points)
        now = self._field.encode(batch.sketches, batch.cells)
        distance, normals = self._field.query(now, points)
        on_canvas = batch.on_canvas
        moved = functional.smooth_l1_loss(distance, distance_before, beta=0.1 * EXACT_WITHIN, reduction="none")
        inside = _divergence(-distance / SOFTNESS, -distance_before / SOFTNESS)
        turned = (1.01 - functional.cosine_similarity(normals, normals_before, dim=-1)).sqrt() - 0.1
        cells = _divergence(now.cell_logits(), before.cell_logits())
        return (
            weighted_mean(inside + DISTANCE_WEIGHT * moved / EXACT_WITHIN, on_canvas)
            + NORMAL_WEIGHT * weighted_mean(turned, on_canvas & (distance_before.abs() < NORMALS_WITHIN))
            + 2 * _divergence(now.silhouettes, before.silhouettes).mean()
            + CELL_WEIGHT * weighted_mean(cells, batch.cells.area.sqrt())
        )

    def losses(self, batches: tuple[Batch, Batch]) -> dict[str, Tensor]:
        """Weighted terms for a batch of lessons and one of other shapes."""
        # The statistics of a few lessons would put out the other shapes.
        self._field.eval()
        return field_losses(self._field, batches[0]) | {"straying": HOLD * self._straying(batches[1])}
