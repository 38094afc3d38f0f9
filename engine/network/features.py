"""What the network reads off a sketch before any learning: its ink and the geometry of its outline."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from ..frame import CANVAS_PITCH, OUTLINE_REACH
from .layers import halve

HINT_CHANNELS = 8
#: A view is symmetric if its outline strays no further than this from its mirror image, in shape units, and no
#: more than this share of its blurred ink differs.
SYMMETRIC_OUTLINE, SYMMETRIC_INK = 0.025, 0.25


@dataclass(frozen=True)
class SketchBatch:
    """Sketches on the canvas, in the order of VIEWS."""

    ink: Tensor  #: (b, 3, n, n) darkness from 0 to 1; 0 in a view that is missing
    outline: Tensor  #: (b, 3, n, n) signed distance, negative inside; -OUTLINE_REACH in a missing view
    drawn: Tensor  #: (b, 3) booleans

    def to(self, device: torch.device) -> "SketchBatch":
        return SketchBatch(self.ink.to(device), self.outline.to(device), self.drawn.to(device))


def _run(cover: Tensor) -> tuple[Tensor, Tensor]:
    """Along the last axis: the position (-1 to 1) in each run of filled pixels, and the run's length."""
    total = cover.cumsum(-1)
    empty = cover == 0
    start = (total * empty).cummax(-1).values
    end = torch.where(empty, total, total[..., -1:]).flip(-1).cummin(-1).values.flip(-1)
    length = end - start
    # Beyond a run's ends the position stays at the rim's value, which keeps its square smooth.
    position = torch.where(empty, 1, (2 * (total - start) - cover) / length.clamp(min=1e-3) - 1)
    return position, length / cover.shape[-1]


def hints(sketches: SketchBatch) -> Tensor:
    """(3b, HINT_CHANNELS, n/2, n/2), zero for a missing view. Run positions make round sections easy to learn."""
    ink, outline = halve(sketches.ink.flatten(0, 1)), halve(sketches.outline.flatten(0, 1))
    cover = (0.5 - outline / (2 * CANVAS_PITCH)).clamp(0, 1)
    across, width = _run(cover)
    up, height = (picture.mT for picture in _run(cover.mT.contiguous()))
    channels = [2 * ink, cover, outline / OUTLINE_REACH, 1 - across**2, 1 - up**2, 2 * width, 2 * height]
    stacked = torch.stack([*channels, torch.ones_like(ink)], dim=-1)
    return (stacked * sketches.drawn.view(-1, 1, 1, 1)).movedim(-1, 1)


def drawn_logits(sketches: SketchBatch) -> Tensor:
    """(3b, n/2, n/2) a first guess at the true silhouettes: the outlines as drawn."""
    logits = (-halve(sketches.outline) * (2 / CANVAS_PITCH)).clamp(-8, 3)
    return torch.where(sketches.drawn[..., None, None], logits, -1).flatten(0, 1)


def is_symmetric(sketches: SketchBatch) -> bool:
    """Whether nothing in the front and top views of one drawing tells left from right."""
    outline, ink = sketches.outline[0, ::2], functional.avg_pool2d(sketches.ink[0, ::2], 16, 4)
    stray = ((outline - outline.flip(2)).abs() * (outline.abs() < CANVAS_PITCH)).max()
    return bool((stray <= SYMMETRIC_OUTLINE) & ((ink - ink.flip(2)).abs().sum() <= SYMMETRIC_INK * ink.sum()))
