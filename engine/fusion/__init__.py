"""Make the 12 views agree, and merge them into one cloud of points."""

import numpy as np

from ..data import EmptyShapeError, Maps, Points
from ..frame import SQUARELY_SEEN
from .alignment import align
from .cloud import Cloud
from .depths import solve_depths
from .outliers import without_outliers

ROUNDS = 3
FEWEST_POINTS = 100


def fuse(maps: Maps, rounds: int = ROUNDS) -> Points:
    """Align the views, drop what most of them deny, then alternate matching and solving for all depths.

    The points that no view shows are added as they are.
    """
    cloud = _enough(Cloud.lift(maps))
    cloud = _enough(without_outliers(align(cloud)))
    cloud = solve_depths(cloud, rounds)
    seen = _enough(cloud.only(cloud.normals[:, 2] > SQUARELY_SEEN)).points
    if maps.unseen is None:
        return seen
    return Points(np.vstack([seen.positions, maps.unseen.positions]), np.vstack([seen.normals, maps.unseen.normals]))


def _enough(cloud: Cloud) -> Cloud:
    if len(cloud.depth) < FEWEST_POINTS:
        raise EmptyShapeError
    return cloud
