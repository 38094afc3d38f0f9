"""A run that trains one small part of a model, and leaves the rest of it as it is."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import torch

from ..engine.data import OrthosketchError
from ..engine.network.devices import best_device
from ..engine.network.model import FieldNetwork, load_network, save_network
from .corpus import claim
from .loop import Stage
from .shapes import PROCEDURAL_SHARE, Recipe, plan_shapes


@dataclass(frozen=True)
class PartPlan:
    """What to train on, and for how long."""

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

    def stage(self, part: str) -> Stage:
        return Stage(self.work / f"{part}.pt", self.rate, self.seed, self.steps)


@contextmanager
def part_run(plan: PartPlan, procedural_share: float = PROCEDURAL_SHARE) -> Iterator[tuple[FieldNetwork, list[Recipe]]]:
    """The model to start from, on the best device, and the shapes to draw. The model is written at the end."""
    torch.manual_seed(plan.seed)
    network = load_network(plan.start)
    if not isinstance(network, FieldNetwork):
        raise OrthosketchError(f"The model {plan.start} has the paper's architecture, which has no such part.")
    recipes = plan_shapes(plan.meshes.resolve(), plan.shapes, plan.seed, procedural_share)
    claim(plan.work, recipes)
    yield network.to(best_device()), recipes
    plan.output.parent.mkdir(parents=True, exist_ok=True)
    save_network(network, plan.output)
