"""Line up views that draw the same part at different places. Each view goes half of the way."""

from dataclasses import replace

import numpy as np
import torch

from ..frame import CANVAS_RADIUS, SHARED, VIEW_AXES, Array, pixel_centres
from ..sketches.drawing import Drawing
from ..sketches.registration import shared_axes
from ..sketches.warps import FAR, Warp
from .features import SketchBatch
from .matcher import REACH, ROW_PITCH, ROWS, Matcher
from .slices import measure

#: Views are moved only at these log odds that they disagree, and if a part is this far off, in shape units.
SURE, LEAST_OFFSET = 2.0, 0.015
#: No row's offset is known better than this, in shape units.
LEAST_ERROR = 0.004
#: A row counts as this power of the share of its odds that lies at their peak. With so much there, it is clear.
SHARPNESS, CLEAR = 12, 0.95
#: The offset usually changes by this much from row to row, and at most by this share of a row.
USUAL_CHANGE, MOST_CHANGE = 0.002, 0.6
#: The user is told of parts that are out of line by this share of the shape's longest side.
NOTABLE = 0.02
PLACES = pixel_centres(ROWS, CANVAS_RADIUS)


def _offsets(odds: Array, half: float) -> Array:
    """How much further on the second view draws each row of the first, given the `odds` (ROWS, 2 REACH + 1).

    Rows with sharp odds are the parts that both views show. Those between them follow in proportion, and the two
    ends, at `half`, stay. Nothing moves unless a clear row is off.
    """
    steps = np.arange(-REACH, REACH + 1)
    near = np.abs(steps - steps[:, None]) <= 1
    peaks = odds * near[(odds @ near).argmax(axis=1)]
    shares = peaks.sum(axis=1)
    means, weights = peaks @ steps * ROW_PITCH / shares, shares**SHARPNESS / LEAST_ERROR**2
    free, change = np.abs(PLACES) < half - ROW_PITCH / 2, np.diff(np.eye(ROWS), axis=0) / USUAL_CHANGE
    system, offsets = np.diag(weights) + change.T @ change, np.zeros(ROWS)
    offsets[free] = np.linalg.solve(system[np.ix_(free, free)], (weights * means)[free])
    # No row may overtake the next, or an end.
    ramp = MOST_CHANGE * PLACES
    offsets[free] = (np.maximum.accumulate(offsets + ramp).clip(-MOST_CHANGE * half, MOST_CHANGE * half) - ramp)[free]
    return offsets * (np.abs(offsets[shares > CLEAR]).max(initial=0) > LEAST_OFFSET)


def _places(offsets: Array, symmetric: bool) -> Array:
    """(3, k) places in the first view and in the second, and those midway at which they meet."""
    middle = np.r_[-FAR, PLACES, FAR]
    apart = np.interp(middle, PLACES + offsets / 2, offsets)
    if symmetric:
        apart = (apart - apart[::-1]) / 2
    return np.stack([middle - apart / 2, middle + apart / 2, middle])


@torch.inference_mode()
def lined_up(drawing: Drawing, matcher: Matcher, mirrored: bool) -> Drawing:
    """`drawing` with its views in line. Left and right move alike if it is symmetric, or is to be `mirrored`."""
    axes = [axis for *_, axis in shared_axes(list(drawing.figures))]
    if not axes:
        return drawing
    sketches = SketchBatch.of(drawing.canvas, matcher.roles.device)
    verdicts, logits = matcher(torch.cat([measure(sketches, axis) for axis in axes]), torch.tensor(axes))
    places, notes = np.tile(_places(np.zeros(ROWS), False), (3, 1, 1)), []
    for axis, verdict, odds in zip(axes, verdicts.tolist(), logits.softmax(dim=-1).cpu().numpy(), strict=True):
        found = _places(_offsets(odds.astype(float), drawing.half(axis)), axis == 0 and (mirrored or drawing.symmetric))
        apart = np.abs(found[1] - found[0]).max()
        if verdict > SURE and apart > LEAST_OFFSET:
            places[axis] = found
            if apart / 2 > NOTABLE:
                first, second = SHARED[axis]
                notes.append(
                    f"Parts of the {first} and {second} views are {apart / 2:.0%} out of line and meet halfway."
                )
    warps = {}
    for view in drawing.figures:
        drawn, moved = np.stack([places[axis, [SHARED[axis].index(view), 2]] for axis in VIEW_AXES[view]], axis=1)
        if (drawn != moved).any():
            warps[view] = Warp(drawn, moved)
    return replace(drawing, warps=warps, notes=(*drawing.notes, *notes)) if warps else drawing
