"""Remove the points that most views call background."""

import numpy as np
from scipy import ndimage

from .cloud import Cloud

#: A point still counts as foreground this many pixels outside a view's silhouette.
SLACK_PX = 1


def without_outliers(cloud: Cloud) -> Cloud:
    """`cloud` less the points that land on background in more than half of the other views."""
    side = 2 * SLACK_PX + 1
    background = ~ndimage.maximum_filter(cloud.index >= 0, (1, side, side))
    positions = cloud.points.positions
    votes = np.zeros(len(positions), np.uint8)
    for view in range(len(cloud.cameras)):
        votes += cloud.look_up(background, view, positions)
    return cloud.only(votes <= (len(cloud.cameras) - 1) / 2)
