"""Connected regions of a stack of pictures, on whichever device they are."""

import torch
from torch import Tensor
from torch.nn import functional

#: Each round of merging shortens the chains of runs by two to this power.
JUMPS = 6


def label_regions(masks: Tensor) -> tuple[Tensor, int]:
    """For `masks` (k, h, w), each pixel's region, numbered from 1 in reading order, or 0. And how many there are.

    Pixels are joined across their sides. Each run in a row takes the least number of the runs that it touches.
    """
    starts = masks & ~functional.pad(masks[..., :-1], (1, 0))
    runs = starts.flatten().cumsum(0, dtype=torch.int32)
    least = torch.arange(int(runs[-1]) + 1, device=masks.device)
    meeting = masks[:, :-1] & masks[:, 1:] & (starts[:, :-1] | starts[:, 1:])
    below = functional.pad(meeting, (0, 0, 0, 1)).flatten().nonzero()[:, 0]
    touching = runs[torch.stack([below, below + masks.shape[2]])].long()
    while not torch.equal(*(ends := least[touching])):
        least.scatter_reduce_(0, ends.amax(dim=0), ends.amin(dim=0), "amin")
        for _ in range(JUMPS):
            least = least[least]
    numbers = (least == torch.arange(len(least), device=masks.device)).cumsum(0, dtype=torch.int32) - 1
    return numbers[least].index_select(0, runs).view(masks.shape) * masks, int(numbers[-1])
