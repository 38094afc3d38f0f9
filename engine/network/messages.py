"""Passing messages along the links of a graph."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def summed(rows: Tensor, groups: Tensor, count: int) -> Tensor:
    """The sum of the `rows` in each of `count` groups."""
    return rows.new_zeros(count, *rows.shape[1:]).index_add(0, groups, rows)


class Round(nn.Module):
    """Each node hears from its neighbours: all of them by their shares, and the loudest."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.ends = nn.LayerNorm(width), nn.Linear(width, 2 * width)
        self.update = nn.Sequential(nn.Linear(3 * width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width))

    def forward(self, nodes: Tensor, links: Tensor, pairs: Tensor, shares: Tensor) -> Tensor:
        """Each of the `links` has a column in `pairs`: the node that hears, and its neighbour."""
        normed, (node, neighbour) = self.norm(nodes), pairs
        own, other = self.ends(normed).float().chunk(2, dim=1)
        said = functional.relu(own.index_select(0, node) + other.index_select(0, neighbour) + links)
        mean = summed(said * shares[:, None], node, len(nodes))
        loudest = torch.zeros_like(mean).scatter_reduce(0, node[:, None].expand_as(said), said, "amax")
        return nodes + self.update(torch.cat([normed, mean, loudest], dim=1))
