"""`orthosketch train-holes`: train a model's judge of holes, and leave the rest of it as it is."""

from dataclasses import replace

import numpy as np
from torch import Tensor
from torch.nn import functional

from ..engine.data import OrthosketchError
from ..engine.network.judge import Graphs, Judge
from .dice import Dice
from .hole_corpus import drawn_shapes
from .hole_samples import Sample
from .loop import fit
from .part_run import PartPlan, part_run

#: A trained judge's share in the verdict.
SAY = 0.5
#: A hole counts this many times as much as a solid cell. On new shapes, far more holes are missed than made up.
HOLE_WEIGHT = 2.5
#: A shape with more cells than this is drawn less often, in proportion. One in so many shows a single view.
USUAL_CELLS, SHAPES_PER_LONE_VIEW = 120, 8
#: Each measure gets noise of this share of its spread, and this share of the links is left out.
NOISE, DROPPED_LINKS = 0.25, 0.12


def _roughened(graphs: Graphs, dice: Dice) -> Graphs:
    """`graphs` a little changed. The judge would know a shape again by its exact measures, and learn it by heart."""

    def noisy(measures: Tensor) -> Tensor:
        even = dice.put(dice.rng.random(measures.shape, np.float32)) - 0.5
        return measures + NOISE * 12**0.5 * measures.std(dim=0, correction=0) * even

    kept = dice.some(1 - DROPPED_LINKS, len(graphs.links))
    pairs, shares, links = (part.index_select(0, kept) for part in (graphs.pairs, graphs.shares, noisy(graphs.links)))
    return replace(graphs, cells=noisy(graphs.cells), pairs=pairs, shares=shares / (1 - DROPPED_LINKS), links=links)


def _fit_judge(judge: Judge, shapes: list[list[Sample]], plan: PartPlan) -> None:
    odds = np.cumsum([min(USUAL_CELLS / sum(len(view.solid) for view in views), 1) for views in shapes])

    def draw(dice: Dice) -> tuple[Graphs, Tensor]:
        rng = dice.rng
        chosen = [shapes[k] for k in odds.searchsorted(rng.uniform(0, odds[-1], plan.batch))]
        chosen = [
            views if rng.integers(SHAPES_PER_LONE_VIEW) else [views[rng.integers(len(views))]] for views in chosen
        ]
        solid = np.concatenate([view.solid for views in chosen for view in views])
        graphs = Graphs.of([[view.graph for view in views] for views in chosen], dice.device)
        return _roughened(graphs, dice), dice.put(solid)

    def losses(batch: tuple[Graphs, Tensor]) -> dict[str, Tensor]:
        graphs, solid = batch
        weights = graphs.areas.sqrt() * (HOLE_WEIGHT + (1 - HOLE_WEIGHT) * solid)
        return {"cells": functional.binary_cross_entropy_with_logits(judge(graphs), solid, weights / weights.mean())}

    fit(judge, draw, losses, plan.stage("judge"))
    judge.say.fill_(SAY)


def train_holes(plan: PartPlan) -> None:
    """Run `plan`, or go on with it, and write the whole model."""
    with part_run(plan) as (network, recipes):
        shapes = drawn_shapes(recipes, plan.work, plan.workers)
        if not shapes:
            raise OrthosketchError("No drawing has a blank area to learn from; ask for more --shapes.")
        _fit_judge(network.judge, shapes, plan)
