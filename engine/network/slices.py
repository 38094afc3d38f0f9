"""What a view shows in each slice across an axis that it shares with another view: ledges, tips, lines and corners."""

import torch
from torch import Tensor

from ..frame import CANVAS_PX, SHARED, VIEW_AXES, VIEWS
from .features import SketchBatch

MEASURES = 23
#: The outline's edge is this soft, and ink this far inside it is an inner line, in shape units.
EDGE, INNER = 0.015, 0.015


def _coarser(pictures: Tensor, times: int) -> Tensor:
    """`pictures` (k, n, n) with so many times fewer pixels in each slice."""
    return pictures.unflatten(1, (-1, times)).mean(dim=2)


def _beside(pictures: Tensor, axis: int, pixels: int = 1) -> tuple[Tensor, Tensor]:
    return pictures.roll(pixels, axis), pictures.roll(-pixels, axis)


def _lines(ink: Tensor) -> list[Tensor]:
    """How much `ink` runs along each slice: in all, in straight lines, and in the best of them."""
    ridge = (ink - torch.add(*_beside(ink, 2, 2)) / 2).relu()
    best = torch.minimum(ridge[:, 1:], ridge[:, :-1]).amax(dim=1)
    return [4 * ink.sum(dim=1), 4 * ridge.sum(dim=1), 4 * ridge.square().sum(dim=1), 8 * best.square()]


def _ledges(cover: Tensor) -> list[Tensor]:
    """How much of the outline faces up the axis and down it, and how wide the shape is and in how many parts."""
    rise, sideways = torch.sub(*_beside(cover, 2)), torch.sub(*_beside(cover, 1)).abs()
    found = [2 * cover.sum(dim=1), sideways.sum(dim=1) / 2]
    for facing in (rise.relu(), (-rise).relu()):
        found += [2 * facing.sum(dim=1), 2 * (facing * (facing - sideways).relu()).sum(dim=1), 4 * facing.amax(dim=1)]
    return found


def _corners(ink: Tensor) -> list[Tensor]:
    """Harris's measure of corners and junctions, in all and at its greatest, and how much slants."""

    def around(pictures: Tensor) -> Tensor:
        pictures = _coarser(pictures, 2)
        for axis in (1, 2):
            pictures = pictures + torch.add(*_beside(pictures, axis))
        return pictures

    soft = 2 * ink + torch.add(*_beside(ink, 2))
    along, across = torch.sub(*_beside(soft, 2)), torch.sub(*_beside(soft, 1))
    first, second, both = around(along * along), around(across * across), around(along * across)
    corner = (first * second - both * both).relu() / (first + second + 1)
    return [corner.sum(dim=1), corner.amax(dim=1), both.abs().sum(dim=1)]


def measure(sketches: SketchBatch, axis: int) -> Tensor:
    """(b, 2, MEASURES, n) for the two views that show `axis`."""

    def turned(pictures: Tensor) -> Tensor:
        views = [(pictures[:, VIEWS.index(view)], VIEW_AXES[view][0] == axis) for view in SHARED[axis]]
        return torch.stack([picture if right else picture.mT for picture, right in views], dim=1).flatten(0, 1)

    ink, outline = turned(sketches.ink), turned(sketches.outline)
    cover, inner = _coarser((0.5 - outline / EDGE).clamp(0, 1), 2), _coarser(ink * (outline < -INNER), 4)
    ink, spread = _coarser(ink, 2), inner + inner.roll(1, 1)
    ending = torch.sub(*_beside(spread + spread.roll(1, 2), 2))
    ends = [part.relu().square().sum(dim=1) for part in (ending, -ending)]
    amounts = torch.stack([*_lines(_coarser(ink, 2)), *_lines(inner), *_ledges(cover), *_corners(ink), *ends], dim=1)
    reaches = [side.mT.cummax(dim=2).values.sum(dim=2) * (8 / CANVAS_PX) for side in (cover, cover.flip(1))]
    return torch.cat([amounts.log1p(), torch.stack(reaches, dim=1)], dim=1).unflatten(0, (-1, 2))
