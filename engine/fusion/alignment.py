"""Rigid alignment: point-to-plane ICP between all neighbouring views at once."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from .cloud import Cloud

ITERATIONS = 3
#: About this many pixels take part.
SAMPLES = 1500
#: Holds still what the shape leaves free, such as a ball's spin, relative to a view's number of matches.
DAMPING = 0.01
#: Views whose usual gap is less than this many pixels are in place. Moving them would only fit their noise.
ALIGNED_PX = 0.35


def align(cloud: Cloud) -> Cloud:
    """`cloud` with each camera moved so that the views overlap best. The views as a whole stay in place."""
    count = len(cloud.cameras)
    for _ in range(ITERATIONS):
        matches = cloud.match(stride=max(len(cloud.depth) // SAMPLES, 1))
        if not len(matches.gap) or np.median(np.abs(matches.gap)) < ALIGNED_PX * cloud.pitch:
            break
        positions = cloud.points.positions[matches.source]
        motion = np.column_stack([np.cross(positions, matches.normals), matches.normals])
        rows, jacobian = np.arange(len(motion)), np.zeros((len(motion), count, 6))
        jacobian[rows, cloud.view[matches.source]] = motion
        jacobian[rows, cloud.view[matches.target]] = -motion
        jacobian = jacobian.reshape(len(motion), -1)
        damping = DAMPING * len(motion) / count * np.eye(6 * count)
        steps = np.linalg.solve(jacobian.T @ jacobian + damping, -jacobian.T @ matches.gap).reshape(count, 6)
        turns = Rotation.from_rotvec(steps[:, :3])
        cameras = (cloud.cameras @ turns.as_matrix().transpose(0, 2, 1)).astype(np.float32)
        cloud = replace(cloud, cameras=cameras, origins=(turns.apply(cloud.origins) + steps[:, 3:]).astype(np.float32))
    return cloud
