"""Notice a top view that is turned by a quarter, and a side view that faces the other way."""

import numpy as np
from scipy import ndimage

from ..frame import MIRROR, QUARTER_TURN, Array
from . import raster
from .figure import Figure

PROFILE_PX = 96
#: The top view is turned if that cuts a mismatch of proportions above the first figure to this share of it.
GROSS_MISMATCH, MENDED_SHARE = np.log(1.3), 0.4
#: The side view is mirrored if that raises its agreement with the top view by this much.
CLEARLY_BETTER = 0.28


def _cropped(figure: Figure, picture: Array) -> Array:
    (left, bottom), (right, top) = figure.box.astype(int)
    return raster.resize(picture[bottom:top, left:right], (PROFILE_PX, PROFILE_PX))


def _landmarks(figure: Figure, axis: int) -> Array:
    """Along a picture axis (0 is right): where lines cross it, and where the outline steps in or out."""
    signals = []
    for picture in (figure.page.ink, figure.filled):
        change = np.abs(np.diff(_cropped(figure, picture), axis=1 - axis)).sum(axis=axis)[3:-3]
        change = ndimage.gaussian_filter1d(np.sqrt(change), 0.8)
        signals.append(change - ndimage.gaussian_filter1d(change, 8))
    width = _cropped(figure, figure.filled).mean(axis=axis)
    signals.append(width - width.mean())
    return np.concatenate([signal / (np.linalg.norm(signal) + 0.3) for signal in signals]) / np.sqrt(3)


def _agreement(front: Figure, side: Figure, top: Figure) -> float:
    """How well the top view's landmarks line up with the others', less the share that no solid can cover."""
    lined_up = _landmarks(side, 0) @ _landmarks(top, 1) + _landmarks(front, 0) @ _landmarks(top, 0)
    zx, zy, yx = (_cropped(figure, figure.filled) for figure in (front, side, top))
    hull = (zx[:, None] > 0.02) & (zy[:, :, None] > 0.02) & (yx > 0.02)
    uncovered = sum(view[~hull.any(axis=k)].sum() / view.sum() for view, k in ((zx, 1), (zy, 2), (yx, 0)))
    return float(lined_up - 4 * uncovered)


def orient(figures: dict[str, Figure], free: set[str]) -> tuple[dict[str, Figure], list[str]]:
    """`figures` with those in `free` turned to fit the others, and a sentence for each change."""
    if len(figures) < 3:
        return figures, []
    front, side, top = figures["front"], figures["side"], figures["top"]
    wide, deep, plan = (np.log(np.divide(*np.ptp(f.box, axis=0))) for f in (front, side, top))
    as_given, turned = abs(wide - deep - plan), abs(wide - deep + plan)
    if "top" in free and as_given > GROSS_MISMATCH and turned < MENDED_SHARE * as_given:
        # Anticlockwise wins a tie: blueprints show the top view facing left, like the side view above it.
        left, right = top.turned(QUARTER_TURN), top.turned(-QUARTER_TURN)
        top = right if _agreement(front, side, right) > _agreement(front, side, left) + 0.05 else left
        return {**figures, "top": top}, ["The top view was turned by a quarter to fit the front and side views."]
    if "side" in free:
        mirrored = side.turned(MIRROR)
        if _agreement(front, mirrored, top) > _agreement(front, side, top) + CLEARLY_BETTER:
            return {**figures, "side": mirrored}, ["The side view was mirrored to fit the top view."]
    return figures, []
