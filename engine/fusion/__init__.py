"""Make the 12 views agree, and merge them into one cloud of points."""

from ..data import EmptyShapeError, Maps, Points
from .alignment import align
from .cloud import Cloud
from .depths import solve_depths
from .outliers import without_outliers

ROUNDS = 3
FEWEST_POINTS = 100
#: A pixel is kept if its view meets the surface at a cosine above this. Some other view sees the rest better.
SQUARELY_SEEN = 0.35


def fuse(maps: Maps, rounds: int = ROUNDS) -> Points:
    """Align the views, drop what most of them deny, then alternate matching and solving for all depths."""
    cloud = _enough(Cloud.lift(maps))
    cloud = _enough(without_outliers(align(cloud)))
    cloud = solve_depths(cloud, rounds)
    return _enough(cloud.only(cloud.normals[:, 2] > SQUARELY_SEEN)).points


def _enough(cloud: Cloud) -> Cloud:
    if len(cloud.depth) < FEWEST_POINTS:
        raise EmptyShapeError
    return cloud
