"""`orthosketch train`: draw the shapes, train the field, then train the view decoder on what the field shows."""

import json
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import timedelta
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, distributed, nn

from ..engine.data import OrthosketchError
from ..engine.frame import CAMERAS
from ..engine.network.devices import best_device
from ..engine.network.model import ARCHITECTURES, FieldNetwork, load_network, save_network
from ..engine.network.paper import PaperNetwork
from ..engine.network.tracing import CHANNELS
from .adversary import Critic
from .corpus import render_corpus
from .loop import fit, rank
from .losses import field_losses, view_losses
from .samples import random_batch
from .shapes import Recipe, plan_shapes
from .snapshots import save_snapshot
from .views import random_crops, trace_shapes, whole_views

#: What the maps were made from, their depth, normals and foreground logits, and the truth.
MapBatch = tuple[Tensor, tuple[Tensor, Tensor, Tensor], Tensor]
POINTS_PER_SAMPLE = 2048
#: One shape in this many, up to so many, is kept out of training and pictured.
SHAPES_PER_SNAPSHOT, MOST_SNAPSHOTS = 4, 8
#: The other processes wait while one draws the shapes, which can take longer than torch allows by default.
LONGEST_WAIT = timedelta(days=1)


@dataclass(frozen=True)
class Plan:
    """A training run. Batches and traced shapes are per process."""

    meshes: Path
    output: Path
    work: Path
    start: Path | None
    shapes: int
    field_steps: int
    traced_shapes: int
    decoder_steps: int
    batch: int
    rate: float
    width: int
    seed: int
    architecture: str
    adversarial: float  #: the weight of the adversarial term on the maps


def _corpus(plan: Plan, recipes: list[Recipe]) -> np.ndarray:
    """The rendered recipes, from the work folder if an earlier run with the same ones left them there."""
    path, record = plan.work / "corpus.npy", plan.work / "recipes.json"
    text = json.dumps([asdict(recipe) for recipe in recipes])
    if path.exists() and record.exists() and record.read_text() != text:
        raise OrthosketchError(f"{plan.work} holds a run on other shapes; choose another --work folder.")
    if int(os.environ.get("LOCAL_RANK", 0)) == 0 and not path.exists():
        plan.work.mkdir(parents=True, exist_ok=True)
        record.write_text(text)
        render_corpus(recipes, path, os.cpu_count() or 1)
    if distributed.is_initialized():
        distributed.barrier()
    return np.load(path, mmap_mode="r")


def _fit_maps(module: nn.Module, batch: Callable[[np.random.Generator], MapBatch], channels: int, plan: Plan) -> None:
    """Train what gives the five channels, against a critic if the plan has one."""
    critic = Critic(channels).to(next(module.parameters()).device)

    def step(rng: np.random.Generator) -> dict[str, Tensor]:
        given, maps, truth = batch(rng)
        losses = view_losses(maps, truth, None if isinstance(module, PaperNetwork) else given)
        return losses | (critic.losses(given, maps, truth, plan.adversarial) if plan.adversarial else {})

    trained = nn.ModuleList([module, critic]) if plan.adversarial else module
    fit(trained, step, plan.decoder_steps, plan.rate, plan.seed, plan.work / "decoder.pt")


def _train_field(network: FieldNetwork, corpus: np.ndarray, recipes: list[Recipe], plan: Plan) -> None:
    device, kept = network.field.view_place.device, min(len(corpus) // SHAPES_PER_SNAPSHOT, MOST_SNAPSHOTS)
    corpus, unseen = np.split(corpus, [len(corpus) - kept])

    def field_step(rng: np.random.Generator) -> dict[str, Tensor]:
        return field_losses(network.field, random_batch(corpus, plan.batch, POINTS_PER_SAMPLE, rng), device)

    snapshot = partial(save_snapshot, network.field, unseen, plan.work / "field.png") if kept else lambda: None
    fit(network.field, field_step, plan.field_steps, plan.rate, plan.seed, plan.work / "field.pt", snapshot)
    pairs = trace_shapes(network.field, corpus, recipes, plan.traced_shapes, np.random.default_rng([plan.seed, rank()]))

    def crops(rng: np.random.Generator) -> MapBatch:
        traced, truth = (part.to(device) for part in random_crops(pairs, plan.batch, rng))
        return traced, network.decoder(traced), truth

    _fit_maps(network.decoder, crops, CHANNELS, plan)


def _train_paper(network: PaperNetwork, corpus: np.ndarray, recipes: list[Recipe], plan: Plan) -> None:
    device = next(network.parameters()).device

    def views(rng: np.random.Generator) -> MapBatch:
        sketches, truth = whole_views(corpus, recipes, plan.batch, rng)
        sketches, truth = sketches.to(device), truth.to(device)
        depth, normals, logits = (part.flatten(0, 1) for part in network(sketches, list(range(len(CAMERAS)))))
        return sketches.ink.repeat_interleave(len(CAMERAS), dim=0), (depth, normals, logits), truth

    _fit_maps(network, views, 3, plan)


def train(plan: Plan) -> None:
    """Run `plan`, or go on with it, and write the weights."""
    device = best_device()
    if "RANK" in os.environ:
        distributed.init_process_group(timeout=LONGEST_WAIT)
        device = f"cuda:{os.environ['LOCAL_RANK']}" if device == "cuda" else device
    torch.manual_seed(plan.seed)
    network = (load_network(plan.start) if plan.start else ARCHITECTURES[plan.architecture](plan.width)).to(device)
    recipes = plan_shapes(plan.meshes.resolve(), plan.shapes, plan.seed)
    if isinstance(network, FieldNetwork):
        _train_field(network, _corpus(plan, recipes), recipes, plan)
    else:
        _train_paper(network, _corpus(plan, recipes), recipes, plan)
    if rank() == 0:
        plan.output.parent.mkdir(parents=True, exist_ok=True)
        save_network(network, plan.output)
    if distributed.is_initialized():
        distributed.destroy_process_group()
