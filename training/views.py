"""Training data for the view decoder: what the trained field shows a camera, beside what the mesh shows it."""

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from ..engine.data import Mesh, OrthosketchError
from ..engine.frame import CAMERAS, MAP_PX, Array
from ..engine.network.features import SketchBatch
from ..engine.network.field import Field
from ..engine.network.tracing import CHANNELS, TRACED, trace
from ..engine.network.volume import evaluate
from ..engine.symmetry import is_symmetric
from .rays import Caster
from .samples import BY_HAND_SHARE, draw_sample, random_setting
from .shapes import Recipe

VIEWS_PER_SHAPE = 4
CROP_PX = 128


@torch.no_grad()
def _pairs(field: Field, record: Array, recipe: Recipe, rng: np.random.Generator) -> Tensor:
    """(views, n, n, CHANNELS + 5): traced channels, then the true depth, normal and foreground."""
    drawn, pose = random_setting(record, rng)
    ink, outline, _ = draw_sample(record, pose, drawn, rng, by_hand=rng.random() < BY_HAND_SHARE)
    present = torch.tensor([[view in drawn for view in range(3)]])
    sketches = SketchBatch(ink[None], outline[None], present).to(field.view_place.device)
    cameras = rng.choice(len(CAMERAS), VIEWS_PER_SHAPE, replace=False).tolist()
    traced, radius = trace(*evaluate(field, sketches, is_symmetric(ink.numpy(), outline.numpy())), sketches, cameras)
    mesh = recipe.build()
    caster = Caster(Mesh(mesh.vertices[:, pose.order] * pose.scale, mesh.faces))
    pictures = (caster.picture(CAMERAS[camera], MAP_PX, radius) for camera in cameras)
    truth = np.array([np.dstack([depth, normals, hit]) for hit, depth, normals in pictures])
    return torch.cat([traced.movedim(1, -1).cpu(), torch.from_numpy(truth)], dim=-1).half()


def trace_shapes(
    field: Field, corpus: Array, recipes: list[Recipe], count: int, rng: np.random.Generator
) -> list[Tensor]:
    """Pairs of traced and true views for `count` random shapes, each cropped to what was traced."""
    pairs = []
    for index in tqdm(rng.integers(len(corpus), size=count), "Tracing shapes", mininterval=5):
        try:
            views = _pairs(field, corpus[index], recipes[index], rng)
        except OrthosketchError:  # The field left this shape empty.
            continue
        for view in views:
            used = view[..., TRACED].nonzero()
            if len(used):
                low = used.amin(dim=0).clamp(max=MAP_PX - CROP_PX)
                high = torch.maximum(used.amax(dim=0) + 1, low + CROP_PX)
                pairs.append(view[low[0] : high[0], low[1] : high[1]].clone())
    return pairs


def random_crops(pairs: list[Tensor], size: int, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    """Traced channels (size, CHANNELS, n, n) and the truth (size, n, n, 5)."""
    crops = []
    for index in rng.integers(len(pairs), size=size):
        row, column = (rng.integers(side - CROP_PX + 1) for side in pairs[index].shape[:2])
        crops.append(pairs[index][row : row + CROP_PX, column : column + CROP_PX].float())
    batch = torch.stack(crops)
    return batch[..., :CHANNELS].movedim(-1, 1), batch[..., CHANNELS:]
