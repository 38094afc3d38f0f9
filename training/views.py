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
from ..engine.network.shape import Shape
from ..engine.network.tracing import CHANNELS, TRACED, trace
from ..engine.network.volume import evaluate
from ..engine.symmetry import is_symmetric
from .dice import Dice
from .poses import Poses
from .rays import Caster
from .records import Records
from .samples import BY_HAND_SHARE, draw_sketches
from .shapes import Recipe

VIEWS_PER_SHAPE = 6
CROP_PX = 96


def _posed(corpus: Array, recipes: list[Recipe], size: int, dice: Dice) -> tuple[SketchBatch, list[Caster]]:
    """Random sketches of `size` random shapes, and their meshes in the same poses."""
    indices = dice.rng.integers(len(corpus), size=size)
    records = Records.load(corpus, indices, dice.device)
    poses, meshes = Poses.random(records.box, records.has_front, dice.rng), (recipes[k].build() for k in indices)
    return draw_sketches(records, poses, BY_HAND_SHARE, dice)[0], [
        Caster(Mesh(mesh.vertices[:, order] * scale, mesh.faces))
        for mesh, order, scale in zip(meshes, poses.order, poses.scale, strict=True)
    ]


def _true_maps(caster: Caster, cameras: Array, size: int, radius: float) -> Tensor:
    """(views, n, n, 5): depth, normal and foreground."""
    pictures = (caster.picture(camera, size, radius) for camera in cameras)
    return torch.from_numpy(np.array([np.dstack([depth, normals, hit]) for hit, depth, normals in pictures]))


def whole_views(corpus: Array, recipes: list[Recipe], size: int, dice: Dice) -> tuple[SketchBatch, Tensor]:
    """For the paper's network: `size` sets of sketches, and all their true maps (size * 12, n, n, 5)."""
    sketches, casters = _posed(corpus, recipes, size, dice)
    maps = torch.cat([_true_maps(caster, CAMERAS, CANVAS_PX, PAPER_RADIUS) for caster in casters])
    return sketches, maps.to(dice.device)


@torch.no_grad()
def _pairs(field: Field, corpus: Array, recipes: list[Recipe], dice: Dice) -> Tensor:
    """(views, n, n, CHANNELS + 5) of a random shape: traced channels, then the true depth, normal and foreground."""
    sketches, (caster,) = _posed(corpus, recipes, 1, dice)
    while sketches.drawn.sum() == 1:  # Its depth is a guess, whose errors would teach the decoder to blur.
        sketches, (caster,) = _posed(corpus, recipes, 1, dice)
    symmetric = is_symmetric(sketches.ink[0].cpu().numpy(), sketches.outline[0].cpu().numpy())
    cameras = dice.rng.choice(len(CAMERAS), VIEWS_PER_SHAPE, replace=False)
    grid = evaluate(Shape(field, field.encode(sketches)), sketches, symmetric)
    traced, radius = trace(grid, sketches, cameras.tolist())
    truth = _true_maps(caster, CAMERAS[cameras], traced.shape[-1], radius)
    return torch.cat([traced.movedim(1, -1).cpu(), truth], dim=-1).half()


def trace_shapes(field: Field, corpus: Array, recipes: list[Recipe], count: int, dice: Dice) -> list[Tensor]:
    """Pairs of traced and true views for `count` random shapes, each cropped to what was traced."""
    pairs = []
    for _ in tqdm(range(count), "Tracing shapes", mininterval=5):
        try:
            views = _pairs(field, corpus, recipes, dice)
        except EmptyShapeError:
            continue
        for view in views:
            used = view[..., TRACED].nonzero()
            if len(used):
                low = used.amin(dim=0).clamp(max=len(view) - CROP_PX)
                high = torch.maximum(used.amax(dim=0) + 1, low + CROP_PX)
                pairs.append(view[low[0] : high[0], low[1] : high[1]].clone())
    return pairs


def random_crops(pairs: list[Tensor], size: int, dice: Dice) -> tuple[Tensor, Tensor]:
    """Traced channels (size, CHANNELS, n, n) and the truth (size, n, n, 5)."""
    crops = []
    for index in dice.rng.integers(len(pairs), size=size):
        row, column = (dice.rng.integers(side - CROP_PX + 1) for side in pairs[index].shape[:2])
        crops.append(pairs[index][row : row + CROP_PX, column : column + CROP_PX].float())
    batch = torch.stack(crops).to(dice.device)
    return batch[..., :CHANNELS].movedim(-1, 1), batch[..., CHANNELS:]
