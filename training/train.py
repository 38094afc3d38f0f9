"""`orthosketch train`: draw the shapes, train the field, then train the view decoder on what the field shows."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from torch import distributed

from ..engine.data import OrthosketchError
from ..engine.network.model import Network, best_device, load_network, save_network
from .corpus import render_corpus
from .loop import fit, rank
from .losses import field_losses, view_losses
from .samples import random_batch
from .shapes import Recipe, plan_shapes
from .views import random_crops, trace_shapes

POINTS_PER_SAMPLE = 2048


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


def train(plan: Plan) -> None:
    """Run `plan`, or go on with it, and write the weights."""
    device = best_device()
    if "RANK" in os.environ:
        distributed.init_process_group()
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"])) if device.type == "cuda" else device
    torch.manual_seed(plan.seed)
    network = (load_network(plan.start) if plan.start else Network(plan.width)).to(device)
    recipes = plan_shapes(plan.meshes.resolve(), plan.shapes, plan.seed)
    corpus = _corpus(plan, recipes)

    def field_step(rng: np.random.Generator) -> dict[str, torch.Tensor]:
        return field_losses(network.field, random_batch(corpus, plan.batch, POINTS_PER_SAMPLE, rng), device)

    fit(network.field, field_step, plan.field_steps, plan.rate, plan.seed, plan.work / "field.pt")
    pairs = trace_shapes(network.field, corpus, recipes, plan.traced_shapes, np.random.default_rng([plan.seed, rank()]))

    def decoder_step(rng: np.random.Generator) -> dict[str, torch.Tensor]:
        return view_losses(network.decoder, *(part.to(device) for part in random_crops(pairs, plan.batch, rng)))

    fit(network.decoder, decoder_step, plan.decoder_steps, plan.rate, plan.seed, plan.work / "decoder.pt")
    if rank() == 0:
        plan.output.parent.mkdir(parents=True, exist_ok=True)
        save_network(network, plan.output)
    if distributed.is_initialized():
        distributed.destroy_process_group()
