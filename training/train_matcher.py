"""`orthosketch train-matcher`: train a model's matcher, and leave the rest of it as it is."""

from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..engine.frame import CANVAS_PITCH, CANVAS_PX, CANVAS_RADIUS, Array, pixel_centres
from ..engine.network.matcher import REACH, ROW_PITCH, ROWS, Matcher
from .corpus import Corpus
from .dice import Dice
from .loop import fit
from .matcher_samples import DRAWINGS, DRAWN_SHAPE, draw_shape
from .part_run import PartPlan, part_run

#: More shapes than usual are procedural, since what people draw by eye is plain.
PROCEDURAL_SHARE = 0.6
#: Two views agree this often. They are then misjudged alike, or a crooked circle would give the answer away.
AGREEING_SHARE = 0.3
#: Of the pairs along a shape's longest side, so many get another shape's view. They are to be left as they are.
UNRELATED_SHARE = 0.15
#: How often each axis is asked about. Most drawings have no top view.
AXIS_SHARES = (0.27, 0.27, 0.46)
#: Two views disagree if a row is further off than this, in shape units.
NOTICEABLE = 1.5 * CANVAS_PITCH


@dataclass(frozen=True)
class Pairs:
    """Pairs of views, and the truth about them."""

    measures: Tensor
    axes: Tensor
    offsets: Tensor  #: (k, ROWS) how much further on the second view draws each row of the first, in shape units
    within: Tensor  #: (k, ROWS) which rows cross the shape


def random_pairs(corpus: Array, count: int, dice: Dice) -> Pairs:
    """So many pairs from a `corpus` of DRAWN_SHAPEs."""
    rng, pixels, rows = dice.rng, pixel_centres(CANVAS_PX, CANVAS_RADIUS), pixel_centres(ROWS, CANVAS_RADIUS)
    shapes, axes = rng.integers(len(corpus), size=count), rng.choice(3, count, p=AXIS_SHARES)
    first, apart = rng.integers(DRAWINGS, size=count), rng.integers(2, DRAWINGS, size=count)
    second = (first + np.where(rng.random(count) < AGREEING_SHARE, 1, apart)) % DRAWINGS
    chosen = shapes[:, None], np.column_stack([first, second]), axes[:, None], np.arange(2)
    measures, halves = corpus["measures"][chosen], corpus["half"][shapes, axes]
    offsets = np.array([np.interp(np.interp(rows, pixels, a), b, pixels) - rows for a, b in corpus["shown"][chosen]])
    unrelated = np.flatnonzero((halves > 0.99) & (rng.random(count) < UNRELATED_SHARE))
    if len(unrelated) > 1:
        measures[unrelated, 1], offsets[unrelated] = measures[np.roll(unrelated, 1), 1], 0
    return Pairs(*map(dice.put, (measures, axes, offsets, np.abs(rows) < halves[:, None] + ROW_PITCH)))


def matcher_losses(matcher: Matcher, pairs: Pairs) -> dict[str, Tensor]:
    """Weighted terms, to be summed."""
    # The chain multiplies odds that are too small for bfloat16's few digits to add.
    with torch.autocast(pairs.axes.device.type, enabled=False):
        verdict, logits = matcher(pairs.measures, pairs.axes)
    steps = torch.arange(-REACH, REACH + 1, device=logits.device)
    # An offset between two rows is shared between them.
    wanted = (1 - ((pairs.offsets / ROW_PITCH).clamp(-REACH, REACH)[..., None] - steps).abs()).clamp(min=0)
    surprise = -(wanted * logits.log_softmax(dim=-1)).sum(dim=-1)
    disagree = ((pairs.offsets.abs() > NOTICEABLE) & pairs.within).any(dim=1)
    return {
        "rows": (surprise * pairs.within).sum() / pairs.within.sum(),
        "verdict": 0.5 * functional.binary_cross_entropy_with_logits(verdict, disagree.float()),
    }


def train_matcher(plan: PartPlan) -> None:
    """Run `plan`, or go on with it, and write the whole model."""
    with (
        part_run(plan, PROCEDURAL_SHARE) as (network, recipes),
        closing(Corpus(recipes, plan.work, DRAWN_SHAPE, draw_shape)) as corpus,
    ):
        corpus.start(plan.workers)
        corpus.wait_for(len(recipes))
        draw, losses = partial(random_pairs, corpus.drawn(), plan.batch), partial(matcher_losses, network.matcher)
        fit(network.matcher, draw, losses, plan.stage("matcher"))
