"""The judge of holes: a second opinion on each cell, from the graphs of the rims in all drawn views."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch
from torch import Tensor, nn

from ..frame import Array
from ..sketches.graph import CELL_MEASURES, LINK_MEASURES, Graph
from .messages import Round, summed

ROUNDS = 5


@dataclass(frozen=True)
class Graphs:
    """Several graphs as one, with the parts of `Graph`."""

    areas: Tensor
    cells: Tensor
    pairs: Tensor
    shares: Tensor
    links: Tensor
    owners: Tensor  #: the graph that each node belongs to
    shapes: Tensor  #: the shape that each graph is a view of

    @classmethod
    def of(cls, shapes: Sequence[Sequence[Graph]], device: torch.device) -> "Graphs":
        """The graphs of each shape's views."""

        def joined(parts: Sequence[Array]) -> Tensor:
            tensor = torch.from_numpy(np.concatenate(parts))
            return tensor.to(device, torch.float32 if tensor.is_floating_point() else torch.int64)

        def numbered(groups: Sequence[Sized]) -> Tensor:
            return joined([np.full(len(group), number) for number, group in enumerate(groups)])

        _, areas, cells, pairs, shares, links = zip(*chain(*shapes), strict=True)
        starts = np.cumsum([0, *map(len, areas[:-1])])
        pairs = tuple(part + start for part, start in zip(pairs, starts, strict=True))
        parts = joined(areas), joined(cells), joined(pairs), joined(shares), joined(links)
        return cls(*parts, numbered(areas), numbered(shapes))


def _reader(measures: int, width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(measures, width), nn.ReLU(), nn.Linear(width, width))


class Judge(nn.Module):
    """Its `say` is its share in the verdict, beside the field's. Untrained, it has none."""

    say: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.to_nodes, self.to_links = _reader(CELL_MEASURES, width), _reader(LINK_MEASURES, width)
        self.rounds = nn.ModuleList(Round(width) for _ in range(ROUNDS))
        self.overviews, self.others = (
            nn.ModuleList(nn.Sequential(nn.LayerNorm(width), _reader(width, width)) for _ in range(ROUNDS))
            for _ in range(2)
        )
        self.answer = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 1))
        self.register_buffer("say", torch.zeros(()))

    def forward(self, graphs: Graphs) -> Tensor:
        """The log odds that each node is solid."""
        nodes, links = self.to_nodes(graphs.cells).float(), self.to_links(graphs.links)
        owners, shapes, pairs = graphs.owners, graphs.shapes, graphs.pairs.T.contiguous()
        weights = graphs.areas.sqrt()
        weights = (weights / summed(weights, owners, len(shapes))[owners])[:, None]
        for overview, others, one in zip(self.overviews, self.others, self.rounds, strict=True):
            # What kind of object it is shows in a view as a whole, and in the other views.
            views = summed(nodes * weights, owners, len(shapes))
            context = overview(views) + others(summed(views, shapes, len(shapes)).index_select(0, shapes) - views)
            nodes = one(nodes + context.index_select(0, owners), links, pairs, graphs.shares)
        return self.answer(nodes)[:, 0].float()
