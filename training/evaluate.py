"""`orthosketch evaluate`: reconstruct drawings of known meshes through the whole pipeline, and score them."""

import multiprocessing
from collections import defaultdict
from dataclasses import astuple, dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from tqdm import tqdm

from ..engine import reconstruct
from ..engine.data import OrthosketchError
from .drawings import line_drawing
from .pictures import shaded
from .score import Score, score
from .shapes import find_meshes, load_mesh, normalise

TILE_PX = 200


@dataclass(frozen=True)
class Outcome:
    mesh: Path
    score: Score
    pictures: list[Image.Image]  #: the result and the reference


def _attempt(path: Path, sketches: Path | None, views: list[str], snap: bool, model: Path | None) -> Outcome:
    reference = normalise(load_mesh(path))
    drawn = {v: sketches / f"{path.stem}-{v}.png" if sketches else line_drawing(reference, v) for v in views}
    try:
        result = reconstruct(**drawn, snap=snap, model=model)
    except OrthosketchError as error:
        raise OrthosketchError(f"{path.stem}: {error}") from None
    return Outcome(path, score(result, reference), [shaded(mesh, TILE_PX) for mesh in (result, reference)])


def evaluate(
    meshes: Path, sketches: Path | None, views: list[str], snap: bool, model: Path | None, workers: int
) -> list[Outcome]:
    """One outcome per mesh. With no folder of `sketches`, the meshes are drawn here."""
    paths = find_meshes(meshes)
    attempt = partial(_attempt, sketches=sketches, views=views, snap=snap, model=model)
    with multiprocessing.get_context("spawn").Pool(workers, torch.set_num_threads, (1,)) as pool:
        return list(tqdm(pool.imap(attempt, paths), "Reconstructing", len(paths), mininterval=5))


def table(outcomes: list[Outcome]) -> str:
    """Mean scores by category, which is a mesh's folder, in Markdown."""
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[outcome.mesh.parent.name].append(outcome)
    lines = ["| category | shapes | Chamfer | F-score | normal angle |", "|---|---|---|---|---|"]
    for name, group in (*groups.items(), ("all", outcomes)):
        chamfer, f_score, angle = np.mean([astuple(outcome.score) for outcome in group], axis=0)
        lines.append(f"| {name} | {len(group)} | {chamfer:.4f} | {f_score:.3f} | {angle:.1f} |")
    return "\n".join(lines)
