"""Fit the views to one box by the dimensions that they share."""

import numpy as np

from ..frame import SHARED, VIEW_AXES, Array

DIMENSIONS = ("width", "depth", "height")
#: Views that differ by more than this share of a dimension are reported.
NOTABLE_DISAGREEMENT = 0.1
#: How closely a hand repeats a length, as a share of the figure's longest side.
HAND_ERROR = 0.015


def shared_axes(views: list[str]) -> list[tuple[str, str, int]]:
    """Each pair of `views`, and the axis that both show."""
    return sorted((*pair, axis) for axis, pair in enumerate(SHARED) if set(pair) <= set(views))


def along(pairs: dict[str, Array], view: str, axis: int) -> Array:
    """The entry for a 3D `axis` of a view's (..., right and up) array."""
    return pairs[view][..., VIEW_AXES[view].index(axis)]


def fit_scales(sizes: dict[str, Array], fixed: set[str]) -> dict[str, float]:
    """A factor for each view's `sizes` (right, up) that makes shared dimensions agree best. `fixed` get 1."""
    views = list(sizes)
    pick = dict(zip(views, np.eye(len(views)), strict=True))
    rows, targets = [1e3 * pick[view] for view in fixed or views[:1]], [0.0] * max(len(fixed), 1)
    for a, b, axis in shared_axes(views):
        # A short dimension says little about the scale.
        trust = 1 / np.hypot(*(sizes[view].max() / along(sizes, view, axis) for view in (a, b)))
        rows.append(trust * (pick[a] - pick[b]))
        targets.append(trust * float(np.log(along(sizes, b, axis) / along(sizes, a, axis))))
    logs = np.linalg.lstsq(np.array(rows), np.array(targets), rcond=None)[0]
    return {view: 1.0 if view in fixed else float(np.exp(log)) for view, log in zip(views, logs, strict=True)}


def drawn_to_one_scale(sizes: dict[str, Array]) -> bool:
    """Whether all shared dimensions agree as they are, as well as a hand can make them."""
    slack = HAND_ERROR * max(size.max() for size in sizes.values())
    return all(abs(along(sizes, a, k) - along(sizes, b, k)) < slack for a, b, k in shared_axes(list(sizes)))


def common_box(boxes: dict[str, Array], placed: set[str]) -> Array:
    """The (2, 3) box that shares out the disagreement of the views' (2, 2) `boxes`.

    Only `placed` views say where it lies, and where one shows an axis it alone decides. An axis that no view
    shows has no length.
    """
    box = np.zeros((2, 3))
    for axis in range(3):
        showing = [view for view in boxes if axis in VIEW_AXES[view]]
        if anchors := [view for view in showing if view in placed]:
            box[:, axis] = np.mean([along(boxes, view, axis) for view in anchors], axis=0)
        elif showing:
            box[:, axis] = np.mean([np.ptp(along(boxes, view, axis)) for view in showing]) * np.array([-0.5, 0.5])
    return box


def disagreements(boxes: dict[str, Array], placed: set[str]) -> list[str]:
    """A sentence for each pair of views that is notably at odds."""
    longest = max(np.ptp(box, axis=0).max() for box in boxes.values())
    notes = []
    if len(boxes) == 3 and not placed:
        # Free scales can push the whole mismatch onto any pair, so no pair is more to blame than another.
        front, side, top = (np.divide(*np.ptp(boxes[view], axis=0)) for view in VIEW_AXES)
        mismatch = max(front / side / top, top * side / front) - 1
        flattest = min(np.ptp(box, axis=0).min() for box in boxes.values()) / longest
        if mismatch > max(NOTABLE_DISAGREEMENT, HAND_ERROR / flattest):
            notes.append(f"The top view's proportions disagree with the front and side views by {mismatch:.0%}.")
        return notes
    for a, b, axis in shared_axes(list(boxes)):
        first, second = along(boxes, a, axis), along(boxes, b, axis)
        length = (np.ptp(first) + np.ptp(second)) / 2
        limit = max(NOTABLE_DISAGREEMENT * length, 2 * HAND_ERROR * longest)
        apart, shifted = abs(np.ptp(first) - np.ptp(second)), abs(first.mean() - second.mean())
        if apart > limit:
            notes.append(f"The {a} and {b} views disagree in {DIMENSIONS[axis]} by {apart / length:.0%}.")
        elif shifted > limit and {a, b} <= placed:
            notes.append(f"The {a} and {b} views are out of line by {shifted / length:.0%} of the {DIMENSIONS[axis]}.")
    return notes
