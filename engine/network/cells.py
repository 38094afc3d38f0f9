"""The blank cells between a sketch's lines as a graph, and a network over it.

Whether a cell is a hole follows from its neighbours, however far apart its sides are: a hole never borders on
another, or on the background, across one thin line. Convolutions learn this badly.
"""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor, nn
from torch.nn import functional

from ..frame import CANVAS_PX, Array
from .features import SketchBatch

#: Darker pixels are lines.
BLANK = 0.25
#: Two cells are neighbours across at most so many pixels of ink.
WIDEST_LINE_PX = 8
#: Canvas pixels to a pixel of the planes, each way.
STEP = 4
BACKGROUND, LINE = 0, -1
ROUNDS, BORDER_HINTS = 3, 11
_WITHIN_PICTURES = np.pad(ndimage.generate_binary_structure(2, 1)[None], ((1, 1), (0, 0), (0, 0)))


def _crossings(labels: Array, ink: Array) -> tuple[Array, Array, Array, Array]:
    """Where a row passes from one cell to another: the cells before and after, the ink between and a flat index."""
    flat = labels.ravel()
    starts = np.flatnonzero(np.r_[True, flat[1:] != flat[:-1]])
    runs, darkness = flat[starts], np.add.reduceat(ink.ravel(), starts)
    lines = 1 + np.flatnonzero((runs[1:-1] == LINE) & (runs[:-2] != runs[2:]) & (np.diff(starts)[1:] <= WIDEST_LINE_PX))
    return runs[lines - 1], runs[lines + 1], darkness[lines], (starts[lines] + starts[lines + 1]) // 2


def _on_planes(picture: Array, row: Array, column: Array) -> Array:
    side = CANVAS_PX // STEP
    return (picture * side + row // STEP) * side + column // STEP


def _borders(labels: Array, ink: Array, pictures: Array) -> tuple[Array, Array, Array, Array]:
    """The pairs (2, e) of a cell and a neighbour, their hints, and each crossing's pair and pixel of the planes."""
    parts = []
    for axis, (rows, dark) in enumerate(((labels, ink), (labels.swapaxes(1, 2), ink.swapaxes(1, 2)))):
        before, after, darkness, flat = _crossings(rows[:, ::2], dark[:, ::2])
        picture, row, column = np.unravel_index(flat, rows[:, ::2].shape)
        spot = _on_planes(pictures[picture], *((column, 2 * row) if axis else (2 * row, column)))
        for way, pair in enumerate(((before, after), (after, before))):
            parts.append((*pair, np.full(len(flat), 2 * axis + way), darkness, spot))
    cell, neighbour, direction, darkness, spot = (np.concatenate(column) for column in zip(*parts, strict=True))
    kept, count = cell != BACKGROUND, int(labels.max()) + 1
    keys, pair, length = np.unique(
        (cell.astype(np.int64) * count + neighbour)[kept], return_inverse=True, return_counts=True
    )
    pairs = np.stack(np.divmod(keys, count))
    shares = [direction[kept] == way for way in range(4)] + [darkness[kept] < most for most in (1.3, 1.8, 2.5)]
    means = [np.bincount(pair, share) / length for share in (*shares, darkness[kept] / 3)]
    of_rim = length / np.bincount(pairs[0], length)[pairs[0]]
    return pairs, np.column_stack([*means, np.log(length) / 2, of_rim, pairs[1] == BACKGROUND]), pair, spot[kept]


@dataclass(frozen=True)
class Cells:
    """The cells of a whole batch, numbered from 1."""

    area: Tensor  #: (count,) in pixels, with 0 for the BACKGROUND
    pixels: Tensor  #: the blank pixels, as flat indices into (b, 3, n, n)
    owners: Tensor  #: the cell of each of these
    on_planes: Tensor  #: the cell at each pixel of the planes, flat
    pairs: Tensor  #: (2, e) a cell and its neighbour
    hints: Tensor  #: (e, BORDER_HINTS) the direction, weight and length of the line between them
    crossed: Tensor  #: for points on these lines, their pair ...
    spots: Tensor  #: ... and their pixel of the planes

    @classmethod
    def of(cls, sketches: SketchBatch) -> "Cells":
        pictures = np.flatnonzero(sketches.drawn.cpu().numpy())
        ink, outline = (part.flatten(0, 1).cpu().numpy()[pictures] for part in (sketches.ink, sketches.outline))
        blank = ink < BLANK
        inside = blank & (outline < 0)
        labels, count = ndimage.label(inside, _WITHIN_PICTURES)
        flat = np.flatnonzero(inside)
        owners = labels.ravel()[flat]
        on_planes = np.zeros((sketches.drawn.numel(), *[CANVAS_PX // STEP] * 2), np.int64)
        on_planes[pictures] = labels[:, STEP // 2 :: STEP, STEP // 2 :: STEP]
        pairs, hints, crossed, spots = _borders(labels - ~blank, ink, pictures)
        picture, within = np.divmod(flat, CANVAS_PX**2)
        area = np.bincount(owners, minlength=count + 1).astype(np.float32)
        parts = (area, pictures[picture] * CANVAS_PX**2 + within, owners.astype(np.int64), on_planes.ravel(), pairs)
        everything = (*parts, hints.astype(np.float32), crossed, spots)
        return cls(*(torch.from_numpy(part).to(sketches.ink.device) for part in everything))

    @property
    def shares(self) -> Tensor:
        """For each pair, how much of the cell's rim it makes up."""
        return self.hints[:, -2]

    def mean(self, pictures: Tensor) -> Tensor:
        """The mean of `pictures` (b, 3, n, n) in each cell."""
        sums = torch.bincount(self.owners, pictures.take(self.pixels).float(), len(self.area))
        return sums / self.area.clamp(min=1)


def _summed(rows: Tensor, groups: Tensor, count: int) -> Tensor:
    return rows.new_zeros(count, *rows.shape[1:]).index_add(0, groups, rows)


def _averaged(rows: Tensor, groups: Tensor, count: int) -> Tensor:
    return _summed(rows.float(), groups, count) / torch.bincount(groups, minlength=count).clamp(min=1)[:, None]


class Round(nn.Module):
    """Each cell hears from its neighbours: all of them by the length of their border, and the loudest."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.ends = nn.LayerNorm(width), nn.Linear(width, 2 * width)
        self.update = nn.Sequential(nn.Linear(3 * width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width))

    def forward(self, nodes: Tensor, borders: Tensor, cells: Cells) -> Tensor:
        normed, (cell, neighbour) = self.norm(nodes), cells.pairs
        own, other = self.ends(normed).float().chunk(2, dim=1)
        said = functional.relu(own.index_select(0, cell) + other.index_select(0, neighbour) + borders)
        mean = _summed(said * cells.shares[:, None], cell, len(nodes))
        loudest = torch.zeros_like(mean).scatter_reduce(0, cell[:, None].expand_as(said), said, "amax")
        return nodes + self.update(torch.cat([normed, mean, loudest], dim=1))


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
        used = cells.on_planes.nonzero()[:, 0]
        groups, sizes = torch.cat([cells.on_planes[used], len(area) + cells.crossed]), [len(area), len(cells.hints)]
        within, along = self.norm(
            _averaged(rows.index_select(0, torch.cat([used, cells.spots])), groups, sum(sizes))
        ).split(sizes)
        nodes = self.to_nodes(torch.cat([within, area.log1p() / 3, area == 0], dim=1)).float()
        borders = self.to_borders(torch.cat([along, cells.hints], dim=1))
        for one in self.rounds:
            nodes = one(nodes, borders, cells)
        nodes = self.last_norm(nodes) * (area > 0)
        rows = rows.index_add(
            0, used, self.to_planes(nodes).float().index_select(0, cells.on_planes[used]).to(rows.dtype)
        )
        return rows.view(planes.movedim(1, -1).shape).movedim(-1, 1), self.to_logits(nodes)[:, 0].float()
