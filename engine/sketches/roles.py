"""Propose which drawing on a sheet is the front, the side and the top."""

from itertools import permutations

import numpy as np

from ..frame import Array
from . import raster

#: Two lengths are the same dimension if their logarithms differ by less than this.
SAME_LENGTH = 0.09
#: Two silhouettes are the same if they differ in less than this share of their area.
SAME_SHAPE = 0.08


def _difference(one: Array, other: Array) -> float:
    return float(np.abs(one - other).sum() / np.maximum(one, other).sum())


def propose_roles(boxes: list[Array], inks: list[Array]) -> list[str | None]:
    """A role or None for each view, given in reading order with its box on the sheet and its cropped ink."""
    shapes = [raster.resize(raster.fill(raster.grow(ink > 0.3, 2)), (48, 48)) for ink in inks]
    lopsided = np.array([max(_difference(shape, shape[:, ::-1]) - SAME_SHAPE / 2, 0) for shape in shapes])
    width, height = np.log([np.ptp(box, axis=0) for box in boxes]).T
    count = len(boxes)

    def mirrors(a: int, b: int) -> bool:
        same_size = max(abs(width[a] - width[b]), abs(height[a] - height[b])) < SAME_LENGTH / 2
        return bool(same_size and _difference(shapes[a], shapes[b][:, ::-1]) < SAME_SHAPE)

    def named(**roles: int) -> list[str | None]:
        return [next((role for role, index in roles.items() if index == k), None) for k in range(count)]

    # Four or more drawings of one height in one row are a turnaround, whatever lengths happen to match.
    turnaround = count > 3 and np.ptp([box[:, 1] for box in boxes], axis=0).max() < 0.1 * np.exp(height.max())
    triples = []
    for front, side, top in permutations(range(0 if turnaround else count), 3):
        upright = max(abs(width[top] - width[front]), abs(height[top] - width[side]))
        turned = max(abs(height[top] - width[front]), abs(width[top] - width[side])) + 0.02
        misfit = max(abs(height[front] - height[side]), min(upright, turned))
        if misfit < SAME_LENGTH:
            in_line = abs(boxes[front].mean(axis=0)[1] - boxes[side].mean(axis=0)[1]) < 0.1 * np.exp(height[front])
            habit = 0.004 * (front + 0.5 * side) + 0.05 * (not in_line)
            triples.append((misfit + 0.1 * lopsided[front] + habit, front, side, top))
    if triples:
        _, front, side, top = min(triples)
        return named(front=front, side=side, top=top)

    level = np.abs(height[:, None] - height) < 2 * SAME_LENGTH
    standing = [int(k) for k in np.flatnonzero(level[level.sum(axis=1).argmax()])]
    if len(standing) == 1:
        above = [k for k in range(1, count) if abs(width[k] - width[0]) < 2 * SAME_LENGTH]
        if above:
            return named(**{"front" if lopsided[0] < SAME_SHAPE else "side": 0, "top": above[0]})
    front = min(standing, key=lambda k: lopsided[k] + 0.02 * k)
    others = [k for k in standing if k != front and not mirrors(front, k)] or [k for k in standing if k != front]
    if not others:
        return named(front=front)
    # A three-quarter view's width lies between the front's and the side's, or a little beyond the wider.
    back = next((k for k in standing if k > front and k not in others), None)
    between = [k for k in others if back is not None and front < k < back]
    if between:
        return named(front=front, side=between[len(between) // 2])
    paired = [k for k in others if any(mirrors(k, j) for j in others if j != k)]
    return named(front=front, side=max(paired or others, key=lambda k: abs(width[k] - width[front]) - 0.01 * k))
