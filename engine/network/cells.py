"""The blank cells between a sketch's lines as a graph, and a network over it.

Whether a cell is a hole follows from its neighbours, however far apart its sides are: a hole never borders on
another, or on the background, across one thin line. Convolutions learn this badly.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..frame import CANVAS_PX
from .features import SketchBatch
from .messages import Round, summed
from .regions import label_regions

#: Darker pixels are lines.
BLANK = 0.25
#: Two cells are neighbours across at most so many pixels of ink.
WIDEST_LINE_PX = 8
#: Canvas pixels to a pixel of the planes, each way.
STEP = 4
BACKGROUND, LINE = 0, -1
ROUNDS, BORDER_HINTS = 3, 11


def _counted(groups: Tensor, count: int) -> Tensor:
    return summed(torch.ones_like(groups, dtype=torch.float32), groups, count)


def _averaged(rows: Tensor, groups: Tensor, count: int) -> Tensor:
    return summed(rows.float(), groups, count) / _counted(groups, count).clamp(min=1)[:, None]


def _crossings(labels: Tensor, ink: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Where a row passes from one cell to another: the cells before and after, the ink between and a flat index."""
    flat = labels.flatten()
    starts = functional.pad(flat[1:] != flat[:-1], (1, 0), value=True).nonzero()[:, 0]
    runs, narrow = flat[starts].long(), starts.diff()[1:] <= WIDEST_LINE_PX
    lines = 1 + ((runs[1:-1] == LINE) & (runs[:-2] != runs[2:]) & narrow).nonzero()[:, 0]
    first, end = starts[lines], starts[lines + 1]
    across = first[:, None] + torch.arange(WIDEST_LINE_PX, device=flat.device)
    darkness = (ink.flatten()[across.clamp(max=len(flat) - 1)] * (across < end[:, None])).sum(dim=1)
    return runs[lines - 1], runs[lines + 1], darkness, (first + end) // 2


def _borders(labels: Tensor, count: int, ink: Tensor, pictures: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The pairs (2, e) of a cell and a neighbour, their hints, and each crossing's pair and pixel of the planes."""
    parts, side = [], CANVAS_PX // STEP
    for axis, (rows, dark) in enumerate(((labels, ink), (labels.mT, ink.mT))):
        before, after, darkness, flat = _crossings(rows[:, ::2], dark[:, ::2])
        row, column = flat // CANVAS_PX * 2 % CANVAS_PX // STEP, flat % CANVAS_PX // STEP
        spot = pictures[flat // (CANVAS_PX**2 // 2)] * side**2 + (column * side + row if axis else row * side + column)
        for way, pair in enumerate(((before, after), (after, before))):
            parts.append((*pair, torch.full_like(flat, 2 * axis + way), darkness, spot))
    columns = [torch.cat(column) for column in zip(*parts, strict=True)]
    kept = (columns[0] != BACKGROUND).nonzero()[:, 0]
    cell, neighbour, direction, darkness, spot = (column[kept] for column in columns)
    keys, crossed = torch.unique(cell * count + neighbour, return_inverse=True)
    pairs, length = torch.stack([keys // count, keys % count]), _counted(crossed, len(keys))
    shares = [direction == way for way in range(4)] + [darkness < most for most in (1.3, 1.8, 2.5)]
    means = _averaged(torch.column_stack([*shares, darkness / 3]), crossed, len(keys))
    of_rim = length / summed(length, pairs[0], count)[pairs[0]]
    return pairs, torch.column_stack([means, length.log() / 2, of_rim, pairs[1] == BACKGROUND]), crossed, spot


def _owned(labels: Tensor, pictures: Tensor) -> tuple[Tensor, Tensor]:
    """The pixels of `labels` that are in cells, as flat indices into the whole batch's pictures, and their cells.

    The pictures take turns, or a GPU's threads would queue to add to the same cell.
    """
    flat = labels.flatten(1).T.flatten()
    found = flat.nonzero()[:, 0]
    starts = (pictures * labels[0].numel()).index_select(0, found % len(labels))
    return starts + found // len(labels), flat.index_select(0, found).long()


@dataclass(frozen=True)
class Cells:
    """The cells of a whole batch, numbered from 1."""

    area: Tensor  #: (count,) in pixels, with 0 for the BACKGROUND
    pixels: Tensor  #: the blank pixels, as flat indices into (b, 3, n, n) ...
    owners: Tensor  #: ... and the cell of each
    plane_pixels: Tensor  #: the same for the pixels of the planes
    plane_owners: Tensor
    pairs: Tensor  #: (2, e) a cell and its neighbour
    hints: Tensor  #: (e, BORDER_HINTS) the direction, weight and length of the line between them
    crossed: Tensor  #: for points on these lines, their pair ...
    spots: Tensor  #: ... and their pixel of the planes

    @classmethod
    def of(cls, sketches: SketchBatch) -> "Cells":
        pictures = sketches.drawn.flatten().nonzero()[:, 0]
        ink, outline = (part.flatten(0, 1).index_select(0, pictures) for part in (sketches.ink, sketches.outline))
        blank = ink < BLANK
        labels, count = label_regions(blank & (outline < 0))
        pixels, owners = _owned(labels, pictures)
        return cls(
            _counted(owners, count + 1),
            pixels,
            owners,
            *_owned(labels[:, STEP // 2 :: STEP, STEP // 2 :: STEP], pictures),
            *_borders(torch.where(blank, labels, LINE), count + 1, ink, pictures),
        )

    @property
    def shares(self) -> Tensor:
        """For each pair, how much of the cell's rim it makes up."""
        return self.hints[:, -2]

    def mean(self, pictures: Tensor) -> Tensor:
        """The mean of `pictures` (b, 3, n, n) in each cell."""
        values = pictures.flatten().index_select(0, self.pixels).float()
        return summed(values, self.owners, len(self.area)) / self.area.clamp(min=1)


class CellNetwork(nn.Module):
    """Untrained, it changes nothing."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        width = 2 * channels
        self.norm = nn.LayerNorm(channels)
        self.to_nodes, self.to_borders = nn.Linear(channels + 2, width), nn.Linear(channels + BORDER_HINTS, width)
        self.rounds, self.last_norm = nn.ModuleList(Round(width) for _ in range(ROUNDS)), nn.LayerNorm(width)
        self.to_planes, self.to_logits = nn.Linear(width, channels, bias=False), nn.Linear(width, 1, bias=False)
        for layer in (self.to_planes, self.to_logits):
            nn.init.zeros_(layer.weight)

    def forward(self, planes: Tensor, cells: Cells) -> tuple[Tensor, Tensor]:
        """`planes` (3b, c, n/4, n/4) with what their cells have learnt, and a change to each cell's logit."""
        rows, area = planes.movedim(1, -1).flatten(0, 2), cells.area[:, None]
        used, owners = cells.plane_pixels, cells.plane_owners
        groups, sizes = torch.cat([owners, len(area) + cells.crossed]), [len(area), len(cells.hints)]
        within, along = self.norm(
            _averaged(rows.index_select(0, torch.cat([used, cells.spots])), groups, sum(sizes))
        ).split(sizes)
        nodes = self.to_nodes(torch.cat([within, area.log1p() / 3, area == 0], dim=1)).float()
        borders = self.to_borders(torch.cat([along, cells.hints], dim=1))
        for one in self.rounds:
            nodes = one(nodes, borders, cells.pairs, cells.shares)
        nodes = self.last_norm(nodes) * (area > 0)
        rows = rows.index_add(0, used, self.to_planes(nodes).float().index_select(0, owners).to(rows.dtype))
        return rows.view(planes.movedim(1, -1).shape).movedim(-1, 1), self.to_logits(nodes)[:, 0].float()
