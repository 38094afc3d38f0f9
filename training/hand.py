"""What hands do to clean line drawings. Pictures come in stacks (k, n, n)."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..engine.frame import CANVAS_PITCH, CANVAS_PX, CANVAS_RADIUS, pixel_centres
from .dice import Dice

#: A stroke can overshoot if it is straight for this many pixels.
STRAIGHT_PX = 7


def wobble(dice: Dice, count: int) -> tuple[Tensor, Tensor]:
    """Where each pixel of the ink and of the outline strays to, (count, n, n, 2) in shape units.

    Both share the misjudged proportions. Reading irons some of the tremor out of the outline.
    """
    misjudged, tremor = (
        dice.uniform(0, most, count)[..., None] * torch.stack([dice.noise(knots, count) for _ in range(2)], dim=-1)
        for most, knots in ((0.012, 5), (0.011, int(dice.rng.integers(24, 60))))
    )
    return misjudged + tremor, misjudged + dice.uniform(0.3, 1, count)[..., None] * tremor


def overshot(lines: Tensor, outline: Tensor, reach_px: int) -> Tensor:
    """`lines` with each level or upright stroke run on at both ends. Reading trims it at the `outline`."""

    def widest(pictures: Tensor, reach: Tensor) -> Tensor:
        return functional.max_pool2d(pictures, (2 * reach + 1).tolist(), 1, reach.tolist())

    longer = lines[:, None]
    for along in torch.eye(2, dtype=torch.int):
        straight = -widest(-lines[:, None], along * (STRAIGHT_PX // 2))
        longer = longer.maximum(widest(straight, along * (STRAIGHT_PX // 2 + reach_px)))
    return torch.where(outline < 0, longer[:, 0], lines)


def stroke(distance: Tensor, width_px: Tensor | float) -> Tensor:
    """Ink along the zero line of a signed `distance`."""
    return (width_px / 2 + 0.5 - distance.abs() / CANVAS_PITCH).clamp(0, 1)


def widened(lines: Tensor, width_px: Tensor) -> Tensor:
    """One-pixel `lines` drawn with pens of other widths (k, 1, 1)."""
    blurred = functional.avg_pool2d(lines[:, None], 3, 1, 1)[:, 0]
    return (lines.lerp(blurred, ((width_px - 1.2) / 1.3).clamp(0, 1)) * width_px).clamp(max=1)


def _hatching(silhouette: Tensor, dice: Dice) -> Tensor:
    count, centres = len(silhouette), dice.put(pixel_centres(CANVAS_PX, CANVAS_RADIUS))
    angle, period = dice.uniform(0, np.pi, count), dice.uniform(0.025, 0.09, count)
    phase = (angle.cos() * centres + angle.sin() * centres[:, None]) / period + dice.noise(6, count)
    strokes = (torch.sin(2 * np.pi * phase) * dice.uniform(0, 2, count) + dice.uniform(-0.3, 1, count)).clamp(0, 1)
    patch = (silhouette < 0) & (dice.noise(6, count) > dice.uniform(-2.5, 0.5, count))
    return strokes * patch * dice.uniform(0.15, 1, count)


def ink_by_hand(lines: Tensor, outline: Tensor, silhouette: Tensor, dice: Dice) -> Tensor:
    """Redraw one-pixel `lines` in a random manner.

    The `outline` is kept whole and may be stressed. Hatching alone follows the true `silhouette`, with its holes.
    """
    count, lines = len(lines), lines.clone()
    width_px = 0.8 * 3.5 ** dice.uniform(0, 1, count)
    some = dice.some(0.5, count)
    lines[some] = overshot(lines[some], outline[some], int(dice.rng.integers(1, 5)))
    some = dice.some(0.5, count)
    kept = 3 * (dice.noise(14, len(some)) + dice.uniform(-0.5, 1.2, len(some)))
    lines[some] *= kept.maximum(stroke(outline[some], 4)).clamp(max=1)
    ink = widened(lines, width_px)
    some = dice.some(0.12, count)
    ink[some] = ink[some].maximum(stroke(outline[some], width_px[some] * dice.uniform(1, 1.6, len(some))))
    some = dice.some(0.15, count)
    doubled = outline[some] + 0.012 * (dice.noise(10, len(some)) + 1).clamp(min=0)
    ink[some] = ink[some].maximum(stroke(doubled, width_px[some]))
    some = dice.some(0.3, count)
    ink[some] = ink[some].maximum(_hatching(silhouette[some], dice))
    return ink * dice.uniform(0.75, 1.1, count).clamp(max=1)
