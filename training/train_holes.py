"""`orthosketch train-holes`: train a model's judge of holes, and leave the rest of it as it is."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..engine.data import OrthosketchError
from ..engine.network.devices import best_device
from ..engine.network.judge import Graphs
from ..engine.network.model import FieldNetwork, load_network, save_network
from .corpus import claim
from .dice import Dice
from .hole_corpus import drawn_shapes
from .loop import Stage, fit
from .shapes import plan_shapes

#: A trained judge's share in the verdict.
SAY = 0.5
#: A hole counts this many times as much as a solid cell. On new shapes, far more holes are missed than made up.
HOLE_WEIGHT = 2.5
#: A shape with more cells than this is drawn less often, in proportion. One in so many shows a single view.
USUAL_CELLS, SHAPES_PER_LONE_VIEW = 120, 8
#: Each measure gets noise of this share of its spread, and this share of the links is left out.
NOISE, DROPPED_LINKS = 0.25, 0.12


@dataclass(frozen=True)
class HolePlan:
    """A training run."""

    meshes: Path
    output: Path
    work: Path
    start: Path
    shapes: int
    steps: int
    batch: int
    rate: float
    seed: int
    workers: int


def _roughened(graphs: Graphs, dice: Dice) -> Graphs:
    """`graphs` a little changed. The judge would know a shape again by its exact measures, and learn it by heart."""

    def noisy(measures: Tensor) -> Tensor:
        even = dice.put(dice.rng.random(measures.shape, np.float32)) - 0.5
        return measures + NOISE * 12**0.5 * measures.std(dim=0, correction=0) * even

    kept = dice.some(1 - DROPPED_LINKS, len(graphs.links))
    pairs, shares, links = (part.index_select(0, kept) for part in (graphs.pairs, graphs.shares, noisy(graphs.links)))
    return replace(graphs, cells=noisy(graphs.cells), pairs=pairs, shares=shares / (1 - DROPPED_LINKS), links=links)


def train_holes(plan: HolePlan) -> None:
    """Run `plan`, or go on with it, and write the whole model."""
    torch.manual_seed(plan.seed)
    network = load_network(plan.start)
    if not isinstance(network, FieldNetwork):
        raise OrthosketchError(f"The model {plan.start} has the paper's architecture, which judges no holes.")
    recipes = plan_shapes(plan.meshes.resolve(), plan.shapes, plan.seed)
    claim(plan.work, recipes)
    shapes = drawn_shapes(recipes, plan.work, plan.workers)
    if not shapes:
        raise OrthosketchError("No drawing has a blank area to learn from; ask for more --shapes.")
    judge = network.judge.to(best_device())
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

    fit(judge, draw, losses, Stage(plan.work / "judge.pt", plan.rate, plan.seed, plan.steps))
    judge.say.fill_(SAY)
    plan.output.parent.mkdir(parents=True, exist_ok=True)
    save_network(network, plan.output)
