"""What hands do to a clean line drawing."""

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional

from ..engine.frame import CANVAS_PITCH, CANVAS_PX, CANVAS_RADIUS, pixel_centres

#: A stroke can overshoot if it is straight for this many pixels.
STRAIGHT_PX = 7
_CENTRES = torch.tensor(pixel_centres(CANVAS_PX, CANVAS_RADIUS), dtype=torch.float32)


def noise(rng: np.random.Generator, knots: int, channels: int = 1) -> Tensor:
    """Smooth noise (channels, CANVAS_PX, CANVAS_PX) of about unit strength with `knots` bumps across."""
    coarse = torch.from_numpy(rng.standard_normal((1, channels, knots, knots), dtype=np.float32))
    coarse = functional.interpolate(coarse, size=CANVAS_PX // 4, mode="bicubic")
    return functional.interpolate(coarse, size=CANVAS_PX, mode="bilinear")[0]


def wobble(rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    """Where each pixel of the ink and of the outline strays to, (2, n, n) in shape units.

    Both share the misjudged proportions. Reading irons some of the tremor out of the outline.
    """
    misjudged, tremor = rng.uniform(0, 0.012) * noise(rng, 5, 2), rng.uniform(0, 0.011) * noise(rng, 40, 2)
    return misjudged + tremor, misjudged + rng.uniform(0.3, 1) * tremor


def overshot(lines: Tensor, outline: Tensor, reach_px: int) -> Tensor:
    """`lines` with each level or upright stroke run on at both ends. Reading trims it at the `outline`."""
    longer = lines
    for axis in (0, 1):
        straight = ndimage.minimum_filter1d(lines.numpy(), STRAIGHT_PX, axis)
        longer = longer.maximum(torch.from_numpy(ndimage.maximum_filter1d(straight, STRAIGHT_PX + 2 * reach_px, axis)))
    return torch.where(outline < 0, longer, lines)


def stroke(distance: Tensor, width_px: float) -> Tensor:
    """Ink along the zero line of a signed `distance`."""
    return (width_px / 2 + 0.5 - distance.abs() / CANVAS_PITCH).clamp(0, min(width_px, 1))


def widened(lines: Tensor, width_px: float) -> Tensor:
    """One-pixel `lines` drawn with a pen of another width."""
    spread = min(max(width_px - 1.2, 0) / 1.3, 1)
    if spread:
        lines = lines.lerp(functional.avg_pool2d(lines[None], 3, 1, 1)[0], spread)
    return (lines * width_px).clamp(max=1)


def ink_by_hand(lines: Tensor, silhouette: Tensor, rng: np.random.Generator) -> Tensor:
    """Redraw one-pixel `lines` around a `silhouette` (a signed distance) in a random manner."""
    width_px = 0.8 * 3.5 ** rng.random()
    if rng.random() < 0.5:
        kept = 3 * (noise(rng, 14)[0] + rng.uniform(-0.5, 1.2))
        lines = lines * torch.maximum(kept, stroke(silhouette, 4)).clamp(max=1)
    ink = widened(lines, width_px)
    if rng.random() < 0.12:
        ink = torch.maximum(ink, stroke(silhouette, width_px * rng.uniform(1, 1.6)))
    if rng.random() < 0.15:
        ink = torch.maximum(ink, stroke(silhouette + 0.012 * (noise(rng, 10)[0] + 1).clamp(min=0), width_px))
    if rng.random() < 0.3:
        angle, period = rng.uniform(0, np.pi), rng.uniform(0.025, 0.09)
        grain = noise(rng, 6, 2)
        phase = (np.cos(angle) * _CENTRES + np.sin(angle) * _CENTRES[:, None]) / period + grain[0]
        hatching = (torch.sin(2 * np.pi * phase) * rng.uniform(0, 2) + rng.uniform(-0.3, 1)).clamp(0, 1)
        patch = (silhouette < 0) & (grain[1] > rng.uniform(-2.5, 0.5))
        ink = torch.maximum(ink, hatching * patch * rng.uniform(0.15, 1))
    return ink * min(rng.uniform(0.75, 1.1), 1)
