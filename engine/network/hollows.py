"""Fill the hollows that the field only half believes in.

No silhouette shows whether a box is open or a gable is set back. At about even odds the field makes a lumpy dent,
which is neither.
"""

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from ..frame import Array
from .grid import Grid, slopes

#: Hollows are looked for on nodes about this far apart, and this deep inside the hull, in shape units.
SPACING, INSET = 0.034, 0.008
#: A hollow is in doubt if the field's mean distance in it, in shape units, and its mean slope are below these.
FAINT, SHALLOW = 0.01, 0.4
#: It is no rounded edge if it has so many nodes, and this share of them lies between solid ones.
FEWEST_NODES, WALLED = 50, 0.95


def _between(solid: Array) -> Array:
    """The nodes that have a `solid` one on both sides along some axis."""
    counts = (solid.cumsum(axis, np.uint8) for axis in range(3))
    return np.logical_or.reduce([(count > 0) & (count < count.take([-1], axis)) for axis, count in enumerate(counts)])


def fill_doubtful(grid: Grid, hull: Tensor) -> None:
    """Give such hollows the distance and the normals of the `hull`, which is sampled like the `grid`."""
    step = round(SPACING / grid.pitch)
    distance, inside = (volume[::step, ::step, ::step].cpu().numpy() for volume in (grid.distance, hull < -INSET))
    empty = inside & (distance > 0)
    hollows, count = ndimage.label(empty)
    cells = torch.from_numpy(step * np.argwhere(empty) @ grid.distance.stride()).to(hull.device)
    steepness = slopes(grid.distance, cells, grid.pitch).norm(dim=1).cpu().numpy()
    size, total, slope, walled = (
        np.bincount(hollows[empty], weights, count + 1)
        for weights in (None, distance[empty], steepness, _between(distance <= 0)[empty])
    )
    doubtful = (total < FAINT * size) & (slope < SHALLOW * size) & (size >= FEWEST_NODES) & (walled > WALLED * size)
    if not doubtful.any():
        return
    # What is in the skin of the hull goes with the hollow beneath it, but other hollows are left alone.
    found = doubtful[hollows]
    found = ndimage.maximum_filter(found, 5) & ~ndimage.maximum_filter(empty & ~found, 3) | found
    for axis in range(3):
        found = found.repeat(step, axis)
    filled = torch.from_numpy(found).to(hull.device) & (hull < grid.distance)
    grid.distance[filled] = hull[filled]
    grid.normals[:, filled] = slopes(hull, filled.flatten().nonzero()[:, 0], grid.pitch).T
