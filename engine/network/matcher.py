"""The matcher: finds where two views draw the same part at different places along the axis that they share.

Each view is boiled down to one description per row across that axis. Every row of the first view is compared with the
nearby rows of the second. The offsets form a Markov chain, so that a row with nothing to go by follows its neighbours.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..frame import CANVAS_PX, CANVAS_RADIUS, SHARED
from .slices import MEASURES

#: The rows that are compared, how far apart they are in shape units, and how many are tried each way.
ROWS = CANVAS_PX // 2
ROW_PITCH, REACH = 2 * CANVAS_RADIUS / ROWS, 10
OFFSETS = 2 * REACH + 1
#: The channels of a comparison, of the verdict and of a row.
CHANNELS = 16, 32, 64
#: Each layer that describes a row looks this many rows up and down.
GLANCES = (1, 2, 4, 8, 1)


def _glance(width: int, rows: int) -> nn.Module:
    look = nn.Conv2d(width, width, (1, 3), padding=(0, rows), dilation=(1, rows), bias=False)
    return nn.Sequential(look, nn.BatchNorm2d(width), nn.ReLU(inplace=True), nn.Conv2d(width, width, 1))


def _chained(logits: Tensor, changes: Tensor) -> Tensor:
    """Each row's log odds, given the `logits` (k, ROWS, OFFSETS) of all rows and the odds of `changes` between two."""
    own = logits.softmax(dim=-1) + 1e-6
    beliefs = [torch.ones_like(own[:, 0]).repeat(2, 1)]
    for row in torch.cat([own, own.flip(1)])[:, :-1].unbind(1):
        belief = (beliefs[-1] * row) @ changes
        beliefs.append(belief / belief.sum(dim=1, keepdim=True))
    from_below, from_above = (torch.stack(beliefs, dim=1) + 1e-12).log().chunk(2)
    return (from_below + own.log() + from_above.flip(1)).log_softmax(dim=-1)


class Matcher(nn.Module):
    """Untrained, it is never sure that views disagree."""

    def __init__(self) -> None:
        super().__init__()
        small, width, wide = CHANNELS
        self.stem = nn.Sequential(nn.BatchNorm2d(2 * MEASURES), nn.Conv2d(2 * MEASURES, wide, (1, 6), (1, 2), (0, 2)))
        self.roles = nn.Parameter(torch.zeros(len(SHARED), 2, wide, 1, 1))
        self.glances = nn.ModuleList(_glance(wide, rows) for rows in GLANCES)
        self.overview, self.describe = nn.Linear(2 * wide, wide), nn.Linear(wide, 2 * small)
        self.compare, self.to_logits = nn.Linear(2 * small, small), nn.Linear(small, 2)
        self.offsets, self.changes = (
            nn.Parameter(torch.zeros(OFFSETS, small)),
            nn.Parameter(-0.3 * torch.arange(OFFSETS).clamp(max=4)),
        )
        self.weigh = nn.Sequential(nn.Linear(2 * small + 3, width), nn.ReLU())
        self.to_verdict = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, 1))
        for weight in self.to_verdict[-1].parameters():
            nn.init.zeros_(weight)

    def _rows(self, measures: Tensor, axes: Tensor) -> Tensor:
        """(k, 2, ROWS, c) a description of each row."""
        rows = measures.flatten(0, 1)[:, :, None]
        rows = torch.cat([rows, rows - functional.avg_pool2d(rows, (1, 7), 1, (0, 3))], dim=1)
        rows = self.stem(rows.contiguous(memory_format=torch.channels_last)) + self.roles[axes].flatten(0, 1)
        for number, glance in enumerate(self.glances):
            rows = rows + glance(rows)
            if not number:
                # What stands out in a view depends on how busy both are.
                views = rows.relu().mean(dim=(2, 3)).unflatten(0, (-1, 2))
                rows = rows + self.overview(torch.cat([views, views.flip(1)], dim=2)).flatten(0, 1)[..., None, None]
        return self.describe(rows[:, :, 0].mT).unflatten(0, (-1, 2))

    def forward(self, measures: Tensor, axes: Tensor) -> tuple[Tensor, Tensor]:
        """The log odds (k,) that pairs of views disagree, and the logits (k, ROWS, OFFSETS) of how many rows further on
        the second view draws each row of the first. The `measures` (k, 2, MEASURES, n) are taken along `axes` (k,).
        """
        first, second = self._rows(measures, axes).unbind(1)
        nearby = functional.pad(second, (0, 0, REACH, REACH)).unfold(1, ROWS, 1).mT
        likeness = (self.compare(first[:, None] * nearby) + self.offsets[:, None]).relu_()
        own, correction = self.to_logits(likeness).permute(3, 0, 2, 1).contiguous()
        steps = torch.arange(OFFSETS, device=own.device)
        logits = _chained(own, (10 * self.changes).exp()[(steps - steps[:, None]).abs()])

        odds = logits.detach().exp()
        figures = (
            logits[..., REACH].detach() / 3,
            (odds * logits.detach()).sum(dim=-1),
            odds @ (steps - REACH).abs().to(odds),
        )
        signs = [likeness[:, REACH], (odds.mT[..., None] * likeness).sum(dim=1), torch.stack(figures, dim=-1)]
        signs = self.weigh(torch.cat(signs, dim=-1))
        return self.to_verdict(torch.cat([signs.mean(dim=1), signs.amax(dim=1)], dim=1))[:, 0], logits + correction
