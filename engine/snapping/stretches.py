"""An outline without its corners and the jitter of its pixels. Lengths are in shape units."""

import numpy as np
from scipy.spatial import KDTree

from ..data import Outline, unit
from ..frame import Array
from .handles import spots

#: A sample is on a corner unless the mean of so many normals round it is this long.
AROUND, STEADY = 5, 0.996
#: Samples are kept this far apart, and averaged with up to so many others, twice over.
SPACING, NEIGHBOURS = 0.007, 13
#: Those are within this reach, this near to an arc through it, and turned by no more than this cosine.
REACH, ON_ARC, ALIKE = 0.06, 0.004, 0.9
#: Fewer than so many make no stretch.
FEWEST = 3


def _rises(places: Array, normals: Array, others: Array) -> Array:
    """How far `others` (n, k) lie outside the arc that has their normal and each sample's own."""
    return np.einsum("nki,nki->nk", places[others] - places[:, None], normals[others] + normals[:, None]) / 2


def smooth_stretches(outline: Outline) -> tuple[Array, Array]:
    """Positions and normals (n, 2) along an outline's straight lines and gentle curves."""
    if len(outline.positions) < NEIGHBOURS:
        return outline.positions[:0], outline.normals[:0]
    picked = spots(outline.positions, outline.normals, SPACING)[0]
    around = KDTree(outline.positions, balanced_tree=False).query(outline.positions[picked], AROUND)[1]
    places, normals = outline.positions[around].mean(axis=1), outline.normals[around].mean(axis=1)
    steady = np.linalg.norm(normals, axis=1) > STEADY
    places, normals = places[steady], unit(normals[steady])

    keys = np.hstack([places, 0.1 * normals])
    gaps, others = KDTree(keys, balanced_tree=False).query(keys, NEIGHBOURS, distance_upper_bound=REACH)
    others *= gaps < np.inf
    alike = (gaps < np.inf) & (np.einsum("nki,ni->nk", normals[others], normals) > ALIKE)
    alike &= np.abs(_rises(places, normals, others)) < ON_ARC
    counts = alike.sum(axis=1, keepdims=True)
    for _ in range(2):
        normals = unit(np.einsum("nk,nki->ni", alike, normals[others]))
        places = places + normals * (alike * _rises(places, normals, others)).sum(axis=1, keepdims=True) / counts
    return places[counts[:, 0] >= FEWEST], normals[counts[:, 0] >= FEWEST]
