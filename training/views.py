"""Training data for the maps: what the mesh shows a camera, beside the sketches or the field's view of it."""

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from ..engine.data import EmptyShapeError, Mesh
from ..engine.frame import CAMERAS, CANVAS_PX, Array
from ..engine.network.features import SketchBatch
from ..engine.network.field import Field
from ..engine.network.paper import PAPER_RADIUS
from ..engine.network.tracing import CHANNELS, TRACED, trace
from ..engine.network.volume import evaluate
from ..engine.symmetry import is_symmetric
from .rays import Caster
from .samples import BY_HAND_SHARE, draw_sample, random_setting
from .shapes import Recipe

VIEWS_PER_SHAPE = 6
CROP_PX = 96


def _posed(record: Array, recipe: Recipe, rng: np.random.Generator) -> tuple[SketchBatch, Caster]:
    """Random sketches of a shape, and its mesh in the same pose."""
    drawn, pose = random_setting(record, rng)
    ink, outline, _ = draw_sample(record, pose, drawn, rng, by_hand=rng.random() < BY_HAND_SHARE)
    present, mesh = torch.tensor([[view in drawn for view in range(3)]]), recipe.build()
    return SketchBatch(ink[None], outline[None], present), Caster(
        Mesh(mesh.vertices[:, pose.order] * pose.scale, mesh.faces)
    )


def _true_maps(caster: Caster, cameras: Array, size: int, radius: float) -> Tensor:
    """(views, n, n, 5): depth, normal and foreground."""
    pictures = (caster.picture(camera, size, radius) for camera in cameras)
    return torch.from_numpy(np.array([np.dstack([depth, normals, hit]) for hit, depth, normals in pictures]))


def whole_views(
    corpus: Array, recipes: list[Recipe], size: int, rng: np.random.Generator
) -> tuple[SketchBatch, Tensor]:
    """For the paper's network: `size` sets of sketches, and all their true maps (size * 12, n, n, 5)."""
    sketches, casters = zip(
        *(_posed(corpus[k], recipes[k], rng) for k in rng.integers(len(corpus), size=size)), strict=True
    )
    batch = SketchBatch(*(torch.cat([getattr(one, name) for one in sketches]) for name in ("ink", "outline", "drawn")))
    return batch, torch.cat([_true_maps(caster, CAMERAS, CANVAS_PX, PAPER_RADIUS) for caster in casters])


@torch.no_grad()
def _pairs(field: Field, record: Array, recipe: Recipe, rng: np.random.Generator) -> Tensor:
    """(views, n, n, CHANNELS + 5): traced channels, then the true depth, normal and foreground."""
    sketches, caster = _posed(record, recipe, rng)
    while sketches.drawn.sum() == 1:  # Its depth is a guess, whose errors would teach the decoder to blur.
        sketches, caster = _posed(record, recipe, rng)
    symmetric = is_symmetric(sketches.ink[0].numpy(), sketches.outline[0].numpy())
    sketches, cameras = sketches.to(field.view_place.device), rng.choice(len(CAMERAS), VIEWS_PER_SHAPE, replace=False)
    traced, radius = trace(evaluate(field, sketches, field.encode(sketches), symmetric), sketches, cameras.tolist())
    truth = _true_maps(caster, CAMERAS[cameras], traced.shape[-1], radius)
    return torch.cat([traced.movedim(1, -1).cpu(), truth], dim=-1).half()


def trace_shapes(
    field: Field, corpus: Array, recipes: list[Recipe], count: int, rng: np.random.Generator
) -> list[Tensor]:
    """Pairs of traced and true views for `count` random shapes, each cropped to what was traced."""
    pairs = []
    for index in tqdm(rng.integers(len(corpus), size=count), "Tracing shapes", mininterval=5):
        try:
            views = _pairs(field, corpus[index], recipes[index], rng)
        except EmptyShapeError:
            continue
        for view in views:
            used = view[..., TRACED].nonzero()
            if len(used):
                low = used.amin(dim=0).clamp(max=len(view) - CROP_PX)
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
