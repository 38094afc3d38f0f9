"""A shape as the matcher's training stores it: drawn several times, each time with other proportions."""

import numpy as np
import torch

from ..engine.frame import CANVAS_PX, CANVAS_RADIUS, SHARED, VIEW_AXES, VIEWS, Array, pixel_centres
from ..engine.network.slices import MEASURES, measure
from .dice import Dice
from .misjudging import misjudged
from .poses import Poses
from .records import Records, render_record
from .samples import draw_sketches
from .shapes import Recipe

DRAWINGS, BY_HAND_SHARE = 4, 0.45
#: Reading misplaces each end of a view by about this much, in shape units.
BOX_ERROR = 0.002
#: Indexed [drawing, axis, which of its two views]. `shown` is the true place that each pixel shows. A first view agrees
#: with the second of the next drawing: within one drawing, their like manner would give that away.
DRAWN_SHAPE = np.dtype(
    [
        ("measures", np.float16, (DRAWINGS, 3, 2, MEASURES, CANVAS_PX)),
        ("shown", np.float32, (DRAWINGS, 3, 2, CANVAS_PX)),
        ("half", np.float32, 3),
    ]
)


def draw_shape(recipe: Recipe) -> Array:
    """One DRAWN_SHAPE."""
    torch.set_num_threads(1)
    dice, shape = Dice(np.random.default_rng([recipe.seed, 1]), torch.device("cpu")), np.zeros((), DRAWN_SHAPE)
    same, rng = np.zeros(DRAWINGS, int), dice.rng
    records = Records.load(render_record(recipe)[None], same, dice.device)
    pose = Poses.random(records.box[:1], records.has_front[:1], rng, {(True, True, True): 1.0})
    shape["half"] = records.box[0, pose.order[0]] * np.abs(pose.scale[0])
    pixels, shown = pixel_centres(CANVAS_PX, CANVAS_RADIUS), np.empty((DRAWINGS, 3, 2, CANVAS_PX))
    for axis, number in np.ndindex(3, DRAWINGS):
        true, drawn = misjudged(float(shape["half"][axis]), axis == 0, rng)
        for which, view in enumerate(SHARED[axis]):
            places = np.interp(pixels, drawn + np.interp(true, (-1, 1), rng.normal(0, BOX_ERROR, 2)), true)
            drawing = (number + which) % DRAWINGS
            shape["shown"][drawing, axis, which] = places
            shown[drawing, VIEWS.index(view), VIEW_AXES[view].index(axis)] = places
    poses = Poses(pose.drawn[same], pose.order[same], pose.scale[same], shown)
    sketches = draw_sketches(records, poses, float(rng.random() < BY_HAND_SHARE), dice)[0]
    shape["measures"] = torch.stack([measure(sketches, axis) for axis in range(3)], dim=1).numpy()
    return shape
