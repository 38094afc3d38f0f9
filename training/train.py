"""`orthosketch train`: draw the shapes, train the field, then train the view decoder on what the field shows."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, distributed, nn

from ..engine.data import OrthosketchError
from ..engine.frame import CAMERAS
from ..engine.network.devices import best_device
from ..engine.network.features import SketchBatch
from ..engine.network.field import Field
from ..engine.network.model import ARCHITECTURES, FieldNetwork, load_network, save_network
from ..engine.network.paper import PaperNetwork
from ..engine.network.tracing import CHANNELS
from .adversary import Critic
from .corpus import Corpus, claim
from .dice import Dice
from .lessons import Lessons, plan_lessons
from .loop import Stage, fit, rank
from .losses import field_losses, view_losses
from .samples import Batch, random_batch
from .shapes import plan_shapes
from .snapshots import save_snapshot
from .views import random_crops, trace_shapes, whole_views

#: What the maps were made from, their depth, normals and foreground logits, and the truth.
MapBatch = tuple[Tensor, tuple[Tensor, Tensor, Tensor], Tensor]
Drawn = TypeVar("Drawn")
POINTS_PER_SAMPLE = 2048
#: One shape in this many, up to so many, is kept out of training and pictured.
SHAPES_PER_SNAPSHOT, MOST_SNAPSHOTS = 4, 8
#: The other processes wait while one draws the shapes, which can take longer than torch allows by default.
LONGEST_WAIT = timedelta(days=1)
#: A run by the clock begins once so many shapes are drawn, and leaves this share of the cores drawing more.
FIRST_SHAPES, DRAWING_SHARE = 256, 0.75


@dataclass(frozen=True)
class Plan:
    """A training run. Batches and traced shapes are per process."""

    meshes: Path
    output: Path
    work: Path
    start: Path | None
    shapes: int
    field_steps: int
    field_minutes: float | None  #: replaces the steps
    decoder_only: bool  #: the field stays as it is
    lessons: list[str]  #: if there are any, only these kinds of shapes are learnt
    traced_shapes: int
    decoder_steps: int
    batch: int
    rate: float
    width: int
    seed: int
    architecture: str
    adversarial: float  #: the weight of the adversarial term on the maps
    compile: bool


@contextmanager
def _corpus(plan: Plan) -> Iterator[Corpus]:
    """The plan's shapes in its work folder. One process on each machine draws them."""
    planned = partial(plan_lessons, kinds=plan.lessons) if plan.lessons else plan_shapes
    recipes = planned(plan.meshes.resolve(), count=plan.shapes, seed=plan.seed)
    if int(os.environ.get("LOCAL_RANK", 0)):
        distributed.barrier()
        yield Corpus(recipes, plan.work)
        return
    claim(plan.work, recipes)
    with closing(Corpus(recipes, plan.work)) as corpus:
        corpus.start(math.ceil((os.cpu_count() or 1) * (DRAWING_SHARE if plan.field_minutes else 1)))
        corpus.wait_for(FIRST_SHAPES if plan.field_minutes else len(recipes))
        if distributed.is_initialized():
            distributed.barrier()
        yield corpus


def _fit_maps(
    module: nn.Module, draw: Callable[[Dice], Drawn], predict: Callable[[Drawn], MapBatch], channels: int, plan: Plan
) -> None:
    """Train what gives the five channels, against a critic if the plan has one."""
    critic = Critic(channels).to(next(module.parameters()).device)

    def step(batch: Drawn) -> dict[str, Tensor]:
        given, maps, truth = predict(batch)
        losses = view_losses(maps, truth, None if isinstance(module, PaperNetwork) else given)
        return losses | (critic.losses(given, maps, truth, plan.adversarial) if plan.adversarial else {})

    trained = nn.ModuleList([module, critic]) if plan.adversarial else module
    fit(trained, draw, step, Stage(plan.work / "decoder.pt", plan.rate, plan.seed, plan.decoder_steps))


def _compile(field: Field) -> None:
    """Fuse the kernels of the parts whose sizes are the same at every step. The cells' are not."""
    for part in (field.first, field.second, field.cross_fine):
        part.compile(dynamic=False)
    field.query = torch.compile(field.query, dynamic=False)  # type: ignore[method-assign]


def _kept(plan: Plan) -> int:
    return min(plan.shapes // SHAPES_PER_SNAPSHOT, MOST_SNAPSHOTS)


def _train_field(field: Field, corpus: Corpus, plan: Plan) -> None:
    kept = _kept(plan)

    def draw(dice: Dice) -> Batch:
        return random_batch(corpus.drawn()[kept:], plan.batch, POINTS_PER_SAMPLE, dice)

    def draw_both(dice: Dice) -> tuple[Batch, Batch]:
        shapes, size = corpus.drawn()[2 * math.ceil(kept / 2) :], math.ceil(plan.batch / 2)
        taught = random_batch(shapes, size, POINTS_PER_SAMPLE, dice, every=2)
        return taught, random_batch(shapes[1:], size, POINTS_PER_SAMPLE // 2, dice, every=2)

    def snapshot() -> None:
        with torch.compiler.set_stance("force_eager"):
            save_snapshot(field, corpus.drawn()[:kept], plan.work / "field.png")

    stage = Stage(plan.work / "field.pt", plan.rate, plan.seed, plan.field_steps, plan.field_minutes)
    on_save = snapshot if kept else lambda: None
    if plan.compile:
        _compile(field)
    if plan.lessons:
        fit(field, draw_both, Lessons(field).losses, stage, on_save)
    elif not plan.decoder_only:
        fit(field, draw, partial(field_losses, field), stage, on_save)


def _train_decoder(network: FieldNetwork, corpus: Corpus, plan: Plan) -> None:
    field, kept = network.field, _kept(plan)
    dice = Dice(np.random.default_rng([plan.seed, rank()]), field.view_place.device)
    with torch.compiler.set_stance("force_eager"):
        pairs = trace_shapes(field, corpus.drawn()[kept:], corpus.recipes[kept:], plan.traced_shapes, dice)

    def predict(crops: tuple[Tensor, Tensor]) -> MapBatch:
        traced, truth = crops
        return traced, network.decoder(traced), truth

    _fit_maps(network.decoder, partial(random_crops, pairs, plan.batch), predict, CHANNELS, plan)


def _train_paper(network: PaperNetwork, corpus: Corpus, plan: Plan) -> None:
    def predict(views: tuple[SketchBatch, Tensor]) -> MapBatch:
        sketches, truth = views
        depth, normals, logits = (part.flatten(0, 1) for part in network(sketches, list(range(len(CAMERAS)))))
        return sketches.ink.repeat_interleave(len(CAMERAS), dim=0), (depth, normals, logits), truth

    _fit_maps(network, lambda dice: whole_views(corpus.drawn(), corpus.recipes, plan.batch, dice), predict, 3, plan)


def train(plan: Plan) -> None:
    """Run `plan`, or go on with it, and write the weights."""
    device = best_device()
    if "RANK" in os.environ:
        if plan.field_minutes:
            raise OrthosketchError("Processes cannot keep in step by the clock. Give torchrun --field-steps instead.")
        distributed.init_process_group(timeout=LONGEST_WAIT)
        device = f"cuda:{os.environ['LOCAL_RANK']}" if device == "cuda" else device
    torch.manual_seed(plan.seed)
    torch.backends.cudnn.benchmark = True
    network = (load_network(plan.start) if plan.start else ARCHITECTURES[plan.architecture](plan.width)).to(device)
    with _corpus(plan) as corpus:
        if isinstance(network, FieldNetwork):
            _train_field(network.field, corpus, plan)
            corpus.close()
            if not plan.lessons:
                _train_decoder(network, corpus, plan)
        else:
            _train_paper(network, corpus, plan)
    if rank() == 0:
        plan.output.parent.mkdir(parents=True, exist_ok=True)
        save_network(network, plan.output)
    if distributed.is_initialized():
        distributed.destroy_process_group()
