"""What the network reads off a sketch before any learning: its ink and the geometry of its outline."""

from dataclasses import dataclass

import torch
from torch import Tensor

from ..frame import CANVAS_PITCH, OUTLINE_REACH, Array
from .layers import halve

HINT_CHANNELS = 12
#: A pixel with this much ink, at half the canvas's resolution, ends a run between lines.
FAINTEST_LINE = 0.15


@dataclass(frozen=True)
class SketchBatch:
    """Sketches on the canvas, in the order of VIEWS."""

    ink: Tensor  #: (b, 3, n, n) darkness from 0 to 1; 0 in a view that is missing
    outline: Tensor  #: (b, 3, n, n) signed distance, negative inside; -OUTLINE_REACH in a missing view
    drawn: Tensor  #: (b, 3) booleans

    @classmethod
    def of(cls, canvas: tuple[Array, Array, Array], device: torch.device) -> "SketchBatch":
        """A batch of one drawing's `canvas`."""
        return cls(*(torch.from_numpy(part)[None].to(device) for part in canvas))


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


def _runs(cover: Tensor) -> list[Tensor]:
    """How near each pixel is to the middle of its row's and its column's run, and the two lengths."""
    across, width = _run(cover)
    up, height = (picture.mT for picture in _run(cover.mT.contiguous()))
    return [1 - across**2, 1 - up**2, 2 * width, 2 * height]


def hints(sketches: SketchBatch) -> Tensor:
    """(3b, HINT_CHANNELS, n/2, n/2), zero for a missing view.

    Runs make round sections easy to learn: of the whole from outline to outline, and of parts from line to line.
    """
    drawn = sketches.drawn.flatten()
    ink, outline = (halve(pictures.flatten(0, 1)[drawn]) for pictures in (sketches.ink, sketches.outline))
    cover = (0.5 - outline / (2 * CANVAS_PITCH)).clamp(0, 1)
    channels = [2 * ink, cover, outline / OUTLINE_REACH, *_runs(cover), torch.ones_like(ink)]
    channels += _runs(cover * (ink < FAINTEST_LINE))
    found = ink.new_zeros(len(drawn), *ink.shape[1:], HINT_CHANNELS)
    found[drawn] = torch.stack(channels, dim=-1)
    return found.movedim(-1, 1)


def drawn_logits(sketches: SketchBatch) -> Tensor:
    """(3b, n/2, n/2) a first guess at the true silhouettes: the outlines as drawn."""
    logits = (-halve(sketches.outline) * (2 / CANVAS_PITCH)).clamp(-8, 3)
    return torch.where(sketches.drawn[..., None, None], logits, -1).flatten(0, 1)
